//! Chooses, ranks and counts the sites.

use super::selection::Filters;
use crate::report::model::{Cost, Report, Run, Site, Status, Total};
use crate::report::read::sources::Sources;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Each site counts once, under its leading verdict.
fn totals(sites: &[Site]) -> Vec<Total> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for site in sites {
        let leading = &site.verdicts[0].verdict;
        groups.entry((leading.promoted, &leading.reason)).or_default().push(site.cost);
    }
    let mut totals = Vec::from_iter(groups.into_iter().map(|((promoted, reason), costs)| Total {
        promoted,
        reason: reason.clone(),
        sites: costs.len(),
        bytes: Cost::total(costs).map(|cost| cost.bytes),
    }));
    totals.sort_by_key(|total| (total.promoted, Reverse((total.bytes, total.sites))));
    totals
}

pub fn summarize(mut sites: Vec<Site>, run: Option<Run>, sources: &Sources, filters: &Filters) -> Report {
    let cost = Cost::total(sites.iter().map(|site| site.cost));
    sites.retain(|site| filters.select(site));
    let selected = sites.len();
    let is_wanted = |site: &Site| site.cost.is_some() || site.place.as_ref().is_none_or(|it| sources.is_local(it));
    sites.retain(|site| filters.reach_everywhere() || is_wanted(site));
    sites.sort_by_key(|site| Reverse(site.cost.map(|cost| (cost.bytes, cost.calls))));
    let count = |status| sites.iter().filter(|site| site.status == status).count();
    Report {
        version: 1,
        promoted: count(Status::Promoted),
        partly_promoted: count(Status::PartlyPromoted),
        kept: count(Status::Kept),
        elsewhere: selected - sites.len(),
        run,
        cost,
        totals: totals(&sites),
        sites,
        others: Vec::new(),
    }
}
