//! Asks one question of every instruction that a call can run.

use crate::escape::can_rely_on;
use indexmap::IndexSet;
use llvm::{Function, Value};
use rustc_hash::FxHashMap;

/// A call that leads to more functions than this fails the survey.
const MOST_FUNCTIONS: usize = 48;

pub enum Finding {
    Fine,
    Bad,
    /// It depends on the body of this function.
    Enter(Function),
}

impl Finding {
    pub fn fine_if(condition: bool) -> Finding {
        if condition { Finding::Fine } else { Finding::Bad }
    }
}

pub struct Survey<Judge> {
    judge: Judge,
    /// For each function, its callees if its own instructions are fine.
    bodies: FxHashMap<Function, Option<Vec<Function>>>,
}

impl<Judge: Fn(Value) -> Finding> Survey<Judge> {
    pub fn new(judge: Judge) -> Self {
        Self { judge, bodies: FxHashMap::default() }
    }

    /// If the instruction and all that it runs are fine: the functions that this rests on.
    pub fn of(&mut self, instruction: Value) -> Option<Vec<Function>> {
        match (self.judge)(instruction) {
            Finding::Fine => Some(Vec::new()),
            Finding::Bad => None,
            Finding::Enter(function) => self.of_body(function),
        }
    }

    pub fn of_body(&mut self, function: Function) -> Option<Vec<Function>> {
        let (mut reached, mut next) = (IndexSet::from([function]), 0);
        while let Some(&function) = reached.get_index(next) {
            let callees = self.bodies.entry(function).or_insert_with(|| {
                let findings = can_rely_on(function).then(|| function.instructions().map(&self.judge))?;
                let callee = |finding| match finding {
                    Finding::Fine => None,
                    Finding::Bad => Some(None),
                    Finding::Enter(callee) => Some(Some(callee)),
                };
                findings.filter_map(callee).collect()
            });
            reached.extend(callees.as_ref().filter(|_| next < MOST_FUNCTIONS)?);
            next += 1;
        }
        Some(reached.into_iter().collect())
    }
}
