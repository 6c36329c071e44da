//! What threads share, under one lock: the pages, the limits and the list of caches.

use crate::block::{Block, Slot, page_of};
use crate::cache::Cache;
use crate::kind::{Attrs, Kind};
use crate::pace::{Pace, Settings};
use crate::page::{Entry, PAGE, Page, PageList};
use crate::region::{self, Grows, Region, pages_for};
use crate::sys::host::Host;
use crate::sys::lock::{Guard, Lock};
use crate::sys::stack::Stack;
use crate::sys::tables::{self, CHUNK_PAGES};
use crate::sys::{memory, os, thread};
use crate::{Failure, Result};
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

/// As a pointer it is not canonical, and as a length it is huge.
const POISON: u8 = 0xdb;
/// The rest of a larger block may never have been touched.
const MOST_POISON: usize = 1 << 20;
/// A large block gets huge pages only beyond this many of its own, since it may be a reserve that is never filled.
const PAGES_BEFORE_HUGE: u32 = CHUNK_PAGES / 2;

/// Releasing less at once would split huge pages, and cost a system call for little.
pub const RELEASED_PAGES: u32 = 64;

pub struct Heap {
    host: Option<&'static Host>,
    pub settings: Settings,
    pub small: Region,
    pub large: Region,
    pub small_pace: Pace,
    pub large_pace: Pace,
    /// For each kind, the pages with room that no thread has claimed.
    pub unclaimed: [PageList; Kind::COUNT],
    /// How many more bytes with finalisers, or of any kind under stress, may be claimed before a collection.
    pub urgent_allowance: usize,
    pub caches: Vec<&'static Cache>,
    spare_caches: Vec<&'static Cache>,
    pub mark_stack: Stack,
    /// How many calls of `GC.disable` are not yet undone.
    pub disabled: u32,
}

pub static HEAP: Lock<Heap> = Lock::new(Heap {
    host: None,
    settings: Settings::NONE,
    small: Region::new(Grows::Down),
    large: Region::new(Grows::Up),
    small_pace: Pace::new(0),
    large_pace: Pace::new(0),
    unclaimed: [const { PageList::new() }; Kind::COUNT],
    urgent_allowance: 0,
    caches: Vec::new(),
    spare_caches: Vec::new(),
    mark_stack: Stack::new(),
    disabled: 0,
});

/// Fails in a finaliser, whose thread has the lock already.
pub fn lock() -> Result<Guard<Heap>> {
    if thread::cache_or_empty().is_finalizing() { Err(Failure::InFinalizer) } else { Ok(HEAP.lock()) }
}

pub fn bytes(pages: u32) -> usize {
    pages as usize * PAGE
}

impl Heap {
    /// Returns false if this process has no place for the heap.
    pub fn start(&mut self, host: &'static Host, settings: Settings) -> bool {
        (self.host, self.settings) = (Some(host), settings);
        self.small_pace.raise_to(settings.min_pool_size);
        self.large_pace.raise_to(settings.min_pool_size);
        self.urgent_allowance = settings.urgent_allowance(0);
        self.mark_stack = Stack::new().grown();
        self.mark_stack.capacity() > 0 && tables::place() && self.small.grow(1) && thread::install_hooks()
    }

