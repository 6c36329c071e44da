//! What is true of a module. Nothing here changes it.

pub mod aliases;
pub mod arrays;
pub mod call_graph;
pub mod escape;
pub mod facts;
pub mod garbage;
pub mod liveness;
pub mod repeats;
pub mod retention;
pub mod stack;
pub mod survey;
pub mod temporary;
pub mod vtables;
