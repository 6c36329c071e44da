//! A result of `format` that is only sometimes kept is copied as the call returns. The callee's buffers then stay in
//! the frame, and the copy is a site of this function, which can move.
//!
//! # Soundness
//! The result is a new, immutable string, and the only pointer to its buffer that the callee leaves. Like that buffer,
//! the copy is not scanned and has no room to append to.

use crate::analysis::escape::{Graph, NodeId, Origin};
use crate::edit::Context;
use crate::ir::{can_copy, instruction_count};
use crate::limits::copies::FOR_RETURNED;
use crate::limits::stack::SMALL_BUFFER;
use crate::runtime::d::blocks::{GcCall, NO_SCAN};
use crate::runtime::d::library::returns_new_string;
use crate::runtime::{LEAST_ALIGNMENT, slice_type};
use llvm::{Builder, Call};

pub fn can_copy_result(context: &Context, graph: &Graph, call: Call, node: NodeId) -> bool {
    let (function, made) = (graph.function, graph.node(node));
    let is_kept = matches!(made.origin, Origin::AppenderBuffers(_)) && made.escape.is_some();
    let Some(callee) = call.callee().filter(|_| is_kept && call.ty() == slice_type(context.module)) else {
        return false;
    };
    returns_new_string(context.runtime, callee)
        && context.analysis().summary(callee).is_some_and(|known| !known.summary.leaves_fresh)
        && can_copy(callee)
        && instruction_count(callee) <= FOR_RETURNED
        && context.runtime.can_call(&[GcCall::Malloc])
        && !context.is_left_to_link(function)
        && context.room(function, &context.recursion(graph), LEAST_ALIGNMENT) >= SMALL_BUFFER
        && context.program().garbage.borrow().dependence(context.runtime, function)(call).is_none()
}

pub fn copy_result(context: &Context, call: Call) {
    context.rely_on_summaries(call.callee());
    let build = Builder::after(call);
    let result = build.freeze(*call);
    call.replace_uses_with(result);
    result.set_operand(0, *call);
    let build = Builder::before(result);
    let (length, start) = (build.extract(*call, 0), build.extract(*call, 1));
    // An empty string need not be null.
    let bytes = build.select(build.is_zero(length), build.word(1), length);
    let flags = context.module.integer(32).constant(NO_SCAN);
    let copy = *build.call(context.gc_call(GcCall::Malloc), &[bytes, flags, build.null()]);
    build.memcpy(copy, start, length);
    result.replace_uses_with(build.pair(length, build.select(build.is_zero(start), build.null(), copy)));
    result.erase();
}
