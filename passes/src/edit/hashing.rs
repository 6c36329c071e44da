//! Builds [druntime's hashes](crate::runtime::d::hash). The builder folds each step, so constant bytes give a constant.

use super::Context;
use crate::ir::repeat_briefly;
use crate::limits::tables::LONGEST_CONSTANT_KEY;
use crate::runtime::d::hash::{ABSORB, AVALANCHE, SCRAMBLE};
use crate::runtime::slice_type;
use llvm::{Builder, Compare, Function, Module, Place, Value};

fn rotate(build: &Builder, value: Value, bits: u64) -> Value {
    let constant = |number| value.ty().constant(number);
    build.or(build.shift_left(value, constant(bits)), build.shift_right(value, constant(32 - bits)))
}

fn scramble(build: &Builder, hash: Value, piece: Value) -> Value {
    let (constant, (first, bits, second)) = (|number| hash.ty().constant(number), SCRAMBLE);
    build.xor(hash, build.mul(rotate(build, build.mul(piece, constant(first)), bits), constant(second)))
}

fn absorb(build: &Builder, hash: Value, piece: Value) -> Value {
    let (constant, (bits, factor, addend)) = (|number| hash.ty().constant(number), ABSORB);
    build.add(build.mul(rotate(build, scramble(build, hash, piece), bits), constant(factor)), constant(addend))
}

pub fn mix(build: &Builder, hash: Value, rounds: &[(u64, u64)]) -> Value {
    rounds.iter().fold(hash, |hash, &(shift, factor)| {
        let folded = build.xor(hash, build.shift_right(hash, hash.ty().constant(shift)));
        if factor == 1 { folded } else { build.mul(folded, hash.ty().constant(factor)) }
    })
}

/// `rest` has the bytes after the last four, and is zero above them.
fn finish(build: &Builder, hash: Value, rest: Value, length: Value) -> Value {
    let hash = build.xor(scramble(build, hash, rest), build.resize(length, hash.ty()));
    build.resize(mix(build, hash, AVALANCHE), length.ty())
}

/// The bytes of a constant slice whose elements have this size.
pub fn constant_bytes(module: Module, slice: Value, element: u64) -> Option<Vec<u8>> {
    let length = slice.member(0)?.as_integer()?.checked_mul(element).filter(|&it| it <= LONGEST_CONSTANT_KEY)?;
    let (variable, start) = module.split_address(slice.member(1)?);
    let contents = variable.initializer().filter(|_| variable.is_constant_global() && start >= 0);
    let byte = |at| Some(module.read_constant(contents?, start + at, module.integer(8))?.as_integer()? as u8);
    (0..length as i64).map(byte).collect()
}

/// With a seed of 0, as in a table.
pub fn hash_constant(build: &Builder, bytes: &[u8]) -> Value {
    let (ty, pieces) = (build.module.integer(32), bytes.chunks_exact(4));
    let number = |piece: &[u8]| ty.constant(piece.iter().rfold(0, |higher, &byte| higher << 8 | u64::from(byte)));
    let rest = number(pieces.remainder());
    let hash = pieces.fold(ty.zero(), |hash, piece| absorb(build, hash, number(piece)));
    finish(build, hash, rest, build.word(bytes.len() as u64))
}

/// The last bytes take no branch on their number, and none is read beyond either end.
fn build_hash(build: &Builder, bytes: Value) {
    let (length, start, ty) = (build.extract(bytes, 0), build.extract(bytes, 1), build.module.integer(32));
    let (hash, rest) = (build.initialized_variable(ty.zero(), "hash"), build.initialized_variable(ty.zero(), "rest"));
    let bits = |bytes| build.mul(bytes, build.word(8));
    let read = |ty, at| build.resize(build.load_unaligned(ty, build.offset(start, at)), length.ty());
    let [long, short, some, end] = [(); 4].map(|()| build.new_basic_block());
    build.branch(build.compare(length, Compare::Less, build.word(4)), short, long);

    build.move_to_end(long);
    repeat_briefly(build, build.shift_right(length, build.word(2)), |index| {
        let piece = build.resize(read(ty, build.mul(index, build.word(4))), ty);
        build.store(absorb(build, build.load(ty, hash), piece), hash);
    });
    let absorbed = build.sub(build.word(4), build.and(length, build.word(3)));
    build.store(build.resize(build.shift_right(read(ty, build.sub(length, build.word(4))), bits(absorbed)), ty), rest);
    build.jump(end);

    build.move_to_end(short);
    build.branch(build.is_zero(length), end, some);
    build.move_to_end(some);
    let places = [build.word(0), build.shift_right(length, build.word(1)), build.sub(length, build.word(1))];
    let [first, middle, last] = places.map(|at| build.shift_left(read(build.module.integer(8), at), bits(at)));
    build.store(build.resize(build.or(build.or(first, middle), last), ty), rest);
    build.jump(end);

    build.move_to_end(end);
    build.ret(Some(finish(build, build.load(ty, hash), build.load(ty, rest), length)));
}

impl Context<'_> {
    /// `hash (bytes)`, with a seed of 0.
    pub fn hasher(&self) -> Function {
        let parameters = [slice_type(self.module)];
        let hasher = self.helper("drtopt.hash", self.module.word(), &parameters, |build, it| build_hash(build, it[0]));
        hasher.add_attribute(Place::Whole, "nounwind", 0);
        hasher
    }
}
