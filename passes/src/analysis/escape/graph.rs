//! The points-to graph of one function.

use super::places::{NodeId, Offset, Span, Targets};
use super::steps::{FIRST_FREE, Op, Step, Var};
use indexmap::IndexSet;
use llvm::{Call, Function, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// All memory that has escaped or that was never ours.
pub const OUTSIDE: NodeId = 0;

/// The objects that a node stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Outside,
    Variable(Value),
    /// The blocks from one call of an allocator.
    Site(Call),
    /// Whatever one call leaves behind that has not escaped. There are three such nodes: one for the objects that
    /// hold others of them, one for the rest, and their `owner`, which nothing points to.
    Fresh(Call),
    /// The buffers of the `Appender` that an arena is offered to, or of those that another call leaves behind.
    AppenderBuffers(Call),
    /// What a leaf of the parameters points to.
    Parameter(u32),
    /// What the caller may have put in a field of a shared node.
    Behind(NodeId, Span),
    Constant(Value),
}

/// Why a node escapes. Steps are given by number.
#[derive(Clone, Copy)]
pub enum Cause {
    Step(usize),
    /// It is stored in a node that escapes.
    Holder(NodeId),
    /// It is stored in a field that the step exposes.
    Exposed(NodeId, usize),
    /// It lies deeper behind a parameter than a summary goes.
    Depth,
}

pub struct Node {
    pub origin: Origin,
    /// The number of loads that lead here from a parameter.
    pub depth: u32,
    pub cells: Vec<(Span, Targets)>,
    pub behind: Vec<(Span, NodeId)>,
    /// The node that stands for the memory which this one lies in, and so shares its fate.
    pub owner: Option<NodeId>,
    pub exposed: Vec<(Span, usize)>,
    pub escape: Option<Cause>,
    /// The caller can reach it while this function runs. For a local node, the step that made it so.
    pub shared: Option<Cause>,
    /// The caller can reach it from the result.
    pub returned: Option<Cause>,
    /// Its address is compared with that of another object that we follow.
    pub compared: bool,
    /// Something depends on where it is, and not only on which object it is.
    pub ordered: bool,
}

impl Node {
    pub fn is_callers(&self) -> bool {
        matches!(self.origin, Origin::Parameter(_) | Origin::Behind(..))
    }

    pub fn is_local(&self) -> bool {
        matches!(self.origin, Origin::Variable(_) | Origin::Site(_) | Origin::Fresh(_) | Origin::AppenderBuffers(_))
    }

    /// Whether nothing can reach it once the function has returned.
    pub fn is_confined(&self) -> bool {
        self.escape.is_none() && self.shared.is_none() && self.returned.is_none()
    }

    pub fn held(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.cells.iter().flat_map(|(_, targets)| targets.nodes()).chain(self.owner)
    }
}

/// The variables of a value, one for each leaf.
#[derive(Clone, Copy)]
pub struct Vars {
    pub first: Var,
    pub count: u32,
}

impl Vars {
    pub fn iter(self) -> std::ops::Range<Var> {
        self.first..self.first + self.count
    }
}

/// Where a call may lead.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    /// To a function of the caller's own group.
    pub own_group: bool,
    /// To code that is out of sight and may call back.
    pub outside: bool,
    /// To a function that the caller's caller supplies.
    pub callers_choice: bool,
    pub collector: bool,
}

pub struct Graph {
    pub function: Function,
    pub nodes: Vec<Node>,
    pub points_to: Vec<Targets>,
    pub values: FxHashMap<Value, Vars>,
    pub steps: Vec<Step>,
    pub results: Vec<Var>,
    /// The nodes of allocator calls, and of calls that leave something behind, in the order of the code.
    pub made: Vec<(Call, NodeId)>,
    /// The calls whose effect was taken from a callee's summary.
    pub summarized: Vec<(Call, Function)>,
    /// The functions that indirect calls were found to reach.
    pub resolved: IndexSet<Function, FxBuildHasher>,
    /// Those of them whose address must become a private one for that to hold.
    pub readdressed: Vec<Function>,
    /// The calls that lead anywhere of interest.
    pub reach: FxHashMap<Value, Reach>,
    pub(super) constants: FxHashMap<Value, NodeId>,
}

/// The bodies that a conclusion was drawn from.
#[derive(Clone, Default)]
pub struct Basis {
    pub functions: Vec<Function>,
    pub readdressed: Vec<Function>,
}

impl Graph {
    /// That of the whole graph.
    pub fn basis(&self) -> Basis {
        let functions = self.summarized.iter().map(|entry| entry.1).chain(self.resolved.iter().copied()).collect();
        Basis { functions, readdressed: self.readdressed.clone() }
    }

