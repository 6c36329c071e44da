//! What the D class does for the collector: druntime knows the threads and the finalisers.
//!
//! Invariant: none of these functions unwinds.

use super::stack::Span;
use crate::block::Block;
use core::ffi::c_void;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

type Visit = extern "C" fn(context: *mut c_void, start: usize, end: usize);

#[repr(C)]
pub struct Host {
    knows_this_thread: extern "C" fn() -> bool,
    suspend_threads: extern "C" fn(),
    resume_threads: extern "C" fn(),
    scan_threads: extern "C" fn(Visit, context: *mut c_void),
    finalize: extern "C" fn(start: usize, size: usize, attrs: u32, type_info: usize) -> bool,
    has_finalizer_in: extern "C" fn(start: usize, size: usize, type_info: usize, code: usize, length: usize) -> bool,
}

impl Host {
    pub fn knows_this_thread(&self) -> bool {
        (self.knows_this_thread)()
    }

    pub fn suspend_threads(&self) {
        (self.suspend_threads)();
    }

    pub fn resume_threads(&self) {
        (self.resume_threads)();
    }

    /// Visits the stacks, registers and thread-locals. A span is valid only during its visit.
    pub fn scan_threads<F: FnMut(Span)>(&self, mut visit: F) {
        extern "C" fn forward<F: FnMut(Span)>(context: *mut c_void, start: usize, end: usize) {
            unsafe { (*context.cast::<F>())(Span { start, end }) }
        }
        (self.scan_threads)(forward::<F>, (&raw mut visit).cast());
    }

    /// Returns false if the finaliser threw.
    pub fn finalize(&self, block: Block) -> bool {
        let (start, size) = block.contents();
        (self.finalize)(start, size, block.attrs.bits().into(), block.type_info())
    }

    pub fn has_finalizer_in(&self, block: Block, code: usize, length: usize) -> bool {
        (self.has_finalizer_in)(block.base, block.size, block.type_info(), code, length)
    }
}

/// A profiler. It is told of a run of `blocks` blocks, one of which is being allocated, and returns how many to hand
/// out before it is told again. It is called on the allocating thread, with no lock held, and does not allocate.
pub type Sampler = extern "C" fn(block_size: usize, blocks: usize) -> usize;

/// Null, or a `Sampler`.
static SAMPLER: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());

pub fn set_sampler(sampler: Sampler) {
    SAMPLER.store(sampler as *mut (), Release);
}

pub fn is_sampling() -> bool {
    !SAMPLER.load(Acquire).is_null()
}

pub fn sample(block_size: usize, blocks: usize) -> usize {
    let sampler = unsafe { core::mem::transmute::<*mut (), Option<Sampler>>(SAMPLER.load(Acquire)) };
    sampler.map_or(blocks, |sampler| sampler(block_size, blocks).clamp(1, blocks))
}
