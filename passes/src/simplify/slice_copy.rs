//! `_d_array_slice_copy` becomes `memcpy` behind its two checks. The call stays, to report a failure.

use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::prepare::calls_of_template;
use crate::rewrite::Rewrite;
use crate::runtime::{Template, is_settled, settle};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Value};
use rustc_hash::FxHashSet;

/// A function with more copies outside its loops shares their checks, which keeps its code small.
const MOST_INLINE: usize = 2;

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
    settle(call);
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

pub fn run(context: &Context) {
    let mut calls = calls_of_template(context, Template::SliceCopy);
    calls.retain(|&call| !is_settled(call));
    // Such a copy calls `memcpy` in any case, so it loses little by one more call.
    let is_plain = |call: &&Call| {
        call.operand(3).as_integer().is_none() && context.analyses.loops_around(call.block()).next().is_none()
    };
    let by_function = calls.chunk_by(|a, b| a.block().function() == b.block().function());
    let plain = by_function.map(|calls| calls.iter().filter(is_plain).copied().collect::<Vec<_>>());
    let shared: FxHashSet<_> = plain.filter(|plain| plain.len() > MOST_INLINE).flatten().collect();
    for call in calls {
        let [to, to_length, from, length, element] = [0, 1, 2, 3, 4].map(|index| call.operand(index));
        let (function, apart) = (call.block().function(), are_apart(context, to, from));
        let (is_proved, is_shared) = (apart && to_length == length, shared.contains(&call));
        let message = match (is_proved, is_shared) {
            (true, _) => "the slice copy is a memcpy",
            (_, true) => "the slice copy is a memcpy behind checks that the module shares",
            _ => "the slice copy is a memcpy behind inline checks",
        };
        if !context.announce(Rewrite::SliceCopy, *call, message) {
            continue;
        }
        if is_proved {
            let build = Builder::before(*call);
            build.memcpy(to, from, build.mul(length, element));
            call.erase();
        } else if let Some(hook) = call.callee().filter(|_| is_shared) {
            call.set_target(*shared_copy(context, hook));
        } else {
            check_inline(call, apart);
        }
        context.changed(function, Cleanup::None);
    }
}
