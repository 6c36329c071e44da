//! How a site uses its slot, for how long, and whether the slot would outlast its block.

use super::*;

impl Planner<'_, '_> {
    /// How the slot is used, and the instruction before which no block of the site is in use.
    pub(super) fn layout(&self, candidate: &Candidate) -> (Layout, Value) {
        let (call, node) = (*candidate.source.call(), candidate.node);
        let is_allocator = matches!(candidate.source, Source::Allocator(_));
        if !self.liveness.outlives_round(node, call) {
            return (if is_allocator || candidate.exact.is_some() { Layout::Single } else { Layout::Arena }, call);
        }
        if let [live] = self.liveness.live_pointers(node, self.gap_before(call))[..]
            && is_allocator
            && live.ty().is_pointer()
            && self.liveness.holders(node).is_empty()
            && self.graph.targets(self.graph.values[&live].first).contains(&(node, Offset::ZERO))
        {
            return (Layout::Alternate(live), call);
        }
        let mut rounds = self.context.analyses.loops_around(call.basic_block()).map(|around| around.header().start());
        let entry = || first_step(self.graph.function);
        (
            Layout::Arena,
            rounds.find(|&start| !self.liveness.survives(node, self.gap_before(start))).unwrap_or_else(entry),
        )
    }

    pub(super) fn life(&self, candidate: &Candidate, layout: Layout, start: Value) -> Life {
        let call = candidate.source.call();
        let range = self.liveness.life(candidate.node, *call, self.gap_before(start));
        let all = range.instructions(self.flow).chain([start]).filter_map(Value::as_call);
        let calls = all.filter(|&other| other != call && !is_annotation(other)).collect();
        Life { layout, start, ends: range.ends(self.flow), range, calls }
    }

    /// Whether a block that holds pointers may be dead in its slot while the collector runs.
    pub(super) fn would_linger(&self, candidate: &Candidate, life: &Life) -> bool {
        let (graph, call) = (self.graph, candidate.source.call());
        if candidate.holds != Holds::Pointers || (candidate.writes.is_some() && life.layout == Layout::Single) {
            return false;
        }
        if matches!(life.layout, Layout::Alternate(_)) {
            return candidate.exact.is_none() || graph.reach.keys().any(|&at| at != *call && graph.may_collect(at));
        }
        // An `Appender`'s old buffers hold what the new one does.
        if candidate.source.kind() == Kind::AppenderBuffers {
            return false;
        }
        let collecting: Vec<_> = life.calls.iter().filter(|other| graph.may_collect(***other)).collect();
        let precedes_collection = |at: Value| {
            let precedes = |later: &&Call| {
                self.flow.point(at) <= self.flow.point(***later)
                    || (self.flow.repeats(at) && self.flow.cycle_of(at) == self.flow.cycle_of(***later))
            };
            life.range.covers(self.flow, at) && collecting.iter().any(precedes)
        };
        (life.start != *call && !makes_header(self.context, call))
            || (!collecting.is_empty()
                && (self.retention.heads_linked_blocks(candidate.node)
                    || self.retention.may_die_unseen(
                        self.context.analyses,
                        &self.liveness,
                        candidate.node,
                        precedes_collection,
                    )))
    }
}
