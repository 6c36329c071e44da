//! The contents of blocks and roots.
//!
//! Invariant: every address lies in a block of the heap or in a range that the program gave as a root, and is aligned
//! for what is read there, unless the name says otherwise.

use core::arch::asm;
use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicUsize};

#[inline]
pub fn byte(address: usize) -> &'static AtomicU8 {
    unsafe { AtomicU8::from_ptr(address as *mut u8) }
}

#[inline]
pub fn short(address: usize) -> &'static AtomicU16 {
    unsafe { AtomicU16::from_ptr(address as *mut u16) }
}

#[inline]
pub fn word(address: usize) -> &'static AtomicUsize {
    unsafe { AtomicUsize::from_ptr(address as *mut usize) }
}

/// Reads a word that may be read-only or uninitialised.
#[inline]
pub fn peek(address: usize) -> usize {
    unsafe { (address as *const usize).read_volatile() }
}

#[inline]
pub fn peek_unaligned(address: usize) -> usize {
    unsafe { (address as *const usize).read_unaligned() }
}

#[inline]
pub fn fill(address: usize, size: usize, value: u8) {
    unsafe { (address as *mut u8).write_bytes(value, size) }
}

/// The two blocks differ.
pub fn copy(from: usize, to: usize, size: usize) {
    unsafe { (to as *mut u8).copy_from_nonoverlapping(from as *const u8, size) }
}

#[inline]
pub fn prefetch(address: usize) {
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
}

/// Returns `address`, as a value that the compiler cannot work out again. So it stays in a register or on the stack,
/// where a collection finds it, from here to its last use.
#[inline]
pub fn held(mut address: usize) -> usize {
    unsafe { asm!("/* {} */", inout(reg) address, options(nostack, preserves_flags)) };
    address
}

/// Processors that lack the instruction ignore it.
#[inline]
pub fn prefetch_for_writing(address: usize) {
    unsafe { asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, readonly)) }
}
