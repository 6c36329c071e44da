//! Phobos and druntime as bitcode, built from the sources that ldc2 imports.
//!
//! They are built with the flags of LDC's release libraries, and stand where those would, so a program has the checks
//! that it has without us. They are not optimised, which makes them quick to build and independent of DRTOPT.

use super::{Given, Lto, joined};
use crate::plugin::{self, Role};
use crate::{cache, tools};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

/// As `-defaultlib` names it.
pub const PHOBOS: &str = "phobos2-drtopt";
const FLAGS: &[&str] =
    &["-O3", "-release", "-preview=dip1000", "-preview=dtorfields", "-preview=fieldwise", "--disable-d-passes"];
/// The modules of druntime that programs call in their inner loops. None defines a hook that the passes know by name.
const HOT_IN_DRUNTIME: &str = "bitop int128 math internal/array/utils internal/convert internal/hash internal/newaa \
    internal/string internal/utf internal/util/array internal/util/math";

pub struct Builder<'a> {
    pub ldc: &'a Path,
    pub plugin: &'a Path,
    pub given: &'a Given,
}

fn phobos_sources(imports: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for package in ["std", "etc/c"] {
        let files = WalkDir::new(imports.join(package)).sort_by_file_name().into_iter();
        for entry in files.filter_entry(|entry| !entry.file_name().to_string_lossy().contains("windows")) {
            sources.extend(Some(entry?.into_path()).filter(|path| path.extension().is_some_and(|it| it == "d")));
        }
    }
    Ok(sources)
}

impl Builder<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(self.ldc);
        command.args(self.given.target_flags()).env_remove(plugin::OPTIONS);
        command
    }

    fn import_folder(&self) -> Result<PathBuf> {
        let log = tools::output(self.command().args(["-v", "-o-", "-"]))?;
        let import = log.lines().find(|line| line.split_whitespace().take(2).eq(["import", "object"]));
        let object = import.and_then(|line| line.split_once('(')?.1.strip_suffix(')'));
        Ok(Path::new(object.context("`ldc2 -v` does not say where object.d is")?).with_file_name(""))
    }

    /// `finish` gets the compilation of Phobos, the import folder and the folder to fill.
    fn build(
        &self,
        what: &str,
        role: Role,
        flags: &[&str],
        finish: impl FnOnce(&mut Command, &Path, &Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let compiler = (self.ldc.canonicalize()?, self.ldc.metadata()?.modified()?, tools::version(self.ldc)?);
        let inputs = (compiler, self.plugin.canonicalize()?, self.given.target_flags(), flags);
        let folder = cache::slow_folder("library", inputs, &format!("{what}, once for this compiler"), |folder| {
            let (imports, mut command) = (self.import_folder()?, self.command());
            command.args(FLAGS).args(flags).arg(joined("--plugin=", plugin::in_role(self.plugin, role)?));
            finish(command.args(phobos_sources(&imports)?), &imports, folder)
        });
        folder.with_context(|| format!("cannot build {what}; --passes-only does without"))
    }

    /// The folder of the archive [`PHOBOS`].
    pub fn phobos(&self, lto: Lto, with_lines: bool) -> Result<PathBuf> {
        let mut flags = vec!["-lib", "--oq", lto.flag()];
        flags.extend(with_lines.then_some("--gline-tables-only"));
        self.build("Phobos as bitcode", Role::Defer, &flags, |command, _, folder| {
            let objects = folder.join("objects");
            tools::output(command.args([joined("-od=", &objects), joined("-of=", folder.join(archive(PHOBOS)))]))?;
            Ok(fs::remove_dir_all(objects)?)
        })
    }

    /// The plugin, in the role in which it offers the small functions of Phobos and druntime to the inliner.
    pub fn borrowing_plugin(&self) -> Result<PathBuf> {
        const FILE: &str = "bodies.bc";
        let (what, flags) = ("the small functions of Phobos and druntime", ["--singleobj", "--output-bc"]);
        let folder = self.build(what, Role::Lend, &flags, |command, imports, folder| {
            let hot = HOT_IN_DRUNTIME.split(' ').map(|module| imports.join(format!("core/{module}.d")));
            // Older releases lack some.
            command.args(hot.filter(|source| source.exists()));
            tools::output(command.arg(joined("-of=", folder.join(FILE)))).map(drop)
        })?;
        plugin::in_role(self.plugin, Role::Borrow(&folder.join(FILE)))
    }
}

fn archive(name: &str) -> String {
    format!("lib{name}.a")
}

/// The libraries that ldc2 links by itself, which depend on its flags and on its configuration.
pub struct Linked {
    names: Vec<String>,
    folders: Vec<PathBuf>,
}

impl Linked {
    /// `ours` are flags that go before the user's.
    pub fn ask(ldc: &Path, ours: &[&str], given: &Given) -> Result<Self> {
        let mut command = Command::new(ldc);
        command.args(ours).args(given.target_flags()).args(given.with_values(&["defaultlib", "debuglib"]));
        command.args(given.starting_with(&["link-defaultlib", "link-debuglib", "static", "betterC"]));
        let line = tools::output(command.args(["--gcc=/bin/echo", "drtopt-probe.o"]))?;
        let values = |name| line.trim_end().split(" -").filter_map(move |flag: &str| flag.strip_prefix(name));
        Ok(Self { names: values('l').map(Into::into).collect(), folders: values('L').map(Into::into).collect() })
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|linked| linked == name)
    }

    /// Whether LDC comes with this library.
    pub fn ships(&self, name: &str) -> bool {
        self.folders.iter().any(|folder| folder.join(archive(name)).exists())
    }

    /// Puts `bitcode` before the prebuilt Phobos, which still supplies zlib. druntime comes first of all: it would
    /// otherwise take template instances from Phobos, and bring much of it into every link.
    pub fn preferring(&self, bitcode: &str) -> OsString {
        format!("-defaultlib=druntime-ldc,{bitcode},{}", self.names.join(",")).into()
    }
}
