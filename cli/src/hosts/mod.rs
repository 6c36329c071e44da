//! The flags that each host needs.

mod clang;
mod collector;
mod dub;
mod given;
mod ldc;
mod library;
mod lld;
mod reach;
mod recipe;
mod remarks;
mod step;

use crate::{cache, plugin, tools};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use given::Lto;
use reach::Reach;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use dub::compiler as dub_compiler;
pub use dub::take_compiler;
pub use given::Given;
pub use ldc::behind as ldc_behind;

/// The passes whose remarks `report` reads.
const OUR_PASSES: &str = "dgc2stack|simplify-drtcalls";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Host {
    Ldc2,
    Dub,
    Clang,
    Opt,
}

#[derive(Args, Clone, Default)]
pub struct Switches {
    /// Run the passes, and change nothing else in the build
    #[arg(long, conflicts_with = "whole_program")]
    pub passes_only: bool,
    /// Optimise the whole program also when ldc2 compiles and links in separate steps, or would share Phobos
    #[arg(long, visible_alias = "phobos")]
    whole_program: bool,
    /// Keep druntime's collector in place of drtopt's
    #[arg(long)]
    no_collector: bool,
    /// Save remarks with source lines, for `drtopt report`
    #[arg(long)]
    pub remarks: bool,
    /// The host's program, such as clang-19 or clang++ [default: found on PATH]
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
    /// The reach of the dub build that this is a step of
    #[arg(long, hide = true)]
    dub_reach: Option<Reach>,
    /// Its level, which dub leaves out of a link
    #[arg(long, hide = true)]
    dub_level: Option<step::Level>,
    /// Where to link the folder of the output, since dub hides it in its cache
    #[arg(long, hide = true)]
    pub link_output_in: Option<PathBuf>,
}

impl Switches {
    /// The switches that a user gives and that take no value, and whether each is on.
    fn plain(&self) -> [(&'static str, bool); 4] {
        [
            ("--passes-only", self.passes_only),
            ("--whole-program", self.whole_program),
            ("--no-collector", self.no_collector),
            ("--remarks", self.remarks),
        ]
    }

    fn for_each_step(&self) -> impl Iterator<Item = &'static str> {
        self.plain().into_iter().filter_map(|(name, is_on)| is_on.then_some(name))
    }

    /// A switch of ours among the host's own flags, which no host has.
    fn misplaced<'a>(&self, options: &'a [OsString]) -> Option<&'a OsString> {
        let flags = options.iter().take_while(|word| !["--", "-run", "--run"].iter().any(|end| word == end));
        flags.into_iter().find(|&flag| flag == "--phobos" || self.plain().iter().any(|(name, _)| flag == name))
    }
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Host::Ldc2 => "ldc2",
            Host::Dub => "dub",
            Host::Clang => "clang",
            Host::Opt => "opt",
        }
    }

    /// Every program that could be this host, the default one first.
    pub fn programs(self, switches: &Switches) -> Result<Vec<PathBuf>> {
        let Some(named) = &switches.program else { return Ok(tools::find_each(self.name()).collect()) };
        Ok(vec![tools::find(named).with_context(|| format!("there is no program {}", named.display()))?])
    }
}

/// A host's command line: our flags, then the user's arguments, which thus have the last word.
pub struct Invocation {
    pub program: PathBuf,
    flags: Vec<OsString>,
    /// For dub. It goes in DC, since only some forms of its command line take `--compiler`.
    pub compiler: Option<PathBuf>,
    arguments: Vec<OsString>,
    /// dub wants its subcommand first and the program's arguments last.
    flags_at: usize,
    /// ldc2 has no flag that chooses the passes whose remarks it saves, so the plugin does.
    filters_remarks: bool,
}

impl Invocation {
    /// `words` are the host's name and its arguments.
    pub fn parse(mut words: Vec<OsString>, switches: &Switches) -> Result<Self> {
        let name = words.remove(0).to_string_lossy().into_owned();
        let is_ldmd = name == "ldmd2";
        let host = Host::from_str(if is_ldmd { "ldc2" } else { &name }, false).map_err(|_| {
            anyhow!("`{name}` is neither a host (ldc2, ldmd2, dub, clang, opt) nor a command; see drtopt --help")
        })?;
        let is_script = host == Host::Dub && words.first().is_some_and(|it| it.as_encoded_bytes().ends_with(b".d"));
        if let Some(switch) = switches.misplaced(&words).filter(|_| !is_script).map(|switch| switch.display()) {
            bail!("{switch} is a switch of drtopt, so it goes first: drtopt {switch} {name} ...");
        }
        let program = match switches.program {
            None if is_ldmd => tools::find(&name),
            _ => host.programs(switches)?.into_iter().next(),
        };
        let program = program.with_context(|| format!("there is no {name} on PATH; install it, or use --program"))?;
        Self::new(host, program, words, switches)
    }

    pub fn new(host: Host, program: PathBuf, mut arguments: Vec<OsString>, switches: &Switches) -> Result<Self> {
        let is_d = matches!(host, Host::Ldc2 | Host::Dub);
        ensure!(is_d || !switches.whole_program, "--whole-program and --phobos are for ldc2 and dub");
        let given = Given::new(&arguments);
        let plugin = plugin::path(given.words())?;
        let flags = match host {
            Host::Ldc2 => ldc::flags(&program, &plugin, &given, switches)?,
            // Only a build that runs the compiler renews the links to its remarks.
            Host::Dub => Vec::from_iter(switches.remarks.then(|| "--force".into())),
            Host::Clang => clang::flags(&program, &plugin, &given, switches)?,
            Host::Opt => opt_flags(&plugin, &given, switches),
        };
        let compiler =
            (host == Host::Dub).then(|| dub::script(&program, &plugin, &mut arguments, switches)).transpose()?;
        let flags_at = if host == Host::Dub { dub::end_of_options(&arguments) } else { 0 };
        Ok(Self {
            program,
            flags,
            compiler,
            arguments,
            flags_at,
            filters_remarks: host == Host::Ldc2 && switches.remarks,
        })
    }

    /// What we add, all of it as flags, for a build system that may keep them.
    pub fn flags(self) -> Vec<OsString> {
        cache::pin_used();
        self.compiler.map(|script| joined("--compiler=", script)).into_iter().chain(self.flags).collect()
    }

    pub fn command(&self) -> Command {
        let (before, after) = self.arguments.split_at(self.flags_at);
        let mut command = Command::new(&self.program);
        command.args(before).args(&self.flags).args(after).envs(self.compiler.iter().map(|script| ("DC", script)));
        command.envs(self.filters_remarks.then(|| (plugin::OPTIONS, plugin::options_with("only-our-remarks"))));
        command
    }
}

/// Why an ordinary executable of this ldc2 does not get drtopt's collector, if it does not.
pub fn why_no_collector(ldc: &Path) -> Result<Option<String>> {
    Ok(collector::choose(ldc, &plugin::path(&[])?, &Given::new(&[]))?.err())
}

fn opt_flags(plugin: &Path, given: &Given, switches: &Switches) -> Vec<OsString> {
    let mut flags = vec![joined("-load-pass-plugin=", plugin)];
    if switches.remarks {
        let output = given.value("o").filter(|&output| output != "-").unwrap_or("a");
        flags.push(format!("-pass-remarks-output={output}.opt.yaml").into());
        flags.push(format!("-pass-remarks-filter={OUR_PASSES}").into());
    }
    flags
}

fn joined(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([flag.as_ref(), value.as_ref()])
}
