//! Phobos's `Appender` calls `ensureAddable` for every element, and nearly always only to find that there is room.
//! That test is inlined.
//!
//! # Soundness
//! The test is the start of the function itself, up to its first effect on each path. From there the whole
//! function is called, and repeats it.

use crate::context::{Cleanup, Context, is_malleable, is_ordinary};
use crate::escape::has_visible_body;
use crate::ir::{can_copy, inline, instruction_count};
use crate::rewrite::Rewrite;
use crate::runtime::{is_settled, settle, templates};
use llvm::{Builder, Function, Opcode, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// In instructions.
const LARGEST_TEST: usize = 20;
/// Where more loops of one function append, each has too small a share of the time to be worth the code.
const MOST_LOOPS: usize = 4;

fn is_room_maker(function: Function) -> bool {
    templates::is_room_maker(function) && has_visible_body(function) && is_ordinary(function) && can_copy(function)
}

/// `put` itself is what the loops of other functions call.
fn is_hot(context: &Context, call: llvm::Call) -> bool {
    templates::is_appender_method(call.block().function())
        || context.analyses.loops_around(call.block()).next().is_some()
}

/// A function that does the same, and is small if there is such a test.
fn split_off_test(context: &Context, whole: Function) -> Function {
    let test = whole.copy("drtopt.has_room", &[]);
    test.remove_attribute(Place::Whole, "noinline");
    let has_effect = |at: &Value| at.may_write() || at.as_call().is_some_and(|call| !call.is_assume_like());
    let firsts: Vec<_> = test.blocks().filter_map(|block| block.instructions().find(has_effect)).collect();
    for first in firsts {
        let (head, build) = (first.block(), Builder::before(first));
        first.split_block_before();
        head.terminator().erase();
        build.move_to_end(head);
        let call = build.call(whole, &test.parameters().collect::<Vec<_>>());
        call.add_attribute(Place::Whole, "cold", 0);
        settle(call);
        build.ret(None);
    }
    context.analyses.run_on_function(test, "simplifycfg<sink-common-insts>,instsimplify,simplifycfg");
    context.module_changed();
    test
}

pub fn run(context: &Context) {
    let functions: Vec<_> =
        context.module.functions().filter(|&it| context.allows(Rewrite::Appender) && is_room_maker(it)).collect();
    for whole in functions {
        context.tidy(whole);
        let is_wanted =
            |call: &llvm::Call| !is_settled(*call) && is_hot(context, *call) && is_malleable(call.block().function());
        let mut calls: Vec<_> = whole.call_sites().filter(is_wanted).collect();
        let mut loops: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for block in calls.iter().map(|call| call.block()) {
            loops
                .entry(block.function())
                .or_default()
                .extend(context.analyses.loops_around(block).next().map(|it| it.header()));
        }
        calls.retain(|call| loops[&call.block().function()].len() <= MOST_LOOPS);
        if calls.is_empty() {
            continue;
        }
        let test = split_off_test(context, whole);
        let has_test =
            test.instructions().any(|at| at.opcode() == Opcode::ICmp) && instruction_count(test) <= LARGEST_TEST;
        for call in calls.into_iter().filter(|&call| has_test && call.block().function() != whole) {
            let caller = call.block().function();
            if context.announce(Rewrite::Appender, *call, "the test for room in the Appender is inline") {
                call.set_target(*test);
                inline(call);
                context.changed(caller, Cleanup::None);
            }
        }
    }
}
