//! Makes the slots of a plan, and puts blocks in them.

use super::free::{EarlyFree, insert_frees};
use super::outputs::{Form, Kind, Outputs};
use super::roots::Roots;
use super::{Layout, Placed, Source, copies};
use crate::edit::Context;
use crate::edit::appender::attach;
use crate::edit::slots::{Ending, keep_alive, keep_contents_alive, place_if_fitting, place_in_arena};
use crate::ir::{Arena, Marked, Marker};
use crate::runtime::LEAST_ALIGNMENT;
use llvm::{BasicBlock, Builder, Call, Compare, Opcode, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Check mode leaves out lifetime markers: with them, the code generator may give the memory to another variable while we poison it.
fn is_poisoned(context: &Context, place: &Placed) -> bool {
    context.config.check && !place.slot.in_registers
}

/// A call that is still marked `tail` is outside every slot's life.
fn ends_in_tail_call(bb: BasicBlock) -> bool {
    bb.successors().count() == 1 && bb.terminator().previous().and_then(Value::as_call).is_some_and(Call::is_tail)
}

/// Where the code for an end goes. Between a tail call and its return it would undo the jump, so then it takes the other
/// ways to that return.
#[derive(Default)]
struct EndPoints(FxHashMap<Value, Vec<Value>>);

impl EndPoints {
    fn builders(&mut self, end: Value) -> impl Iterator<Item = Builder> {
        let points = self.0.entry(end).or_insert_with(|| {
            let (bb, ways) = (end.basic_block(), end.basic_block().predecessors().collect::<Vec<_>>());
            let is_plain = |way: &BasicBlock| {
                way.terminator().opcode() == Opcode::Branch && way.successors().filter(|&next| next == bb).count() == 1
            };
            let follows_jump =
                end == bb.start() && end.opcode() == Opcode::Return && ways.iter().any(|&way| ends_in_tail_call(way));
            if !follows_jump || !ways.iter().all(is_plain) {
                return vec![end];
            }
            ways.into_iter().filter(|&way| !ends_in_tail_call(way)).map(|way| way.split_edge(bb).terminator()).collect()
        });
        points.iter().map(|&point| Builder::before(point))
    }
}

fn end_life(context: &Context, points: &mut EndPoints, place: &Placed, slot: Value) {
    let poisons = is_poisoned(context, place);
    if let Roots::Words(words) = &place.roots {
        for &(before, offset) in words {
            for build in points.builders(before) {
                keep_alive(&build, build.load(context.module.pointer(), build.field(slot, offset)));
            }
        }
    }
    for &end in &place.ends {
        let cleared_at = if let Roots::Memory { cleared_at } = &place.roots { Some(cleared_at) } else { None };
        let ending = Ending { bytes: place.bytes, holds_pointers: cleared_at.is_some(), poisons };
        for build in points.builders(end) {
            ending.build(&build, slot, cleared_at.is_some_and(|all| all.contains(&end)));
            if !poisons {
                build.end_lifetime(slot);
            }
        }
    }
}

fn start_life(context: &Context, place: &Placed, slot: Value) {
    let build = Builder::before(place.start);
    if !is_poisoned(context, place) {
        build.start_lifetime(slot);
    }
    match &place.roots {
        Roots::Memory { .. } => keep_contents_alive(&build, slot),
        // Or the first write to a word would keep the previous block's in a register, all the way round a loop.
        Roots::Words(words) => {
            let offsets: BTreeSet<_> = words.iter().map(|word| word.1).collect();
            offsets.into_iter().for_each(|offset| _ = build.store(build.null(), build.field(slot, offset)));
        }
        Roots::None => {}
    }
    if place.layout == Layout::Arena {
        Arena(slot).open(&build, place.bytes);
    }
}

/// Where the site's next block goes.
fn choose_half(place: &Placed, slot: Value) -> Value {
    let Layout::Alternate(live) = place.layout else { return slot };
    let build = Builder::before(place.start);
    if matches!(place.roots, Roots::Memory { .. }) {
        keep_contents_alive(&build, slot);
    }
    build.select(build.compare(live, Compare::Equal, slot), build.field(slot, place.bytes / 2), slot)
}

/// Returns the calls that it replaced, with those that now stand for them.
pub fn place(
    context: &Context,
    outputs: &mut Outputs,
    placed: &[Placed],
    frees: &[EarlyFree],
) -> FxHashMap<Call, Call> {
    let bases = placed.iter().map(|place| &place.relies_on).chain(frees.iter().map(|free| &free.relies_on));
    context.rely_on_summaries(bases.flatten().copied());
    let mut made = FxHashMap::default();
    let make = |Placed { slot, start, .. }: &Placed| {
        *made.entry(slot.number).or_insert_with(|| match (Builder::before(*start), slot.in_registers) {
            (build, false) => context.add_slot(&build, slot.bytes, slot.alignment),
            (build, true) => {
                context.spend(
                    start.basic_block().function(),
                    if slot.counts { slot.bytes } else { 0 },
                    LEAST_ALIGNMENT,
                );
                build.buffer(slot.bytes, slot.alignment, "promoted")
            }
        })
    };
    let slots: Vec<_> = placed.iter().map(make).collect();
    // `tail` promises that the callee does not touch the caller's stack.
    placed.iter().flat_map(|place| &place.calls).for_each(|call| call.clear_tail());

    // Starts and ends go in first, since they stand before instructions that the rewrites replace.
    let timed = || placed.iter().zip(&slots).filter(|(place, _)| !matches!(place.layout, Layout::Alternate(_)));
    let mut points = EndPoints::default();
    timed().for_each(|(place, &slot)| end_life(context, &mut points, place, slot));
    let mut records: FxHashMap<_, _> =
        frees.iter().map(|free| (free.allocation.call, insert_frees(context, free))).collect();
    timed().for_each(|(place, &slot)| start_life(context, place, slot));
    // A value that one site chooses its half by may be the result of another.
    let memories: Vec<_> = placed.iter().zip(&slots).map(|(place, &slot)| choose_half(place, slot)).collect();

    let mut replaced = FxHashMap::default();
    for (place, memory) in placed.iter().zip(memories) {
        match (place.source, place.layout) {
            (Source::Callee(call, kind), layout) => {
                let form = match (kind, layout) {
                    (Kind::AppenderBuffers, _) => Form::AppenderArena,
                    (Kind::Blocks, Layout::Single) => Form::Slot,
                    (Kind::Blocks, _) => Form::Arena,
                };
                let current = replaced.entry(call).or_insert(call);
                *current = copies::redirect(context, outputs, *current, form, memory);
            }
            (Source::Offer(offer), _) => attach(offer, memory),
            (Source::Allocator(allocation), Layout::Arena) => place_in_arena(&allocation, Arena(memory)),
            (Source::Allocator(allocation), layout) => {
                let record = records.remove(&allocation.call);
                let capacity = if layout == Layout::Single { place.bytes } else { place.bytes / 2 };
                if let Some((detour, record)) = place_if_fitting(&allocation, capacity, |_| memory).zip(record) {
                    record.remember(&allocation, detour.after_call());
                }
            }
        }
    }
    for EarlyFree { allocation, .. } in frees {
        if let Some(record) = records.remove(&allocation.call) {
            allocation.call.mark(Marker::SlowPath);
            record.remember(allocation, allocation.call.continuation());
        }
    }
    replaced
}
