//! Indirect calls whose targets are in sight become direct.
//!
//! # Soundness
//! A call with one target in the graph, or in a closed set, has no other. For any other virtual call, a library or a later
//! link may add a subclass, so each known target is tested for. The call that remains is a rare escape, which moves the
//! block to the heap.

use crate::analysis::escape::{Basis, Graph, Leaf, Mode, NodeId, Op, Origin, leaves};
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Marked, Marker, assumption_after, function_behind, is_cold};
use crate::limits::copies::MOST_GUARDS;
use crate::runtime::{Hook, LEAST_ALIGNMENT};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use indexmap::{IndexMap, IndexSet};
use llvm::{Call, Function, Place, Value};
use std::cell::LazyCell;

pub const DEVIRTUALIZE: Rewrite = Rewrite::new("devirtualize", Pass::Promote).adding_no_code();

/// Whether an indirect call may reach a template, whose summary holds only for a direct call.
fn may_reach_template(graph: &Graph) -> bool {
    let is_template = |node| matches!(graph.node(node).origin, Origin::Constant(it) if function_behind(it).is_some() && !it.is_exact());
    graph.steps.iter().any(|step| matches!(&step.op, Op::Indirect(call) if call.results.is_some() && graph.targets(call.target).nodes().any(is_template)))
}

/// The virtual calls of methods that nothing overrides.
fn sole_methods(context: &Context, function: Function) -> Vec<(Call, Function)> {
    let vtables = &context.analysis().vtables;
    let sole_target = |call| match vtables.targets(&vtables.closed_set(call)?)?[..] {
        [target] => Some((call, target)),
        _ => None,
    };
    function.calls().filter_map(sole_target).collect()
}

fn returns_argument(function: Function) -> bool {
    (0..function.parameters().len() as u32).any(|index| function.has_attribute(Place::Parameter(index), "returned"))
}

pub struct Direct {
    call: Call,
    target: Function,
    /// It ends a frame of a recursion, which inlining would keep.
    is_jump: bool,
}

#[derive(Default)]
pub struct CertainCalls {
    /// Both are of the latest plan.
    basis: Basis,
    may_recurse: bool,
}

impl Transform for CertainCalls {
    const REWRITES: &[Rewrite] = &[DEVIRTUALIZE];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Direct;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        let Some(graph) = scope.graph else { return plan };
        let hopeful =
            may_reach_template(graph).then(|| context.analysis().graph(scope.function, Mode::Hopeful)).flatten();
        let graph = hopeful.as_ref().unwrap_or(graph);
        let recursion = LazyCell::new(|| context.recursion(graph));
        // A result that LLVM can replace is kept in the frame across the call, and undoes a jump. It knows that of a
        // function which returns its argument, and a link may find that of a whole cycle constant.
        let costs_stack = |call: Call, target: Function| {
            let is_foreseen = || context.stage != Stage::Final || returns_argument(target);
            call.ty().kind() != llvm::TypeKind::Void && is_foreseen() && recursion.happens_in([*call])
        };
        let certain: IndexMap<_, _> = graph.certain_calls().chain(sole_methods(context, scope.function)).collect();
        for (call, target) in certain.into_iter().filter(|&(call, target)| !costs_stack(call, target)) {
            let change = Direct { call, target, is_jump: recursion.jumps_at(*call) };
            plan.propose(DEVIRTUALIZE, *call, "an indirect call has only one target, and is now direct", change);
        }
        if !plan.proposals.is_empty() {
            (self.basis, self.may_recurse) = (graph.basis(), recursion.is_possible());
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Direct>) -> Cleanup {
        context.rely_on(&self.basis);
        changes.iter().for_each(|it| it.call.set_target(*it.target));
        changes.iter().filter(|it| !it.is_jump).for_each(|it| context.inline_if_small(it.call, self.may_recurse));
        let loops: Vec<_> = changes.iter().filter(|it| it.is_jump && it.target == function).collect();
        if !loops.is_empty() {
            loops.iter().filter_map(|it| assumption_after(*it.call)).flatten().for_each(Value::erase);
            context.analyses.invalidate(function);
            context.analyses.run_on_function(function, "tailcallelim");
        }
        Cleanup::Registers
    }
}

/// The known targets of the virtual call through which a node escapes, if they are few and none of them keeps it.
fn borrowing_targets(context: &Context, graph: &Graph, call: Call, node: NodeId) -> Option<IndexSet<Function>> {
    let all_leaves =
        |argument: Value| leaves(context.module, argument.ty()).into_iter().map(move |leaf| (argument, leaf));
    let carries = |&((argument, leaf), _): &((Value, Leaf), u32)| {
        leaf.is_pointer && graph.nodes_of(argument).any(|it| it == node)
    };
    let carriers: Vec<_> = call.arguments().flat_map(all_leaves).zip(0..).filter(carries).map(|it| it.1).collect();
    let borrows = |&target: &Function| {
        call.fits(target)
            && context
                .analysis()
                .summary(target)
                .is_some_and(|known| carriers.iter().all(|&leaf| known.summary.borrows(leaf)))
    };
    Some(context.analysis().vtables.likely_targets(call))
        .filter(|all| (1..=MOST_GUARDS).contains(&all.len()) && all.iter().all(borrows))
}

#[derive(Default)]
pub struct GuardedCalls;

impl Transform for GuardedCalls {
    const REWRITES: &[Rewrite] = &[DEVIRTUALIZE];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = (Call, IndexSet<Function>);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        let Some(graph) = scope.graph else { return plan };
        let mut guards = IndexMap::new();
        for &(site, node) in &graph.made {
            let is_promotable = || {
                matches!(graph.node(node).origin, Origin::Site(_))
                    && context.runtime.allocation(site).is_some_and(|it| it.is_ok())
            };
            if let Some(call) =
                graph.escaping_call(node).filter(|call| !call.is_marked(Marker::Guarded) && is_promotable())
                && let Some(targets) =
                    borrowing_targets(context, graph, call, node).filter(|_| !is_cold(context.analyses, *call))
            {
                guards.insert(call, targets);
            }
        }
        // The call that remains may recurse, and the tests pay only if the block can have a slot in spite of that.
        let has_room = || context.room(graph.function, &context.recursion(graph), LEAST_ALIGNMENT) >= LEAST_ALIGNMENT;
        if guards.is_empty() || !has_room() {
            return plan;
        }
        for (call, targets) in guards {
            plan.propose(DEVIRTUALIZE, *call, "the known targets of a virtual call are tested for", (call, targets));
        }
        plan
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, targets) in changes {
            targets.into_iter().for_each(|target| _ = call.guard_for(target));
            call.mark(Marker::Guarded);
        }
        Cleanup::None
    }
}
