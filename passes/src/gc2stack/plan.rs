//! Decides, for each site of a function, where its blocks go. It changes nothing.

use super::Promoter;
use super::budget::SLOT_TAG;
use super::frame::{Frame, Request, Slot, Tenant};
use super::lend::Lot;
use super::slots::has_unscanned_frame;
use super::verdict::Reason;
use crate::escape::{Graph, Liveness, NodeId, Offset, Origin};
use crate::ir::{Flow, Point, first_step, is_failure_path, transfer};
use crate::rewrite::Rewrite;
use crate::runtime::{Allocation, is_settled, spare};
use llvm::{Call, Function, Opcode, Value};
use std::cell::LazyCell;

/// The largest buffer for a block whose size is not known, and that for one of bytes or from a callee.
const BUFFER: u64 = 512;
const SMALL_BUFFER: u64 = 256;
const SMALLEST_BUFFER: u64 = 32;
/// A larger block is not trusted to vanish into registers.
const LARGEST_IN_REGISTERS: u64 = 1024;
/// `gc_free` takes a lock, which only pays for blocks of a page or more.
pub const SMALLEST_FREED: u64 = 4096;
const MOST_FREES: usize = 4;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Allocator(Allocation<'a>),
    /// A call that leaves fresh blocks or spares behind.
    Callee(Call, Lot),
    /// The offer of a spare to an `Appender`.
    Spare(Call),
}

impl Source<'_> {
    pub fn call(&self) -> Call {
        match *self {
            Source::Allocator(allocation) => allocation.call,
            Source::Callee(call, _) | Source::Spare(call) => call,
        }
    }

    pub fn lot(&self) -> Lot {
        match *self {
            Source::Allocator(_) => Lot::Blocks,
            Source::Callee(_, lot) => lot,
            Source::Spare(_) => Lot::Spare,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// The slot holds one block.
    Single,
    /// Blocks are cut from the slot, one after another, from `start` on.
    Arena,
    /// The slot has two halves, and this value points to the one that is still in use.
    Alternate(Value),
}

pub struct Placement<'a> {
    pub source: Source<'a>,
    pub how: Rewrite,
    pub shape: Shape,
    /// The number of the slot, and the bytes of it that this site uses. Absent if the block is only freed early.
    pub slot: Option<(usize, u64)>,
    pub frees: bool,
    /// The instructions before which the blocks' life starts and ends.
    pub start: Value,
    pub ends: Vec<Value>,
}

#[derive(Default)]
pub struct Plan<'a> {
    pub placements: Vec<Placement<'a>>,
    pub slots: Vec<Slot>,
    pub kept: Vec<(Call, Reason)>,
    /// The calls whose blocks only the caller can reach afterwards.
    pub lendable: Vec<(Call, Lot)>,
    /// The callees that the placements rely on.
    pub relies_on: Vec<Function>,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    source: Source<'a>,
    node: NodeId,
    in_registers: bool,
    /// The size, if each execution needs the same.
    exact: Option<u64>,
    wanted: u64,
    frequency: f64,
}

struct Planner<'a, 'b> {
    promoter: &'b Promoter<'a>,
    graph: &'b Graph,
    liveness: Liveness<'b>,
    frame: Frame,
    plan: Plan<'a>,
}

impl<'a> Promoter<'a> {
    pub fn is_cold(&self, instruction: Value) -> bool {
        let (block, analyses) = (instruction.block(), self.context.analyses);
        is_failure_path(block) || analyses.frequency(block) * 4096.0 < analyses.frequency(block.function().entry())
    }

    /// The buffer that a site would like, if its size varies.
    pub fn buffer_for(&self, allocation: &Allocation) -> u64 {
        let usual = if allocation.unit < 4 { SMALL_BUFFER } else { BUFFER };
        allocation.largest_size(self.context.module).min(usual.max(allocation.unit))
    }

