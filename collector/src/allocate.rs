//! `malloc`, `realloc` and `free`, as druntime means them.

use crate::block::{Block, page_of};
use crate::cache::Cache;
use crate::kind::{Attrs, Kind, LARGEST_SMALL};
use crate::region::pages_for;
use crate::sys::{host, memory, thread};
use crate::{Result, arrays, heap};
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

/// Off when freed blocks are poisoned.
pub static REUSE_AT_ONCE: AtomicBool = AtomicBool::new(true);

/// The fast path: a block from the thread's run, if it is small and the run is not empty.
#[inline(always)]
pub fn from_run(size: usize, attrs: Attrs) -> Option<Block> {
    if !(1..=LARGEST_SMALL).contains(&size) {
        return None;
    }
    let kind = Kind::new(size, attrs);
    let base = thread::cache_or_empty().bump(kind)?;
    Some(Block { base, size: kind.size().min(LARGEST_SMALL), attrs })
}

/// A block of at least `size` bytes, which is not 0. If it is scanned, it is zero from `filled` on.
fn block(size: usize, filled: usize, attrs: Attrs) -> Result<Block> {
    if size <= LARGEST_SMALL {
        let kind = Kind::new(size, attrs);
        let base = thread::cache_or_empty().bump(kind).map_or_else(|| from_next_run(kind), Ok)?;
        return Ok(Block { base, size: kind.size(), attrs });
    }
    let block = heap::lock()?.allocate_large(size, attrs)?;
    if !attrs.contains(Attrs::NO_SCAN) {
        memory::fill(block.base + filled, block.size - filled, 0);
    }
    host::sample(block.size, 1);
    Ok(block)
}

fn from_next_run(kind: Kind) -> Result<usize> {
    let from_own_pages = |cache: &Cache| {
        let base = cache.try_lock().then(|| cache.refill(kind))?;
        cache.unlock();
        base
    };
    let base = match thread::cache().and_then(|cache| cache.resume(kind).or_else(|| from_own_pages(cache))) {
        Some(base) => base,
        None => heap::lock()?.allocate_small(kind)?,
    };
    if host::is_sampling() {
        let cache = thread::cache_or_empty();
        cache.pause_after(kind, host::sample(kind.size(), 1 + cache.run(kind).len() / kind.size()) - 1);
    }
    Ok(base)
}

/// Adds between `least` and `most` bytes to a large block.
pub fn extend(block: Block, least: usize, most: usize) -> Option<Block> {
    let extended = heap::lock().ok()?.extend(block.base, least, most)?;
    host::sample(extended.size - block.size, 1);
    Some(extended)
}

/// The fast path of `malloc`.
#[inline(always)]
pub fn malloc_from_run(size: usize, attrs: Attrs) -> Option<usize> {
    if !attrs.intersects(Attrs::APPENDABLE | Attrs::STRUCTFINAL) {
        return Some(from_run(size, attrs)?.base);
    }
    if attrs.contains(Attrs::STRUCTFINAL) || !(1..=LARGEST_SMALL).contains(&size) {
        return None;
    }
    let block = from_run(size + arrays::padding(size, Attrs::APPENDABLE), attrs)?;
    Block { attrs: Attrs::APPENDABLE, ..block }.set_used(size);
    Some(block.base)
}

/// Room for `size` bytes, in a block that records their length and type as its attributes ask.
/// Returns 0 for no bytes, or for too many to count.
pub fn malloc(size: usize, attrs: Attrs, type_info: usize) -> Result<usize> {
    let Some(padded) = size.checked_add(arrays::padding(size, attrs)).filter(|_| size != 0) else { return Ok(0) };
    let block = block(padded, size, attrs)?;
    block.describe(size, type_info);
    Ok(block.start())
}

pub fn calloc(size: usize, attrs: Attrs, type_info: usize) -> Result<usize> {
    let start = malloc_from_run(size, attrs).map_or_else(|| malloc(size, attrs, type_info), Ok)?;
    let is_zero = attrs.need_zeroing() && size <= LARGEST_SMALL / 2;
    if start != 0 && !is_zero {
        memory::fill(start, size, 0);
    }
    Ok(start)
}

/// A block of at least `size` bytes that records nothing.
pub fn bare(size: usize, attrs: Attrs) -> Result<Block> {
    block(size, size, attrs)
}

/// With no `attrs`, the block keeps its own. Returns 0 if `address` starts no block.
pub fn realloc(address: usize, size: usize, attrs: Option<Attrs>) -> Result<usize> {
    if thread::cache_or_empty().is_finalizing() {
        return Err(crate::Failure::InFinalizer);
    }
    if size == 0 {
        free(address);
        return Ok(0);
    }
    if address == 0 {
        return Ok(bare(size, attrs.unwrap_or(Attrs::empty()))?.base);
    }
    let Some(old) = Block::starting_at(address) else { return Ok(0) };
    let address = memory::held(address);
    if let Some(block) = resize_in_place(old, size)? {
        if let Some(attrs) = attrs {
            heap::lock()?.set_attrs(block, attrs);
        }
        if !attrs.unwrap_or(old.attrs).contains(Attrs::NO_SCAN) {
            memory::fill(address + size, block.size - size, 0);
        }
        return Ok(address);
    }
    let new = bare(size, attrs.unwrap_or(old.attrs & (Attrs::NO_SCAN | Attrs::NO_INTERIOR)))?;
    memory::copy(address, new.base, size.min(old.size));
    free(address);
    Ok(new.base)
}

fn resize_in_place(block: Block, size: usize) -> Result<Option<Block>> {
    if block.is_small() {
        return Ok((block.size / 2..=block.size).contains(&size).then_some(block));
    }
    let Some(pages) = pages_for(size).filter(|_| size > LARGEST_SMALL) else { return Ok(None) };
    let size = heap::bytes(pages);
    if size > block.size {
        return Ok(extend(block, size - block.size, size - block.size));
    }
    if size < block.size {
        heap::lock()?.truncate(block, pages);
    }
    Ok(Some(Block { size, ..block }))
}

/// Does nothing in a finaliser, or if `address` starts no block.
pub fn free(address: usize) {
    let Some(block) = Block::starting_at(address).filter(|_| !thread::cache_or_empty().is_finalizing()) else { return };
    // The caller may have no other pointer to it, and a collection may run before this thread has the lock.
    let block = Block { base: memory::held(address), ..block };
    let entry = page_of(address).entry();
    if entry.is_small() && !entry.is_mixed() && REUSE_AT_ONCE.load(Relaxed) {
        block.refuse_appends();
        if thread::cache_or_empty().take_back(entry.kind(), block.base) {
            return;
        }
    }
    if let Ok(mut heap) = heap::lock() {
        heap.free(Block { base: memory::held(block.base), ..block });
    }
}
