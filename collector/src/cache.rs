//! A thread's own supply of small blocks.

use crate::block::Slot;
use crate::kind::Kind;
use crate::page::{Page, PageList};
use crate::sys::{memory, os};
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, compiler_fence};

/// A thread claims at most 2^this pages of a kind at once. It starts with one, so rare kinds cost little memory.
const LARGEST_BATCH_LOG: u8 = 4;

/// What is left of a run of free blocks, or of the part before the next sample. Only its thread writes it.
#[repr(C)]
struct Cursor {
    next: AtomicUsize,
    end: AtomicUsize,
}

#[repr(C)]
pub struct Cache {
    /// Inline paths index this by kind, so it comes first.
    cursors: [Cursor; Kind::COUNT],
    run_ends: [AtomicUsize; Kind::COUNT],
    pages: [PageList; Kind::COUNT],
    batch_logs: [AtomicU8; Kind::COUNT],
    /// Held by the thread while it starts a run, and by a collection. It guards all but the bumping of `cursors`.
    locked: AtomicBool,
    finalizing: AtomicBool,
    /// The bytes of all runs and large blocks so far.
    taken: AtomicUsize,
    /// A root. `thread_attachThis` allocates the `Thread` before druntime scans the thread's stack.
    pub unscanned_block: AtomicUsize,
}

