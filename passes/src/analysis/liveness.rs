//! When the blocks of a node are in use. Unlike the graph, this follows the order of the code, through memory too.

use super::escape::{Graph, NodeId, Op, Origin, Span};
use crate::ir::{Flow, LiveRange, Point, is_lifetime_marker, transfer};
use crate::limits::escape::MOST_PENDING_HOLDERS;
use indexmap::IndexSet;
use llvm::{Opcode, Place, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub type Nodes = IndexSet<NodeId, FxBuildHasher>;

/// What an instruction does to one field.
#[derive(Clone, Copy)]
struct Access {
    reads: bool,
    /// It may put a pointer there that leads to the block.
    fills: bool,
    /// It is sure to replace what was there.
    replaces: bool,
}

pub struct Liveness<'a> {
    graph: &'a Graph,
    pub flow: &'a Flow,
    pointers: Vec<Vec<Value>>,
    holders: &'a [Vec<NodeId>],
    /// The steps of each load and store, for the spans that they touch.
    steps_at: FxHashMap<Value, std::ops::Range<usize>>,
    ranges: RefCell<FxHashMap<Value, Rc<LiveRange>>>,
    single: RefCell<FxHashMap<NodeId, bool>>,
    fuel: Cell<u64>,
}

impl<'a> Liveness<'a> {
    pub fn new(graph: &'a Graph, holders: &'a [Vec<NodeId>], flow: &'a Flow, fuel: u64) -> Self {
        let mut pointers = vec![Vec::new(); graph.nodes.len()];
        for value in flow.order.iter().flat_map(|bb| bb.instructions()) {
            graph.nodes_of(value).for_each(|node| pointers[node as usize].push(value));
        }

        let mut steps_at = FxHashMap::default();
        for (number, step) in graph.steps.iter().enumerate().filter(|(_, step)| step.at.opcode() != Opcode::Call) {
            steps_at.entry(step.at).or_insert(number..number).end = number + 1;
        }
        let (ranges, single) = (RefCell::default(), RefCell::default());
        Self { graph, flow, pointers, holders, steps_at, ranges, single, fuel: Cell::new(fuel) }
    }

    fn spend(&self, work: usize) {
        self.fuel.set(self.fuel.get().saturating_sub(work as u64));
    }

    pub fn is_exhausted(&self) -> bool {
        self.fuel.get() == 0
    }

    pub fn holders(&self, node: NodeId) -> &[NodeId] {
        &self.holders[node as usize]
    }

    /// The SSA values that may point to the node.
    pub fn pointers(&self, node: NodeId) -> &[Value] {
        &self.pointers[node as usize]
    }

    /// The node and all from which it can be reached.
    pub fn leading_to(&self, node: NodeId) -> Nodes {
        let mut all = Nodes::from_iter([node]);
        let mut next = 0;
        while let Some(&node) = all.get_index(next) {
            all.extend(self.holders(node));
            next += 1;
        }
        self.spend(all.len());
        all
    }

    fn pointers_to<'b>(&'b self, nodes: &'b Nodes) -> impl Iterator<Item = Value> + 'b {
        nodes.iter().flat_map(|&node| &self.pointers[node as usize]).copied()
    }

    /// The instructions that can touch the node's blocks, or compare their addresses.
    pub fn uses(&self, node: NodeId) -> IndexSet<Value, FxBuildHasher> {
        let counts = |user: &Value| {
            user.opcode() != Opcode::Phi && !is_lifetime_marker(*user) && self.flow.point(*user).is_some()
        };
        let uses: IndexSet<_, _> =
            self.pointers_to(&self.leading_to(node)).flat_map(Value::users).filter(counts).collect();
        self.spend(uses.len());
        uses
    }

    /// The uses, and the instructions whose results lead to the node.
    pub fn involved(&self, node: NodeId) -> Vec<Value> {
        self.uses(node).into_iter().chain(self.pointers_to(&self.leading_to(node))).collect()
    }

