//! `_d_array_slice_copy` becomes `memcpy` behind its two checks. The call stays, to report a failure.

use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker, is_in_loop};
use crate::limits::arrays::MOST_INLINE_COPIES;
use crate::runtime::{Hook, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Value};

const SLICE_COPY: Rewrite = Rewrite::new("slice-copy", Pass::Simplify);

#[derive(Clone, Copy)]
pub enum Checks {
    Proved,
    Shared,
    Inline { apart: bool },
}

/// Whether the pointers lead into two different variables or fresh blocks.
fn are_apart(context: &Context, first: Value, second: Value) -> bool {
    let is_own_object = |object: Value| {
        let call = if object.opcode() == Opcode::ExtractValue { object.operand(0) } else { object }.as_call();
        object.opcode() == Opcode::Alloca
            || object.is_global_variable()
            || call.is_some_and(|call| context.runtime.allocation(call).is_some())
    };
    let root = |pointer: Value| Some(pointer.underlying_object()).filter(|&object| is_own_object(object));
    let made_by = |object: Value| if object.opcode() == Opcode::ExtractValue { object.operand(0) } else { object };
    root(first).zip(root(second)).is_some_and(|(first, second)| made_by(first) != made_by(second))
}

/// `apart` says that the slices are known not to overlap.
fn check_inline(call: Call, apart: bool) {
    let [to, to_length, from, length, element] = [0, 1, 2, 3, 4].map(|index| call.operand(index));
    let detour = Detour::around(call);
    let bytes = detour.mul(length, element);
    if to_length != length {
        detour.require(detour.compare(to_length, Compare::Equal, length));
    }
    if !apart {
        let precedes = |first, second| detour.compare(detour.offset(first, bytes), Compare::AtMost, second);
        detour.require(detour.or(precedes(to, from), precedes(from, to)));
    }
    detour.memcpy(to, from, bytes);
    detour.answer(None);
    call.add_attribute(Place::Whole, "cold", 0);
    call.mark(Marker::SlowPath);
}

/// A function that takes the hook's place.
fn shared_copy(context: &Context, hook: Function) -> Function {
    let types: Vec<_> = hook.parameters().map(Value::ty).collect();
    let helper = context.helper("drtopt.copy_slice", context.module.void(), &types, |build, parameters| {
        let call = build.call(hook, parameters);
        build.ret(None);
        check_inline(call, false);
    });
    helper.add_attribute(Place::Whole, "noinline", 0);
    helper
}

#[derive(Default)]
pub struct SliceCopy;

impl Transform for SliceCopy {
    const REWRITES: &[Rewrite] = &[SLICE_COPY];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::SliceCopy)));
    type Change<'a> = (Call, Checks);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let calls = || scope.calls.iter().copied().filter(|call| !call.is_marked(Marker::SlowPath));
        // Such a copy calls `memcpy` in any case, so it loses little by one more call.
        let is_plain = |call: Call| call.operand(3).as_integer().is_none() && !is_in_loop(context.analyses, *call);
        let shares = calls().filter(|&call| is_plain(call)).count() > MOST_INLINE_COPIES;
        let mut plan = Plan::new();
        for call in calls() {
            let [to, to_length, from, length] = [0, 1, 2, 3].map(|index| call.operand(index));
            let (message, checks) = match are_apart(context, to, from) {
                true if to_length == length => ("the slice copy is a memcpy", Checks::Proved),
                _ if shares && is_plain(call) => {
                    ("the slice copy is a memcpy behind checks that the module shares", Checks::Shared)
                }
                apart => ("the slice copy is a memcpy behind inline checks", Checks::Inline { apart }),
            };
            plan.propose(SLICE_COPY, *call, message, (call, checks));
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, checks) in changes {
            match checks {
                Checks::Proved => {
                    let build = Builder::before(*call);
                    build.memcpy(call.operand(0), call.operand(2), build.mul(call.operand(3), call.operand(4)));
                    call.erase();
                }
                Checks::Shared => call.set_target(*shared_copy(context, call.callee().expect("a hook"))),
                Checks::Inline { apart } => check_inline(call, apart),
            }
        }
        Cleanup::None
    }
}
