//! Groups remarks and charged stacks by their place in the source.

use super::charge::Index;
use crate::report::model::{Copies, Cost, Frame, Place, Profile, Remark, Site, Status, Verdict};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
struct Group<'a> {
    functions: BTreeSet<&'a str>,
    cost: Option<Cost>,
    /// The calls of its costliest stack, and that stack's bytes.
    through: (u64, Vec<&'a Frame>),
}

/// A verdict, and the library's frame that it is about.
type Groups<'a> = BTreeMap<(Verdict, Option<&'a Frame>), Group<'a>>;

/// What the compiler kept, the linker judges again.
fn final_remarks(remarks: &[Remark]) -> Vec<&Remark> {
    fn key(remark: &Remark) -> Result<&Place, &str> {
        remark.place.as_ref().ok_or(&remark.function)
    }
    let judged_again: BTreeSet<_> = remarks.iter().filter(|remark| remark.at_link).map(key).collect();
    let stands = |remark: &&Remark| remark.at_link || remark.verdict.promoted || !judged_again.contains(&key(remark));
    remarks.iter().filter(stands).collect()
}

fn site(place: Option<Place>, groups: Groups) -> Site {
    let mut verdicts = Vec::from_iter(groups.into_iter().map(|((verdict, _), group)| Copies {
        verdict,
        functions: group.functions.into_iter().map(String::from).collect(),
        cost: group.cost,
        through: group.through.1.into_iter().cloned().collect(),
    }));
    verdicts.sort_by_key(|copies| Reverse(copies.cost.map(|cost| cost.bytes)));
    let status = match verdicts.iter().filter(|copies| copies.verdict.promoted).count() {
        0 => Status::Kept,
        count if count == verdicts.len() => Status::Promoted,
        _ => Status::PartlyPromoted,
    };
    Site { place, status, cost: Cost::total(verdicts.iter().map(|copies| copies.cost)), verdicts }
}

/// The sites in the order of the source. In a sampled profile a site is a whole line, outside any string mixin.
pub fn gather(profile: &Profile) -> Vec<Site> {
    let key = |place: &Option<Place>, function: &str| match place {
        Some(place) if profile.run.is_some() => {
            let (file, line) = place.outside_mixins();
            Ok(Place { file: file.into(), line, column: 0 })
        }
        _ => place.clone().ok_or_else(|| function.to_owned()),
    };
    let remarks = final_remarks(&profile.remarks);
    let mut sites = BTreeMap::<_, Groups>::new();
    for Remark { place, function, verdict, .. } in &remarks {
        let groups = sites.entry(key(place, function)).or_default();
        groups.entry((verdict.clone(), None)).or_default().functions.insert(function);
    }
    let index = Index::new(&remarks);
    for stack in &profile.stacks {
        let charge = index.charge(&profile.frames_of(stack).collect::<Vec<_>>());
        let groups = sites.entry(key(&charge.payer.place, &charge.payer.function)).or_default();
        let group = groups.entry((charge.verdict, charge.through.last().copied())).or_default();
        group.functions.insert(charge.function);
        group.cost = Cost::total([group.cost, Some(stack.cost)]);
        if stack.cost.bytes >= group.through.0 {
            group.through = (stack.cost.bytes, charge.through);
        }
    }
    sites.into_iter().map(|(key, groups)| site(key.ok(), groups)).collect()
}
