//! System calls.
//!
//! Invariant: a range that is given to `unmap` or `release` was mapped by `map_at`, and holds nothing that is live.

use core::ffi::{c_int, c_void};
use core::ops::Range;
use core::{mem, ptr};

/// Runs `call` without changing `errno`, which a program may read after an allocation.
fn keeping_errno<T>(call: impl FnOnce() -> T) -> T {
    let errno = unsafe { libc::__errno_location() };
    let before = unsafe { *errno };
    let result = call();
    unsafe { *errno = before };
    result
}

fn mmap(address: usize, size: usize, flags: c_int) -> Option<usize> {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | flags);
    let mapped = keeping_errno(|| unsafe { libc::mmap(address as *mut c_void, size, access, flags, -1, 0) });
    (mapped != libc::MAP_FAILED).then_some(mapped as usize)
}

pub fn map_anywhere(size: usize) -> Option<usize> {
    mmap(0, size, 0)
}

/// Maps zeros at exactly `range`, unless something else is there.
pub fn map_at(range: Range<usize>) -> bool {
    let mapped = mmap(range.start, range.len(), libc::MAP_FIXED_NOREPLACE);
    // Kernels before 4.17 take the address as a hint.
    if let Some(elsewhere) = mapped.filter(|&address| address != range.start) {
        unmap(elsewhere..elsewhere + range.len());
    }
    mapped == Some(range.start)
}

pub fn unmap(range: Range<usize>) {
    unsafe { libc::munmap(range.start as *mut c_void, range.len()) };
}

fn advise(range: Range<usize>, advice: c_int) {
    if !range.is_empty() {
        keeping_errno(|| unsafe { libc::madvise(range.start as *mut c_void, range.len(), advice) });
    }
}

/// Gives the memory back to the system, and keeps the addresses.
pub fn release(range: Range<usize>) {
    advise(range, libc::MADV_DONTNEED);
}

pub fn prefer_huge_pages(range: Range<usize>) {
    advise(range, libc::MADV_HUGEPAGE);
}

pub fn nanoseconds() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

/// How many processors this thread may run on.
pub fn processors() -> usize {
    unsafe {
        let mut set = mem::zeroed();
        keeping_errno(|| libc::sched_getaffinity(0, size_of::<libc::cpu_set_t>(), &mut set));
        libc::CPU_COUNT(&set).max(1) as usize
    }
}

pub fn yield_now() {
    unsafe { libc::sched_yield() };
}

/// Sleeps while `word` is `expected`. It may return early. Unlike a condition variable, it has no state to repair
/// after a `fork`, and is no cancellation point.
pub fn wait(word: &core::sync::atomic::AtomicU32, expected: u32) {
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    keeping_errno(|| unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, expected, 0usize) });
}

pub fn wake(word: &core::sync::atomic::AtomicU32, threads: usize) {
    let operation = libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG;
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, threads as c_int) };
}

/// Starts a thread that druntime does not know, and that takes none of the program's signals.
pub fn spawn(body: extern "C" fn(*mut c_void) -> *mut c_void) -> bool {
    keeping_errno(|| unsafe {
        let (mut all, mut before, mut thread) = (mem::zeroed(), mem::zeroed(), 0);
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let started = libc::pthread_create(&mut thread, ptr::null(), body, ptr::null_mut()) == 0;
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        started && libc::pthread_detach(thread) == 0
    })
}
