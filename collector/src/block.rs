//! Finds the block that holds an address, with no lock.

use crate::kind::{Attrs, LARGEST_SMALL};
use crate::page::{Bits, Entry, PAGE, Page};
use crate::sys::tables::View;
use crate::sys::thread;
use core::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub struct Block {
    pub base: usize,
    pub size: usize,
    pub attrs: Attrs,
}

/// Where a small block is in the tables.
#[derive(Clone, Copy)]
pub struct Slot {
    pub page: Page,
    pub entry: Entry,
    pub index: usize,
}

impl Slot {
    #[inline]
    pub fn new(page: Page, entry: Entry, address: usize) -> Self {
        Self { page, entry, index: entry.index_of(address) }
    }

    /// `address` is in a small page.
    pub fn of(address: usize) -> Self {
        let page = page_of(address);
        Self::new(page, page.entry(), address)
    }

    #[inline]
    pub fn bit(self) -> (&'static Bits, u64) {
        (&self.page.bits()[self.index / 64], 1 << (self.index % 64))
    }

    #[inline]
    pub fn base(self) -> usize {
        self.page.address() + self.index * self.entry.block_size()
    }

    #[inline]
    pub fn block(self) -> Block {
        let changed = if self.entry.is_mixed() { self.page.changed_attrs()[self.index].load(Relaxed) } else { 0 };
        let attrs = self.entry.attrs() ^ Attrs::from_bits_retain(changed);
        Block { base: self.base(), size: self.entry.block_size(), attrs }
    }

    /// The caller holds the heap's lock.
    pub fn set_attrs(self, attrs: Attrs) {
        let changed = (attrs - Attrs::NO_INTERIOR) ^ self.entry.attrs();
        if self.entry.is_mixed() || !changed.is_empty() {
            self.page.changed_attrs()[self.index].store(changed.bits(), Relaxed);
            self.page.set(self.entry.mixed());
        }
    }

    /// The caller holds the heap's lock.
    pub fn set_free(self) {
        self.set_attrs(self.entry.attrs());
        let (bits, bit) = self.bit();
        bits.used.fetch_and(!bit, core::sync::atomic::Ordering::Release);
    }
}

/// `address` is in the heap.
pub fn page_of(address: usize) -> Page {
    View::now().page_of(address).expect("the address is in the heap")
}

impl Block {
    pub fn large(first: Page, entry: Entry) -> Self {
        Self { base: first.address(), size: entry.pages() as usize * PAGE, attrs: entry.attrs() }
    }

    /// The allocated block that holds `address`. A block that is still in another thread's run counts as allocated.
    #[inline(always)]
    pub fn holding(address: usize) -> Option<Self> {
        let page = View::now().page_of(address)?;
        let entry = page.entry();
        if !entry.is_small() {
            return page.large_block(entry).map(|(first, entry)| Self::large(first, entry));
        }
        let slot = Slot::new(page, entry, address);
        let (bits, bit) = slot.bit();
        let is_waiting = thread::cache_or_empty().run(entry.kind()).contains(&address);
        (bits.used.load(Relaxed) & bit != 0 && !is_waiting).then(|| slot.block())
    }

    pub fn starting_at(address: usize) -> Option<Self> {
        Self::holding(address).filter(|block| block.base == address)
    }

    pub fn is_small(self) -> bool {
        self.size <= LARGEST_SMALL
    }

    pub fn end(self) -> usize {
        self.base + self.size
    }
}
