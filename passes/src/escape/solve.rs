//! Applies a function's steps until nothing changes.

use super::graph::{Cause, Graph, Node, OUTSIDE, Origin};
use super::places::{NodeId, Offset, Span, Targets};
use super::steps::{FIRST_FREE, Indirect, Op, Var, leaves};
use super::{Analysis, Mode, function_behind};
use llvm::Value;
use rustc_hash::FxHashSet;

/// What lies more loads than this behind a parameter escapes.
pub const DEEPEST: u32 = 3;
/// Further fields of a shared node are not followed.
const MOST_FIELDS: usize = 24;
const MOST_SHARED_NODES: usize = 512;
const DEEPEST_INDIRECTION: u32 = 3;

/// The work budget is spent.
pub struct Exhausted;

pub(super) struct Solver<'a> {
    analysis: &'a Analysis<'a>,
    mode: Mode,
    pub graph: Graph,
    fuel: u64,
    changed: bool,
    shared_nodes: usize,
    /// Pairs of an indirect call's step and a target that it has been given.
    followed: FxHashSet<(usize, NodeId)>,
}

impl Graph {
    /// Whether every load that led to the node was of this field. The node then stands for the rest of the list too.
    fn is_deep_in_list(&self, id: NodeId, link: Span) -> bool {
        let parent = |&id: &NodeId| match self.node(id).origin {
            Origin::Behind(parent, span) if span == link => Some(parent),
            _ => None,
        };
        std::iter::successors(Some(id), parent).count() >= DEEPEST as usize
    }

    /// The targets of a part of a constant. Only functions and tables that may lead to them are worth a node.
    pub(super) fn read_constant(&mut self, whole: Value, span: Span) -> Targets {
        let module = self.function.module();
        let at = span.offset.exact().filter(|_| u64::from(span.size) == module.pointer_bytes());
        let Some(part) = at.and_then(|at| module.read_constant(whole, at, module.pointer())) else {
            return if whole.is_zero() { Targets::default() } else { Targets::of(OUTSIDE) };
        };
        let mut targets = Targets::default();
        if !part.is_zero() && !part.is_undefined() {
            let (global, offset) = module.split_address(part);
            let node = if super::may_lead_to_function(global) { self.constant_node(global) } else { OUTSIDE };
            targets.add(node, Offset::new(offset, 0));
        }
        targets
    }
}

/// Every copy of an interface's thunk, such as `_DThn16_3foo`, only adjusts `this` and does what `_D3foo` does.
fn is_exact_thunk(thunk: llvm::Function) -> bool {
    let method =
        thunk.name().strip_prefix("_DThn").and_then(|rest| rest.split_once('_')).map(|(_, rest)| format!("_D{rest}"));
    method.and_then(|name| thunk.module().function(&name)).is_some_and(|method| method.is_exact())
}

impl<'a> Solver<'a> {
    pub fn new(analysis: &'a Analysis<'a>, graph: Graph, mode: Mode) -> Self {
        Self {
            analysis,
            mode,
            graph,
            fuel: analysis.work_budget,
            changed: false,
            shared_nodes: 0,
            followed: FxHashSet::default(),
        }
    }

    pub fn solve(&mut self) -> Result<(), Exhausted> {
        self.converge()?;
        self.graph.nodes.iter_mut().for_each(|node| node.returned = None);
        for step in 0..self.graph.steps.len() {
            match self.graph.steps[step].op {
                Op::Copy { to, from, .. } if self.graph.results.contains(&to) => {
                    self.mark_all(from, Cause::Step(step), |node| &mut node.returned);
                }
                Op::Compare { left, right } => self.note_comparison(left, right),
                _ => {}
            }
        }
        Ok(())
    }

    fn converge(&mut self) -> Result<(), Exhausted> {
        loop {
            self.changed = false;
            let mut step = 0;
            while step < self.graph.steps.len() {
                self.apply(step);
                self.fuel = self.fuel.checked_sub(1).ok_or(Exhausted)?;
                step += 1;
            }
            if !self.changed {
                return Ok(());
            }
        }
    }

    fn note_comparison(&mut self, left: Var, right: Var) {
        for node in self.graph.targets(left).nodes().chain(self.graph.targets(right).nodes()).collect::<Vec<_>>() {
            self.graph.node_mut(node).compared = true;
        }
    }

