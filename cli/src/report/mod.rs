//! `drtopt report`: remarks and a profile become sites, which are shown as text, JSON or HTML.

mod html;
mod profile;
mod remarks;
mod site;
mod sources;
mod text;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use site::{Site, Status};
use sources::Sources;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::{Write, stdout};
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Remark files, and folders to search for *.opt*.yaml*
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Rank the sites by the bytes in this file, which a program built with DRTOPT=profile writes
    #[arg(long, value_name = "FILE")]
    profile: Vec<PathBuf>,
    /// Also show the sites in files outside this folder, such as Phobos's
    #[arg(long)]
    all: bool,
    /// Only the sites that are kept on the heap, in at least one copy
    #[arg(long, conflicts_with = "promoted")]
    kept: bool,
    /// Only the sites that are promoted, in at least one copy
    #[arg(long)]
    promoted: bool,
    /// Only the sites with this reason or rewrite, as the totals name it
    #[arg(long, value_name = "NAME")]
    reason: Vec<String>,
    /// Only the sites whose file's path contains this
    #[arg(long, value_name = "TEXT")]
    file: Option<String>,
    /// Only the sites in a function whose demangled name contains this
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
    /// Show the first N sites only; the totals still count them all
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print JSON
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Arguments {
    fn selects(&self, site: &Site) -> bool {
        let mut functions = site.verdicts.iter().flat_map(|verdict| &verdict.functions);
        (!self.kept || site.status != Status::Promoted)
            && (!self.promoted || site.status != Status::Kept)
            && (self.reason.is_empty() || site.verdicts.iter().any(|verdict| self.reason.contains(&verdict.reason)))
            && self.file.as_ref().is_none_or(|text| site.place.as_ref().is_some_and(|place| place.file.contains(text)))
            && self.function.as_ref().is_none_or(|text| functions.any(|function| function.contains(text)))
    }
}

#[derive(Serialize)]
struct Total {
    promoted: bool,
    reason: String,
    sites: usize,
    bytes: Option<u64>,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    promoted: usize,
    partly_promoted: usize,
    kept: usize,
    /// Left out for want of `--all`.
    elsewhere: usize,
    totals: Vec<Total>,
    sites: Vec<Site>,
}

/// Each site counts once, under its leading verdict.
fn totals(sites: &[Site]) -> Vec<Total> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for site in sites {
        groups.entry((site.verdicts[0].promoted, &site.verdicts[0].reason)).or_default().push(site.cost);
    }
    let mut totals = Vec::from_iter(groups.into_iter().map(|((promoted, reason), costs)| {
        let bytes = costs.iter().flatten().map(|cost| cost.bytes).reduce(u64::saturating_add);
        Total { promoted, reason: reason.clone(), sites: costs.len(), bytes }
    }));
    totals.sort_by_key(|total| (total.promoted, Reverse((total.bytes, total.sites))));
    totals
}

fn summarize(mut sites: Vec<Site>, sources: &Sources, arguments: &Arguments) -> Report {
    sites.retain(|site| arguments.selects(site));
    let selected = sites.len();
    let is_wanted = |site: &Site| site.cost.is_some() || site.place.as_ref().is_none_or(|it| sources.is_local(it));
    sites.retain(|site| arguments.all || arguments.file.is_some() || is_wanted(site));
    sites.sort_by_key(|site| Reverse(site.cost.map(|cost| (cost.bytes, cost.calls))));
    let count = |status| sites.iter().filter(|site| site.status == status).count();
    Report {
        version: 1,
        promoted: count(Status::Promoted),
        partly_promoted: count(Status::PartlyPromoted),
        kept: count(Status::Kept),
        elsewhere: selected - sites.len(),
        totals: totals(&sites),
        sites: sites.into_iter().take(arguments.top.unwrap_or(usize::MAX)).collect(),
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let files = remarks::find(&arguments.paths)?;
    let remarks = files.iter().map(|file| remarks::read(file)).collect::<Result<Vec<_>>>()?;
    let rows = arguments.profile.iter().map(|file| profile::read(file)).collect::<Result<Vec<_>>>()?;
    let sites = site::gather(remarks.into_iter().flatten().collect(), rows.into_iter().flatten().collect())?;
    if sites.iter().any(|site| site.place.is_none()) {
        eprintln!("drtopt: some sites have no source line; build with `drtopt --remarks`, or with -g");
    }
    let sources = Sources::load(&sites, &files)?;
    let report = summarize(sites, &sources, arguments);
    if let Some(path) = &arguments.html {
        fs::write(path, html::render(&report, &sources)?).with_context(|| format!("cannot write {}", path.display()))
    } else if arguments.json {
        Ok(writeln!(stdout(), "{}", serde_json::to_string_pretty(&report)?)?)
    } else {
        Ok(text::write(&mut anstream::stdout(), &report, &sources)?)
    }
}
