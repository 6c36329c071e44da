//! Escape analysis: a points-to graph for each function, and summaries of them from callees to callers.
//!
//! Two invariants make it sound:
//! 1. Whatever object a value or a field can point to when the program runs is one of its targets in the graph.
//!    An object that has escaped may instead be covered by the node `OUTSIDE`.
//! 2. Whatever an escaped node holds has escaped, and whatever a shared node holds is shared.
//!
//! # An example
//! ```d
//! struct Node { long value; Node* next; }
//! __gshared Node* kept;
//! void keepNext(Node* node) { kept = node.next; }
//! void main() { keepNext(new Node(1, new Node(2))); }
//! ```
//! `lower` and `calls` turn the instructions of `keepNext` into *steps* over variables:
//! ```text
//! next <- node[8]        a load
//! unknown[0] <- next     a store, through a pointer to OUTSIDE
//! ```
//! `solve` applies the steps until the *graph* stops changing. The load finds nothing that this function has stored, so
//! it gives a node for whatever the caller has put there. The store makes that node escape:
//! ```text
//! node -> Parameter(0) --[8]--> Behind(Parameter(0), 8), escaped
//! ```
//! `extract` keeps what a caller can see of that. The *summary* is one step: `p0[8] escapes`.
//!
//! In `main`, each `new` is a *site* with a node, and the call is replaced by the summary's steps:
//! ```text
//! outer[8] <- inner
//! outer[8] escapes       so: Site(outer) --[8]--> Site(inner), escaped
//! ```
//! Nothing outside `main` can reach the outer node: it is *confined*, and may get a slot. The inner one stays on the
//! heap, and `explain` reads its remark off the graph: stored in memory, passed to `keepNext`, stored in the global `kept`.

mod calls;
mod explain;
mod extract;
mod graph;
mod lower;
mod places;
mod reach;
mod solve;
mod steps;
mod summary;

pub use explain::{Action, Hop, Trail};
pub use graph::{Basis, Graph, Origin};
pub use places::{NodeId, Offset, Span};
pub use steps::{FIRST_FREE, Leaf, Op, Shape, Step, UNKNOWN, leaf_at, leaves};
pub use summary::{Known, Summary};

use super::call_graph::{CallGraph, Group};
use super::facts;
use super::vtables::Vtables;
use crate::ir::{can_rely_on, has_visible_body};
use crate::limits::escape::{DEEPEST_LOAD, LONGEST_SUMMARY, MOST_SUMMARY_FIELDS, MOST_TRIES};
use crate::runtime::d::names::is_own_literal;
use crate::runtime::{Hook, Passing, Runtime, Template};
use graph::Cause;
use indexmap::IndexSet;
use llvm::{Call, Function, Opcode, Place, Value};
use rustc_hash::FxHashMap;
use solve::Solver;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Sound,
    /// Assumes that the function's own indirect calls will be made direct. Only for finding their targets.
    Hopeful,
    /// Sound, and follows each literal of an associative array as three sites.
    Tables,
}

/// The result of the analysis, which the passes share for as long as only they change the module.
#[derive(Default)]
pub struct Summaries {
    known: RefCell<FxHashMap<Function, Rc<Known>>>,
    /// For each function that has been reached, the first member of its group.
    groups: RefCell<FxHashMap<Function, Function>>,
}

pub struct Analysis<'a> {
    pub runtime: &'a Runtime<'a>,
    pub vtables: Vtables,
    pub work_budget: u64,
    /// Whether trails are kept, for remarks.
    pub explains: bool,
    summaries: Rc<Summaries>,
    /// How often the function at hand has been tried.
    tries: Cell<u32>,
}

/// The number, among the leaves of all arguments, of the one at `path` in an argument.
fn argument_leaf(call: Call, index: u32, path: &[u32]) -> Option<u32> {
    let module = call.basic_block().function().module();
    let before: usize = call.arguments().take(index as usize).map(|argument| leaves(module, argument.ty()).len()).sum();
    leaf_at(module, call.operand(index).ty(), path).map(|leaf| leaf + before as u32)
}

impl<'a> Analysis<'a> {
    pub fn new(
        runtime: &'a Runtime<'a>,
        vtables: Vtables,
        summaries: Rc<Summaries>,
        work_budget: u64,
        explains: bool,
    ) -> Self {
        Self { runtime, vtables, work_budget, explains, summaries, tries: Cell::new(0) }
    }

