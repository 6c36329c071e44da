//! Which earlier accesses to a table have done work that a later one would repeat.

use crate::ir::{Use, is_landing_pad, uses_of};
use crate::limits::tables::LONGEST_SEARCH;
use crate::runtime::Runtime;
use crate::runtime::d::tables::{Access, is_access};
use llvm::{BasicBlock, Opcode, Value};
use rustc_hash::FxHashSet;

pub struct Earlier {
    /// The accesses whose work reaches the later one.
    pub sources: Vec<Access>,
    /// The ends of the basic blocks that enter its loop with no work done.
    pub resets: Vec<Value>,
}

/// The header of the innermost loop around the access.
pub fn loop_header(runtime: &Runtime, access: &Access) -> Option<BasicBlock> {
    runtime.analyses.loops_around(access.call.basic_block()).next().map(|around| around.header())
}

/// Searches back on every path for one of `peers`, past instructions that `preserve` the work. A path that enters the
/// loop of `header` needs none.
pub fn find_earlier(
    runtime: &Runtime,
    access: &Access,
    peers: &[Access],
    header: Option<BasicBlock>,
    preserves: impl Fn(Value) -> bool,
) -> Option<Earlier> {
    let (mut sources, mut resets, mut seen) = (Vec::new(), Vec::new(), FxHashSet::<BasicBlock>::default());
    let (mut pending, mut budget) = (vec![(access.call.basic_block(), access.call.previous())], LONGEST_SEARCH);
    'paths: while let Some((bb, last)) = pending.pop() {
        for at in std::iter::successors(last, |at| at.previous()) {
            if let Some(peer) = peers.iter().find(|peer| *peer.call == at) {
                sources.push(*peer);
                continue 'paths;
            }
            budget = budget.checked_sub(1).filter(|_| at != access.key && preserves(at))?;
        }
        // The way out of a call that failed brings no answer.
        bb.predecessors().next().filter(|_| !is_landing_pad(bb))?;
        for from in bb.predecessors() {
            if Some(bb) == header && !runtime.analyses.basic_block_dominates(bb, from) {
                resets.push(Some(from.terminator()).filter(|end| end.as_call().is_none())?);
            } else if seen.insert(from) {
                pending.push((from, Some(from.terminator())));
            }
        }
    }
    (!sources.is_empty()).then_some(Earlier { sources, resets })
}

/// Whether it is a variable to which no pointer is stored, or given to anything but a table's hook.
pub fn is_private(runtime: &Runtime, object: Value) -> bool {
    object.opcode() == Opcode::Alloca
        && uses_of(object).into_iter().all(|visit| match visit.how {
            Use::Load | Use::Store | Use::Annotation | Use::Transfer(_) => true,
            Use::Derived(path) => path.is_empty(),
            Use::Call(call) => runtime.hook(call).is_some_and(is_access),
            _ => false,
        })
}

/// Whether it is the place of a value in a table.
pub fn is_table_value(runtime: &Runtime, object: Value) -> bool {
    object.as_call().and_then(|call| runtime.hook(call)).is_some_and(is_access)
}
