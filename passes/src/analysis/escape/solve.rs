//! Applies a function's steps until nothing changes.

use super::graph::{Cause, Graph, Node, OUTSIDE, Origin, Reach};
use super::places::{NodeId, Offset, Span, Targets};
use super::steps::{FIRST_FREE, Indirect, Op, Var};
use super::{Analysis, Mode};
use crate::analysis::call_graph::may_lead_to_function;
use crate::ir::function_behind;
use crate::limits::escape::{DEEPEST_INDIRECTION, DEEPEST_LOAD, MOST_SHARED_FIELDS, MOST_SHARED_NODES, SELDOM_SHARE};
use crate::runtime::d::names::{is_exact_thunk, runs_seldom};
use llvm::Value;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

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
    fn reads_element(&self, span: Span, step: usize) -> bool {
        span.offset.exact().is_none() && matches!(self.steps[step].op, Op::ReadNumber { .. })
    }

    /// Whether every load that led to the node was of this field. The node then stands for the rest of the list too.
    fn is_deep_in_list(&self, id: NodeId, link: Span) -> bool {
        let parent = |&id: &NodeId| match self.node(id).origin {
            Origin::Behind(parent, span) if span == link => Some(parent),
            _ => None,
        };
        std::iter::successors(Some(id), parent).count() >= DEEPEST_LOAD as usize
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
            let node = if may_lead_to_function(global) { self.constant_node(global) } else { OUTSIDE };
            targets.add(node, Offset::new(offset, 0));
        }
        targets
    }
}

impl<'a> Solver<'a> {
    pub fn new(analysis: &'a Analysis<'a>, graph: Graph, mode: Mode) -> Self {
        let fuel = analysis.work_budget / if runs_seldom(graph.function.name()) { SELDOM_SHARE } else { 1 };
        Self { analysis, mode, graph, fuel, changed: false, shared_nodes: 0, followed: FxHashSet::default() }
    }

