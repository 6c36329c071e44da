//! What one rewrite tells a later one about a call or a function. Markers are string attributes, so bitcode keeps them.

use llvm::{Call, Function};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// A call that a rewrite falls back to. It has had its remark, and is not rewritten again.
    SlowPath,
    /// A call of the collector about a block that nothing else uses at that time, such as a free after the last use.
    Bookkeeping,
    /// A virtual call whose known targets are tested for before it.
    Guarded,
    /// An append that first tries a cached capacity.
    CachedAppend,
    /// The allocation that moves an array from its stack buffer to the heap.
    Spill,
    /// A literal that builds the same table each time, and runs no user code.
    ConstantLiteral,
    /// An insertion into a table that starts on the stack.
    LocalTable,
    /// A `memchr` all of whose bytes can be read.
    SliceSearch,
    /// Empty assembly that keeps a pointer visible to the collector.
    KeepAlive,
    /// The function that holds a `foreach` over the characters of a string.
    DecodeLoop,
    /// The function that holds the loops of `new T[][](a, b)`.
    Matrix,
    /// A hook that is kept from the inliner.
    Held,
    /// A held hook of a module in which only calls can change a table.
    Sealed,
    /// A copy that takes other parameters than its original, or is only a part of it, and so is no hook.
    Variant,
}

impl Marker {
    fn key(self) -> &'static str {
        match self {
            Marker::SlowPath => "drtopt-settled",
            Marker::Bookkeeping => "drtopt-bookkeeping",
            Marker::Guarded => "drtopt-guarded",
            Marker::CachedAppend => "drtopt-claimed",
            Marker::Spill => "drtopt-spill",
            Marker::ConstantLiteral => "drtopt-constant-literal",
            Marker::LocalTable => "drtopt-local-table",
            Marker::SliceSearch => "drtopt-slice-search",
            Marker::KeepAlive => "drtopt-keep-alive",
            Marker::DecodeLoop => "drtopt-decode-loop",
            Marker::Matrix => "drtopt-matrix",
            Marker::Held => "drtopt-held",
            Marker::Sealed => "drtopt-sealed",
            Marker::Variant => "drtopt-variant",
        }
    }
}

pub trait Marked: Copy {
    fn mark(self, marker: Marker);
    fn unmark(self, marker: Marker);
    fn is_marked(self, marker: Marker) -> bool;
}

macro_rules! marked {
    ($($owner:ty),*) => {$(
        impl Marked for $owner {
            fn mark(self, marker: Marker) {
                self.set_note(marker.key(), "");
            }

            fn unmark(self, marker: Marker) {
                self.remove_note(marker.key());
            }

            fn is_marked(self, marker: Marker) -> bool {
                self.note(marker.key()).is_some()
            }
        }
    )*};
}

marked!(Call, Function);

/// Metadata on an `alloca` that holds promoted blocks, so that a later run counts it too.
const SLOT: &str = "drtopt.slot";

pub fn mark_slot(variable: llvm::Value) {
    variable.set_tag(SLOT);
}

pub fn is_slot(variable: llvm::Value) -> bool {
    variable.has_tag(SLOT)
}

/// Whether the call only informs the optimiser: an assumption, a lifetime marker, a debug record or a keep-alive.
pub fn is_annotation(call: Call) -> bool {
    call.is_assume_like() || (call.is_assembly() && call.is_marked(Marker::KeepAlive))
}
