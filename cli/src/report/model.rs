//! The plain data that the report's layers hand each other.
//!
//! A site is one place in the source. Inlining and templates make copies of it, each with a verdict of its own.

use serde::{Deserialize, Serialize};
use std::iter::Sum;

/// Stands for the start of a long path.
pub const OMITTED_FOLDERS: &str = ".../";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Place {
    #[serde(alias = "File")]
    pub file: String,
    #[serde(alias = "Line")]
    pub line: usize,
    /// 0 stands for the whole line.
    #[serde(alias = "Column")]
    pub column: usize,
}

/// One hop of the path by which a block escapes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Step {
    pub action: String,
    pub symbol: Option<String>,
    pub detail: Option<String>,
    pub place: Option<Place>,
}

/// What became of one copy of a site.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Verdict {
    pub promoted: bool,
    pub reason: String,
    pub message: String,
    pub steps: Vec<Step>,
}

#[derive(Deserialize, Serialize)]
pub struct Remark {
    pub place: Option<Place>,
    /// The calls through which this copy was inlined into `function`, innermost first.
    pub inlined_at: Vec<Place>,
    pub function: String,
    pub verdict: Verdict,
    pub at_link: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Cost {
    pub calls: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    User,
    /// Phobos or a dependency.
    Library,
    /// The code that the compiler calls for `new`, `~=` and the like.
    Runtime,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Frame {
    pub function: String,
    pub place: Option<Place>,
    pub owner: Owner,
}

#[derive(Deserialize, Serialize)]
pub struct Stack {
    pub cost: Cost,
    /// Indices in the profile's frames, innermost first. Never empty.
    pub frames: Vec<usize>,
}

/// What a sampled run took as a whole.
#[derive(Clone, Deserialize, Serialize)]
pub struct Run {
    pub seconds: f64,
    /// The processor time of the program's threads, and the part of it that went to allocating and collecting.
    pub sampled_seconds: f64,
    pub allocator_seconds: f64,
    pub collections: u64,
    pub collection_seconds: f64,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Profile {
    /// `None` if the costs come from the plugin's counters.
    pub run: Option<Run>,
    pub frames: Vec<Frame>,
    pub stacks: Vec<Stack>,
    pub remarks: Vec<Remark>,
}

/// The copies of a site that share a verdict.
#[derive(Serialize)]
pub struct Copies {
    #[serde(flatten)]
    pub verdict: Verdict,
    pub functions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// The calls from the site down to the allocation, if that is in a library.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<Frame>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Promoted,
    PartlyPromoted,
    Kept,
}

#[derive(Serialize)]
pub struct Site {
    pub place: Option<Place>,
    pub status: Status,
    pub cost: Option<Cost>,
    /// Never empty. The first is the one that took most from the heap or, without a profile, a kept one.
    pub verdicts: Vec<Copies>,
}

#[derive(Serialize)]
pub struct Total {
    pub promoted: bool,
    pub reason: String,
    pub sites: usize,
    pub bytes: Option<u64>,
}

#[derive(Serialize)]
pub struct Report {
    pub version: u32,
    pub promoted: usize,
    pub partly_promoted: usize,
    pub kept: usize,
    /// Left out for want of `--all`.
    pub elsewhere: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    /// Of the whole profile, whichever sites are chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    pub totals: Vec<Total>,
    pub sites: Vec<Site>,
    /// The costs of the sites that `--top` left out.
    #[serde(skip)]
    pub others: Vec<Cost>,
}

impl Place {
    /// `FILE:LINE:COLUMN`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.rsplitn(3, ':');
        Some(Self {
            column: parts.next()?.parse().ok()?,
            line: parts.next()?.parse().ok()?,
            file: parts.next()?.into(),
        })
    }

    pub fn file_and_line(&self) -> (&str, usize) {
        (&self.file, self.line)
    }

    /// The compiler names the text of a string mixin `FILE-mixin-LINE`. This is the file and line of the `mixin`.
    pub fn outside_mixins(&self) -> (&str, usize) {
        let mixin = self.file.split_once("-mixin-");
        let outside = mixin.and_then(|(file, rest)| Some((file, rest.split('-').next()?.parse().ok()?)));
        outside.unwrap_or(self.file_and_line())
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            calls: sum.calls.saturating_add(cost.calls),
            bytes: sum.bytes.saturating_add(cost.bytes),
        })
    }
}

impl Cost {
    /// `None` if none is known.
    pub fn total(costs: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut known = costs.into_iter().flatten().peekable();
        known.peek().is_some().then(|| known.sum())
    }
}

impl Remark {
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let steps = self.verdict.steps.iter_mut().filter_map(|step| step.place.as_mut());
        self.place.iter_mut().chain(&mut self.inlined_at).chain(steps)
    }
}

impl Profile {
    pub fn frames_of<'a>(&'a self, stack: &'a Stack) -> impl DoubleEndedIterator<Item = &'a Frame> {
        stack.frames.iter().map(|&index| &self.frames[index])
    }

    /// Every symbol, to be demangled.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let in_remarks = self.remarks.iter_mut().flat_map(|Remark { function, verdict, .. }| {
            verdict.steps.iter_mut().filter_map(|step| step.symbol.as_mut()).chain([function])
        });
        in_remarks.chain(self.frames.iter_mut().map(|frame| &mut frame.function))
    }
}

impl Report {
    pub fn keep_first(&mut self, count: usize) {
        self.others.extend(self.sites.drain(count.min(self.sites.len())..).filter_map(|site| site.cost));
    }
}

impl Site {
    /// Its own place, and those of the calls and steps that explain it.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let explaining = self.verdicts.iter().flat_map(|copies| {
            let calls = copies.through.iter().map(|frame| &frame.place);
            calls.chain(copies.verdict.steps.iter().map(|step| &step.place))
        });
        self.place.iter().chain(explaining.flatten())
    }
}
