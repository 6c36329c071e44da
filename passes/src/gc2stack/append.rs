//! An array that starts empty, or as a block made here, and is the only reference to its block grows on the stack.
//!
//! # Soundness
//! No other pointer into the block is live across an append, so no program can tell where the array moved, or that
//! a popped element was overwritten. A use that could ask for its capacity moves it to the heap first.

use super::Promoter;
use super::mover::Mover;
use super::slots::{clear_tail_calls, has_unscanned_frame};
use super::verdict::{Reason, Site, Verdict};
use super::web::{Exit, Web};
use crate::context::Cleanup;
use crate::escape::{Hop, has_visible_body};
use crate::ir::{Detour, Flow, inline};
use crate::rewrite::Rewrite;
use crate::runtime::arrays::{self, Array, ArrayCalls, Growth};
use crate::runtime::{Allocation, Primitive, Template, is_settled, settle};
use llvm::{Block, Builder, Call, Compare, Function, Place, Value};

/// On the call that moves an array to the heap: it belongs to appends that have had their remarks.
pub const SPILL: &str = "drtopt-spill";

const BUFFER: u64 = 256;
const MOST_EXITS: usize = 8;
/// More than this is not reserved ahead.
const LARGEST_RESERVATION: u64 = 1 << 28;

impl<'a> Promoter<'a> {
    fn arrays(&self, function: Function) -> Vec<Array> {
        let runtime = &self.context.runtime;
        let growths = function
            .calls()
            .filter_map(|call| Growth::of_any_kind(runtime, call))
            .filter(|growth| !is_settled(growth.call));
        arrays::group(runtime, &growths.collect::<Vec<_>>())
    }

    /// Shows the allocation in a `~` or a `.dup` whose result is appended to.
    fn inline_origins(&self, function: Function) {
        let context = self.context;
        let allocates = |call: &Call| {
            let is_visible =
                call.callee().is_some_and(|callee| has_visible_body(callee) && self.budget.spent(callee) == 0);
            is_visible
                && matches!(
                    context.runtime.template(*call),
                    Some(Template::Concatenate | Template::Duplicate | Template::Allocating)
                )
                && !self.is_cold(**call)
        };
        let arrays = if context.allows(Rewrite::AppendBuffer) { self.arrays(function) } else { Vec::new() };
        let origins: Vec<_> = arrays
            .into_iter()
            .filter(|array| array.origins.iter().all(allocates))
            .flat_map(|array| array.origins)
            .collect();
        if origins.into_iter().filter(|&origin| inline(origin)).count() > 0 {
            context.changed(function, Cleanup::Registers);
            context.tidy(function);
        }
    }

