//! The heap's addresses, and the tables that describe its pages.
//!
//! No address space is reserved, since that would count against `ulimit -v`. The heap lies far from where the kernel
//! puts mappings, and it and its tables are mapped as they grow.
//!
//! Invariants: the tables are mapped for every page in `BOUNDS`, which never shrinks. A `Page` is within `BOUNDS`, or
//! else only its number and address are used. `bits` and `changed_attrs` are used only for pages below `MIDDLE`.

use super::os;
use crate::page::{Bits, Links, PAGE};
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

/// The heap grows by whole chunks. One is a huge page, and its part of each table is whole pages.
pub const CHUNK_PAGES: u32 = 512;
pub const MIDDLE: u32 = 1 << 29;
/// The pages that the heap may have: about 2 TiB on each side of the middle. The tables lie below them.
const USABLE: Range<u32> = 1 << 26..2 * MIDDLE;

#[derive(Clone, Copy)]
struct Table {
    offset: usize,
    bytes_per_page: usize,
}

const WORDS: Table = Table { offset: 0, bytes_per_page: size_of::<AtomicU64>() };
const LINKS: Table = Table { offset: 1 << 34, bytes_per_page: size_of::<Links>() };
const BITS: Table = Table { offset: 1 << 35, bytes_per_page: size_of::<[Bits; 4]>() };
const CHANGED_ATTRS: Table = Table { offset: 1 << 36, bytes_per_page: size_of::<[AtomicU8; 256]>() };

#[repr(C)]
pub struct Bounds {
    /// The address of page 0, and of the table of words.
    origin: AtomicUsize,
    first_page: AtomicUsize,
    end_page: AtomicUsize,
}

/// All zero until the collector starts, so that no address is in the heap.
#[unsafe(export_name = "drtopt_gc1_bounds")]
static BOUNDS: Bounds =
    Bounds { origin: AtomicUsize::new(0), first_page: AtomicUsize::new(0), end_page: AtomicUsize::new(0) };

/// Chooses the heap's place: halfway down from the kernel's next mapping, and so as random as that is.
pub fn place() -> bool {
    let Some(probe) = os::map_anywhere(PAGE) else { return false };
    os::unmap(probe..probe + PAGE);
    let (origin, extent) = (probe / 2, USABLE.end as usize * PAGE);
    if origin < 2 * extent {
        return false;
    }
    BOUNDS.origin.store(origin.next_multiple_of(CHUNK_PAGES as usize * PAGE), Relaxed);
    BOUNDS.first_page.store(MIDDLE as usize, Relaxed);
    BOUNDS.end_page.store(MIDDLE as usize, Release);
    true
}

/// Makes the tables cover `pages`, which are whole chunks on one side of the middle. The caller holds the heap's lock.
pub fn cover(pages: Range<u32>) -> bool {
    if pages.start < USABLE.start || pages.end > USABLE.end {
        return false;
    }
    let View { origin, first, count } = View::now();
    let (start, end) = (pages.start as usize, pages.end as usize);
    let (new, tables, bound, value) = if pages.start < MIDDLE {
        (start..first, &[WORDS, LINKS, BITS, CHANGED_ATTRS][..], &BOUNDS.first_page, start)
    } else {
        (first + count..end, &[WORDS, LINKS][..], &BOUNDS.end_page, end)
    };
    if new.is_empty() {
        return true;
    }
    let part = |table: &Table| table.row(origin, new.start)..table.row(origin, new.end);
    if let Some(failed) = tables.iter().position(|table| !os::map_at(part(table))) {
        tables[..failed].iter().map(part).for_each(os::unmap);
        return false;
    }
    bound.store(value, Release);
    true
}

impl Table {
    #[inline]
    fn row(self, origin: usize, page: usize) -> usize {
        origin + self.offset + page * self.bytes_per_page
    }
}

/// A copy of the bounds, which a loop can keep in registers.
#[derive(Clone, Copy)]
pub struct View {
    origin: usize,
    first: usize,
    count: usize,
}

impl View {
    #[inline]
    pub fn now() -> Self {
        let end = BOUNDS.end_page.load(Acquire);
        let first = BOUNDS.first_page.load(Acquire);
        Self { origin: BOUNDS.origin.load(Relaxed), first, count: end.saturating_sub(first) }
    }

    #[inline]
    pub fn page_of(self, address: usize) -> Option<Page> {
        let number = address.wrapping_sub(self.origin) / PAGE;
        (number.wrapping_sub(self.first) < self.count).then_some(Page { origin: self.origin, number })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Page {
    origin: usize,
    number: usize,
}

impl Page {
    #[inline]
    pub fn new(number: u32) -> Self {
        Self { origin: BOUNDS.origin.load(Relaxed), number: number as usize }
    }

    /// Reads a link, in which 0 stands for no page.
    pub fn numbered(number: u32) -> Option<Self> {
        (number != 0).then(|| Self::new(number))
    }

    pub fn at(self, number: u32) -> Self {
        Self { number: number as usize, ..self }
    }

    pub fn number(self) -> u32 {
        self.number as u32
    }

    pub fn address(self) -> usize {
        self.origin + self.number * PAGE
    }

    #[inline]
    fn row<T>(self, table: Table) -> &'static T {
        unsafe { &*(table.row(self.origin, self.number) as *const T) }
    }

    pub fn word(self) -> &'static AtomicU64 {
        self.row(WORDS)
    }

    pub fn links(self) -> &'static Links {
        self.row(LINKS)
    }

    /// For a prefetch, which may be of any page.
    pub fn bits_address(self) -> usize {
        BITS.row(self.origin, self.number)
    }

    pub fn bits(self) -> &'static [Bits; 4] {
        self.row(BITS)
    }

    /// For each block, the attributes in which it differs from its page. Zero for a free block.
    pub fn changed_attrs(self) -> &'static [AtomicU8; 256] {
        self.row(CHANGED_ATTRS)
    }
}
