//! `drtopt doctor`: has each host compile a small program, and looks in the plugin's log for its promotion.

use crate::hosts::{Host, Invocation, Switches, dub_compiler, why_no_collector};
use crate::tools::{self, SUPPORTED_LLVM};
use crate::{log, plugin};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::{Write, stdout};
use std::path::Path;
use std::process::Command;

#[derive(Args)]
pub struct Arguments {
    /// The hosts to try [default: all that are installed]
    hosts: Vec<Host>,
}

const FILES: [(&str, &str); 4] = [
    ("trial.d", include_str!("../trials/trial.d")),
    ("trial.c", include_str!("../trials/trial.c")),
    ("trial.ll", include_str!("../trials/trial.ll")),
    ("dub.sdl", "name \"trial\"\ntargetType \"executable\"\nsourceFiles \"trial.d\"\n"),
];

/// The arguments of a run without the plugin, if there is one, and of the run with it.
struct Trial(Option<&'static str>, &'static str);

fn compile_trial(host: Host) -> Trial {
    match host {
        Host::Ldc2 => Trial(None, "-O2 -c trial.d"),
        Host::Dub => Trial(None, "build -b release"),
        Host::Clang => Trial(None, "-O2 -c trial.c"),
        Host::Opt => Trial(None, "-O2 trial.ll -o trial.bc"),
    }
}

fn link_trial(host: Host) -> Option<Trial> {
    match host {
        Host::Ldc2 => Some(Trial(Some("-O2 -flto=thin -c trial.d"), "-O2 -flto=thin trial.o")),
        Host::Clang => Some(Trial(Some("-O2 -flto=thin -fPIC -c trial.c"), "-O2 -flto=thin -shared -nostdlib trial.o")),
        Host::Dub | Host::Opt => None,
    }
}

fn attempt(host: Host, program: &Path, major: u32, Trial(without, with): Trial) -> Result<()> {
    let (first, last) = (SUPPORTED_LLVM.start(), SUPPORTED_LLVM.end());
    ensure!(
        SUPPORTED_LLVM.contains(&major),
        "install one on LLVM {first} to {last}, and put it first on PATH or name it with --program"
    );
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    if let Some(without) = without {
        tools::output(Command::new(program).args(without.split(' ')).current_dir(folder))?;
    }
    let mut arguments: Vec<_> = with.split(' ').map(OsString::from).collect();
    if host == Host::Dub {
        arguments.extend(["--root".into(), folder.into()]);
    }
    let mut command = Invocation::new(host, program.into(), arguments, &Switches::default())?.command();
    let log = folder.join("log");
    command.env(plugin::OPTIONS, plugin::options_with(&format!("log={}", log.display())));
    tools::output(command.env("DUB_HOME", folder.join("dub")).current_dir(folder))?;
    if log::read(&log)?.iter().any(|entry| entry.rewrite == "fixed") {
        return Ok(());
    }
    let options = std::env::var(plugin::OPTIONS).unwrap_or_default();
    ensure!(options.is_empty(), "it compiled, but promoted nothing; try again without DRTOPT, which is `{options}`");
    anyhow::bail!("it compiled, but promoted nothing; use a build of it that runs pass plugins")
}

fn print_row(name: &str, major: Option<u32>, program: &Path, outcome: Result<()>) -> Result<bool> {
    let llvm = major.map_or("?".into(), |major| major.to_string());
    let verdict = if outcome.is_ok() { "promotes" } else { "FAILS" };
    writeln!(stdout(), "{name:<12} LLVM {llvm:<3} {verdict:<9} {}", program.display())?;
    if let Err(error) = &outcome {
        format!("{error:#}").lines().take(8).try_for_each(|line| writeln!(stdout(), "    {line}"))?;
    }
    Ok(outcome.is_ok())
}

/// `is_needed` says that a version of LLVM that we do not support is a failure.
fn examine(host: Host, program: &Path, is_needed: bool) -> Result<Option<bool>> {
    let compiler = if host == Host::Dub { dub_compiler(None) } else { Ok(program.into()) };
    let major = match compiler.and_then(|compiler| tools::llvm_major(&compiler)) {
        Ok(major) => major,
        Err(error) => return print_row(host.name(), None, program, Err(error)).map(Some),
    };
    if !is_needed && !SUPPORTED_LLVM.contains(&major) {
        writeln!(stdout(), "{:<12} LLVM {major:<3} {:<9} {}", host.name(), "unusable", program.display())?;
        return Ok(None);
    }
    let works = try_host(host, program, major)?;
    if works && host == Host::Ldc2 {
        match why_no_collector(program)? {
            None => writeln!(stdout(), "{:<12} linked into executables", "collector")?,
            Some(reason) => writeln!(stdout(), "{:<12} left out: {reason}", "collector")?,
        }
    }
    Ok(Some(works))
}

fn try_host(host: Host, program: &Path, major: u32) -> Result<bool> {
    let works = print_row(host.name(), Some(major), program, attempt(host, program, major, compile_trial(host)))?;
    let Some(trial) = link_trial(host).filter(|_| works) else { return Ok(works) };
    let name = format!("{} + lld", host.name());
    match tools::matching_lld(program) {
        Ok(lld) => print_row(&name, Some(major), &lld, attempt(host, program, major, trial)),
        Err(error) => Ok(writeln!(stdout(), "{name:<12} not found: {error}").map(|()| true)?),
    }
}

/// Whether there is a host, every host works, and none that was asked for is missing.
pub fn run(arguments: &Arguments, switches: &Switches) -> Result<bool> {
    let is_chosen = !arguments.hosts.is_empty();
    ensure!(switches.program.is_none() || arguments.hosts.len() == 1, "with --program, name the one host that it is");
    let (mut seen, mut healthy, mut has_host) = (HashSet::new(), true, false);
    for &host in if is_chosen { &arguments.hosts } else { Host::value_variants() } {
        let programs = host.programs(switches)?;
        if programs.is_empty() {
            writeln!(stdout(), "{:<12} not found: install it and put it on PATH, if you need it", host.name())?;
            healthy &= !is_chosen;
        }
        for program in programs {
            // Many systems have an old clang or opt for other purposes.
            let is_needed = is_chosen || matches!(host, Host::Ldc2 | Host::Dub);
            if seen.insert(program.canonicalize()?)
                && let Some(works) = examine(host, &program, is_needed)?
            {
                (healthy, has_host) = (healthy && works, true);
            }
        }
    }
    Ok(healthy && has_host)
}
