//! A block that escapes only on some paths starts on the stack, and goes to the heap on those alone.

mod chance;
mod moves;
mod results;

use crate::analysis::aliases::{Aliases, Exit};
use crate::analysis::escape::{Graph, NodeId};
use crate::analysis::liveness::Liveness;
use crate::analysis::retention::{Holds, Retention};
use crate::analysis::stack::Recursion;
use crate::edit::materialize::Materializer;
use crate::edit::slots::Ending;
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Arena, Flow, Marked, Marker, Region, has_unscanned_frame, is_cold};
use crate::limits::rare::{MOST_LIKELY, NULL_TEST_SHARE};
use crate::limits::stack::SMALL_BUFFER;
use crate::runtime::{Allocation, Hook};
use crate::transform::{OUTLINE, Pass, Plan, Rewrite, Scope, Transform};
use chance::chance_of_move;
use llvm::{Builder, Call, Function, Value};
use moves::{MovingCopies, Recipe};
use std::cell::LazyCell;

pub const RARE_ESCAPE: Rewrite = Rewrite::new("rare-escape", Pass::Promote);

pub struct Delay<'a> {
    allocation: Allocation<'a>,
    aliases: Aliases,
    bytes: u64,
    holds_pointers: bool,
}

pub enum Change<'a> {
    Delay(Delay<'a>),
    CopyResult(Call),
    Outline(Region),
}

/// The block's aliases, if it can escape but is unlikely to.
fn trace_unlikely(context: &Context, call: Call) -> Option<Aliases> {
    let mut aliases = Aliases::trace(context.analysis(), &[call]).filter(|aliases| !aliases.exits.is_empty())?;
    let is_tested = call.users().any(|user| user.equality().is_some() && user.operands().any(Value::is_zero));
    chance_of_move(
        context,
        &mut aliases,
        call.basic_block(),
        MOST_LIKELY * if is_tested { NULL_TEST_SHARE } else { 1.0 },
        0,
    )?;
    (!is_cold(context.analyses, *call)).then_some(aliases)
}

fn examine<'a>(
    context: &Context<'a>,
    graph: &Graph,
    flow: &dyn std::ops::Deref<Target = Flow>,
    call: Call,
    node: NodeId,
) -> Option<Change<'a>> {
    let (function, is_confined) = (graph.function, graph.node(node).is_confined());
    if results::can_copy_result(context, graph, call, node) {
        let is_dead_by_then = |aliases: &Aliases| aliases.ranges(flow).live_at(flow, Exit::Before(*call)).is_empty();
        return trace_unlikely(context, call).filter(is_dead_by_then).map(|_| Change::CopyResult(call));
    }
    let allocation = context.runtime.allocation(call)?.ok().filter(|it| it.fixed_size() != Some(0))?;
    let is_open = !call.is_marked(Marker::SlowPath) && !call.is_marked(Marker::Spill);
    (is_open
        && (allocation.holds_no_pointers || !has_unscanned_frame(function))
        && (!is_confined || flow.repeats(*call)))
    .then_some(())?;
    let size_in = |recursion: &Recursion| {
        // Half of the room stays for the confined blocks of the frame.
        let room = context.room(function, recursion, allocation.alignment()) / Arena::GRAIN * Arena::GRAIN;
        let buffer = allocation.usual_buffer(context.module).min(room / 2).min(SMALL_BUFFER).max(allocation.unit);
        Some(allocation.fixed_size().unwrap_or(buffer)).filter(|&bytes| bytes <= room)
    };
    size_in(&Recursion::default())?;
    let aliases = trace_unlikely(context, call)?;
    let ranges = aliases.ranges(flow);
    // A confined site needs this only in a loop that keeps some of its blocks, and so would fill an arena with dead ones.
    let needs_arena =
        || Liveness::new(graph, &graph.holders(), flow, context.config.work_budget).outlives_round(node, *call);
    (ranges.live_at(flow, Exit::Before(*call)).is_empty() && (!is_confined || needs_arena())).then_some(())?;
    let is_needed = context.program().garbage.borrow().dependence(context.runtime, function)(call).is_some();
    (!is_needed && !context.is_left_to_link(function)).then_some(())?;
    let retention = (!allocation.holds_no_pointers).then(|| Retention::new(context.runtime, graph, flow));
    let holds = retention.as_ref().map_or(Holds::Numbers, |retention| retention.holds(node));
    (holds != Holds::Pointers || !retention?.heads_linked_blocks(node)).then_some(())?;
    let holds_pointers = holds != Holds::Numbers;

    let recursion = context.recursion(graph);
    if let Some(bytes) = size_in(&recursion) {
        return Some(Change::Delay(Delay { allocation, aliases, bytes, holds_pointers }));
    }
    // A block that leaves by an edge would be a result of the new function on every path.
    let leaves_by_edge = aliases.exits.iter().any(|exit| matches!(exit, Exit::Edge(..)));
    let may_outline = OUTLINE.is_on(context) && context.stage != Stage::BeforeLink && !leaves_by_edge;
    may_outline
        .then(|| ranges.region(flow, context.analyses))?
        .filter(|region| recursion.is_avoided_by(region))
        .map(Change::Outline)
}

