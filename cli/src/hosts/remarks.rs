//! Has ldc2 save remarks, and keeps those of a dub build where `drtopt report` looks.

use super::ldc::path_of;
use super::{Given, Reach, Switches, joined};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path};
use walkdir::WalkDir;

/// ldc2 writes remarks beside the object files, which are in or under the folder of the output.
fn link_output(output: &Path, folder: &Path) -> Result<()> {
    let link = folder.join(output.file_stem().context("-of names no file")?);
    fs::create_dir_all(folder)?;
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    Ok(std::os::unix::fs::symlink(path::absolute(output)?.with_file_name(""), link)?)
}

/// Removes the links of an earlier build, and the remarks behind them, since dub uses those folders again.
pub fn clear_links(folder: &Path) -> Result<()> {
    for link in fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.path().is_symlink()) {
        for file in WalkDir::new(link.path()).into_iter().flatten() {
            let name = file.file_name().to_string_lossy();
            if name.contains(".opt.") && name.ends_with(".yaml") {
                fs::remove_file(file.path())?;
            }
        }
        fs::remove_file(link.path())?;
    }
    Ok(())
}

pub fn flags(given: &Given, switches: &Switches, reach: Reach) -> Result<Vec<OsString>> {
    let mut flags = Vec::new();
    if switches.remarks {
        flags.extend((!given.has_any(&["g", "gc"])).then(|| "--gline-tables-only".into()));
        // Only the link has anything to say of a whole program.
        flags.extend((reach != Reach::Program).then(|| "--fsave-optimization-record".into()));
        // ldc2 opens the remark file before it makes the object's folder, and crashes if that is missing.
        let beside_output = path_of(given, "of").and_then(|output| Path::new(output).parent());
        for folder in path_of(given, "od").map(Path::new).into_iter().chain(beside_output) {
            fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
    }
    if let Some((folder, output)) = switches.link_output_in.as_ref().zip(path_of(given, "of")) {
        link_output(output.as_ref(), folder).with_context(|| format!("cannot link remarks in {}", folder.display()))?;
        // Otherwise a library's objects go in a temporary folder.
        if given.has_any(&["lib"]) && path_of(given, "od").is_none() {
            flags.push(joined("-od=", Path::new(output).with_file_name(".")));
        }
    }
    Ok(flags)
}
