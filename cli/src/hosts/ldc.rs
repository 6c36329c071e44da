//! ldc2's flags.

use super::{Given, Switches, joined, lld, phobos};
use crate::tools;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path};

/// `-ofFILE`, `-of=FILE` or `-of FILE`, and the same for `-od`.
fn path_of<'a>(given: &'a Given, name: &str) -> Option<&'a str> {
    given.value(name).or_else(|| given.flags().rev().find_map(|flag| flag.strip_prefix(name)))
}

/// ldc2 writes remarks beside the object files, which are in or under the folder of the output.
fn link_output(output: &Path, folder: &Path) -> Result<()> {
    let link = folder.join(output.file_stem().context("-of names no file")?);
    fs::create_dir_all(folder)?;
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    Ok(std::os::unix::fs::symlink(path::absolute(output)?.with_file_name(""), link)?)
}

pub fn flags(ldc: &Path, plugin: &Path, given: &Given, switches: &Switches) -> Result<Vec<OsString>> {
    let mut flags = vec![joined("--plugin=", plugin)];
    if switches.remarks {
        flags.extend(["--gline-tables-only", "--fsave-optimization-record"].map(OsString::from));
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
    let Some(lto) = given.lto().or(switches.phobos.then_some("thin")) else { return Ok(flags) };
    if given.lto().is_none() {
        flags.push("-flto=thin".into());
    }
    if given.has_any(&["c", "o-", "lib", "version", "help"]) {
        return Ok(flags);
    }
    let chosen = given.value("linker");
    if lld::is_usable(chosen) {
        if chosen.is_none_or(|linker| linker == "lld") {
            flags.extend(["--linker=lld".into(), joined("-Xcc=-B", tools::matching_lld(ldc)?.with_file_name(""))]);
        }
        if switches.optimize_link && !given.flags().any(|flag| flag.starts_with('O')) {
            flags.push("-L--plugin-opt=O3".into());
        }
        let remarks_for = switches.remarks.then(|| path_of(given, "of").unwrap_or("a"));
        flags.extend(lld::flags(plugin, remarks_for).iter().map(|flag| joined("-L", flag)));
    }
    if switches.phobos {
        // It comes before the usual Phobos, which still supplies zlib and whatever else is not written in D.
        flags.push(joined("-L", phobos::library(ldc, plugin, lto, given, switches.remarks)?));
        flags.push("-link-defaultlib-shared=false".into());
    }
    Ok(flags)
}