    /// The allocation, if its block is of the kind that an append to this array would make.
    fn first_block(&self, origin: Call, first: Growth) -> Option<Allocation<'a>> {
        let allocation = self
            .context
            .runtime
            .allocation(origin)?
            .ok()
            .filter(|_| !is_settled(origin) && origin.note(SPILL).is_none())?;
        let is_alike = match allocation.allocator.finalizer_flag {
            Some(flags) => origin.operand(flags.argument) == first.element.attributes(&Builder::before(*origin)),
            None => !origin.ty().is_pointer() && (allocation.holds_no_pointers || first.element.scanned),
        };
        (is_alike && allocation.fixed_size() != Some(0)).then_some(allocation)
    }

    /// Returns whether the function changed.
    pub fn buffer_appends(&mut self, function: Function) -> bool {
        let context = self.context;
        self.inline_origins(function);
        let mut arrays = self.arrays(function);
        if arrays.len() > 1 {
            let heat = |array: &Array| {
                array.growths.iter().map(|growth| context.analyses.frequency(growth.call.block())).sum::<f64>()
            };
            arrays.sort_by_cached_key(|array| std::cmp::Reverse(heat(array) as u128));
        }
        let mut changed = false;
        for array in arrays {
            let sites: Vec<_> = array
                .growths
                .iter()
                .filter(|growth| context.runtime.is_site(growth.call))
                .map(|growth| Site::of(growth.call))
                .collect();
            let origins: Vec<_> = array.origins.iter().map(|&origin| Site::of(origin)).collect();
            let verdict = match self.buffer(function, &array) {
                Ok(bytes) => Verdict::Promoted { how: Rewrite::AppendBuffer, bytes, also_freed: false },
                Err(reason) => Verdict::Kept(reason),
            };
            let is_promoted = matches!(verdict, Verdict::Promoted { .. });
            changed |= is_promoted;
            sites
                .into_iter()
                .chain(origins.into_iter().filter(|_| is_promoted))
                .for_each(|site| site.report(context, &verdict));
        }
        changed
    }

    fn buffer(&mut self, function: Function, array: &Array) -> Result<u64, Reason> {
        let (context, growths, first) = (self.context, &array.growths, array.growths[0]);
        let blocks: Option<Vec<_>> = array.origins.iter().map(|&origin| self.first_block(origin, first)).collect();
        let blocks = blocks.ok_or(Reason::NotOwnArray)?;
        if (!array.starts_constant && blocks.is_empty()) || growths.iter().any(|growth| growth.element != first.element)
        {
            return Err(Reason::NotOwnArray);
        }
        if !context.allows(Rewrite::AppendBuffer) {
            return Err(Reason::SwitchedOff(Rewrite::AppendBuffer));
        }
        if first.element.scanned && has_unscanned_frame(function) {
            return Err(Reason::UnscannedFrame);
        }
        // Half of what is left stays for the other blocks of the frame.
        let room = self.budget.room(function);
        let bytes =
            BUFFER.max(8 * first.element.size).min((room / 2).max(room.min(64))) / self.alignment * self.alignment;
        if bytes < blocks.iter().filter_map(Allocation::fixed_size).fold((2 * first.element.size).max(32), u64::max) {
            return Err(Reason::Budget { recursive: self.budget.is_recursive(function) });
        }
        if growths.iter().all(|growth| self.is_cold(*growth.call)) {
            return Err(Reason::Cold);
        }
        let roots: Vec<_> = growths.iter().map(|growth| growth.call).chain(array.origins.iter().copied()).collect();
        let web = Web::trace(&self.analysis, &roots).ok_or(Reason::NotOwnArray)?;
        let flow = Flow::of(function);
        let grows_again = roots.len() > 1 || flow.repeats(*first.call);
        // A move keeps neither reserved room nor the attributes that `.length` gives a block.
        let can_move = growths.iter().all(|growth| growth.is_append());
        if let Some(&exit) = web.exits.first().filter(|_| !grows_again || !can_move || web.exits.len() > MOST_EXITS) {
            let at = match exit {
                Exit::Before(at) => at,
                Exit::NewKey(call) | Exit::Inside(call, _) => *call,
                Exit::Edge(..) => return Err(Reason::NotOwnArray),
            };
            return Err(Reason::Escapes([Hop::at(at)].into()));
        }
        let ranges = web.ranges(&flow);
        if roots.iter().any(|&root| !ranges.live_across(&flow, root).is_empty()) {
            return Err(Reason::SharedArray);
        }
        if !growths.iter().all(|growth| web.has_member(growth.pointer()) || growth.pointer().is_constant()) {
            return Err(Reason::NotOwnArray);
        }
        let calls = ArrayCalls::declare(&context.runtime, context.module).ok_or(Reason::OpaqueHook)?;
        if !context.permit(Rewrite::AppendBuffer, *first.call) {
            return Err(Reason::SwitchedOff(Rewrite::AppendBuffer));
        }

        self.rely_on(web.borrowers.iter().copied());
        let totals: Vec<_> = growths.iter().map(|&growth| self.count_appended(growth)).collect();
        // Computing a count may have added instructions.
        let flow = if totals.iter().any(Option::is_some) { Flow::of(function) } else { flow };
        let ranges = web.ranges(&flow);
        let build = Builder::before(*first.call);
        let used = build.initialized_variable(build.word(0), "used");
        let mover = Mover::new(web, &ranges, &flow, self.add_slot(&build, bytes));
        let from_block: Vec<_> = growths.iter().map(|growth| mover.is_from_block(&build, growth.pointer())).collect();
        let poisoned = context.options.check.then_some(bytes);
        mover.finish(poisoned, |build| {
            let size = build.load(build.module.word(), used);
            // An array that has been emptied is still not null.
            let size = build.select(build.is_zero(size), build.word(1), size);
            let spill = build.call(calls.malloc, &[size, first.element.attributes(build), build.null()]);
            spill.set_note(SPILL, "");
            spill.add_attribute(Place::Result, "nonnull", 0);
            (*spill, size)
        });
        let buffer = Buffer { mover, calls, used, bytes, poisoned };
        growths
            .iter()
            .zip(from_block)
            .zip(totals)
            .for_each(|((&growth, from_block), total)| buffer.grow(growth, from_block, total));
        blocks.iter().for_each(|block| buffer.start_with(block));
        clear_tail_calls(function);
        context.changed(function, Cleanup::Registers);
        Ok(bytes)
    }

    /// How many elements the append adds over its whole loop, if that is known before the loop and nothing but a
    /// failed check can cut it short.
    fn count_appended(&self, growth: Growth) -> Option<Value> {
        let (context, analyses) = (self.context, self.context.analyses);
        let each = growth.added().as_integer().filter(|&each| {
            growth.is_append() && (1..=1024).contains(&each) && context.allows(Rewrite::AppendReserve)
        })?;
        let around = analyses.loops_around(growth.call.block()).next()?;
        let blocks = around.blocks().to_vec();
        let (latches, entries): (Vec<_>, Vec<_>) =
            around.header().predecessors().partition(|from| blocks.contains(from));
        let fails = |block: Block| {
            block
                .instructions()
                .filter_map(Value::as_call)
                .any(|call| context.runtime.template(call) == Some(Template::Failure))
        };
        let leaves = |block: &&Block| {
            let normal = block.successors().take(if block.terminator().as_call().is_some() { 1 } else { usize::MAX });
            normal.into_iter().any(|next| !blocks.contains(&next) && !fails(next))
        };
        let (&[entry], &[&exiting]) = (&entries[..], &blocks.iter().filter(leaves).collect::<Vec<_>>()[..]) else {
            return None;
        };
        let mut calls = blocks.iter().flat_map(|block| block.instructions()).filter_map(Value::as_call);
        let completes = calls.all(|call| context.runtime.is_site(call) || call.has_attribute(Place::Whole, "nounwind"));
        if !completes
            || !latches.iter().all(|&latch| analyses.block_dominates(growth.call.block(), latch))
            || entry.terminator().as_call().is_some()
        {
            return None;
        }
        let repeats = analyses.expand_exit_count(around, exiting, entry.terminator(), context.module.word())?;
        context.permit(Rewrite::AppendReserve, *growth.call).then(|| {
            let build = Builder::before(entry.terminator());
            let is_modest =
                build.compare(repeats, Compare::Less, build.word(LARGEST_RESERVATION / each / growth.element.size));
            build.select(is_modest, build.mul(build.add(repeats, build.word(1)), build.word(each)), build.word(0))
        })
    }
}

