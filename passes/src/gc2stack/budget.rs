//! How much stack each function may still take: for its frame, and along the call chains in sight.

use crate::ir::components;
use crate::options::Options;
use indexmap::IndexSet;
use llvm::{Function, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;

/// On an `alloca`: we made it, so a later run counts it too.
pub const SLOT_TAG: &str = "drtopt.slot";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Function(Function),
    /// Any function of this type whose address is taken.
    Indirect(Type),
}

/// Functions that may call one another.
#[derive(Default)]
struct Cycle {
    is_recursive: bool,
    /// The largest frame.
    own: u64,
    /// For callers, then for callees: the cycles next to it, and the most that a chain of them takes.
    sides: [(Vec<usize>, u64); 2],
}

pub struct Budget<'a> {
    options: &'a Options,
    cycles: Vec<Cycle>,
    /// A function's cycle, and the bytes of its slots.
    frames: FxHashMap<Function, (usize, u64)>,
}

fn is_address_taken(function: Function) -> bool {
    let takes = |user: Value| match user.as_call() {
        Some(call) => !call.calls_only(function),
        None => user.aliasee().is_none() || user.is_used(),
    };
    function.users().any(takes)
}

impl<'a> Budget<'a> {
    pub fn new(module: Module, options: &'a Options) -> Self {
        let functions: Vec<_> = module.functions().filter(|function| !function.is_declaration()).collect();
        let mut nodes: IndexSet<Callee> = functions.iter().copied().map(Callee::Function).collect();
        let mut edges = IndexSet::new();
        for (from, &function) in functions.iter().enumerate() {
            if is_address_taken(function) {
                edges.insert((nodes.insert_full(Callee::Indirect(function.signature())).0, from));
            }
            // Code that is out of sight, such as `qsort`, may call back a function that it is given.
            let named = function.instructions().flat_map(Value::operands).filter_map(Value::as_function);
            edges.extend(named.filter_map(|named| nodes.get_index_of(&Callee::Function(named))).map(|to| (from, to)));
            for call in function.calls() {
                let to = match crate::escape::function_behind(call.target()) {
                    Some(callee) => nodes.get_index_of(&Callee::Function(callee)),
                    None => Some(nodes.insert_full(Callee::Indirect(call.signature())).0),
                };
                edges.extend(to.map(|to| (from, to)));
            }
        }
        let mut cycle_of = vec![0; nodes.len()];
        let mut cycles = Vec::new();
        for members in components(nodes.len(), edges.iter().copied()) {
            members.into_iter().for_each(|member| cycle_of[member] = cycles.len());
            cycles.push(Cycle::default());
        }
        for (caller, callee) in edges.into_iter().map(|(from, to)| (cycle_of[from], cycle_of[to])) {
            if caller == callee {
                cycles[caller].is_recursive = true;
            } else {
                cycles[callee].sides[0].0.push(caller);
                cycles[caller].sides[1].0.push(callee);
            }
        }
        let frames = functions.iter().zip(cycle_of).map(|(&function, cycle)| (function, (cycle, 0))).collect();
        let mut budget = Self { options, cycles, frames };
        for function in functions {
            let slots =
                function.entry().instructions().filter(|at| at.opcode() == Opcode::Alloca && at.has_tag(SLOT_TAG));
            budget.spend(function, slots.filter_map(|slot| module.size_of(slot.allocated_type())).sum());
        }
        budget
    }

    pub fn is_recursive(&self, function: Function) -> bool {
        self.frames.get(&function).is_some_and(|&(cycle, _)| self.cycles[cycle].is_recursive)
    }

    pub fn spent(&self, function: Function) -> u64 {
        self.frames.get(&function).map_or(0, |frame| frame.1)
    }

    pub fn room(&self, function: Function) -> u64 {
        let Some(&(cycle, spent)) = self.frames.get(&function) else { return 0 };
        let Cycle { is_recursive, sides: [(_, above), (_, below)], .. } = self.cycles[cycle];
        let most = self.options.frame_budget.min(self.options.chain_budget.saturating_sub(above + below));
        let most = if is_recursive { most.min(self.options.recursive_budget) } else { most };
        // It would carry its slots into callers that have not counted them.
        if function.has_attribute(llvm::Place::Whole, "alwaysinline") { 0 } else { most.saturating_sub(spent) }
    }

    pub fn spend(&mut self, function: Function, bytes: u64) {
        let Some((cycle, spent)) = self.frames.get_mut(&function) else { return };
        *spent += bytes;
        if *spent <= self.cycles[*cycle].own {
            return;
        }
        self.cycles[*cycle].own = *spent;
        for side in 0..2 {
            let mut pending = vec![*cycle];
            while let Some(from) = pending.pop() {
                let chain = self.cycles[from].own + self.cycles[from].sides[side].1;
                for next in self.cycles[from].sides[1 - side].0.clone() {
                    if self.cycles[next].sides[side].1 < chain {
                        self.cycles[next].sides[side].1 = chain;
                        pending.push(next);
                    }
                }
            }
        }
    }
}
