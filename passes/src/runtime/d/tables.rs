//! Associative arrays, or *tables*: their keys, their layout, and the calls that read and change them.

use super::blocks::{GcCall, size_class};
use super::hooks::{arguments, callees, inner, recognize};
use super::mangle::{Kind, Mangled};
use super::names::is_in;
use crate::ir::{Marked, Marker};
use crate::limits::runtime::DEEPEST_RESULT;
use crate::runtime::{Hook, Plain, Runtime, Template, slice_type};
use llvm::{Call, Function, Linkage, Module, Opcode, Place, Type, Value};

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
    let mut returns = hook.basic_blocks().map(|block| block.terminator()).filter(|end| end.opcode() == Opcode::Return);
    !hook.is_declaration() && returns.all(|end| is_after_key(hook, end.operand(0), depth))
}

/// The key of an insertion that only reads its elements, and copies the slice into the entry if that is new.
pub fn copied_key(runtime: &Runtime, call: Call) -> Option<Value> {
    let hook = call.callee().filter(|_| runtime.template(call) == Some(Template::Insert))?;
    let is_plain = call.operand(1).ty() == slice_type(hook.module())
        && has_slice_key(hook, Template::Insert)
        && returns_value_after_key(hook, DEEPEST_RESULT);
    is_plain.then(|| call.operand(1))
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
        Template::Lookup => (all.first()?.element()?, all.get(3).copied()),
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

/// Where the pointer of a [`copied_key`] is in its entry, counted from the value.
pub fn key_pointer_offset(module: Module) -> i64 {
    -(module.pointer_bytes() as i64)
}

/// The argument of an insertion that points to the byte which says whether the key was there.
pub fn found_flag(insertion: Call) -> Option<Value> {
    (insertion.argument_count() == 3).then(|| insertion.operand(2))
}

/// Where a table's pointers are, in bytes.
pub struct Layout {
    pub buckets_in_header: u64,
    pub entry_in_bucket: u64,
    pub bucket_size: u64,
}

impl Layout {
    pub fn of(module: Module) -> Layout {
        let word = module.pointer_bytes();
        Layout { buckets_in_header: word, entry_in_bucket: word, bucket_size: 2 * word }
    }
}

/// A table's header in the versions whose hooks are templates, with 8-byte words. It starts with its slice of buckets.
pub mod header {
    pub const BYTES: u64 = 72;
    /// Three fields of 32 bits: the buckets that are or were filled, those that were emptied, and a bound on the first.
    pub const USED: u64 = 16;
    pub const DELETED: u64 = 20;
    pub const FIRST_USED: u64 = 32;
    /// A new table has so many buckets, and gets four times as many once they would be over four fifths full.
    pub const FIRST_BUCKETS: u64 = 8;
    pub const GROWTH: u64 = 4;
    pub const MOST_LOAD: (u64, u64) = (4, 5);

    pub const fn most_keys(buckets: u64) -> u64 {
        buckets * MOST_LOAD.0 / MOST_LOAD.1
    }
}

/// The hook, and the function that does the work of an insertion, unless that is inlined.
pub fn with_worker(hook: Function) -> impl Iterator<Item = Function> {
    [hook].into_iter().chain(inner(hook, Template::ChangeTable))
}

pub fn is_resizer(function: Function) -> bool {
    is_table_code(function.name()) && function.name().contains("6resizeMF")
}

/// For an insertion: `void (ptr header, word buckets)`, which rehashes its table.
pub fn resizer(hook: Function) -> Option<Function> {
    let module = hook.module();
    let signature = Type::function(module.void(), &[module.pointer(), module.word()], false);
    let called = with_worker(hook).flat_map(callees).filter(|callee| is_table_code(callee.name()));
    called
        .flat_map(|callee| [callee].into_iter().chain(callees(callee)))
        .find(|&it| is_resizer(it) && it.signature() == signature)
}

/// For a `Lookup` or an `Insert` that takes a slice of integers by value: the size of those.
pub fn key_element_size(runtime: &Runtime, call: Call) -> Option<u64> {
    let (hook, template) = call.callee().zip(runtime.template(call))?;
    let size = |key: Mangled| match key.element().filter(|_| key.kind() == Kind::Slice)?.kind() {
        Kind::Integral(size) => Some(size),
        _ => None,
    };
    let (declared, passed) = key_types(&hook, template)?;
    size(declared).filter(|&it| passed.and_then(size) == Some(it) && call.operand(1).ty() == slice_type(runtime.module))
}

fn is_named(function: Function, template: &str) -> bool {
    is_in(function.name(), &[&format!("4core8internal5newaa__T{}{template}", template.len())])
}

/// What a function of druntime does with the table that is its first argument. None keeps a pointer into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// It takes the table's variable, and returns the place of a value.
    Insert,
    /// It returns the place of a value, or null.
    Find,
    Remove,
    /// It copies the keys or the values, in the table's order.
    List,
}

impl Operation {
    pub fn of(runtime: &Runtime, call: Call) -> Option<Operation> {
        let callee = call.callee().filter(|callee| !callee.is_marked(Marker::Variant))?;
        // LLVM may have changed the parameters of a local function that we did not hold.
        let is_original = callee.is_marked(Marker::Held) || callee.linkage() != Linkage::Local;
        let is_any = |templates: &[&str]| is_original && templates.iter().any(|name| is_named(callee, name));
        match runtime.template(call) {
            Some(Template::Insert) => Some(Operation::Insert),
            Some(Template::Lookup) => Some(Operation::Find),
            _ if is_any(&["_aaGetX"]) => Some(Operation::Insert),
            _ if is_any(&["_d_aaDel", "_aaClear"]) => Some(Operation::Remove),
            _ => is_any(&["_aaKeys", "_aaValues"]).then_some(Operation::List),
        }
    }
}

