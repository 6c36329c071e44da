//! Walks over the heap's blocks.
//!
//! A sweep reads only the tables. The free blocks of a page are found, and zeroed, when a thread comes to use them.

use crate::block::{Block, Slot};
use crate::heap::{self, Heap, bytes};
use crate::kind::Attrs;
use crate::pace::Survivors;
use crate::page::{Entry, PAGE, Page, PageList, ones};
use core::sync::atomic::Ordering::Relaxed;

/// A page with less room than this is not worth a thread's visit.
const LEAST_ROOM: usize = PAGE / 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    Marked,
    Unmarked,
}

fn for_each_slot(page: Page, entry: Entry, which: Which, mut visit: impl FnMut(Slot)) {
    for (word, bits) in page.bits_in_use(entry).iter().enumerate() {
        let marked = bits.marked.load(Relaxed);
        let chosen = bits.used.load(Relaxed) & if which == Which::Marked { marked } else { !marked };
        ones(chosen).for_each(|bit| visit(Slot { page, entry, index: word * 64 + bit }));
    }
}

impl Survivors {
    fn add(&mut self, entry: Entry, live: usize) {
        self.live += live;
        self.occupied += bytes(entry.pages());
        if !entry.attrs().contains(Attrs::NO_SCAN) {
            self.scanned += live;
        }
    }
}

impl Heap {
    /// Visits the blocks that have all of `attrs`. `visit` frees none.
    pub fn for_each_block(&mut self, which: Which, attrs: Attrs, mut visit: impl FnMut(&mut Self, Block)) {
        for (page, entry) in self.small.extents().chain(self.large.extents()) {
            if !entry.attrs().contains(attrs) && !entry.is_mixed() {
                continue;
            }
            if entry.is_small() {
                for_each_slot(page, entry, which, |slot| {
                    let block = slot.block();
                    if block.attrs.contains(attrs) {
                        visit(self, block);
                    }
                });
            } else if entry.is_large() && entry.is_marked() == (which == Which::Marked) {
                visit(self, Block::large(page, entry));
            }
        }
    }

    pub fn sweep_small(&mut self) -> Survivors {
        let mut survivors = Survivors::default();
        self.unclaimed.iter().for_each(PageList::forget);
        self.small.retain(|page, entry| {
            if self.settings.poison || entry.is_mixed() {
                for_each_slot(page, entry, Which::Unmarked, |slot| {
                    slot.set_attrs(entry.attrs());
                    if self.settings.poison {
                        heap::poison(slot.base(), entry.block_size());
                    }
                });
            }
            let mut live = 0;
            for bits in page.bits_in_use(entry) {
                let marked = bits.marked.load(Relaxed);
                bits.used.store(marked, Relaxed);
                if marked != 0 {
                    bits.marked.store(0, Relaxed);
                    live += marked.count_ones() as usize;
                }
            }
            if live == 0 {
                return false;
            }
            survivors.add(entry, live * entry.block_size());
            if (entry.block_count() - live) * entry.block_size() >= LEAST_ROOM {
                self.unclaimed[entry.kind().index()].push(page);
            } else {
                PageList::disown(page);
            }
            true
        });
        survivors
    }

    pub fn sweep_large(&mut self) -> Survivors {
        let mut survivors = Survivors::default();
        self.large.retain(|first, entry| {
            if entry.is_marked() {
                first.set(entry.unmarked());
                survivors.add(entry, bytes(entry.pages()));
            } else if self.settings.poison {
                heap::poison(first.address(), bytes(entry.pages()));
            }
            entry.is_marked()
        });
        survivors
    }

    /// The reverse of a sweep: frees the marked blocks, and keeps the others. It poisons nothing, since
    /// druntime's manual calls `destroy` on an object after `runFinalizers`.
    pub fn free_marked(&mut self) {
        for (page, entry) in self.small.extents().filter(|(_, entry)| entry.is_small()) {
            for_each_slot(page, entry, Which::Marked, |slot| self.free_slot(slot));
            page.bits_in_use(entry).iter().for_each(|bits| bits.marked.store(0, Relaxed));
        }
        self.large.retain(|_, entry| !entry.is_marked());
    }
}
