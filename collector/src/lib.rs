//! A conservative, non-moving, mark-and-sweep collector for D. `d/drtopt_gc.d` joins it to druntime.
//!
//! ```text
//!  origin                                      middle
//!  | tables |  unmapped  <- small pages grow   |   large blocks grow ->  unmapped
//!                           one size class and     whole pages,
//!                           one set of attributes  extended in place
//!                           to a page
//! ```
//!
//! Every page has one word in a flat table, so a block is found from any pointer with no lock (`block`).
//! Each thread bumps a cursor through a run of free blocks (`cache`), and claims pages a batch at a time (`heap`).
//!
//! # Invariants
//!
//! - A thread can be suspended at any instruction of a bump. So a collection never changes another thread's cursors:
//!   it marks what is left of each run, without scanning it.
//! - Everything else that changes the heap holds the heap's lock or the thread's cache lock. A collection holds them
//!   all, until it has swept. The order is heap, caches, roots.
//! - Outside a collection no mark is set.
//! - A small block that is scanned or finalised is zero when it is handed out.
//! - Dead blocks stay as they were until the last finaliser of the collection has returned.
//! - Nothing calls `malloc` while threads are stopped.
//! - No static holds an address within the heap, since druntime scans statics.
//!
//! `unsafe` is confined to `sys` and `exports`.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![cfg_attr(panic = "abort", no_std)]
#![deny(unsafe_code)]

extern crate alloc;

mod allocate;
mod arrays;
mod block;
mod cache;
mod collect;
mod crew;
#[allow(unsafe_code)]
mod exports;
mod heap;
mod kind;
mod mark;
mod pace;
mod page;
mod region;
mod roots;
mod sweep;
#[allow(unsafe_code)]
mod sys;

/// Why a call did not do its work. The D class throws for each.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Failure {
    OutOfMemory = 1,
    InFinalizer = 2,
    FinalizerThrew = 3,
}

type Result<T> = core::result::Result<T, Failure>;
