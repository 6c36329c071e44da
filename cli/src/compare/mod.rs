//! `drtopt compare`: builds a program without and with drtopt, and runs the two in turn.

mod behaviour;
mod speedup;
mod text;

use crate::experiment::{Build, Outcome, Subject, Supervisor, Variant};
use crate::hosts::Switches;
use anyhow::Result;
use behaviour::{Aspect, Behaviour, Difference};
use clap::Args;
use serde::Serialize;
use speedup::{FEWEST_PAIRS, Speedup, median};
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// A quick program gets more than the fewest runs, within these bounds.
const MOST_PAIRS: usize = 30;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Arguments {
    /// Run each build this many times [default: 6, or up to 30 while that takes under 10 s]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    runs: Option<u16>,
    /// The program's standard input [default: empty]
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// ldc2 or dub, its arguments, and after `--` the program's arguments
    #[arg(value_name = "HOST", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

/// Medians over the runs of one build.
#[derive(Serialize)]
struct Side {
    seconds: f64,
    peak_bytes: Option<u64>,
    gc_bytes: Option<u64>,
    build_seconds: f64,
    /// These two are of the first run.
    status: String,
    succeeded: bool,
    run_seconds: Vec<f64>,
}

#[derive(Serialize)]
struct Comparison {
    version: u32,
    runs: usize,
    speedup: Speedup,
    without: Side,
    with: Side,
    differences: Vec<Difference>,
    /// The command to run next, if drtopt changes what the program does.
    bisect: Option<String>,
}

impl Side {
    fn new(build: &Build, runs: &[Outcome]) -> Self {
        let size = |of: fn(&Outcome) -> Option<u64>| {
            median(runs.iter().filter_map(of).map(|bytes| bytes as f64)).map(|bytes| bytes as u64)
        };
        let run_seconds = Vec::from_iter(runs.iter().map(|run| run.seconds));
        Self {
            seconds: median(run_seconds.iter().copied()).unwrap_or_default(),
            peak_bytes: size(|run| run.record.peak_bytes),
            gc_bytes: size(|run| run.record.gc_bytes),
            build_seconds: build.seconds,
            status: runs[0].status.to_string(),
            succeeded: runs[0].status.success(),
            run_seconds,
        }
    }
}

/// This very comparison, which fails on a difference, with as few runs as can be.
fn bisect_command(arguments: &Arguments) -> Result<String> {
    let switches = env::args_os().skip(1).take_while(|word| word != "compare");
    let input = arguments.stdin.iter().flat_map(|file| ["--stdin".into(), file.into()]);
    let words = switches.chain(["compare", "--runs", "2"].map(OsString::from)).chain(input);
    let words = Vec::from_iter(words.chain(arguments.words.clone()).map(|word| word.display().to_string()));
    Ok(format!("drtopt bisect -- drtopt {}", shlex::try_join(words.iter().map(String::as_str))?))
}

fn measure(
    builds: &[Build; 2],
    subject: &Subject,
    supervisor: &mut Supervisor,
    arguments: &Arguments,
) -> Result<Comparison> {
    let (mut runs, mut behaviour) = ([Vec::new(), Vec::new()], Behaviour::new(supervisor.scratch()));
    let start = Instant::now();
    let wants = |pair: usize| match arguments.runs {
        Some(runs) => pair < runs.into(),
        None => pair < FEWEST_PAIRS || pair < MOST_PAIRS && start.elapsed() < PATIENCE,
    };
    eprintln!("Running both in turn");
    for pair in (0..).take_while(|&pair| wants(pair)) {
        // Neither always goes first.
        for side in [pair % 2, 1 - pair % 2] {
            if stderr().is_terminal() {
                eprint!("  run {}, {:<14}\r", pair + 1, ["without drtopt", "with drtopt"][side]);
            }
            let (out, err) =
                (File::create(behaviour.file(Aspect::Stdout))?, File::create(behaviour.file(Aspect::Stderr))?);
            let outcome = builds[side].run(subject, supervisor, |command| {
                command.stdin(Stdio::null()).stdout(out).stderr(err);
            })?;
            supervisor.ensure_not_stopped()?;
            fs::write(behaviour.file(Aspect::Status), outcome.status.to_string())?;
            behaviour.check_run(side == 0)?;
            runs[side].push(outcome);
        }
    }
    let [without, with] = [0, 1].map(|side| Side::new(&builds[side], &runs[side]));
    let is_changed = behaviour.differences.iter().any(|difference| !difference.between_runs_without);
    Ok(Comparison {
        version: 1,
        runs: runs[0].len(),
        speedup: Speedup::of(&without.run_seconds, &with.run_seconds),
        without,
        with,
        differences: behaviour.differences,
        bisect: is_changed.then(|| bisect_command(arguments)).transpose()?,
    })
}

/// Whether the program does the same with drtopt, as far as can be told.
pub fn run(arguments: &Arguments, switches: &Switches) -> Result<bool> {
    let subject = Subject::parse(&arguments.words, arguments.stdin.as_deref())?;
    let mut supervisor = Supervisor::new()?;
    let mut build = |variant| Build::new(&subject, variant, switches, &mut supervisor);
    let builds = [build(Variant::Stock)?, build(Variant::Optimized)?];
    let comparison = measure(&builds, &subject, &mut supervisor, arguments)?;
    if arguments.json {
        writeln!(stdout(), "{}", serde_json::to_string_pretty(&comparison)?)?;
    } else {
        text::write(&mut stdout(), &comparison)?;
    }
    Ok(comparison.bisect.is_none())
}
