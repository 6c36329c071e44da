//! A table that only its own function sees has its header, first buckets and first entries on the stack.
//!
//! ```text
//! | the table's variable | header | arena: two pointers, buckets, entries |
//! ```
//!
//! # Soundness
//! The variable is set to null in one place, which comes before every use, so no pointer into an earlier table is left
//! when the slot is used again. druntime's own code fills the table, and moves to heap buckets as it would. The first
//! buckets are as few as its own if anything sees their order. A removed entry would stay in the slot, so a table that
//! has removals must hold no pointers.

mod reserve;
mod uses;

use crate::analysis::stack::Recursion;
use crate::edit::slots::Ending;
use crate::edit::{Cleanup, Context, Stage, replace_hook};
use crate::ir::{
    Arena, Detour, Flow, Marked, Marker, Region, can_copy, first_step, has_unscanned_frame, has_visible_body, inline,
    is_cold, is_lifetime_end, only_if,
};
use crate::limits::tables::{FEWEST_LOCAL_ENTRIES, MOST_ACCESSES};
use crate::runtime::d::names::copy_name;
use crate::runtime::d::tables::{Layout, Operation, header, makes_entry, plain_entry, with_worker};
use crate::runtime::{Hook, LEAST_ALIGNMENT, Plain, Template};
use crate::transform::{OUTLINE, Pass, Plan, Proposal, Rewrite, Scope, Transform};
use indexmap::IndexSet;
use llvm::{Builder, Call, Function, Opcode, Place, Value};
use reserve::Reservation;
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use uses::Uses;

pub const LOCAL_TABLE: Rewrite = Rewrite::new("local-table", Pass::Promote);

const HEADER: u64 = 8;
const ARENA: u64 = HEADER + header::BYTES;
const BUCKETS: u64 = ARENA + Arena::GRAIN;

/// What the slot has room for. Sizes are in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    buckets: u64,
    bucket_bytes: u64,
    entry: u64,
    bytes: u64,
}

impl Shape {
    fn fitting(context: &Context, room: u64, buckets: u64, entry: u64) -> Option<Shape> {
        let bucket_bytes = buckets * Layout::of(context.module).bucket_size;
        let entries = (room.checked_sub(BUCKETS + bucket_bytes)? / entry)
            .min(header::most_keys(header::FIRST_BUCKETS * header::GROWTH));
        let is_useful = entries >= FEWEST_LOCAL_ENTRIES.max(header::most_keys(buckets / header::GROWTH) + 1);
        is_useful.then_some(Shape { buckets, bucket_bytes, entry, bytes: BUCKETS + bucket_bytes + entries * entry })
    }
}

pub struct LocalTable {
    variable: Value,
    uses: Uses,
    shape: Shape,
    holds_pointers: bool,
    is_made_again: bool,
    reservations: Vec<Reservation>,
}

pub enum Change {
    Promote(LocalTable),
    Outline(Region),
}

/// The entry, if it is plain and the hook allocates it in sight.
fn entry_of(call: Call) -> Option<Plain> {
    let hook = call.callee()?;
    let entry = plain_entry(hook)?;
    let is_in_sight = with_worker(hook).all(|it| has_visible_body(it) && can_copy(it))
        && with_worker(hook).flat_map(Function::calls).any(|call| makes_entry(call, entry.size));
    is_in_sight.then_some(entry)
}

