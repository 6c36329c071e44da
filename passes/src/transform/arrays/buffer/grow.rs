//! Builds the appends of an array that has a stack buffer.

use super::LocalArray;
use crate::edit::Context;
use crate::edit::arrays::ArrayCalls;
use crate::edit::materialize::Materializer;
use crate::edit::slots::Ending;
use crate::ir::{Detour, Flow, Marked, Marker};
use crate::runtime::d::arrays::Growth;
use crate::runtime::{Allocation, Primitive};
use llvm::{Builder, Call, Compare, Place, Value};

/// `totals` has the elements that some of the appends add over their whole loop.
pub fn put_in_buffer(context: &Context, array: LocalArray, totals: &[(Call, Value)]) {
    let LocalArray { growths, blocks, aliases, bytes, alignment } = array;
    let (first, calls) = (growths[0], ArrayCalls::declare(context));
    context.rely_on_summaries(aliases.borrowers.iter().copied());
    let flow = Flow::of(first.call.basic_block().function());
    let ranges = aliases.ranges(&flow);
    let build = Builder::before(*first.call);
    let used = build.initialized_variable(build.word(0), "used");
    let ending = Ending { bytes, holds_pointers: first.element.scanned, poisons: context.config.check };
    let materializer = Materializer::new(aliases, &ranges, &flow, context.add_slot(&build, bytes, alignment), ending);
    let from_block: Vec<_> =
        growths.iter().map(|growth| materializer.is_from_block(&build, growth.pointer())).collect();
    materializer.finish(|build| {
        let size = build.load(build.module.word(), used);
        // An array that has been emptied is still not null.
        let size = build.select(build.is_zero(size), build.word(1), size);
        let spill = build.call(calls.malloc, &[size, first.element.attributes(build.module), build.null()]);
        spill.mark(Marker::Spill);
        spill.add_attribute(Place::Result, "nonnull", 0);
        (*spill, size)
    });
    let buffer = Buffer { materializer, calls, used, bytes };
    for (&growth, from_block) in growths.iter().zip(from_block) {
        buffer.grow(growth, from_block, totals.iter().find(|total| total.0 == growth.call).map(|total| total.1));
    }
    blocks.iter().for_each(|block| buffer.start_with(block));
}

struct Buffer {
    materializer: Materializer,
    calls: ArrayCalls,
    /// A variable: the bytes up to the end of the latest append.
    used: Value,
    bytes: u64,
}

impl Buffer {
    fn start_with(&self, block: &Allocation) {
        self.materializer.place(block, self.bytes, |build| _ = build.store(block.size(build), self.used));
    }

    fn grow(&self, growth: Growth, from_block: Value, total: Option<Value>) {
        let (build, slot) = (Detour::around(growth.call), self.materializer.slot);
        let (pointer, added, most) =
            (growth.pointer(), growth.room_wanted(&build), build.word(self.bytes / growth.element.size));
        let is_inside = build.and(self.materializer.is_on_stack(&build), from_block);
        let (old_size, new_length) = (growth.bytes(&build, growth.length()), build.add(growth.length(), added));
        let new_size = growth.bytes(&build, new_length);
        let answer = |start: Value| {
            if let Primitive::Resize(Some((_, byte))) = growth.kind {
                build.memset(build.offset(start, old_size), byte, growth.bytes(&build, added));
            }
            build.answer(Some(start));
        };
        let end = build.add(build.distance(slot, pointer), new_size);
        let is_small = build.compare(added, Compare::AtMost, most);
        build.when(
            build.and(is_inside, build.and(is_small, build.compare(end, Compare::AtMost, build.word(self.bytes)))),
            || {
                build.store(end, self.used);
                answer(pointer);
            },
        );

        // A block on the heap may have escaped, so only a constant or our own bytes can be taken in.
        let is_ours = build.or(is_inside, build.or(build.not(from_block), build.is_zero(pointer)));
        build.when(build.not(build.and(is_ours, build.is_not_zero(added))), || build.fall_back());
        if let Some(total) = total {
            build.when(build.compare(most, Compare::Less, total), || {
                let size = growth.bytes(&build, build.add(growth.length(), total));
                let allocator = if growth.element.scanned { self.calls.calloc } else { self.calls.malloc };
                let block = build.call(allocator, &[size, growth.element.attributes(build.module), build.null()]);
                block.mark(Marker::SlowPath);
                build.memcpy(*block, pointer, old_size);
                self.calls.shrink(&build, *block, new_size, size).mark(Marker::Bookkeeping);
                self.materializer.leave_slot(&build, true);
                build.answer(Some(*block));
            });
        }
        build.require(build.and(is_small, build.compare(new_length, Compare::AtMost, most)));
        let (empty, copied) = (build.new_basic_block(), build.new_basic_block());
        build.branch_likely(build.is_zero(old_size), empty, copied);
        build.move_to_end(copied);
        build.memmove(slot, pointer, old_size);
        build.jump(empty);
        build.move_to_end(empty);
        build.store(new_size, self.used);
        build.store(build.truth(true), self.materializer.on_stack);
        answer(slot);

        growth.call.mark(Marker::SlowPath);
        self.materializer.leave_slot_if_there(build.after_call());
    }
}
