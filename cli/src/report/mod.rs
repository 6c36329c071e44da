//! `drtopt report`: remarks and a profile become sites, which are shown as text, JSON or HTML.
//!
//! Each layer imports only those before it: `model`, `read`, `analysis`, `show`, and this file.

mod analysis;
pub mod model;
pub mod read;
mod show;

use crate::demangle::demangle;
use crate::output;
use analysis::selection::{Filters, Line};
use analysis::{sites, summary};
use anyhow::{Result, bail, ensure};
use clap::Args;
use model::{Profile, Report, Site};
use read::sources::Sources;
use read::{counters, remarks, saved};
use show::text::Explainer;
use show::wording::Wording;
use show::{advice, html, pprof, table, text};
use std::collections::BTreeSet;
use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

/// How many verdicts a site shows when it is asked for by its line, and when it is one of many.
const VERDICTS_OF_ONE_SITE: usize = 3;
const VERDICTS_IN_A_LIST: usize = 2;

#[derive(Args)]
pub struct Arguments {
    /// FILE:LINE, to explain that site; or remark files, and folders to search for *.opt*.yaml* [default: the last
    /// `drtopt profile` or build with --remarks in this folder]
    #[arg(value_name = "FILE:LINE|PATH")]
    paths: Vec<PathBuf>,
    /// Rank the sites by this file, from `drtopt profile` or from a program built with DRTOPT=profile
    #[arg(long, value_name = "FILE")]
    profile: Vec<PathBuf>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    view: View,
}

#[derive(Args)]
pub struct View {
    /// Show the first N sites only; the totals still count them all [default: at most 20 in a profile's table]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Cut nothing short: template arguments, mixin strings, steps and verdicts
    #[arg(long)]
    full: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "html")]
    pub json: bool,
    /// Write one self-contained page, with a flame graph
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the profile in pprof's format
    #[arg(long, value_name = "FILE")]
    pprof: Option<PathBuf>,
}

/// A profile, and the files that it came from.
struct Input(Profile, Vec<PathBuf>);

fn read_saved(path: &Path) -> Result<Option<Input>> {
    Ok(saved::read(path)?.map(|profile| Input(profile, vec![path.into()])))
}

fn load(paths: &[PathBuf], profiles: &[PathBuf]) -> Result<Input> {
    for path in profiles {
        if let Some(input) = read_saved(path)? {
            let is_alone = profiles.len() == 1 && paths.is_empty();
            ensure!(is_alone, "{} has its own remarks and costs; name no other file with it", path.display());
            return Ok(input);
        }
    }
    let here = [PathBuf::from(".")];
    let files = remarks::find(if paths.is_empty() { &here } else { paths })?;
    let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified()).ok();
    if let Some(sampled) = modified(saved::DEFAULT_FILE.as_ref()).filter(|_| paths.is_empty() && profiles.is_empty()) {
        if files.iter().any(|file| modified(file) > Some(sampled)) {
            eprintln!("drtopt: the remarks are newer than {0}; `--profile {0}` shows that", saved::DEFAULT_FILE);
        } else if let Some(input) = read_saved(saved::DEFAULT_FILE.as_ref())? {
            return Ok(input);
        }
    }
    ensure!(
        !files.is_empty(),
        "found no remark files (*.opt*.yaml*); run `drtopt profile`, or build with `drtopt --remarks`, at -O2 or more"
    );
    let mut profile = Profile { remarks: remarks::read_all(&files)?, ..Profile::default() };
    profiles.iter().try_for_each(|file| counters::read(file, &mut profile))?;
    ensure!(
        !profile.remarks.is_empty() || !profile.stacks.is_empty(),
        "the remark files name no allocation; if the program has any, build it optimised (-O2, or dub's -b release)"
    );
    demangle(profile.names_mut())?;
    Ok(Input(profile, files))
}

fn check_reasons(asked: &[String], sites: &[Site]) -> Result<()> {
    let verdicts = sites.iter().flat_map(|site| &site.verdicts);
    let present = BTreeSet::from_iter(verdicts.map(|copies| copies.verdict.reason.as_str()));
    let is_known = |name: &str| present.contains(name) || advice::known_names().any(|known| known == name);
    if let Some(name) = asked.iter().find(|name| !is_known(name)) {
        bail!("`{name}` is no reason or rewrite; this build has {}", Vec::from_iter(present).join(", "));
    }
    Ok(())
}

fn write_text(mut report: Report, sources: &Sources, filters: &Filters, view: &View) -> Result<()> {
    let out = &mut anstream::stdout();
    // Most promoted sites have no cost to list.
    if let Some(run) = report.run.clone().filter(|_| filters.line.is_none() && !filters.promoted) {
        report.keep_first(view.top.unwrap_or(table::default_rows(&report)));
        return Ok(table::write(out, &report, &run, view.full)?);
    }
    let most_verdicts = if filters.line.is_some() { VERDICTS_OF_ONE_SITE } else { VERDICTS_IN_A_LIST };
    Explainer { report: &report, sources, wording: Wording { full: view.full }, most_verdicts }.write_sites(out)?;
    if filters.line.is_none() {
        text::write_totals(out, &report)?;
    }
    Ok(())
}

fn present(Input(profile, files): &Input, filters: &Filters, view: &View, always_prints: bool) -> Result<()> {
    let sites = sites::gather(profile);
    check_reasons(&filters.reason, &sites)?;
    filters.line.iter().try_for_each(|line| line.ensure_is_among(&sites))?;
    if profile.run.is_none() && sites.iter().any(|site| site.place.is_none()) {
        eprintln!("drtopt: some sites have no source line; build with `drtopt --remarks`, or with -g");
    }
    let sources = Sources::load(&sites, files)?;
    let mut report = summary::summarize(sites, profile.run.clone(), &sources, filters);
    report.keep_first(view.top.unwrap_or(usize::MAX));
    if let Some(path) = &view.pprof {
        ensure!(report.cost.is_some() || report.run.is_some(), "--pprof needs a profile; run `drtopt profile`");
        output::write(path, pprof::encode(profile)?)?;
    }
    if let Some(path) = &view.html {
        output::write(path, html::render(&report, profile, &sources, view.full)?)?;
    }
    if view.json {
        writeln!(stdout(), "{}", serde_json::to_string_pretty(&report)?)?;
    } else if always_prints || view.html.is_none() && view.pprof.is_none() {
        write_text(report, &sources, filters, view)?;
    }
    Ok(())
}

/// For `drtopt profile`.
pub fn show(profile: Profile, view: &View) -> Result<()> {
    present(&Input(profile, Vec::new()), &Filters::default(), view, true)
}

pub fn run(Arguments { mut paths, profile, mut filters, view }: Arguments) -> Result<()> {
    let as_line = |path: &PathBuf| path.to_str().filter(|_| !path.exists()).and_then(Line::parse);
    let mut lines = Vec::from_iter(paths.iter().filter_map(as_line));
    ensure!(lines.len() <= 1, "name one FILE:LINE at a time");
    filters.line = lines.pop();
    paths.retain(|path| as_line(path).is_none());
    let input = load(&paths, &profile)?;
    if profile.is_empty() && Path::new(counters::DEFAULT_FILE).is_file() {
        eprintln!("drtopt: there is a {0} here; `--profile {0}` ranks the sites by it", counters::DEFAULT_FILE);
    }
    present(&input, &filters, &view, false)
}
