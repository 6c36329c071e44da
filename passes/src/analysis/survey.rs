//! Looks for some effects in every instruction that a call can run.

use crate::ir::can_rely_on;
use crate::limits::escape::MOST_SURVEYED_FUNCTIONS;
use crate::runtime::{Effects, Runtime};
use indexmap::IndexSet;
use llvm::{Function, Value};
use rustc_hash::FxHashMap;

/// It remembers what it has seen, so it is for a stretch in which no function gains an effect.
#[derive(Default)]
pub struct Survey {
    /// For each function that can be relied on: its own effects, and its callees.
    bodies: FxHashMap<Function, Option<(Effects, Vec<Function>)>>,
}

impl Survey {
    /// If the instruction and all that it runs lack these effects: the functions that this rests on.
    pub fn lacks(&mut self, runtime: &Runtime, instruction: Value, unwanted: Effects) -> Option<Vec<Function>> {
        match runtime.effects(instruction) {
            (own, _) if own.intersects(unwanted) => None,
            (_, Some(callee)) => self.body_lacks(runtime, callee, unwanted),
            (_, None) => Some(Vec::new()),
        }
    }

    pub fn body_lacks(&mut self, runtime: &Runtime, function: Function, unwanted: Effects) -> Option<Vec<Function>> {
        let read = |function: Function| {
            let (mut all, mut callees) = (Effects::empty(), Vec::new());
            for (own, callee) in function.instructions().map(|at| runtime.effects(at)) {
                all |= own;
                callees.extend(callee);
            }
            (all, callees)
        };
        let (mut reached, mut next) = (IndexSet::from([function]), 0);
        while let Some(&function) = reached.get_index(next) {
            let body = self.bodies.entry(function).or_insert_with(|| can_rely_on(function).then(|| read(function)));
            let (_, callees) =
                body.as_ref().filter(|(own, _)| !own.intersects(unwanted) && next < MOST_SURVEYED_FUNCTIONS)?;
            reached.extend(callees);
            next += 1;
        }
        Some(reached.into_iter().collect())
    }
}
