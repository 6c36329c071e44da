//! The sentences that the terminal and the page share.

use super::names;
use crate::report::model::{Copies, Cost, Run, Step, Verdict};
use crate::units;

/// With less processor time there are too few samples for a share.
const SHORTEST_RUN_SECONDS: f64 = 0.1;
/// Below this share, the user's time is better spent elsewhere.
const NEGLIGIBLE_SHARE: f64 = 0.05;
const MOST_FUNCTIONS: usize = 3;

/// The remarks speak of IR. These say the same of D.
const PLAINER_STEPS: &[(&str, &str)] = &[
    ("stored in memory", "stored in a field, an array element or a captured variable"),
    ("read as plain data", "copied as bytes or as an integer, as a union or a cast does, which hides where it goes"),
];

/// Whether names are given whole.
#[derive(Clone, Copy)]
pub struct Wording {
    pub full: bool,
}

impl Wording {
    pub fn name(self, name: &str) -> String {
        if self.full { name.into() } else { names::short(name) }
    }

    pub fn step(self, step: &Step) -> String {
        let plainer = PLAINER_STEPS.iter().find(|(action, _)| *action == step.action);
        let symbol = step.symbol.as_ref().map_or(String::new(), |symbol| format!("`{}`", self.name(symbol)));
        let action = plainer.map_or(step.action.as_str(), |(_, plainer)| plainer);
        format!("{action}{symbol}{}", step.detail.as_deref().unwrap_or_default())
    }

    pub fn whereabouts(self, copies: &Copies) -> String {
        let mut names = Vec::from_iter(copies.functions.iter().map(|name| format!("`{}`", self.name(name))));
        names.dedup();
        // One long name is enough for a line.
        let fitting = if names.iter().take(MOST_FUNCTIONS).any(|name| name.len() > 36) { 1 } else { MOST_FUNCTIONS };
        let shown = if self.full { names.len() } else { names.len().min(fitting) };
        match names.len() - shown {
            0 => format!("in {}", names.join(", ")),
            more => format!("in {} and {more} more", names[..shown].join(", ")),
        }
    }
}

pub fn message(verdict: &Verdict) -> &str {
    let prefixes = ["kept on the heap: ", "promoted: ", "promoted "];
    prefixes.iter().find_map(|prefix| verdict.message.strip_prefix(prefix)).unwrap_or(&verdict.message)
}

/// Why the bytes are taken, in a few words.
pub fn reason(copies: &Copies) -> String {
    let Copies { verdict, through, .. } = copies;
    let name = &verdict.reason;
    let callee = through.first().map_or(String::new(), |callee| format!("in {}, ", names::bare(&callee.function)));
    match verdict.steps.last() {
        Some(last) => {
            let bare = Step { symbol: last.symbol.as_deref().map(names::bare), detail: None, ..last.clone() };
            format!("{callee}{name}: {}", Wording { full: true }.step(&bare))
        }
        None if !through.is_empty() && !verdict.promoted => format!("{callee}{name}"),
        None if verdict.promoted && copies.cost.is_some() => format!("{callee}{name}: what did not fit on the stack"),
        None => format!("{callee}{name}: {}", message(verdict)),
    }
}

pub fn share(cost: Cost, whole: Option<Cost>) -> String {
    units::percent(cost.bytes as f64 / whole.unwrap_or(cost).bytes.max(1) as f64)
}

/// What the user needs to know first: whether allocation matters at all.
pub fn headline(run: &Run, cost: Cost) -> Vec<String> {
    let share = run.allocator_seconds / run.sampled_seconds;
    let mut lines = Vec::new();
    if run.sampled_seconds < SHORTEST_RUN_SECONDS {
        lines.push("The run was too short to tell what share of it goes to allocating and collecting.".into());
    } else {
        lines.push(format!("Allocating and collecting take {} of the run time.", units::percent(share)));
        if share < NEGLIGIBLE_SHARE {
            lines.push("There is little to gain from the sites below; a CPU profiler will tell you more.".into());
        }
    }
    lines.push(format!(
        "In {}: {} in {} allocations, and {} collections that took {}.",
        units::seconds(run.seconds),
        units::bytes(cost.bytes),
        units::count(cost.calls),
        run.collections,
        units::seconds(run.collection_seconds)
    ));
    lines
}
