//! Arrays: their elements, and what the hooks and primitives that give them room are asked for.

use super::blocks::{APPENDABLE, FINALIZE, NO_SCAN};
use super::hooks::{arguments, callees, inner, recognize};
use super::mangle::{Kind, Mangled};
use crate::ir::is_pristine;
use crate::runtime::{Fill, Primitive, Runtime, Template, slice_type};
use llvm::{Call, Function, Module, Opcode, Place, Type, Value};

/// A call of a primitive that gives an array room.
#[derive(Clone, Copy)]
pub struct Growth {
    pub call: Call,
    pub element: Plain,
    pub kind: Primitive,
}

impl Growth {
    /// Only an append.
    pub fn of(runtime: &Runtime, call: Call) -> Option<Growth> {
        Growth::of_any_kind(runtime, call).filter(|growth| growth.is_append())
    }

    pub fn of_any_kind(runtime: &Runtime, call: Call) -> Option<Growth> {
        let kind = runtime.primitive(call)?;
        match kind {
            Primitive::Grow(element)
            | Primitive::Resize(Some((element, _)))
            | Primitive::Reserve(element)
            | Primitive::Shrink(element) => Some(Growth { call, element, kind }),
            _ => None,
        }
    }

    pub fn is_append(self) -> bool {
        matches!(self.kind, Primitive::Grow(_))
    }

    pub fn length(self) -> Value {
        self.call.operand(0)
    }

    pub fn pointer(self) -> Value {
        self.call.operand(1)
    }

    /// For an append.
    pub fn added(self) -> Value {
        self.call.operand(2)
    }
}

/// Whether the hook gets its arrays from `gc_malloc` alone. An older collector must also be told their length.
pub fn allocates_arrays_with_malloc(hook: Function) -> bool {
    let nearby = callees(hook).flat_map(|callee| callees(callee).chain([callee]));
    let mut makers = nearby.filter(|callee| callee.name().contains("__T12__arrayAlloc"));
    makers.any(|maker| callees(maker).any(|callee| callee.name() == "gc_malloc"))
}

/// The element of an array that is not `shared` and has no postblit, copy constructor or destructor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Plain {
    pub size: u64,
    pub scanned: bool,
}

impl Plain {
    /// The attributes of a block for an array of these.
    pub fn attributes(self, module: Module) -> Value {
        module.integer(32).constant(APPENDABLE | if self.scanned { 0 } else { NO_SCAN })
    }
}

/// For a hook whose first template argument is a slice of a built-in type.
pub fn built_in_element(module: Module, hook: Function) -> Option<Plain> {
    plain(module, arguments(&hook).next()?.element()?)
}

/// For `SetLength`, if the element is built in and starts as one byte repeated.
pub fn filled_element(module: Module, hook: Function) -> Option<(Plain, u8)> {
    let element = arguments(&hook).next()?.element()?;
    let Fill::Byte(byte) = super::typeinfo::built_in_initial(element)? else { return None };
    Some((plain(module, element)?, byte))
}

/// For a built-in type.
pub fn plain(module: Module, element: Mangled) -> Option<Plain> {
    let size = element.size(module.pointer_bytes()).filter(|_| !element.shared && element.kind() != Kind::Void)?;
    Some(Plain { size, scanned: !element.is_number() })
}

/// For `Extend`, and for an `Append` that only copies bytes: the worker that makes room, and the element. Only a
/// druntime with such a worker has the calls that the rewrites of appends make too.
pub fn room_worker(module: Module, hook: Function) -> Option<(Function, Plain)> {
    let is_append = recognize(hook) == Some(Template::Append);
    let extend = if is_append { inner(hook, Template::Extend).filter(|_| appends_bytes(module, hook))? } else { hook };
    let worker = inner(extend, Template::ExtendWorker)?;
    Some((worker, appended_element(module, extend, worker)?))
}

fn appended_element(module: Module, extend: Function, worker: Function) -> Option<Plain> {
    built_in_element(module, extend).or_else(|| {
        arguments(&extend).next()?.element().filter(|element| !element.shared)?;
        // The name does not describe a struct, but the unoptimised instance does.
        let called = |part: &str| worker.calls().find(|call| call.target().name().contains(part));
        let size = called("11newCapacity").filter(|call| call.argument_count() == 2)?.operand(1).as_integer()?;
        let postblit = called("__T12__doPostblit")?.callee().filter(|&postblit| is_pristine(postblit))?;
        let attributes = called("__T11__typeAttrs")?.callee().filter(|&attributes| is_pristine(attributes))?;
        let ors = attributes.instructions().filter(|at| at.opcode() == Opcode::Or);
        let flags = ors.filter_map(|at| at.operand(1).as_integer()).fold(0, |all, flag| all | flag);
        let plain = size > 0 && postblit.calls().all(|call| call.is_assume_like()) && flags & FINALIZE == 0;
        plain.then_some(Plain { size, scanned: flags & NO_SCAN == 0 })
    })
}

/// Whether an instance of `Append` only makes room and copies bytes.
fn appends_bytes(module: Module, append: Function) -> bool {
    let harmless = |callee: Function| callee.is_intrinsic() || callee.name() == "memcpy" || recognize(callee).is_some();
    built_in_element(module, append).is_some()
        || (is_pristine(append) && append.calls().all(|call| call.callee().is_some_and(harmless)))
}

/// How a concatenation is given one of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Slice,
    SliceByReference,
    Element,
    ElementByReference,
}

/// For `Concatenate` on `element`. Only the mangled types tell: a static array may have the size of a slice or of an element.
pub fn concatenated(module: Module, hook: Function, element: Plain) -> Option<Vec<Operand>> {
    let mut types = arguments(&hook);
    let own =
        types.next()?.element().filter(|&own| own.kind() != Kind::Slice && plain(module, own) == Some(element))?;
    let is_element = |ty: Mangled| ty.kind() == own.kind();
    let operand = |(ty, (parameter, index)): (Mangled, (Value, u32))| {
        let is_slice = ty.kind() == Kind::Slice && ty.element().is_some_and(is_element);
        match (is_slice, hook.dereferenceable_bytes(index).is_some()) {
            _ if hook.has_attribute(Place::Parameter(index), "byval") => None,
            (true, true) => Some(Operand::SliceByReference),
            (true, false) => (parameter.ty() == slice_type(module)).then_some(Operand::Slice),
            (false, true) => is_element(ty).then_some(Operand::ElementByReference),
            // A `bool` is passed as one bit.
            (false, false) => (is_element(ty) && parameter.ty() != module.integer(1)).then_some(Operand::Element),
        }
    };
    let operands: Vec<_> = types.skip(1).zip(hook.parameters().zip(0..)).map(operand).collect::<Option<_>>()?;
    (operands.len() == hook.parameters().len()).then_some(operands)
}

/// For `Matrix`: the instance of `_d_newarrayT` that makes the innermost rows.
pub fn row_maker(hook: Function) -> Option<Function> {
    let called = |function: Function, part| callees(function).find(|it| it.name().contains(part));
    let maker =
        called(called(hook, "__allocateInnerArray").filter(|&inner| is_pristine(inner))?, "__T12_d_newarrayTT")?;
    let module = hook.module();
    (maker.signature() == Type::function(slice_type(module), &[module.word(), module.integer(1)], false))
        .then_some(maker)
}