impl Cache {
    pub const fn new() -> Self {
        Self {
            cursors: [const { Cursor { next: AtomicUsize::new(0), end: AtomicUsize::new(0) } }; Kind::COUNT],
            run_ends: [const { AtomicUsize::new(0) }; Kind::COUNT],
            pages: [const { PageList::new() }; Kind::COUNT],
            batch_logs: [const { AtomicU8::new(0) }; Kind::COUNT],
            locked: AtomicBool::new(false),
            finalizing: AtomicBool::new(false),
            taken: AtomicUsize::new(0),
            unscanned_block: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub fn bump(&self, kind: Kind) -> Option<usize> {
        let cursor = &self.cursors[kind.index()];
        let block = cursor.next.load(Relaxed);
        if block == cursor.end.load(Relaxed) {
            return None;
        }
        let (next, block) = (block + kind.size(), memory::held(block));
        cursor.next.store(next, Relaxed);
        // Until that store, a collection takes the block for free and does not scan it.
        compiler_fence(core::sync::atomic::Ordering::SeqCst);
        Some(block)
    }

    /// Undoes the last bump, if it gave `block`.
    pub fn take_back(&self, kind: Kind, block: usize) -> bool {
        let was_last = self.run(kind).start == block + kind.size();
        if was_last {
            if kind.attrs().need_zeroing() {
                memory::fill(block, kind.size(), 0);
            }
            self.cursors[kind.index()].next.store(block, Release);
            self.count(kind.size());
        }
        was_last
    }

    #[inline]
    pub fn run(&self, kind: Kind) -> Range<usize> {
        self.cursors[kind.index()].next.load(Relaxed)..self.run_ends[kind.index()].load(Relaxed)
    }

    /// Makes the cursor stop after this many blocks of its run.
    pub fn pause_after(&self, kind: Kind, blocks: usize) {
        let run = self.run(kind);
        self.cursors[kind.index()].end.store(run.end.min(run.start + blocks * kind.size()), Relaxed);
    }

    /// The next block of a run that was paused.
    pub fn resume(&self, kind: Kind) -> Option<usize> {
        self.cursors[kind.index()].end.store(self.run(kind).end, Relaxed);
        self.bump(kind)
    }

    fn set_run(&self, kind: Kind, run: Range<usize>) {
        let cursor = &self.cursors[kind.index()];
        cursor.next.store(run.start, Relaxed);
        cursor.end.store(run.end, Relaxed);
        self.run_ends[kind.index()].store(run.end, Relaxed);
    }

    /// Starts the next run in the thread's pages, and returns its first block. The caller holds the cache's lock.
    pub fn refill(&self, kind: Kind) -> Option<usize> {
        let pages = &self.pages[kind.index()];
        loop {
            let page = pages.first()?;
            let (blocks, has_more) = take_run(page);
            if !has_more {
                pages.pop();
            }
            if !blocks.is_empty() {
                let (start, size) = (page.address() + blocks.start * kind.size(), blocks.len() * kind.size());
                if kind.attrs().need_zeroing() {
                    memory::fill(start, size, 0);
                }
                self.count(size);
                self.set_run(kind, start + kind.size()..start + size);
                return Some(memory::held(start));
            }
        }
    }

    /// How many pages to claim now.
    pub fn next_batch(&self, kind: Kind) -> u32 {
        let log = self.batch_logs[kind.index()].load(Relaxed);
        self.batch_logs[kind.index()].store(LARGEST_BATCH_LOG.min(log + 1), Relaxed);
        1 << log
    }

    pub fn pages(&self, kind: Kind) -> &PageList {
        &self.pages[kind.index()]
    }

    /// Leaves the claimed pages to the sweep.
    pub fn forget_pages(&self) {
        self.pages.iter().for_each(PageList::forget);
        self.batch_logs.iter().for_each(|log| log.store(log.load(Relaxed).saturating_sub(2), Relaxed));
    }

    /// The blocks that are in the thread's runs.
    pub fn for_each_waiting(&self, mut visit: impl FnMut(Slot)) {
        for kind in Kind::all() {
            let run = self.run(kind);
            if !run.is_empty() {
                run.step_by(kind.size()).map(Slot::of).for_each(&mut visit);
            }
        }
    }

    /// Ends the runs, after `free` has had each block. Only the cache's thread may, with the heap's lock.
    pub fn end_runs(&self, free: impl FnMut(Slot)) {
        self.for_each_waiting(free);
        self.taken.store(self.allocated_bytes(), Relaxed);
        Kind::all().for_each(|kind| self.set_run(kind, 0..0));
    }

    /// Readies a cache with no runs for another thread.
    pub fn reset(&self) {
        self.taken.store(0, Relaxed);
        self.unscanned_block.store(0, Relaxed);
    }

    pub fn count(&self, bytes: usize) {
        self.taken.store(self.taken.load(Relaxed) + bytes, Relaxed);
    }

    pub fn waiting_bytes(&self) -> usize {
        Kind::all().map(|kind| self.run(kind).len()).sum()
    }

    pub fn allocated_bytes(&self) -> usize {
        self.taken.load(Relaxed) - self.waiting_bytes()
    }

    pub fn try_lock(&self) -> bool {
        !self.locked.swap(true, Acquire)
    }

    /// The caller holds the heap's lock, so the only other holder is the cache's thread, which never waits with it.
    pub fn lock(&self) {
        while !self.try_lock() {
            os::yield_now();
        }
    }

    pub fn unlock(&self) {
        self.locked.store(false, Release);
    }

    #[inline]
    pub fn is_finalizing(&self) -> bool {
        self.finalizing.load(Relaxed)
    }

    pub fn set_finalizing(&self, finalizing: bool) {
        self.finalizing.store(finalizing, Relaxed);
    }
}

/// Marks the first run of free blocks in a page as used. Returns their indices, and whether the page may have more.
fn take_run(page: Page) -> (Range<usize>, bool) {
    let entry = page.entry();
    for (first, bits) in (0..).step_by(64).zip(page.bits_in_use(entry)) {
        let remaining = entry.block_count() - first;
        let used = bits.used.load(Acquire);
        let free = !used & u64::MAX >> 64usize.saturating_sub(remaining);
        if free != 0 {
            let run = free & !free.wrapping_add(free & free.wrapping_neg());
            // Another thread may be freeing a block here, but only if one is in use.
            if used == 0 {
                bits.used.store(run, Relaxed);
            } else {
                bits.used.fetch_or(run, Relaxed);
            }
            let blocks = first + run.trailing_zeros() as usize..first + 64 - run.leading_zeros() as usize;
            return (blocks, run != free || remaining > 64);
        }
    }
    (0..0, false)
}
