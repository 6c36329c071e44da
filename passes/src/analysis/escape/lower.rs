//! Turns instructions into steps. Uses are an allow-list: any other use of a pointer lets it escape.

use super::graph::{Graph, Origin, Vars};
use super::places::{NodeId, Offset, Targets};
use super::steps::{FIRST_FREE, Leaves, NULL, Op, Results, Step, UNKNOWN, Var, leaf_at, leaves};
use super::{Analysis, Mode};
use crate::ir::reverse_post_order;
use crate::limits::escape::LONGEST_ADDRESS_TEST;
use crate::limits::ir::LONGEST_DEFINITION;
use crate::runtime::d::names::is_d_function;
use llvm::{Function, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;

pub(super) struct Lowering<'a> {
    pub analysis: &'a Analysis<'a>,
    pub module: Module,
    pub mode: Mode,
    pub graph: Graph,
    /// The instruction at hand.
    pub at: Value,
    leaves: FxHashMap<Type, Leaves>,
    /// For each variable that points to an `Appender`: the results of the first call on it, and the nodes of its header and buffers.
    pub appenders: FxHashMap<Var, (Results, [NodeId; 2])>,
}

pub(super) fn lower(analysis: &Analysis, function: Function, mode: Mode) -> Graph {
    let (graph, at) = (Graph::new(function), function.entry().terminator());
    let mut lowering = Lowering {
        analysis,
        module: function.module(),
        mode,
        graph,
        at,
        leaves: FxHashMap::default(),
        appenders: FxHashMap::default(),
    };
    let mut number = 0;
    for parameter in function.parameters() {
        for (leaf, var) in lowering.leaves_of(parameter.ty()).into_iter().zip(lowering.vars(parameter).iter()) {
            if leaf.followed {
                lowering.point(var, Origin::Parameter(number));
            }
            number += 1;
        }
    }
    let results = lowering.leaves_of(function.signature().result()).len();
    lowering.graph.results = (0..results).map(|_| lowering.graph.add_vars(1)).collect();
    for instruction in reverse_post_order(function).into_iter().flat_map(|bb| bb.instructions()) {
        lowering.at = instruction;
        lowering.instruction(instruction);
    }
    lowering.graph
}

/// Whether the result of arithmetic on an address can only decide branches, as in a test of alignment.
fn is_only_compared(value: Value, depth: u32) -> bool {
    value.users().all(|user| match user.opcode() {
        Opcode::ICmp => true,
        Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::And | Opcode::Arithmetic => {
            depth > 0 && is_only_compared(user, depth - 1)
        }
        _ => false,
    })
}

/// The one pointer that `pointer` is an offset from, on every path.
fn sole_base(pointer: Value) -> Option<Value> {
    let (mut reached, mut bases, mut next) = (indexmap::IndexSet::from([pointer]), Vec::new(), 0);
    while let Some(&value) = reached.get_index(next) {
        match value.opcode() {
            _ if next > LONGEST_DEFINITION => return None,
            Opcode::GetElementPtr => _ = reached.insert(value.operand(0)),
            Opcode::Phi | Opcode::Select => {
                reached.extend(value.operands().filter(|operand| operand.ty() == value.ty()))
            }
            _ => bases.push(value),
        }
        next += 1;
    }
    bases.pop().filter(|_| bases.is_empty())
}

fn share_base(first: Value, second: Value) -> bool {
    sole_base(first).is_some_and(|base| sole_base(second) == Some(base))
}

/// Whether it is the difference of two addresses in one object.
fn is_distance(at: Value) -> bool {
    at.opcode() == Opcode::Sub
        && at.operands().all(|operand| operand.opcode() == Opcode::PtrToInt)
        && share_base(at.operand(0).operand(0), at.operand(1).operand(0))
}

