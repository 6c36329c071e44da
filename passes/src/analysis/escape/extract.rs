//! Condenses a function's graph into its summary.

use super::explain::Trail;
use super::graph::{Cause, Graph, Origin};
use super::places::{NodeId, Offset, Span, Targets};
use super::steps::{FIRST_FREE, Indirect, NULL, Op, Shape, UNKNOWN, Var};
use super::summary::{Known, Summary};
use crate::limits::escape::MOST_SUMMARY_FIELDS;
use indexmap::IndexMap;
use std::rc::Rc;

/// How a summary speaks of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Unknown,
    /// Kept apart, so that reading the numbers in an array does not expose the pointers to it.
    Fresh {
        holds_fresh: bool,
    },
    Buffers,
    Node(NodeId),
}

struct Extraction<'a> {
    graph: &'a Graph,
    explains: bool,
    summary: Summary,
    trails: Vec<Option<Trail>>,
    vars: IndexMap<NodeId, Var>,
    loaded: IndexMap<(Var, Span), Var>,
}

/// Nodes are named in the order in which effects need them, so equal graphs give equal summaries.
pub(super) fn summarize(graph: &Graph, explains: bool) -> Known {
    let mut out = Extraction {
        graph,
        explains,
        summary: Summary::empty(Shape::of(graph.function)),
        trails: Vec::new(),
        vars: IndexMap::new(),
        loaded: IndexMap::new(),
    };
    for (&result, to) in graph.results.iter().zip(FIRST_FREE + out.summary.shape.parameters..) {
        for (subject, shift, node) in out.subjects(graph.targets(result)) {
            let trail = out.trail(|graph| graph.explain_return(node));
            let from = out.var(subject);
            out.add(Op::Copy { to, from, shift }, trail);
        }
    }
    for id in 1..graph.nodes.len() as NodeId {
        out.effects_on(id);
    }
    for (number, step) in graph.steps.iter().enumerate() {
        if let Op::Indirect(call) = &step.op
            && call.defers
        {
            out.deferred_call(call, number);
        }
    }
    let (calls_outside, collects) =
        (graph.reach.values().any(|it| it.outside), graph.reach.values().any(|it| it.collector));
    let summary = Summary { calls_outside, collects, ..out.summary };
    let matters = |node: NodeId| graph.node(node).escape.is_none();
    let relevant = graph
        .summarized
        .iter()
        .filter(|(call, _)| call.arguments().chain([**call]).any(|value| graph.nodes_of(value).any(matters)));
    let callees = relevant.map(|entry| entry.1).chain(graph.resolved.iter().copied());
    let rests_on = callees.collect::<indexmap::IndexSet<_>>().into_iter().collect();
    Known { summary, trails: out.trails, rests_on, readdressed: graph.readdressed.clone() }
}

