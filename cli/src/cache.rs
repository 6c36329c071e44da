//! Folders that are named after everything that went into them, and so never change.

use anyhow::{Context, Result};
use std::hash::Hash;
use std::path::{self, Path, PathBuf};
use std::{env, fs};
use xxhash_rust::xxh3::Xxh3;

pub fn root() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let base = named.or_else(|| Some(env::home_dir()?.join(".cache"))).context("set HOME or XDG_CACHE_HOME")?;
    Ok(path::absolute(base)?.join("drtopt"))
}

/// The folder for `inputs`. If it is new, `fill` makes its contents, which then appear all at once.
pub fn folder(kind: &str, inputs: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), inputs).hash(&mut hasher);
    let parent = root()?.join("store");
    let folder = parent.join(format!("{kind}-{:016x}", hasher.digest()));
    if !folder.exists() {
        let unwritable = || format!("cannot write in {}; XDG_CACHE_HOME names another place", parent.display());
        let draft =
            fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent)).with_context(unwritable)?;
        fill(draft.path())?;
        // Another process may have been quicker.
        if let Err(error) = fs::rename(draft.path(), &folder)
            && !folder.exists()
        {
            return Err(error).with_context(unwritable);
        }
    }
    Ok(folder)
}
