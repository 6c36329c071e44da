//! What the tables say about a page.

use crate::kind::{Attrs, Kind};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};

pub use crate::sys::tables::Page;

pub const PAGE: usize = 4096;

/// A page's word in the table. Inline paths read it, so its layout is part of the ABI.
///
/// | Bits | Small page | First page of a large block | Its other pages | Either end of a free run |
/// |---|---|---|---|---|
/// | 0..16 | block size | 0 | 0 | 0 |
/// | 16..24 | attributes | attributes | 0 | 0 |
/// | 24..32 | `MIXED` | `LARGE`, `MARKED` | `TAIL` | `FREE` |
/// | 32..64 | 2^32 / size, rounded up | pages | the first page | pages |
///
/// Inside a free run, `TAIL` and `FREE` words may be stale. A `TAIL` counts only if its first page covers it.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry(u64);

/// Some blocks have attributes of their own, in `Page::changed_attrs`.
const MIXED: u64 = 1 << 24;
const LARGE: u64 = 1 << 25;
const TAIL: u64 = 1 << 26;
const FREE: u64 = 1 << 27;
const MARKED: u64 = 1 << 28;

impl Entry {
    pub const NONE: Self = Self(0);

    pub fn small(kind: Kind) -> Self {
        let size = kind.size() as u32;
        Self(u64::from(size) | u64::from(u32::MAX / size + 1) << 32).with_attrs(kind.attrs())
    }

    pub fn large(pages: u32, attrs: Attrs) -> Self {
        Self(LARGE | u64::from(pages) << 32).with_attrs(attrs)
    }

    pub fn tail(first: Page) -> Self {
        Self(TAIL | u64::from(first.number()) << 32)
    }

    pub fn free(pages: u32) -> Self {
        Self(FREE | u64::from(pages) << 32)
    }

    pub fn with_attrs(self, attrs: Attrs) -> Self {
        Self(self.0 & !(0xff << 16) | u64::from(attrs.bits()) << 16)
    }

    pub fn mixed(self) -> Self {
        Self(self.0 | MIXED)
    }

    pub fn unmarked(self) -> Self {
        Self(self.0 & !MARKED)
    }

    pub fn is_small(self) -> bool {
        self.block_size() != 0
    }

    pub fn is_mixed(self) -> bool {
        self.0 & MIXED != 0
    }

    pub fn is_large(self) -> bool {
        self.0 & LARGE != 0
    }

    pub fn is_free(self) -> bool {
        self.0 & FREE != 0
    }

    pub fn is_marked(self) -> bool {
        self.0 & MARKED != 0
    }

    /// Whether every block of this page is small, and has exactly the attributes `wanted` among `asked`.
    pub fn is_uniform(self, asked: Attrs, wanted: Attrs) -> bool {
        self.0 & (u64::from(asked.bits()) << 16 | MIXED | LARGE) == u64::from(wanted.bits()) << 16
    }

    pub fn attrs(self) -> Attrs {
        Attrs::from_bits_retain((self.0 >> 16) as u8)
    }

    pub fn block_size(self) -> usize {
        usize::from(self.0 as u16)
    }

    pub fn kind(self) -> Kind {
        Kind::new(self.block_size(), self.attrs())
    }

    /// Which block of a small page holds `address`. Past the last block, it is one that is never in use.
    pub fn index_of(self, address: usize) -> usize {
        usize::from((((address % PAGE) as u64 * (self.0 >> 32)) >> 32) as u8)
    }

    pub fn block_count(self) -> usize {
        ((PAGE as u64 * (self.0 >> 32)) >> 32) as usize
    }

    /// How far it is to the next block or run.
    pub fn pages(self) -> u32 {
        if self.is_small() { 1 } else { (self.0 >> 32) as u32 }
    }
}

/// One bit for each of 64 blocks of a small page.
#[repr(C)]
pub struct Bits {
    /// Allocated, or in a thread's run.
    pub used: AtomicU64,
    pub marked: AtomicU64,
}

/// Page numbers, with 0 for none. A free run is in a doubly linked list. A small page that has room is in a singly
/// linked one, and then `previous` is not 0.
#[repr(C)]
pub struct Links {
    pub next: AtomicU32,
    pub previous: AtomicU32,
}

impl Page {
    #[inline]
    pub fn entry(self) -> Entry {
        Entry(self.word().load(Acquire))
    }

    pub fn set(self, entry: Entry) {
        self.word().store(entry.0, Release);
    }

    /// Marks the large block that starts here. Returns whether this call did so.
    pub fn mark_large(self) -> bool {
        self.word().fetch_or(MARKED, Relaxed) & MARKED == 0
    }

    /// The first page of the large block that has this page, whose word is `entry`.
    #[inline]
    pub fn large_block(self, entry: Entry) -> Option<(Page, Entry)> {
        if entry.0 & TAIL == 0 {
            return entry.is_large().then_some((self, entry));
        }
        let first = self.at((entry.0 >> 32) as u32);
        let head = first.entry();
        (head.is_large() && self.number() - first.number() < head.pages()).then_some((first, head))
    }

    /// For a page below the middle.
    pub fn used_bytes(self) -> usize {
        let blocks: u32 = self.bits().iter().map(|bits| bits.used.load(Relaxed).count_ones()).sum();
        blocks as usize * self.entry().block_size()
    }

    /// The words of `bits` that a small page with this `entry` uses.
    pub fn bits_in_use(self, entry: Entry) -> &'static [Bits] {
        &self.bits()[..entry.block_count().div_ceil(64)]
    }
}

/// A list of small pages that have room. Whoever changes one holds the lock of its owner.
#[derive(Default)]
pub struct PageList(AtomicU32);

impl PageList {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub fn has(page: Page) -> bool {
        page.links().previous.load(Acquire) != 0
    }

    pub fn first(&self) -> Option<Page> {
        Page::numbered(self.0.load(Relaxed))
    }

    pub fn push(&self, page: Page) {
        page.links().next.store(self.0.load(Relaxed), Relaxed);
        page.links().previous.store(1, Relaxed);
        self.0.store(page.number(), Relaxed);
    }

    pub fn pop(&self) -> Option<Page> {
        let page = self.first()?;
        self.0.store(page.links().next.load(Relaxed), Relaxed);
        Self::disown(page);
        Some(page)
    }

    /// Empties the list without visiting its pages, each of which must then be pushed or disowned.
    pub fn forget(&self) {
        self.0.store(0, Relaxed);
    }

    pub fn disown(page: Page) {
        page.links().previous.store(0, Release);
    }
}

/// The positions of the bits that are set.
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(position)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplying_divides_exactly() {
        for kind in Kind::all() {
            let entry = Entry::small(kind);
            assert_eq!(entry.block_count(), PAGE / kind.size());
            assert!((0..PAGE).all(|offset| entry.index_of(7 * PAGE + offset) == offset / kind.size()));
        }
    }
}
