//! Folders that are named after everything that went into them, and so never change.
//!
//! A folder is filled under another name and then renamed, so a build that is interrupted leaves only a draft. Each
//! use renews a folder's time, and each new folder prunes the old ones.

use anyhow::{Context, Result, ensure};
use rustix::fs::{FlockOperation, flock};
use std::fs::{self, DirBuilder, File};
use std::hash::Hash;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use std::{env, io};
use xxhash_rust::xxh3::Xxh3;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const UNUSED_DAYS: u32 = 14;
const DRAFT: &str = "draft-";
/// A file that keeps its folder from being pruned.
const PIN: &str = "pinned";

static USED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn root() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let base = named.or_else(|| Some(env::home_dir()?.join(".cache"))).context("set HOME or XDG_CACHE_HOME")?;
    Ok(path::absolute(base)?.join("drtopt"))
}

fn digest(inputs: impl Hash) -> String {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), inputs).hash(&mut hasher);
    format!("{:016x}", hasher.digest())
}

/// ldc2 splits the value of `--plugin` at commas, so a path that has one is reached through a link.
fn without_comma(store: PathBuf) -> Result<PathBuf> {
    if !store.as_os_str().as_bytes().contains(&b',') {
        return Ok(store);
    }
    let user = rustix::process::geteuid().as_raw();
    let links = env::temp_dir().join(format!("drtopt-{user}"));
    DirBuilder::new().recursive(true).mode(0o700).create(&links)?;
    let found = links.symlink_metadata()?;
    ensure!(found.uid() == user && found.mode() & 0o022 == 0, "others can write in {}", links.display());
    let link = links.join(digest(&store));
    match symlink(&store, &link) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(link),
    }
}

/// Whatever cannot be removed now is left for the next time.
fn prune(store: &Path) {
    for entry in fs::read_dir(store).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().as_bytes().starts_with(DRAFT.as_bytes());
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
        let is_old = age.is_some_and(|age| age > if is_draft { DAY } else { DAY * UNUSED_DAYS });
        if is_old
            && !entry.path().join(PIN).exists()
            && let Ok(bin) = tempfile::Builder::new().prefix(DRAFT).tempdir_in(store)
        {
            // No build may find a folder half removed.
            fs::rename(entry.path(), bin.path().join("old")).ok();
        }
    }
}

fn unwritable(store: &Path) -> String {
    format!("cannot write in {}; XDG_CACHE_HOME names another place", store.display())
}

fn make(folder: &Path, what: Option<&str>, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let store = folder.with_file_name("");
    let unwritable = || unwritable(&store);
    let say = |doing: &str| what.into_iter().for_each(|what| eprintln!("drtopt: {doing} {what}"));
    let lock_path = folder.with_extension("lock");
    let lock = File::create(&lock_path).with_context(unwritable)?;
    if flock(&lock, FlockOperation::NonBlockingLockExclusive).is_err() {
        say("waiting for another process that is building");
        // The lock only saves work, so a file system may lack it.
        flock(&lock, FlockOperation::LockExclusive).ok();
    }
    if !folder.exists() {
        say("building");
        let draft = tempfile::Builder::new().prefix(DRAFT).tempdir_in(&store).with_context(unwritable)?;
        fill(draft.path())?;
        if let Err(error) = fs::rename(draft.path(), folder)
            && !folder.exists()
        {
            return Err(error).with_context(unwritable);
        }
        prune(&store);
    }
    fs::remove_file(lock_path).ok();
    Ok(())
}

fn find(kind: &str, inputs: impl Hash, what: Option<&str>, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let store = root()?.join("store");
    fs::create_dir_all(&store).with_context(|| unwritable(&store))?;
    let folder = without_comma(store)?.join(format!("{kind}-{}", digest(inputs)));
    // A store that is read-only still serves what it has.
    File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now())).ok();
    if !folder.exists() {
        make(&folder, what, fill)?;
    }
    USED.lock().expect("nothing panics while it is held").push(folder.clone());
    Ok(folder)
}

/// The folder for `inputs`. If it is new, `fill` makes its contents, which then appear all at once.
pub fn folder(kind: &str, inputs: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    find(kind, inputs, None, fill)
}

/// The same for contents that take seconds to make: the user is told `what` the wait is for.
pub fn slow_folder(
    kind: &str,
    inputs: impl Hash,
    what: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    find(kind, inputs, Some(what), fill)
}

/// Keeps the folders that this process has used for ever, since their paths go where we will not see them used.
pub fn pin_used() {
    for folder in USED.lock().expect("nothing panics while it is held").iter() {
        // Nothing prunes a store that is read-only.
        File::create(folder.join(PIN)).ok();
    }
}