    /// From `start`, where no block of the node is in use, to the last use.
    pub fn life(&self, node: NodeId, site: Value, start: Point) -> LiveRange {
        let life =
            self.flow.range(start, self.uses(node).into_iter().chain([site]).filter_map(|at| self.flow.point(at)));
        self.spend(life.size());
        life
    }

    fn is_live(&self, value: Value, gap: Point) -> bool {
        let range = Rc::clone(self.ranges.borrow_mut().entry(value).or_insert_with(|| {
            let range = self.flow.range_of(value);
            self.spend(range.size());
            Rc::new(range)
        }));
        range.contains(self.flow, gap)
    }

    /// The SSA values that are live at `gap` and lead to the node.
    pub fn live_pointers(&self, node: NodeId, gap: Point) -> Vec<Value> {
        self.pointers_to(&self.leading_to(node)).filter(|&value| self.is_live(value, gap)).collect()
    }

    /// Whether a block that the site has made can still be used when the site runs again.
    pub fn outlives_round(&self, node: NodeId, site: Value) -> bool {
        self.flow.repeats(site) && self.flow.point(site).is_some_and(|at| self.survives(node, at.gap_before()))
    }

    /// Whether a block of the node that exists at `gap` can be used later.
    pub fn survives(&self, node: NodeId, gap: Point) -> bool {
        let leading = self.leading_to(node);
        let is_root = |root: &&NodeId| self.pointers[**root as usize].iter().any(|&value| self.is_live(value, gap));
        let mut reached: Nodes = leading.iter().filter(is_root).copied().collect();
        let mut next = 0;
        while let Some(&holder) = reached.get_index(next) {
            if reached.contains(&node) || self.is_exhausted() {
                return true;
            }
            reached.extend(self.graph.node(holder).owner.filter(|owner| leading.contains(owner)));
            for (span, held) in &self.graph.node(holder).cells {
                if held.nodes().any(|held| leading.contains(&held)) && !self.is_dead_field(holder, *span, &leading, gap)
                {
                    reached.extend(held.nodes().filter(|held| leading.contains(held)));
                }
            }
            next += 1;
        }
        false
    }

    /// The instruction that makes the node's object, if only the latest one is ever in use.
    fn sole_birth(&self, node: NodeId) -> Option<Value> {
        let birth = match self.graph.node(node).origin {
            Origin::Variable(variable) => return Some(variable).filter(|&variable| !self.flow.repeats(variable)),
            Origin::Site(call) => *call,
            _ => return None,
        };
        let known = self.single.borrow().get(&node).copied();
        let is_single = known.unwrap_or_else(|| {
            // This also bounds the recursion through holders of holders.
            let pending = self.single.borrow().values().filter(|&&single| !single).count();
            self.single.borrow_mut().insert(node, false);
            let dies = || {
                pending < MOST_PENDING_HOLDERS
                    && self.flow.point(birth).is_some_and(|at| !self.survives(node, at.gap_before()))
            };
            let is_single = !self.flow.repeats(birth) || dies();
            self.single.borrow_mut().insert(node, is_single);
            is_single
        });
        is_single.then_some(birth)
    }

