//! The report as one page. The template escapes every value.

use super::Report;
use super::site::Site;
use super::sources::Sources;
use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use std::collections::BTreeMap;

pub fn render(report: &Report, sources: &Sources) -> Result<String> {
    let places = report.sites.iter().flat_map(Site::places);
    // Each line as the text before its marked word, the word, and the text after it.
    let lines: BTreeMap<_, _> = places
        .filter_map(|place| {
            let (line, word) = sources.excerpt(place).map(|excerpt| (excerpt.line, excerpt.word))?;
            let parts = [line[..word.start].trim_start(), &line[word.clone()], &line[word.end..]];
            Some((format!("{}:{}:{}", place.file, place.line, place.column), parts))
        })
        .collect();
    let values = context! { report => Serde(report), lines => Serde(&lines) };
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)?)
}
