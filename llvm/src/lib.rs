//! Handles over the LLVM of the host process. Nothing here knows of D.
//!
//! A handle is a copyable pointer into a module that the host owns, valid for one run of a pass and until its
//! object is erased. Methods that need a certain kind of value check the kind and panic on another one.

mod analyses;
mod attributes;
mod basic_block;
mod bridge;
mod builder;
mod call;
mod diagnostics;
mod function;
mod linking;
mod module;
pub mod pipeline;
mod types;
mod value;

pub use analyses::{Analyses, Loop};
pub use attributes::Place;
pub use basic_block::BasicBlock;
pub use builder::{Builder, Compare};
pub use call::Call;
pub use diagnostics::{Location, Remark};
pub use function::{Function, Linkage};
pub use module::Module;
pub use types::{Type, TypeKind};
pub use value::{Opcode, Value};
