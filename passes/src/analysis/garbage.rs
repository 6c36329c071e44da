//! The allocations that a program depends on although it does not need their blocks on the heap.
//!
//! Garbage is what makes the collector run, and so what closes the files of a loop that leaves that to finalisers.
//! And an allocation can fail, which a program may be waiting for.

use super::call_graph::CallGraph;
use crate::ir::{Flow, function_behind, is_failure_path};
use crate::runtime::d::library::is_system_symbol;
use crate::runtime::d::names::{Catches, is_destructor, is_function_literal, is_main};
use crate::runtime::{Effects, Hook, Runtime};
use llvm::{Call, Function, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependence {
    /// It runs in a loop that makes objects with finalisers.
    Finalizers,
    /// A handler expects it to fail.
    Failure,
}

#[derive(Default)]
pub struct Garbage {
    /// The functions all of whose allocations are depended on.
    functions: FxHashMap<Function, Dependence>,
    /// The functions that make objects with finalisers, themselves or in a callee.
    makers: FxHashSet<Function>,
    /// The functions that run beside a maker, or in a loop that may have one out of sight.
    near_makers: FxHashSet<Function>,
}

/// What the call's own handler catches.
fn handler(call: Call) -> Catches {
    let unwind = call.basic_block().successors().nth(1).filter(|_| call.is_invoke());
    let pad = unwind.and_then(|bb| bb.instructions().find(|at| at.opcode() == Opcode::LandingPad));
    pad.into_iter().flat_map(Value::operands).map(Catches::of).max().unwrap_or(Catches::Nothing)
}

/// Only in a finaliser does a small allocation fail, so elsewhere a handler of all errors is for something else.
fn expects_failure(call: Call) -> bool {
    match handler(call) {
        Catches::Nothing => false,
        Catches::AnyError => is_destructor(call.basic_block().function().name()),
        Catches::ThatFailure => true,
    }
}

/// The callee, and the functions that it is given to call.
fn named_by(call: Call) -> impl Iterator<Item = Function> {
    let parts = |operand: Value| match operand.opcode() {
        Opcode::InsertValue | Opcode::NotAnInstruction if operand.ty().member_count() > 0 => {
            operand.operands().collect()
        }
        _ => vec![operand],
    };
    call.operands().flat_map(parts).filter_map(function_behind)
}

impl Garbage {
    pub fn of(runtime: &Runtime, call_graph: &CallGraph) -> Garbage {
        let chosen = |groups: Vec<bool>| {
            call_graph.functions().filter(move |&it| call_graph.number_of(it).is_some_and(|number| groups[number]))
        };
        let hooks = runtime.functions(|hook| matches!(hook, Hook::Allocator(..) | Hook::Finalizer));
        let sites = hooks.into_iter().flat_map(Function::call_sites);
        let making = sites.filter(|&call| runtime.makes_resource(call) && !is_failure_path(call.basic_block()));
        let makers = chosen(call_graph.leading_to(making.map(|call| call.basic_block().function()))).collect();
        let mut garbage = Garbage { makers, ..Garbage::default() };

        let (mut repeated, mut guarded, mut near) = (Vec::new(), Vec::new(), Vec::new());
        for function in call_graph.functions() {
            let mut calls_foreign_code = false;
            for call in function.calls() {
                if call.is_invoke() && expects_failure(call) {
                    guarded.extend(named_by(call));
                }
                calls_foreign_code |= is_foreign(runtime, call);
            }
            let is_maker = garbage.makers.contains(&function);
            if !is_maker && !calls_foreign_code {
                continue;
            }
            // A function literal is mostly the body of a loop that we cannot see.
            let is_in_cycle = |call: Call| {
                call.callee().is_some_and(|callee| call_graph.number_of(callee) == call_graph.number_of(function))
            };
            if is_maker && (is_function_literal(function.name()) || function.calls().any(is_in_cycle)) {
                repeated.push(function);
            }
            near.extend((is_maker && !is_main(function.name())).then_some(function));
            let flow = Flow::of(function);
            let in_loops_with = |wanted: &dyn Fn(Call) -> bool| {
                let cycles: FxHashSet<_> =
                    function.calls().filter(|&call| wanted(call)).filter_map(|call| flow.cycle_of(*call)).collect();
                let inside =
                    function.calls().filter(|call| flow.cycle_of(**call).is_some_and(|cycle| cycles.contains(&cycle)));
                inside.flat_map(named_by).collect::<Vec<_>>()
            };
            repeated.extend(in_loops_with(&|call| is_maker && garbage.makes(runtime, call)));
            near.extend(in_loops_with(&|call| is_foreign(runtime, call)));
        }
        garbage.near_makers = chosen(call_graph.reached_from(near)).collect();
        for (roots, dependence) in [(repeated, Dependence::Finalizers), (guarded, Dependence::Failure)] {
            garbage.functions.extend(chosen(call_graph.reached_from(roots)).map(|function| (function, dependence)));
        }
        garbage
    }

    fn makes(&self, runtime: &Runtime, call: Call) -> bool {
        !is_failure_path(call.basic_block())
            && (runtime.makes_resource(call) || named_by(call).any(|it| self.makers.contains(&it)))
    }

    /// A part that was outlined from `whole` runs whenever that does.
    pub fn add_part(&mut self, runtime: &Runtime, part: Function, whole: Function) {
        self.makers.extend(part.calls().any(|call| self.makes(runtime, call)).then_some(part));
        self.near_makers.extend(self.near_makers.contains(&whole).then_some(part));
        self.functions.extend(self.functions.get(&whole).map(|&dependence| (part, dependence)));
    }

    /// A test, for the calls of one function, of why what they allocate must stay with the collector.
    pub fn dependence<'a>(
        &self,
        runtime: &'a Runtime,
        function: Function,
    ) -> impl Fn(Call) -> Option<Dependence> + use<'a> {
        let everywhere = self.functions.get(&function).copied();
        let mut looping = FxHashSet::default();
        if everywhere.is_none() && self.makers.contains(&function) {
            let flow = Flow::of(function);
            let making = function.calls().filter(|&call| self.makes(runtime, call));
            let cycles: FxHashSet<_> = making.filter_map(|call| flow.cycle_of(*call)).collect();
            looping.extend(
                function.calls().filter(|call| flow.cycle_of(**call).is_some_and(|cycle| cycles.contains(&cycle))),
            );
        }
        move |call| {
            let is_probe = || {
                handler(call) != Catches::Nothing
                    && runtime.allocation(call).is_some_and(|it| it.is_ok_and(|it| it.is_unused()))
            };
            let failure = || (call.is_invoke() && (expects_failure(call) || is_probe())).then_some(Dependence::Failure);
            everywhere.or(looping.contains(&call).then_some(Dependence::Finalizers)).or_else(failure)
        }
    }

    /// Whether a large block of the call may be what makes finalisers run. One such block is worth thousands of small
    /// ones, so it takes less evidence.
    pub fn may_need_large(&self, runtime: &Runtime, flow: &Flow, call: Call) -> bool {
        let function = call.basic_block().function();
        let shares_loop =
            |other: &Call| flow.cycle_of(**other).is_some() && flow.cycle_of(**other) == flow.cycle_of(*call);
        self.near_makers.contains(&function)
            || function.calls().filter(shares_loop).any(|other| is_foreign(runtime, other))
    }
}

/// Whether it calls a function of the program that another object has.
fn is_foreign(runtime: &Runtime, call: Call) -> bool {
    call.callee().is_some_and(|callee| {
        callee.is_declaration()
            && !is_system_symbol(callee.name())
            && runtime.effects(*call).0.contains(Effects::CALLS_BACK | Effects::COLLECTS)
    })
}
