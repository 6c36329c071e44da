//! Makes stack slots, puts blocks in them, and ends their lives.
//!
//! # Soundness
//! A slot has the alignment that the collector's block would have had, is initialised each time its site runs, and is
//! a static `alloca`, so `stackrestore` cannot end it. While it is in use, LLVM must keep the pointers in it, as it
//! would on the heap. Afterwards they are cleared, since the collector goes on scanning it.

use super::{Context, Stage};
use crate::ir::{Arena, Detour, Marked, Marker, mark_slot};
use crate::limits::stack::LARGEST_FROM_ARENA;
use crate::runtime::Allocation;
use llvm::{Builder, Compare, Function, Place, Value};

/// What `check` fills dead memory with. As a pointer it is invalid, and as a length absurd.
pub const POISON: u8 = 0xDB;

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
    allocation.call.mark(Marker::SlowPath);
    Some(detour)
}

pub fn place_in_arena(allocation: &Allocation, arena: Arena) {
    let build = Detour::around(allocation.call);
    let exact = allocation.size(&build);
    let size = build.and(build.add(exact, build.word(Arena::GRAIN - 1)), build.word(!(Arena::GRAIN - 1)));
    let alignment =
        allocation.smaller_alignments().fold(build.word(allocation.alignment()), |wider, (largest, alignment)| {
            build.select(build.compare(exact, Compare::AtMost, build.word(largest)), build.word(alignment), wider)
        });
    let (block, has_room) = arena.next(&build, size, alignment);
    build.require(build.and(allocation.test_fits(&build, LARGEST_FROM_ARENA), has_room));
    arena.take(&build, block, size);
    build.answer(Some(allocation.initialize(&build, block)));
    allocation.call.mark(Marker::SlowPath);
}

/// A use that LLVM cannot remove, and that costs no instruction.
pub fn keep_alive(build: &Builder, value: Value) {
    build.opaque_use(value, false).mark(Marker::KeepAlive);
}

/// The same for all that a slot holds. From here on, LLVM also assumes that any call may read it.
pub fn keep_contents_alive(build: &Builder, slot: Value) {
    build.opaque_use(slot, true).mark(Marker::KeepAlive);
}

/// What happens to a slot when its block dies or leaves it.
#[derive(Clone, Copy, Default)]
pub struct Ending {
    pub bytes: u64,
    pub holds_pointers: bool,
    pub poisons: bool,
}

impl Ending {
    pub fn is_needed(self) -> bool {
        self.holds_pointers || self.poisons
    }

    /// A slot need not be cleared if its frame ends before any call.
    pub fn build(self, build: &Builder, slot: Value, frame_goes_on: bool) {
        if self.holds_pointers {
            keep_contents_alive(build, slot);
        }
        if self.poisons || (self.holds_pointers && frame_goes_on) {
            build.volatile_memset(slot, if self.poisons { POISON } else { 0 }, build.word(self.bytes));
        }
    }
}

impl Context<'_> {
    /// A slot that counts against the budget.
    pub fn add_slot(&self, build: &Builder, bytes: u64, alignment: u64) -> Value {
        let slot = build.buffer(bytes, alignment, "promoted");
        mark_slot(slot);
        self.spend(build.basic_block().function(), bytes.next_multiple_of(Arena::GRAIN), alignment);
        slot
    }

    pub fn spend(&self, function: Function, bytes: u64, alignment: u64) {
        self.program().stack.borrow_mut().spend(function, bytes, alignment);
        if self.stage != Stage::Final && bytes > 0 {
            // A later inliner would carry the slot into frames that have no room for it.
            function.add_attribute(Place::Whole, "noinline", 0);
        }
    }
}