    fn access(&self, at: Value, holder: NodeId, field: Span, reaching: &Nodes, leading: &Nodes) -> Access {
        let graph = self.graph;
        let mut access = Access { reads: false, fills: false, replaces: false };
        let place = |pointer: Value, span: Span| {
            graph.sole_target(pointer).filter(|target| target.0 == holder).map(|target| span.from(target.1))
        };
        let touches = |var, span: Span| {
            graph.targets(var).iter().any(|&(node, offset)| node == holder && span.from(offset).overlaps(field))
        };
        let Some(call) = at.as_call() else {
            for step in &graph.steps[self.steps_at.get(&at).cloned().unwrap_or_default()] {
                match step.op {
                    Op::Load { address, span, .. }
                    | Op::Expose { address, span }
                    | Op::ReadNumber { address, span } => access.reads |= touches(address, span),
                    Op::Store { address, span, value, .. } if touches(address, span) => {
                        access.fills |= graph.targets(value).nodes().any(|node| leading.contains(&node));
                        access.replaces |= place(at.operand(1), span).is_some_and(|span| span.covers(field));
                    }
                    _ => {}
                }
            }
            return access;
        };
        if is_lifetime_marker(at) {
            access.replaces = call.arguments().any(|argument| Origin::Variable(argument) == graph.node(holder).origin);
        } else if let Some(transfer) = transfer(call) {
            let span = transfer.bytes.as_integer().map_or(Span::REST, |bytes| Span::new(0, bytes));
            let touched = |pointer| graph.values.get(&pointer).is_some_and(|vars| touches(vars.first, span));
            access.reads = transfer.from.is_some_and(touched);
            access.fills = touched(transfer.to) && transfer.from.is_some_and(|from| !from.is_constant());
            access.replaces = place(transfer.to, span).is_some_and(|span| span.covers(field));
        } else {
            for (argument, index) in
                call.arguments().zip(0..).filter(|(it, _)| graph.nodes_of(*it).any(|node| reaching.contains(&node)))
            {
                // A callee does not read what the place of its result held before.
                let is_result = call.has_attribute(Place::Parameter(index), "sret")
                    && Origin::Variable(argument) == graph.node(holder).origin;
                let whole =
                    is_result && call.result_place_type(index) == Some(argument.allocated_type()) && !call.is_invoke();
                (access.reads, access.fills, access.replaces) = (access.reads | !whole, true, access.replaces | whole);
            }
        }
        access
    }

    /// Whether the field, at `gap`, either leads to none of `leading` or is overwritten before it is read.
    fn is_dead_field(&self, holder: NodeId, field: Span, leading: &Nodes, gap: Point) -> bool {
        let Some(birth) = self.sole_birth(holder) else { return false };
        let reaching = self.leading_to(holder);
        let mut accesses: FxHashMap<usize, Vec<(u32, Access)>> = FxHashMap::default();
        let users = self
            .pointers_to(&reaching)
            .flat_map(Value::users)
            .map(|at| (at, self.access(at, holder, field, &reaching, leading)));
        for (at, access) in users.chain([(birth, Access { reads: false, fills: false, replaces: true })]) {
            if let Some(point) = self.flow.point(at) {
                accesses.entry(point.bb).or_default().push((point.step, access));
            }
            self.spend(1);
        }
        accesses.values_mut().for_each(|all| all.sort_by_key(|entry| entry.0));
        !self.finds(&accesses, gap, true, |access| access.reads)
            || !self.finds(&accesses, gap, false, |access| access.fills)
    }

    /// Whether a path from `gap`, or to it, meets a `wanted` access with no replacement in between.
    fn finds(
        &self,
        accesses: &FxHashMap<usize, Vec<(u32, Access)>>,
        gap: Point,
        forwards: bool,
        wanted: fn(&Access) -> bool,
    ) -> bool {
        let (mut pending, mut seen) = (vec![(gap.bb, Some(gap.step))], FxHashSet::default());
        while let Some((bb, from)) = pending.pop() {
            self.spend(1);
            let ahead = |step: u32| from.is_none_or(|from| (step > from) == forwards);
            let mut decisive = (accesses.get(&bb).into_iter().flatten())
                .filter(|(step, access)| ahead(*step) && (wanted(access) || access.replaces));
            match if forwards { decisive.next() } else { decisive.next_back() } {
                Some((_, access)) if wanted(access) => return true,
                Some(_) => {}
                None => {
                    let next = if forwards { &self.flow.successors[bb] } else { &self.flow.predecessors[bb] };
                    pending.extend(next.iter().filter(|&&next| seen.insert(next)).map(|&next| (next, None)));
                }
            }
        }
        false
    }
}