impl Extraction<'_> {
    fn trail(&self, explain: impl FnOnce(&Graph) -> Trail) -> Option<Trail> {
        self.explains.then(|| explain(self.graph))
    }

    fn add(&mut self, op: Op, trail: Option<Trail>) {
        if !self.summary.effects.contains(&op) {
            self.summary.effects.push(op);
            self.trails.extend(self.explains.then_some(trail));
        }
    }

    fn subject(&self, id: NodeId) -> Subject {
        let node = self.graph.node(id);
        match () {
            _ if node.escape.is_some() => Subject::Unknown,
            _ if matches!(node.origin, Origin::AppenderBuffers(_)) => Subject::Buffers,
            _ if node.is_local() => {
                let mut held = node.cells.iter().flat_map(|(_, held)| held.nodes()).map(|held| self.graph.node(held));
                Subject::Fresh { holds_fresh: held.any(|held| held.is_local() && held.escape.is_none()) }
            }
            _ => Subject::Node(id),
        }
    }

    fn subjects(&self, targets: &Targets) -> Vec<(Subject, Offset, NodeId)> {
        let mut all: Vec<_> = targets.iter().map(|&(node, offset)| (self.subject(node), offset, node)).collect();
        all.iter_mut().filter(|entry| entry.0 == Subject::Unknown).for_each(|entry| entry.1 = Offset::ZERO);
        all
    }

    fn var(&mut self, subject: Subject) -> Var {
        let id = match subject {
            Subject::Unknown => return UNKNOWN,
            Subject::Fresh { holds_fresh } => {
                self.summary.leaves_fresh = true;
                return self.summary.fresh() + u32::from(holds_fresh);
            }
            Subject::Buffers => {
                self.summary.leaves_buffers = true;
                return self.summary.buffers();
            }
            Subject::Node(id) => id,
        };
        if let Some(&known) = self.vars.get(&id) {
            return known;
        }
        let var = match self.graph.node(id).origin {
            Origin::Parameter(leaf) => FIRST_FREE + leaf,
            Origin::Behind(parent, span) => {
                // The many fresh nodes are one subject, and so is what lies behind them.
                let address = self.var(self.subject(parent));
                let to = *self.loaded.entry((address, span)).or_insert_with(|| self.summary.temporary());
                self.add(Op::Load { to, address, span }, None);
                if self.graph.node(id).behind.contains(&(span, id)) {
                    self.add(Op::Load { to, address: to, span }, None);
                }
                to
            }
            Origin::Constant(global) => {
                let to = self.summary.temporary();
                self.add(Op::Constant { to, symbol: global.name().into() }, None);
                to
            }
            _ => UNKNOWN,
        };
        self.vars.insert(id, var);
        var
    }

    fn effects_on(&mut self, id: NodeId) {
        let node = self.graph.node(id);
        if node.escape.is_some() {
            let op = match node.origin {
                Origin::Parameter(leaf) => Op::Escape { value: FIRST_FREE + leaf },
                Origin::Behind(parent, span) if self.subject(parent) != Subject::Unknown => {
                    Op::Expose { address: self.var(self.subject(parent)), span }
                }
                _ => return,
            };
            return self.add(op, self.trail(|graph| graph.explain_escape(id)));
        }
        if node.is_confined() {
            return;
        }
        if node.compared && node.is_callers() {
            let var = self.var(self.subject(id));
            self.add(Op::Compare { left: var, right: var, ordered: node.ordered }, None);
        }
        for &(span, step) in &node.exposed {
            let address = self.var(self.subject(id));
            let op = match self.graph.steps[step].op {
                Op::ReadNumber { .. } => Op::ReadNumber { address, span },
                _ => Op::Expose { address, span },
            };
            self.add(op, self.trail(|graph| graph.explain(id, Cause::Step(step))));
        }
        let is_plain = |targets: &Targets| targets.nodes().all(|held| self.subject(held) == Subject::Unknown);
        let merged = node.cells.iter().filter(|(_, targets)| is_plain(targets)).count() > MOST_SUMMARY_FIELDS;
        let cells: Vec<_> = node
            .cells
            .iter()
            .map(|(span, held)| (if merged && is_plain(held) { Span::ALL } else { *span }, held))
            .collect();
        for (span, held) in cells {
            let address = self.var(self.subject(id));
            if held.is_empty() {
                self.add(Op::Store { address, span, value: NULL, shift: Offset::ZERO }, None);
            }
            for (subject, shift, held) in self.subjects(held) {
                let trail = self.trail(|graph| graph.explain_store(held, id)).filter(|_| subject != Subject::Unknown);
                let value = self.var(subject);
                self.add(Op::Store { address, span, value, shift }, trail);
            }
        }
    }

    /// An indirect call whose target the caller supplies.
    fn deferred_call(&mut self, call: &Indirect, step: usize) {
        let graph = self.graph;
        for target in graph.targets(call.target).nodes().filter(|&target| graph.node(target).is_callers()) {
            if self.subject(target) == Subject::Unknown {
                continue;
            }
            let arguments = call.arguments.iter().map(|&argument| self.gather(graph.targets(argument))).collect();
            let target = self.var(self.subject(target));
            let deferred = Indirect { target, arguments, results: None, depth: 0, ..call.clone() };
            self.add(Op::Indirect(Rc::new(deferred)), self.trail(|graph| graph.explain(0, Cause::Step(step))));
        }
    }

    /// A variable with these targets. Equal sets share one, or recursion would add variables without end.
    fn gather(&mut self, targets: &Targets) -> Var {
        let mut parts: Vec<_> =
            self.subjects(targets).into_iter().map(|(subject, shift, _)| (self.var(subject), shift)).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => return NULL,
            [(only, Offset::ZERO)] => return only,
            _ => {}
        }
        let sources = |var| {
            self.summary.effects.iter().filter_map(move |op| match *op {
                Op::Copy { to, from, shift } if to == var => Some((from, shift)),
                _ => None,
            })
        };
        let mut temporaries = self.summary.buffers() + 1..=self.summary.buffers() + self.summary.temporaries;
        temporaries.find(|&var| sources(var).eq(parts.iter().copied())).unwrap_or_else(|| {
            let to = self.summary.temporary();
            parts.into_iter().for_each(|(from, shift)| self.add(Op::Copy { to, from, shift }, None));
            to
        })
    }
}
