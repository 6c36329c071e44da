//! Builds calls of the collector and of the primitives that give an array room.

use super::Context;
use crate::runtime::d::arrays::Growth;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::{Plain, Primitive, slice_type};
use llvm::{Builder, Call, Compare, Function, Value};

impl Growth {
    /// The elements that there must be room for after the slice.
    pub fn room_wanted(self, build: &Builder) -> Value {
        let (length, number) = (self.length(), self.call.operand(2));
        if self.is_append() {
            return number;
        }
        build.select(build.compare(length, Compare::Less, number), build.sub(number, length), build.word(0))
    }

    pub fn bytes(self, build: &Builder, elements: Value) -> Value {
        if self.element.size == 1 { elements } else { build.mul(elements, build.word(self.element.size)) }
    }
}

/// The collector's public calls for arrays. Sizes are in bytes.
#[derive(Clone, Copy)]
pub struct ArrayCalls {
    pub malloc: Function,
    pub calloc: Function,
    expand: Function,
    reserve: Function,
    shrink: Function,
}

impl ArrayCalls {
    pub fn declare(context: &Context) -> Self {
        let [malloc, calloc, expand, reserve, shrink] = GcCall::FOR_ARRAYS.map(|call| context.gc_call(call));
        Self { malloc, calloc, expand, reserve, shrink }
    }

    fn call(build: &Builder, function: Function, start: Value, bytes: Value, amount: Value) -> Call {
        let call = build.call(function, &[build.pair(bytes, start), amount, build.truth(false)]);
        call.add_attribute(llvm::Place::Parameter(2), "zeroext", 0);
        call.add_attribute(llvm::Place::Whole, "nounwind", 0);
        call
    }

    pub fn expand(&self, build: &Builder, start: Value, bytes: Value, new_used: Value) -> Value {
        *Self::call(build, self.expand, start, bytes, new_used)
    }

    pub fn capacity(&self, build: &Builder, start: Value, bytes: Value) -> Value {
        *Self::call(build, self.reserve, start, bytes, build.word(0))
    }

    pub fn shrink(&self, build: &Builder, start: Value, bytes: Value, old_used: Value) -> Call {
        Self::call(build, self.shrink, start, bytes, old_used)
    }
}

pub fn load_slice(build: &Builder, slice: Value) -> (Value, Value) {
    let module = build.module;
    (
        build.load_unaligned(module.word(), slice),
        build.load_unaligned(module.pointer(), build.field(slice, module.pointer_bytes())),
    )
}

pub fn store_slice(build: &Builder, slice: Value, length: Value, pointer: Value) {
    build.store_unaligned(length, slice);
    build.store_unaligned(pointer, build.field(slice, build.module.pointer_bytes()));
}

/// The primitive `ptr (length, ptr, n)` that calls `hook` on a slice of its own.
pub fn by_value(context: &Context, kind: Primitive, hook: Function) -> Function {
    context.primitive(kind, hook, |build, parameters| {
        let module = build.module;
        let slice = build.variable(slice_type(module), "slice");
        build.store(build.pair(parameters[0], parameters[1]), slice);
        let arguments = [slice, parameters[2], build.truth(false)];
        build.call(hook, &arguments[..hook.parameters().len()]);
        build.ret(Some(build.load(module.pointer(), build.field(slice, module.pointer_bytes()))));
    })
}

/// Replaces an append by a call of the primitive for `worker`. Returns a builder after it, and where the new elements go.
pub fn make_room(
    context: &Context,
    call: Call,
    (worker, element): (Function, Plain),
    added: Value,
) -> (Builder, Value) {
    let (build, slice) = (Builder::before(*call), call.operand(0));
    let (length, pointer) = load_slice(&build, slice);
    call.replace_uses_with(slice);
    let grown = call.replace_by_call(by_value(context, Primitive::Grow(element), worker), &[length, pointer, added]);
    let build = Builder::after(grown);
    store_slice(&build, slice, build.add(length, added), *grown);
    let room = build.offset(*grown, build.mul(length, build.word(element.size)));
    (build, room)
}
