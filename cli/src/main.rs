//! The `drtopt` command.

mod bisect;
mod cache;
mod compare;
mod demangle;
mod doctor;
mod experiment;
mod hosts;
mod log;
mod output;
mod plugin;
mod profile;
mod report;
mod tools;
mod units;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use hosts::{Invocation, Switches};
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

const USAGE: &str = "drtopt [OPTIONS] <ldc2|dub|clang|opt> [ARGUMENTS]...\n       drtopt [OPTIONS] <COMMAND>";
const EXAMPLES: &str = "\
The plugin takes its own options from the environment variable DRTOPT, as key=value;flag.

Examples:
  drtopt dub build -b release
  drtopt ldc2 -O3 -release app.d
  drtopt compare dub build -b release -- input.txt
  drtopt profile dub build -b release -- input.txt
  drtopt report source/app.d:12";

/// Runs ldc2, dub, clang and opt with the drtopt plugin, and explains what it did.
#[derive(Parser)]
#[command(version, override_usage = USAGE, after_help = EXAMPLES)]
struct Arguments {
    #[command(flatten)]
    switches: Switches,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Build without and with drtopt, run both, and say whether it helped
    #[command(override_usage = "drtopt compare [OPTIONS] <ldc2|dub> [ARGUMENTS]... [-- <PROGRAM'S ARGUMENTS>...]")]
    Compare(compare::Arguments),
    /// Build and run a program, and show which of its lines allocate, and why
    #[command(override_usage = "drtopt profile [OPTIONS] <ldc2|dub> [ARGUMENTS]... [-- <PROGRAM'S ARGUMENTS>...]")]
    Profile(profile::Arguments),
    /// Print the flags that drtopt would add, for another build system
    Flags {
        /// One flag on each line, without shell quotes
        #[arg(long)]
        lines: bool,
        /// ldc2, dub, clang or opt, then those of your flags that matter, such as -flto=thin
        #[arg(value_name = "HOST", required = true, trailing_var_arg = true)]
        words: Vec<OsString>,
    },
    /// Try each host that is installed, and say how to mend those that do not promote an allocation
    Doctor(doctor::Arguments),
    /// Explain one site, or all, from the last `drtopt profile` or build with --remarks
    Report(report::Arguments),
    /// Find the one rewrite that makes a command fail
    Bisect(bisect::Arguments),
    // A declared subcommand would lose a leading `--`.
    #[command(external_subcommand)]
    Host(Vec<OsString>),
}

fn print_flags(flags: &[OsString], lines: bool) -> Result<()> {
    // `$(drtopt flags ...)` does not remove quotes, so they are only for the flags that need them.
    let is_plain = |flag: &[u8]| flag.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_=/.,:+".contains(byte));
    let quote = |flag| if lines || is_plain(flag) { Ok(flag.into()) } else { shlex::bytes::try_quote(flag) };
    let flags = flags.iter().map(|flag| quote(flag.as_bytes())).collect::<Result<Vec<_>, _>>()?;
    Ok(io::stdout().write_all(&[flags.join(if lines { &b'\n' } else { &b' ' }), b"\n".into()].concat())?)
}

/// Whether the job found what it was asked for.
fn run(Arguments { switches, job }: Arguments) -> Result<bool> {
    match job {
        Job::Flags { lines, words } => print_flags(&Invocation::parse(words, &switches)?.flags(), lines).map(|()| true),
        Job::Doctor(arguments) => doctor::run(&arguments, &switches),
        Job::Compare(arguments) => compare::run(&arguments, &switches),
        Job::Profile(arguments) => profile::run(&arguments, &switches).map(|()| true),
        Job::Report(arguments) => report::run(arguments).map(|()| true),
        Job::Bisect(arguments) => bisect::run(&arguments),
        Job::Host(words) => {
            let invocation = Invocation::parse(words, &switches)?;
            Err(invocation.command().exec()).with_context(|| format!("cannot run {}", invocation.program.display()))
        }
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("drtopt: {error:#}");
            ExitCode::from(2)
        }
    }
}
