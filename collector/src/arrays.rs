//! An array's used length and a struct's `TypeInfo`, which lie in the block where druntime puts them.
//!
//! ```text
//! up to 256 bytes    | elements          | used: u8  | TypeInfo, if STRUCTFINAL |
//! up to 2048 bytes   | elements          | used: u16 | TypeInfo, if STRUCTFINAL |
//! larger             | used: usize | TypeInfo | elements           | a spare byte |
//! ```

use crate::allocate;
use crate::block::{Block, Slot};
use crate::kind::{Attrs, LARGEST_SMALL};
use crate::page::PAGE;
use crate::sys::memory;
use crate::sys::tables::View;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

const WORD: usize = size_of::<usize>();
const LARGEST_WITH_BYTE: usize = 256;
const LARGE_PREFIX: usize = 2 * WORD;
/// The spare byte keeps a pointer to the array's end inside the block.
const LARGE_PADDING: usize = LARGE_PREFIX + 1;

fn type_info_size(attrs: Attrs) -> usize {
    if attrs.contains(Attrs::STRUCTFINAL) { WORD } else { 0 }
}

/// What a block needs beyond `size` bytes of contents.
#[inline]
pub fn padding(size: usize, attrs: Attrs) -> usize {
    let type_info = type_info_size(attrs);
    if !attrs.contains(Attrs::APPENDABLE) {
        type_info
    } else if size < LARGEST_WITH_BYTE - type_info {
        type_info + 1
    } else if size <= LARGEST_SMALL - 2 - type_info {
        type_info + 2
    } else {
        LARGE_PADDING
    }
}

impl Block {
    fn is_large_array(self) -> bool {
        !self.is_small() && self.attrs.contains(Attrs::APPENDABLE)
    }

    /// Where the contents start.
    #[inline]
    pub fn start(self) -> usize {
        if self.is_large_array() { self.base + LARGE_PREFIX } else { self.base }
    }

    /// How many bytes of contents fit.
    #[inline]
    pub fn capacity(self) -> usize {
        let rest = self.size - type_info_size(self.attrs);
        match self.size {
            _ if !self.attrs.contains(Attrs::APPENDABLE) => rest,
            ..=LARGEST_WITH_BYTE => rest - 1,
            _ if self.is_small() => rest - 2,
            _ => self.size - LARGE_PADDING,
        }
    }

    #[inline]
    fn used(self) -> usize {
        match self.size {
            ..=LARGEST_WITH_BYTE => memory::byte(self.base + self.capacity()).load(Relaxed).into(),
            _ if self.is_small() => memory::short(self.base + self.capacity()).load(Relaxed).into(),
            _ => memory::word(self.base).load(Relaxed),
        }
    }

    #[inline]
    pub fn set_used(self, used: usize) {
        match self.size {
            ..=LARGEST_WITH_BYTE => memory::byte(self.base + self.capacity()).store(used as u8, Relaxed),
            _ if self.is_small() => memory::short(self.base + self.capacity()).store(used as u16, Relaxed),
            _ => memory::word(self.base).store(used, Relaxed),
        }
    }

    /// For a block that is being freed: an append does not look whether its block is allocated.
    pub fn refuse_appends(self) {
        if self.attrs.contains(Attrs::APPENDABLE) {
            self.set_used(usize::MAX);
        }
    }

    /// Sets the used length to `new`, if that fits and it is now `old`.
    #[inline]
    fn replace_used(self, old: usize, new: usize, atomic: bool) -> bool {
        if new > self.capacity() || self.used() != old {
            return false;
        }
        if !atomic {
            self.set_used(new);
            return true;
        }
        let after = self.base + self.capacity();
        match self.size {
            ..=LARGEST_WITH_BYTE => memory::byte(after).compare_exchange(old as u8, new as u8, SeqCst, SeqCst).is_ok(),
            _ if self.is_small() => {
                memory::short(after).compare_exchange(old as u16, new as u16, SeqCst, SeqCst).is_ok()
            }
            _ => memory::word(self.base).compare_exchange(old, new, SeqCst, SeqCst).is_ok(),
        }
    }

    fn type_info_address(self) -> usize {
        if self.is_large_array() { self.base + WORD } else { self.end() - WORD }
    }

    /// 0 for a class.
    pub fn type_info(self) -> usize {
        if self.attrs.contains(Attrs::STRUCTFINAL) { memory::peek(self.type_info_address()) } else { 0 }
    }

