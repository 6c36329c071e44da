//! druntime's template hooks, and the C hooks whose meaning is more than a description can say.

use super::mangle::Mangled;
use super::names::{OWN_ALLOCATING, original_name};
use super::text::{DECODE_CHARACTER, DECODE_WIDE_CHARACTER, Transcoding, decode_character_signature};
use crate::ir::{Marked, Marker};
use crate::runtime::slice_type;
use Template::*;
use llvm::{Function, Type};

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
    /// The step of those loops over a character that is not ASCII.
    DecodeCharacter,
    ClassCast,
    SameClass,
    /// `i1 (ClassInfo, &offset)`: searches a class and its interfaces for the instance's own.
    FindInterface,
    /// Reports a failed check, and does not return.
    Failure,
    OutOfMemory,
}

impl Template {
    /// Whether compiled programs depend on what the hook does, so that no druntime can change it.
    pub fn is_public_interface(self) -> bool {
        matches!(self, SliceCopy | Decode { .. } | Failure | OutOfMemory)
    }
}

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
    (DECODE_CHARACTER, DecodeCharacter),
    (DECODE_WIDE_CHARACTER, DecodeCharacter),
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

fn row(name: &str) -> Option<(&'static str, Template)> {
    if let Some(loop_form) = Transcoding::of(name) {
        return Some(("_aApply", Decode { variables: 1 + u8::from(loop_form.has_index) }));
    }
    if !["_D4core", "_D6object", "_d_", "_aa", "on", "gc_q"].iter().any(|start| name.starts_with(start)) {
        return None;
    }
    NAMES
        .iter()
        .copied()
        .find(|(known, _)| if known.starts_with("_D") { name.starts_with(known) } else { name == *known })
}

/// Which hook the function is, if its name and its signature agree on one.
pub fn recognize(function: Function) -> Option<Template> {
    let is_original = || !function.is_marked(Marker::Variant);
    if function.name().starts_with(OWN_ALLOCATING) {
        return is_original().then_some(Allocating);
    }
    let (known, template) = row(&original_name(function.name()))?;
    let module = function.module();
    let (pointer, word, slice, truth) = (module.pointer(), module.word(), slice_type(module), module.integer(1));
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
        DecodeCharacter => function.signature() == decode_character_signature(module),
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
    (fits && original && is_original() && !function.signature().is_variadic()).then_some(template)
}

/// The template arguments of a hook, as far as they are types that can be read.
pub fn arguments(function: &Function) -> impl Iterator<Item = Mangled<'_>> {
    let (name, original) = (function.name(), original_name(function.name()));
    let start = row(&original).map(|(prefix, _)| prefix.len() + name.len() - original.len());
    Mangled::template_arguments(name, start.map_or(name, |start| &name[..start]))
}

pub(super) fn callees(function: Function) -> impl Iterator<Item = Function> {
    function.calls().filter_map(|call| call.callee())
}

/// The hook of that kind which `function` calls.
pub fn inner(function: Function, wanted: Template) -> Option<Function> {
    callees(function).find(|&callee| recognize(callee) == Some(wanted))
}

/// Whether a hook that casts to a class is given one. The hook that also casts to interfaces moves the pointer for those.
pub fn casts_to_class(hook: Function, target: llvm::Value) -> bool {
    hook.name() != "_d_dynamic_cast" || target.name().ends_with("7__ClassZ")
}
