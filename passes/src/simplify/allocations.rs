//! What is true of an allocator's result: it can be unused, it is aligned and unaliased, and often not null.

use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::prepare::calls_of;
use crate::rewrite::Rewrite;
use crate::runtime::{Allocation, Hook, Obstacle, is_settled, settle};
use llvm::{Builder, Call, Compare, Opcode, Place, Value};

/// A larger request might fail, and the program might be waiting for that.
const SURELY_AVAILABLE: u64 = 1 << 30;

pub fn allocator_calls(context: &Context) -> Vec<Call> {
    calls_of(context, |hook| matches!(hook, Hook::Allocator(..)))
}

fn is_never_null(allocation: &Allocation) -> bool {
    allocation.runtime.never_returns_null
        && allocation.fixed_size().is_some_and(|size| (1..=SURELY_AVAILABLE).contains(&size))
}

pub fn unused<'a>(context: &Context<'a>, call: Call) -> Option<Allocation<'a>> {
    let is_idle = |user: Value| user.opcode() == Opcode::ExtractValue && !user.is_used();
    let allocation = call.users().all(is_idle).then(|| context.runtime.allocation(call))??.ok()?;
    Some(allocation).filter(|it| !is_settled(call) && it.fixed_size().is_none_or(|size| size <= SURELY_AVAILABLE))
}

fn delete(context: &Context, allocation: Allocation) {
    let call = allocation.call;
    if allocation.unproven_class.is_none() && allocation.largest_size(context.module) <= SURELY_AVAILABLE {
        call.users().collect::<Vec<_>>().into_iter().for_each(Value::erase);
        call.erase();
    } else {
        let detour = Detour::around(call);
        detour.require(allocation.test_fits(&detour, SURELY_AVAILABLE));
        detour.answer(Some(call.ty().zero()));
        settle(call);
    }
}

/// Returns whether there were any.
fn fold_null_tests(context: &Context, call: Call) -> bool {
    let halves = call.users().filter(|user| user.opcode() == Opcode::ExtractValue && user.ty().is_pointer());
    let users = halves.chain([*call]).flat_map(Value::users);
    let mut tests: Vec<_> =
        users.filter(|user| user.equality().is_some() && user.operands().any(Value::is_zero)).collect();
    tests.retain(|&test| context.announce(Rewrite::NullTest, test, "the block is never null"));
    for &test in &tests {
        test.replace_uses_with(Builder::before(test).truth(test.equality() == Some(Compare::NotEqual)));
        test.erase();
    }
    !tests.is_empty()
}

pub fn add_attributes(context: &Context) {
    let calls = if context.allows(Rewrite::Attributes) { allocator_calls(context) } else { Vec::new() };
    for call in calls.into_iter().filter(|call| call.ty().is_pointer()) {
        let (Some(Hook::Allocator(runtime, _)), Some(allocation)) =
            (context.runtime.hook(call), context.runtime.allocation(call))
        else {
            continue;
        };
        let attributes = [
            // An allocator may promise less on a narrower target than its description says.
            (
                "align",
                runtime.alignment.0.min(2 * context.module.pointer_bytes()),
                !matches!(allocation, Err(Obstacle::ComObject)),
            ),
            // A finaliser reads the block through a pointer of its own.
            ("noalias", 0, allocation.is_ok_and(|it| it.unproven_class.is_none())),
            ("nonnull", 0, allocation.is_ok_and(|it| is_never_null(&it))),
        ];
        let missing: Vec<_> = attributes
            .into_iter()
            .filter(|&(name, _, holds)| holds && !call.has_attribute(Place::Result, name))
            .collect();
        if !missing.is_empty() && context.permit(Rewrite::Attributes, *call) {
            missing.into_iter().for_each(|(name, number, _)| call.add_attribute(Place::Result, name, number));
            context.module_changed();
        }
    }
}

pub fn run(context: &Context) {
    for call in allocator_calls(context) {
        let function = call.block().function();
        if context.runtime.allocation(call).is_some_and(|it| it.is_ok_and(|it| is_never_null(&it)))
            && fold_null_tests(context, call)
        {
            context.changed(function, Cleanup::Registers);
        }
        if let Some(allocation) = unused(context, call)
            .filter(|_| context.announce(Rewrite::Unused, *call, "deleted: the block is never used"))
        {
            delete(context, allocation);
            context.changed(function, Cleanup::None);
        }
    }
    add_attributes(context);
}
