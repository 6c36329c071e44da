//! ldc2's flags.

use super::library::{self, Builder, Linked};
use super::step::{self, Level, Output, Step};
use super::{Given, Lto, Reach, Switches, collector, joined, lld, remarks};
use crate::plugin::{self, Role};
use crate::tools;
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The ThinLTO bitcode of Phobos that official releases of LDC come with.
const SHIPPED_PHOBOS: &str = "phobos2-ldc-lto";

/// `-ofFILE`, `-of=FILE` or `-of FILE`, and the same for `-od`.
pub fn path_of<'a>(given: &'a Given, name: &str) -> Option<&'a str> {
    given.value(name).or_else(|| given.flags().rev().find_map(|flag| flag.strip_prefix(name)))
}

pub fn is_ldmd(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().contains("ldmd"))
}

/// ldmd2 only translates its arguments for the ldc2 beside it.
pub fn behind(program: &Path) -> Result<PathBuf> {
    Ok(if is_ldmd(program) { program.canonicalize()?.with_file_name("ldc2") } else { program.into() })
}

/// Check mode has nothing to check in a build that is not optimised.
pub fn level_of(given: &Given) -> Level {
    Level::of(given).unwrap_or(if plugin::checks() { Level::O2 } else { Level::Low })
}

struct Run<'a> {
    ldc: &'a Path,
    plugin: &'a Path,
    given: &'a Given,
    switches: &'a Switches,
    step: Step,
    level: Level,
    /// The collector's objects, if this run links them.
    collector: Option<[PathBuf; 2]>,
}

