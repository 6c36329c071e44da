//! The blocks of druntime's default collector, and the collector's public calls.

use crate::runtime::slice_type;
use llvm::{Call, Module, Type};

/// Attributes of a block.
pub const FINALIZE: u64 = 0x1;
pub const NO_SCAN: u64 = 0x2;
pub const APPENDABLE: u64 = 0x8;

/// The sizes of the blocks that share a page.
pub const SIZE_CLASSES: [u64; 14] = [16, 32, 48, 64, 96, 128, 176, 256, 368, 512, 816, 1024, 1360, 2048];
/// An appendable block keeps its used length in one byte up to this size, and in two above.
const LARGEST_WITH_SHORT_LENGTH: u64 = 256;

/// The size of the block that a request gets, if it shares a page.
pub fn size_class(bytes: u64, is_appendable: bool) -> Option<u64> {
    let length = u64::from(is_appendable) * if bytes < LARGEST_WITH_SHORT_LENGTH { 1 } else { 2 };
    SIZE_CLASSES.into_iter().find(|&class| bytes.saturating_add(length) <= class)
}

/// Sizes are in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GcCall {
    Malloc,
    Calloc,
    /// `i1 (slice, new used length, atomic)`
    Expand,
    /// `capacity (slice, request, atomic)`
    Reserve,
    /// `i1 (slice, old used length, atomic)`
    Shrink,
    /// How much the thread has allocated so far.
    AllocatedBytes,
}

impl GcCall {
    pub const FOR_ARRAYS: [GcCall; 5] =
        [GcCall::Malloc, GcCall::Calloc, GcCall::Expand, GcCall::Reserve, GcCall::Shrink];

    pub fn name(self) -> &'static str {
        match self {
            GcCall::Malloc => "gc_malloc",
            GcCall::Calloc => "gc_calloc",
            GcCall::Expand => "gc_expandArrayUsed",
            GcCall::Reserve => "gc_reserveArrayCapacity",
            GcCall::Shrink => "gc_shrinkArrayUsed",
            GcCall::AllocatedBytes => "gc_allocatedInCurrentThread",
        }
    }

    pub fn is_called_by(self, call: Call) -> bool {
        call.callee().is_some_and(|it| it.name() == self.name() && it.signature() == self.signature(it.module()))
    }

    pub fn signature(self, module: Module) -> Type {
        let (pointer, word, truth) = (module.pointer(), module.word(), module.integer(1));
        match self {
            GcCall::Malloc | GcCall::Calloc => Type::function(pointer, &[word, module.integer(32), pointer], false),
            GcCall::Expand | GcCall::Shrink => Type::function(truth, &[slice_type(module), word, truth], false),
            GcCall::Reserve => Type::function(word, &[slice_type(module), word, truth], false),
            GcCall::AllocatedBytes => Type::function(module.integer(64), &[], false),
        }
    }
}

impl crate::runtime::Runtime<'_> {
    pub fn can_call(&self, calls: &[GcCall]) -> bool {
        calls.iter().all(|call| self.can_declare(call.name(), call.signature(self.module)))
    }
}
