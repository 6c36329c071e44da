//! A stretch of a function that can move to a function of its own, whose frame is gone once the stretch is left.

use super::{Flow, LiveRange, Point, Use, Visit, is_annotation, is_lifetime_marker, uses_of};
use crate::limits::ir::{REGISTER_ARGUMENTS, REGISTER_RESULTS};
use indexmap::IndexSet;
use llvm::{Analyses, BasicBlock, Builder, Call, Function, Opcode, Place, Type, Value};
use rustc_hash::FxHashSet;

pub struct Region {
    /// Its first instruction comes first.
    instructions: IndexSet<Value>,
    /// The variables that only it names, and that carry nothing from one run of it to the next.
    variables: Vec<Value>,
}

/// Such an instruction needs its own function's frame, handlers or labels.
fn is_bound_to_function(at: Value) -> bool {
    const INTRINSICS: [&str; 8] =
        ["stack", "eh.", "va_", "frameaddress", "returnaddress", "addressofreturn", "localescape", "sponentry"];
    match at.as_call() {
        Some(call) => {
            let target = call.target();
            let intrinsic = target.name().strip_prefix("llvm.");
            call.is_invoke()
                || (call.is_assembly() && !is_annotation(call))
                || intrinsic.is_some_and(|name| INTRINSICS.iter().any(|start| name.starts_with(start)))
        }
        None => match at.opcode() {
            Opcode::Alloca | Opcode::LandingPad | Opcode::Return => true,
            Opcode::Other => at == at.basic_block().terminator(),
            _ => false,
        },
    }
}

/// The pointer that an address is a constant distance after, and that distance.
fn as_field(address: Value) -> Option<(Value, u64)> {
    let is_step = address.opcode() == Opcode::GetElementPtr && address.is_instruction() && address.ty().is_pointer();
    let (start, offset) = is_step.then(|| address.basic_block().function().module().split_address(address))?;
    Some((start, u64::try_from(offset).ok()?)).filter(|_| start != address && start.ty() == address.ty())
}

/// Whether the region starts by overwriting all of the variable.
fn is_set_first(variable: Value, instructions: &IndexSet<Value>) -> bool {
    let module = variable.basic_block().function().module();
    let mut start = instructions.iter().take_while(|at| at.basic_block() == instructions[0].basic_block());
    start.find(|at| !is_lifetime_marker(**at) && at.operands().any(|operand| operand == variable)).is_some_and(|at| {
        at.opcode() == Opcode::Store
            && at.operand(0) != variable
            && module.size_of(at.operand(0).ty()) == module.size_of(variable.allocated_type())
    })
}

impl Region {
    /// The region of a live range that starts at `first`, if it has one entry and nothing in it is bound to the function.
    pub fn of(flow: &Flow, first: Value, range: &LiveRange) -> Option<Region> {
        let start = first.basic_block();
        if range.enters(flow, start) || first.opcode() == Opcode::Phi {
            return None;
        }
        let mut instructions: IndexSet<_> = [first].into_iter().chain(range.instructions(flow)).collect();
        let entered: IndexSet<_> = instructions.iter().map(|at| at.basic_block()).collect();
        for bb in entered.iter().filter(|&&bb| bb != start) {
            instructions.extend(bb.instructions().take_while(|at| at.opcode() == Opcode::Phi));
        }
        let is_inside = |instructions: &IndexSet<Value>, bb: BasicBlock| {
            bb.predecessors().all(|from| instructions.contains(&from.terminator()))
        };
        // A failed check would otherwise be one more exit, with its own results.
        let left: Vec<_> = entered.iter().filter(|bb| instructions.contains(&bb.terminator())).collect();
        for next in left.into_iter().flat_map(|bb| bb.successors()) {
            if next.terminator().opcode() == Opcode::Unreachable && is_inside(&instructions, next) {
                instructions.extend(next.instructions());
            }
        }
        let has_one_entry = entered.iter().all(|&bb| bb == start || is_inside(&instructions, bb));
        let can_move = !instructions.iter().copied().any(is_bound_to_function);
        let has_labels = start.function().basic_blocks().any(BasicBlock::has_address);
        (has_one_entry && can_move && !has_labels).then(|| {
            let used: IndexSet<_> =
                instructions.iter().flat_map(|at| at.operands()).filter(|it| it.opcode() == Opcode::Alloca).collect();
            let is_own = |&variable: &Value| {
                variable.users().all(|user| instructions.contains(&user) || is_lifetime_marker(user))
                    && variable.operand(0).as_integer() == Some(1)
                    && (!flow.repeats(first) || is_set_first(variable, &instructions))
            };
            let variables = used.into_iter().filter(is_own).collect();
            Region { instructions, variables }
        })
    }