    /// A callee that makes a block only if a field is empty never does so when this function has filled it.
    fn is_superseded(&self, graph: &Graph, holders: &[Vec<NodeId>], call: Call, made: NodeId) -> bool {
        if matches!(graph.node(made).origin, Origin::Spare(_)) {
            // A spare comes only with a new header.
            let mut headers = holders[made as usize].iter().filter_map(|&holder| graph.node(holder).owner);
            return !graph.nodes_of(*call).any(|node| node == made)
                && headers.any(|header| self.is_superseded(graph, holders, call, header));
        }
        let parts = &holders[made as usize];
        let is_part = |node: NodeId| parts.contains(&node);
        let cells =
            parts.iter().flat_map(|&part| &holders[part as usize]).flat_map(|&holder| &graph.node(holder).cells);
        let mut rivals = cells
            .filter(|(span, held)| span.offset.exact().is_some() && held.nodes().any(is_part))
            .flat_map(|cell| cell.1.nodes());
        let comes_first = |rival: NodeId| match graph.node(rival).origin {
            Origin::Site(site) => self.context.analyses.dominates(*site, *call),
            // A site that was promoted before the link.
            Origin::Variable(slot) => slot.has_tag(SLOT_TAG),
            _ => false,
        };
        !graph.nodes_of(*call).any(is_part) && rivals.any(comes_first)
    }

    pub fn plan(&self, graph: &Graph) -> Plan<'a> {
        let mut plan = Plan::default();
        let (mut confined, holders) = (Vec::new(), LazyCell::new(|| graph.holders()));
        for &(call, id) in graph
            .made
            .iter()
            .filter(|(call, _)| !is_settled(*call) && !crate::simplify::will_decide(self.context, *call))
        {
            let node = graph.node(id);
            let lot = if matches!(node.origin, Origin::Spare(_)) { Lot::Spare } else { Lot::Blocks };
            let source = match (self.context.runtime.allocation(call), call.callee()) {
                (Some(Ok(allocation)), _) if allocation.fixed_size() == Some(0) => Err(Reason::Empty),
                (Some(allocation), _) => allocation.map(Source::Allocator).map_err(Reason::Obstacle),
                (None, _) if self.context.runtime.offers_spare(call) => Ok(Source::Spare(call)),
                (None, Some(callee)) if self.lender.may_lend(callee, lot) => Ok(Source::Callee(call, lot)),
                (None, _) => Err(Reason::CostlyCopy),
            };
            let reason = match source {
                Err(reason @ (Reason::Obstacle(_) | Reason::Empty)) => reason,
                _ if node.escape.is_some() => Reason::Escapes(self.trail(|| graph.explain_escape(id))),
                _ if !node.is_confined() => {
                    let is_idle = || {
                        matches!(source, Ok(Source::Callee(_, Lot::Spare)))
                            && self.is_superseded(graph, &holders, call, id)
                    };
                    plan.lendable.extend((source.is_ok() && !is_idle()).then_some((call, lot)));
                    let explain =
                        || if node.returned.is_some() { graph.explain_return(id) } else { graph.explain_sharing(id) };
                    Reason::Outlives(self.trail(explain))
                }
                Ok(Source::Callee(..)) if self.is_superseded(graph, &holders, call, id) => Reason::Cold,
                Ok(source) => {
                    confined.push((source, id));
                    continue;
                }
                Err(reason) => reason,
            };
            plan.kept.push((call, reason));
        }
        if confined.is_empty() {
            return plan;
        }
        let flow = Flow::of(graph.function);
        let liveness = Liveness::new(graph, &holders, &flow, self.context.options.work_budget);
        Planner {
            promoter: self,
            graph,
            liveness,
            frame: Frame::new(self.budget.room(graph.function), self.alignment),
            plan,
        }
        .run(confined)
    }
}

/// Whether SROA will turn the block into values: all accesses are at constant offsets, and none is large.
fn vanishes_into_registers(allocation: &Allocation, module: llvm::Module) -> bool {
    let small = allocation.fixed_size().is_some_and(|size| size <= LARGEST_IN_REGISTERS);
    let mut pending = vec![*allocation.call];
    while let Some(pointer) = pending.pop() {
        for user in pointer.users() {
            match user.opcode() {
                Opcode::ExtractValue if !user.ty().is_pointer() => {}
                Opcode::ExtractValue => pending.push(user),
                Opcode::GetElementPtr if module.address_step(user).1 == 0 => pending.push(user),
                Opcode::ICmp if user.operands().any(Value::is_zero) => {}
                Opcode::Load | Opcode::Store
                    if !user.is_volatile() && (user.opcode() == Opcode::Load || user.operand(0) != pointer) => {}
                _ => match user.as_call().and_then(transfer).and_then(|it| Some((it.from, it.bytes.as_integer()?))) {
                    Some((None, _) | (Some(_), ..=128)) if !user.is_volatile() && !user.is_used() => {}
                    _ => return false,
                },
            }
        }
    }
    small && allocation.is_unconditional() && !allocation.is_filled_in_loop()
}

