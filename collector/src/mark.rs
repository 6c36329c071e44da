//! The marking loop of one thread.

use crate::block::{Block, Slot};
use crate::kind::Attrs;
use crate::page::{PAGE, Page};
use crate::sys::memory;
use crate::sys::stack::{Span, Stack};
use crate::sys::tables::View;
use core::mem;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

const WORD: usize = size_of::<usize>();
/// A longer span is scanned in parts, which keeps the stack shallow and lets threads share an array.
const PART: usize = 2048;
/// How many pointers wait between their prefetch and their visit.
const PREFETCHED: usize = 16;

/// A stack could not grow, so some marked block has not been scanned.
pub static OVERFLOWED: AtomicBool = AtomicBool::new(false);
/// Under stress, stacks refuse to grow in some collections, which tests the recovery.
pub static STACKS_ARE_FIXED: AtomicBool = AtomicBool::new(false);

/// `SHARED` says that other threads are marking too, so that setting a bit must be atomic.
pub struct Marker<const SHARED: bool> {
    view: View,
    stack: Stack,
}

#[cold]
fn push_to_full(stack: Stack, span: Span) -> Stack {
    let mut stack = if STACKS_ARE_FIXED.load(Relaxed) { stack } else { stack.grown() };
    if !stack.push_within_capacity(span) {
        OVERFLOWED.store(true, Relaxed);
    }
    stack
}

/// What there is to scan in the large block that `address` points to, if this call marked it.
#[inline(never)]
fn mark_large(page: Page, address: usize) -> Option<Span> {
    let (first, entry) = page.large_block(page.entry()).filter(|(_, entry)| !entry.is_marked())?;
    let block = Block::large(first, entry);
    let counts = address == block.base || !block.attrs.contains(Attrs::NO_INTERIOR);
    (counts && first.mark_large()).then(|| block.scanned_span())?
}

#[cold]
fn is_scanned(address: usize) -> bool {
    Slot::of(address).block().scanned_span().is_some()
}

impl Block {
    #[inline]
    pub fn scanned_span(self) -> Option<Span> {
        (!self.attrs.contains(Attrs::NO_SCAN)).then_some(Span { start: self.base, end: self.end() })
    }
}

impl<const SHARED: bool> Marker<SHARED> {
    /// Lends `stack` to a marker, which is a local so that the loop can keep it in registers.
    #[inline(always)]
    pub fn with<T>(stack: &mut Stack, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut marker = Self { view: View::now(), stack: mem::take(stack) };
        let result = work(&mut marker);
        *stack = marker.stack;
        result
    }

    #[inline(always)]
    fn push(&mut self, span: Span) {
        if !self.stack.push_within_capacity(span) {
            self.stack = push_to_full(mem::take(&mut self.stack), span);
        }
    }

    /// Marks the block that `address` points into, if any, and leaves its contents for later.
    #[inline(always)]
    pub fn visit(&mut self, address: usize) {
        let Some(page) = self.view.page_of(address) else { return };
        let entry = page.entry();
        if !entry.is_small() {
            if let Some(span) = mark_large(page, address) {
                self.push(span);
            }
            return;
        }
        let slot = Slot::new(page, entry, address);
        let (bits, bit) = slot.bit();
        let marked = bits.marked.load(Relaxed);
        if bits.used.load(Relaxed) & !marked & bit == 0 {
            return;
        }
        // Two threads may both scan a block, which does no harm.
        if SHARED {
            bits.marked.fetch_or(bit, Relaxed);
        } else {
            bits.marked.store(marked | bit, Relaxed);
        }
        if entry.is_uniform(Attrs::NO_SCAN, Attrs::empty()) || (entry.is_mixed() && is_scanned(address)) {
            let start = address / PAGE * PAGE + slot.index * entry.block_size();
            self.push(Span { start, end: start + entry.block_size() });
        }
    }

    /// Visits the words of a root. As in druntime they count from its start, and a last part of a word is a word.
    pub fn scan_root(&mut self, span: Span) {
        for address in (span.start..span.end).step_by(WORD) {
            self.visit(memory::peek_unaligned(address));
        }
    }

    /// Scans until about `budget` bytes are done. Returns whether the stack is then empty.
    #[inline(always)]
    fn drain_here(&mut self, mut budget: usize) -> bool {
        // Pointers wait here while their mark bits and their blocks are fetched.
        let mut queue = [0; PREFETCHED];
        let (mut queued, mut visited) = (0, 0);
        loop {
            if budget > 0
                && let Some(span) = self.stack.pop()
            {
                let Span { mut start, end } = self.first_part(span);
                budget = budget.saturating_sub(end - start);
                while start < end {
                    let address = memory::peek(start);
                    start += WORD;
                    let Some(page) = self.view.page_of(address) else { continue };
                    memory::prefetch_for_writing(page.bits_address());
                    memory::prefetch(address);
                    let oldest = mem::replace(&mut queue[queued % PREFETCHED], address);
                    queued += 1;
                    if queued - visited > PREFETCHED {
                        visited += 1;
                        self.visit(oldest);
                    }
                }
            } else if visited < queued {
                self.visit(queue[visited % PREFETCHED]);
                visited += 1;
            } else {
                return self.stack.len() == 0;
            }
        }
    }

    /// Pushes the rest of a long span in halves, so that there is a large piece to give to another thread.
    #[inline(always)]
    fn first_part(&mut self, mut span: Span) -> Span {
        while span.end - span.start > PART {
            let middle = span.start + ((span.end - span.start) / 2).next_multiple_of(PART);
            self.push(Span { start: middle, end: span.end });
            span.end = middle;
        }
        span
    }

    #[inline(never)]
    pub fn drain(stack: &mut Stack, budget: usize) -> bool {
        Self::with(stack, |marker| marker.drain_here(budget))
    }
}
