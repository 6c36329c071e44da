//! Finds compilers and linkers, and asks for their versions.

use crate::cache;
use anyhow::{Context, Result, ensure};
use std::env;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};
use std::process::Command;

pub const SUPPORTED_LLVM: RangeInclusive<u32> = 17..=22;

/// Looks on PATH, then where `scripts/setup` puts ldc2 and dub.
pub fn find(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let found =
        which::which(&name).ok().or_else(|| which::which(cache::root().ok()?.join("bin").join(name.as_ref())).ok());
    path::absolute(found?).ok()
}

/// `name` itself, then Debian's `name-22`, `name-21` and so on.
pub fn find_each(name: &str) -> impl Iterator<Item = PathBuf> {
    let numbered = SUPPORTED_LLVM.rev().map(move |major| format!("{name}-{major}"));
    std::iter::once(name.to_owned()).chain(numbered).filter_map(find)
}

/// Runs `command` for its standard output. A failure carries what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed ({}):\n{}", output.status, complaint.trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn version(program: &Path) -> Result<String> {
    output(Command::new(program).arg("--version"))
}

fn major_in(version: &str) -> Option<u32> {
    ["LLVM version ", "clang version ", "LLVM ", "LLD "]
        .iter()
        .find_map(|label| version.split(label).skip(1).find_map(|rest| rest.split('.').next()?.parse().ok()))
}

pub fn llvm_major(program: &Path) -> Result<u32> {
    major_in(&version(program)?).with_context(|| format!("`{} --version` names no LLVM", program.display()))
}

/// The `ld.lld` of the same LLVM as `compiler`, under that very name.
pub fn matching_lld(compiler: &Path) -> Result<PathBuf> {
    let major = llvm_major(compiler)?;
    let on_path = env::var_os("PATH").unwrap_or_default();
    let near = [compiler.canonicalize().ok(), find(format!("ld.lld-{major}")).and_then(|lld| lld.canonicalize().ok())];
    let near = near.into_iter().flatten().map(|program| program.with_file_name("ld.lld"));
    let from_setup = cache::root().map(|root| root.join(format!("llvm-{major}/bin/ld.lld")));
    near.chain(env::split_paths(&on_path).map(|folder| folder.join("ld.lld")))
        .chain(from_setup)
        .find(|lld| llvm_major(lld).is_ok_and(|found| found == major))
        .with_context(|| {
            format!("LTO with {} needs ld.lld {major}; install it (Debian: lld-{major})", compiler.display())
        })
}

#[cfg(test)]
mod tests {
    use super::major_in;

    #[test]
    fn reads_the_llvm_of_each_host() {
        let ldc = "LDC - the LLVM D compiler (1.42.0):\n  based on DMD v2.112.1 and LLVM 19.1.7\n";
        assert_eq!(major_in(ldc), Some(19));
        assert_eq!(major_in("Debian clang version 22.1.0 (1)"), Some(22));
        assert_eq!(major_in("LLVM (http://llvm.org/):\n  LLVM version 17.0.6"), Some(17));
        assert_eq!(major_in("Ubuntu LLD 18.1.3 (compatible with GNU linkers)"), Some(18));
        assert_eq!(major_in("DMD64 D Compiler v2.112.1"), None);
    }
}