fn examine(
    context: &Context,
    variable: Value,
    flow: &Flow,
    recursion: &LazyCell<Recursion, impl FnOnce() -> Recursion>,
) -> Option<Change> {
    let (function, analyses) = (variable.basic_block().function(), context.analyses);
    let uses = uses::trace(context.analysis(), variable)?;
    let ([reset], entry) = (uses.resets[..].try_into().ok()?, entry_of(*uses.insertions.first()?)?);
    let dependence = context.program().garbage.borrow().dependence(context.runtime, function);
    let is_sound = uses.users.iter().all(|&user| comes_before(context, reset, user))
        && uses.insertions.iter().all(|&call| entry_of(call) == Some(entry) && dependence(call).is_none())
        && !(entry.scanned && uses.removes);
    if !is_sound || uses.insertions.iter().all(|&call| is_cold(analyses, *call)) {
        return None;
    }
    // A removal would make druntime shrink the buckets.
    let may_start_larger = !uses.sees_order && !uses.removes;
    let shape_in = |recursion: &Recursion| {
        let room = context.room(function, recursion, LEAST_ALIGNMENT);
        let fitting = |buckets| Shape::fitting(context, room, buckets, entry.size);
        let grown = fitting(header::FIRST_BUCKETS * header::GROWTH).filter(|_| may_start_larger);
        grown.or_else(|| fitting(header::FIRST_BUCKETS))
    };
    shape_in(&Recursion::default())?;
    if let Some(shape) = shape_in(recursion) {
        let (holds_pointers, is_made_again) = (entry.scanned, flow.repeats(reset));
        let reserving = uses.insertions.iter().filter(|_| may_start_larger).take(MOST_ACCESSES);
        let reservations = reserving.filter_map(|&call| Reservation::find(context, call, reset)).collect();
        return Some(Change::Promote(LocalTable {
            variable,
            uses,
            shape,
            holds_pointers,
            is_made_again,
            reservations,
        }));
    }
    let region = Region::between(flow, reset, uses.users.iter().filter_map(|&user| flow.point(user)))?;
    (OUTLINE.is_on(context) && context.is_owned_by(variable, &region) && recursion.is_avoided_by(&region))
        .then_some(Change::Outline(region))
}

fn comes_before(context: &Context, first: Value, second: Value) -> bool {
    let (from, to) = (first.basic_block(), second.basic_block());
    if from == to {
        second.opcode() != Opcode::Phi && context.analyses.dominates(first, second)
    } else {
        context.analyses.basic_block_dominates(from, to)
    }
}

fn make_header(build: &Builder, slot: Value, shape: Shape) {
    let (table, arena, buckets) =
        (build.field(slot, HEADER), Arena(build.field(slot, ARENA)), build.field(slot, BUCKETS));
    build.memset(table, 0, build.word(BUCKETS + shape.bucket_bytes - HEADER));
    arena.open(build, shape.bytes - ARENA);
    arena.take(build, buckets, build.word(shape.bucket_bytes));
    build.store(build.word(shape.buckets), table);
    build.store(buckets, build.field(table, Layout::of(build.module).buckets_in_header));
    build.store(build.module.integer(32).constant(shape.buckets), build.field(table, header::FIRST_USED));
    build.store(table, slot);
}

/// The hook, for a variable that is the start of a slot. Under the name of a copy it is still recognised.
fn hook_for_slot(context: &Context, hook: Function, shape: Shape) -> Function {
    let name = copy_name(context.module, hook.name(), "local");
    let function = context.private_function(&name, hook.signature(), hook, |function| {
        let (build, arguments) = (Builder::for_body(function), function.parameters().collect::<Vec<_>>());
        let call = build.call(hook, &arguments);
        build.ret(Some(*call));
        let is_new = |build: &Builder| build.is_zero(build.load(build.module.pointer(), arguments[0]));
        only_if(*call, is_new, |build| make_header(build, arguments[0], shape));
        inline(call);
    });
    context.inline_worker(function);
    let slot = function.parameters().next().expect("the table's variable");
    for call in function.calls().filter(|&call| makes_entry(call, shape.entry)).collect::<Vec<_>>() {
        let build = Detour::around(call);
        let (arena, size) = (Arena(build.field(slot, ARENA)), build.word(shape.entry));
        let (entry, has_room) = arena.next(&build, size, build.word(1));
        build.require(has_room);
        arena.take(&build, entry, size);
        build.memset(entry, 0, size);
        build.answer(Some(entry));
    }
    for index in 1..hook.parameters().len() as u32 {
        hook.dereferenceable_bytes(index)
            .into_iter()
            .for_each(|it| function.add_attribute(Place::Parameter(index), "dereferenceable", it));
    }
    function.add_attribute(Place::Whole, "noinline", 0);
    function.mark(Marker::Held);
    if hook.is_marked(Marker::Sealed) {
        function.mark(Marker::Sealed);
    }
    context.runtime.learn(function);
    function
}

#[derive(Default)]
pub struct LocalTables {
    hooks: FxHashMap<(Function, Shape), Function>,
}

