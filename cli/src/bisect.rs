//! `drtopt bisect`: finds the smallest `limit` at which a command fails, then the module in which that matters.

use crate::demangle::demangle;
use crate::log::{self, Entry};
use crate::plugin;
use anyhow::{Context, Result};
use clap::Args;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};

#[derive(Args)]
pub struct Arguments {
    /// Rebuilds the program with the plugin and tests it; any exit status but 0 is a failure
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

struct Run {
    options: String,
    fails: bool,
    rewrites: Vec<Entry>,
    output: String,
}

fn attempt(command: &[OsString], options: String) -> Result<Run> {
    // A new path for the log also keeps the caches of a build through drtopt from answering.
    let scratch = tempfile::tempdir()?;
    let (log, output) = (scratch.path().join("log"), scratch.path().join("output"));
    let file = fs::File::create(&output)?;
    let status = Command::new(&command[0])
        .args(&command[1..])
        .env(plugin::OPTIONS, plugin::options_with(&format!("{options};log={}", log.display())))
        .stdin(Stdio::null())
        .stdout(file.try_clone()?)
        .stderr(file)
        .status()
        .with_context(|| format!("cannot run {}", command[0].display()))?;
    let (fails, rewrites) = (!status.success(), log::read(&log)?);
    let label = if options.is_empty() { "no limit" } else { &options };
    eprintln!("{label}: {} with {} rewrites", if fails { "fails" } else { "passes" }, rewrites.len());
    Ok(Run { options, fails, rewrites, output: String::from_utf8_lossy(&fs::read(output)?).into_owned() })
}

/// The first step that fails, given that step 0 passes and step `last` fails as `failure` did.
fn search(mut last: u64, mut failure: Run, attempt: impl Fn(u64) -> Result<Run>) -> Result<(u64, Run)> {
    let mut passing = 0;
    while passing + 1 < last {
        let middle = passing.midpoint(last);
        match attempt(middle)? {
            run if run.fails => (last, failure) = (middle, run),
            _ => passing = middle,
        }
    }
    Ok((last, failure))
}

fn give_up(message: &str, run: &Run) -> bool {
    println!("{message}");
    let lines: Vec<_> = run.output.lines().collect();
    lines[lines.len().saturating_sub(10)..].iter().for_each(|line| println!("  | {line}"));
    false
}

/// Whether it found the rewrite.
pub fn run(Arguments { command }: &Arguments) -> Result<bool> {
    let unlimited = attempt(command, String::new())?;
    if !unlimited.fails {
        return Ok(give_up("The command does not fail, so there is nothing to find.", &unlimited));
    }
    let Some(most) = unlimited.rewrites.iter().map(|entry| entry.index).max() else {
        let message =
            "The command fails, but made no rewrite. It has to rebuild the program with the plugin, at -O2 or more.";
        return Ok(give_up(message, &unlimited));
    };
    let without = attempt(command, "limit=0".into())?;
    if without.fails {
        let message = if attempt(command, "off".into())?.fails {
            "The command also fails at limit=0 and with `off`, so the plugin is not the cause. \
             If it builds through drtopt, try --no-collector, and then --passes-only."
        } else {
            "The command fails at limit=0 but passes with `off`, so the cause is the plugin but no single rewrite. \
             Try DRTOPT=no-strip-externals, and ldc2's --disable-d-passes without the plugin."
        };
        return Ok(give_up(message, &without));
    }

    let (limit, failure) = search(most, unlimited, |limit| attempt(command, format!("limit={limit}")))?;
    let at_limit = failure.rewrites.iter().filter(|entry| entry.index == limit);
    let modules = Vec::from_iter(at_limit.map(|entry| entry.module.clone()).collect::<BTreeSet<_>>());
    // The first `count` modules get the rewrite at the limit, and the others stop short of it.
    let options = |count: u64| {
        let ahead = modules[..count as usize].iter().map(|module| format!(";limit={limit}@{module}"));
        format!("limit={}{}", limit - 1, ahead.collect::<String>())
    };
    let (count, failure) = search(modules.len() as u64, failure, |count| attempt(command, options(count)))?;
    let (before, after) = (attempt(command, options(count.saturating_sub(1)))?, attempt(command, options(count))?);
    if before.fails || !after.fails {
        return Ok(give_up(
            "The command does not fail in the same way each time, so the search cannot be trusted.",
            &failure,
        ));
    }

    // Under LTO, the compiler and the linker each count for a module of the same name.
    let is_culprit = |entry: &Entry| entry.index == limit && entry.module == modules[count as usize - 1];
    let mut culprits = Vec::from_iter(after.rewrites.into_iter().filter(is_culprit).collect::<BTreeSet<_>>());
    demangle(culprits.iter_mut().map(|entry| &mut entry.function))?;
    println!(
        "{}",
        if culprits.len() == 1 { "This rewrite makes it fail:" } else { "One of these rewrites makes it fail:" }
    );
    for Entry { index, module, rewrite, place, function } in &culprits {
        let place = if place == "?" { "an unknown line (compile with -g)" } else { place };
        println!("  `{rewrite}` at {place}, in {function}: number {index} in {module}");
        println!("  DRTOPT=no-{rewrite} switches that kind off");
    }
    println!("Passes with DRTOPT={}", shlex::try_quote(&before.options)?);
    println!("Fails with  DRTOPT={}", shlex::try_quote(&after.options)?);
    Ok(true)
}
