//! Tools on plain IR, with no knowledge of any runtime.

mod arena;
mod detour;
mod flow;
mod memory;

pub use arena::Arena;
pub use detour::{Detour, only_if, repeat};
pub use flow::{Flow, LiveRange, Point, reverse_post_order};
pub use memory::{Transfer, is_lifetime_marker, transfer, widest_vector_access};

use llvm::{Block, Function, Opcode, Value};
use petgraph::graph::DiGraph;

/// The strongly connected components of a graph, those without successors first. It does not recurse.
pub fn components(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes, 0);
    let indices: Vec<_> = (0..nodes).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(edges.into_iter().map(|(from, to)| (indices[from], indices[to])));
    let components = petgraph::algo::kosaraju_scc(&graph);
    components.into_iter().map(|members| members.into_iter().map(|member| member.index()).collect()).collect()
}

/// Whether the block only reports a failure or unwinds.
pub fn is_failure_path(block: Block) -> bool {
    block.terminator().opcode() == Opcode::Unreachable
        || block.instructions().any(|at| at.opcode() == Opcode::LandingPad)
}

/// The first instruction after the variables that the function starts with.
pub fn first_step(function: Function) -> Value {
    let entry = function.entry();
    entry.instructions().find(|at| at.opcode() != Opcode::Alloca).unwrap_or(entry.terminator())
}

pub fn instruction_count(function: Function) -> usize {
    function.instructions().filter(|at| !at.as_call().is_some_and(|call| call.is_assume_like())).count()
}

/// Whether a second copy of the body would work. Assembly may define labels.
pub fn can_copy(function: Function) -> bool {
    let is_unique = |call: llvm::Call| {
        call.is_assembly()
            || call.has_attribute(llvm::Place::Whole, "noduplicate")
            || call.target().name() == "llvm.localescape"
    };
    !function.blocks().any(Block::has_address) && !function.calls().any(is_unique)
}

/// Returns whether it was done.
pub fn inline(call: llvm::Call) -> bool {
    call.callee().is_some_and(can_copy) && call.inline()
}

/// Whether the function has never been through LLVM's optimiser, so that it still calls what its source calls.
pub fn is_pristine(function: Function) -> bool {
    !function.is_declaration() && function.entry().instructions().any(|at| at.is_promotable())
}