    /// Writes what a new block with `size` bytes of contents records.
    #[inline]
    pub fn describe(self, size: usize, type_info: usize) {
        if self.attrs.contains(Attrs::STRUCTFINAL) {
            memory::word(self.type_info_address()).store(type_info, Relaxed);
        } else if self.is_large_array() {
            memory::word(self.type_info_address()).store(0, Relaxed);
        }
        if self.attrs.contains(Attrs::APPENDABLE) {
            self.set_used(size);
        }
    }

    /// The start and size of what is in use.
    pub fn contents(self) -> (usize, usize) {
        (self.start(), if self.attrs.contains(Attrs::APPENDABLE) { self.used() } else { self.capacity() })
    }

    /// This block, extended in place if need be, so that `capacity` bytes fit.
    fn with_capacity(self, capacity: usize) -> Option<Self> {
        match capacity.saturating_sub(self.capacity()) {
            0 => Some(self),
            _ if self.is_small() => None,
            missing => allocate::extend(self, missing, missing),
        }
    }
}

/// The array that holds `address`, and how far into it that is.
fn array_at(address: usize) -> Option<(Block, usize)> {
    let block = Block::holding(address).filter(|block| block.attrs.contains(Attrs::APPENDABLE))?;
    Some((block, address.checked_sub(block.start())?))
}

/// The usual case of `array_at`, from one word of the table. The slice must have an element, which proves that its
/// block is allocated: an empty one may point just past a block.
#[inline]
fn plain_small_array_at(address: usize, length: usize) -> Option<(Block, usize)> {
    let page = View::now().page_of(address)?;
    let entry = page.entry();
    (length != 0 && entry.is_uniform(Attrs::APPENDABLE | Attrs::STRUCTFINAL, Attrs::APPENDABLE)).then(|| {
        let base = Slot::new(page, entry, address).base();
        (Block { base, size: entry.block_size().min(LARGEST_SMALL), attrs: Attrs::APPENDABLE }, address - base)
    })
}

#[inline]
fn large_array_at(address: usize) -> Option<(Block, usize)> {
    let page = View::now().page_of(address)?;
    let (first, entry) = page.large_block(page.entry()).filter(|(_, it)| it.attrs().contains(Attrs::APPENDABLE))?;
    let block = Block::large(first, entry);
    Some((
        Block { size: block.size.max(PAGE), attrs: Attrs::APPENDABLE, ..block },
        address.checked_sub(block.base + LARGE_PREFIX)?,
    ))
}

/// The start and size of the used part of the array that holds `address`.
pub fn used(address: usize) -> Option<(usize, usize)> {
    Block::holding(address).filter(|block| block.attrs.contains(Attrs::APPENDABLE)).map(Block::contents)
}

/// Grows a slice that ends where its array does, from `length` to `new_length` bytes.
#[inline]
pub fn expand(address: usize, length: usize, new_length: usize, atomic: bool) -> bool {
    #[inline(never)]
    fn in_general(address: usize, length: usize, new_length: usize, atomic: bool) -> Option<bool> {
        let (block, offset) = array_at(address)?;
        let (old, new) = (offset + length, offset.checked_add(new_length)?);
        Some(block.used() == old && block.with_capacity(new)?.replace_used(old, new, atomic))
    }
    let in_place = |(block, offset): (Block, usize)| {
        block.replace_used(offset + length, offset.saturating_add(new_length), atomic)
    };
    new_length >= length
        && match plain_small_array_at(address, length) {
            Some(array) => in_place(array),
            None if large_array_at(address).is_some_and(in_place) => true,
            None => in_general(address, length, new_length, atomic).unwrap_or(false),
        }
}

/// Makes an array end where this slice does, if it now ends `old_length` bytes from the slice's start.
#[inline]
pub fn shrink(address: usize, length: usize, old_length: usize, atomic: bool) -> bool {
    let replace = |(block, offset): (Block, usize)| {
        block.replace_used(old_length.saturating_add(offset), offset + length, atomic)
    };
    old_length >= length
        && match plain_small_array_at(address, length) {
            Some(array) => replace(array),
            None => array_at(address).is_some_and(replace),
        }
}

/// The capacity of a slice that ends where its array does, after making room for `request` bytes.
pub fn reserve(address: usize, length: usize, request: usize) -> Option<usize> {
    let (block, offset) = array_at(address).filter(|&(block, offset)| block.used() == offset + length)?;
    block.with_capacity(offset.checked_add(request)?)?.capacity().checked_sub(offset)
}
