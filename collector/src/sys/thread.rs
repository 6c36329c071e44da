//! The calling thread's cache, and the hooks for a thread's end and for `fork`.
//!
//! Invariant: the thread-local `drtopt_gc1_cursors` always points to a `Cache` that lives for ever. It is addressed
//! from the thread pointer, so the collector can be linked only into an executable.

use crate::cache::Cache;
use crate::crew::{self, POOL};
use crate::heap::HEAP;
use crate::roots::ROOTS;
use core::arch::{asm, global_asm};
use core::ffi::c_void;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;
use core::{mem, ptr};

/// Stands in until a thread first allocates. Its cursors stay empty.
static NO_CACHE: Cache = Cache::new();
static EXIT_KEY: AtomicU32 = AtomicU32::new(0);

// Stable Rust has no thread-local without its standard library.
global_asm!(
    ".pushsection .tdata.drtopt_gc1_cursors,\"awT\",@progbits",
    ".globl drtopt_gc1_cursors",
    ".type drtopt_gc1_cursors,@object",
    ".size drtopt_gc1_cursors,8",
    ".balign 8",
    "drtopt_gc1_cursors: .quad {}",
    ".popsection",
    sym NO_CACHE
);

/// The thread's cache, or one that is always empty.
#[inline]
pub fn cache_or_empty() -> &'static Cache {
    let cache: *const Cache;
    unsafe {
        asm!("mov {}, fs:[drtopt_gc1_cursors@tpoff]", out(reg) cache, options(nostack, preserves_flags, readonly));
        &*cache
    }
}

#[inline]
pub fn cache() -> Option<&'static Cache> {
    Some(cache_or_empty()).filter(|&cache| !ptr::eq(cache, &NO_CACHE))
}

fn point_to(cache: &'static Cache) {
    unsafe { asm!("mov fs:[drtopt_gc1_cursors@tpoff], {}", in(reg) cache, options(nostack, preserves_flags)) };
}

pub fn adopt(cache: &'static Cache) {
    point_to(cache);
    unsafe { libc::pthread_setspecific(EXIT_KEY.load(Relaxed), ptr::from_ref(cache).cast()) };
}

pub fn install_hooks() -> bool {
    unsafe {
        libc::pthread_key_create(EXIT_KEY.as_ptr(), Some(on_exit)) == 0
            && libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_child)) == 0
    }
}

/// druntime's own hook is not called for threads that it did not start.
unsafe extern "C" fn on_exit(_: *mut c_void) {
    if let Some(cache) = cache() {
        HEAP.lock().retire(cache);
        point_to(&NO_CACHE);
    }
}

// A thread that forks in a finaliser has the locks already.

unsafe extern "C" fn before_fork() {
    if !cache_or_empty().is_finalizing() {
        let heap = HEAP.lock();
        heap.caches.iter().for_each(|cache| cache.lock());
        mem::forget((heap, ROOTS.lock(), POOL.lock()));
    }
}

unsafe extern "C" fn after_fork() {
    if !cache_or_empty().is_finalizing() {
        let (heap, _roots, _pool) = unsafe { (HEAP.recover_guard(), ROOTS.recover_guard(), POOL.recover_guard()) };
        heap.caches.iter().for_each(|cache| cache.unlock());
    }
}

unsafe extern "C" fn in_child() {
    crew::forget_helpers();
    unsafe { after_fork() };
}
