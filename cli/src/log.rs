//! Reads the file that the plugin's option `log` writes.

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Counts from 1 in each module.
    pub index: u64,
    pub module: String,
    pub rewrite: String,
    pub place: String,
    pub function: String,
}

fn entry(line: &str) -> Option<Entry> {
    let [index, module, rewrite, place, function] =
        line.split('\t').map(String::from).collect::<Vec<_>>().try_into().ok()?;
    Some(Entry { index: index.parse().ok()?, module, rewrite, place, function })
}

/// There is no file if the plugin never ran.
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let bytes = if path.exists() { fs::read(path)? } else { Vec::new() };
    let read_line = |line| entry(line).with_context(|| format!("the plugin's log has the malformed line `{line}`"));
    String::from_utf8_lossy(&bytes).lines().map(read_line).collect()
}
