//! A block that escapes only on some paths goes to the heap on those alone.

use super::Promoter;
use super::mover::Mover;
use super::slots::{clear_tail_calls, has_unscanned_frame};
use super::web::{Exit, Ranges, Web};
use crate::context::Cleanup;
use crate::ir::Flow;
use crate::rewrite::Rewrite;
use crate::runtime::{Allocation, settle};
use llvm::{Block, Builder, Call, Function, Value};

pub const MOST_EXITS: usize = 4;
/// A move costs a copy, which is little beside the allocation that the other paths save.
pub const MOST_LIKELY: f64 = 0.65;
/// The share of insertions that are taken to have a new key. Beside a new entry, a move costs little.
const NEW_KEYS: f64 = 0.25;

/// How to make the block on the heap after all.
pub struct Recipe<'a> {
    pub allocator: Function,
    /// The block's size, then the allocator's arguments.
    pub values: &'a dyn Fn(&Builder) -> Vec<Value>,
}

impl Promoter<'_> {
    /// How likely it is that a block from `site` meets an exit. An exit in an inner loop counts for one round.
    pub fn likelihood(&self, site: Block, exit: Exit) -> f64 {
        let analyses = self.context.analyses;
        let (block, frequency) = match exit {
            Exit::Before(at) => (at.block(), analyses.frequency(at.block())),
            Exit::Edge(from, to) => (from, analyses.frequency(from).min(analyses.frequency(to))),
            Exit::NewKey(call) | Exit::Inside(call, _) => (call.block(), analyses.frequency(call.block())),
        };
        let inner = analyses
            .loops_around(block)
            .next()
            .filter(|&inner| analyses.loops_around(site).all(|around| around != inner));
        let rounds = inner.map_or(0.0, |inner| analyses.frequency(inner.header())).max(analyses.frequency(site));
        (frequency / rounds).min(1.0) * if matches!(exit, Exit::NewKey(_)) { NEW_KEYS } else { 1.0 }
    }

    /// Builds the moves. Returns the calls that it has replaced.
    pub fn move_at_exits(&mut self, mover: &Mover, recipe: &Recipe, poisoned: Option<u64>) -> Vec<Call> {
        self.rely_on(mover.web.borrowers.iter().copied());
        let replaced = self.descend(mover, recipe);
        mover.finish(poisoned, |build| {
            let values = (recipe.values)(build);
            let again = build.call(recipe.allocator, &values[1..]);
            settle(again);
            (Allocation::block_in(build, *again), values[0])
        });
        replaced
    }

    /// The block's web, if a move is unlikely enough and the site's previous block is dead.
    pub fn plan_delay(&self, allocation: &Allocation) -> Option<(Web, Flow, Ranges)> {
        let call = allocation.call;
        if !self.context.allows(Rewrite::RareEscape) || self.is_cold(*call) {
            return None;
        }
        let mut web = Web::trace(&self.analysis, &[call]).filter(|web| !web.exits.is_empty())?;
        // A test of the result for null makes all that follows look conditional.
        let tested = call.users().any(|user| user.equality().is_some() && user.operands().any(Value::is_zero));
        self.chance_of_move(&mut web, call.block(), if tested { MOST_LIKELY * 0.6 } else { MOST_LIKELY }, 0)?;
        let flow = Flow::of(call.block().function());
        let ranges = web.ranges(&flow);
        ranges.live_at(&flow, Exit::Before(*call)).is_empty().then_some((web, flow, ranges))
    }

    /// If the site got a slot: its size, and the calls that are no longer as they were.
    pub fn delay_escape(&mut self, allocation: Allocation) -> Option<(u64, Vec<Call>)> {
        let (context, call) = (self.context, allocation.call);
        let function = call.block().function();
        let room = self.budget.room(function) / self.alignment * self.alignment;
        let bytes =
            allocation.fixed_size().unwrap_or(self.buffer_for(&allocation).min(room).min(256).max(allocation.unit));
        if bytes > room || (has_unscanned_frame(function) && !allocation.holds_no_pointers) {
            return None;
        }
        let (web, flow, ranges) = self.plan_delay(&allocation)?;
        if !context.permit(Rewrite::RareEscape, *call) {
            return None;
        }
        let descends = web.exits.iter().any(|exit| matches!(exit, Exit::Inside(..)));
        let mut mover = Mover::new(web, &ranges, &flow, self.add_slot(&Builder::before(*call), bytes));

        // The site need not dominate a move, so what the call is made with goes through variables.
        let build = Builder::before(*call);
        let keep = |value: Value| {
            let variable = build.initialized_variable(value.ty().zero(), "argument");
            build.store(value, variable);
            variable
        };
        let kept: Vec<_> = [allocation.size(&build)].into_iter().chain(call.arguments()).map(keep).collect();
        mover.moved_to = descends.then(|| keep(build.null()));
        let values = |build: &Builder| kept.iter().map(|&it| build.load(it.allocated_type(), it)).collect();
        let recipe = Recipe { allocator: call.callee().expect("a direct call"), values: &values };
        let mut gone = self.move_at_exits(&mover, &recipe, context.options.check.then_some(bytes));
        gone.push(call);
        mover.place(&allocation, bytes, |_| {});
        clear_tail_calls(function);
        context.changed(function, Cleanup::Registers);
        Some((bytes, gone))
    }
}
