//! dub gets a compiler that is a script for `drtopt ldc2`.
//!
//! DFLAGS would not do: dub splits it at spaces and lets it replace the default build type, and it cannot follow
//! a `-flto` in a recipe. The script's path is part of dub's cache key.

use super::{Switches, joined};
use crate::{cache, tools};
use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

const REMARKS_FOLDER: &str = "drtopt-remarks";

pub fn end_of_options(arguments: &[OsString]) -> usize {
    arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len())
}

/// Removes the user's `--compiler`, since the script calls it.
fn take_compiler(arguments: &mut Vec<OsString>) -> Option<OsString> {
    let options = &arguments[..end_of_options(arguments)];
    if let Some(at) = options.windows(2).position(|pair| pair[0] == "--compiler") {
        return arguments.drain(at..at + 2).next_back();
    }
    let at = options.iter().position(|option| option.as_bytes().starts_with(b"--compiler="))?;
    Some(OsStr::from_bytes(&arguments.remove(at).as_bytes()["--compiler=".len()..]).into())
}

/// The ldc2 that the script calls.
pub fn compiler(chosen: Option<OsString>) -> Result<PathBuf> {
    let name = chosen.or_else(|| env::var_os("DC").filter(|name| !name.is_empty())).unwrap_or("ldc2".into());
    let is_ldc = Path::new(&name).file_name().is_some_and(|file| file.to_string_lossy().contains("ldc"));
    ensure!(is_ldc, "the plugin needs ldc2, but --compiler or DC names {}", name.display());
    tools::find(&name)
        .with_context(|| format!("there is no program {}; install LDC, or use --compiler", name.display()))
}

pub fn script(plugin: &Path, arguments: &mut Vec<OsString>, switches: &Switches) -> Result<PathBuf> {
    let ldc = compiler(take_compiler(arguments))?;
    let mut words = vec![env::current_exe()?.into(), joined("--program=", ldc), "--optimize-link".into()];
    if switches.phobos {
        words.push("--phobos".into());
    }
    if switches.remarks {
        words.extend(["--remarks".into(), joined("--link-output-in=", path::absolute(REMARKS_FOLDER)?)]);
    }
    let command = shlex::bytes::try_join(words.iter().map(|word| word.as_bytes()))?;
    let script = [b"#!/bin/sh\nexec ", &command[..], b" ldc2 \"$@\"\n"].concat();
    let folder = cache::folder("dub", (&script, plugin), |folder| {
        fs::write(folder.join("ldc2"), &script)?;
        Ok(fs::set_permissions(folder.join("ldc2"), fs::Permissions::from_mode(0o755))?)
    })?;
    Ok(folder.join("ldc2"))
}
