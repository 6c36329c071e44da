//! An array that is overwritten whole before any other use need not be initialised.
//!
//! # Soundness
//! Only for elements that are numbers: the collector does not scan their blocks, so it never sees the garbage.

use super::allocations::allocator_calls;
use crate::context::Context;
use crate::ir::transfer;
use crate::rewrite::Rewrite;
use crate::runtime::{Allocation, Template};
use indexmap::IndexSet;
use llvm::{Opcode, Value};

/// Whether `user` writes every byte of the block, which starts at `block`.
fn overwrites(context: &Context, allocation: &Allocation, block: Value, user: Value) -> bool {
    let (Some(call), Some(count)) = (user.as_call(), allocation.count()) else { return false };
    let reads_block = |from: Value| from.underlying_object() == block;
    if context.runtime.template(call) == Some(Template::SliceCopy) {
        let whole = call.operand(1) == count && call.operand(4).as_integer() == Some(allocation.unit);
        return whole && call.operand(0) == block && !reads_block(call.operand(2));
    }
    transfer(call).is_some_and(|it| {
        let ((units, factor), (counted, each)) = (it.bytes.as_product(), count.as_product());
        let whole = match allocation.fixed_size() {
            Some(size) => it.bytes.as_integer() == Some(size),
            None => {
                (units, factor) == (count, allocation.unit)
                    || (units == counted && each.checked_mul(allocation.unit) == Some(factor))
            }
        };
        whole && it.to == block && !it.from.is_some_and(reads_block)
    })
}

fn is_overwritten_first(context: &Context, allocation: &Allocation) -> bool {
    let (mut derived, mut uses, mut next) = (IndexSet::from([*allocation.call]), Vec::new(), 0);
    while let Some(&value) = derived.get_index(next) {
        for user in value.users() {
            match user.opcode() {
                Opcode::ExtractValue if !user.ty().is_pointer() => {}
                Opcode::ICmp => {}
                Opcode::ExtractValue | Opcode::InsertValue | Opcode::GetElementPtr => _ = derived.insert(user),
                Opcode::Phi => uses.extend(user.incoming().filter(|it| it.0 == value).map(|it| it.1.terminator())),
                _ => uses.push(user),
            }
        }
        next += 1;
    }
    let is_start = |block: Value| {
        block == *allocation.call || (block.opcode() == Opcode::ExtractValue && block.operand(0) == *allocation.call)
    };
    let is_fill = |user: &&Value| {
        user.opcode() == Opcode::Call
            && is_start(user.operand(0))
            && overwrites(context, allocation, user.operand(0), **user)
    };
    uses.iter()
        .filter(is_fill)
        .take(4)
        .any(|&fill| uses.iter().all(|&user| user == fill || context.analyses.dominates(fill, user)))
}

pub fn run(context: &Context) {
    for call in allocator_calls(context).into_iter().filter(|_| context.allows(Rewrite::Zeroing)) {
        if let Some(Ok(allocation)) = context.runtime.allocation(call)
            && let Some(name) = allocation.allocator.unzeroed.as_ref().filter(|_| allocation.holds_no_pointers)
            && is_overwritten_first(context, &allocation)
            && let Some(unzeroed) =
                context.runtime.declare(name, call.ty(), &call.arguments().map(Value::ty).collect::<Vec<_>>())
            && context.announce(Rewrite::Zeroing, *call, "not initialised: the block is overwritten before it is read")
        {
            call.set_target(*unzeroed);
            context.module_changed();
        }
    }
}
