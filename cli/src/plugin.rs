//! Gives the plugin a path that changes whenever its results may.
//!
//! The caches of ldc2, lld and dub look at flags, but not at the plugin's bytes, DRTOPT or a runtime file.

use crate::cache;
use anyhow::Result;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

const LOADER: &str = "libdrtopt.so";
pub const OPTIONS: &str = "DRTOPT";

type Libraries = BTreeMap<String, Cow<'static, [u8]>>;

#[cfg(feature = "embed")]
fn libraries() -> Result<Libraries> {
    static EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
    Ok(EMBEDDED.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect())
}

#[cfg(not(feature = "embed"))]
fn libraries() -> Result<Libraries> {
    let folder = env::current_exe()?.with_file_name("../lib");
    anyhow::ensure!(
        folder.join(LOADER).exists(),
        "there is no plugin at {}; keep the folders bin and lib together, and link to the command instead of copying it",
        folder.join(LOADER).display()
    );
    let mut libraries = Libraries::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.contains("drtopt") && !name.ends_with(".new") && entry.path().is_file() {
            libraries.insert(name, fs::read(entry.path())?.into());
        }
    }
    Ok(libraries)
}

/// The user's options, followed by `more`.
pub fn options_with(more: &str) -> OsString {
    let mut options = env::var_os(OPTIONS).unwrap_or_default();
    options.push(format!(";{more}"));
    options
}

/// Whether the user's options ask for check mode.
pub fn checks() -> bool {
    options_with("").to_string_lossy().split(';').any(|option| option.trim() == "check")
}

/// The contents of the files that `runtime=` names. The plugin reports those that cannot be read.
fn runtime_files(options: &str) -> Vec<Option<Vec<u8>>> {
    let pairs = options.split(';').filter_map(|option| option.split_once('='));
    pairs.filter(|(key, _)| key.trim() == "runtime").map(|(_, path)| fs::read(path.trim()).ok()).collect()
}

/// `arguments` are the host's, which may hold more options.
pub fn path(arguments: &[String]) -> Result<PathBuf> {
    let libraries = libraries()?;
    let copy = cache::folder("plugin", &libraries, |folder| {
        Ok(libraries.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?)
    })?;
    let more: Vec<_> = arguments.iter().filter_map(|argument| Some(argument.split_once("-drtopt=")?.1)).collect();
    let options = options_with(&more.join(";"));
    let inputs = (&copy, &options, runtime_files(&options.to_string_lossy()));
    let link = cache::folder("options", inputs, |folder| Ok(symlink(copy.join(LOADER), folder.join(LOADER))?))?;
    Ok(link.join(LOADER))
}

/// What the plugin does beside or in place of running the passes. It tells by the name that it is loaded under.
#[derive(Hash)]
pub enum Role<'a> {
    /// Leaves all optimisation to the link.
    Defer,
    /// Reduces a library to its small functions.
    Lend,
    /// Lets the optimiser inline the functions that `Lend` left in this file.
    Borrow(&'a Path),
}

pub fn in_role(plugin: &Path, role: Role) -> Result<PathBuf> {
    let name = match role {
        Role::Defer => "libdrtopt-defer.so",
        Role::Lend => "libdrtopt-lend.so",
        Role::Borrow(_) => "libdrtopt-borrow.so",
    };
    let folder = cache::folder("role", (plugin, &role), |folder| {
        if let Role::Borrow(bodies) = role {
            symlink(bodies, folder.join("bodies.bc"))?;
        }
        Ok(symlink(plugin, folder.join(name))?)
    })?;
    Ok(folder.join(name))
}

/// The same plugin, in the same role, with the option `collector`. It tells by a file of that name beside it.
pub fn for_collector(plugin: &Path) -> Result<PathBuf> {
    let folder = cache::folder("inline", plugin, |folder| {
        for entry in fs::read_dir(plugin.with_file_name(""))? {
            let entry = entry?;
            if entry.file_type()?.is_symlink() {
                symlink(entry.path(), folder.join(entry.file_name()))?;
            }
        }
        Ok(fs::write(folder.join("collector"), "")?)
    })?;
    Ok(folder.join(plugin.file_name().unwrap_or_default()))
}
