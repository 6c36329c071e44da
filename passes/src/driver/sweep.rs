//! Runs the transforms of a phase one after another, each over the whole module.

use super::Driver;
use super::step::{self, Outcome};
use super::table::Phase;
use crate::edit::Context;
use crate::ir::{is_open, is_splittable};
use crate::limits::growth::PLANNING_ROUNDS;
use crate::runtime::Hook;
use crate::transform::Scope;
use llvm::{Call, Function};
use rustc_hash::FxHashSet;

pub fn callers_of(context: &Context, wanted: impl Fn(Hook) -> bool) -> Vec<Function> {
    functions_around(context, context.runtime.functions(wanted).into_iter().flat_map(Function::call_sites))
}

/// The functions that make the calls and may be changed. They come in the module's order, since that of a use list
/// depends on how the module was read.
pub fn functions_around(context: &Context, calls: impl Iterator<Item = Call>) -> Vec<Function> {
    let callers: FxHashSet<_> = calls.map(|call| call.basic_block().function()).collect();
    if callers.is_empty() {
        return Vec::new();
    }
    context.module.functions().filter(|function| callers.contains(function) && is_splittable(*function)).collect()
}

pub fn calls_in(context: &Context, function: Function, wanted: impl Fn(Hook) -> bool) -> Vec<Call> {
    function.calls().filter(|&call| context.runtime.hook(call).is_some_and(&wanted)).collect()
}

pub fn run(driver: &Driver, phase: Phase) {
    let context = &driver.context;
    for mut step in step::start(driver, phase) {
        let mut pending = match step.hooks() {
            Some(wanted) => callers_of(context, wanted),
            None => context.module.functions().filter(|&function| is_open(function)).collect(),
        };
        pending.reverse();
        while let Some(function) = pending.pop() {
            for rounds_left in (0..PLANNING_ROUNDS).rev() {
                let calls = step.hooks().map(|wanted| calls_in(context, function, wanted));
                if calls.as_ref().is_some_and(Vec::is_empty) {
                    break;
                }
                let scope = Scope {
                    function,
                    calls: calls.unwrap_or_default(),
                    graph: None,
                    graph_matches_summary: false,
                    rounds_left,
                };
                if step.run(driver, &scope) != Outcome::GoesOn {
                    break;
                }
                context.tidy(function);
            }
            pending.extend(context.parts.take());
        }
    }
}
