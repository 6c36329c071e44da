//! The report as one page. The template escapes every value.

use super::advice::advice;
use super::wording::{self, Wording};
use super::{flame, names};
use crate::report::model::{Copies, Cost, Place, Profile, Report, Site};
use crate::report::read::sources::Sources;
use crate::units;
use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde_json::{Value, json};

/// Templates can give a site hundreds.
const MOST_VERDICTS: usize = 10;
const LONGEST_LINE_PART: usize = 160;

struct Page<'a> {
    report: &'a Report,
    sources: &'a Sources,
    wording: Wording,
}

impl Page<'_> {
    /// The line comes as the text before its marked word, the word, and the text after it.
    fn place(&self, place: Option<&Place>) -> Value {
        let Some(place @ Place { file, line, column }) = place.filter(|place| place.line != 0) else {
            return Value::Null;
        };
        let parts = self.sources.excerpt(place).map(|excerpt| {
            let (text, word) = (excerpt.line, excerpt.word);
            let parts = [text[..word.start].trim_start(), &text[word.clone()], &text[word.end..]];
            parts.map(|part| if self.wording.full { part.into() } else { names::cut(part, LONGEST_LINE_PART) })
        });
        let name = if *column == 0 { format!("{file}:{line}") } else { format!("{file}:{line}:{column}") };
        json!({ "name": name, "line": line, "parts": parts })
    }

    fn cost(&self, cost: Option<Cost>) -> Value {
        cost.map_or(Value::Null, |cost| {
            let (size, count) = (units::bytes(cost.bytes), units::count(cost.calls));
            let share = wording::share(cost, self.report.cost);
            json!({ "bytes": cost.bytes, "calls": cost.calls, "size": size, "count": count, "share": share })
        })
    }

    fn copies(&self, copies: &Copies) -> Value {
        let Copies { verdict, through, .. } = copies;
        let steps = verdict.steps.iter();
        let steps =
            steps.map(|step| json!({ "text": self.wording.step(step), "place": self.place(step.place.as_ref()) }));
        json!({
            "promoted": verdict.promoted,
            "reason": verdict.reason,
            "message": wording::message(verdict),
            "whereabouts": self.wording.whereabouts(copies),
            "cost": self.cost(copies.cost),
            "through": Vec::from_iter(through.iter().map(|frame| names::bare(&frame.function))),
            "origin": self.place(through.last().and_then(|frame| frame.place.as_ref())),
            "steps": Vec::from_iter(steps),
            "advice": advice(copies),
        })
    }

    fn site(&self, site: &Site) -> Value {
        let shown = if self.wording.full { usize::MAX } else { MOST_VERDICTS };
        json!({
            "place": self.place(site.place.as_ref()),
            "function": names::bare(&site.verdicts[0].functions[0]),
            "status": site.status,
            "cost": self.cost(site.cost),
            "reason": wording::reason(&site.verdicts[0]),
            "verdicts": Vec::from_iter(site.verdicts.iter().take(shown).map(|copies| self.copies(copies))),
            "more": site.verdicts.len().saturating_sub(shown),
        })
    }
}

pub fn render(report: &Report, profile: &Profile, sources: &Sources, full: bool) -> Result<String> {
    let page = Page { report, sources, wording: Wording { full } };
    let totals = report.totals.iter().map(|total| json!({ "of": total, "size": total.bytes.map(units::bytes) }));
    let values = json!({
        "headline": report.run.as_ref().map(|run| wording::headline(run, report.cost.unwrap_or_default())),
        "counts": [report.promoted, report.partly_promoted, report.kept, report.elsewhere],
        "profiled": report.cost.is_some(),
        "flame": flame::render(profile)?,
        "totals": Vec::from_iter(totals),
        "sites": Vec::from_iter(report.sites.iter().map(|site| page.site(site))),
    });
    let values = context! { page => Serde(&values) };
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)?)
}
