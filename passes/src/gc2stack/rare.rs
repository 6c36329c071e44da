//! A block that escapes only on some paths goes to the heap on those alone.

use super::Promoter;
use super::slots::{clear_tail_calls, has_unscanned_frame};
use super::web::{Exit, Mover, Web};
use crate::context::Cleanup;
use crate::ir::Flow;
use crate::rewrite::Rewrite;
use crate::runtime::{Allocation, settle};
use llvm::{Block, Builder, Value};

const MOST_EXITS: usize = 4;
/// A move costs a copy, which is little beside the allocation that the other paths save.
const MOST_LIKELY: f64 = 0.65;

impl Promoter<'_> {
    /// How likely it is that a block from `site` meets an exit. An exit in an inner loop counts for one round.
    fn likelihood(&self, site: Block, exit: Exit) -> f64 {
        let analyses = self.context.analyses;
        let (block, frequency) = match exit {
            Exit::Before(at) => (at.block(), analyses.frequency(at.block())),
            Exit::Edge(from, to) => (from, analyses.frequency(from).min(analyses.frequency(to))),
        };
        let inner = analyses
            .loops_around(block)
            .next()
            .filter(|&inner| analyses.loops_around(site).all(|around| around != inner));
        frequency / inner.map_or(0.0, |inner| analyses.frequency(inner.header())).max(analyses.frequency(site))
    }

    /// Whether some way from the site to the end of the block's life meets no exit and has done something with it.
    fn is_worth_delaying(&self, allocation: &Allocation, web: &Web) -> bool {
        let site = allocation.call.block();
        let likelihood: f64 = web.exits.iter().map(|&exit| self.likelihood(site, exit)).sum();
        // A test of the result for null makes all that follows look conditional.
        let tested = allocation.call.users().any(|user| user.equality().is_some());
        (1..=MOST_EXITS).contains(&web.exits.len())
            && likelihood <= if tested { MOST_LIKELY * 0.6 } else { MOST_LIKELY }
    }

    /// Returns the size of the slot, if the site got one.
    pub fn delay_escape(&mut self, allocation: Allocation) -> Option<u64> {
        let (context, call) = (self.context, allocation.call);
        let function = call.block().function();
        let room = self.budget.room(function) / self.alignment * self.alignment;
        let bytes =
            allocation.fixed_size().unwrap_or(self.buffer_for(&allocation).min(room).min(256).max(allocation.unit));
        if bytes > room
            || (has_unscanned_frame(function) && !allocation.holds_no_pointers)
            || !context.allows(Rewrite::RareEscape)
        {
            return None;
        }
        let web = Web::trace(&self.analysis, &[call])
            .filter(|web| self.is_worth_delaying(&allocation, web) && !self.is_cold(*call))?;
        let flow = Flow::of(function);
        let ranges = web.ranges(&flow);
        if !ranges.live_at(&flow, Exit::Before(*call)).is_empty() || !context.permit(Rewrite::RareEscape, *call) {
            return None;
        }
        self.rely_on(web.borrowers.iter().copied());
        let build = Builder::before(*call);
        let mover = Mover::new(web, &ranges, &flow, self.add_slot(&build, bytes));

        // The site need not dominate a move, so what the call is made with goes through variables.
        let build = Builder::before(*call);
        let keep = |value: Value| {
            let variable = build.initialized_variable(value.ty().zero(), "argument");
            build.store(value, variable);
            variable
        };
        let (arguments, size): (Vec<_>, _) = (call.arguments().map(keep).collect(), keep(allocation.size(&build)));
        let allocator = call.callee().expect("a direct call");
        mover.finish(context.options.check.then_some(bytes), |build| {
            let reload = |&variable: &Value| build.load(variable.allocated_type(), variable);
            let again = build.call(allocator, &arguments.iter().map(reload).collect::<Vec<_>>());
            settle(again);
            (Allocation::block_in(build, *again), reload(&size))
        });
        mover.place(&allocation, bytes, |_| {});
        clear_tail_calls(function);
        context.changed(function, Cleanup::Registers);
        Some(bytes)
    }
}
