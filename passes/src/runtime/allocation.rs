//! One call of an allocator: how large its block is and what it starts as.

use super::description::{Allocator, Contents, Description, Flag, Unit};
use super::mangle::Mangled;
use super::typeinfo;
use crate::ir::repeat;
use llvm::{Builder, Call, Compare, Module, Value};

/// Why a block must be the collector's, however it is used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Obstacle {
    Finalizer,
    ComObject,
    UnknownType,
    UnknownFlags,
    UnknownSize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Byte(u8),
    Number { bits: u64, bytes: u64 },
    Copy { source: Value, bytes: u64 },
}

#[derive(Clone, Copy)]
pub struct Allocation<'a> {
    pub call: Call,
    pub runtime: &'a Description,
    pub allocator: &'a Allocator,
    /// The number of the argument that says how many units the block has.
    count: Option<u32>,
    pub unit: u64,
    pub fill: Option<Fill>,
    pub holds_no_pointers: bool,
    /// A `ClassInfo` from another module: only the running program knows whether it has a finaliser.
    pub unproven_class: Option<Value>,
}

impl<'a> Allocation<'a> {
    pub(super) fn read(
        module: Module,
        call: Call,
        runtime: &'a Description,
        allocator: &'a Allocator,
    ) -> Result<Self, Obstacle> {
        if let Some(flag) = allocator.finalizer_flag
            && call.operand(flag.argument).as_integer().ok_or(Obstacle::UnknownFlags)? & flag.mask != 0
        {
            return Err(Obstacle::Finalizer);
        }
        let fill = (allocator.contents == Contents::Zero).then_some(Fill::Byte(0));
        let is_set = |flag: Flag| call.operand(flag.argument).as_integer().is_some_and(|flags| flags & flag.mask != 0);
        let (count, holds_no_pointers) =
            (allocator.size.count, !allocator.scanned || allocator.no_scan_flag.is_some_and(is_set));
        let mut found =
            Self { call, runtime, allocator, count, unit: 1, fill, holds_no_pointers, unproven_class: None };
        match allocator.size.unit {
            Unit::Bytes(bytes) => found.unit = bytes,
            Unit::Argument(each) => match count.map(|count| (count, call.operand(each).as_integer())) {
                None => found.count = Some(each),
                Some((_, Some(bytes))) => found.unit = bytes,
                // The count is the length of a slice.
                Some((_, None)) if !call.ty().is_pointer() => return Err(Obstacle::UnknownSize),
                Some((count, None)) => {
                    (found.count, found.unit) =
                        (Some(each), call.operand(count).as_integer().ok_or(Obstacle::UnknownSize)?);
                }
            },
            Unit::ClassInfo(at) => {
                let (size, unproven) = typeinfo::instance(module, call.operand(at))?;
                (found.unit, found.unproven_class) = (size, unproven.then(|| call.operand(at)));
            }
            Unit::TypeInfo(at) => {
                found.unit = typeinfo::size_of_type(module, call.operand(at)).ok_or(Obstacle::UnknownType)?;
                found.holds_no_pointers =
                    Mangled::of_type_info(call.operand(at).name()).is_some_and(Mangled::is_number);
            }
            Unit::ArrayInfo(at) => {
                let element = typeinfo::element(module, call.operand(at))?;
                (found.unit, found.holds_no_pointers) = (element.size, element.is_number);
                if allocator.contents == Contents::TypeInitializer {
                    let tiles = |fill: &Fill| !matches!(fill, Fill::Copy { bytes, .. } if element.size % bytes != 0);
                    found.fill = Some(element.initial.filter(tiles).ok_or(Obstacle::UnknownType)?);
                }
            }
        }
        if found.unit == 0 { Err(Obstacle::UnknownSize) } else { Ok(found) }
    }

    pub fn count(&self) -> Option<Value> {
        self.count.map(|at| self.call.operand(at))
    }

    /// The size, if it is a constant. It saturates.
    pub fn fixed_size(&self) -> Option<u64> {
        Some(self.count().map_or(Some(1), Value::as_integer)?.saturating_mul(self.unit))
    }

    pub fn largest_size(&self, module: Module) -> u64 {
        self.count().map_or(1, |count| module.unsigned_maximum(count)).saturating_mul(self.unit)
    }

    /// Whether the block starts with anything but zeros or garbage.
    pub fn starts_with_pointers(&self) -> bool {
        matches!(self.fill, Some(Fill::Copy { .. }))
    }

    pub fn is_filled_in_loop(&self) -> bool {
        !matches!(self.fill, None | Some(Fill::Byte(_)))
    }

    /// Whether the call can be replaced with no test.
    pub fn is_unconditional(&self) -> bool {
        self.fixed_size().is_some_and(|size| size > 0) && self.unproven_class.is_none()
    }

    /// It wraps unless the count has been tested.
    pub fn size(&self, build: &Builder) -> Value {
        let count = self.count().map_or(build.word(1), |count| build.resize(count, build.module.word()));
        if self.unit == 1 { count } else { build.mul(count, build.word(self.unit)) }
    }

    /// Whether the block is one that may leave the heap, not empty, and of at most `capacity` bytes. The count is
    /// tested and not the size, which may have wrapped.
    pub fn test_fits(&self, build: &Builder, capacity: u64) -> Value {
        let fits = self.count().map_or(build.truth(self.unit <= capacity), |count| {
            let (count, wide) = (build.resize(count, build.module.integer(64)), build.module.integer(64));
            let most = (capacity / self.unit).min(self.largest_positive_count());
            build.compare(build.sub(count, wide.constant(1)), Compare::Less, wide.constant(most))
        });
        self.unproven_class.map_or(fits, |class| build.and(fits, typeinfo::test_plain_class(build, class, self.unit)))
    }

    /// A narrow count may be signed.
    fn largest_positive_count(&self) -> u64 {
        match self.count().map(|count| count.ty().kind()) {
            Some(llvm::TypeKind::Integer(bits @ ..64)) => (1 << (bits - 1)) - 1,
            _ => u64::MAX,
        }
    }

    /// Makes `block` what the allocator would have returned, and gives the call's result. It may add blocks.
    pub fn initialize(&self, build: &Builder, block: Value) -> Value {
        let size = self.size(build);
        let each = |bytes: u64, write: &dyn Fn(Value)| {
            let per_unit = build.word(self.unit / bytes);
            let count = self.count().map_or(per_unit, |count| build.mul(build.resize(count, size.ty()), per_unit));
            repeat(build, count, |index| write(build.offset(block, build.mul(index, build.word(bytes)))));
        };
        match self.fill {
            None => {}
            Some(Fill::Byte(byte)) => build.memset(block, byte, size),
            Some(Fill::Number { bits, bytes }) => {
                each(bytes, &|at| _ = build.store(build.module.integer(bytes as u32 * 8).constant(bits), at));
            }
            Some(Fill::Copy { source, bytes }) => each(bytes, &|at| build.memcpy(at, source, build.word(bytes))),
        }
        self.result_for(build, block)
    }

    pub fn result_for(&self, build: &Builder, block: Value) -> Value {
        if self.call.ty().is_pointer() {
            return block;
        }
        build.pair(self.count().map_or(build.word(1), |count| build.resize(count, build.module.word())), block)
    }

    /// The block in a result of the allocator.
    pub fn block_in(build: &Builder, result: Value) -> Value {
        if result.ty().is_pointer() { result } else { build.extract(result, 1) }
    }
}
