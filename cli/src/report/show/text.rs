//! Sites explained for a terminal, in the style of rustc's diagnostics.

use super::advice::advice;
use super::wording::{self, Wording};
use crate::report::model::{Copies, Place, Report, Site};
use crate::report::read::sources::Sources;
use crate::units;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use std::io::{self, Write};

pub struct Explainer<'a> {
    pub report: &'a Report,
    pub sources: &'a Sources,
    pub wording: Wording,
    /// How many of a site's verdicts are shown.
    pub most_verdicts: usize,
}

/// A longer path loses its middle.
const MOST_STEPS: usize = 4;

impl<'a> Explainer<'a> {
    /// The source line with `label` under it or, if there is none to show, the place and then the label.
    fn point(&self, place: Option<&'a Place>, label: String, kind: AnnotationKind) -> Vec<Element<'a>> {
        let Some(place) = place.filter(|place| place.line != 0) else { return vec![Level::NOTE.message(label).into()] };
        match self.sources.excerpt(place) {
            Some(excerpt) => {
                let snippet = Snippet::source(excerpt.line).line_start(place.line).path(&place.file);
                vec![snippet.annotation(kind.span(excerpt.word).label(label)).into()]
            }
            None => {
                let origin = Origin::path(&place.file).line(place.line).char_column(place.column);
                vec![origin.into(), Level::NOTE.message(label).into()]
            }
        }
    }

    fn path(&self, copies: &'a Copies) -> Vec<Element<'a>> {
        let mut elements = Vec::new();
        if let Some((allocating, calls)) = copies.through.split_last() {
            let calls = if self.wording.full { calls } else { &calls[..calls.len().min(1)] };
            for call in calls {
                elements.push(Level::NOTE.message(format!("through `{}`", self.wording.name(&call.function))).into());
            }
            let label = format!("allocated in `{}`", self.wording.name(&allocating.function));
            elements.extend(self.point(allocating.place.as_ref(), label, AnnotationKind::Context));
        }
        let steps = &copies.verdict.steps;
        for (step, number) in steps.iter().zip(1..) {
            if self.wording.full || number <= MOST_STEPS / 2 || number + MOST_STEPS / 2 > steps.len() {
                let label = format!("{number}. {}", self.wording.step(step));
                elements.extend(self.point(step.place.as_ref(), label, AnnotationKind::Context));
            }
        }
        elements
    }

    fn group(&self, site: &'a Site, copies: &'a Copies) -> Group<'a> {
        let verdict = &copies.verdict;
        let level = if verdict.promoted { Level::NOTE.with_name("promoted") } else { Level::WARNING.with_name("kept") };
        let cost = copies.cost.map(|cost| match self.report.run {
            None => format!("took {} bytes from the heap in {} calls", cost.bytes, cost.calls),
            Some(_) => {
                let (bytes, calls) = (units::bytes(cost.bytes), units::count(cost.calls));
                format!(
                    "took {bytes} from the heap in {calls} calls, {} of all",
                    wording::share(cost, self.report.cost)
                )
            }
        });
        Group::with_title(level.primary_title(wording::message(verdict)).id(&verdict.reason))
            .elements(self.point(site.place.as_ref(), self.wording.whereabouts(copies), AnnotationKind::Primary))
            .elements(self.path(copies))
            .elements(cost.map(|note| Level::NOTE.with_name("profile").message(note)))
            .elements(advice(copies).map(|help| Level::HELP.message(help)))
    }

    pub fn write_sites(&self, out: &mut impl Write) -> io::Result<()> {
        for site in &self.report.sites {
            let shown = if self.wording.full { usize::MAX } else { self.most_verdicts };
            for copies in site.verdicts.iter().take(shown) {
                writeln!(out, "{}\n", Renderer::styled().render(&[self.group(site, copies)]))?;
            }
            if let more @ 1.. = site.verdicts.len().saturating_sub(shown) {
                writeln!(out, "--full shows the verdicts on other copies of this site ({more}).\n")?;
            }
        }
        Ok(())
    }
}

pub fn write_totals(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for total in &report.totals {
        let outcome = if total.promoted { "promoted" } else { "kept" };
        let bytes = total.bytes.map_or(String::new(), |bytes| format!(" ({bytes} bytes)"));
        writeln!(out, "{:>6}  {outcome:<9} {}{bytes}", total.sites, total.reason)?;
    }
    let Report { promoted, partly_promoted, kept, elsewhere, .. } = report;
    writeln!(out, "Sites: {promoted} promoted, {partly_promoted} partly promoted, {kept} kept.")?;
    if *elsewhere > 0 {
        writeln!(out, "--all shows {elsewhere} more, in files outside this folder.")?;
    }
    Ok(())
}
