//! `_d_array_slice_copy` becomes `memcpy` behind its two checks. The call stays, to report a failure.

use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::prepare::calls_of_template;
use crate::rewrite::Rewrite;
use crate::runtime::{Template, is_settled, settle};
use llvm::{Builder, Compare, Opcode, Place, Value};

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

pub fn run(context: &Context) {
    for call in calls_of_template(context, Template::SliceCopy).into_iter().filter(|&call| !is_settled(call)) {
        let [to, to_length, from, length, element] = [0, 1, 2, 3, 4].map(|index| call.operand(index));
        let (function, apart) = (call.block().function(), are_apart(context, to, from));
        let is_proved = apart && to_length == length;
        let message =
            if is_proved { "the slice copy is a memcpy" } else { "the slice copy is a memcpy behind inline checks" };
        if !context.announce(Rewrite::SliceCopy, *call, message) {
            continue;
        }
        let build = Builder::before(*call);
        let bytes = build.mul(length, element);
        if is_proved {
            build.memcpy(to, from, bytes);
            call.erase();
        } else {
            let detour = Detour::around(call);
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
        context.changed(function, Cleanup::None);
    }
}