/// For an insertion whose key and value are built in, and so never learn their address: its entry.
pub fn plain_entry(hook: Function) -> Option<Plain> {
    let ([key, value], word) =
        (arguments(&hook).take(2).collect::<Vec<_>>().try_into().ok()?, hook.module().pointer_bytes());
    built_in_key(key)?;
    let (key_size, value_size) = (key.size(word)?, value.size(word)?);
    let size = key_size.next_multiple_of(value_size.min(word)) + value_size;
    Some(Plain { size: size_class(size, false)?, scanned: !(key.is_number() && value.is_number()) })
}

/// Whether the call allocates an entry of at most so many bytes.
pub fn makes_entry(call: Call, bytes: u64) -> bool {
    GcCall::Malloc.is_called_by(call)
        && call.operand(0).as_integer().is_some_and(|size| size <= bytes)
        && call.operand(2).name().contains("TypeInfo_S4core8internal5newaa__T5EntryT")
}

pub fn is_table_code(name: &str) -> bool {
    is_in(name, &["4core8internal5newaa"])
}

/// The functions that other code calls to read a table, or to make a new one.
const READERS: &str = "_d_aaLen _d_aaNew _d_aaGetRvalueX _d_aaEqual _d_aaApply _d_aaApply2 _aaDup _aaKeys _aaValues _aaEqual \
    _aaOpEqual _aaGetHash _aaRange _aaRangeEmpty _aaRangeFrontKey _aaRangeFrontValue _aaRangePopFront _toAA _refAA makeAA";

/// Whether the module can change a table only by calling a hook that we know and can keep from the inliner.
pub fn only_hooks_change_tables(module: Module) -> bool {
    let is_reader = |function: Function| {
        let template = function.name().strip_prefix("_D4core8internal5newaa__T").unwrap_or_default();
        READERS.split_whitespace().any(|reader| template.starts_with(&format!("{}{reader}", reader.len())))
    };
    let is_safe = |function: Function| match recognize(function) {
        Some(Template::Lookup | Template::TableLiteral) => true,
        Some(_) => !function.has_attribute(Place::Whole, "alwaysinline"),
        None => {
            is_reader(function) || function.call_sites().all(|call| is_table_code(call.basic_block().function().name()))
        }
    };
    module.functions().filter(|function| is_table_code(function.name()) && !function.is_declaration()).all(is_safe)
}

/// For `TableLiteral`: whether its types alone show that building the table runs only druntime.
pub fn has_built_in_entries(hook: Function) -> bool {
    matches!(arguments(&hook).collect::<Vec<_>>()[..], [key, value, ..] if built_in_key(key).is_some() && value.kind() != Kind::Other)
}

/// Whether the function takes the values out of a literal's array, which a constant would not allow.
pub fn moves_values(function: Function) -> bool {
    callees(function).any(|callee| callee.name().contains("_aaMove"))
}

pub fn is_access(hook: Hook) -> bool {
    matches!(hook, Hook::Template(Template::Lookup | Template::Insert | Template::OldLookup | Template::OldInsert))
}

/// A lookup or an insertion.
#[derive(Clone, Copy)]
pub struct Access {
    pub call: Call,
    /// An insertion takes the address of the table's variable.
    pub inserts: bool,
    pub key: Value,
    /// The size of the key, if `key` is its address.
    pub key_size: Option<u64>,
    /// `None` for a key that is not built in.
    pub kind: Option<Key>,
    /// The hook is compiled into druntime, so that no code which changes a table can be inlined.
    pub is_prebuilt: bool,
}

impl Access {
    pub fn of(runtime: &Runtime, call: Call) -> Option<Access> {
        let (hook, template) = (call.callee()?, runtime.template(call).filter(|&it| is_access(Hook::Template(it)))?);
        let inserts = matches!(template, Template::Insert | Template::OldInsert);
        if matches!(template, Template::Lookup | Template::Insert) {
            let (key, key_size, kind) = (call.operand(1), hook.dereferenceable_bytes(1), key_of(hook, template));
            let is_described = key_size.is_some()
                || !key.ty().is_pointer()
                || (kind == Some(Key::Flat) && !call.has_attribute(Place::Parameter(1), "byval"));
            return is_described.then_some(Access { call, inserts, key, key_size, kind, is_prebuilt: false });
        }
        let type_info = call.operand(1);
        let named = Mangled::of_type_info(type_info.name())?;
        let ty = if inserts { named.element()? } else { named };
        // These hooks do not say whether the key that is passed is as immutable as the table's.
        let kind = Some(if built_in_key(ty)? == Key::Flat { Key::Flat } else { Key::Slice { immutable: false } });
        let (key, key_size) = (call.operand(call.argument_count() - 1), Some(ty.size(runtime.module.pointer_bytes())?));
        Some(Access { call, inserts, key, key_size, kind, is_prebuilt: true })
    }
}

/// Before druntime 2.112, the hooks for tables had C names.
pub fn is_prebuilt_hook(name: &str) -> bool {
    name.starts_with("_aa")
}

/// Whether the call builds the same table each time, and runs no user code.
pub fn is_constant_literal(call: Call) -> bool {
    call.is_marked(Marker::ConstantLiteral) && call.arguments().all(Value::is_constant)
}
