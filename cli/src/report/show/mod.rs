//! A report becomes text, a page or a pprof profile.

pub mod advice;
mod flame;
pub mod html;
mod names;
pub mod pprof;
pub mod table;
pub mod text;
pub mod wording;
