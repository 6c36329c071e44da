//! Decides where the blocks of each confined site go.

mod life;
mod outline;

use super::frame::{Frame, Lifetime, Request};
use super::free::EarlyFree;
use super::outputs::{Kind, Leaving, Outputs};
use super::roots::{Roots, Write, words_to_keep, writes_in_registers};
use super::sites::{self, refuse};
use super::*;
use crate::analysis::escape::{Graph, NodeId, Offset, Origin};
use crate::analysis::liveness::Liveness;
use crate::analysis::retention::{Holds, Retention};
use crate::analysis::stack::Recursion;
use crate::edit::Stage;
use crate::ir::{
    Arena, Flow, LiveRange, Marked, Marker, Point, first_step, has_unscanned_frame, is_annotation, is_cold, transfer,
};
use crate::limits::growth::MOST_PER_FUNCTION;
use crate::limits::stack::*;
use crate::runtime::LEAST_ALIGNMENT;
use crate::runtime::d::appender::holds_numbers;
use crate::transform::{Proposal, Reason};
use llvm::Opcode;
use std::cell::LazyCell;

struct Candidate<'a> {
    source: Source<'a>,
    node: NodeId,
    /// `None` unless it can become registers.
    writes: Option<Vec<Write>>,
    holds: Holds,
    /// The size, if each execution needs the same.
    exact: Option<u64>,
    wanted: u64,
    alignment: u64,
    frequency: f64,
}

/// How a candidate would use a slot, and for how long.
struct Life {
    layout: Layout,
    start: Value,
    range: LiveRange,
    ends: Vec<Value>,
    /// The site's own is not among them.
    calls: Vec<Call>,
}

struct Planner<'a, 'b> {
    context: &'b Context<'a>,
    graph: &'b Graph,
    outputs: &'b Outputs,
    flow: &'b Flow,
    liveness: Liveness<'b>,
    retention: &'b Retention<'b>,
    recursion: &'b Recursion,
    calls_later: &'b dyn Fn(Value) -> bool,
    is_left_to_link: bool,
    frame: Frame<'b>,
    plan: &'b mut Plan<Change<'a>>,
    /// How many sites have got code so far.
    grown: usize,
    /// The starts and the nodes of the sites that would have room in a frame of their own.
    homeless: Vec<(Value, Call, NodeId)>,
}

/// What the collector would find in a source's blocks, or `None` if it would not scan them.
fn holds(context: &Context, outputs: &Outputs, retention: &Retention, source: Source, node: NodeId) -> Option<Holds> {
    let before = match source {
        Source::Allocator(allocation) => (!allocation.holds_no_pointers).then_some(Holds::Numbers),
        Source::Offer(offer) => (!holds_numbers(offer)).then_some(Holds::Numbers),
        Source::Callee(call, kind) => {
            outputs.of(context, call, kind).map_or(Some(Holds::Pointers), |output| output.holds)
        }
    };
    before.map(|before| before.max(retention.holds(node)))
}

/// Whether the call is on an `Appender`. However often it runs, it makes a header only where there is none.
fn makes_header(context: &Context, call: Call) -> bool {
    call.callee()
        .and_then(|callee| context.analysis().summary(callee))
        .is_some_and(|known| known.summary.sole_appender().is_some())
}

