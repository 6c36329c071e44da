//! A local array that callees append to, through a field or a `ref` parameter, starts in a buffer of its own frame.
//!
//! # Soundness
//! As in `append-buffer`, no other pointer into the array is live across an append, so no program can tell where it
//! moved. The runtime copies an array that is not the collector's, and so moves it out of a full buffer. A buffer
//! of pointers is cleared then, and wherever else the array dies, which must all be in the function that has the buffer.

mod field;

use crate::edit::slots::{Ending, keep_contents_alive};
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Detour, Marked, Marker, first_step, has_unscanned_frame, is_cold, is_ordinary, only_if, variables};
use crate::limits::arrays::{BUFFER, DEEPEST_APPENDER, FEWEST_ELEMENTS, MOST_EXITS};
use crate::limits::copies::FOR_RETURNED;
use crate::limits::growth::MOST_APPENDS;
use crate::runtime::d::arrays::Growth;
use crate::runtime::{Hook, Primitive, WIDEST_ALIGNMENT};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use field::{Field, Uses};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const CALLEE_BUFFER: Rewrite = Rewrite::new("callee-buffer", Pass::Promote);
const CLEARING: Ending = Ending { bytes: BUFFER, holds_pointers: true, poisons: false };

/// For each variable, the offsets of the fields that its function's callees append to.
fn find_fields(context: &Context) -> FxHashMap<Value, BTreeSet<i64>> {
    let primitives = context.runtime.functions(|hook| matches!(hook, Hook::Primitive(Primitive::Grow(_))));
    let appends =
        primitives.into_iter().flat_map(Function::call_sites).filter_map(|it| Growth::of(context.runtime, it));
    let loads =
        appends.filter(|it| FEWEST_ELEMENTS * it.element.size <= BUFFER).flat_map(|it| field::sources(context, it));
    let mut level: FxHashSet<_> = loads
        .filter_map(|load| Some((load.basic_block().function(), field::place(context, load.operand(0), load)?)))
        .collect();
    let mut found = FxHashMap::<_, BTreeSet<_>>::default();
    for _ in 0..DEEPEST_APPENDER {
        let in_callers = |(function, Field { base, offset }): (Function, Field)| {
            let index = function.parameters().position(|it| it == base);
            index.into_iter().flat_map(move |index| {
                function.call_sites().filter(move |call| call.fits(function)).map(move |call| {
                    let (base, start) = context.module.split_address(call.operand(index as u32));
                    (call.basic_block().function(), Field { base, offset: start.wrapping_add(offset) })
                })
            })
        };
        level = level.into_iter().flat_map(in_callers).collect();
        for (_, field) in level.iter().filter(|(_, field)| field.base.opcode() == Opcode::Alloca) {
            found.entry(field.base).or_default().insert(field.offset);
        }
    }
    found
}

fn grow_in(buffer: Value, growth: Growth) {
    let build = Detour::around(growth.call);
    let (length, added, most) = (growth.length(), growth.added(), build.word(BUFFER / growth.element.size));
    let is_new = build.and(build.is_zero(growth.pointer()), build.is_zero(length));
    let start = build.select(is_new, buffer, growth.pointer());
    let offset = build.distance(buffer, start);
    // Many arrays outgrow the buffer, so the call is not the unlikely path.
    let require = |condition| build.when(build.not(condition), || build.fall_back());
    require(build.compare(offset, Compare::Less, build.word(BUFFER)));
    require(build.compare(build.sub(added, build.word(1)), Compare::Less, most));
    let end = build.add(offset, growth.bytes(&build, build.add(length, added)));
    require(build.compare(end, Compare::AtMost, build.word(BUFFER)));
    build.answer(Some(start));
    growth.call.mark(Marker::SlowPath);
    if growth.element.scanned {
        let has_left = |build: &Builder| {
            let was_inside = build.compare(offset, Compare::AtMost, build.word(BUFFER));
            build.and(was_inside, build.compare(*growth.call, Compare::NotEqual, start))
        };
        only_if(build.after_call(), has_left, |build| CLEARING.build(build, buffer, true));
    }
}

