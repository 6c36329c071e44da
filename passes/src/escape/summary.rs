//! What a function does with pointers, as its callers need to know it: steps over its parameters and results.

use super::explain::Trail;
use super::graph::{Cause, Graph, Origin};
use super::places::{NodeId, Offset, Span, Targets};
use super::steps::{FIRST_FREE, Indirect, NULL, Op, Results, Step, UNKNOWN, Var, leaves};
use indexmap::IndexMap;
use llvm::{Function, Value};
use std::rc::Rc;

/// More fields than this are summarised as one.
const MOST_FIELDS: usize = 16;

/// Its variables, from `FIRST_FREE` on: the leaves of the parameters, those of the result, two for the blocks that
/// the function makes and leaves behind, one for such spares, and temporaries.
#[derive(Default)]
pub struct Summary {
    parameters: u32,
    results: u32,
    temporaries: u32,
    pub effects: Vec<(Op, Option<Trail>)>,
    pub leaves_fresh: bool,
    pub leaves_spare: bool,
    /// The functions whose bodies it was derived from.
    pub rests_on: Vec<Function>,
}

/// What a callee does with one pointer that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// It only reads and writes through it.
    Borrows,
    Keeps,
}

impl Summary {
    /// Where the search for a recursive function's summary starts.
    pub(super) fn empty(function: Function) -> Summary {
        let count = |ty| leaves(function.module(), ty).len() as u32;
        let parameters = function.parameters().map(|parameter| count(parameter.ty())).sum();
        Summary { parameters, results: count(function.signature().result()), ..Summary::default() }
    }

    pub(super) fn same_effects(&self, other: &Summary) -> bool {
        self.effects.iter().map(|effect| &effect.0).eq(other.effects.iter().map(|effect| &effect.0))
    }

    fn fresh(&self) -> Var {
        FIRST_FREE + self.parameters + self.results
    }

    fn spare(&self) -> Var {
        self.fresh() + 2
    }

    fn temporary(&mut self) -> Var {
        self.temporaries += 1;
        self.spare() + self.temporaries
    }

    pub fn parameter_leaves(&self) -> u32 {
        self.parameters
    }

    pub fn treatment(&self, leaf: u32) -> Treatment {
        let var = FIRST_FREE + leaf;
        let keeps = |(op, _): &(Op, _)| match *op {
            Op::Copy { from: value, .. } | Op::Store { value, .. } | Op::Escape { value } => value == var,
            Op::Indirect(ref call) => call.target == var || call.arguments.contains(&var),
            _ => false,
        };
        if self.effects.iter().any(keeps) { Treatment::Keeps } else { Treatment::Borrows }
    }

    /// The leaf of the parameters that is an `Appender`, if its header and spare are all that the function leaves behind.
    pub fn sole_appender(&self) -> Option<u32> {
        let is_made = |var: Var| (self.fresh()..self.spare()).contains(&var);
        let mut holders = self.effects.iter().filter_map(|(op, _)| match *op {
            Op::Store { address: holder, value, .. } | Op::Copy { to: holder, from: value, .. } if is_made(value) => {
                Some(holder)
            }
            _ => None,
        });
        let holder = holders.next().filter(|_| self.leaves_spare && holders.next().is_none())?;
        holder.checked_sub(FIRST_FREE).filter(|&leaf| leaf < self.parameters)
    }

    pub fn lets_escape(&self, leaf: u32) -> bool {
        self.effects.iter().any(|(op, _)| *op == Op::Escape { value: FIRST_FREE + leaf })
    }

    /// Whether the function does nothing with a pointer but call it.
    pub fn only_calls(&self, leaf: u32) -> bool {
        let var = FIRST_FREE + leaf;
        self.effects.iter().all(|(op, _)| match op {
            Op::Indirect(call) => !call.arguments.contains(&var),
            _ => op.renamed(|other| if other == var { NULL } else { other }) == *op,
        })
    }

    /// The leaves of the parameters that the function, or a callee of it, calls.
    pub fn called_leaves(&self) -> impl Iterator<Item = u32> + '_ {
        let targets = self
            .effects
            .iter()
            .filter_map(|(op, _)| if let Op::Indirect(call) = op { Some(call.target) } else { None });
        targets.filter_map(|target| target.checked_sub(FIRST_FREE)).filter(|&leaf| leaf < self.parameters)
    }

    /// One line for each effect.
    pub fn describe(&self) -> Vec<String> {
        let name = |var: Var| match var.checked_sub(FIRST_FREE) {
            None => if var < NULL { "unknown" } else { "null" }.to_owned(),
            Some(leaf) if leaf < self.parameters => format!("p{leaf}"),
            Some(leaf) if var < self.fresh() => format!("result{}", leaf - self.parameters),
            _ if var == self.fresh() => "fresh".to_owned(),
            _ if var == self.fresh() + 1 => "fresh-holder".to_owned(),
            _ if var == self.spare() => "spare".to_owned(),
            _ => format!("t{}", var - self.spare()),
        };
        let line = |(op, _): &(Op, _)| match *op {
            Op::Copy { to, from, .. } => format!("{} <- {}", name(to), name(from)),
            Op::Constant { to, global, .. } => format!("{} <- @{}", name(to), global.name()),
            Op::Load { to, address, span } => format!("{} <- {}{span}", name(to), name(address)),
            Op::Store { address, span, value, .. } => format!("{}{span} <- {}", name(address), name(value)),
            Op::Expose { address, span } => format!("{}{span} escapes", name(address)),
            Op::Escape { value } => format!("{} escapes", name(value)),
            Op::Compare { left, .. } => format!("{} is compared", name(left)),
            Op::Indirect(ref call) => {
                let arguments: Vec<_> = call.arguments.iter().map(|&argument| name(argument)).collect();
                format!("calls {}({})", name(call.target), arguments.join(", "))
            }
        };
        self.effects.iter().map(line).collect()
    }
}

