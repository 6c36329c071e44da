//! Of several appends in a row, those after the first ask the collector once. If the block lacks the room, each is made
//! as before, so the array moves exactly when it did.
//!
//! The first is left alone. It may find no block at all, which is slow to find out twice.

use crate::analysis::arrays;
use crate::edit::arrays::ArrayCalls;
use crate::edit::capacity::{CachedCapacity, DISTURBING};
use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker};
use crate::limits::arrays::{CACHE_BYTES, LONGEST_RUN};
use crate::limits::growth::MOST_APPENDS;
use crate::runtime::d::arrays::Growth;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::{Hook, Primitive};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Function, Value};
use rustc_hash::FxHashSet;

pub const APPEND_RUN: Rewrite = Rewrite::new("append-run", Pass::Simplify);

/// The instruction that is sure to run next, and only after this one.
fn successor(at: Value) -> Option<Value> {
    at.next().or_else(|| {
        let mut all = at.basic_block().successors();
        let next = all.next().filter(|_| at.as_call().is_some() || all.next().is_none())?;
        next.instructions().next().filter(|_| next.predecessors().count() == 1)
    })
}

/// The appends to the same array that follow `first` with nothing between, and whose sizes are known at the second.
fn run_after(context: &Context, first: Growth, array: &FxHashSet<Value>) -> Vec<Growth> {
    let mut run: Vec<Growth> = Vec::new();
    let is_known = |run: &[Growth], next: Growth| {
        run.first().is_none_or(|second| context.analyses.dominates(next.added(), *second.call))
    };
    for at in std::iter::successors(successor(*first.call), |&at| successor(at)).take_while(|&at| at != *first.call) {
        match at.as_call().and_then(|call| Growth::of(context.runtime, call)) {
            Some(next) if array.contains(&at) && run.len() < LONGEST_RUN && is_known(&run, next) => run.push(next),
            None if matches!(context.runtime.effects(at), (own, None) if !own.intersects(DISTURBING)) => {}
            _ => break,
        }
    }
    run
}

/// The last append either uses up the cached room or gives it back.
fn rewrite(context: &Context, run: &[Growth], calls: ArrayCalls) {
    let first = run[0];
    let cache = CachedCapacity::new(&Builder::before(*first.call), calls);
    let detour = Detour::around(first.call);
    let size = first.bytes(&detour, first.length());
    let total = run.iter().fold(size, |total, growth| detour.add(total, growth.bytes(&detour, growth.added())));
    // An empty slice mostly has no block.
    detour.when(detour.is_zero(first.length()), || detour.fall_back());
    detour.require(calls.expand(&detour, first.pointer(), size, total));
    let end = detour.offset(first.pointer(), detour.add(size, first.bytes(&detour, first.added())));
    cache.set(&detour, end, detour.offset(first.pointer(), total));
    detour.answer(Some(first.pointer()));
    CachedCapacity::mark(first.call);
    for &growth in &run[1..] {
        cache.try_first(growth);
        cache.give_back(context, &Builder::before(*growth.call));
    }
}

#[derive(Default)]
pub struct AppendRun;

impl Transform for AppendRun {
    const REWRITES: &[Rewrite] = &[APPEND_RUN];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Primitive(Primitive::Grow(_))));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = (Growth, Vec<Growth>);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let open = scope.calls.iter().filter(|call| !call.is_marked(Marker::SlowPath));
        let growths: Vec<_> = open.filter_map(|&call| Growth::of(context.runtime, call)).collect();
        let (mut plan, mut appends) = (Plan::new(), 0);
        for array in arrays::group(context.runtime, &growths) {
            let mut left: FxHashSet<_> = array.growths.iter().map(|growth| *growth.call).collect();
            for &first in &array.growths {
                let run = if appends < 2 * MOST_APPENDS && left.remove(&first.call) {
                    run_after(context, first, &left)
                } else {
                    continue;
                };
                run.iter().for_each(|growth| _ = left.remove(&growth.call));
                appends += run.len();
                if !run.is_empty() {
                    plan.propose(APPEND_RUN, *first.call, "these appends in a row grow the array once", (first, run));
                }
            }
        }
        let is_possible = || {
            context.runtime.can_call(&GcCall::FOR_ARRAYS)
                && !context.is_left_to_link(scope.function)
                && context.recursion_of(scope.function).tolerates(CACHE_BYTES)
        };
        if plan.proposals.is_empty() || is_possible() { plan } else { Plan::new() }
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let calls = ArrayCalls::declare(context);
        for (first, run) in changes {
            first.call.mark(Marker::SlowPath);
            rewrite(context, &run, calls);
        }
        Cleanup::Registers
    }
}
