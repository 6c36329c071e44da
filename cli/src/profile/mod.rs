//! `drtopt profile`: builds a program with remarks and a sampling probe, runs it, and reports.

mod project;
mod runtime;
mod samples;
mod symbols;

use crate::demangle::demangle;
use crate::experiment::{Build, Subject, Supervisor, Variant};
use crate::hosts::Switches;
use crate::report::model::{Profile, Remark};
use crate::report::read::{remarks, saved};
use crate::report::{self, View};
use anyhow::{Result, ensure};
use clap::Args;
use project::Project;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use symbols::Symbols;

#[derive(Args)]
pub struct Arguments {
    /// The program's standard input [default: that of drtopt]
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// Where to keep the profile, for `drtopt report`
    #[arg(long, value_name = "FILE", default_value = saved::DEFAULT_FILE)]
    output: PathBuf,
    #[command(flatten)]
    view: View,
    /// ldc2 or dub, its arguments, and after `--` the program's arguments
    #[arg(value_name = "HOST", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

/// Keeps the remarks on the user's lines, and on those of the libraries that ran.
fn add_remarks(profile: &mut Profile, remarks: Vec<Remark>, project: &mut Project) {
    let ran = BTreeSet::from_iter(profile.frames.iter().filter_map(|it| Some(it.place.as_ref()?.file_and_line())));
    let functions = BTreeSet::from_iter(profile.frames.iter().map(|frame| &frame.function));
    for mut remark in remarks {
        let is_users = Vec::from_iter(remark.places_mut().map(|place| project.rename(place)));
        let Some(place) = &remark.place else { continue };
        if is_users[0] || ran.contains(&place.file_and_line()) || functions.contains(&remark.function) {
            profile.remarks.push(remark);
        }
    }
}

pub fn run(arguments: &Arguments, switches: &Switches) -> Result<()> {
    let subject = Subject::parse(&arguments.words, arguments.stdin.as_deref())?;
    let mut supervisor = Supervisor::new()?;
    let build = Build::new(&subject, Variant::Sampled, switches, &mut supervisor)?;
    eprintln!("Running the program; Ctrl-C stops it and shows the profile");
    let outcome = build.run(&subject, &mut supervisor, |command| {
        if arguments.view.json {
            command.stdout(io::stderr());
        }
    })?;
    let status = outcome.status;
    ensure!(!outcome.record.entries.is_empty(), "the program ended before druntime had started ({status})");
    if !status.success() {
        eprintln!("drtopt: the program ended with {status}; the profile is of the run until then");
    }
    if outcome.record.is_full {
        eprintln!("drtopt: the run was too long to record whole; the profile is of its first part");
    }

    let mut project = Project::new(&subject, &build.compiler)?;
    let mut profile =
        samples::profile(&outcome, &mut Symbols::new(&outcome.record.entries, &build.program, &mut project));
    add_remarks(&mut profile, remarks::read_all(&remarks::find(&[build.folder])?)?, &mut project);
    drop(supervisor);
    demangle(profile.names_mut())?;
    saved::write(&arguments.output, &profile)?;
    let has_sites = !profile.stacks.is_empty();
    eprintln!();
    report::show(profile, &arguments.view)?;
    if has_sites {
        let file = arguments.output.display().to_string();
        let option = if file == saved::DEFAULT_FILE {
            String::new()
        } else {
            format!(" --profile {}", shlex::try_quote(&file)?)
        };
        eprintln!("\n`drtopt report{option} FILE:LINE` explains a line, and says what you can change.");
    }
    Ok(())
}