impl Graph {
    /// Nodes for what is made by a call that a callee makes. They are followed, though nothing can place them.
    fn unplaced_results(&mut self, summary: &Summary, at: Value) -> Results {
        let (call, first, fresh) = (at.as_call().expect("a call"), self.add_vars(summary.results), self.add_vars(3));
        let parts = [(summary.leaves_fresh, Origin::Fresh(call)); 2]
            .into_iter()
            .chain([(summary.leaves_spare, Origin::Spare(call))]);
        for (var, (_, origin)) in (fresh..).zip(parts).filter(|(_, (is_made, _))| *is_made) {
            self.points_to[var as usize] = Targets::of(self.add_node(origin));
        }
        Results { first, fresh, spare: fresh + 2 }
    }

    /// Adds the steps of a call. Without `results`, what the callee returns escapes.
    pub(super) fn instantiate(
        &mut self,
        summary: &Summary,
        arguments: &[Var],
        results: Option<Results>,
        at: Value,
        depth: u32,
    ) {
        let Results { first, fresh, spare } = results.unwrap_or_else(|| self.unplaced_results(summary, at));
        let temporaries = self.add_vars(summary.temporaries);
        let rename = |var: Var| match var.checked_sub(FIRST_FREE) {
            None => var,
            Some(leaf) if leaf < summary.parameters => arguments[leaf as usize],
            Some(leaf) if var < summary.fresh() => first + leaf - summary.parameters,
            _ if var < summary.spare() => fresh + var - summary.fresh(),
            _ if var == summary.spare() => spare,
            _ => temporaries + var - summary.spare() - 1,
        };
        for (op, inside) in &summary.effects {
            let mut op = op.renamed(rename);
            if let Op::Indirect(call) = &mut op {
                Rc::make_mut(call).depth = depth;
            }
            self.add_step(Step { op, at, inside: inside.clone() });
        }
        if results.is_none() {
            (first..first + summary.results)
                .for_each(|value| self.add_step(Step { op: Op::Escape { value }, at, inside: None }));
        }
    }
}

/// How a summary speaks of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Unknown,
    /// Kept apart, so that reading the numbers in an array does not expose the pointers to it.
    Fresh {
        holds_fresh: bool,
    },
    Spare,
    Node(NodeId),
}

struct Extraction<'a> {
    graph: &'a Graph,
    explains: bool,
    summary: Summary,
    vars: IndexMap<NodeId, Var>,
    loaded: IndexMap<(Var, Span), Var>,
}

/// Nodes are named in the order in which effects need them, so equal graphs give equal summaries.
pub(super) fn summarize(graph: &Graph, explains: bool) -> Summary {
    let mut out = Extraction {
        graph,
        explains,
        summary: Summary::empty(graph.function),
        vars: IndexMap::new(),
        loaded: IndexMap::new(),
    };
    for (&result, to) in graph.results.iter().zip(FIRST_FREE + out.summary.parameters..) {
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
    let mut summary = out.summary;
    let matters = |node: NodeId| graph.node(node).escape.is_none();
    let relevant = graph
        .summarized
        .iter()
        .filter(|(call, _)| call.arguments().chain([**call]).any(|value| graph.nodes_of(value).any(matters)));
    let callees = relevant.map(|entry| entry.1).chain(graph.resolved.iter().copied());
    summary.rests_on = callees.collect::<indexmap::IndexSet<_>>().into_iter().collect();
    summary
}

impl Extraction<'_> {
    fn trail(&self, explain: impl FnOnce(&Graph) -> Trail) -> Option<Trail> {
        self.explains.then(|| explain(self.graph))
    }

    fn add(&mut self, op: Op, trail: Option<Trail>) {
        if !self.summary.effects.iter().any(|(known, _)| *known == op) {
            self.summary.effects.push((op, trail));
        }
    }

    fn subject(&self, id: NodeId) -> Subject {
        let node = self.graph.node(id);
        match () {
            _ if node.escape.is_some() => Subject::Unknown,
            _ if matches!(node.origin, Origin::Spare(_)) => Subject::Spare,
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
            Subject::Spare => {
                self.summary.leaves_spare = true;
                return self.summary.spare();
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
                self.add(Op::Constant { to, global, shift: Offset::ZERO }, None);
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
            self.add(Op::Compare { left: var, right: var }, None);
        }
        for &(span, step) in &node.exposed {
            let address = self.var(self.subject(id));
            self.add(Op::Expose { address, span }, self.trail(|graph| graph.explain(id, Cause::Step(step))));
        }
        let is_plain = |targets: &Targets| targets.nodes().all(|held| self.subject(held) == Subject::Unknown);
        let merged = node.cells.iter().filter(|(_, targets)| is_plain(targets)).count() > MOST_FIELDS;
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
            self.summary.effects.iter().filter_map(move |(op, _)| match *op {
                Op::Copy { to, from, shift } if to == var => Some((from, shift)),
                _ => None,
            })
        };
        let mut temporaries = self.summary.spare() + 1..=self.summary.spare() + self.summary.temporaries;
        temporaries.find(|&var| sources(var).eq(parts.iter().copied())).unwrap_or_else(|| {
            let to = self.summary.temporary();
            parts.into_iter().for_each(|(from, shift)| self.add(Op::Copy { to, from, shift }, None));
            to
        })
    }
}
