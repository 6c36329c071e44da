//! Files become the model.

pub mod counters;
pub mod remarks;
pub mod saved;
pub mod sources;

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

/// Without the byte-order mark and the carriage returns that an editor may have added.
fn text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
