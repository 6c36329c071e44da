//! Carries out a plan: makes the slots, and puts blocks in them.
//!
//! # Soundness
//! A slot has the collector's alignment, is initialised each time its site runs, and is a static `alloca`, so
//! `stackrestore` cannot end it. No call in its function stays a tail call.

use super::budget::SLOT_TAG;
use super::lend::{Form, Lot};
use super::plan::{Placement, Plan, Shape, Source};
use super::{Promoter, free};
use crate::context::Cleanup;
use crate::ir::{Arena, Detour};
use crate::runtime::{Allocation, settle, spare};
use llvm::{Builder, Call, Compare, Function, Place, Value};
use rustc_hash::FxHashMap;

/// What `check` fills dead memory with. As a pointer it is invalid, and as a length absurd.
pub const POISON: u8 = 0xDB;
/// Keeps a size that is taken from an arena from wrapping.
const LARGEST_FROM_ARENA: u64 = 1 << 30;

/// Puts the block at `place` if it has at most `capacity` bytes. Returns the detour, if there had to be a test.
pub fn place_if_fitting(
    allocation: &Allocation,
    capacity: u64,
    place: impl FnOnce(&Builder) -> Value,
) -> Option<Detour> {
    if allocation.is_unconditional() && !allocation.is_filled_in_loop() {
        let build = Builder::before(*allocation.call);
        allocation.call.replace_uses_with(allocation.initialize(&build, place(&build)));
        allocation.call.erase();
        return None;
    }
    let detour = Detour::around(allocation.call);
    if !allocation.is_unconditional() {
        detour.require(allocation.test_fits(&detour, capacity));
    }
    let block = place(&detour);
    detour.answer(Some(allocation.initialize(&detour, block)));
    if allocation.is_unconditional() {
        detour.drop_call();
        return None;
    }
    settle(allocation.call);
    Some(detour)
}

pub fn place_in_arena(allocation: &Allocation, arena: Arena, alignment: u64) {
    let detour = Detour::around(allocation.call);
    let size =
        detour.and(detour.add(allocation.size(&detour), detour.word(alignment - 1)), detour.word(!(alignment - 1)));
    let (block, has_room) = arena.next(&detour, size);
    detour.require(detour.and(allocation.test_fits(&detour, LARGEST_FROM_ARENA), has_room));
    arena.take(&detour, block, size);
    detour.answer(Some(allocation.initialize(&detour, block)));
    settle(allocation.call);
}

/// Whether a sanitizer may move the function's variables to memory that no collector scans.
pub fn has_unscanned_frame(function: Function) -> bool {
    ["sanitize_address", "safestack"].iter().any(|name| function.has_attribute(Place::Whole, name))
}

/// `tail` promises that the callee does not touch the caller's stack.
pub fn clear_tail_calls(function: Function) {
    function.calls().for_each(|call| call.clear_tail());
}