    /// Sets a mark on a node and on all that it holds. Constants cannot dangle, so they need none.
    fn mark(&mut self, node: NodeId, cause: Cause, field: impl Fn(&mut Node) -> &mut Option<Cause>) {
        let (mut next, mut pending) = (Some((node, cause)), Vec::new());
        while let Some((id, cause)) = next {
            let node = self.graph.node_mut(id);
            if id != OUTSIDE && !matches!(node.origin, Origin::Constant(_)) && field(node).is_none() {
                *field(node) = Some(cause);
                self.changed = true;
                pending.extend(
                    node.held().chain(node.behind.iter().map(|entry| entry.1)).map(|held| (held, Cause::Holder(id))),
                );
            }
            next = pending.pop();
        }
    }

    fn mark_all(&mut self, var: Var, cause: Cause, field: impl Fn(&mut Node) -> &mut Option<Cause> + Copy) {
        for index in 0..self.graph.targets(var).len() {
            self.mark(self.graph.targets(var)[index].0, cause, field);
        }
    }

    pub fn escape(&mut self, node: NodeId, cause: Cause) {
        self.mark(node, cause, |node| &mut node.escape);
    }

    fn escape_all(&mut self, var: Var, cause: Cause) {
        self.mark_all(var, cause, |node| &mut node.escape);
    }

    fn include(&mut self, var: Var, targets: &Targets, shift: Offset) {
        debug_assert!(var >= FIRST_FREE);
        self.fuel = self.fuel.saturating_sub(targets.len() as u64 / 4);
        self.changed |= self.graph.points_to[var as usize].add_all(targets, shift);
    }

    fn apply(&mut self, step: usize) {
        let targets = |solver: &Self, var| solver.graph.targets(var).clone();
        match self.graph.steps[step].op {
            Op::Copy { to, from, shift } => self.include(to, &targets(self, from), shift),
            Op::Constant { to, global, shift } => {
                let node = self.graph.constant_node(global);
                self.include(to, &Targets::of(node), shift);
            }
            Op::Load { to, address, span } => {
                for &(node, offset) in targets(self, address).iter() {
                    let loaded = self.load(node, span.from(offset), step);
                    self.include(to, &loaded, Offset::ZERO);
                }
            }
            Op::Store { address, span, value, shift } => {
                for &(node, offset) in targets(self, address).iter() {
                    self.store(node, span.from(offset), value, shift, step);
                }
            }
            Op::Expose { address, span } => {
                for &(node, offset) in targets(self, address).iter() {
                    self.expose(node, span.from(offset), step);
                }
            }
            Op::Escape { value } => self.escape_all(value, Cause::Step(step)),
            Op::Compare { .. } => {}
            Op::Indirect(ref call) => self.call(&call.clone(), step),
        }
    }

    fn load(&mut self, id: NodeId, span: Span, step: usize) -> Targets {
        let node = self.graph.node(id);
        if let Origin::Constant(global) = node.origin {
            return global.initializer().map_or(Targets::of(OUTSIDE), |whole| self.graph.read_constant(whole, span));
        }
        if node.escape.is_some() {
            return Targets::of(OUTSIDE);
        }
        let mut loaded = Targets::default();
        self.fuel = self.fuel.saturating_sub(node.cells.len() as u64 / 4);
        for (_, held) in node.cells.iter().filter(|(cell, _)| cell.overlaps(span)) {
            loaded.add_all(held, Offset::ZERO);
        }
        if node.shared.is_some() {
            let known = node.behind.iter().find(|(field, _)| *field == span).map(|entry| entry.1);
            let has_room =
                node.depth < DEEPEST && node.behind.len() < MOST_FIELDS && self.shared_nodes < MOST_SHARED_NODES;
            let behind = known.unwrap_or_else(|| {
                if !has_room && self.graph.is_deep_in_list(id, span) {
                    self.graph.node_mut(id).behind.push((span, id));
                    return id;
                }
                if !has_room {
                    self.expose(id, span, step);
                    return OUTSIDE;
                }
                let behind = self.graph.add_node(Origin::Behind(id, span));
                self.graph.node_mut(id).behind.push((span, behind));
                self.shared_nodes += 1;
                behind
            });
            loaded.add(behind, Offset::ZERO);
        }
        loaded
    }