/// `twin` finds a call of the function that was traced in the one that is changed.
fn rewrite(context: &Context, uses: &Uses, buffer: Value, twin: &dyn Fn(Call) -> Call) {
    for &growth in &uses.appends {
        grow_in(buffer, Growth { call: twin(growth.call), ..growth });
    }
    let mut copies = FxHashMap::default();
    for (call, field, inner) in &uses.callees {
        let original = call.callee().expect("a direct call");
        let copy = *copies.entry(field).or_insert_with(|| {
            let copy = context.copy(original, "buffer", &[buffer.ty()]);
            copy.remove_attribute(Place::Whole, "memory");
            let twins: FxHashMap<_, _> = original.calls().zip(copy.calls()).collect();
            rewrite(context, inner, copy.parameters().last().expect("the buffer"), &|call| twins[&call]);
            context.copied(original, copy, Cleanup::None);
            copy
        });
        twin(*call).extend(copy, &[buffer]).remove_attribute(Place::Whole, "memory");
    }
}

#[derive(Default)]
pub struct CalleeBuffer {
    fields: Option<FxHashMap<Value, BTreeSet<i64>>>,
}

impl Transform for CalleeBuffer {
    const REWRITES: &[Rewrite] = &[CALLEE_BUFFER];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Uses;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Uses> {
        let (mut plan, function) = (Plan::new(), scope.function);
        let fields = self.fields.get_or_insert_with(|| find_fields(context));
        if fields.is_empty() || context.stage == Stage::BeforeLink || scope.rounds_left == 0 {
            return plan;
        }
        let own = variables(function).filter_map(|base| Some((base, fields.get(&base)?)));
        let own = own.flat_map(|(base, offsets)| offsets.iter().map(move |&offset| Field { base, offset }));
        let own: Vec<_> = own.take(MOST_APPENDS).collect();
        let has_room = || context.room(function, &context.recursion_of(function), WIDEST_ALIGNMENT) >= BUFFER;
        if own.is_empty() || !is_ordinary(function) || !has_room() {
            return plan;
        }
        let dependence = context.program().garbage.borrow().dependence(context.runtime, function);
        let pays = |uses: &Uses| {
            uses.callees.iter().any(|(call, ..)| !is_cold(context.analyses, **call))
                && uses.callees.iter().all(|(call, ..)| dependence(*call).is_none())
                && uses.appends.len() <= MOST_APPENDS
        };
        let keeps_the_same_alive = |uses: &Uses| {
            !uses.holds_pointers
                || (!uses.dies_unseen && uses.drops.len() <= MOST_EXITS && !has_unscanned_frame(function))
        };
        let trace = |field| {
            field::trace(context, function, field, 0, &mut { FOR_RETURNED }).filter(pays).filter(keeps_the_same_alive)
        };
        if let Some(uses) = own.into_iter().find_map(trace) {
            let message =
                format!("promoted: the array that the callee appends to starts in {BUFFER} bytes of this frame");
            plan.propose(CALLEE_BUFFER, *uses.callees[0].0, message, uses);
            plan.goes_on = true;
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Uses>) -> Cleanup {
        for uses in changes {
            context.rely_on_bodies(&uses.bodies);
            context.rely_on_summaries(uses.summaries.iter().copied());
            // A tail call promises not to touch the frame.
            uses.borrowing.iter().copied().for_each(Call::clear_tail);
            let buffer = context.add_slot(&Builder::before(*uses.callees[0].0), BUFFER, WIDEST_ALIGNMENT);
            if uses.holds_pointers {
                keep_contents_alive(&Builder::before(first_step(function)), buffer);
                uses.drops.iter().for_each(|&at| CLEARING.build(&Builder::before(at), buffer, true));
            }
            rewrite(context, &uses, buffer, &|call| call);
        }
        Cleanup::None
    }
}
