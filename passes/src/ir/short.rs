//! Covers a few bytes with pieces that may overlap, so that there is little branching on their number.

use super::Detour;
use llvm::{Builder, Compare, Type, Value};

const LONGEST: u64 = 16;

/// Both ends count. It is one comparison.
pub fn is_between(build: &Builder, number: Value, least: u64, most: u64) -> Value {
    build.compare(build.sub(number, number.ty().constant(least)), Compare::AtMost, number.ty().constant(most - least))
}

/// Builds the paths for 0 to 16 bytes, and falls back for more. `path` gets the type and the offsets of the pieces, none of
/// which reaches past the end, and returns the answer.
pub fn for_short_lengths(detour: &Detour, length: Value, path: impl Fn(Type, &[Value]) -> Option<Value>) {
    let (constant, byte) = (|number| length.ty().constant(number), detour.module.integer(8));
    detour.when(is_between(detour, length, 4, LONGEST), || {
        let (inner, last) =
            (detour.shift_left(detour.shift_right(length, constant(3)), constant(2)), detour.sub(length, constant(4)));
        detour.answer(path(detour.module.integer(32), &[constant(0), inner, detour.sub(last, inner), last]));
    });
    detour.when(is_between(detour, length, 1, 3), || {
        detour.answer(path(
            byte,
            &[constant(0), detour.shift_right(length, constant(1)), detour.sub(length, constant(1))],
        ));
    });
    detour.when(detour.is_zero(length), || detour.answer(path(byte, &[])));
    detour.fall_back();
}
