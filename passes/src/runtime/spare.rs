//! A spare is an arena that one of Phobos's `Appender`s takes its small buffers from, before it asks the collector.
//!
//! The `Appender`'s header ends in seven bytes of padding, which Phobos sets to zero. The spare's address goes there,
//! so that it reaches the code that grows the buffer through any calls in between, with no copy of them.
//!
//! # Soundness
//! Code that we have not changed ignores the padding. The analysis follows it as a field, so a spare is placed only
//! if neither the header nor a buffer outlives it. A buffer has the size that the default collector would give it and
//! is never extended, like any small block, so `capacity` is the same and the array moves at the same points.

use super::Primitive;
use crate::ir::{Arena, Detour};
use llvm::{Builder, Call, Compare, Function, Module, Type, Value};

/// Where the padding is in the header, on a target with 8-byte words.
pub const PADDING: std::ops::Range<u64> = 25..32;
/// An address fits the padding once these bits, which are zero in any slot's, are dropped.
const DROPPED_BITS: u64 = 4;
/// Of each buffer.
pub const ALIGNMENT: u64 = 1 << DROPPED_BITS;
/// The sizes of the default collector's smallest blocks.
const SIZE_CLASSES: [u64; 10] = [16, 32, 48, 64, 96, 128, 176, 256, 368, 512];

/// The primitives. Each takes the header first.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Spare {
    /// Stands where a header is new. It does nothing, unless it is replaced by [`attach`].
    Offer,
    /// `gc_qalloc`, which tries the spare first.
    Allocate,
    /// `gc_extend`, which does not ask the collector about a buffer in the spare.
    Extend,
}

impl Spare {
    pub fn signature(self, module: Module) -> Type {
        let (pointer, word) = (module.pointer(), module.word());
        match self {
            Spare::Offer => Type::function(module.void(), &[pointer], false),
            Spare::Allocate => {
                Type::function(module.void(), &[pointer, pointer, word, module.integer(32), pointer], false)
            }
            Spare::Extend => Type::function(word, &[pointer, pointer, word, word, pointer], false),
        }
    }

    /// The primitive's body. `hook` is the function that it stands for.
    pub fn define(self, build: &Builder, parameters: &[Value], hook: Function) {
        if self == Spare::Offer {
            // With an empty body, a link could drop the call or its argument.
            build.volatile_memset(
                build.field(parameters[0], PADDING.start),
                0,
                build.word(PADDING.end - PADDING.start),
            );
            return build.ret(None);
        }
        let call = build.call(hook, &parameters[1..]);
        build.ret((self == Spare::Extend).then_some(*call));
        let build = &Detour::around(call);
        // Most `Appender`s have no spare, so the hook is not the unlikely path.
        let require = |condition: Value| build.when(build.not(condition), || build.fall_back());
        let arena = attached(build, parameters[0]);
        require(build.is_not_zero(arena.0));
        if let (Spare::Allocate, &[_, info, bytes, attributes, _]) = (self, parameters) {
            let largest = build.word(SIZE_CLASSES[SIZE_CLASSES.len() - 1]);
            require(build.compare(build.sub(bytes, build.word(1)), Compare::Less, largest));
            let size = SIZE_CLASSES.iter().rev().map(|&class| build.word(class)).fold(largest, |larger, class| {
                build.select(build.compare(bytes, Compare::AtMost, class), class, larger)
            });
            let (block, has_room) = arena.next(build, size);
            require(has_room);
            arena.take(build, block, size);
            for (field, value) in (0..).zip([block, size, attributes]) {
                build.store(value, build.field(info, field * build.module.pointer_bytes()));
            }
            build.answer(None);
        } else {
            require(arena.contains(build, parameters[1]));
            build.answer(Some(build.word(0)));
        }
    }
}

impl super::Runtime<'_> {
    pub fn offers_spare(&self, call: Call) -> bool {
        self.primitive(call) == Some(Primitive::Spare(Spare::Offer))
    }
}

fn padding_type(module: Module) -> Type {
    module.integer(8 * (PADDING.end - PADDING.start) as u32)
}

/// Null if the header has none.
fn attached(build: &Builder, header: Value) -> Arena {
    let packed = build.load_unaligned(padding_type(build.module), build.field(header, PADDING.start));
    Arena(build.pointer_to(build.mul(build.resize(packed, build.module.word()), build.word(ALIGNMENT))))
}

/// Replaces an offer: its header gets `arena` for a spare.
pub fn attach(offer: Call, arena: Value) {
    let build = Builder::before(*offer);
    let shifted = build.shift_right(build.address_of(arena), build.word(DROPPED_BITS));
    let packed = build.resize(shifted, padding_type(build.module));
    // A tagged address is too wide.
    let fits = build.compare(build.resize(packed, shifted.ty()), Compare::Equal, shifted);
    build.store_unaligned(build.select(fits, packed, packed.ty().zero()), build.field(offer.operand(0), PADDING.start));
    offer.erase();
}