    pub fn host(&self) -> &'static Host {
        self.host.expect("the collector has started")
    }

    pub fn own_cache(&mut self) -> Result<&'static Cache> {
        thread::cache().map_or_else(|| self.new_cache().ok_or(Failure::OutOfMemory), Ok)
    }

    #[cold]
    fn new_cache(&mut self) -> Option<&'static Cache> {
        self.caches.try_reserve(1).ok()?;
        // So that `retire` cannot fail.
        self.spare_caches.try_reserve(self.caches.len() + 1).ok()?;
        let cache = self.spare_caches.pop().or_else(|| {
            let mut room = Vec::new();
            room.try_reserve_exact(1).ok()?;
            room.push(const { Cache::new() });
            Some(&room.leak()[0])
        })?;
        self.caches.push(cache);
        thread::adopt(cache);
        Some(cache)
    }

    /// Takes back what the calling thread has claimed, as it ends.
    pub fn retire(&mut self, cache: &'static Cache) {
        cache.end_runs(|slot| self.free_slot(slot));
        for kind in Kind::all() {
            while let Some(page) = cache.pages(kind).pop() {
                self.unclaimed[kind.index()].push(page);
            }
        }
        cache.reset();
        self.caches.retain(|&other| !core::ptr::eq(other, cache));
        self.spare_caches.push(cache);
    }

    /// Tries `attempt` within the limits, then beyond them after a collection, then with all free memory unmapped.
    fn with_room<T>(&mut self, mut attempt: impl FnMut(&mut Self, bool) -> Option<T>) -> Result<T> {
        let may_exceed = self.disabled > 0;
        if let Some(result) = attempt(self, may_exceed) {
            return Ok(result);
        }
        self.collect()?;
        let result = attempt(self, true).or_else(|| {
            self.minimize();
            attempt(self, true)
        });
        result.ok_or(Failure::OutOfMemory)
    }

    fn is_urgent(&self, attrs: Attrs) -> bool {
        attrs.contains(Attrs::FINALIZE) || self.settings.stress
    }

    fn charge(&mut self, attrs: Attrs, bytes: usize) {
        if self.is_urgent(attrs) {
            self.urgent_allowance = self.urgent_allowance.saturating_sub(bytes);
        }
    }

    fn is_overdue(&self, attrs: Attrs) -> bool {
        self.is_urgent(attrs) && self.urgent_allowance == 0
    }

    /// Claims more pages for the calling thread, and returns the first block of a run in them.
    pub fn allocate_small(&mut self, kind: Kind) -> Result<usize> {
        let is_first = thread::cache().is_none();
        let cache = self.own_cache()?;
        // With the heap's lock held, nobody else wants the cache's.
        let block = self.with_room(|heap, may_exceed| {
            loop {
                if let Some(block) = cache.refill(kind) {
                    return Some(block);
                }
                heap.claim(cache, kind, may_exceed)?;
            }
        })?;
        if is_first && !self.host().knows_this_thread() {
            cache.unscanned_block.store(block, Relaxed);
        }
        Ok(block)
    }

    fn claim(&mut self, cache: &Cache, kind: Kind, may_exceed: bool) -> Option<()> {
        if !may_exceed && self.is_overdue(kind.attrs()) {
            return None;
        }
        let (batch, own) = (cache.next_batch(kind), cache.pages(kind));
        for _ in 0..batch {
            let Some(page) = self.unclaimed[kind.index()].pop() else { break };
            own.push(page);
            if self.is_urgent(kind.attrs()) {
                self.charge(kind.attrs(), PAGE - page.used_bytes());
            }
        }
        if own.first().is_some() {
            return Some(());
        }
        if !may_exceed && !self.small_pace.allows(bytes(self.small.used_pages()), PAGE) {
            return None;
        }
        let pages = self.small.take(1, batch).or_else(|| self.small.grow(1).then(|| self.small.take(1, batch))?)?;
        self.charge(kind.attrs(), pages.len() * PAGE);
        let entry = Entry::small(kind);
        for page in pages.rev().map(Page::new) {
            page.set(entry);
            own.push(page);
        }
        Some(())
    }

    pub fn allocate_large(&mut self, size: usize, attrs: Attrs) -> Result<Block> {
        let (cache, count) = (self.own_cache()?, pages_for(size).ok_or(Failure::OutOfMemory)?);
        let pages = self.with_room(|heap, may_exceed| {
            let used = bytes(heap.large.used_pages());
            if !may_exceed && (heap.is_overdue(attrs) || !heap.large_pace.allows(used, bytes(count))) {
                return None;
            }
            heap.large.take(count, count).or_else(|| {
                // No hole is long enough, so the holes would stay resident beside the new pages.
                heap.large.release(CHUNK_PAGES);
                heap.large.grow(count).then(|| heap.large.take(count, count))?
            })
        })?;
        // A program that frees such a block itself, again and again, then needs no more collections.
        self.large_pace.raise_to(bytes(self.large.used_pages()));
        self.charge(attrs, bytes(count));
        cache.count(bytes(count));
        let block = self.join(Page::new(pages.start), pages, attrs);
        Ok(Block { base: memory::held(block.base), ..block })
    }

    /// Makes `added` the last pages of the large block that starts at `first`.
    fn join(&mut self, first: Page, added: Range<u32>, attrs: Attrs) -> Block {
        added.clone().for_each(|page| first.at(page).set(Entry::tail(first)));
        let entry = Entry::large(added.end - first.number(), attrs);
        first.set(entry);
        let from = (added.start / CHUNK_PAGES * CHUNK_PAGES).max(first.number() + PAGES_BEFORE_HUGE);
        os::prefer_huge_pages(region::addresses(region::aligned_within(from..added.end, CHUNK_PAGES)));
        Block::large(first, entry)
    }

    /// Adds between `least` and `most` bytes to the large block at `base`.
    pub fn extend(&mut self, base: usize, least: usize, most: usize) -> Option<Block> {
        let first = page_of(base);
        let entry = first.entry();
        // A single struct has its `TypeInfo` at the block's end.
        if entry.attrs() & (Attrs::STRUCTFINAL | Attrs::APPENDABLE) == Attrs::STRUCTFINAL {
            return None;
        }
        let (least, most) = (pages_for(least)?.max(1), pages_for(most).unwrap_or(u32::MAX));
        let added = self.large.take_after(first.number()..first.number() + entry.pages(), least, most.max(least))?;
        Some(self.join(first, added, entry.attrs()))
    }

    /// Frees all but the first `kept` pages of a large block.
    pub fn truncate(&mut self, block: Block, kept: u32) {
        let first = page_of(block.base);
        self.poison(block.base + bytes(kept), block.size - bytes(kept));
        self.large_pace.note_use(bytes(self.large.used_pages()));
        let freed = first.number() + kept..first.number() + first.entry().pages();
        first.set(if kept == 0 { Entry::NONE } else { Entry::large(kept, block.attrs) });
        self.large.give(freed);
    }

    pub fn free(&mut self, block: Block) {
        if !block.is_small() {
            return self.truncate(block, 0);
        }
        self.poison(block.base, block.size);
        block.refuse_appends();
        self.free_slot(Slot::of(block.base));
    }

    pub fn free_slot(&mut self, slot: Slot) {
        slot.set_free();
        if !PageList::has(slot.page) {
            self.unclaimed[slot.entry.kind().index()].push(slot.page);
        }
    }

    pub fn poison(&self, address: usize, size: usize) {
        if self.settings.poison {
            poison(address, size);
        }
    }

    pub fn set_attrs(&mut self, block: Block, attrs: Attrs) {
        if block.is_small() {
            Slot::of(block.base).set_attrs(attrs);
        } else {
            let first = page_of(block.base);
            first.set(first.entry().with_attrs(attrs));
        }
    }

    /// Makes room for `size` bytes of small blocks before the next collection. Returns how much, or 0.
    pub fn reserve(&mut self, size: usize) -> usize {
        let Some(pages) = pages_for(size).filter(|&pages| self.small.grow(pages)) else { return 0 };
        self.small_pace.raise_to(bytes(self.small.used_pages() + pages));
        bytes(pages)
    }

    pub fn minimize(&mut self) {
        for region in [&mut self.small, &mut self.large] {
            region.trim();
            region.release(RELEASED_PAGES);
        }
    }

    pub fn mapped_bytes(&self) -> usize {
        bytes(self.small.mapped_pages() + self.large.mapped_pages())
    }

    pub fn used_bytes(&self) -> usize {
        let small: usize = self.small.extents().map(|(page, _)| page.used_bytes()).sum();
        let waiting = self.caches.iter().map(|cache| cache.waiting_bytes()).sum();
        small.saturating_sub(waiting) + bytes(self.large.used_pages())
    }
}

pub fn poison(address: usize, size: usize) {
    memory::fill(address, size.min(MOST_POISON), POISON);
}
