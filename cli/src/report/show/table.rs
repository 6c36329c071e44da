//! A sampled profile for a terminal: one line for each site.

use super::{names, wording};
use crate::report::model::{Cost, OMITTED_FOLDERS, Report, Run, Site};
use crate::units;
use std::io::{self, Write};
use terminal_size::terminal_size;

const MOST_ROWS: usize = 20;
/// A site with less than one part in this many of the first one's bytes is not worth a row.
const FINEST_SHARE: u64 = 1000;
const WIDTH_WITHOUT_TERMINAL: usize = 100;

pub fn default_rows(report: &Report) -> usize {
    let least = report.sites.first().and_then(|site| site.cost).map_or(0, |cost| cost.bytes / FINEST_SHARE);
    report.sites.iter().take(MOST_ROWS).filter(|site| site.cost.is_some_and(|cost| cost.bytes >= least)).count()
}

/// A long path loses its first folders, with which `drtopt report` still finds it.
fn label(site: &Site, width: usize) -> String {
    let Some(place) = &site.place else { return names::cut(&names::bare(&site.verdicts[0].functions[0]), width) };
    let whole = format!("{}:{}", place.file, place.line);
    let mut label = whole.as_str();
    while let Some((_, rest)) = label.split_once('/').filter(|_| label.chars().count() > width) {
        label = rest;
    }
    if label == whole { whole } else { format!("{OMITTED_FOLDERS}{label}") }
}

pub fn write(out: &mut impl Write, report: &Report, run: &Run, full: bool) -> io::Result<()> {
    wording::headline(run, report.cost.unwrap_or_default()).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    let width = terminal_size().map_or(WIDTH_WITHOUT_TERMINAL, |(width, _)| width.0.into());
    let width = if full { usize::MAX } else { width };
    let shown = Vec::from_iter(report.sites.iter().filter_map(|site| Some((site, site.cost?))));
    if shown.is_empty() {
        return Ok(());
    }
    let labels = Vec::from_iter(shown.iter().map(|(site, _)| label(site, width / 4 + 2)));
    let column = labels.iter().map(|label| label.chars().count()).fold("Line".len(), usize::max);
    let mut row = |[share, bytes, count, label, reason]: [&str; 5]| {
        let line = format!("{share:>5}  {bytes:>7}  {count:>5}  {label:column$}  {reason}");
        writeln!(out, "{}", names::cut(line.trim_end(), width))
    };
    row([""; 5])?;
    row(["Share", "Bytes", "Count", "Line", "Why it is on the heap"])?;
    let mut costed_row = |cost: Cost, label: &str, reason: &str| {
        row([&wording::share(cost, report.cost), &units::bytes(cost.bytes), &units::count(cost.calls), label, reason])
    };
    for ((site, cost), label) in shown.iter().zip(&labels) {
        costed_row(*cost, label, &wording::reason(&site.verdicts[0]))?;
    }
    if let others @ [_, ..] = &report.others[..] {
        costed_row(others.iter().copied().sum(), &format!("{} more", others.len()), "")?;
    }
    Ok(())
}
