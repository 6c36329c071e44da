//! What an insertion into an associative array does with a key that is a slice.

use super::templates::has_slice_key;
use super::{Runtime, Template, slice_type};
use crate::ir::only_if;
use llvm::{Builder, Call, Function, Opcode, Value};

/// Whether each result is the address of a value that follows a slice in its entry. An aligned one may not.
fn returns_value_after_key(hook: Function, depth: u32) -> bool {
    fn is_after_key(hook: Function, result: Value, depth: u32) -> bool {
        let module = hook.module();
        match (result.opcode(), result.as_call().and_then(Call::callee)) {
            _ if depth == 0 => false,
            (Opcode::Phi, _) => result.operands().all(|choice| is_after_key(hook, choice, depth - 1)),
            (_, Some(inner)) => returns_value_after_key(inner, depth - 1),
            _ => module.split_address(result).1 as u64 == 2 * module.pointer_bytes(),
        }
    }
    let mut returns = hook.blocks().map(|block| block.terminator()).filter(|end| end.opcode() == Opcode::Return);
    !hook.is_declaration() && returns.all(|end| is_after_key(hook, end.operand(0), depth))
}

/// The key of an insertion that only reads its elements, and copies the slice into the entry if that is new.
pub fn copied_key(runtime: &Runtime, call: Call) -> Option<Value> {
    let hook = call.callee().filter(|_| runtime.template(call) == Some(Template::Insert))?;
    let is_plain = call.operand(1).ty() == slice_type(hook.module())
        && has_slice_key(hook, Template::Insert)
        && returns_value_after_key(hook, 4);
    is_plain.then(|| call.operand(1))
}

/// Has the caller repeat the store of a [`copied_key`]. Returns the instruction that reads the key for it.
pub fn store_key_again(insertion: Call) -> Value {
    let is_new = |build: &Builder| build.is_zero(build.load(build.module.integer(8), insertion.operand(2)));
    let mut reader = None;
    only_if(insertion.continuation(), is_new, |build| {
        let pointer = *reader.insert(build.extract(insertion.operand(1), 1));
        build.store(pointer, build.offset(*insertion, build.word(build.module.pointer_bytes().wrapping_neg())));
    });
    reader.expect("the branch is built")
}
