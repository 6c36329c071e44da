//! What `compare` and `profile` share: builds the user's program in a scratch folder, with a probe, and runs it.

mod build;
mod probe;
mod record;
mod subject;
mod supervisor;

pub use build::{Build, Outcome, Variant};
pub use record::Entry;
pub use subject::Subject;
pub use supervisor::Supervisor;
