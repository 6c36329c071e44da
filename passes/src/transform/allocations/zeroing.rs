//! An array that is overwritten whole before any other use need not be initialised.
//!
//! # Soundness
//! Only for elements that are numbers: the collector does not scan their blocks, so it never sees the garbage.

use crate::edit::{Cleanup, Context};
use crate::ir::{Use, Visit, transfer, uses_of};
use crate::limits::arrays::MOST_FILLS;
use crate::runtime::{Allocation, Hook, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Opcode, Value};

const ZEROING: Rewrite = Rewrite::new("zeroing", Pass::Simplify).adding_no_code();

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
    let mut uses = Vec::new();
    for Visit { value, user, how, .. } in uses_of(*allocation.call) {
        match how {
            Use::Unrelated | Use::Compare | Use::Derived(_) => {}
            Use::Merged if user.opcode() == Opcode::Phi => {
                uses.extend(user.incoming().filter(|it| it.0 == value).map(|it| it.1.terminator()))
            }
            _ => uses.push(user),
        }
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
        .take(MOST_FILLS)
        .any(|&fill| uses.iter().all(|&user| user == fill || context.analyses.dominates(fill, user)))
}

#[derive(Default)]
pub struct Zeroing;

impl Transform for Zeroing {
    const REWRITES: &[Rewrite] = &[ZEROING];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Allocator(..)));
    type Change<'a> = (Call, &'a str);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, ZEROING, "not initialised: the block is overwritten before it is read", |call| {
            let allocation = context.runtime.allocation(call)?.ok().filter(|it| it.holds_no_pointers)?;
            let unzeroed = allocation.allocator.unzeroed.as_deref()?;
            (is_overwritten_first(context, &allocation) && context.runtime.can_declare(unzeroed, call.signature()))
                .then_some((call, unzeroed))
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|(call, unzeroed)| call.set_target(*context.declare(unzeroed, call.signature())));
        Cleanup::None
    }
}
