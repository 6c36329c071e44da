//! Sorts a function's sites into those that are confined, those that leave it, and those that must stay on the heap.

use super::outputs::{Kind, Outputs};
use super::{Change, Source};
use crate::analysis::escape::{Graph, NodeId, Origin, Trail};
use crate::edit::Context;
use crate::ir::{Marked, Marker, is_ordinary, is_slot};
use crate::runtime::Primitive;
use crate::runtime::d::arrays::Growth;
use crate::runtime::d::names::is_template_instance;
use crate::runtime::d::tables::is_constant_literal;
use crate::transform::{Plan, Reason, Scope};
use llvm::Call;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

#[derive(Default)]
pub struct Sites<'a> {
    pub confined: Vec<(Source<'a>, NodeId)>,
    /// Only the caller can reach their blocks afterwards.
    pub leaving: Vec<(Source<'a>, NodeId)>,
}

/// A slow path and a local table have had their remarks, and a constant table is built once wherever it would be confined.
fn is_open(call: Call) -> bool {
    !call.is_marked(Marker::SlowPath) && !call.is_marked(Marker::LocalTable) && !is_constant_literal(call)
}

/// Whether the source has an allocation here. A spill belongs to the appends of its array.
fn has_remark(context: &Context, call: Call) -> bool {
    context.runtime.is_site(call) && !call.is_marked(Marker::Spill)
}

pub fn refuse(context: &Context, plan: &mut Plan<Change>, call: Call, reason: Reason) {
    plan.refusals.extend((context.explains && has_remark(context, call)).then_some((*call, reason)));
}

pub fn explain_those_not_in_graph(context: &Context, scope: &Scope, plan: &mut Plan<Change>) {
    if !context.explains {
        return;
    }
    let (runtime, is_ordinary) = (context.runtime, is_ordinary(scope.function));
    let seen: FxHashSet<_> = scope.graph.iter().flat_map(|graph| &graph.made).map(|entry| entry.0).collect();
    for call in scope.function.calls().filter(|&call| runtime.is_site(call) && !seen.contains(&call) && is_open(call)) {
        let reason = match runtime.primitive(call) {
            _ if !is_ordinary => Reason::OddFunction,
            // Its array has had a remark.
            _ if Growth::of_any_kind(runtime, call).is_some() => continue,
            _ if scope.graph.is_none() => Reason::WorkBudget,
            Some(Primitive::Appender(_)) => Reason::AppenderBuffer,
            Some(_) => Reason::NotOwnArray,
            None if call.callee().is_some_and(|hook| hook.is_declaration() && is_template_instance(hook.name())) => {
                Reason::HookElsewhere
            }
            None => Reason::OpaqueHook,
        };
        refuse(context, plan, call, reason);
    }
}

/// A callee that makes a block only if a field is empty never does so when this function has filled it.
fn is_superseded(context: &Context, graph: &Graph, holders: &[Vec<NodeId>], call: Call, made: NodeId) -> bool {
    if matches!(graph.node(made).origin, Origin::AppenderBuffers(_)) {
        // An arena is offered only to a new header.
        let mut headers = holders[made as usize].iter().filter_map(|&holder| graph.node(holder).owner);
        return !graph.nodes_of(*call).any(|node| node == made)
            && headers.any(|header| is_superseded(context, graph, holders, call, header));
    }
    let parts = &holders[made as usize];
    let is_part = |node: NodeId| parts.contains(&node);
    let cells = parts.iter().flat_map(|&part| &holders[part as usize]).flat_map(|&holder| &graph.node(holder).cells);
    let mut rivals = cells
        .filter(|(span, held)| span.offset.exact().is_some() && held.nodes().any(is_part))
        .flat_map(|cell| cell.1.nodes());
    let comes_first = |rival: NodeId| match graph.node(rival).origin {
        Origin::Site(site) => context.analyses.dominates(*site, *call),
        // A site that was promoted before the link.
        Origin::Variable(variable) => is_slot(variable),
        _ => false,
    };
    !graph.nodes_of(*call).any(is_part) && rivals.any(comes_first)
}

pub fn sort<'a>(
    context: &Context<'a>,
    graph: &Graph,
    holders: &LazyCell<Vec<Vec<NodeId>>, impl FnOnce() -> Vec<Vec<NodeId>>>,
    outputs: &Outputs,
    plan: &mut Plan<Change>,
) -> Sites<'a> {
    let (runtime, mut sites) = (context.runtime, Sites::default());
    let trail = |explain: &dyn Fn() -> Trail| if context.explains { explain() } else { Trail::default() };
    let dependence = LazyCell::new(|| context.program().garbage.borrow().dependence(runtime, graph.function));
    for &(call, id) in graph.made.iter().filter(|(call, _)| is_open(*call)) {
        let node = graph.node(id);
        let kind = if matches!(node.origin, Origin::AppenderBuffers(_)) { Kind::AppenderBuffers } else { Kind::Blocks };
        let source = match runtime.allocation(call) {
            Some(Ok(allocation)) if allocation.fixed_size() == Some(0) => Err(Reason::Empty),
            Some(allocation) => allocation.map(Source::Allocator).map_err(Reason::Obstacle),
            None if runtime.offers_arena(call) => Ok(Source::Offer(call)),
            None if outputs.may_have(context, call, kind) => Ok(Source::Callee(call, kind)),
            None => Err(Reason::CostlyCopy),
        };
        let is_idle = || is_superseded(context, graph, holders, call, id);
        let reason = match source {
            Err(reason @ (Reason::Obstacle(_) | Reason::Empty)) => reason,
            _ if node.escape.is_some() => Reason::Escapes(trail(&|| graph.explain_escape(id))),
            _ if !node.is_confined() => {
                let source = source
                    .ok()
                    .filter(|source| !matches!(source, Source::Callee(_, Kind::AppenderBuffers)) || !is_idle());
                sites.leaving.extend(source.filter(|_| dependence(call).is_none()).map(|source| (source, id)));
                Reason::Outlives(trail(&|| {
                    if node.returned.is_some() { graph.explain_return(id) } else { graph.explain_sharing(id) }
                }))
            }
            Ok(Source::Callee(..)) if is_idle() => Reason::Cold,
            Ok(source) => match dependence(call) {
                Some(dependence) => Reason::Needed(dependence),
                None => {
                    sites.confined.push((source, id));
                    continue;
                }
            },
            Err(reason) => reason,
        };
        refuse(context, plan, call, reason);
    }
    sites
}
