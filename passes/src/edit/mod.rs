//! What transforms change IR with: their context, and the code that more than one of them builds.

mod allocation;
pub mod appender;
pub mod arrays;
pub mod capacity;
mod classes;
mod context;
pub mod counted_loop;
pub mod facts;
mod functions;
pub mod hashing;
pub mod materialize;
mod pin;
pub mod slots;
mod tables;

pub use context::{Cleanup, Config, Context, Shared, Stage};
pub use functions::replace_hook;
