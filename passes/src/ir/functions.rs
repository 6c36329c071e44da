//! What may be done to a function, and what may be concluded from its body.

use super::is_annotation;
use crate::limits::ir::LONGEST_DEFINITION;
use llvm::{BasicBlock, Call, Function, Linkage, Opcode, Place, Value};

/// Whether a function's body may be read and changed at all.
pub fn is_open(function: Function) -> bool {
    !function.is_declaration()
        && !["optnone", "naked", "presplitcoroutine"].iter().any(|name| function.has_attribute(Place::Whole, name))
}

/// Whether basic blocks and edges of the function can be split at will.
pub fn is_splittable(function: Function) -> bool {
    is_open(function) && function.basic_blocks().all(|bb| bb.terminator().opcode() != Opcode::RigidControl)
}

/// Whether the function is splittable, its flow graph shows all that can happen, and its frame outlives its calls.
pub fn is_ordinary(function: Function) -> bool {
    // LDC does not mark these as `returns_twice`.
    const TWICE: &[&str] = &["setjmp", "sigsetjmp", "getcontext", "vfork", "savectx", "llvm.eh.sjlj.setjmp"];
    let is_odd = |call: Call| {
        call.is_must_tail()
            || call.has_attribute(Place::Whole, "returns_twice")
            || TWICE.contains(&call.target().name().trim_start_matches('_'))
    };
    is_splittable(function) && !function.calls().any(is_odd)
}

/// Whether the function has never been through LLVM's optimiser, so that it still calls what its source calls.
pub fn is_pristine(function: Function) -> bool {
    !function.is_declaration() && function.entry().instructions().any(|at| at.is_promotable())
}

/// Whether a second copy of the body would work. Assembly may define labels.
pub fn can_copy(function: Function) -> bool {
    let is_unique = |call: Call| {
        (call.is_assembly() && !is_annotation(call))
            || call.has_attribute(Place::Whole, "noduplicate")
            || call.target().name() == "llvm.localescape"
    };
    !function.basic_blocks().any(BasicBlock::has_address) && !function.calls().any(is_unique)
}

/// Whether the body says what a call does, if need be after it has been pinned.
pub fn can_rely_on(function: Function) -> bool {
    has_visible_body(function) && (function.is_exact() || can_copy(function))
}

/// The part of [`can_rely_on`] that is quick to ask.
pub fn has_visible_body(function: Function) -> bool {
    is_open(function)
        && !function.is_interposable()
        && matches!(function.linkage(), Linkage::External | Linkage::Local | Linkage::OneDefinition)
        && !function.signature().is_variadic()
}

/// The function that a constant is, or that it is an alias of.
pub fn function_behind(global: Value) -> Option<Function> {
    global.aliasee().filter(|_| !global.is_interposable()).unwrap_or(global).as_function()
}

/// The function of a delegate, which is its second word, if that is a constant.
pub fn delegate_function(delegate: Value) -> Option<Function> {
    let is_layer = |it: &Value| it.opcode() == Opcode::InsertValue;
    let mut layers =
        std::iter::successors(Some(delegate), |it| is_layer(it).then(|| it.operand(0))).take(LONGEST_DEFINITION);
    let last = layers.find(|it| !is_layer(it) || it.indices() == [1])?;
    function_behind(if is_layer(&last) { last.operand(1) } else { last.member(1)? })
}

pub fn is_address_taken(function: Function) -> bool {
    let takes = |user: Value| match user.as_call() {
        Some(call) => !call.calls_only(function),
        None => user.aliasee().is_none() || user.is_used(),
    };
    function.users().any(takes)
}

/// Whether a sanitizer may move the function's variables to memory that no collector scans.
pub fn has_unscanned_frame(function: Function) -> bool {
    ["sanitize_address", "safestack"].iter().any(|name| function.has_attribute(Place::Whole, name))
}

/// The variables that the function starts with.
pub fn variables(function: Function) -> impl Iterator<Item = Value> {
    function.entry().instructions().filter(|at| at.opcode() == Opcode::Alloca)
}

/// The first instruction after those.
pub fn first_step(function: Function) -> Value {
    let entry = function.entry();
    entry.instructions().find(|at| at.opcode() != Opcode::Alloca).unwrap_or(entry.terminator())
}

pub fn instruction_count(function: Function) -> usize {
    function.instructions().filter(|at| !at.as_call().is_some_and(is_annotation)).count()
}

/// Returns whether it was done. It is not for a callee with slots, which the caller's budget has not counted.
pub fn inline(call: Call) -> bool {
    call.callee().is_some_and(|callee| can_copy(callee) && !variables(callee).any(super::is_slot)) && call.inline()
}
