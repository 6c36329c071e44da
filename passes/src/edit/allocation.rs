//! Builds what an allocator would have done.

use crate::ir::repeat;
use crate::runtime::d::typeinfo::Class;
use crate::runtime::{Allocation, Fill};
use llvm::{Builder, Compare, Value};

impl Allocation<'_> {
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
        self.unproven_class.map_or(fits, |class| build.and(fits, Class(class).test_plain(build, self.unit)))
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
