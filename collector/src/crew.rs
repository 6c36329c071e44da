//! Marking on several threads.
//!
//! The collecting thread starts alone, and calls for help only when there is work to share. It then waits only for
//! helpers that have taken some, so one that is slow to wake delays nothing.

use crate::mark::Marker;
use crate::sys::lock::Lock;
use crate::sys::os;
use crate::sys::stack::Stack;
use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicU32, AtomicUsize};

/// Beyond this, marking waits for memory and not for processors.
const MOST_HELPERS: usize = 15;
/// Waking a helper costs about as much as scanning this many bytes.
const BYTES_ALONE: usize = 128 << 10;
/// How many bytes a thread scans between offers of work. A list has nothing worth sharing, so the offers grow rarer.
const BYTES_BETWEEN_OFFERS: core::ops::RangeInclusive<usize> = 8 << 10..=256 << 10;
const MOST_SPANS_MOVED: usize = 256;
/// About 50 microseconds.
const SPINS_BEFORE_SLEEP: u32 = 2000;

/// Work on offer. A helper that wakes late may lock it even outside a collection.
pub static POOL: Lock<Stack> = Lock::new(Stack::new());
/// The spans in the pool.
static POOLED: AtomicUsize = AtomicUsize::new(0);
/// The spans in the pool, and the threads that have work. Marking is done at 0.
static UNFINISHED: AtomicUsize = AtomicUsize::new(0);
static HELPERS: AtomicUsize = AtomicUsize::new(0);
static FOR_HELPERS: Signal = Signal::new();
static FOR_COLLECTOR: Signal = Signal::new();

struct Signal {
    count: AtomicU32,
    sleepers: AtomicU32,
}

impl Signal {
    const fn new() -> Self {
        Self { count: AtomicU32::new(0), sleepers: AtomicU32::new(0) }
    }

    fn wait_until(&self, is_ready: impl Fn() -> bool) {
        for _ in 0..SPINS_BEFORE_SLEEP {
            if is_ready() {
                return;
            }
            core::hint::spin_loop();
        }
        self.sleepers.fetch_add(1, SeqCst);
        while let count = self.count.load(SeqCst)
            && !is_ready()
        {
            os::wait(&self.count, count);
        }
        self.sleepers.fetch_sub(1, Relaxed);
    }

    fn raise(&self, threads: usize) {
        self.count.fetch_add(1, SeqCst);
        if self.sleepers.load(SeqCst) > 0 {
            os::wake(&self.count, threads);
        }
    }
}

/// Starts helpers until there are `wanted`, or one for each other processor. It calls `malloc`.
pub fn hire(wanted: usize) {
    let wanted = wanted.min(MOST_HELPERS);
    if HELPERS.load(Relaxed) < wanted {
        let missing = wanted.min(os::processors() - 1).saturating_sub(HELPERS.load(Relaxed));
        HELPERS.fetch_add((0..missing).take_while(|_| os::spawn(help)).count(), Relaxed);
    }
}

/// A child of `fork` has none of its parent's threads.
pub fn forget_helpers() {
    HELPERS.store(0, Relaxed);
    FOR_HELPERS.sleepers.store(0, Relaxed);
}

extern "C" fn help(_: *mut c_void) -> *mut c_void {
    let mut stack = Stack::new().grown();
    // Without a stack it could take nothing, and would spin.
    while stack.capacity() > 0 {
        FOR_HELPERS.wait_until(|| POOLED.load(SeqCst) > 0);
        if take(&mut stack) {
            work(&mut stack);
            stack.shrink();
        }
    }
    core::ptr::null_mut()
}

/// Moves some of the pool to an empty stack.
fn take(stack: &mut Stack) -> bool {
    let mut pool = POOL.lock();
    let share = pool.len().div_ceil(HELPERS.load(Relaxed).max(1)).min(MOST_SPANS_MOVED);
    let moved = pool.give(share, stack);
    if moved > 0 {
        POOLED.store(pool.len(), SeqCst);
        UNFINISHED.fetch_sub(moved - 1, Relaxed);
    }
    moved > 0
}

fn offer(stack: &mut Stack) {
    let mut pool = POOL.lock();
    let moved = stack.give((stack.len() / 2).min(MOST_SPANS_MOVED), &mut pool);
    UNFINISHED.fetch_add(moved, Release);
    POOLED.store(pool.len(), SeqCst);
    drop(pool);
    FOR_HELPERS.raise(moved);
    FOR_COLLECTOR.raise(1);
}

/// Empties the stack of a thread that `UNFINISHED` counts.
fn work(stack: &mut Stack) {
    let mut budget = *BYTES_BETWEEN_OFFERS.start();
    while !Marker::<true>::drain(stack, budget) {
        let someone_is_idle = POOLED.load(Relaxed) == 0 && UNFINISHED.load(Relaxed) <= HELPERS.load(Relaxed);
        if someone_is_idle && stack.len() > 1 {
            offer(stack);
            budget = (2 * budget).min(*BYTES_BETWEEN_OFFERS.end());
        }
    }
    if UNFINISHED.fetch_sub(1, SeqCst) == 1 {
        FOR_COLLECTOR.raise(1);
    }
}

/// Marks everything that `stack` leads to.
pub fn finish(stack: &mut Stack) {
    loop {
        if Marker::<false>::drain(stack, BYTES_ALONE) {
            return;
        }
        if stack.len() > 1 && HELPERS.load(Relaxed) > 0 {
            break;
        }
    }
    UNFINISHED.store(1, Relaxed);
    offer(stack);
    work(stack);
    while UNFINISHED.load(Acquire) > 0 {
        FOR_COLLECTOR.wait_until(|| POOLED.load(SeqCst) > 0 || UNFINISHED.load(SeqCst) == 0);
        if take(stack) {
            work(stack);
        }
    }
}
