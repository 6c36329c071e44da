//! Phobos's `Appender`, and how it finds an arena to take its small buffers from.
//!
//! The `Appender`'s header ends in seven bytes of padding, which Phobos sets to zero. The arena's address goes there,
//! so that it reaches the code that grows the buffer through any calls in between, with no copy of them.
//!
//! # Soundness
//! Code that we have not changed ignores the padding. The analysis follows it as a field, so an arena is placed only
//! if neither the header nor a buffer outlives it. A buffer has the size that the default collector would give it and
//! is never extended, like any small block, so `capacity` is the same and the array moves at the same points.

use super::mangle::Mangled;
use super::names::is_in;
use crate::ir::transfer;
use crate::runtime::{Runtime, Template};
use llvm::{Call, Function, Module, Type, Value};

/// Where the padding is in the header, on a target with 8-byte words.
pub const PADDING: std::ops::Range<u64> = 25..32;
/// The header's other fields. They count elements.
pub const CAPACITY: u64 = 0;
pub const LENGTH: u64 = 8;
pub const POINTER: u64 = 16;
const TEMPLATE: &str = "3std5array__T8Appender";

/// The primitives. Each takes the header first.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ArenaHook {
    /// Stands where a header is new. It does nothing, unless a promotion replaces it by a store of an arena's address.
    Offer,
    /// `gc_qalloc`, which tries the arena first.
    Allocate,
    /// `gc_extend`, which does not ask the collector about a buffer in the arena.
    Extend,
}

impl ArenaHook {
    pub fn signature(self, module: Module) -> Type {
        let (pointer, word) = (module.pointer(), module.word());
        match self {
            ArenaHook::Offer => Type::function(module.void(), &[pointer], false),
            ArenaHook::Allocate => {
                Type::function(module.void(), &[pointer, pointer, word, module.integer(32), pointer], false)
            }
            ArenaHook::Extend => Type::function(word, &[pointer, pointer, word, word, pointer], false),
        }
    }

    /// The primitive that can stand for a call of the collector.
    pub fn for_call(call: Call) -> Option<ArenaHook> {
        let kind = match call.callee().filter(|callee| callee.is_declaration())?.name() {
            "gc_qalloc" => ArenaHook::Allocate,
            "gc_extend" => ArenaHook::Extend,
            _ => return None,
        };
        let module = call.basic_block().function().module();
        let types: Vec<_> = [module.pointer()].into_iter().chain(call.arguments().map(Value::ty)).collect();
        (kind.signature(module) == Type::function(call.ty(), &types, false)).then_some(kind)
    }
}

/// The offsets of a block's address, size and attributes in the description that `Allocate` fills in.
pub fn block_info_fields(module: Module) -> [u64; 3] {
    [0, 1, 2].map(|index| index * module.pointer_bytes())
}

pub fn is_method(function: Function) -> bool {
    is_in(function.name(), &[TEMPLATE])
}

/// Whether the function is `Appender.ensureAddable`, or a copy of it.
pub fn is_room_maker(function: Function) -> bool {
    is_method(function)
        && function.name().contains("13ensureAddableMF")
        && function.parameters().len() >= 2
        && function.signature().result() == function.module().void()
}

/// Whether the call is `put(dchar)` or `put(wchar)` on an `Appender` of UTF-8 whose header we know.
pub fn puts_wide_character(runtime: &Runtime, call: Call) -> bool {
    let (module, target) = (runtime.module, call.target());
    let mut methods = ["TAyaZQo", "TAxaZQo", "TAaZQn"].iter();
    let method = target
        .name()
        .strip_prefix("_D")
        .and_then(|rest| rest.strip_prefix(TEMPLATE))
        .and_then(|rest| methods.find_map(|it| rest.strip_prefix(it)));
    let item = method.and_then(|it| it.strip_prefix("__T3putT")).map(|it| it.trim_start_matches(['x', 'y']));
    let bits = match item.and_then(|it| it.get(..2)) {
        Some("wZ") => 32,
        Some("uZ") => 16,
        _ => return false,
    };
    runtime.version.has_checked_phobos()
        && module.pointer_bytes() == 8
        && call.signature() == Type::function(module.void(), &[module.pointer(), module.integer(bits)], false)
}

/// The call that makes a header, and the one that then clears its padding. Another layout has no such pair.
pub fn new_header(runtime: &Runtime, method: Function) -> Option<(Call, Call)> {
    method.calls().find_map(|clearing| {
        let fill = transfer(clearing).filter(|it| it.from.is_none() && clearing.operand(1).is_zero())?;
        let (header, offset) = runtime.module.split_address(fill.to);
        let header = header.as_call().filter(|&call| runtime.template(call) == Some(Template::Allocating))?;
        let cleared = offset as u64..(offset as u64).saturating_add(fill.bytes.as_integer()?);
        (cleared == PADDING && header.target().name().contains(TEMPLATE)).then_some((header, clearing))
    })
}

/// Whether the `Appender` that an offer is made to holds numbers or characters. The offer's name ends with its header's hook.
pub fn holds_numbers(offer: Call) -> bool {
    let target = offer.target();
    let name = target.name();
    let array =
        name.find(TEMPLATE).and_then(|at| Mangled::template_arguments(name, &name[..at + TEMPLATE.len()]).next());
    array.and_then(Mangled::element).is_some_and(Mangled::is_number)
}
