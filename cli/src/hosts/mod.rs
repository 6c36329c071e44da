//! The flags that each host needs.

mod clang;
mod dub;
mod given;
mod ldc;
mod lld;
mod phobos;

use crate::{plugin, tools};
use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use given::Given;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use dub::compiler as dub_compiler;

/// The passes whose remarks `report` reads.
const OUR_PASSES: &str = "dgc2stack|simplify-drtcalls";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Host {
    Ldc2,
    Dub,
    Clang,
    Opt,
}

#[derive(Args, Default)]
pub struct Switches {
    /// Link Phobos as bitcode, so that the plugin sees into it (ldc2 and dub; implies -flto=thin)
    #[arg(long)]
    phobos: bool,
    /// Save remarks with source lines, for `drtopt report`
    #[arg(long)]
    remarks: bool,
    /// The host's program, such as clang-19 or clang++ [default: found on PATH]
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
    /// Optimise in an LTO link that names no level, since dub leaves it out there
    #[arg(long, hide = true)]
    optimize_link: bool,
    /// Where to link the folder of the output, since dub hides it in its cache
    #[arg(long, hide = true)]
    link_output_in: Option<PathBuf>,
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
    compiler: Option<PathBuf>,
    arguments: Vec<OsString>,
    /// dub wants its subcommand first and the program's arguments last.
    flags_at: usize,
}

impl Invocation {
    /// `words` are the host's name and its arguments.
    pub fn parse(mut words: Vec<OsString>, switches: &Switches) -> Result<Self> {
        let name = words.remove(0).to_string_lossy().into_owned();
        let host = Host::from_str(&name, false).map_err(|_| {
            anyhow!("`{name}` is neither a host (ldc2, dub, clang, opt) nor a command (flags, doctor, report, bisect)")
        })?;
        let program = host.programs(switches)?.into_iter().next();
        let program = program.with_context(|| format!("there is no {name} on PATH; install it, or use --program"))?;
        Self::new(host, program, words, switches)
    }

    pub fn new(host: Host, program: PathBuf, mut arguments: Vec<OsString>, switches: &Switches) -> Result<Self> {
        ensure!(!switches.phobos || matches!(host, Host::Ldc2 | Host::Dub), "--phobos is for ldc2 and dub");
        let given = Given::new(&arguments);
        let plugin = plugin::path(given.words())?;
        let flags = match host {
            Host::Ldc2 => ldc::flags(&program, &plugin, &given, switches)?,
            // Only a build that runs the compiler renews the links to its remarks.
            Host::Dub => Vec::from_iter(switches.remarks.then(|| "--force".into())),
            Host::Clang => clang::flags(&program, &plugin, &given, switches)?,
            Host::Opt => opt_flags(&plugin, &given, switches),
        };
        let compiler = (host == Host::Dub).then(|| dub::script(&plugin, &mut arguments, switches)).transpose()?;
        let flags_at = if host == Host::Dub { dub::end_of_options(&arguments) } else { 0 };
        Ok(Self { program, flags, compiler, arguments, flags_at })
    }

    /// What we add, all of it as flags.
    pub fn flags(self) -> Vec<OsString> {
        self.compiler.map(|script| joined("--compiler=", script)).into_iter().chain(self.flags).collect()
    }

    pub fn command(&self) -> Command {
        let (before, after) = self.arguments.split_at(self.flags_at);
        let mut command = Command::new(&self.program);
        command.args(before).args(&self.flags).args(after).envs(self.compiler.iter().map(|script| ("DC", script)));
        command
    }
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
