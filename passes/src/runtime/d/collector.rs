//! Version 1 of the ABI of drtopt's collector, as collector/src defines it. docs/collector.md describes it.

use super::blocks::{APPENDABLE, NO_SCAN, SIZE_CLASSES};
use super::typeinfo;
use crate::runtime::description::Unit;
use crate::runtime::{Allocation, Fill, Runtime};
use llvm::{Module, Value};

/// A thread-local pointer to the thread's cursors, each of which is the next free block and the end of its run.
pub const CURSORS: &str = "drtopt_gc1_cursors";
pub const CURSOR_BYTES: u64 = 16;
pub const CURSOR_END: u64 = 8;

/// Three words. The origin is the address of page 0, and of the table that has a word for each page.
pub const BOUNDS: &str = "drtopt_gc1_bounds";
pub const ORIGIN: u64 = 0;
pub const FIRST_PAGE: u64 = 8;
pub const END_PAGE: u64 = 16;
pub const PAGE_BITS: u64 = 12;

/// A page's word has the size of its blocks, their attributes, and 2^32 divided by their size.
pub const SIZE_MASK: u64 = 0xffff;
pub const RECIPROCAL_SHIFT: u64 = 32;
/// Of these bits, only `PLAIN_ARRAYS` is set if all blocks are small arrays with no `TypeInfo` at their end.
pub const ARRAY_MASK: u64 = 0x0328_0000;
pub const PLAIN_ARRAYS: u64 = APPENDABLE << 16;
/// A block up to this size has its used length in its last byte.
pub const LARGEST_WITH_BYTE: u64 = 256;
/// The largest block that a cursor serves, and what it holds as an array, with two bytes for the used length.
pub const LARGEST_SMALL: u64 = SIZE_CLASSES[SIZE_CLASSES.len() - 1];
pub const LARGEST_ARRAY: u64 = LARGEST_SMALL - 2;

/// It has the signature of `gc_expandArrayUsed`, and may be called for any address within the bounds.
pub const EXPAND: &str = "drtopt_gc1_array_expand";

pub const GRANULE: u64 = 16;

/// Assembly that defines both variables as empty, unless the collector is linked.
pub fn weak_definitions() -> String {
    let cursors = 256 * CURSOR_BYTES;
    format!(
        ".ifndef {CURSORS}
.weak {CURSORS}, {BOUNDS}
.pushsection .tdata.{CURSORS},\"awT\",@progbits
.balign 8
.type {CURSORS},@object
{CURSORS}: .quad .Ldrtopt_gc1_empty
.section .bss.{BOUNDS},\"aw\",@nobits
.balign 8
{BOUNDS}:
.Ldrtopt_gc1_empty: .zero {cursors}
.popsection
.endif"
    )
}

pub fn runs_on(runtime: &Runtime) -> bool {
    let (triple, is_wide) = (runtime.module.triple(), runtime.module.pointer_bytes() == 8);
    triple.starts_with("x86_64-") && triple.contains("-linux") && is_wide && runtime.version.has_array_calls()
}

/// The number and the size of the least size class that holds `bytes`.
pub fn numbered_class(bytes: u64) -> Option<(u64, u64)> {
    (0..).zip(SIZE_CLASSES).find(|&(_, size)| size >= bytes)
}

/// An allocation that a cursor can serve.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Request {
    pub attributes: u64,
    /// The size is `unit` times this argument, or else just `unit`.
    pub count_argument: Option<u32>,
    pub unit: u64,
    /// How many elements the result has, if it is a slice and there is no `count_argument`.
    pub length: u64,
    /// The byte to fill the block with, unless it is so filled already.
    pub fill: Option<u8>,
}

impl Request {
    pub fn of(module: Module, allocation: &Allocation) -> Option<Self> {
        let attributes = attributes(module, allocation)?;
        let fill = match allocation.fill {
            None => None,
            // The collector has zeroed what it scans.
            Some(Fill::Byte(byte)) => Some(byte).filter(|&byte| byte != 0 || attributes & NO_SCAN != 0),
            Some(_) => return None,
        };
        let variable = allocation.count().filter(|count| count.as_integer().is_none());
        let count_argument = variable.and(allocation.count);
        let length = allocation.count().and_then(Value::as_integer).unwrap_or(1);
        let request = Self { attributes, count_argument, unit: length.checked_mul(allocation.unit)?, length, fill };
        (1..=request.most_bytes()).contains(&request.unit).then_some(request)
    }

    /// Differs for any two requests.
    pub fn name(self) -> String {
        let each = if self.count_argument.is_some() { "n".into() } else { self.length.to_string() };
        let fill = self.fill.map(|byte| format!(".fill{byte}")).unwrap_or_default();
        format!("{}.{each}.attrs{}{fill}", self.unit, self.attributes)
    }

    pub fn is_array(self) -> bool {
        self.attributes & APPENDABLE != 0
    }

    pub fn most_bytes(self) -> u64 {
        if self.is_array() { LARGEST_ARRAY } else { LARGEST_SMALL }
    }
}

/// The offset of the cursor for size class 0. Those of the other classes follow it.
pub fn first_cursor(attributes: u64) -> u64 {
    ((attributes & NO_SCAN) << 4 | (attributes & APPENDABLE) << 3) * CURSOR_BYTES
}

/// The attributes that druntime gives the block, if the module tells.
fn attributes(module: Module, allocation: &Allocation) -> Option<u64> {
    let argument = |at| allocation.call.operand(at);
    let unless_scanned = |is_scanned: bool| if is_scanned { 0 } else { NO_SCAN };
    match (allocation.allocator.name.as_str(), allocation.allocator.size.unit) {
        ("_d_allocmemory", _) => Some(0),
        ("gc_malloc" | "gc_calloc", _) => Some(argument(1).as_integer()? & (NO_SCAN | APPENDABLE)),
        ("_d_allocclass", Unit::ClassInfo(at)) => {
            typeinfo::is_instance_scanned(module, argument(at)).map(unless_scanned)
        }
        ("_d_allocmemoryT", Unit::TypeInfo(at)) => typeinfo::is_scanned(module, argument(at)).map(unless_scanned),
        ("_d_newarrayT" | "_d_newarrayiT" | "_d_newarrayU", Unit::ArrayInfo(at)) => {
            Some(APPENDABLE | unless_scanned(typeinfo::is_element_scanned(module, argument(at))?))
        }
        _ => None,
    }
}