impl<'a> Planner<'a, '_> {
    fn run(mut self, confined: Vec<(Source<'a>, NodeId)>) -> Plan<'a> {
        let mut candidates: Vec<_> = confined.into_iter().map(|(source, node)| self.candidate(source, node)).collect();
        // The best use of a byte of stack comes first. A buffer can shrink, so it counts as a small one.
        let benefit = |it: &Candidate| it.frequency / it.exact.unwrap_or(it.wanted.min(128)) as f64;
        candidates.sort_by(|a, b| benefit(b).total_cmp(&benefit(a)));
        let mut needy = candidates.iter().filter(|candidate| !candidate.in_registers).count() as u64;
        for candidate in candidates {
            if let Err(reason) = self.place(candidate, needy.clamp(1, 4)) {
                self.plan.kept.push((candidate.source.call(), reason));
            }
            needy -= u64::from(!candidate.in_registers);
        }
        Plan { slots: self.frame.slots, ..self.plan }
    }

    fn candidate(&self, source: Source<'a>, node: NodeId) -> Candidate<'a> {
        let promoter = self.promoter;
        let (in_registers, exact, wanted) = match source {
            Source::Allocator(allocation) => {
                let exact = allocation.fixed_size();
                (
                    vanishes_into_registers(&allocation, promoter.context.module),
                    exact,
                    exact.unwrap_or(promoter.buffer_for(&allocation)),
                )
            }
            Source::Spare(_) | Source::Callee(_, Lot::Spare) => (false, None, BUFFER),
            Source::Callee(call, Lot::Blocks) => {
                let (exact, total) = promoter.lender.demand(call);
                (false, exact, exact.or(total).unwrap_or(SMALL_BUFFER))
            }
        };
        Candidate {
            source,
            node,
            in_registers,
            exact,
            wanted,
            frequency: promoter.context.analyses.frequency(source.call().block()),
        }
    }

    /// How the slot is used, and the instruction before which no block of the site is in use.
    fn shape(&self, candidate: Candidate) -> (Shape, Value) {
        let (call, node, flow) = (*candidate.source.call(), candidate.node, self.liveness.flow);
        let gap = |at: Value| flow.point(at).expect("an instruction that runs").gap_before();
        let is_allocator = matches!(candidate.source, Source::Allocator(_));
        if !flow.repeats(call) || !self.liveness.survives(node, gap(call)) {
            return (if is_allocator || candidate.exact.is_some() { Shape::Single } else { Shape::Arena }, call);
        }
        if let [live] = self.liveness.live_pointers(node, gap(call))[..]
            && is_allocator
            && live.ty().is_pointer()
            && self.liveness.holders(node).is_empty()
            && self.graph.targets(self.graph.values[&live].first).contains(&(node, Offset::ZERO))
        {
            return (Shape::Alternate(live), call);
        }
        let mut rounds =
            self.promoter.context.analyses.loops_around(call.block()).map(|around| around.header().start());
        let entry = || first_step(self.graph.function);
        (Shape::Arena, rounds.find(|&start| !self.liveness.survives(node, gap(start))).unwrap_or_else(entry))
    }

    fn place(&mut self, candidate: Candidate<'a>, rivals: u64) -> Result<(), Reason> {
        let (promoter, source) = (self.promoter, candidate.source);
        let (context, call) = (promoter.context, source.call());
        if matches!(source, Source::Callee(_, lot) if !promoter.lender.can_own(call, lot)) {
            return Err(Reason::CostlyCopy);
        }
        if source.lot() == Lot::Spare && promoter.alignment > spare::ALIGNMENT {
            return Err(Reason::WideVectors);
        }
        let is_pointer_free = matches!(source, Source::Allocator(allocation) if allocation.holds_no_pointers);
        if !is_pointer_free && !candidate.in_registers && has_unscanned_frame(self.graph.function) {
            return Err(Reason::UnscannedFrame);
        }
        if self.liveness.is_exhausted() {
            return Err(Reason::WorkBudget);
        }
        let (shape, start) = self.shape(candidate);
        // A loop that keeps only some of its blocks would fill an arena with dead ones.
        if let (Source::Allocator(allocation), Shape::Arena) = (source, shape)
            && promoter.plan_delay(&allocation).is_some()
        {
            return Err(Reason::OutlivesRound);
        }
        let how = match (source, shape) {
            (Source::Callee(..), _) => Rewrite::Returned,
            (Source::Spare(_), _) => Rewrite::AppenderBuffer,
            (_, Shape::Arena) => Rewrite::Arena,
            (_, Shape::Alternate(_)) => Rewrite::Alternate,
            (Source::Allocator(allocation), _) if allocation.is_unconditional() => Rewrite::Fixed,
            _ => Rewrite::Sized,
        };
        if how != Rewrite::Fixed && promoter.is_cold(*call) {
            return Err(Reason::Cold);
        }
        let flow = self.liveness.flow;
        let life = self.liveness.life(
            candidate.node,
            *call,
            flow.point(start).expect("an instruction that runs").gap_before(),
        );
        let mut ends = life.ends(flow);
        let tenant =
            Tenant { life, ends: ends.iter().filter_map(|&end| flow.point(end)).map(Point::gap_before).collect() };
        let recursive = promoter.budget.is_recursive(self.graph.function);
        let request =
            if context.allows(how) { self.request(candidate, shape, start) } else { Err(Reason::SwitchedOff(how)) };
        let room = request
            .and_then(|request| self.frame.find(flow, &request, &tenant, rivals).ok_or(Reason::Budget { recursive }));
        let room = room.and_then(|room| context.permit(how, *call).then_some(room).ok_or(Reason::SwitchedOff(how)));
        let frees =
            shape == Shape::Single && (how != Rewrite::Fixed || room.is_err()) && self.should_free(source, &ends);
        let slot = match room {
            Ok(room) => Some(self.frame.occupy(room, tenant)),
            Err(Reason::TooLarge { .. }) if frees => None,
            // Most of its blocks may be small, so the budget is what the user needs to hear of.
            Err(reason) if frees => {
                self.plan.kept.push((call, reason));
                None
            }
            Err(reason) => return Err(reason),
        };
        ends.retain(|end| end.block().terminator().opcode() != Opcode::Unreachable);
        let involved = self.liveness.involved(candidate.node).into_iter().chain([*call]).filter_map(Value::as_call);
        self.plan.relies_on.extend(involved.filter_map(|call| call.callee()));
        let how = if slot.is_some() { how } else { Rewrite::EarlyFree };
        self.plan.placements.push(Placement { source, how, shape, slot, frees, start, ends });
        Ok(())
    }

    fn should_free(&self, source: Source, ends: &[Value]) -> bool {
        let (Source::Allocator(allocation), context) = (source, self.promoter.context) else { return false };
        allocation.largest_size(context.module) >= SMALLEST_FREED
            && allocation.unproven_class.is_none()
            && (1..=MOST_FREES).contains(&ends.iter().filter(|end| !is_failure_path(end.block())).count())
            && super::free::is_possible(context, &allocation)
            && context.permit(Rewrite::EarlyFree, *allocation.call)
    }

    /// The sizes that a site could do with.
    fn request(&self, candidate: Candidate, shape: Shape, start: Value) -> Result<Request, Reason> {
        let grain = self.promoter.alignment;
        if candidate.in_registers && shape == Shape::Single {
            return Ok(Request::Registers(candidate.wanted));
        }
        let unit = match candidate.source {
            Source::Allocator(allocation) => candidate.exact.unwrap_or(allocation.unit),
            Source::Callee(..) | Source::Spare(_) => candidate.exact.unwrap_or(0),
        };
        if unit > self.promoter.context.options.frame_budget {
            return Err(Reason::TooLarge { bytes: unit });
        }
        let wanted = candidate.wanted.next_multiple_of(grain);
        let least = candidate.exact.unwrap_or(unit.max(SMALLEST_BUFFER).min(candidate.wanted)).next_multiple_of(grain);
        let serves_many_calls = start != *candidate.source.call();
        // An arena's first grain is its header.
        let sizes = match (shape, candidate.source) {
            (Shape::Single, _) => least..=wanted,
            (Shape::Alternate(_), _) => {
                return Ok(Request::Halves(2 * least..=2 * wanted.min(SMALL_BUFFER.max(least))));
            }
            (Shape::Arena, Source::Allocator(_)) => grain + 2 * least..=BUFFER,
            (Shape::Arena, source) if source.lot() == Lot::Spare => grain + least..=BUFFER,
            (Shape::Arena, _) if serves_many_calls => {
                grain + least..=(grain + 4 * wanted).min(SMALL_BUFFER.max(wanted))
            }
            (Shape::Arena, _) if wanted == SMALL_BUFFER => grain + least..=wanted,
            (Shape::Arena, _) => grain + least..=grain + wanted,
        };
        Ok(Request::Shareable(sizes))
    }
}