    /// Of a function that has been analysed, or of one that another module has recorded.
    pub fn summary(&self, function: Function) -> Option<Rc<Known>> {
        let known = self.summaries.known.borrow().get(&function).cloned();
        known.or_else(|| {
            let known = Rc::new(Known { summary: facts::received(function)?, ..Known::default() });
            self.summaries.known.borrow_mut().insert(function, Rc::clone(&known));
            Some(known)
        })
    }

    /// Whether each may lead to the other, or they are the same.
    pub fn share_group(&self, first: Function, second: Function) -> bool {
        let groups = self.summaries.groups.borrow();
        first == second || groups.get(&first).is_some_and(|group| groups.get(&second) == Some(group))
    }

    /// A caller may know that its receiver is not of the class that keeps an argument. A recursion would defer without end.
    fn should_defer(&self, caller: Function, set: &Rc<str>) -> bool {
        let Some(targets) = self.vtables.targets(set) else { return true };
        let may_keep = |&target: &Function| {
            let all = target.parameters().flat_map(|parameter| leaves(target.module(), parameter.ty()));
            let mut pointers = all.zip(0..).filter(|(leaf, _)| leaf.is_pointer);
            self.summary(target).is_none_or(|known| pointers.any(|(_, leaf)| known.summary.lets_escape(leaf)))
        };
        !targets.iter().any(|&target| self.share_group(caller, target)) && targets.iter().any(may_keep)
    }

    /// Whether pinning may give the function a new address: no program could compare it with the one that another module has for it.
    fn may_readdress(&self, function: Function) -> bool {
        (is_own_literal(function.name()) && function.users().all(|user| !user.is_global_variable()))
            || self.is_only_called(*function, &[])
    }

    /// Whether the function pointer at `path` in `value` is called, here or by a callee, and nothing else.
    fn is_only_called(&self, value: Value, path: &[u32]) -> bool {
        value.users().all(|user| match user.as_call() {
            Some(call) if matches!(self.runtime.template(call), Some(Template::Decode { .. })) => path == [1],
            Some(call) => call.arguments().zip(0..).filter(|(argument, _)| *argument == value).all(|(_, index)| {
                let summary = call.callee().and_then(|callee| self.summary(callee));
                summary
                    .zip(argument_leaf(call, index, path))
                    .is_some_and(|(known, leaf)| known.summary.only_calls(leaf))
            }),
            None => {
                path.is_empty() && user.opcode() == Opcode::InsertValue && self.is_only_called(user, user.indices())
            }
        })
    }

    /// Adds those of `functions` whose bodies have summaries to `all`, with every function that these rest on.
    pub fn close_over(&self, all: &mut IndexSet<Function>, functions: impl IntoIterator<Item = Function>) {
        let mut pending: Vec<_> = functions.into_iter().collect();
        while let Some(function) = pending.pop() {
            // A primitive means the same whatever its body.
            let has_meaning =
                function.is_declaration() || matches!(self.runtime.hook_of(function), Some(Hook::Primitive(_)));
            if let Some(known) = self.summary(function).filter(|_| !has_meaning && all.insert(function)) {
                pending.extend(&known.rests_on);
            }
        }
    }

    /// Whether a call only reads and writes through the pointer at `path` in an argument, wherever that points to.
    pub fn borrows(&self, call: Call, index: u32, path: &[u32]) -> bool {
        let Some(leaf) = argument_leaf(call, index, path) else { return false };
        let by_body = matches!(self.runtime.hook(call), Some(Hook::Template(_)) | None)
            && !call.has_bundles()
            && !call.has_attribute(Place::Parameter(index), "byval");
        match call.callee().filter(|_| by_body).and_then(|callee| self.summary(callee)) {
            Some(known) => known.summary.borrows(leaf),
            None => matches!(self.runtime.passing(call, index), Passing::Read | Passing::ReadAndWritten),
        }
    }

