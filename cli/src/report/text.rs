//! The report for a terminal, in the style of rustc's diagnostics.

use super::Report;
use super::site::{Place, Site, Verdict};
use super::sources::Sources;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use std::io::{self, Write};

const MOST_FUNCTIONS: usize = 3;

/// The source line with `label` under it or, if there is none to show, the place and then the label.
fn point<'a>(place: Option<&'a Place>, label: String, kind: AnnotationKind, sources: &'a Sources) -> Vec<Element<'a>> {
    let Some(place) = place else { return vec![Level::NOTE.message(label).into()] };
    match sources.excerpt(place) {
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

fn whereabouts(verdict: &Verdict) -> String {
    let named: Vec<_> = verdict.functions.iter().take(MOST_FUNCTIONS).map(|name| format!("`{name}`")).collect();
    match verdict.functions.len() - named.len() {
        0 => format!("in {}", named.join(", ")),
        more => format!("in {} and {more} more", named.join(", ")),
    }
}

fn groups<'a>(site: &'a Site, sources: &'a Sources) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    for verdict in &site.verdicts {
        let level = if verdict.promoted { Level::NOTE.with_name("promoted") } else { Level::WARNING.with_name("kept") };
        let message = verdict.message.trim_start_matches("kept on the heap: ").trim_start_matches("promoted: ");
        let title = level.primary_title(message.trim_start_matches("promoted ")).id(&verdict.reason);
        let mut group = Group::with_title(title);
        group = group.elements(point(site.place.as_ref(), whereabouts(verdict), AnnotationKind::Primary, sources));
        for (step, number) in verdict.steps.iter().zip(1..) {
            let label = format!("{number}. {}", step.text());
            group = group.elements(point(step.place.as_ref(), label, AnnotationKind::Context, sources));
        }
        if let Some(cost) = site.cost.filter(|_| groups.is_empty()) {
            let note = format!("took {} bytes from the heap in {} calls", cost.bytes, cost.calls);
            group = group.element(Level::NOTE.with_name("profile").message(note));
        }
        groups.push(group);
    }
    groups
}

pub fn write(out: &mut impl Write, report: &Report, sources: &Sources) -> io::Result<()> {
    for group in report.sites.iter().flat_map(|site| groups(site, sources)) {
        writeln!(out, "{}\n", Renderer::styled().render(&[group]))?;
    }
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