impl LocalTables {
    fn promote(&mut self, context: &Context, table: LocalTable) {
        let LocalTable { variable, uses, shape, .. } = table;
        let build = Builder::before(variable);
        let slot = context.add_slot(&build, shape.bytes, LEAST_ALIGNMENT);
        variable.replace_uses_with(slot);
        // The counts come first, while LLVM's view of the loops is true.
        let counts: Vec<_> = table.reservations.iter().map(|it| it.build_count(context)).collect();
        for (reservation, keys) in table.reservations.iter().zip(counts) {
            reservation.apply(context, |build| build.field(slot, HEADER), keys);
        }
        context.rely_on_summaries(uses.borrowers);
        // A tail call promises not to touch the frame.
        uses.users.iter().filter_map(|user| user.as_call()).for_each(Call::clear_tail);
        for call in uses.insertions {
            let hook = call.callee().expect("a hook");
            let own = *self.hooks.entry((hook, shape)).or_insert_with(|| hook_for_slot(context, hook, shape));
            replace_hook(call, own, &call.arguments().collect::<Vec<_>>()).mark(Marker::LocalTable);
        }
        // The header may point to buckets on the heap.
        let bytes = if table.holds_pointers { shape.bytes } else { ARENA };
        let ending = Ending { bytes, holds_pointers: true, poisons: false };
        let ends = uses.markers.iter().filter(|&&it| is_lifetime_end(it));
        for &end in ends.chain(uses.resets.iter().filter(|_| table.is_made_again)) {
            let is_made = |build: &Builder| build.is_not_zero(build.load(build.module.pointer(), slot));
            only_if(end, is_made, |build| ending.build(build, slot, true));
        }
        uses.markers.into_iter().chain([variable]).for_each(Value::erase);
        Builder::before(first_step(slot.basic_block().function())).store(build.null(), slot);
    }
}

impl Transform for LocalTables {
    const REWRITES: &[Rewrite] = &[LOCAL_TABLE, OUTLINE];
    const HOOKS: Option<fn(Hook) -> bool> =
        Some(|hook| matches!(hook, Hook::Template(Template::Insert | Template::ChangeTable)));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Change;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Change> {
        let (mut plan, function, runtime) = (Plan::new(), scope.function, context.runtime);
        let is_known = runtime.version.has_array_calls() && context.module.pointer_bytes() == 8;
        if !is_known || context.stage == Stage::BeforeLink || has_unscanned_frame(function) || scope.rounds_left == 0 {
            return plan;
        }
        let inserts = |call: &&Call| {
            Operation::of(runtime, **call) == Some(Operation::Insert) && !call.is_marked(Marker::LocalTable)
        };
        let is_variable = |it: &Value| {
            it.opcode() == Opcode::Alloca
                && it.basic_block() == function.entry()
                && it.allocated_type().is_pointer()
                && it.operand(0).as_integer() == Some(1)
        };
        let variables: IndexSet<_> =
            scope.calls.iter().filter(inserts).map(|call| call.operand(0)).filter(is_variable).collect();
        let (flow, recursion) =
            (LazyCell::new(|| Flow::of(function)), LazyCell::new(|| context.recursion_of(function)));
        match variables.into_iter().find_map(|variable| examine(context, variable, &flow, &recursion)) {
            Some(Change::Promote(table)) => {
                let sites: Vec<_> = table.uses.insertions.iter().map(|call| **call).collect();
                let also = if table.reservations.is_empty() { "" } else { "; buckets are reserved for its loop" };
                let message =
                    format!("promoted: the table starts in {} bytes of stack{also}", table.shape.bytes).into();
                plan.proposals.push(Proposal {
                    rewrite: LOCAL_TABLE,
                    at: sites[0],
                    message,
                    sites,
                    change: Change::Promote(table),
                });
            }
            Some(outline) => plan.propose_quietly(OUTLINE, *scope.calls[0], outline),
            None => return plan,
        }
        Plan { goes_on: true, ..plan }
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Change>) -> Cleanup {
        for change in changes {
            match change {
                Change::Promote(table) => self.promote(context, table),
                Change::Outline(region) => context.outline(function, &[region]),
            }
        }
        Cleanup::None
    }
}