/// Fills in the plan, and returns the calls whose blocks a caller could place.
pub fn place_all<'a>(
    context: &Context<'a>,
    graph: &Graph,
    outputs: &Outputs,
    may_outline: bool,
    plan: &mut Plan<Change<'a>>,
) -> Vec<Leaving> {
    let (function, holders) = (graph.function, LazyCell::new(|| graph.holders()));
    let mut sites = sites::sort(context, graph, &holders, outputs, plan);
    sites.leaving.retain(|(source, _)| !is_cold(context.analyses, *source.call()));
    if sites.confined.is_empty() && sites.leaving.is_empty() {
        return Vec::new();
    }
    let flow = Flow::of(function);
    let retention = Retention::new(context.runtime, graph, &flow);
    // Of many blocks that hold pointers, some may die while the others live.
    let can_leave = |&(source, node): &(Source, NodeId)| {
        let (call, holds) = (source.call(), holds(context, outputs, &retention, source, node));
        let may_linger = holds == Some(Holds::Pointers)
            && ((flow.repeats(*call) && source.kind() == Kind::Blocks && !makes_header(context, call))
                || retention.heads_linked_blocks(node));
        (!may_linger).then_some(Leaving { call, kind: source.kind(), holds })
    };
    let leaving = sites.leaving.iter().filter_map(can_leave).collect();
    if !sites.confined.is_empty() {
        let recursion = context.recursion(graph);
        let calls_later = LazyCell::new(|| flow.reaches(|at| at.as_call().is_some_and(|call| !is_annotation(call))));
        let mut planner = Planner {
            context,
            graph,
            outputs,
            flow: &flow,
            liveness: Liveness::new(graph, &holders, &flow, context.config.work_budget),
            retention: &retention,
            recursion: &recursion,
            calls_later: &|at| calls_later(at),
            is_left_to_link: context.is_left_to_link(function),
            frame: Frame::new(|alignment| context.room(function, &recursion, alignment)),
            plan,
            grown: 0,
            homeless: Vec::new(),
        };
        planner.run(sites.confined);
        if may_outline && OUTLINE.is_on(context) && context.stage != Stage::BeforeLink {
            planner.outline_homeless();
        }
    }
    leaving
}

fn promotion_text(how: Rewrite, bytes: u64) -> String {
    match how {
        SIZED => format!("promoted to the stack when it fits in {bytes} bytes"),
        ARENA => format!("promoted to the stack while its blocks together fit in {bytes} bytes"),
        ALTERNATE => format!("promoted to two stack slots of {} bytes, used in turn", bytes / 2),
        RETURNED => format!("promoted: what the callee makes goes in {bytes} bytes of this frame when it fits"),
        APPENDER_BUFFER => {
            format!("promoted: the Appender's buffer grows in {bytes} bytes of stack until they are full")
        }
        _ => format!("promoted to the stack ({bytes} bytes)"),
    }
}