impl Promoter<'_> {
    /// A slot that counts against the budget.
    pub fn add_slot(&mut self, build: &Builder, bytes: u64) -> Value {
        let function = build.block().function();
        let slot = build.buffer(bytes, self.alignment, "promoted");
        slot.set_tag(SLOT_TAG);
        self.budget.spend(function, bytes.next_multiple_of(self.alignment));
        if self.context.stage != crate::Stage::Final {
            // A later inliner would carry the slot into frames that have no room for it.
            function.add_attribute(Place::Whole, "noinline", 0);
        }
        slot
    }

    /// Returns the calls that it replaced, with those that now stand for them.
    pub fn apply(&mut self, function: Function, plan: &Plan) -> FxHashMap<Call, Call> {
        let mut replaced = FxHashMap::default();
        if plan.placements.is_empty() {
            return replaced;
        }
        let (context, entry) = (self.context, Builder::before(function.entry().terminator()));
        let slots: Vec<_> = (plan.slots.iter())
            .map(|slot| {
                if slot.in_registers {
                    entry.buffer(slot.bytes, self.alignment, "promoted")
                } else {
                    self.add_slot(&entry, slot.bytes)
                }
            })
            .collect();
        // With markers, the code generator may give the memory to another variable while we poison it.
        let poisons = |placement: &Placement| {
            context.options.check && placement.slot.is_some_and(|slot| !plan.slots[slot.0].in_registers)
        };
        let timed = || {
            plan.placements
                .iter()
                .filter(|it| !matches!(it.shape, Shape::Alternate(_)))
                .filter_map(|it| Some((it, it.slot?)))
        };
        // Starts and ends go in first, since they stand before instructions that the rewrites replace.
        for (placement, (number, bytes)) in timed() {
            for build in placement.ends.iter().map(|&end| Builder::before(end)) {
                if poisons(placement) {
                    build.volatile_memset(slots[number], POISON, build.word(bytes))
                } else {
                    build.end_lifetime(slots[number])
                }
            }
        }
        let records: Vec<_> = plan.placements.iter().map(|placement| free::insert_frees(context, placement)).collect();
        for (placement, (number, bytes)) in timed() {
            let build = Builder::before(placement.start);
            if !poisons(placement) {
                build.start_lifetime(slots[number]);
            }
            if placement.shape == Shape::Arena {
                Arena(slots[number]).open(&build, self.alignment, bytes);
            }
        }
        // A value that one site chooses its half by may be the result of another.
        let halves: Vec<_> = plan.placements.iter().map(|placement| choose_half(placement, &slots)).collect();
        for ((placement, record), half) in plan.placements.iter().zip(records).zip(halves) {
            let slot = placement.slot.map(|(number, bytes)| (slots[number], bytes));
            let heap_result = match (placement.source, slot, placement.shape) {
                (Source::Callee(call, lot), Some((slot, _)), shape) => {
                    let form = match (lot, shape) {
                        (Lot::Spare, _) => Form::Spare,
                        (Lot::Blocks, Shape::Single) => Form::Slot,
                        (Lot::Blocks, _) => Form::Arena,
                    };
                    let current = replaced.entry(call).or_insert(call);
                    *current = self.lender.redirect(context, *current, form, slot);
                    None
                }
                (Source::Spare(offer), Some((slot, _)), _) => {
                    spare::attach(offer, slot);
                    None
                }
                (Source::Allocator(allocation), Some((slot, _)), Shape::Arena) => {
                    place_in_arena(&allocation, Arena(slot), self.alignment);
                    None
                }
                (Source::Allocator(allocation), Some((slot, bytes)), _) => {
                    let (place, capacity) = half.map_or((slot, bytes), |half| (half, bytes / 2));
                    place_if_fitting(&allocation, capacity, |_| place).map(|detour| (allocation, detour.after_call()))
                }
                (Source::Allocator(allocation), None, _) => {
                    settle(allocation.call);
                    Some((allocation, allocation.call.continuation()))
                }
                (Source::Callee(..) | Source::Spare(_), None, _) => None,
            };
            if let Some((record, (allocation, after))) = record.zip(heap_result) {
                record.remember(&allocation, after);
            }
        }
        clear_tail_calls(function);
        let has_variables = plan.placements.iter().any(|placement| placement.frees);
        // Any other slot stays in memory, and gives LLVM little to work with.
        let opens_memory = plan.slots.iter().any(|slot| slot.in_registers);
        context.changed(
            function,
            if opens_memory {
                Cleanup::Full
            } else if has_variables {
                Cleanup::Registers
            } else {
                Cleanup::None
            },
        );
        replaced
    }
}

fn choose_half(placement: &Placement, slots: &[Value]) -> Option<Value> {
    let (Shape::Alternate(live), Some((number, bytes))) = (placement.shape, placement.slot) else { return None };
    let (build, first) = (Builder::before(placement.start), slots[number]);
    Some(build.select(build.compare(live, Compare::Equal, first), build.field(first, bytes / 2), first))
}