    pub(super) fn new(function: Function) -> Graph {
        let mut graph = Graph {
            function,
            nodes: Vec::new(),
            points_to: vec![Targets::default(); FIRST_FREE as usize],
            values: FxHashMap::default(),
            steps: Vec::new(),
            results: Vec::new(),
            made: Vec::new(),
            summarized: Vec::new(),
            resolved: IndexSet::default(),
            readdressed: Vec::new(),
            reach: FxHashMap::default(),
            constants: FxHashMap::default(),
        };
        graph.add_node(Origin::Outside);
        graph.nodes[0].escape = Some(Cause::Depth);
        graph.points_to[..super::steps::NULL as usize].fill(Targets::of(OUTSIDE));
        graph
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(super) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    pub fn targets(&self, var: Var) -> &Targets {
        &self.points_to[var as usize]
    }

    /// The nodes that any leaf of the value may point to.
    pub fn nodes_of(&self, value: Value) -> impl Iterator<Item = NodeId> + '_ {
        self.values.get(&value).into_iter().flat_map(|vars| vars.iter()).flat_map(|var| self.targets(var).nodes())
    }

    pub fn may_be_on_heap(&self, node: NodeId) -> bool {
        !matches!(self.node(node).origin, Origin::Variable(_) | Origin::Constant(_))
    }

    pub fn may_collect(&self, instruction: Value) -> bool {
        self.reach.get(&instruction).is_some_and(|reach| reach.collector || reach.callers_choice)
    }

    /// For each node, those that hold it.
    pub fn holders(&self) -> Vec<Vec<NodeId>> {
        let mut holders = vec![Vec::new(); self.nodes.len()];
        for (node, holder) in self.nodes.iter().zip(0..) {
            node.held().for_each(|held| holders[held as usize].push(holder));
        }
        holders
    }

    /// The one place that a pointer points to, unless it is null.
    pub fn sole_target(&self, pointer: Value) -> Option<(NodeId, Offset)> {
        match **self.targets(self.values.get(&pointer)?.first) {
            [only] => Some(only),
            _ => None,
        }
    }

    pub(super) fn add_node(&mut self, origin: Origin) -> NodeId {
        let depth = if let Origin::Behind(parent, _) = origin { self.node(parent).depth + 1 } else { 0 };
        let (cells, behind, exposed) = (Vec::new(), Vec::new(), Vec::new());
        let mut node = Node {
            origin,
            depth,
            cells,
            behind,
            exposed,
            owner: None,
            escape: None,
            shared: None,
            returned: None,
            compared: false,
            ordered: false,
        };
        node.shared = node.is_callers().then_some(Cause::Depth);
        self.nodes.push(node);
        self.nodes.len() as NodeId - 1
    }

    pub(super) fn constant_node(&mut self, global: Value) -> NodeId {
        self.constants.get(&global).copied().unwrap_or_else(|| {
            let node = self.add_node(Origin::Constant(global));
            self.constants.insert(global, node);
            node
        })
    }

    pub(super) fn add_vars(&mut self, count: u32) -> Var {
        let first = self.points_to.len();
        self.points_to.resize(first + count as usize, Targets::default());
        first as Var
    }

    pub(super) fn add_step(&mut self, step: Step) {
        if !step.op.is_idle() {
            self.steps.push(step);
        }
    }

    pub fn has_indirect_calls(&self) -> bool {
        self.steps.iter().any(|step| matches!(&step.op, Op::Indirect(call) if call.results.is_some()))
    }

    /// The function's own indirect call that takes the node out of our sight.
    pub fn escaping_call(&self, node: NodeId) -> Option<Call> {
        let Cause::Step(step) = self.node(node).escape.or(self.node(node).shared)? else { return None };
        let step = &self.steps[step];
        step.at.as_call().filter(|_| matches!(&step.op, Op::Indirect(call) if call.results.is_some()))
    }

    /// The function's own indirect calls that can reach only one function.
    pub fn certain_calls(&self) -> impl Iterator<Item = (Call, Function)> + '_ {
        self.steps.iter().filter_map(|step| {
            let Op::Indirect(indirect) = &step.op else { return None };
            let call = indirect.results.and(step.at.as_call())?;
            let [(node, Offset::ZERO)] = **self.targets(indirect.target) else { return None };
            let Origin::Constant(global) = self.node(node).origin else { return None };
            crate::ir::function_behind(global).filter(|&function| call.fits(function)).map(|function| (call, function))
        })
    }
}
