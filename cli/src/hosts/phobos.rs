//! Builds Phobos with the plugin, as bitcode, from the sources that ldc2 imports.

use super::{Given, joined};
use crate::{cache, tools};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

const LIBRARY: &str = "libphobos2-lto.a";
/// With the language switches that Phobos is written for.
const FLAGS: &[&str] =
    &["-O3", "-release", "-preview=dip1000", "-preview=dtorfields", "-preview=fieldwise", "-lib", "--oq"];
const TARGET_FLAGS: &[&str] = &["m32", "m64", "march", "mtriple", "mcpu", "mattr"];

fn import_folder(ldc: &Path) -> Result<PathBuf> {
    let log = tools::output(Command::new(ldc).args(["-v", "-o-", "-"]))?;
    let import = log.lines().find(|line| line.split_whitespace().take(2).eq(["import", "object"]));
    let object = import.and_then(|line| line.split_once('(')?.1.strip_suffix(')'));
    Ok(Path::new(object.context("`ldc2 -v` does not say where object.d is")?).with_file_name(""))
}

fn sources(imports: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for package in ["std", "etc/c"] {
        let files = WalkDir::new(imports.join(package)).sort_by_file_name().into_iter();
        for entry in files.filter_entry(|entry| !entry.file_name().to_string_lossy().contains("windows")) {
            sources.extend(Some(entry?.into_path()).filter(|path| path.extension().is_some_and(|it| it == "d")));
        }
    }
    Ok(sources)
}

pub fn library(ldc: &Path, plugin: &Path, lto: &str, given: &Given, with_lines: bool) -> Result<PathBuf> {
    let target = given.flags().filter(|flag| TARGET_FLAGS.contains(&flag.split('=').next().unwrap_or(flag)));
    let mut flags = vec![joined("--plugin=", plugin), joined("-flto=", lto)];
    flags.extend(target.chain(with_lines.then_some("gline-tables-only")).map(|flag| joined("-", flag)));
    let folder = cache::folder("phobos", (ldc.canonicalize()?, tools::version(ldc)?, &flags), |folder| {
        eprintln!("drtopt: building Phobos as bitcode, once for this compiler, plugin and options");
        let objects = folder.join("objects");
        let mut command = Command::new(ldc);
        command.args(FLAGS).args(&flags).args([joined("-od=", &objects), joined("-of=", folder.join(LIBRARY))]);
        tools::output(command.args(sources(&import_folder(ldc)?)?))?;
        Ok(fs::remove_dir_all(objects)?)
    });
    Ok(folder.context("cannot build Phobos as bitcode")?.join(LIBRARY))
}
