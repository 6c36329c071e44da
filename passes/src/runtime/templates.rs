//! druntime's template hooks, and the C hooks whose meaning is more than a description can say.

use super::allocation::Fill;
use super::mangle::{Kind, Mangled};
use crate::ir::is_pristine;
use llvm::{Function, Module, Opcode, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Template {
    /// `a ~= x`: makes room for `n` elements.
    Extend,
    ExtendWorker,
    /// `a ~= b`
    Append,
    /// `char[] ~= dchar`
    AppendCharacter,
    Concatenate,
    SetLength,
    SetLengthWorker,
    /// `.dup` and `.idup`
    Duplicate,
    Capacity,
    Reserve,
    AssumeSafeAppend,
    /// `new T[][](a, b)`
    Matrix,
    /// `gc_qalloc`, which is `gc_malloc` with a `BlkInfo` for a result.
    QueryingMalloc,
    /// `new S` and the like: all that matters is that they allocate.
    Allocating,
    Lookup,
    Insert,
    /// The other functions that change an associative array.
    ChangeTable,
    TableLiteral,
    /// `k in aa` before druntime 2.112: `(aa, key's TypeInfo, &key)`.
    OldLookup,
    /// `aa[k]` as a target before druntime 2.112: `(&aa, TypeInfo, value's size, &key)`.
    OldInsert,
    SliceCopy,
    /// `foreach` over a string, with another type of character: `i32 (slice, body)`. The body takes so many variables.
    Decode {
        variables: u8,
    },
    ClassCast,
    SameClass,
    /// `i1 (ClassInfo, &offset)`: searches a class and its interfaces for the instance's own.
    FindInterface,
    /// Reports a failed check, and does not return.
    Failure,
    OutOfMemory,
}

use Template::*;

/// The start of the names of our own functions that take the place of a hook that allocates.
pub const OWN_ALLOCATING: &str = "drtopt.allocate.";

/// A name that does not start with `_D` must match whole.
const NAMES: &[(&str, Template)] = &[
    ("_D4core8internal5array9appending__T17_d_arrayappendcTX", Extend),
    ("_D4core8internal5array9appending__T18_d_arrayappendcTX_", ExtendWorker),
    ("_D4core8internal5array9appending__T15_d_arrayappendT", Append),
    ("_D4core8internal5array13concatenation__T14_d_arraycatnTX", Concatenate),
    ("_D4core8internal5array8capacity__T18_d_arraysetlengthT", SetLength),
    ("_D4core8internal5array8capacity__T19_d_arraysetlengthT_", SetLengthWorker),
    ("_D4core8lifetime__T11_d_newitemT", Allocating),
    ("_D4core8internal5array12construction__T14_d_newarraymTX", Matrix),
    ("_D4core8internal5array12construction__T12_d_newarray", Allocating),
    ("_D4core8internal5array12construction__T23_d_newarrayUPureNothrow", Allocating),
    ("_D4core8internal5array11duplication__T4_dup", Allocating),
    ("_D4core8internal5array5utils__T12__arrayAlloc", Allocating),
    ("_D6object__T3dup", Duplicate),
    ("_D6object__T4idup", Duplicate),
    ("_D6object__T8capacity", Capacity),
    ("_D6object__T7reserve", Reserve),
    ("_D6object__T16assumeSafeAppend", AssumeSafeAppend),
    ("_D4core8internal5newaa__T7_d_aaIn", Lookup),
    ("_D4core8internal5newaa__T9_d_aaGetY", Insert),
    ("_D4core8internal5newaa__T7_aaGetX", ChangeTable),
    ("_D4core8internal5newaa__T8_d_aaDel", ChangeTable),
    ("_D4core8internal5newaa__T8_aaClear", ChangeTable),
    ("_D4core8internal5newaa__T9_aaRehash", ChangeTable),
    ("_D4core8internal5newaa__T22_d_assocarrayliteralTX", TableLiteral),
    ("gc_qalloc", QueryingMalloc),
    ("_d_arrayappendcd", AppendCharacter),
    ("_aaInX", OldLookup),
    ("_aaGetY", OldInsert),
    ("_d_array_slice_copy", SliceCopy),
    ("_D4core8internal5cast_18_d_class_cast_impl", ClassCast),
    ("_d_class_cast", ClassCast),
    ("_d_dynamic_cast", ClassCast),
    ("_D4core8internal5cast_18areClassInfosEqual", SameClass),
    ("_D4core8internal5cast___T12_d_isbaseof2", FindInterface),
    ("_d_arraybounds_index", Failure),
    ("_d_arraybounds_slice", Failure),
    ("_d_arraybounds", Failure),
    ("_d_assert", Failure),
    ("_d_assert_msg", Failure),
    ("onOutOfMemoryError", OutOfMemory),
];

/// `_aApplycd1`, `_aApplyRwc2` and so on.
fn decoder(name: &str) -> Option<Template> {
    let rest = name.strip_prefix("_aApply")?;
    match *rest.strip_prefix('R').unwrap_or(rest).as_bytes() {
        [b'c' | b'w' | b'd', b'c' | b'w' | b'd', count @ (b'1' | b'2')] => Some(Decode { variables: count - b'0' }),
        _ => None,
    }
}

fn row(name: &str) -> Option<(&'static str, Template)> {
    if let Some(decoder) = decoder(name) {
        return Some(("_aApply", decoder));
    }
    if !["_D4core", "_D6object", "_d_", "_aa", "on", "gc_q"].iter().any(|start| name.starts_with(start)) {
        return None;
    }
    NAMES
        .iter()
        .copied()
        .find(|(known, _)| if known.starts_with("_D") { name.starts_with(known) } else { name == *known })
}

/// A copy that takes its caller's memory is no longer the hook.
fn is_original(function: Function) -> bool {
    ![".slot", ".arena", ".spare"].iter().any(|suffix| function.name().contains(suffix))
}

/// Whether the function belongs to Phobos's `Appender`.
pub fn is_appender_method(function: Function) -> bool {
    function.name().starts_with("_D3std5array__T8Appender")
}

/// Whether the function is `Appender.ensureAddable`, or a copy of it.
pub fn is_room_maker(function: Function) -> bool {
    is_appender_method(function)
        && function.name().contains("13ensureAddableMF")
        && function.parameters().len() >= 2
        && function.signature().result() == function.module().void()
}

/// Which hook the function is, if its name and its signature agree on one.
pub fn recognize(function: Function) -> Option<Template> {
    if function.name().starts_with(OWN_ALLOCATING) && is_original(function) {
        return Some(Allocating);
    }
    let (known, template) = row(function.name())?;
    let module = function.module();
    let (pointer, word, slice, truth) = (module.pointer(), module.word(), super::slice_type(module), module.integer(1));
    let parameters: Vec<_> = function.parameters().map(|parameter| parameter.ty()).collect();
    let result = function.signature().result();
    let is = |wanted: Type, all: &[Type]| result == wanted && parameters == all;
    let fits = match template {
        Extend => is(pointer, &[pointer, word]),
        ExtendWorker => is(pointer, &[pointer, word, truth]),
        Append => is(pointer, &[pointer, slice]),
        Concatenate => result == slice,
        Duplicate => is(slice, &[slice]),
        Capacity => is(word, &[slice]),
        Decode { .. } => is(module.integer(32), &[slice, module.structure(&[pointer; 2])]),
        AppendCharacter => is(slice, &[pointer, module.integer(32)]),
        Matrix => is(slice, &[slice, truth]),
        QueryingMalloc => is(module.void(), &[pointer, word, module.integer(32), pointer]),
        SetLength | Reserve => is(word, &[pointer, word]),
        AssumeSafeAppend => is(pointer, &[pointer]),
        SetLengthWorker => is(word, &[pointer, word, truth]),
        Lookup => parameters.len() == 2 && is(pointer, &[pointer, parameters[1]]),
        Insert => parameters.len() == 3 && is(pointer, &[pointer, parameters[1], pointer]),
        TableLiteral => is(pointer, &[slice, slice]),
        OldLookup => is(pointer, &[pointer; 3]),
        OldInsert => is(pointer, &[pointer, pointer, word, pointer]),
        SliceCopy => is(module.void(), &[pointer, word, pointer, word, word]),
        ClassCast => is(pointer, &[pointer; 2]),
        SameClass | FindInterface => is(truth, &[pointer; 2]),
        Allocating | ChangeTable | Failure | OutOfMemory => true,
    };
    // A module that defines a hook that is no template has replaced it.
    let original = known.contains("__T") || function.is_declaration();
    (fits && original && is_original(function) && !function.signature().is_variadic()).then_some(template)
}

pub fn arguments(function: &Function) -> impl Iterator<Item = Mangled<'_>> {
    let name = function.name();
    Mangled::template_arguments(name, row(name).map_or(name, |(prefix, _)| prefix))
}

