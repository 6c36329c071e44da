//! Stands between a transform's plan and its changes, so that each can be switched off, limited, logged and explained.

use super::table::{Phase, Row, TABLE};
use super::{Driver, remarks};
use crate::ir::is_ordinary;
use crate::limits::growth::MOST_PER_FUNCTION;
use crate::runtime::Hook;
use crate::transform::{OUTLINE, Pass, Proposal, Reason, Scope, Transform};
use llvm::{Function, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Unchanged,
    Changed,
    /// The transform wants to plan again for the changed function.
    GoesOn,
}

/// A [`Transform`], whatever its changes are.
pub trait Step {
    fn hooks(&self) -> Option<fn(Hook) -> bool>;
    fn explains(&self) -> bool;
    fn run(&mut self, driver: &Driver, scope: &Scope) -> Outcome;
    /// A line for each site, and no change.
    fn describe(&mut self, driver: &Driver, scope: &Scope) -> Vec<(Value, String)>;
    fn finish(&mut self, driver: &Driver, function: Function);
}

/// The transforms of a phase that have anything to do.
pub fn start(driver: &Driver, phase: Phase) -> Vec<Box<dyn Step>> {
    let context = &driver.context;
    let is_served =
        |row: &&Row| row.phase == phase && (row.serves.is_empty() || row.serves.iter().any(|it| it.is_on(context)));
    let is_on = |row: &Row| row.rewrites.iter().any(|&it| it != OUTLINE && it.is_on(context));
    let steps = TABLE.iter().filter(is_served).map(|row| (row, (row.start)()));
    steps.filter(|(row, step)| is_on(row) || step.explains()).map(|entry| entry.1).collect()
}

/// For each proposal, whether it would add code to a function that has had enough. Those that run most often are not.
fn excess<Change>(driver: &Driver, proposals: &[Proposal<Change>]) -> Vec<bool> {
    let mut is_excess = vec![false; proposals.len()];
    let mut growing: Vec<_> = (0..proposals.len()).filter(|&index| proposals[index].rewrite.grows_code).collect();
    if growing.len() > MOST_PER_FUNCTION {
        let heat = |&index: &usize| driver.context.analyses.frequency(proposals[index].at.basic_block()) as u128;
        growing.sort_by_cached_key(|index| std::cmp::Reverse(heat(index)));
        let mut counts = rustc_hash::FxHashMap::default();
        for index in growing {
            let count = counts
                .entry((proposals[index].rewrite.name, proposals[index].at.basic_block().function()))
                .or_insert(0);
            *count += 1;
            is_excess[index] = *count > MOST_PER_FUNCTION;
        }
    }
    is_excess
}

impl<T: Transform> Step for T {
    fn hooks(&self) -> Option<fn(Hook) -> bool> {
        T::HOOKS
    }

    fn explains(&self) -> bool {
        T::EXPLAINS
    }

    fn run(&mut self, driver: &Driver, scope: &Scope) -> Outcome {
        let context = &driver.context;
        if T::NEEDS_ORDINARY && !is_ordinary(scope.function) {
            return Outcome::Unchanged;
        }
        let plan = self.plan(context, scope);
        plan.refusals.iter().for_each(|(at, reason)| remarks::kept(context, *at, reason));
        let mut changes = Vec::new();
        for (is_excess, Proposal { rewrite, at, message, sites, change }) in
            excess(driver, &plan.proposals).into_iter().zip(plan.proposals)
        {
            let is_cold = rewrite.grows_code && context.is_not_worth_tuning(at.basic_block().function());
            if !is_excess && !is_cold && rewrite.is_on(context) && driver.ledger.admit(rewrite, at, driver.options) {
                sites.iter().for_each(|&site| remarks::made(context, rewrite, site, &message));
                changes.push(change);
            } else if T::EXPLAINS && rewrite.pass == Pass::Promote {
                let reason = match (is_cold, is_excess) {
                    (true, _) => Reason::Cold,
                    (_, true) => Reason::CodeGrowth,
                    _ => Reason::SwitchedOff(rewrite),
                };
                sites
                    .iter()
                    .filter_map(|site| site.as_call())
                    .filter(|&site| context.runtime.is_site(site))
                    .for_each(|site| remarks::kept(context, *site, &reason));
            }
        }
        if changes.is_empty() {
            return Outcome::Unchanged;
        }
        let cleanup = self.apply(context, scope.function, changes);
        context.changed(scope.function, cleanup);
        if plan.goes_on { Outcome::GoesOn } else { Outcome::Changed }
    }

    fn describe(&mut self, driver: &Driver, scope: &Scope) -> Vec<(Value, String)> {
        let plan = self.plan(&driver.context, scope);
        let made = plan.proposals.iter().flat_map(|it| it.sites.iter().map(|&site| (site, it.message.to_string())));
        let text = |reason| remarks::describe(&driver.context, reason).1.into_iter().map(|part| part.1).collect();
        made.chain(plan.refusals.iter().map(|(site, reason)| (*site, text(reason)))).collect()
    }

    fn finish(&mut self, driver: &Driver, function: Function) {
        Transform::finish(self, &driver.context, function);
    }
}
