//! A collection, from stopping the threads to setting the next limits.

use crate::block::{Block, Slot};
use crate::cache::Cache;
use crate::heap::{Heap, RELEASED_PAGES, bytes};
use crate::kind::Attrs;
use crate::mark::{Marker, OVERFLOWED, STACKS_ARE_FIXED};
use crate::roots::{ROOTS, Roots};
use crate::sweep::Which;
use crate::sys::os;
use crate::sys::stack::Span;
use crate::{Failure, Result, crew};
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

/// A helper is started for each this many bytes of heap.
const BYTES_PER_HELPER: usize = 2 << 20;

/// For `GC.profileStats`, which takes no lock. Times are in nanoseconds. The D class has the same struct.
#[repr(C)]
pub struct Profile {
    collections: AtomicU64,
    total: AtomicU64,
    total_pause: AtomicU64,
    longest: AtomicU64,
    longest_pause: AtomicU64,
    largest_heap: AtomicU64,
}

pub static PROFILE: Profile = Profile {
    collections: AtomicU64::new(0),
    total: AtomicU64::new(0),
    total_pause: AtomicU64::new(0),
    longest: AtomicU64::new(0),
    longest_pause: AtomicU64::new(0),
    largest_heap: AtomicU64::new(0),
};

impl Profile {
    fn record(&self, pause: u64, whole: u64, heap: usize) {
        self.collections.fetch_add(1, Relaxed);
        self.total.fetch_add(whole, Relaxed);
        self.total_pause.fetch_add(pause, Relaxed);
        self.longest.fetch_max(whole, Relaxed);
        self.longest_pause.fetch_max(pause, Relaxed);
        self.largest_heap.fetch_max(heap as u64, Relaxed);
    }
}

impl Heap {
    /// Does nothing on a thread that druntime does not know, since its stack cannot be scanned.
    #[inline(never)]
    pub fn collect(&mut self) -> Result<()> {
        if !self.host().knows_this_thread() {
            return Ok(());
        }
        let (own, start) = (self.own_cache()?, os::nanoseconds());
        let used = bytes(self.small.used_pages() + self.large.used_pages());
        let helpers = if self.settings.stress { usize::MAX } else { used / BYTES_PER_HELPER };
        crew::hire(helpers.min(self.settings.helper_threads as usize));
        own.end_runs(Slot::set_free);
        for cache in &self.caches {
            cache.lock();
            cache.forget_pages();
        }

        let roots = ROOTS.lock();
        self.host().suspend_threads();
        let root_bytes = self.mark(&roots);
        self.host().resume_threads();
        drop(roots);
        let resumed = os::nanoseconds();

        let result = self.finalize_dead(own);
        self.reclaim(root_bytes);
        self.caches.iter().for_each(|cache| cache.unlock());
        PROFILE.record(resumed - start, os::nanoseconds() - start, self.mapped_bytes());
        result
    }

    /// Returns the size of the roots.
    fn mark(&mut self, roots: &Roots) -> usize {
        STACKS_ARE_FIXED.store(self.settings.stress && PROFILE.collections.load(Relaxed) % 4 == 3, Relaxed);
        let (host, mut root_bytes) = (self.host(), 0);
        Marker::<false>::with(&mut self.mark_stack, |marker| {
            self.caches.iter().for_each(|cache| cache.for_each_waiting(Slot::mark));
            let mut scan = |span: Span| {
                root_bytes += span.end.saturating_sub(span.start);
                marker.scan_root(span);
            };
            host.scan_threads(&mut scan);
            roots.ranges.iter().for_each(|(start, end)| scan(Span { start, end }));
            roots.pointers.iter().for_each(|(pointer, _)| marker.visit(pointer));
            self.caches.iter().for_each(|cache| marker.visit(cache.unscanned_block.load(Relaxed)));
        });
        crew::finish(&mut self.mark_stack);
        while OVERFLOWED.swap(false, Relaxed) {
            self.rescan();
        }
        root_bytes
    }

    /// Scans every marked block again, to find those that a full stack dropped.
    #[cold]
    fn rescan(&mut self) {
        self.for_each_block(Which::Marked, Attrs::empty(), |heap, block| {
            if let Some(span) = block.scanned_span() {
                Marker::<false>::with(&mut heap.mark_stack, |marker| marker.scan_root(span));
                Marker::<false>::drain(&mut heap.mark_stack, usize::MAX);
            }
        });
    }

    /// After a finaliser has thrown, the blocks that are still to be finalised wait for the next collection.
    #[inline(never)]
    fn finalize_dead(&mut self, own: &Cache) -> Result<()> {
        let mut result = Ok(());
        own.set_finalizing(true);
        self.for_each_block(Which::Unmarked, Attrs::FINALIZE, |heap, block| {
            if result.is_err() {
                block.mark();
            } else if !heap.host().finalize(block) {
                result = Err(Failure::FinalizerThrew);
            }
        });
        own.set_finalizing(false);
        result
    }

    #[inline(never)]
    fn reclaim(&mut self, root_bytes: usize) {
        self.small_pace.note_use(bytes(self.small.used_pages()));
        self.large_pace.note_use(bytes(self.large.used_pages()));
        let (small, large) = (self.sweep_small(), self.sweep_large());
        self.small_pace.update(&self.settings, small, large.scanned + root_bytes, self.caches.len() - 1);
        self.large_pace.update(&self.settings, large, small.scanned + root_bytes, 0);
        self.urgent_allowance = self.settings.urgent_allowance(small.live + large.live + root_bytes);
        for (pace, region) in [(&mut self.small_pace, &mut self.small), (&mut self.large_pace, &mut self.large)] {
            if pace.should_release() {
                region.trim();
                region.release(RELEASED_PAGES);
            }
        }
        self.mark_stack.shrink();
    }

    /// Finalises and frees every block, dead or not, whose finaliser is in the `length` bytes at `code`.
    pub fn run_finalizers(&mut self, code: usize, length: usize) -> Result<()> {
        let (own, mut result) = (self.own_cache()?, Ok(()));
        // With no runs and its lock taken, the thread cannot allocate in a finaliser. Nor can the others start a run
        // in a block that was just freed, which a later finaliser may read.
        own.end_runs(|slot| self.free_slot(slot));
        self.caches.iter().for_each(|cache| cache.lock());
        own.set_finalizing(true);
        self.for_each_block(Which::Unmarked, Attrs::FINALIZE, |heap, block| {
            if result.is_ok() && heap.host().has_finalizer_in(block, code, length) {
                block.mark();
                if !heap.host().finalize(block) {
                    result = Err(Failure::FinalizerThrew);
                }
            }
        });
        own.set_finalizing(false);
        self.free_marked();
        self.caches.iter().for_each(|cache| cache.unlock());
        result
    }
}

impl Slot {
    fn mark(self) {
        let (bits, bit) = self.bit();
        bits.marked.store(bits.marked.load(Relaxed) | bit, Relaxed);
    }
}

impl Block {
    fn mark(self) {
        if self.is_small() {
            Slot::of(self.base).mark();
        } else {
            crate::block::page_of(self.base).mark_large();
        }
    }
}
