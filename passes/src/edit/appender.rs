//! Builds the code through which an `Appender` [finds its arena](crate::runtime::d::appender).

use crate::ir::{Arena, Detour};
use crate::limits::stack::BUFFER;
use crate::runtime::WIDEST_ALIGNMENT;
use crate::runtime::d::appender::{ArenaHook, PADDING, block_info_fields};
use crate::runtime::d::blocks::SIZE_CLASSES;
use llvm::{Builder, Call, Compare, Function, Module, Type, Value};

/// An address fits the padding once these bits, which are zero in any slot's, are dropped.
const DROPPED_BITS: u64 = 4;

fn padding_type(module: Module) -> Type {
    module.integer(8 * (PADDING.end - PADDING.start) as u32)
}

/// Null if the header has none.
fn attached(build: &Builder, header: Value) -> Arena {
    let packed = build.load_unaligned(padding_type(build.module), build.field(header, PADDING.start));
    Arena(build.pointer_to(build.mul(build.resize(packed, build.module.word()), build.word(1 << DROPPED_BITS))))
}

/// Replaces an offer: its header gets `arena`.
pub fn attach(offer: Call, arena: Value) {
    let build = Builder::before(*offer);
    let shifted = build.shift_right(build.address_of(arena), build.word(DROPPED_BITS));
    let packed = build.resize(shifted, padding_type(build.module));
    // A tagged address is too wide.
    let fits = build.compare(build.resize(packed, shifted.ty()), Compare::Equal, shifted);
    build.store_unaligned(build.select(fits, packed, packed.ty().zero()), build.field(offer.operand(0), PADDING.start));
    offer.erase();
}

/// Fills in what `gc_qalloc` returns: a block's address, size and attributes.
pub fn describe_block(build: &Builder, info: Value, fields: [Value; 3]) {
    for (offset, value) in block_info_fields(build.module).into_iter().zip(fields) {
        build.store(value, build.field(info, offset));
    }
}

/// A primitive's body. `hook` is the function that it stands for.
pub fn define(kind: ArenaHook, build: &Builder, parameters: &[Value], hook: Function) {
    if kind == ArenaHook::Offer {
        // With an empty body, a link could drop the call or its argument.
        build.volatile_memset(build.field(parameters[0], PADDING.start), 0, build.word(PADDING.end - PADDING.start));
        return build.ret(None);
    }
    let call = build.call(hook, &parameters[1..]);
    build.ret((kind == ArenaHook::Extend).then_some(*call));
    let build = &Detour::around(call);
    // Most `Appender`s have no arena, so the hook is not the unlikely path.
    let require = |condition: Value| build.when(build.not(condition), || build.fall_back());
    let arena = attached(build, parameters[0]);
    require(build.is_not_zero(arena.0));
    if let (ArenaHook::Allocate, &[_, info, bytes, attributes, _]) = (kind, parameters) {
        require(build.compare(build.sub(bytes, build.word(1)), Compare::Less, build.word(BUFFER)));
        let classes = SIZE_CLASSES.iter().rev().filter(|&&class| class < BUFFER).map(|&class| build.word(class));
        let size = classes.fold(build.word(BUFFER), |larger, class| {
            build.select(build.compare(bytes, Compare::AtMost, class), class, larger)
        });
        // The collector's block would be aligned to the lowest bit of its size.
        let capped = build.or(size, build.word(WIDEST_ALIGNMENT));
        let (block, has_room) = arena.next(build, size, build.and(capped, build.sub(build.word(0), capped)));
        require(has_room);
        arena.take(build, block, size);
        describe_block(build, info, [block, size, attributes]);
        build.answer(None);
    } else {
        require(arena.contains(build, parameters[1]));
        build.answer(Some(build.word(0)));
    }
}
