//! What a promoted block would keep alive.
//!
//! The collector scans a slot for as long as its frame lasts, and a heap block only while something points to it. So a
//! slot that holds pointers is cleared when its block dies, and that takes a death that the code shows.

use super::escape::{Graph, NodeId, Op, Origin, Step};
use super::liveness::Liveness;
use crate::ir::{Flow, components, has_pointer, may_be_address, transfer};
use crate::runtime::Runtime;
use llvm::{Analyses, Opcode, Value};

/// What a block may hold, beside constants and addresses on the stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Holds {
    #[default]
    Numbers,
    /// Integers that are nearly always numbers, but may be pointers that were copied as such.
    Words,
    Pointers,
}

pub struct Retention<'a> {
    graph: &'a Graph,
    holds: Vec<Holds>,
    /// For each node, the steps that store into it.
    stores: Vec<Vec<usize>>,
    /// The nodes that stand for many blocks which point to one another.
    is_linked: Vec<bool>,
}

/// Whether the store links a block to an earlier one of its site. Blocks of one size fill an arena in order, so if
/// the later one is on the stack, both are.
fn links_backwards(runtime: &Runtime, graph: &Graph, store: Value, node: NodeId) -> bool {
    let Origin::Site(site) = graph.node(node).origin else { return false };
    store.operand(1).underlying_object() == *site
        && graph.nodes_of(store.operand(0)).all(|held| held == node)
        && runtime.allocation(site).is_some_and(|it| it.is_ok_and(|it| it.is_unconditional()))
}

fn stored_by(runtime: &Runtime, graph: &Graph, step: &Step, node: NodeId) -> Holds {
    let module = graph.function.module();
    match step.at.as_call() {
        Some(call) if transfer(call).is_some_and(|it| it.from.is_none_or(Value::is_constant_global)) => Holds::Numbers,
        // A block's initial value is constant, and what a callee puts in its fresh blocks is judged in the callee.
        Some(call) if matches!(graph.node(node).origin, Origin::Site(own) | Origin::Fresh(own) | Origin::AppenderBuffers(own) if own == call) => {
            Holds::Numbers
        }
        Some(_) => Holds::Pointers,
        None if !may_be_address(module, step.at.operand(0)) || links_backwards(runtime, graph, step.at, node) => {
            Holds::Numbers
        }
        None if has_pointer(step.at.operand(0).ty()) => Holds::Pointers,
        None => Holds::Words,
    }
}

impl<'a> Retention<'a> {
    pub fn new(runtime: &Runtime, graph: &'a Graph, flow: &Flow) -> Self {
        let count = graph.nodes.len();
        let is_scanned = |node: NodeId| match graph.node(node).origin {
            Origin::Site(site) => !runtime.allocation(site).is_some_and(|it| it.is_ok_and(|it| it.holds_no_pointers)),
            origin => matches!(origin, Origin::Fresh(_) | Origin::AppenderBuffers(_)),
        };
        let scanned: Vec<_> = (0..count as NodeId).map(is_scanned).collect();
        let (mut holds, mut stores) = (vec![Holds::Numbers; count], vec![Vec::new(); count]);
        for (number, step) in graph.steps.iter().enumerate() {
            let Op::Store { address, value, .. } = step.op else { continue };
            let leads_to_heap = graph.targets(value).nodes().any(|held| graph.may_be_on_heap(held));
            for node in graph.targets(address).nodes() {
                stores[node as usize].push(number);
                if leads_to_heap && scanned[node as usize] {
                    let whole = graph.node(node).owner.unwrap_or(node) as usize;
                    holds[whole] = holds[whole].max(stored_by(runtime, graph, step, node));
                }
            }
        }
        let links = || {
            (0..count)
                .filter(|&node| scanned[node])
                .flat_map(|node| graph.nodes[node].held().map(move |held| (node, held as usize)))
        };
        let mut is_linked = vec![false; count];
        for cycle in components(count, links()) {
            for &node in &cycle {
                let is_many = match graph.nodes[node].origin {
                    Origin::Site(site) => flow.repeats(*site),
                    origin => matches!(origin, Origin::Fresh(_)),
                };
                is_linked[node] =
                    is_many && (cycle.len() > 1 || graph.nodes[node].held().any(|held| held as usize == node));
            }
        }
        Retention { graph, holds, stores, is_linked }
    }

    pub fn holds(&self, node: NodeId) -> Holds {
        self.holds[node as usize]
    }

    /// Whether the block may be the head of a list or a tree on the heap. A queue that has moved on would hang from it whole.
    pub fn heads_linked_blocks(&self, node: NodeId) -> bool {
        // The parts of a call's outputs follow their owner, and have been judged in the callee.
        let parts: Vec<_> = (node + 1..self.graph.nodes.len() as NodeId)
            .take_while(|&part| self.graph.node(part).owner == Some(node))
            .collect();
        let mut reached: indexmap::IndexSet<_> = parts.iter().copied().chain([node]).collect();
        let mut next = 0;
        while let Some(&at) = reached.get_index(next) {
            let is_on_heap = |held: &NodeId| self.graph.node(*held).is_local() && self.graph.may_be_on_heap(*held);
            reached.extend(self.graph.node(at).held().filter(is_on_heap));
            next += 1;
        }
        reached.iter().any(|at| self.is_linked[*at as usize] && !parts.contains(at))
    }

    /// Whether an instruction that `matters` may replace the last pointer to the block while the code still seems to use it.
    pub fn may_die_unseen(
        &self,
        analyses: &Analyses,
        liveness: &Liveness,
        node: NodeId,
        matters: impl Fn(Value) -> bool,
    ) -> bool {
        let graph = self.graph;
        liveness.leading_to(node).into_iter().any(|node| {
            let points_here = |value: Value| graph.nodes_of(value).any(|it| it == node);
            let drops_it = |merge: &Value| match merge.opcode() {
                Opcode::Select => !merge.operands().skip(1).all(points_here),
                Opcode::Phi => merge.incoming().filter(|&(other, _)| !points_here(other) && !other.is_undefined()).any(
                    |(_, from)| {
                        merge.operands().any(|own| points_here(own) && analyses.dominates(own, from.terminator()))
                    },
                ),
                _ => false,
            };
            let is_overwritten_in = |&holder: &NodeId| {
                let writes = self.stores[holder as usize].iter().map(|&step| &graph.steps[step]).filter_map(|step| {
                    let Op::Store { address, span, value, .. } = step.op else { return None };
                    let offset = graph.targets(address).iter().find(|target| target.0 == holder)?.1;
                    // An `Appender` makes a header only where there is none.
                    let is_header = |node| {
                        graph
                            .node(node)
                            .held()
                            .any(|held| matches!(graph.node(held).origin, Origin::AppenderBuffers(_)))
                    };
                    let (fills, is_call) = (
                        graph.targets(value).has(node),
                        step.at.as_call().is_some_and(|call| transfer(call).is_none()),
                    );
                    (fills || !is_call || !graph.targets(value).nodes().any(is_header)).then_some((
                        step.at,
                        span.from(offset),
                        fills,
                    ))
                });
                let (fills, others): (Vec<_>, Vec<_>) = writes.partition(|write| write.2);
                others.iter().filter(|write| matters(write.0)).any(|&(other, span, _)| {
                    fills.iter().any(|&(fill, field, _)| {
                        field.overlaps(span) && fill != other && !analyses.dominates(other, fill)
                    })
                })
            };
            liveness.pointers(node).iter().any(|merge| drops_it(merge) && matters(*merge))
                || liveness.holders(node).iter().any(is_overwritten_in)
        })
    }
}