impl Run<'_> {
    fn reach(&self) -> Result<Reach> {
        let Self { given, switches, step, .. } = self;
        let is_low = self.level == Level::Low;
        if let Some(reach) = switches.dub_reach {
            // A package that is not optimised still has to emit its templates as the others do.
            let is_left_out = is_low && step.compiles && !step.links() && reach != Reach::Templates;
            let is_plain = !given.ends_in_response_file || is_left_out;
            return Ok(if is_plain { Reach::Passes } else { reach.in_step(given, step.links()) });
        }
        if is_low && step.compiles {
            eprintln!("drtopt: this build is not optimised, so it gains nothing; add -O3");
        }
        if switches.passes_only || (is_low && step.compiles && !(switches.whole_program && step.links())) {
            Ok(Reach::Passes)
        } else if switches.whole_program {
            Ok(Reach::demanded(given))
        } else if !step.compiles {
            Ok(Reach::Passes)
        } else if step.links() {
            Reach::of_closed_build(self.ldc, given, step.output == Output::Executable)
        } else {
            Ok(Reach::of_open_build(given))
        }
    }

    fn builder(&self) -> Builder<'_> {
        Builder { ldc: self.ldc, plugin: self.plugin, given: self.given }
    }

    /// With no input, the flags are for `drtopt flags`, and have to serve any step.
    fn may_link(&self) -> bool {
        self.step.links() || (self.step.output == Output::Nothing && !self.given.has_any(&["c", "o-", "lib"]))
    }

    /// Only code that goes straight into an executable with the collector gets inline paths to it.
    fn for_this_output(&self, plugin: PathBuf) -> Result<PathBuf> {
        if self.collector.is_some() { plugin::for_collector(&plugin) } else { Ok(plugin) }
    }

    fn compiler_flags(&self, reach: Reach) -> Result<Vec<OsString>> {
        let (plugin, more): (_, &[&str]) = match reach {
            Reach::Passes => (self.plugin.into(), &[]),
            // Objects that only this link can use are not left behind.
            Reach::Program if self.step.links() && self.step.compiles => {
                (plugin::in_role(self.plugin, Role::Defer)?, &["--disable-d-passes", "--cleanup-obj"])
            }
            Reach::Program => (plugin::in_role(self.plugin, Role::Defer)?, &["--disable-d-passes"]),
            Reach::Templates if self.switches.dub_reach.is_none() => {
                (self.builder().borrowing_plugin()?, &["--singleobj"])
            }
            Reach::Templates => (self.builder().borrowing_plugin()?, &["--linkonce-templates"]),
            Reach::Module | Reach::OwnThin | Reach::OwnFull => (self.builder().borrowing_plugin()?, &[]),
        };
        let more = more.iter().copied().chain(reach.lto().map(Lto::flag)).map(OsString::from);
        Ok([joined("--plugin=", self.for_this_output(plugin)?)].into_iter().chain(more).collect())
    }

    fn output_name(&self) -> &str {
        let first_source = || Path::new(step::sources(self.given).next()?).file_stem()?.to_str();
        path_of(self.given, "of").or_else(first_source).unwrap_or("a")
    }

    fn linker_flags(&self, reach: Reach) -> Result<Vec<OsString>> {
        let mut flags = Vec::new();
        if self.given.value("linker").is_none_or(|linker| linker == "lld") {
            flags.extend(["--linker=lld".into(), joined("-Xcc=-B", tools::matching_lld(self.ldc)?.with_file_name(""))]);
            // The system's linker looks in these by itself, after all others.
            flags.push("-Xcc=-Wl,-L/usr/local/lib64,-L/usr/local/lib".into());
        }
        let level = if self.level == Level::Low { Level::O3 } else { self.level };
        let is_implied = reach != Reach::Passes || self.switches.dub_level.is_some();
        if is_implied && Level::of(self.given).is_none() {
            flags.push(if level == Level::O3 { "-L--plugin-opt=O3" } else { "-L--plugin-opt=O2" }.into());
        }
        // LLVM's own pipeline for full LTO expects bitcode that has been optimised once.
        let (plugin, pipeline) = match reach {
            Reach::Program => (self.builder().borrowing_plugin()?, Some("default")),
            Reach::OwnFull => (self.plugin.into(), Some("thinlto")),
            _ => (self.plugin.into(), None),
        };
        flags.extend(pipeline.map(|name| format!("-L--lto-newpm-passes=globaldce,{name}<{level:?}>").into()));
        let remarks_for = self.switches.remarks.then(|| self.output_name());
        flags.extend(lld::flags(&self.for_this_output(plugin)?, remarks_for).iter().map(|flag| joined("-L", flag)));
        Ok(flags)
    }

    fn library_flags(&self, lto: Lto) -> Result<Vec<OsString>> {
        let linking: &[&str] = if self.switches.whole_program { &["-link-defaultlib-shared=false"] } else { &[] };
        let mut flags: Vec<_> = linking.iter().map(OsString::from).collect();
        let linked = Linked::ask(self.ldc, linking, self.given)?;
        if !(linked.has("phobos2-ldc") && linked.has("druntime-ldc")) {
            if linked.has("phobos2-ldc-shared") && self.given.starting_with(&["link-defaultlib-shared"]).count() == 0 {
                eprintln!("drtopt: this ldc2 links Phobos as a shared library; --whole-program optimises it too");
            }
        } else if lto == Lto::Thin && linked.ships(SHIPPED_PHOBOS) {
            flags.push(linked.preferring(SHIPPED_PHOBOS));
        } else {
            let folder = self.builder().phobos(lto, self.switches.remarks)?;
            flags.extend([joined("-L-L", folder), linked.preferring(library::PHOBOS)]);
        }
        Ok(flags)
    }

    fn flags(&self) -> Result<Vec<OsString>> {
        let reach = self.reach()?;
        let mut flags = self.compiler_flags(reach)?;
        if self.step.compiles && self.level != Level::Low && Level::of(self.given).is_none() {
            flags.push(format!("-{:?}", self.level).into());
        }
        flags.extend(self.collector.iter().flat_map(collector::flags));
        flags.extend(remarks::flags(self.given, self.switches, reach)?);
        let has_lto = reach.lto().or(self.given.lto()).is_some();
        if has_lto && self.may_link() && lld::is_usable(self.given.value("linker")) {
            flags.extend(self.linker_flags(reach)?);
            if let Some(lto) = reach.lto().filter(|_| !self.given.has_any(&["shared"])) {
                flags.extend(self.library_flags(lto)?);
            }
        }
        Ok(flags)
    }
}

pub fn flags(program: &Path, plugin: &Path, given: &Given, switches: &Switches) -> Result<Vec<OsString>> {
    let step = Step::of(given);
    // dub gives its links no level.
    let level = switches.dub_level.filter(|_| !step.compiles).unwrap_or(level_of(given));
    let ldc = &behind(program)?;
    let wants_collector = step.output == Output::Executable && !switches.no_collector && !switches.passes_only;
    let collector = if wants_collector { collector::choose(ldc, plugin, given)?.ok() } else { None };
    Run { ldc, plugin, given, switches, step, level, collector }.flags()
}