fn callees(function: Function) -> impl Iterator<Item = Function> {
    function.calls().filter_map(|call| call.callee())
}

/// The hook of that kind which `function` calls.
pub fn inner(function: Function, wanted: Template) -> Option<Function> {
    callees(function).find(|&callee| recognize(callee) == Some(wanted))
}

/// Whether the module comes from a compiler whose collector has the calls in [`super::arrays::ArrayCalls`].
pub fn has_array_calls(module: Module) -> bool {
    let minor_version =
        |producer: String| producer.split_once("ldc version 1.")?.1.split('.').next()?.parse::<u32>().ok();
    let producers = module.named_metadata("llvm.ident").into_iter().flatten().flatten();
    producers.filter_map(|producer| minor_version(producer.to_string())).min() >= Some(42)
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
    pub fn attributes(self, build: &llvm::Builder) -> llvm::Value {
        build.module.integer(32).constant(super::APPENDABLE | if self.scanned { 0 } else { super::NO_SCAN })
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

/// For `Extend`. Only this druntime's worker has the calls that the rewrites of appends make too.
pub fn appended_element(module: Module, extend: Function) -> Option<Plain> {
    let worker = inner(extend, ExtendWorker)?;
    built_in_element(module, extend).or_else(|| {
        arguments(&extend).next()?.element().filter(|element| !element.shared)?;
        // The name does not describe a struct, but the unoptimised instance does.
        let called = |part: &str| worker.calls().find(|call| call.target().name().contains(part));
        let size = called("11newCapacity").filter(|call| call.argument_count() == 2)?.operand(1).as_integer()?;
        let postblit = called("__T12__doPostblit")?.callee().filter(|&postblit| is_pristine(postblit))?;
        let attributes = called("__T11__typeAttrs")?.callee().filter(|&attributes| is_pristine(attributes))?;
        let ors = attributes.instructions().filter(|at| at.opcode() == Opcode::Or);
        let flags = ors.filter_map(|at| at.operand(1).as_integer()).fold(0, |all, flag| all | flag);
        let plain = size > 0 && postblit.calls().all(|call| call.is_assume_like()) && flags & super::FINALIZE == 0;
        plain.then_some(Plain { size, scanned: flags & super::NO_SCAN == 0 })
    })
}

/// Whether an instance of `Append` only makes room and copies bytes.
pub fn appends_bytes(module: Module, append: Function) -> bool {
    let harmless = |callee: Function| callee.is_intrinsic() || callee.name() == "memcpy" || recognize(callee).is_some();
    built_in_element(module, append).is_some()
        || (is_pristine(append) && append.calls().all(|call| call.callee().is_some_and(harmless)))
}

/// What hashing and comparing a key reads, for a key whose type is built in and equals itself.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Key {
    /// Only the key itself.
    Flat,
    /// Also the elements of a slice.
    Slice { immutable: bool },
}

pub fn built_in_key(key: Mangled) -> Option<Key> {
    let is_flat = |ty: Mangled| matches!(ty.kind(), Kind::Integral(_) | Kind::Pointer);
    if is_flat(key) {
        return Some(Key::Flat);
    }
    let element = key.element().filter(|&element| key.kind() == Kind::Slice && is_flat(element))?;
    Some(Key::Slice { immutable: element.immutable })
}

/// For `Lookup` and `Insert`: the type of the table's keys, and that of the key that is passed.
fn key_types(hook: &Function, template: Template) -> Option<(Mangled<'_>, Option<Mangled<'_>>)> {
    let all: Vec<_> = arguments(hook).collect();
    Some(match template {
        Lookup => (all.first()?.element()?, all.get(3).copied()),
        _ => (*all.first()?, all.get(5).copied()),
    })
}

/// For `Lookup` and `Insert`: whether both the table's keys and the one that is passed are slices of plain elements.
pub fn has_slice_key(hook: Function, template: Template) -> bool {
    let is_slice = |ty: Mangled| matches!(built_in_key(ty), Some(Key::Slice { .. }));
    key_types(&hook, template).is_some_and(|(declared, passed)| is_slice(declared) && passed.is_some_and(is_slice))
}

/// For `Lookup` and `Insert`.
pub fn key_of(hook: Function, template: Template) -> Option<Key> {
    let (declared, passed) = key_types(&hook, template)?;
    // A table with immutable keys can be asked with a mutable one.
    match built_in_key(declared)? {
        Key::Slice { .. } => Some(passed.and_then(built_in_key).unwrap_or(Key::Slice { immutable: false })),
        Key::Flat => Some(Key::Flat),
    }
}