impl Lowering<'_> {
    pub fn leaves_of(&mut self, ty: Type) -> Leaves {
        self.leaves.entry(ty).or_insert_with(|| leaves(self.module, ty)).clone()
    }

    pub fn step(&mut self, op: Op) {
        self.graph.add_step(Step { op, at: self.at, inside: None });
    }

    pub fn point(&mut self, var: Var, origin: Origin) -> NodeId {
        let node = self.graph.add_node(origin);
        self.graph.points_to[var as usize] = Targets::of(node);
        node
    }

    pub fn copy(&mut self, to: Var, from: Var, shift: Offset) {
        if to >= FIRST_FREE {
            self.step(Op::Copy { to, from, shift });
        } else {
            self.step(Op::Escape { value: from });
        }
    }

    pub fn var(&mut self, scalar: Value) -> Var {
        self.vars(scalar).first
    }

    /// A leaf that is not followed always points outside.
    pub fn vars(&mut self, value: Value) -> Vars {
        if let Some(&vars) = self.graph.values.get(&value) {
            return vars;
        }
        let leaves = self.leaves_of(value.ty());
        let count = leaves.len() as u32;
        let fixed = |first| Vars { first, count };
        match value.opcode() {
            _ if !leaves.iter().any(|leaf| leaf.followed) => return fixed(UNKNOWN),
            Opcode::NotAnInstruction if value.is_argument() => {}
            Opcode::NotAnInstruction if value.is_zero() || value.is_undefined() => return fixed(NULL),
            Opcode::NotAnInstruction if !value.is_constant() || value.as_integer().is_some() => return fixed(UNKNOWN),
            Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::And | Opcode::Arithmetic => return fixed(UNKNOWN),
            Opcode::LandingPad | Opcode::RigidControl | Opcode::Other => return fixed(UNKNOWN),
            _ => {}
        }
        let vars = fixed(self.graph.add_vars(count));
        for (leaf, var) in leaves.iter().zip(vars.iter()) {
            if !leaf.followed {
                self.graph.points_to[var as usize] = self.graph.targets(UNKNOWN).clone();
            } else if value.is_constant() {
                self.graph.points_to[var as usize] = self.graph.read_constant(value, leaf.span);
            }
        }
        self.graph.values.insert(value, vars);
        vars
    }

    pub fn escape(&mut self, value: Value) {
        if !value.is_constant() {
            self.vars(value).iter().for_each(|value| self.step(Op::Escape { value }));
        }
    }

    pub fn unknown_result(&mut self) {
        for var in self.vars(self.at).iter() {
            self.copy(var, UNKNOWN, Offset::ZERO);
        }
    }

    /// The result may be `source`, leaf by leaf.
    fn forward(&mut self, source: Value) {
        let (to, from) = (self.vars(self.at), self.vars(source));
        to.iter().zip(from.iter()).for_each(|(to, from)| self.copy(to, from, Offset::ZERO));
    }

    /// The result is exactly these variables. Only a phi that came earlier can have given it others.
    fn alias(&mut self, first: Var) {
        let count = self.leaves_of(self.at.ty()).len() as u32;
        let own = *self.graph.values.entry(self.at).or_insert(Vars { first, count });
        if own.first != first {
            own.iter().zip(first..).for_each(|(to, from)| self.copy(to, from, Offset::ZERO));
        }
    }

    /// Whether D code computes with what it loads at a varying index, and neither stores it nor passes it on.
    fn reads_number(&mut self, load: Value) -> bool {
        let computes = |user: Value| {
            matches!(user.opcode(), Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::And | Opcode::Arithmetic)
        };
        let [leaf] = self.leaves_of(load.ty())[..] else { return false };
        !leaf.is_pointer
            && is_d_function(self.graph.function.name())
            && matches!(self.module.split_address(load.operand(0)).0.opcode(), Opcode::GetElementPtr | Opcode::Phi)
            && load.users().all(|user| computes(user) || matches!(user.opcode(), Opcode::ICmp | Opcode::Switch))
            && (!leaf.followed || load.users().any(computes))
    }

    fn instruction(&mut self, at: Value) {
        match at.opcode() {
            Opcode::Branch | Opcode::Switch | Opcode::Unreachable | Opcode::LandingPad => {}
            Opcode::Alloca => {
                let var = self.var(at);
                self.point(var, Origin::Variable(at));
            }
            Opcode::Load if self.reads_number(at) => {
                let (address, span) = (self.var(at.operand(0)), self.leaves_of(at.ty())[0].span);
                self.step(Op::ReadNumber { address, span });
                self.unknown_result();
            }
            Opcode::Load => {
                let address = self.var(at.operand(0));
                for (leaf, to) in self.leaves_of(at.ty()).into_iter().zip(self.vars(at).iter()) {
                    let span = leaf.span;
                    self.step(if leaf.followed {
                        Op::Load { to, address, span }
                    } else {
                        Op::Expose { address, span }
                    });
                }
            }
            Opcode::Store => {
                let (stored, address) = (at.operand(0), self.var(at.operand(1)));
                for (leaf, value) in self.leaves_of(stored.ty()).into_iter().zip(self.vars(stored).iter()) {
                    self.step(Op::Store { address, span: leaf.span, value, shift: Offset::ZERO });
                }
            }
            Opcode::GetElementPtr => {
                let ((offset, stride), base) = (self.module.address_step(at), at.operand(0));
                let (to, from) = (self.var(at), if base.is_zero() { UNKNOWN } else { self.var(base) });
                self.copy(to, from, Offset::new(offset, stride));
                at.operands().skip(1).for_each(|index| self.escape(index));
            }
            Opcode::Phi | Opcode::Freeze => at.operands().for_each(|source| self.forward(source)),
            Opcode::Select => at.operands().skip(1).for_each(|source| self.forward(source)),
            Opcode::PtrToInt => {
                // Any collector aligns a block to a word, so the bits below that are the same wherever it is.
                let word = self.module.pointer_bytes();
                let tests_alignment = |user: Value| {
                    user.opcode() == Opcode::And && user.operand(1).as_integer().is_some_and(|mask| mask < word)
                };
                if !at.users().all(|user| tests_alignment(user) || is_distance(user)) {
                    let address = self.var(at.operand(0));
                    self.step(Op::Compare { left: address, right: address, ordered: true });
                }
                self.forward(at.operand(0))
            }
            Opcode::IntToPtr | Opcode::BitCast | Opcode::ExtractElement => self.forward(at.operand(0)),
            Opcode::InsertElement | Opcode::ShuffleVector => {
                at.operands().take(2).for_each(|source| self.forward(source))
            }
            Opcode::ExtractValue => {
                let (whole, part) = (self.vars(at.operand(0)), leaf_at(self.module, at.operand(0).ty(), at.indices()));
                self.alias(part.map_or(UNKNOWN, |part| whole.first + part));
            }
            Opcode::InsertValue => self.insert_value(at),
            Opcode::ICmp => {
                if at.operand(0).ty().is_pointer() && !at.operands().any(Value::is_zero) {
                    let ordered = at.equality().is_none() && !share_base(at.operand(0), at.operand(1));
                    if ordered || !at.operands().any(Value::is_constant) {
                        let (left, right) = (self.var(at.operand(0)), self.var(at.operand(1)));
                        self.step(Op::Compare { left, right, ordered });
                    }
                }
            }
            Opcode::Return => {
                for (from, to) in at.operands().flat_map(|value| self.vars(value).iter()).zip(0..).collect::<Vec<_>>() {
                    self.copy(self.graph.results[to], from, Offset::ZERO);
                }
            }
            Opcode::Call => self.call(at.as_call().expect("a call")),
            Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::And | Opcode::Arithmetic => {
                let addresses = at.operands().filter(|operand| operand.opcode() == Opcode::PtrToInt).count();

                if addresses == 0 || !(is_only_compared(at, LONGEST_ADDRESS_TEST) || is_distance(at)) {
                    at.operands().for_each(|operand| self.escape(operand));
                }
            }
            Opcode::RigidControl | Opcode::Other | Opcode::NotAnInstruction => {
                at.operands().for_each(|operand| self.escape(operand))
            }
        }
    }

    fn insert_value(&mut self, at: Value) {
        let Some(start) = leaf_at(self.module, at.ty(), at.indices()) else { return self.escape(at.operand(1)) };
        let (result, whole, part) = (self.vars(at), self.vars(at.operand(0)), self.vars(at.operand(1)));
        for leaf in 0..result.count {
            let inserted = leaf.checked_sub(start).filter(|&inner| inner < part.count);
            self.copy(
                result.first + leaf,
                inserted.map_or(whole.first + leaf, |inner| part.first + inner),
                Offset::ZERO,
            );
        }
    }
}