    pub fn solve(&mut self) -> Result<(), Exhausted> {
        self.converge()?;
        self.graph.nodes.iter_mut().for_each(|node| node.returned = None);
        for step in 0..self.graph.steps.len() {
            match self.graph.steps[step].op {
                Op::Copy { to, from, .. } if self.graph.results.contains(&to) => {
                    self.mark_all(from, Cause::Step(step), |node| &mut node.returned);
                }
                Op::Compare { left, right, ordered } => self.note_comparison(left, right, ordered),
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

    fn note_comparison(&mut self, left: Var, right: Var, ordered: bool) {
        for node in self.graph.targets(left).nodes().chain(self.graph.targets(right).nodes()).collect::<Vec<_>>() {
            let node = self.graph.node_mut(node);
            (node.compared, node.ordered) = (true, node.ordered || ordered);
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
            Op::Expose { address, span } | Op::ReadNumber { address, span } => {
                for &(node, offset) in targets(self, address).iter() {
                    self.expose(node, span.from(offset), step);
                }
            }
            Op::Escape { value } => self.escape_all(value, Cause::Step(step)),
            Op::Constant { .. } | Op::Compare { .. } => {}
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
            let has_room = node.depth < DEEPEST_LOAD
                && node.behind.len() < MOST_SHARED_FIELDS
                && self.shared_nodes < MOST_SHARED_NODES;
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
        let exposures: SmallVec<[_; 2]> = node.exposed.iter().copied().filter(|it| it.0.overlaps(span)).collect();
        if node.shared.is_some() {
            self.mark_all(value, Cause::Holder(id), |node| &mut node.shared);
        }
        for exposure in exposures {
            self.graph.node(id).cells[cell].1.clone().iter().for_each(|&held| self.reveal(id, held, exposure));
        }
    }

    /// The node holds a pointer where the exposure reads.
    fn reveal(&mut self, id: NodeId, (held, offset): (NodeId, Offset), (span, step): (Span, usize)) {
        if held == id && offset != Offset::ZERO && self.graph.reads_element(span, step) {
            let node = self.graph.node_mut(id);
            (node.compared, node.ordered) = (true, true);
        } else {
            self.escape(held, Cause::Exposed(id, step));
        }
    }

    fn expose(&mut self, id: NodeId, span: Span, step: usize) {
        let (graph, node) = (&self.graph, self.graph.node(id));
        let is_element = graph.reads_element(span, step);
        let covers = |&(exposed, earlier): &(Span, usize)| {
            (exposed == span || exposed == Span::ALL) && (is_element || !graph.reads_element(exposed, earlier))
        };
        if node.exposed.iter().any(covers) || node.escape.is_some() || matches!(node.origin, Origin::Constant(_)) {
            return;
        }
        // A read of one field must not come to look like that of an element.
        let keeps_span = node.exposed.len() < MOST_SHARED_FIELDS || graph.reads_element(Span::ALL, step) != is_element;
        let span = if keeps_span { span } else { Span::ALL };
        let held = node.cells.iter().filter(|(cell, _)| cell.overlaps(span)).flat_map(|(_, held)| held.iter().copied());
        let held: Vec<_> = held.collect();
        self.graph.node_mut(id).exposed.push((span, step));
        held.into_iter().for_each(|held| self.reveal(id, held, (span, step)));
    }

    fn call(&mut self, call: &Indirect, step: usize) {
        let cause = Cause::Step(step);
        for &(target, offset) in self.graph.targets(call.target).clone().iter() {
            let (node, at) = (self.graph.node(target), self.graph.steps[step].at);
            if node.is_callers() && node.escape.is_none() && call.defers {
                self.analysis.note(&mut self.graph, at, Reach { callers_choice: true, ..Reach::default() });
                // The caller knows the target, and will find out what it does.
                call.arguments.iter().for_each(|&argument| self.mark_all(argument, cause, |node| &mut node.shared));
            } else if (offset == Offset::ZERO && self.follow(call, step, target))
                || self.follow_closed(call, step, target)
            {
                continue;
            } else {
                self.analysis.note_untrusted(&mut self.graph, at, target, call.results.is_some());
                call.arguments.iter().for_each(|&argument| self.escape_all(argument, cause));
            }
            if let Some(results) = call.results {
                (results.first..results.first + call.shape.results)
                    .for_each(|var| self.include(var, &Targets::of(OUTSIDE), Offset::ZERO));
            }
        }
    }

    /// Follows each function that an unknown target can be.
    fn follow_closed(&mut self, call: &Indirect, step: usize, unknown: NodeId) -> bool {
        let is_unknown = !matches!(self.graph.node(unknown).origin, Origin::Constant(_));
        call.closed.as_ref().filter(|_| is_unknown).and_then(|set| self.analysis.vtables.targets(set)).is_some_and(
            |targets| {
                targets.iter().all(|&target| {
                    let target = self.graph.constant_node(*target);
                    self.follow(call, step, target)
                })
            },
        )
    }

    /// Adds the steps of a known target, if its body is the one that will run.
    fn follow(&mut self, call: &Indirect, step: usize, target: NodeId) -> bool {
        if self.followed.contains(&(step, target)) {
            return true;
        }
        let Origin::Constant(global) = self.graph.node(target).origin else { return false };
        let (Some(function), at) = (function_behind(global), self.graph.steps[step].at) else { return false };

        let fits =
            |known: &std::rc::Rc<super::Known>| known.summary.shape == call.shape && call.depth < DEEPEST_INDIRECTION;
        let Some(known) = self.analysis.summary(function).filter(fits) else { return false };
        let will_be_direct = self.mode == Mode::Hopeful && call.results.is_some();
        if !(global.is_exact() || function.is_declaration() || is_exact_thunk(function) || will_be_direct) {
            if global != *function || !self.analysis.may_readdress(function) {
                return false;
            }
            self.graph.readdressed.push(function);
        }
        self.graph.instantiate(&known, &call.arguments, call.results, at, call.depth + 1);
        self.analysis.note_followed(&mut self.graph, at, function, &known.summary);
        self.graph.resolved.insert(function);
        self.followed.insert((step, target));
        self.changed = true;
        true
    }
}
