//! Escape analysis: a points-to graph for each function, and summaries of them from callees to callers.
//!
//! Two invariants make it sound:
//! 1. Whatever object a value or a field can point to when the program runs is one of its targets in the graph.
//!    An object that has escaped may instead be covered by the node `OUTSIDE`.
//! 2. Whatever an escaped node holds has escaped, and whatever a shared node holds is shared.
//!
//! `lower` and `calls` turn instructions into `steps`, `solve` applies them to the `graph`, `summary` condenses it
//! for callers, and `explain` reads reasons off it. `liveness` adds the order of the code.

mod calls;
mod explain;
mod graph;
mod liveness;
mod lower;
mod order;
mod places;
pub mod recorded;
mod solve;
mod steps;
mod summary;

pub use explain::{Action, Hop, Trail};
pub use graph::{Graph, Origin};
pub use liveness::Liveness;
pub use order::{Group, bottom_up};
pub use places::{NodeId, Offset};
pub use steps::{Op, leaf_at, leaves};
pub use summary::{Summary, Treatment};

use crate::context::{Context, is_open};
use crate::runtime::classes::Hierarchy;
use crate::runtime::outside::World;
use crate::runtime::{Hook, Primitive, Runtime, Template};
use graph::Cause;
use llvm::{Call, Function, Linkage, Place, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use solve::Solver;

/// A longer summary is made shallower.
const LONGEST_SUMMARY: usize = 96;
/// A recursive function whose summary has not settled after so many tries gets none.
const MOST_TRIES: u32 = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Sound,
    /// Assumes that the function's own indirect calls will be made direct. Only for finding their targets.
    Hopeful,
    /// Sound, and follows each literal of an associative array as three sites.
    Tables,
}

pub struct Analysis<'a> {
    pub runtime: &'a Runtime<'a>,
    work_budget: u64,
    explains: bool,
    trusts_nocapture: bool,
    summaries: FxHashMap<Function, Summary>,
    pub hierarchy: Hierarchy,
    /// The members of the group at hand.
    group: FxHashSet<Function>,
    /// How often the function at hand has been tried.
    tries: u32,
    readdressed: std::cell::RefCell<FxHashSet<Function>>,
}

/// The function that a constant is, or that it is an alias of.
pub fn function_behind(global: Value) -> Option<Function> {
    global.aliasee().filter(|_| !global.is_interposable()).unwrap_or(global).as_function()
}

fn may_lead_to_function(global: Value) -> bool {
    let is_table = |whole: Value| match whole.ty().kind() {
        TypeKind::Array => whole.member(0).is_some_and(|first| first.ty().is_pointer()),
        kind => kind == TypeKind::Struct,
    };
    function_behind(global).is_some() || (global.is_constant_global() && global.initializer().is_some_and(is_table))
}

/// Whether the body says what a call does, if need be after `pin` has made it ours.
pub fn can_rely_on(function: Function) -> bool {
    has_visible_body(function) && (function.is_exact() || crate::ir::can_copy(function))
}

/// The part of [`can_rely_on`] that is quick to ask.
pub fn has_visible_body(function: Function) -> bool {
    is_open(function)
        && !function.is_interposable()
        && matches!(function.linkage(), Linkage::External | Linkage::Local | Linkage::OneDefinition)
        && !function.signature().is_variadic()
}

/// The number, among the leaves of all arguments, of the one at `path` in an argument.
fn argument_leaf(call: Call, index: u32, path: &[u32]) -> Option<u32> {
    let module = call.block().function().module();
    let before: usize = call.arguments().take(index as usize).map(|argument| leaves(module, argument.ty()).len()).sum();
    leaf_at(module, call.operand(index).ty(), path).map(|leaf| leaf + before as u32)
}

impl<'a> Analysis<'a> {
    pub fn new(context: &'a Context<'a>, explains: bool) -> Self {
        let (runtime, work_budget) = (&context.runtime, context.options.work_budget);
        Self {
            runtime,
            work_budget,
            explains,
            trusts_nocapture: runtime.ignores_foreign_free(),
            summaries: FxHashMap::default(),
            hierarchy: if context.world() == World::Closed {
                Hierarchy::of(context.module)
            } else {
                Hierarchy::default()
            },
            group: FxHashSet::default(),
            tries: 0,
            readdressed: Default::default(),
        }
    }

    pub fn summary(&self, function: Function) -> Option<&Summary> {
        self.summaries.get(&function)
    }

    /// A caller may know that its receiver is not of the class that keeps an argument. A recursion would defer without end.
    fn should_defer(&self, targets: &[Function]) -> bool {
        let may_keep = |&target: &Function| {
            let all = target.parameters().flat_map(|parameter| leaves(target.module(), parameter.ty()));
            let mut pointers = all.zip(0..).filter(|(leaf, _)| leaf.is_pointer);
            self.summary(target).is_none_or(|summary| pointers.any(|(_, leaf)| summary.lets_escape(leaf)))
        };
        !targets.iter().any(|target| self.group.contains(target)) && targets.iter().any(may_keep)
    }

    /// Whether `pin` may give the function a new address, which is then noted: no program could compare it with the
    /// address that another module has for it.
    fn readdress(&self, function: Function) -> bool {
        let name = function.name();
        let literal = ["__lambda", "__foreachbody", "__dgliteral", "__funcliteral"]
            .iter()
            .filter_map(|part| name.find(part))
            .min();
        let is_own = literal.is_some_and(|at| !name[..at].contains("__T"))
            && function.users().all(|user| !user.is_global_variable());
        let allowed = is_own || self.is_only_called(*function, &[]);
        if allowed {
            self.readdressed.borrow_mut().insert(function);
        }
        allowed
    }

