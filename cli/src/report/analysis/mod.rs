//! A profile's remarks and stacks become ranked sites.

mod charge;
pub mod selection;
pub mod sites;
pub mod summary;
