//! Finds, for one call stack, the line that pays for it and the verdict that explains it.

use crate::report::model::{Frame, Owner, Place, Remark, Verdict};
use std::collections::BTreeMap;

/// The rewrites whose blocks start on the stack and move to the heap on some other line.
const MOVING_REWRITES: &[&str] = &["append-buffer", "rare-escape"];
/// How many frames an `Appender` has between its `put` and the collector.
const APPENDER_DEPTH: usize = 3;

pub struct Charge<'a> {
    /// The nearest of the user's frames, or the allocating one if there is none.
    pub payer: &'a Frame,
    /// The frames below the payer, down to the allocating one.
    pub through: Vec<&'a Frame>,
    pub verdict: Verdict,
    /// That of the remark, which is the function into which the site was inlined.
    pub function: &'a str,
}

pub struct Index<'a> {
    by_line: BTreeMap<Result<(&'a str, usize), &'a str>, Vec<&'a Remark>>,
    moving: BTreeMap<&'a str, Vec<&'a Remark>>,
}

/// Without a line, a function's sites count as one.
fn key<'a>(place: &'a Option<Place>, function: &'a str) -> Result<(&'a str, usize), &'a str> {
    place.as_ref().map(Place::file_and_line).ok_or(function)
}

fn kept(reason: &str, message: String) -> Verdict {
    Verdict { promoted: false, reason: reason.into(), message, steps: Vec::new() }
}

fn grows_appender(frame: &Frame) -> bool {
    frame.owner == Owner::Library && frame.function.contains("ensureAddable")
}

/// Whether one of the runtime's frames has one of these in its name.
fn is_any(hooks: &[&Frame], words: &[&str]) -> bool {
    hooks.iter().any(|hook| words.iter().any(|word| hook.function.contains(word)))
}

impl<'a> Index<'a> {
    pub fn new(remarks: &[&'a Remark]) -> Self {
        let mut index = Self { by_line: BTreeMap::new(), moving: BTreeMap::new() };
        for &remark in remarks {
            index.by_line.entry(key(&remark.place, &remark.function)).or_default().push(remark);
            if MOVING_REWRITES.contains(&remark.verdict.reason.as_str()) {
                index.moving.entry(&remark.function).or_default().push(remark);
            }
        }
        index
    }

    /// The copy of the site at `frames[0]` that these frames ran.
    fn copy(&self, frames: &[&'a Frame]) -> Option<&'a Remark> {
        let site = frames[0];
        let candidates = self.by_line.get(&key(&site.place, &site.function))?;
        candidates.iter().rev().copied().max_by_key(|remark| {
            // Later inlining may have made the stack's chain longer than the remark's.
            let mut callers =
                frames[1..].iter().filter_map(|frame| frame.place.as_ref()).filter(|place| place.line != 0);
            let mut inlined_at = remark.inlined_at.iter().filter(|place| place.line != 0);
            let is_same_chain = inlined_at.all(|call| callers.next() == Some(call));
            let holder = frames.iter().position(|frame| frame.function == remark.function);
            let nearness = holder.map(std::cmp::Reverse);
            let depth = if is_same_chain { remark.inlined_at.len() } else { 0 };
            (remark.place == site.place, is_same_chain, depth, nearness, !remark.verdict.promoted)
        })
    }

    /// The promoted site whose block most likely moves to the heap at `frames[0]`: the last one above that line.
    fn moved_from(&self, frames: &[&'a Frame]) -> Option<&'a Place> {
        let here = frames[0].place.as_ref()?;
        let candidates = frames.iter().find_map(|frame| self.moving.get(frame.function.as_str()))?;
        let places = candidates.iter().filter_map(|remark| remark.place.as_ref());
        places.filter(|place| place.file == here.file && place.line <= here.line).max()
    }

    /// A verdict for an allocation that has no remark.
    fn infer(&self, hooks: &[&Frame], frames: &[&'a Frame]) -> Verdict {
        if frames[0].place.is_none() {
            kept("prebuilt", "the code that allocates it was compiled without drtopt".into())
        } else if let Some(Place { file, line, .. }) = self.moved_from(frames) {
            kept("moved", format!("the block from {file}:{line} starts on the stack, and moves to the heap here"))
        } else if is_any(hooks, &["_d_arraysetlength", "_d_arraysetcapacity", "_d_arrayappend"]) {
            kept("array-growth", "an array outgrows its block".into())
        } else {
            kept("no-remark", "the plugin gave no verdict on it".into())
        }
    }

    /// `frames` are innermost first, and not empty.
    pub fn charge(&self, frames: &[&'a Frame]) -> Charge<'a> {
        let in_hooks = frames.iter().take_while(|frame| frame.owner == Owner::Runtime).count();
        let in_appender = frames.iter().take(in_hooks + APPENDER_DEPTH).rposition(|frame| grows_appender(frame));
        let (below, frames) = frames.split_at(in_appender.map_or(in_hooks, |last| last + 1).min(frames.len() - 1));
        let payer = frames.iter().position(|frame| frame.owner == Owner::User).unwrap_or(0);
        let through = frames[..payer].iter().rev().copied().filter(|frame| frame.owner != Owner::Runtime).collect();
        let mut function = &frames[payer].function;
        let verdict = if in_appender.is_some() {
            kept("appender-growth", "an Appender outgrows its buffer".into())
        } else if is_any(below, &["newaa", "_aaGet"]) {
            kept("table", "an associative array takes it, for an entry or its buckets".into())
        } else if let Some(remark) = self.copy(frames) {
            function = if payer == 0 { &remark.function } else { function };
            remark.verdict.clone()
        } else {
            self.infer(below, frames)
        };
        Charge { payer: frames[payer], through, verdict, function }
    }
}
