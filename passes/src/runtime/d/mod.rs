//! druntime and Phobos: their names, layouts and size classes.

pub mod appender;
pub mod arrays;
pub mod blocks;
pub mod classes;
pub mod collector;
pub mod hash;
pub mod hooks;
pub mod library;
pub mod mangle;
pub mod names;
pub mod tables;
pub mod text;
pub mod typeinfo;
pub mod version;

pub const DESCRIPTION: &str = include_str!("d.toml");
