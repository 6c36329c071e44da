//! Links drtopt's collector into an executable.

use super::library::Linked;
use super::{Given, joined};
use crate::{cache, plugin, tools};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const OBJECT: &str = "drtopt-gc.o";
const CLASS: &str = "drtopt_gc.d";
const CLASS_OBJECT: &str = "class.o";
/// In place of the class's object, a file that says why this compiler and target cannot have the collector.
const OBSTACLE: &str = "obstacle";
/// The collector keeps druntime's private layout of arrays, so it is linked only where it was tested.
const TESTED_DRUNTIME: &str = "2.112";

/// The objects to link, or why the collector is left out.
pub type Choice = Result<[PathBuf; 2], String>;

/// `log` is that of `ldc2 -v`.
fn obstacle_in(log: &str) -> Option<String> {
    let words = |label| log.lines().filter_map(move |line| line.strip_prefix(label)).flat_map(str::split_whitespace);
    let has = |version| words("predefs").any(|defined| defined == version);
    if !["X86_64", "D_LP64", "linux", "CRuntime_Glibc"].into_iter().all(has) {
        return Some("it runs only on x86-64 Linux with glibc".into());
    }
    let is_tested = words("version").any(|word| word.starts_with(&format!("v{TESTED_DRUNTIME}.")));
    (!is_tested).then(|| format!("it needs druntime {TESTED_DRUNTIME} (LDC 1.42)"))
}

/// The folder of the D class, compiled by this ldc2.
fn compiled_class(ldc: &Path, source: &Path, given: &Given) -> Result<PathBuf> {
    let mut flags = given.target_flags();
    flags.extend(plugin::checks().then(|| "-d-version=DrtoptCheck".into()));
    let compiler = (ldc.canonicalize()?, ldc.metadata()?.modified()?, tools::version(ldc)?);
    cache::folder("collector", (compiler, source, &flags), |folder| {
        let log = tools::output(Command::new(ldc).args(&flags).args(["-v", "-o-", "-"]))?;
        if let Some(obstacle) = obstacle_in(&log) {
            return Ok(fs::write(folder.join(OBSTACLE), obstacle)?);
        }
        let mut command = Command::new(ldc);
        command.args(&flags).args(["-O3", "-release", "-c"]).arg(source).arg(joined("-of=", folder.join(CLASS_OBJECT)));
        tools::output(&mut command).map(drop)
    })
}

/// What a link of an executable with these arguments gets.
pub fn choose(ldc: &Path, plugin: &Path, given: &Given) -> Result<Choice> {
    let left_out = |reason: &str| Ok(Err(reason.into()));
    let object = plugin.canonicalize()?.with_file_name(OBJECT);
    if !object.exists() {
        return left_out("this drtopt was built without it");
    }
    if given.words().iter().any(|word| word.contains("-fsanitize=")) {
        return left_out("sanitizers lay out the address space themselves");
    }
    if given.words().iter().any(|word| word.ends_with(OBJECT)) {
        return left_out("the build links it by itself");
    }
    let folder = compiled_class(ldc, &object.with_file_name(CLASS), given);
    let folder = folder.context("cannot compile the collector's class; --no-collector does without")?;
    if let Ok(obstacle) = fs::read_to_string(folder.join(OBSTACLE)) {
        return left_out(&obstacle);
    }
    let linked = Linked::ask(ldc, &[], given)?;
    if !["", "-shared", "-debug", "-debug-shared"].iter().any(|kind| linked.has(&format!("druntime-ldc{kind}"))) {
        return left_out("the program does not link LDC's druntime");
    }
    Ok(Ok([folder.join(CLASS_OBJECT), object]))
}

pub fn flags(objects: &[PathBuf; 2]) -> impl Iterator<Item = OsString> {
    objects.iter().map(|object| joined("-L", object))
}

#[cfg(test)]
mod tests {
    use super::obstacle_in;

    #[test]
    fn needs_the_tested_target_and_druntime() {
        let log = |version: &str, predefs: &str| format!("version   {version}\npredefs   LDC {predefs} linux all\n");
        let usual = "X86_64 D_LP64 CRuntime_Glibc";
        assert_eq!(obstacle_in(&log("1.42.0 (DMD v2.112.1, LLVM 19.1.7)", usual)), None);
        assert!(obstacle_in(&log("1.41.0 (DMD v2.111.0, LLVM 19.1.7)", usual)).unwrap().contains("2.112"));
        for predefs in ["AArch64 D_LP64 CRuntime_Glibc", "X86_64 D_X32 CRuntime_Glibc", "X86_64 D_LP64 CRuntime_Musl"] {
            assert!(obstacle_in(&log("1.42.0 (DMD v2.112.1, LLVM 19.1.7)", predefs)).unwrap().contains("x86-64"));
        }
    }
}
