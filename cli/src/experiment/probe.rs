//! Compiles the probe with the user's own ldc2, since it depends on that druntime.

use crate::{cache, tools};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The first alone counts totals, which costs the program no time. The others take samples.
const SOURCES: [(&str, &str); 3] = [
    ("record.d", include_str!("../../probe/record.d")),
    ("allocations.d", include_str!("../../probe/allocations.d")),
    ("ticks.d", include_str!("../../probe/ticks.d")),
];
const OBJECT: &str = "probe.o";

pub fn object(ldc: &Path, samples: bool) -> Result<PathBuf> {
    let sources = if samples { &SOURCES[..] } else { &SOURCES[..1] };
    let folder = cache::folder("probe", (sources, ldc.canonicalize()?, tools::version(ldc)?), |folder| {
        sources.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        let mut command = Command::new(ldc);
        command.args(["-O2", "-release", "-c", "--singleobj", "--relocation-model=pic", "-of", OBJECT]);
        tools::output(command.args(sources.iter().map(|(name, _)| name)).current_dir(folder)).map(drop)
    });
    Ok(folder.context("cannot compile the probe that measures the program")?.join(OBJECT))
}