    /// The region from `first` to the last of `uses`.
    pub fn between(flow: &Flow, first: Value, uses: impl IntoIterator<Item = Point>) -> Option<Region> {
        Region::of(flow, first, &flow.range(flow.point(first)?.gap_before(), uses))
    }

    /// The innermost loop around a basic block, from the end of the one basic block that enters it.
    pub fn of_loop(analyses: &Analyses, flow: &Flow, inside: BasicBlock) -> Option<Region> {
        let around = analyses.loops_around(inside).next()?;
        let entries: Vec<_> = around.header().predecessors().filter(|it| !around.basic_blocks().contains(it)).collect();
        let [entry] = entries[..] else { return None };
        let ends = around.basic_blocks().iter().filter_map(|bb| flow.point(bb.terminator()));
        Region::between(flow, entry.terminator(), ends)
    }

    /// Whether the variable can move with the region: no pointer to it is left afterwards. `borrows` says whether a call
    /// keeps nothing of the pointer at a path in one of its arguments.
    pub fn owns(&self, variable: Value, mut borrows: impl FnMut(Call, u32, &[u32]) -> bool) -> bool {
        let stays_inside = |Visit { value, path, user, how }: Visit| match how {
            _ if !self.contains(user) => is_lifetime_marker(user),
            Use::Call(call) => {
                call.arguments().zip(0..).all(|(argument, index)| argument != value || borrows(call, index, &path))
            }
            Use::Merged | Use::Other => false,
            _ => true,
        };
        self.variables.contains(&variable) && uses_of(variable).into_iter().all(stays_inside)
    }

    pub fn variables(&self) -> &[Value] {
        &self.variables
    }

    pub fn contains(&self, instruction: Value) -> bool {
        self.instructions.contains(&instruction)
    }

    fn first(&self) -> Value {
        self.instructions[0]
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.instructions.iter().copied()
    }

    /// The bytes that the call of the region would add to its function's frame, for what does not fit in registers.
    pub fn stack_cost(&self) -> u64 {
        let module = self.first().basic_block().function().module();
        let word = module.pointer_bytes();
        let words = |value: Value| module.stored_size_of(value.ty()).map_or(1, |size| size.div_ceil(word));
        let is_outer =
            |value: &Value| (value.is_instruction() || value.is_argument()) && !self.instructions.contains(value);
        let inputs: FxHashSet<_> = self
            .instructions()
            .flat_map(Value::operands)
            .filter(is_outer)
            .map(|it| as_field(it).map_or(it, |it| it.0))
            .collect();
        let outputs: u64 = self.instructions().filter(|at| at.users().any(|user| is_outer(&user))).map(words).sum();
        let results = outputs + u64::from(self.exits().len() > 1);
        let arguments: u64 = inputs.into_iter().map(words).sum();
        word * (arguments.saturating_sub(REGISTER_ARGUMENTS) + if results > REGISTER_RESULTS { results } else { 0 })
    }

