//! The functions that the D class and the inline paths call. The 1 in each name is the version of the ABI.
//!
//! A function that returns an address returns a `Failure` as 1, 2 or 3. One that returns a status returns 0 or a
//! `Failure`. Invariant: none is called before `drtopt_gc1_start` has succeeded, but for those that say so.

use crate::block::Block;
use crate::collect::{PROFILE, Profile};
use crate::heap::{self, HEAP, Heap};
use crate::kind::{Attrs, Kind};
use crate::pace::Settings;
use crate::page::PAGE;
use crate::roots::{Addresses, ROOTS, Roots};
use crate::sys::host::{self, Host, Sampler};
use crate::sys::thread;
use crate::{Result, allocate, arrays};
use core::ffi::c_void;
use core::sync::atomic::Ordering::Relaxed;

/// `core.memory.GC.BlkInfo`.
#[repr(C)]
#[derive(Default)]
struct BlockInfo {
    base: usize,
    size: usize,
    /// With the padding after it, which D compares too.
    attrs: u64,
}

impl From<Block> for BlockInfo {
    fn from(block: Block) -> Self {
        Self { base: block.base, size: block.size, attrs: block.attrs.bits().into() }
    }
}

/// A D slice.
#[repr(C)]
#[derive(Default)]
struct Slice {
    length: usize,
    start: usize,
}

fn address(result: Result<usize>) -> usize {
    result.unwrap_or_else(|failure| failure as usize)
}

fn status(action: impl FnOnce(&mut Heap) -> Result<()>) -> usize {
    address(heap::lock().and_then(|mut heap| action(&mut heap)).map(|()| 0))
}

fn infallible(action: impl FnOnce(&mut Heap)) -> usize {
    address(heap::lock().map(|mut heap| action(&mut heap)).map(|()| 0))
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_start(host: &'static Host, settings: &Settings) -> bool {
    allocate::REUSE_AT_ONCE.store(!settings.poison, Relaxed);
    HEAP.lock().start(host, *settings)
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_malloc(size: usize, attrs: u32, type_info: usize) -> usize {
    #[inline(never)]
    extern "C" fn slowly(size: usize, attrs: u32, type_info: usize) -> usize {
        address(allocate::malloc(size, Attrs::from_d(attrs), type_info))
    }
    allocate::malloc_from_run(size, Attrs::from_d(attrs)).unwrap_or_else(|| slowly(size, attrs, type_info))
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_calloc(size: usize, attrs: u32, type_info: usize) -> usize {
    address(allocate::calloc(size, Attrs::from_d(attrs), type_info))
}

/// `size` is not 0.
#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_qalloc(size: usize, attrs: u32) -> Slice {
    let attrs = Attrs::from_d(attrs);
    match allocate::from_run(size, attrs).map_or_else(|| allocate::bare(size, attrs), Ok) {
        Ok(block) => Slice { length: block.size, start: block.base },
        Err(failure) => Slice { length: 0, start: failure as usize },
    }
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_realloc(block: usize, size: usize, attrs: u32) -> usize {
    address(allocate::realloc(block, size, (attrs != 0).then(|| Attrs::from_d(attrs))))
}

/// Returns the new size, or 0. As in druntime, `start` may be anywhere in the block's first page.
#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_extend(start: usize, least: usize, most: usize) -> usize {
    let block = Block::holding(start).filter(|block| !block.is_small() && start - block.base < PAGE);
    block.and_then(|block| allocate::extend(block, least, most)).map_or(0, |block| block.size)
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_free(block: usize) {
    allocate::free(block);
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_query(address: usize) -> BlockInfo {
    Block::holding(address).map(BlockInfo::from).unwrap_or_default()
}

/// Leaves the attributes that the block had in `before`.
#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_change_attrs(block: usize, set: u32, clear: u32, before: &mut u32) -> usize {
    infallible(|heap| {
        if let Some(block) = Block::starting_at(block) {
            *before = block.attrs.bits().into();
            heap.set_attrs(block, (block.attrs | Attrs::from_d(set)) - Attrs::from_d(clear));
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_array_used(address: usize) -> Slice {
    arrays::used(address).map(|(start, length)| Slice { length, start }).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_array_expand(slice: Slice, new_length: usize, atomic: bool) -> bool {
    arrays::expand(slice.start, slice.length, new_length, atomic)
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_array_shrink(slice: Slice, old_length: usize, atomic: bool) -> bool {
    arrays::shrink(slice.start, slice.length, old_length, atomic)
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_array_reserve(slice: Slice, request: usize) -> usize {
    arrays::reserve(slice.start, slice.length, request).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_set_enabled(enabled: bool) -> usize {
    infallible(|heap| heap.disabled = heap.disabled.saturating_add_signed(if enabled { -1 } else { 1 }))
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_collect() -> usize {
    status(Heap::collect)
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_minimize() -> usize {
    infallible(Heap::minimize)
}

/// Returns a multiple of the page size, or a `Failure`.
#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_reserve(size: usize) -> usize {
    address(heap::lock().map(|mut heap| heap.reserve(size)))
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_run_finalizers(code: Slice) -> usize {
    status(|heap| heap.run_finalizers(code.start, code.length))
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_in_finalizer() -> bool {
    thread::cache_or_empty().is_finalizing()
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_sizes(used: &mut usize, free: &mut usize) -> usize {
    infallible(|heap| {
        *used = heap.used_bytes();
        *free = heap.mapped_bytes() - *used;
    })
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_allocated_in_thread() -> usize {
    thread::cache_or_empty().allocated_bytes()
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_profile() -> &'static Profile {
    &PROFILE
}

/// Lets a profiler see every allocation. It may be called at any time, and returns whether the collector is in use.
#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_set_sampler(sampler: Sampler) -> bool {
    let has_started = HEAP.lock().mapped_bytes() > 0 || thread::cache().is_some();
    if has_started {
        host::set_sampler(sampler);
        Kind::all().for_each(|kind| thread::cache().into_iter().for_each(|cache| cache.pause_after(kind, 0)));
    }
    has_started
}

fn chosen(roots: &mut Roots, ranges: bool) -> &mut Addresses {
    if ranges { &mut roots.ranges } else { &mut roots.pointers }
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_add_root(is_range: bool, start: usize, end: usize) -> usize {
    address(chosen(&mut ROOTS.lock(), is_range).add(start, end).then_some(0).ok_or(crate::Failure::OutOfMemory))
}

#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_remove_root(is_range: bool, start: usize) {
    chosen(&mut ROOTS.lock(), is_range).remove(start);
}

/// Stops at the first visit that does not return 0, and returns that.
#[unsafe(no_mangle)]
extern "C" fn drtopt_gc1_each_root(
    ranges: bool,
    visit: extern "C" fn(context: *mut c_void, start: usize, end: usize) -> i32,
    context: *mut c_void,
) -> i32 {
    let mut roots = ROOTS.lock();
    chosen(&mut roots, ranges).iter().map(|(start, end)| visit(context, start, end)).find(|&it| it != 0).unwrap_or(0)
}