impl<'a> Planner<'a, '_> {
    fn run(&mut self, confined: Vec<(Source<'a>, NodeId)>) {
        let mut candidates: Vec<_> = confined.into_iter().map(|(source, node)| self.candidate(source, node)).collect();
        // The best use of a byte of stack comes first.
        let benefit = |it: &Candidate| it.frequency / it.exact.unwrap_or(it.wanted.min(BUFFER_WEIGHT)) as f64;
        candidates.sort_by(|a, b| benefit(b).total_cmp(&benefit(a)));
        let mut rivals = candidates.iter().filter(|candidate| candidate.writes.is_none()).count() as u64;
        for candidate in candidates {
            if let Err(reason) = self.place(&candidate, rivals.clamp(1, MOST_RIVALS)) {
                refuse(self.context, self.plan, candidate.source.call(), reason);
            }
            rivals -= u64::from(candidate.writes.is_none());
        }
    }

    fn candidate(&self, source: Source<'a>, node: NodeId) -> Candidate<'a> {
        let context = self.context;
        let (writes, exact, wanted, alignment) = match source {
            Source::Allocator(allocation) => {
                let exact = allocation.fixed_size();
                (
                    writes_in_registers(&allocation),
                    exact,
                    exact.unwrap_or(allocation.usual_buffer(context.module)),
                    allocation.alignment(),
                )
            }
            Source::Offer(_) | Source::Callee(_, Kind::AppenderBuffers) => {
                (None, None, APPENDER_ARENA, LEAST_ALIGNMENT)
            }
            Source::Callee(call, kind) => {
                match self.outputs.of(context, call, kind).map(|output| (output.exact, output.total)) {
                    Some((Some((bytes, alignment)), _)) => (None, Some(bytes), bytes, alignment),
                    output => (None, None, output.and_then(|it| it.1).unwrap_or(SMALL_BUFFER), LEAST_ALIGNMENT),
                }
            }
        };
        let holds = holds(context, self.outputs, self.retention, source, node).unwrap_or_default();
        let frequency = context.analyses.frequency(source.call().basic_block());
        Candidate { source, node, writes, holds, exact, wanted, alignment, frequency }
    }

    fn gap_before(&self, at: Value) -> Point {
        self.flow.point(at).expect("an instruction that runs").gap_before()
    }

    fn place(&mut self, candidate: &Candidate<'a>, rivals: u64) -> Result<(), Reason> {
        let (context, source, call) = (self.context, candidate.source, candidate.source.call());
        let is_plain = matches!(source, Source::Allocator(allocation) if allocation.is_unconditional());
        match source {
            Source::Callee(_, kind) if self.outputs.of(context, call, kind).is_none() => {
                return Err(Reason::CostlyCopy);
            }
            _ if !is_plain && self.grown >= MOST_PER_FUNCTION => return Err(Reason::CodeGrowth),
            _ if self.liveness.is_exhausted() => return Err(Reason::WorkBudget),
            _ => {}
        }
        let (layout, start) = self.layout(candidate);
        let how = match (source, layout) {
            (Source::Callee(..), _) => RETURNED,
            (Source::Offer(_), _) => APPENDER_BUFFER,
            (_, Layout::Arena) => ARENA,
            (_, Layout::Alternate(_)) => ALTERNATE,
            _ if is_plain => FIXED,
            _ => SIZED,
        };
        if how != FIXED && is_cold(context.analyses, *call) {
            return Err(Reason::Cold);
        }
        let mut life = self.life(candidate, layout, start);
        let lifetime_ends = life.ends.iter().map(|&end| self.gap_before(end)).collect();
        life.ends.retain(|end| end.basic_block().terminator().opcode() != Opcode::Unreachable);
        let writes = candidate.writes.as_ref().filter(|_| layout == Layout::Single);
        let words = writes.and_then(|writes| match candidate.holds {
            Holds::Numbers => Some(Vec::new()),
            _ => words_to_keep(self.graph, self.retention, writes, &life.ends),
        });
        let is_pointer_free = matches!(source, Source::Allocator(allocation) if allocation.holds_no_pointers);
        if !is_pointer_free && words.is_none() && has_unscanned_frame(self.graph.function) {
            return Err(Reason::UnscannedFrame);
        }
        let request = match () {
            () if !how.is_on(context) => Err(Reason::SwitchedOff(how)),
            () if self.would_linger(candidate, &life) => Err(Reason::Retains),
            () => self.request(candidate, &life, words.is_some()),
        };
        let is_free = matches!(request, Ok(Request::Registers { counts: false, .. }));
        if self.is_left_to_link && !is_free {
            return Err(request
                .err()
                .filter(|reason| matches!(reason, Reason::SwitchedOff(_)))
                .unwrap_or(Reason::LeftToLink));
        }

        let recurses = self.recursion.happens_in(life.calls.iter().chain([&call]).map(|call| **call));
        let lifetime = Lifetime { range: life.range, ends: lifetime_ends };
        let alignment = if layout == Layout::Arena { LEAST_ALIGNMENT } else { candidate.alignment };
        let find = |frame: &Frame, request| frame.find(self.flow, request, alignment, &lifetime, rivals);
        let budget = Reason::lack_of_room(self.recursion);
        let room = request.as_ref().map_err(Reason::clone).and_then(|request| find(&self.frame, request).ok_or(budget));
        let free = match source {
            Source::Allocator(allocation)
                if layout == Layout::Single && (how != FIXED || room.is_err()) && EARLY_FREE.is_on(context) =>
            {
                let is_needed = || context.program().garbage.borrow().may_need_large(context.runtime, self.flow, call);
                EarlyFree::plan(context, allocation, &life.ends)
                    .filter(|_| !recurses && self.grown < MOST_PER_FUNCTION && !is_needed())
            }
            _ => None,
        };
        if room.is_err() && self.recursion.is_possible() && !recurses && !matches!(layout, Layout::Alternate(_)) {
            let own_frame = Frame::new(|alignment| context.room(self.graph.function, &Recursion::default(), alignment));
            if free.is_some() || request.as_ref().is_ok_and(|request| find(&own_frame, request).is_some()) {
                self.homeless.push((start, call, candidate.node));
            }
        }
        let free = free.filter(|_| self.recursion.tolerates(FREE_BYTES));
        if room.is_err() && free.is_none() {
            return room.map(|_| ());
        }

        self.grown += usize::from(how != FIXED || room.is_err());
        let involved = self.liveness.involved(candidate.node).into_iter().chain([*call]).filter_map(Value::as_call);
        let relies_on: Vec<_> = involved.filter_map(|call| call.callee()).collect();
        let sites = Vec::from_iter((!call.is_marked(Marker::Spill)).then_some(*call));
        let outcome = room.map(|room| {
            self.frame.occupy(&room, lifetime);
            let roots = match words {
                _ if candidate.holds == Holds::Numbers => Roots::None,
                Some(words) => Roots::Words(words),
                None => Roots::Memory {
                    cleared_at: life.ends.iter().copied().filter(|&end| (self.calls_later)(end)).collect(),
                },
            };
            let text = promotion_text(how, if how == FIXED { candidate.wanted } else { room.bytes });
            let message = if free.is_some() { text + "; a large one is freed after its last use" } else { text }.into();
            let (slot, bytes, ends, calls, relies_on) =
                (room.slot, room.bytes, life.ends, life.calls, relies_on.clone());
            let change = Change::Place(Placed { source, layout, slot, bytes, start, ends, calls, roots, relies_on });
            self.plan.proposals.push(Proposal { rewrite: how, at: *call, message, sites: sites.clone(), change });
        });
        // Most of its blocks may be small, and then the budget is what the user needs to hear of.
        let is_only_freed = matches!(outcome, Err(Reason::TooLarge { .. }));
        if let Some(mut free) = free {
            free.relies_on = relies_on;
            let (message, sites) = (
                "too large for the stack, but freed after its last use".into(),
                if is_only_freed { sites } else { Vec::new() },
            );
            self.plan.proposals.push(Proposal {
                rewrite: EARLY_FREE,
                at: *call,
                message,
                sites,
                change: Change::Free(free),
            });
        }
        if is_only_freed { Ok(()) } else { outcome }
    }

    /// The sizes that a site could do with.
    fn request(&self, candidate: &Candidate, life: &Life, in_registers: bool) -> Result<Request, Reason> {
        let Candidate { source, exact, wanted, alignment, .. } = *candidate;
        if in_registers {
            // One word takes the place of the pointer to it.
            let is_inline =
                |call: &Call| transfer(*call).is_some() || call.callee().is_some_and(Function::is_intrinsic);
            let is_spilled = wanted > LARGEST_UNSPILLED
                || !life.calls.iter().all(|call| is_inline(call) || is_cold(self.context.analyses, **call));
            return Ok(Request::Registers {
                bytes: wanted,
                counts: is_spilled && wanted > self.context.module.pointer_bytes(),
            });
        }
        let unit = if let Source::Allocator(allocation) = source {
            exact.unwrap_or(allocation.unit)
        } else {
            exact.unwrap_or(0)
        };
        if unit > self.context.config.budgets.frame {
            return Err(Reason::TooLarge { bytes: unit });
        }
        let (header, least) =
            (Arena::GRAIN, exact.unwrap_or(unit.max(SMALLEST_BUFFER).min(wanted)).next_multiple_of(Arena::GRAIN));
        let wanted = wanted.next_multiple_of(Arena::GRAIN);
        let padding = if exact.is_some() { alignment - LEAST_ALIGNMENT } else { 0 };
        Ok(Request::Shareable(match (life.layout, source) {
            (Layout::Single, _) => least..=wanted,
            (Layout::Alternate(_), _) => {
                let both = |half: u64| 2 * half.next_multiple_of(alignment);
                return Ok(Request::Halves(both(least)..=both(wanted.min(SMALL_BUFFER.max(least)))));
            }
            (Layout::Arena, Source::Allocator(_)) => header + padding + 2 * least..=BUFFER,
            (Layout::Arena, _) if source.kind() == Kind::AppenderBuffers => header + least..=wanted,
            (Layout::Arena, _) if life.start != *source.call() => {
                header + padding + least..=(header + padding + CALLS_PER_ARENA * wanted).min(SMALL_BUFFER.max(wanted))
            }
            (Layout::Arena, _) if wanted == SMALL_BUFFER => header + least..=wanted,
            (Layout::Arena, _) => header + least..=header + wanted,
        }))
    }
}
