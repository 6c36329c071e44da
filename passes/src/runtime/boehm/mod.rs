//! The Boehm collector.

pub const DESCRIPTION: &str = include_str!("boehm.toml");

/// It runs finalisers, but never two of them inside each other.
pub fn is_own_function(name: &str) -> bool {
    name.starts_with("GC_") && !["GC_call_with", "GC_do_blocking"].iter().any(|start| name.starts_with(start))
}