impl RareEscape {
    fn delay(&mut self, context: &Context, Delay { allocation, aliases, bytes, holds_pointers }: Delay) {
        let (call, flow) = (allocation.call, Flow::of(allocation.call.basic_block().function()));
        let (ranges, descends) =
            (aliases.ranges(&flow), aliases.exits.iter().any(|exit| matches!(exit, Exit::Inside(..))));
        let slot = context.add_slot(&Builder::before(*call), bytes, allocation.alignment());
        let mut materializer = Materializer::new(
            aliases,
            &ranges,
            &flow,
            slot,
            Ending { bytes, holds_pointers, poisons: context.config.check },
        );

        // The site need not dominate a move, so what the call is made with goes through variables.
        let build = Builder::before(*call);
        let keep = |value: Value| {
            let variable = build.initialized_variable(value.ty().zero(), "argument");
            build.store(value, variable);
            variable
        };
        let kept: Vec<_> = [allocation.size(&build)].into_iter().chain(call.arguments()).map(keep).collect();
        materializer.moved_to = descends.then(|| keep(build.null()));
        let values = |build: &Builder| kept.iter().map(|&it| build.load(it.allocated_type(), it)).collect();
        self.copies.move_at_exits(
            context,
            &materializer,
            &Recipe { allocator: call.callee().expect("a direct call"), values: &values },
        );
        materializer.place(&allocation, bytes, |_| {});
    }
}

#[derive(Default)]
pub struct RareEscape {
    copies: MovingCopies,
}

impl Transform for RareEscape {
    const REWRITES: &[Rewrite] = &[RARE_ESCAPE, OUTLINE];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Change<'a>;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (mut plan, flow) = (Plan::new(), LazyCell::new(|| Flow::of(scope.function)));
        let Some(graph) = scope.graph.filter(|_| scope.rounds_left > 0) else { return plan };
        match graph.made.iter().find_map(|&(call, node)| Some((call, examine(context, graph, &flow, call, node)?))) {
            Some((call, Change::Delay(delay))) => {
                let message =
                    format!("promoted to {} bytes of stack, and moved to the heap only where it escapes", delay.bytes);
                plan.propose(RARE_ESCAPE, *call, message, Change::Delay(delay));
            }
            Some((call, copy @ Change::CopyResult(_))) => plan.propose_quietly(RARE_ESCAPE, *call, copy),
            Some((call, outline)) => plan.propose_quietly(OUTLINE, *call, outline),
            None => return plan,
        }
        plan.goes_on = true;
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for change in changes {
            match change {
                Change::Delay(delay) => self.delay(context, delay),
                Change::CopyResult(call) => results::copy_result(context, call),
                Change::Outline(region) => context.outline(function, &[region]),
            }
        }
        Cleanup::Registers
    }
}
