//! What Rust needs when it has no standard library.

use core::alloc::{GlobalAlloc, Layout};

struct Malloc;

// SAFETY: `malloc` aligns to 16 bytes, and larger alignments are refused.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() > 16 { core::ptr::null_mut() } else { unsafe { libc::malloc(layout.size()).cast() } }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { libc::free(block.cast()) }
    }
}

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    let message = "drtopt: the collector's state is corrupt; --DRT-gcopt=gc:conservative runs without it\n";
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::abort()
    }
}
