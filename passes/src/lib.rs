//! The passes of drtopt, in layers. Each imports only those before it: `limits`, `ir`, `runtime`, `analysis`, `edit`,
//! `transform`, `lower`, `driver`. docs/architecture.md says what each is for.

#![forbid(unsafe_code)]

mod analysis;
mod driver;
mod edit;
mod ir;
mod limits;
mod lower;
mod runtime;
mod transform;

pub use driver::{Ledger, Options, Settings, Task, add_second_caller, drop_second_caller, prepare_merged_program, run};
pub use edit::Stage;
pub use transform::normalize::receivers::record_receivers;