    fn store(&mut self, id: NodeId, span: Span, value: Var, shift: Offset, step: usize) {
        let node = &mut self.graph.nodes[id as usize];
        if node.escape.is_some() || matches!(node.origin, Origin::Constant(_)) {
            let cause = if id == OUTSIDE || node.escape.is_none() { Cause::Step(step) } else { Cause::Holder(id) };
            return self.escape_all(value, cause);
        }
        self.fuel = self.fuel.saturating_sub(node.cells.len() as u64 / 8);
        let cell = node.cells.iter().position(|(cell, _)| *cell == span).unwrap_or_else(|| {
            node.cells.push((span, Targets::default()));
            node.cells.len() - 1
        });
        if !node.cells[cell].1.add_all(&self.graph.points_to[value as usize], shift) {
            return;
        }
        self.changed = true;
        let exposure = node.exposed.iter().find(|(exposed, _)| exposed.overlaps(span)).map(|entry| entry.1);
        if node.shared.is_some() {
            self.mark_all(value, Cause::Holder(id), |node| &mut node.shared);
        }
        if let Some(exposure) = exposure {
            self.escape_all(value, Cause::Exposed(id, exposure));
        }
    }

    fn expose(&mut self, id: NodeId, span: Span, step: usize) {
        let node = self.graph.node_mut(id);
        let known = node.exposed.iter().any(|&(exposed, _)| exposed == span || exposed == Span::ALL);
        if known || node.escape.is_some() || matches!(node.origin, Origin::Constant(_)) {
            return;
        }
        let span = if node.exposed.len() < MOST_FIELDS { span } else { Span::ALL };
        node.exposed.push((span, step));
        let held = node.cells.iter().filter(|(cell, _)| cell.overlaps(span)).flat_map(|(_, held)| held.nodes());
        for held in held.collect::<Vec<_>>() {
            self.escape(held, Cause::Exposed(id, step));
        }
    }

    fn call(&mut self, call: &Indirect, step: usize) {
        let cause = Cause::Step(step);
        for &(target, offset) in self.graph.targets(call.target).clone().iter() {
            let node = self.graph.node(target);
            if node.is_callers() && node.escape.is_none() && call.defers {
                // The caller knows the target, and will find out what it does.
                call.arguments.iter().for_each(|&argument| self.mark_all(argument, cause, |node| &mut node.shared));
            } else if (offset == Offset::ZERO && self.follow(call, step, target))
                || self.follow_closed(call, step, target)
            {
                continue;
            } else {
                call.arguments.iter().for_each(|&argument| self.escape_all(argument, cause));
            }
            if let Some(results) = call.results {
                let count = leaves(self.graph.function.module(), call.signature.result()).len() as u32;
                (results.first..results.first + count)
                    .for_each(|var| self.include(var, &Targets::of(OUTSIDE), Offset::ZERO));
            }
        }
    }

    /// Follows each function that an unknown target can be.
    fn follow_closed(&mut self, call: &Indirect, step: usize, unknown: NodeId) -> bool {
        let is_unknown = !matches!(self.graph.node(unknown).origin, Origin::Constant(_));
        call.closed.as_ref().filter(|_| is_unknown).is_some_and(|targets| {
            targets.iter().all(|&target| {
                let target = self.graph.constant_node(*target);
                self.follow(call, step, target)
            })
        })
    }

    /// Adds the steps of a known target, if its body is the one that will run.
    fn follow(&mut self, call: &Indirect, step: usize, target: NodeId) -> bool {
        if self.followed.contains(&(step, target)) {
            return true;
        }
        let Origin::Constant(global) = self.graph.node(target).origin else { return false };
        let Some(function) = function_behind(global).filter(|it| it.signature() == call.signature) else {
            return false;
        };
        let will_be_direct = self.mode == Mode::Hopeful && call.results.is_some();
        let trusted = global.is_exact()
            || is_exact_thunk(function)
            || will_be_direct
            || (global == *function && self.analysis.readdress(function));
        let Some(summary) = self.analysis.summary(function).filter(|_| trusted && call.depth < DEEPEST_INDIRECTION)
        else {
            return false;
        };
        self.graph.instantiate(summary, &call.arguments, call.results, self.graph.steps[step].at, call.depth + 1);
        self.graph.resolved.insert(function);
        self.followed.insert((step, target));
        self.changed = true;
        true
    }
}
