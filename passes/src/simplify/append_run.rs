//! Several appends in a row ask the collector once, for all of them. If the block lacks the room, each is made as
//! before, so the array moves exactly when it did.

use super::calls_by_function;
use super::claim::{Claim, judge};
use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::rewrite::Rewrite;
use crate::runtime::arrays::{self, ArrayCalls, Growth};
use crate::runtime::{Hook, Primitive, is_settled};
use crate::survey::Finding;
use llvm::{Builder, Value};
use rustc_hash::FxHashSet;

/// The instruction that is sure to run next, and only after this one.
fn successor(at: Value) -> Option<Value> {
    at.next().or_else(|| {
        let mut all = at.block().successors();
        let next = all.next().filter(|_| at.as_call().is_some() || all.next().is_none())?;
        next.instructions().next().filter(|_| next.predecessors().count() == 1)
    })
}

/// The appends to the same array that follow `first` with nothing between, and whose sizes are known by then.
fn run_from(context: &Context, first: Growth, array: &FxHashSet<Value>) -> Vec<Growth> {
    let mut run = vec![first];
    for at in std::iter::successors(successor(*first.call), |&at| successor(at)).take_while(|&at| at != *first.call) {
        match at.as_call().and_then(|call| Growth::of(&context.runtime, call)) {
            Some(next) if array.contains(&at) && context.analyses.dominates(next.added(), *first.call) => {
                run.push(next)
            }
            // An allocation may fail, and then the run would not reach its end.
            None if matches!(judge(context, at), Finding::Fine)
                && at.as_call().is_none_or(|call| context.runtime.hook(call).is_none()) => {}
            _ => break,
        }
    }
    run
}

/// The last append either uses up the claim or gives it back.
fn rewrite(context: &Context, run: &[Growth], calls: ArrayCalls) {
    let first = run[0];
    let claim = Claim::new(&Builder::before(*first.call), calls);
    let detour = Detour::around(first.call);
    let size = first.bytes(&detour, first.length());
    let total = run.iter().fold(size, |total, growth| detour.add(total, growth.bytes(&detour, growth.added())));
    // An empty slice mostly has no block.
    detour.when(detour.is_zero(first.length()), || detour.fall_back());
    detour.require(calls.expand(&detour, first.pointer(), size, total));
    let end = detour.offset(first.pointer(), detour.add(size, first.bytes(&detour, first.added())));
    claim.set(&detour, end, detour.offset(first.pointer(), total));
    detour.answer(Some(first.pointer()));
    Claim::mark(first.call);
    for &growth in &run[1..] {
        claim.try_first(context, growth);
    }
}

pub fn run(context: &Context) {
    let wanted = |hook: Hook| matches!(hook, Hook::Primitive(Primitive::Grow(_))) && context.allows(Rewrite::AppendRun);
    for (function, calls) in calls_by_function(context, wanted) {
        let growths: Vec<_> = calls
            .into_iter()
            .filter(|&call| !is_settled(call))
            .filter_map(|call| Growth::of(&context.runtime, call))
            .collect();
        let mut runs = Vec::new();
        for array in arrays::group(&context.runtime, &growths) {
            let mut left: FxHashSet<_> = array.growths.iter().map(|growth| *growth.call).collect();
            for &first in &array.growths {
                if left.remove(&first.call) {
                    let run = run_from(context, first, &left);
                    run.iter().for_each(|growth| _ = left.remove(&growth.call));
                    runs.extend((run.len() > 1).then_some(run));
                }
            }
        }
        let Some(array_calls) = runs.first().and_then(|_| ArrayCalls::declare(&context.runtime, context.module)) else {
            continue;
        };
        for run in runs.iter().filter(|run| {
            context.announce(Rewrite::AppendRun, *run[0].call, "these appends in a row grow the array once")
        }) {
            rewrite(context, run, array_calls);
            context.changed(function, Cleanup::Registers);
        }
    }
}