struct Buffer {
    mover: Mover,
    calls: ArrayCalls,
    /// A variable: the bytes up to the end of the latest append.
    used: Value,
    bytes: u64,
    poisoned: Option<u64>,
}

impl Buffer {
    fn start_with(&self, block: &Allocation) {
        self.mover.place(block, self.bytes, |build| _ = build.store(block.size(build), self.used));
    }
    fn grow(&self, growth: Growth, from_block: Value, total: Option<Value>) {
        let (build, slot) = (Detour::around(growth.call), self.mover.slot);
        let (pointer, added, most) =
            (growth.pointer(), growth.room_wanted(&build), build.word(self.bytes / growth.element.size));
        let is_inside = build.and(build.load(build.module.integer(1), self.mover.on_stack), from_block);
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
                let block = build.call(allocator, &[size, growth.element.attributes(&build), build.null()]);
                settle(block);
                build.memcpy(*block, pointer, old_size);
                settle(self.calls.shrink(&build, *block, new_size, size));
                self.mover.leave_slot(&build, self.poisoned);
                build.answer(Some(*block));
            });
        }
        build.require(build.and(is_small, build.compare(new_length, Compare::AtMost, most)));
        let (empty, copied) = (build.new_block(), build.new_block());
        build.branch_likely(build.is_zero(old_size), empty, copied);
        build.move_to_end(copied);
        build.memmove(slot, pointer, old_size);
        build.jump(empty);
        build.move_to_end(empty);
        build.store(new_size, self.used);
        build.store(build.truth(true), self.mover.on_stack);
        answer(slot);

        settle(growth.call);
        self.mover.leave_slot(&Builder::before(build.after_call()), self.poisoned);
    }
}
