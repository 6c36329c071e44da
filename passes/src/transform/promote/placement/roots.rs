//! The pointers in a promoted block are roots for as long as it lives, whether or not the program reads them.

use crate::analysis::escape::{Graph, Origin};
use crate::analysis::retention::{Holds, Retention};
use crate::ir::{Use, Visit, may_be_address, transfer, uses_of};
use crate::limits::stack::{LARGEST_IN_REGISTERS, LONGEST_REGISTER_COPY, MOST_KEEP_ALIVES};
use crate::runtime::Allocation;
use llvm::{Opcode, Value};
use std::collections::BTreeSet;
use std::ops::Range;

pub enum Roots {
    None,
    /// The block stays in memory. It is cleared at those of its ends after which a call may follow.
    Memory {
        cleared_at: Vec<Value>,
    },
    /// The block becomes registers. The word at each offset must last until the instruction.
    Words(Vec<(Value, u64)>),
}

/// A store, copy or fill of a part of a block.
pub struct Write {
    at: Value,
    bytes: Range<u64>,
}

/// If SROA will turn the block into values, all that writes to it: each access is at a constant offset, and none is large.
pub fn writes_in_registers(allocation: &Allocation) -> Option<Vec<Write>> {
    let module = allocation.call.basic_block().function().module();
    let size = allocation.fixed_size().filter(|&size| size <= LARGEST_IN_REGISTERS)?;
    (allocation.is_unconditional() && !allocation.is_filled_in_loop()).then_some(())?;
    let mut writes = Vec::new();
    for Visit { value, user, how, .. } in uses_of(*allocation.call) {
        let written = match how {
            _ if user.is_volatile() => return None,
            Use::Unrelated | Use::Load => None,
            Use::Derived(_) if user.opcode() == Opcode::ExtractValue => None,
            Use::Derived(_) if user.opcode() == Opcode::GetElementPtr && module.address_step(user).1 == 0 => None,
            Use::Compare if user.operands().any(Value::is_zero) => None,
            Use::Store => Some(module.stored_size_of(user.operand(0).ty())?),
            Use::Transfer(it) => {
                let bytes =
                    it.bytes.as_integer().filter(|&bytes| it.from.is_none() || bytes <= LONGEST_REGISTER_COPY)?;
                (it.to == value).then_some(bytes)
            }
            _ => return None,
        };
        if let Some(bytes) = written {
            let start = u64::try_from(module.split_address(value).1).ok()?;
            writes.push(Write { at: user, bytes: start..start.saturating_add(bytes).min(size) });
        }
    }
    Some(writes)
}

/// Where each word that may hold a root is overwritten or dies. `None` if that is too many places.
pub fn words_to_keep(
    graph: &Graph,
    retention: &Retention,
    writes: &[Write],
    ends: &[Value],
) -> Option<Vec<(Value, u64)>> {
    let (module, word) = (graph.function.module(), graph.function.module().pointer_bytes());
    // A block that has no finaliser and holds nothing may go as soon as it is no longer read.
    let matters = |node| match graph.node(node).origin {
        Origin::Site(_) => !graph.node(node).is_confined() || retention.holds(node) != Holds::Numbers,
        _ => graph.may_be_on_heap(node),
    };
    let brings_root = |write: &&Write| match write.at.as_call().and_then(transfer) {
        Some(transfer) => transfer.from.is_some_and(|from| !from.is_constant_global()),
        None => may_be_address(module, write.at.operand(0)) && graph.nodes_of(write.at.operand(0)).any(matters),
    };
    let words_in = |write: &Write| (write.bytes.start.div_ceil(word)..write.bytes.end / word).map(|index| index * word);
    let offsets: BTreeSet<_> = writes.iter().filter(brings_root).flat_map(words_in).collect();
    let mut all = Vec::new();
    for offset in offsets {
        let replacing = writes.iter().filter(|write| write.bytes.start < offset + word && offset < write.bytes.end);
        all.extend(replacing.map(|write| write.at).chain(ends.iter().copied()).map(|at| (at, offset)));
        if all.len() > MOST_KEEP_ALIVES {
            return None;
        }
    }
    Some(all)
}
