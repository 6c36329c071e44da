//! The body of a `foreach` over a table or a string is a function, which shares its variables through memory. LLVM
//! leaves it so if it has inherited `noinline`, as the functions of `decode-loop` and `matrices` have too. This puts it
//! back in its place.
//!
//! # Soundness
//! The frame that grows is in no recursion, and no later inliner can carry it into one.

use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Marked, Marker, has_visible_body, inline, instruction_count, is_ordinary};
use crate::limits::growth::{LARGEST_JOINED_LOOP, MOST_JOINED_LOOPS};
use crate::runtime::Hook;
use crate::runtime::d::names::is_loop_body;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Place};
use rustc_hash::FxHashSet;

const JOIN_LOOPS: Rewrite = Rewrite::new("join-loops", Pass::Either);

fn is_loop(function: Function) -> bool {
    function.has_attribute(Place::Whole, "noinline")
        && (is_loop_body(function.name())
            || [Marker::DecodeLoop, Marker::Matrix].iter().any(|&it| function.is_marked(it)))
        && has_visible_body(function)
        && !function.has_attribute(Place::Whole, "optnone")
}

fn can_join(context: &Context, call: Call, part: Function) -> bool {
    // The loop of `decode-loop` has no debug info, and so keeps a call of a body that has.
    let keeps_lines = call.location().is_none() || !part.is_marked(Marker::DecodeLoop);
    let has_slots = || context.program().stack.borrow().spent(part) > 0;
    keeps_lines
        && call.fits(part)
        && is_ordinary(part)
        && instruction_count(part) <= LARGEST_JOINED_LOOP
        && !has_slots()
}

#[derive(Default)]
pub struct JoinLoops {
    callers: Option<FxHashSet<Function>>,
}

impl Transform for JoinLoops {
    const REWRITES: &[Rewrite] = &[JOIN_LOOPS];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        let callers = self.callers.get_or_insert_with(|| {
            let calls = context.module.functions().filter(|&it| is_loop(it)).flat_map(Function::call_sites);
            calls.map(|call| call.basic_block().function()).collect()
        });
        let function = scope.function;
        if context.stage != Stage::Final || !callers.contains(&function) || !is_ordinary(function) {
            return Plan::new();
        }
        let is_wanted = |&call: &Call| call.callee().is_some_and(|it| is_loop(it) && can_join(context, call, it));
        let calls: Vec<_> = function.calls().filter(is_wanted).collect();
        if calls.is_empty() || calls.len() > MOST_JOINED_LOOPS || context.recursion_of(function).is_possible() {
            return Plan::new();
        }
        Plan::for_each(&calls, JOIN_LOOPS, "", Some)
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        calls.into_iter().for_each(|call| _ = inline(call));
        Cleanup::Full
    }
}
