//! Everything that the compiler cannot check. Each module states what its callers must keep true.

pub mod host;
pub mod lock;
pub mod memory;
pub mod os;
#[cfg(panic = "abort")]
mod runtime;
pub mod stack;
pub mod tables;
pub mod thread;