    fn solver(&self, function: Function, mode: Mode) -> Option<Solver<'_>> {
        let mut solver = Solver::new(self, lower::lower(self, function, mode), mode);
        solver.solve().ok().map(|()| solver)
    }

    /// `None` if the work budget is spent.
    pub fn graph(&self, function: Function, mode: Mode) -> Option<Graph> {
        self.solver(function, mode).map(|solver| solver.graph)
    }

    fn graph_and_summary(&self, function: Function) -> Option<(Graph, Known)> {
        let mut solver = self.solver(function, Mode::Sound)?;
        for depth in (0..=DEEPEST_LOAD).rev() {
            let visible = solver.graph.nodes.iter().filter(|node| node.escape.is_none() && !node.is_confined());
            // Fresh nodes, and those behind them, are summarised as a few.
            let is_merged = |node: &graph::Node| match node.origin {
                Origin::Behind(parent, _) => solver.graph.node(parent).is_local(),
                _ => node.is_local(),
            };
            let fields: usize = visible
                .filter(|node| !is_merged(node))
                .map(|node| node.cells.len().min(MOST_SUMMARY_FIELDS) + node.exposed.len())
                .sum();
            if let Some(summary) =
                (fields <= 4 * LONGEST_SUMMARY).then(|| extract::summarize(&solver.graph, self.explains))
                && summary.summary.effects.len() <= LONGEST_SUMMARY
            {
                return Some((solver.graph, summary));
            }
            for id in 0..solver.graph.nodes.len() as NodeId {
                let node = solver.graph.node(id);
                if !node.is_confined() && (node.depth >= depth || (depth == 1 && !node.is_callers())) {
                    solver.escape(id, Cause::Depth);
                }
            }
            solver.solve().ok()?;
        }
        let summary = extract::summarize(&solver.graph, self.explains);
        Some((solver.graph, summary))
    }

    /// Summarises what `roots` lead to and has not been reached yet.
    pub fn reach(&self, roots: impl IntoIterator<Item = Function>) {
        let is_new = |function: Function| !self.summaries.groups.borrow().contains_key(&function);
        let call_graph = CallGraph::of(&self.vtables, roots.into_iter().filter(|&root| is_new(root)), |it| {
            is_new(it) && has_visible_body(it)
        });
        for group in &call_graph.groups {
            self.enter(group);
            self.summarize(group);
        }
    }

    /// Comes before anything else is asked about the group's members.
    pub fn enter(&self, group: &Group) {
        self.summaries.groups.borrow_mut().extend(group.members.iter().map(|&member| (member, group.members[0])));
    }

    /// Summarises a group, and returns the graph of each member that the work budget allows.
    pub fn summarize(&self, group: &Group) -> Vec<Option<Graph>> {
        let members = &group.members;

        let mut graphs: Vec<Option<Graph>> = members.iter().map(|_| None).collect();
        let empty =
            |member: Function| Rc::new(Known { summary: Summary::empty(Shape::of(member)), ..Known::default() });
        self.summaries
            .known
            .borrow_mut()
            .extend(members.iter().filter(|&&member| can_rely_on(member)).map(|&member| (member, empty(member))));
        let mut tries = vec![0; members.len()];
        let mut pending: std::collections::VecDeque<usize> = (0..members.len()).collect();
        let mut is_pending = vec![true; members.len()];
        while let Some(index) = pending.pop_front() {
            let member = members[index];
            (is_pending[index], tries[index]) = (false, tries[index] + 1);
            self.tries.set(tries[index]);
            let (graph, summary) = self.graph_and_summary(member).unzip();
            self.tries.set(0);
            graphs[index] = graph;
            let Some(before) = self.summaries.known.borrow_mut().remove(&member) else { continue };
            let is_stable = summary.as_ref().is_some_and(|known| known.summary == before.summary);
            let kept = summary.filter(|_| is_stable || tries[index] < MOST_TRIES);
            self.summaries.known.borrow_mut().extend(kept.map(|known| (member, Rc::new(known))));
            if is_stable {
                continue;
            }
            // A member may also have reached this one through a vtable or a callee's indirect call.
            let indirect = (0..members.len())
                .filter(|&other| graphs[other].as_ref().is_some_and(|graph| graph.resolved.contains(&member)));
            let indirect: Vec<_> =
                if member.users().all(|user| user.as_call().is_some_and(|call| call.calls_only(member))) {
                    Vec::new()
                } else {
                    indirect.collect()
                };
            for &dependent in group.dependents[index].iter().chain(&indirect) {
                if !std::mem::replace(&mut is_pending[dependent], true) {
                    pending.push_back(dependent);
                }
            }
        }
        graphs
    }
}
