//! One call of an allocator: how large its block is and what it starts as.

use super::d::blocks::{APPENDABLE, size_class};
use super::d::classes::is_posix_lock;
use super::d::mangle::Mangled;
use super::d::typeinfo::{self, Class};
use super::description::{Allocator, Contents, Description, Flag, Unit};
use super::{Hook, Runtime};
use crate::limits::runtime::SURELY_AVAILABLE;
use crate::limits::stack::{BUFFER, SMALL_BUFFER, SMALL_ELEMENT};
use llvm::{Call, Module, Opcode, Value};

/// LDC counts on it, and below a word the collector would miss the pointers in a slot.
pub const LEAST_ALIGNMENT: u64 = 16;
/// That of the widest vector.
pub const WIDEST_ALIGNMENT: u64 = 64;
/// Up to this size, Boehm has a size class for each multiple of 16.
const EVENLY_SPACED: u64 = 384;

/// Why a block must be the collector's, however it is used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Obstacle {
    Finalizer,
    ComObject,
    UnknownType,
    UnknownFlags,
    UnknownSize,
    /// Its `TypeInfo` may have a layout that we do not know.
    UnknownRuntime,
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
    pub(super) count: Option<u32>,
    pub unit: u64,
    pub fill: Option<Fill>,
    pub holds_no_pointers: bool,
    /// A `ClassInfo` from another module: only the running program knows whether it has a finaliser.
    pub unproven_class: Option<Value>,
}

impl<'a> Allocation<'a> {
    pub(super) fn read(
        hooks: &Runtime,
        call: Call,
        runtime: &'a Description,
        allocator: &'a Allocator,
    ) -> Result<Self, Obstacle> {
        let module = hooks.module;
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
            Unit::ClassInfo(_) | Unit::ArrayInfo(_) if !hooks.version.is_checked() => {
                return Err(Obstacle::UnknownRuntime);
            }
            Unit::ClassInfo(at) => {
                found.holds_no_pointers = Class(call.operand(at)).holds_no_pointers(module);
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

    /// The alignment that the collector's block would have had. No collector promises it, but blocks of round sizes
    /// have it, and programs with wide vectors rely on that.
    pub fn alignment(&self) -> u64 {
        self.fixed_size().map_or(WIDEST_ALIGNMENT.max(self.runtime.alignment.0), |size| self.alignment_of(size))
    }

    /// For a block whose size varies: sizes up to which less than [`Self::alignment`] will do, from the largest down.
    pub fn smaller_alignments(&self) -> impl Iterator<Item = (u64, u64)> + use<> {
        let varies = self.fixed_size().is_none() && self.runtime.alignment.0 <= LEAST_ALIGNMENT;
        [(47, 32), (15, 16)].into_iter().filter(move |_| varies)
    }

    /// What a block of this size would have had.
    fn alignment_of(&self, size: u64) -> u64 {
        let round = |spacing: u64| (1 << spacing.trailing_zeros()).min(WIDEST_ALIGNMENT);
        let in_practice = if self.runtime.is_druntime {
            let flags = self.allocator.finalizer_flag.and_then(|flag| self.call.operand(flag.argument).as_integer());
            let is_appendable = flags.map_or(!self.call.ty().is_pointer(), |flags| flags & APPENDABLE != 0);
            size_class(size, is_appendable).map_or(WIDEST_ALIGNMENT, round)
        } else if size < EVENLY_SPACED {
            // Boehm may add a byte, for a pointer past the end.
            [size, size + 1]
                .map(|size| round(size.max(1).next_multiple_of(LEAST_ALIGNMENT)))
                .into_iter()
                .fold(0, u64::max)
        } else {
            WIDEST_ALIGNMENT
        };
        in_practice.max(self.runtime.alignment.0).max(LEAST_ALIGNMENT)
    }

    /// The buffer that it would like, if its size varies.
    pub fn usual_buffer(&self, module: Module) -> u64 {
        let usual = if self.unit < SMALL_ELEMENT { SMALL_BUFFER } else { BUFFER };
        self.largest_size(module).min(usual.max(self.unit))
    }

    /// Whether it is sure to give a block.
    pub fn is_never_null(&self) -> bool {
        self.runtime.never_returns_null && self.fixed_size().is_some_and(|size| (1..=SURELY_AVAILABLE).contains(&size))
    }

    pub fn is_unused(&self) -> bool {
        self.call.users().all(|user| user.opcode() == Opcode::ExtractValue && !user.is_used())
    }
}

impl Description {
    /// What every block is sure to have. A D program can choose its collector when it starts, and some align to a word.
    pub fn promised_alignment(&self, module: Module) -> u64 {
        // An allocator may promise less on a narrower target than its description says.
        self.alignment.0.min(if self.is_druntime { 1 } else { 2 } * module.pointer_bytes())
    }
}

impl Runtime<'_> {
    /// Whether the call makes a block whose finaliser may release something that the program needs, unlike that of an exception
    /// or of a lock.
    pub fn makes_resource(&self, call: Call) -> bool {
        let owns_nothing = |class: Value| Class(class).is_throwable(self.module) || is_posix_lock(self.module, class);
        match self.hook(call) {
            Some(Hook::Allocator(..)) => {
                matches!(self.allocation(call), Some(Err(Obstacle::Finalizer)))
                    && !call.arguments().next().is_some_and(owns_nothing)
            }
            // D's hooks for this only lock an object or change a flag.
            Some(Hook::Finalizer) => !self
                .descriptions
                .iter()
                .any(|it| it.is_druntime && it.calls.finalizer.iter().any(|name| name == call.target().name())),
            _ => false,
        }
    }
}
