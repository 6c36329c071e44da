//! Finds frames of their own for the sites that a recursion has no room for.

use super::*;

impl Planner<'_, '_> {
    /// Replaces the plan by one that gives the homeless sites frames of their own, if any can have one. A site whose
    /// life starts within another's region goes with that.
    pub(super) fn outline_homeless(&mut self) {
        let (flow, mut sites) = (self.flow, std::mem::take(&mut self.homeless));
        sites.sort_by_key(|site| std::cmp::Reverse(flow.point(site.0)));
        let (mut outlining, mut taken) = (Plan::new(), rustc_hash::FxHashSet::default());
        while let Some((start, call, node)) = sites.pop().filter(|_| outlining.proposals.len() < MOST_PER_FUNCTION) {
            let uses_of =
                |call: Call, node| self.liveness.uses(node).into_iter().chain([*call]).filter_map(|at| flow.point(at));
            let mut uses: Vec<_> = uses_of(call, node).collect();
            let (mut region, mut nodes) = (Region::between(flow, start, uses.clone()), vec![node]);
            while let Some(inner) =
                region.as_ref().and_then(|region| sites.iter().rposition(|site| region.contains(site.0)))
            {
                let (_, call, node) = sites.remove(inner);
                uses.extend(uses_of(call, node));
                nodes.push(node);
                region = Region::between(flow, start, uses.clone());
            }
            // In the new function, a block that is held by something outside it would outlive the frame.
            let is_whole = |region: &Region, node| {
                self.liveness.leading_to(node).iter().all(|&holder| match self.graph.node(holder).origin {
                    Origin::Variable(variable) => self.context.is_owned_by(variable, region),
                    Origin::Site(call) | Origin::Fresh(call) | Origin::AppenderBuffers(call) => region.contains(*call),
                    _ => false,
                })
            };
            if let Some(region) = region.filter(|region| {
                self.recursion.is_avoided_by(region)
                    && nodes.iter().any(|&node| is_whole(region, node))
                    && !region.instructions().any(|at| taken.contains(&at))
            }) {
                taken.extend(region.instructions());
                outlining.propose_quietly(OUTLINE, *call, Change::Outline(region));
            }
        }
        if !outlining.proposals.is_empty() {
            *self.plan = Plan { goes_on: true, ..outlining };
        }
    }
}
