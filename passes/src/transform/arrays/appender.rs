//! Phobos's `Appender` calls `ensureAddable` for every element, and nearly always only to find that there is room.
//! That test is inlined.
//!
//! # Soundness
//! The test is the start of the function itself, up to its first effect on each path. From there the whole
//! function is called, and repeats it.

use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker, can_copy, has_visible_body, inline, is_annotation, is_ordinary, is_splittable};
use crate::limits::arrays::{LARGEST_ROOM_TEST, MOST_APPENDER_LOOPS};
use crate::runtime::Hook;
use crate::runtime::d::appender;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Opcode, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};

const APPENDER: Rewrite = Rewrite::new("appender", Pass::Simplify);

fn is_room_maker(function: Function) -> bool {
    appender::is_room_maker(function) && has_visible_body(function) && is_ordinary(function) && can_copy(function)
}

/// `put` itself is what the loops of other functions call.
fn is_hot(context: &Context, call: Call) -> bool {
    appender::is_method(call.basic_block().function())
        || context.analyses.loops_around(call.basic_block()).next().is_some()
}

fn has_effect(at: &Value) -> bool {
    at.may_write() || at.as_call().is_some_and(|call| !is_annotation(call))
}

/// Whether the function can return with no effect, and little code runs before its first effect on each path.
fn starts_with_test(whole: Function) -> bool {
    let (mut reached, mut next, mut size, mut returns) = (indexmap::IndexSet::from([whole.entry()]), 0, 0, false);
    while let Some(&bb) = reached.get_index(next) {
        if !bb.instructions().any(|at| has_effect(&at)) {
            size += bb.instructions().filter(|at| at.as_call().is_none() && at.opcode() != Opcode::Alloca).count();
            returns |= bb.terminator().opcode() == Opcode::Return;
            reached.extend(bb.successors());
        }
        next += 1;
    }
    returns && size <= LARGEST_ROOM_TEST
}

/// A function that does the same, with all from the first effect on replaced by a call.
fn split_off_test(context: &Context, whole: Function) -> Function {
    let test = whole.copy("drtopt.has_room", &[]);
    test.remove_attribute(Place::Whole, "noinline");

    let firsts: Vec<_> = test.basic_blocks().filter_map(|bb| bb.instructions().find(has_effect)).collect();
    for first in firsts {
        let (head, build) = (first.basic_block(), Builder::before(first));
        first.split_before();
        head.terminator().erase();
        build.move_to_end(head);
        let call = build.call(whole, &test.parameters().collect::<Vec<_>>());
        call.add_attribute(Place::Whole, "cold", 0);
        call.mark(Marker::SlowPath);
        build.ret(None);
    }
    context.analyses.run_on_function(test, "simplifycfg<sink-common-insts>,instsimplify,simplifycfg");
    context.module_changed();
    test
}

#[derive(Default)]
pub struct RoomTest;

impl Transform for RoomTest {
    const REWRITES: &[Rewrite] = &[APPENDER];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let whole = scope.function;
        if !is_room_maker(whole) || !starts_with_test(whole) {
            return Plan::new();
        }
        let is_wanted = |&call: &Call| {
            let caller = call.basic_block().function();
            !call.is_marked(Marker::SlowPath) && caller != whole && is_splittable(caller) && is_hot(context, call)
        };
        let calls: Vec<_> = whole.call_sites().filter(is_wanted).collect();
        let mut loops: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for bb in calls.iter().map(|call| call.basic_block()) {
            loops
                .entry(bb.function())
                .or_default()
                .extend(context.analyses.loops_around(bb).next().map(|it| it.header()));
        }
        Plan::for_each(&calls, APPENDER, "the test for room in the Appender is inline", |call| {
            (loops[&call.basic_block().function()].len() <= MOST_APPENDER_LOOPS).then_some(call)
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let test = split_off_test(context, function);
        for call in changes {
            let caller = call.basic_block().function();
            call.set_target(*test);
            inline(call);
            context.changed(caller, Cleanup::None);
        }
        Cleanup::None
    }
}