    /// Whether the function pointer at `path` in `value` is called, here or by a callee, and nothing else.
    fn is_only_called(&self, value: Value, path: &[u32]) -> bool {
        value.users().all(|user| match user.as_call() {
            Some(call) if matches!(self.runtime.template(call), Some(Template::Decode { .. })) => path == [1],
            Some(call) => call.arguments().zip(0..).filter(|(argument, _)| *argument == value).all(|(_, index)| {
                let summary = call.callee().and_then(|callee| self.summary(callee));
                summary.zip(argument_leaf(call, index, path)).is_some_and(|(summary, leaf)| summary.only_calls(leaf))
            }),
            None => {
                path.is_empty()
                    && user.opcode() == llvm::Opcode::InsertValue
                    && self.is_only_called(user, user.indices())
            }
        })
    }

    pub fn readdressed(&self) -> FxHashSet<Function> {
        self.readdressed.borrow().clone()
    }

    /// Adds those of `functions` that have summaries to `all`, with every function that these rest on.
    pub fn close_over(&self, all: &mut indexmap::IndexSet<Function>, functions: impl IntoIterator<Item = Function>) {
        let mut pending: Vec<_> = functions.into_iter().collect();
        while let Some(function) = pending.pop() {
            // A primitive means the same whatever its body.
            let is_primitive = matches!(self.runtime.hook_of(function), Some(Hook::Primitive(_)));
            if let Some(summary) = self.summary(function).filter(|_| !is_primitive && all.insert(function)) {
                pending.extend(&summary.rests_on);
            }
        }
    }

    /// Whether LLVM's attributes say that the callee neither keeps nor frees an argument.
    fn promises_to_borrow(&self, call: Call, index: u32) -> bool {
        let has = |name| call.has_attribute(Place::Parameter(index), name);
        let is_d = call.target().name().starts_with("_D") || !call.target().is_constant();
        let cannot_free = || {
            self.trusts_nocapture
                || call.only_reads_argument(index)
                || has("nofree")
                || call.has_attribute(Place::Whole, "nofree")
        };
        // LDC says `noalias nocapture` of a struct that is passed by value, whatever the callee does with it.
        call.operand(index).ty().is_pointer()
            && (has("byval") || (call.does_not_capture(index) && !(is_d && has("noalias")) && cannot_free()))
    }

    /// Whether a call only reads and writes through the pointer at `path` in an argument.
    pub fn borrows(&self, call: Call, index: u32, path: &[u32]) -> bool {
        let Some(leaf) = argument_leaf(call, index, path) else { return false };
        match (self.runtime.hook(call), call.callee()) {
            _ if call.has_bundles() => false,
            // The callee gets a copy.
            _ if call.has_attribute(Place::Parameter(index), "byval") => true,
            (Some(Hook::Read | Hook::Template(Template::SliceCopy)), _) => true,
            (Some(Hook::Template(Template::Decode { .. }) | Hook::Primitive(Primitive::Spare(_))), _) => index == 0,
            (Some(Hook::Template(_)) | None, Some(callee)) => {
                match (self.summary(callee), recorded::borrowed_leaves(callee)) {
                    (Some(summary), _) => summary.treatment(leaf) == Treatment::Borrows,
                    (None, Some(borrowed)) => borrowed.has(leaf as usize),
                    (None, None) => self.promises_to_borrow(call, index),
                }
            }
            _ => false,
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

    fn graph_and_summary(&self, function: Function) -> Option<(Graph, Summary)> {
        let mut solver = self.solver(function, Mode::Sound)?;
        for depth in (0..=solve::DEEPEST).rev() {
            let visible = solver.graph.nodes.iter().filter(|node| node.escape.is_none() && !node.is_confined());
            // Fresh nodes, and those behind them, are summarised as a few.
            let is_merged = |node: &graph::Node| match node.origin {
                Origin::Behind(parent, _) => solver.graph.node(parent).is_local(),
                _ => node.is_local(),
            };
            let fields: usize =
                visible.filter(|node| !is_merged(node)).map(|node| node.cells.len().min(16) + node.exposed.len()).sum();
            if let Some(summary) =
                (fields <= 4 * LONGEST_SUMMARY).then(|| summary::summarize(&solver.graph, self.explains))
                && summary.effects.len() <= LONGEST_SUMMARY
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
        let summary = summary::summarize(&solver.graph, self.explains);
        Some((solver.graph, summary))
    }

    /// Summarises a group, and returns the graph of each member that the work budget allows.
    pub fn summarize(&mut self, group: &Group) -> Vec<Option<Graph>> {
        let members = &group.members;
        self.group = members.iter().copied().collect();
        let mut graphs: Vec<Option<Graph>> = members.iter().map(|_| None).collect();
        self.summaries.extend(
            members.iter().filter(|&&member| can_rely_on(member)).map(|&member| (member, Summary::empty(member))),
        );
        let mut tries = vec![0; members.len()];
        let mut pending: std::collections::VecDeque<usize> = (0..members.len()).collect();
        let mut is_pending = vec![true; members.len()];
        while let Some(index) = pending.pop_front() {
            let member = members[index];
            (is_pending[index], tries[index]) = (false, tries[index] + 1);
            self.tries = tries[index];
            let (graph, summary) = self.graph_and_summary(member).unzip();
            self.tries = 0;
            graphs[index] = graph;
            let Some(before) = self.summaries.remove(&member) else { continue };
            let settled = summary.as_ref().is_some_and(|summary| summary.same_effects(&before));
            self.summaries
                .extend(summary.filter(|_| settled || tries[index] < MOST_TRIES).map(|summary| (member, summary)));
            if settled {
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
