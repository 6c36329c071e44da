//! A site is one place in the source. Inlining and templates make copies of it, each with a verdict of its own.

use super::profile::Row;
use super::remarks::Remark;
use crate::demangle::demangle;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all(deserialize = "PascalCase"))]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// One hop of the path by which a block escapes.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Step {
    pub action: String,
    pub symbol: Option<String>,
    pub detail: Option<String>,
    pub place: Option<Place>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Verdict {
    pub promoted: bool,
    pub reason: String,
    pub message: String,
    pub steps: Vec<Step>,
    /// Those that hold a copy with this verdict.
    pub functions: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Promoted,
    PartlyPromoted,
    Kept,
}

#[derive(Clone, Copy, Serialize)]
pub struct Cost {
    pub calls: u64,
    pub bytes: u64,
}

#[derive(Serialize)]
pub struct Site {
    pub place: Option<Place>,
    pub status: Status,
    pub cost: Option<Cost>,
    /// Never empty. The first is the one that took most from the heap or, without a profile, a kept one.
    pub verdicts: Vec<Verdict>,
}

impl Site {
    /// Its own place, and those of the steps.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let steps = self.verdicts.iter().flat_map(|verdict| &verdict.steps);
        self.place.iter().chain(steps.filter_map(|step| step.place.as_ref()))
    }
}

impl Step {
    pub fn text(&self) -> String {
        let symbol = self.symbol.as_ref().map_or(String::new(), |symbol| format!("`{symbol}`"));
        format!("{}{symbol}{}", self.action, self.detail.as_deref().unwrap_or_default())
    }
}

/// What is known of a site that only the profile names.
fn unexplained(row: &Row) -> Remark {
    let message = "kept on the heap, but no remark says why; the remarks may be from another build".into();
    let verdict = Verdict { promoted: false, reason: "no-remark".into(), message, steps: vec![], functions: vec![] };
    Remark { place: None, function: row.function.clone(), verdict, at_link: false }
}

fn site(place: Option<Place>, mut remarks: Vec<Remark>, rows: &[Row]) -> Site {
    if remarks.is_empty() {
        remarks.extend(rows.iter().map(unexplained));
    }
    // What the compiler kept, the linker judges again.
    if remarks.iter().any(|remark| remark.at_link) {
        remarks.retain(|remark| remark.at_link || remark.verdict.promoted);
    }
    let mut copies = BTreeMap::<Verdict, BTreeSet<String>>::new();
    for remark in remarks {
        copies.entry(remark.verdict).or_default().insert(remark.function);
    }
    let with_functions = |(verdict, functions)| Verdict { functions: Vec::from_iter(functions), ..verdict };
    let mut verdicts: Vec<_> = copies.into_iter().map(with_functions).collect();
    verdicts.sort_by_cached_key(|verdict| {
        let own = rows.iter().filter(|row| verdict.functions.contains(&row.function));
        std::cmp::Reverse(own.map(|row| u128::from(row.cost.bytes)).sum::<u128>())
    });
    let status = match verdicts.iter().filter(|verdict| verdict.promoted).count() {
        0 => Status::Kept,
        count if count == verdicts.len() => Status::Promoted,
        _ => Status::PartlyPromoted,
    };
    let add =
        |a: Cost, b: Cost| Cost { calls: a.calls.saturating_add(b.calls), bytes: a.bytes.saturating_add(b.bytes) };
    Site { place, status, cost: rows.iter().map(|row| row.cost).reduce(add), verdicts }
}

/// The sites in the order of the source, with demangled names. Without a line, a function's sites count as one.
pub fn gather(mut remarks: Vec<Remark>, mut rows: Vec<Row>) -> Result<Vec<Site>> {
    let in_remarks = remarks.iter_mut().flat_map(|Remark { function, verdict, .. }| {
        verdict.steps.iter_mut().filter_map(|step| step.symbol.as_mut()).chain([function])
    });
    demangle(in_remarks.chain(rows.iter_mut().map(|row| &mut row.function)))?;

    let key = |place: &Option<Place>, function: &String| place.clone().ok_or_else(|| function.clone());
    let mut groups = BTreeMap::<_, (Vec<Remark>, Vec<Row>)>::new();
    for remark in remarks {
        groups.entry(key(&remark.place, &remark.function)).or_default().0.push(remark);
    }
    for row in rows {
        groups.entry(key(&row.place, &row.function)).or_default().1.push(row);
    }
    Ok(groups.into_iter().map(|(key, (remarks, rows))| site(key.ok(), remarks, &rows)).collect())
}