    /// The instructions outside it that can run right after one inside.
    fn exits(&self) -> IndexSet<Value> {
        let next = |at: Value| match at.next() {
            Some(next) => vec![next],
            None => at.basic_block().successors().filter_map(|bb| bb.instructions().next()).collect(),
        };
        self.instructions().flat_map(next).filter(|next| !self.instructions.contains(next)).collect()
    }

    /// As an argument, the address of a field would take a register, or a word of the frame, from its first use on.
    fn recompute_fields(&self) {
        let build = Builder::before(self.first());
        for at in self.instructions() {
            for (operand, index) in at.operands().zip(0..).filter(|it| !self.contains(it.0)) {
                if let Some((start, offset)) = as_field(operand) {
                    at.set_operand(index, build.field(start, offset));
                }
            }
        }
    }

    /// Splits basic blocks until it consists of whole ones, and returns those. The entry comes first.
    pub fn isolate(&self) -> Vec<BasicBlock> {
        let inner_exits: Vec<_> = self.exits().into_iter().filter(|exit| exit.previous().is_some()).collect();
        self.first().split_before();
        self.recompute_fields();
        inner_exits.into_iter().for_each(|exit| _ = exit.split_before());
        self.instructions().map(Value::basic_block).collect::<IndexSet<_>>().into_iter().collect()
    }
}

/// Moves an isolated region and the variables that it owns to a new function, which is returned. Both functions need SROA afterwards.
pub fn outline(isolated: &[BasicBlock], owned: &[Value]) -> Option<Function> {
    let (call, outputs) = isolated[0].function().outline(isolated)?;
    let inside = Builder::before(call.callee()?.entry().terminator());
    for (parameter, index) in
        call.callee()?.parameters().zip(0..).filter(|&(_, index)| owned.contains(&call.operand(index)))
    {
        let (old, variable) = (call.operand(index), inside.variable(call.operand(index).allocated_type(), "variable"));
        variable.set_alignment(old.alignment());
        parameter.replace_uses_with(variable);
        call.set_operand(index, inside.null());
    }
    let part = return_in_registers(call, outputs as usize)?;
    part.add_attribute(Place::Whole, "noinline", 0);
    part.make_internal();
    Some(part)
}

/// LLVM hands results back through variables of the caller, which would make its frame larger.
fn return_in_registers(call: Call, outputs: usize) -> Option<Function> {
    let (old, arguments): (_, Vec<_>) = (call.callee()?, call.arguments().collect());
    if outputs == 0 {
        return Some(old);
    }
    let (module, (inputs, places)) = (old.module(), arguments.split_at(arguments.len() - outputs));
    let exit = Some(call.ty()).filter(|&ty| ty != module.void());
    let results: Vec<_> = places.iter().map(|place| place.allocated_type()).chain(exit).collect();
    let types: Vec<_> = inputs.iter().map(|input| input.ty()).collect();
    let new = module.add_function("", Type::function(module.structure(&results), &types, false));

    let inside = Builder::before(old.entry().terminator());
    let variables: Vec<_> = results[..outputs].iter().map(|&ty| inside.variable(ty, "result")).collect();
    old.parameters()
        .skip(inputs.len())
        .zip(&variables)
        .for_each(|(place, &variable)| place.replace_uses_with(variable));
    for end in old.basic_blocks().map(BasicBlock::terminator).filter(|end| end.opcode() == Opcode::Return) {
        let build = Builder::before(end);
        let values = variables.iter().map(|&variable| build.load(variable.allocated_type(), variable));
        build.ret(Some(build.structure(&values.chain(end.operands()).collect::<Vec<_>>())));
        end.erase();
    }

    let build = Builder::before(*call);
    let all = *build.call(new, inputs);
    places.iter().zip(0..).for_each(|(&place, index)| _ = build.store(build.extract(all, index), place));
    if exit.is_some() {
        call.replace_uses_with(build.extract(all, outputs as u32));
    }
    call.erase();
    old.move_body_to(new);
    Some(new)
}
