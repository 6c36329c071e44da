//! Tools on plain IR, with no knowledge of any runtime.

mod arena;
mod detour;
mod flow;
mod functions;
mod markers;
mod memory;
mod region;
mod short;
mod uses;

pub use arena::Arena;
pub use detour::{Detour, only_if, repeat, repeat_briefly};
pub use flow::{Flow, LiveRange, Point, reverse_post_order};
pub use functions::*;
pub use markers::{Marked, Marker, is_annotation, is_slot, mark_slot};
pub use memory::{Transfer, has_pointer, is_lifetime_end, is_lifetime_marker, may_be_address, transfer};
pub use region::{Region, outline};
pub use short::{for_short_lengths, is_between};
pub use uses::{Path, Use, Visit, classify, path_in, uses_of};

use llvm::{Analyses, BasicBlock, Module, Opcode, Value};
use petgraph::graph::DiGraph;

/// The strongly connected components of a graph, those without successors first. It does not recurse.
pub fn components(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes, 0);
    let indices: Vec<_> = (0..nodes).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(edges.into_iter().map(|(from, to)| (indices[from], indices[to])));
    let components = petgraph::algo::kosaraju_scc(&graph);
    components.into_iter().map(|members| members.into_iter().map(|member| member.index()).collect()).collect()
}

pub fn is_landing_pad(bb: BasicBlock) -> bool {
    bb.instructions().find(|at| at.opcode() != Opcode::Phi).is_some_and(|at| at.opcode() == Opcode::LandingPad)
}

/// Whether the basic block only reports a failure or unwinds.
pub fn is_failure_path(bb: BasicBlock) -> bool {
    bb.terminator().opcode() == Opcode::Unreachable || is_landing_pad(bb)
}

/// Whether the function is about to throw or to abort once it gets here.
pub fn is_doomed(bb: BasicBlock) -> bool {
    // The other successor of an `invoke` unwinds.
    let only_next = |bb: &BasicBlock| {
        bb.successors().next().filter(|_| bb.terminator().as_call().is_some() || bb.successors().count() == 1)
    };
    let mut path = std::iter::successors(Some(bb), only_next).take(crate::limits::ir::LONGEST_FAILURE);
    path.any(|bb| bb.terminator().opcode() == Opcode::Unreachable)
}

pub fn is_cold(analyses: &Analyses, instruction: Value) -> bool {
    let bb = instruction.basic_block();
    is_failure_path(bb)
        || analyses.frequency(bb) * crate::limits::stack::COLD_RATIO < analyses.frequency(bb.function().entry())
}

pub fn is_in_loop(analyses: &Analyses, instruction: Value) -> bool {
    analyses.loops_around(instruction.basic_block()).next().is_some()
}

pub fn is_elf(module: Module) -> bool {
    ["linux", "bsd", "elf", "fuchsia"].iter().any(|system| module.triple().contains(system))
}

/// After a virtual call, LDC loads the vtable again and assumes that it is the same. These three get no code.
pub fn assumption_after(call: Value) -> Option<[Value; 3]> {
    let sole_user = |at: Value| at.next().filter(|&next| at.users().eq([next]));
    let load = call.next().filter(|at| at.opcode() == Opcode::Load && !at.is_volatile() && !at.is_atomic())?;
    let test = sole_user(load).filter(|at| at.opcode() == Opcode::ICmp)?;
    let assume = sole_user(test)?.as_call().filter(|call| call.target().name() == "llvm.assume")?;
    Some([*assume, test, load])
}
