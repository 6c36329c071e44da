//! Memory that blocks are cut from, one after another. It starts with two pointers: to its free part, and to its end.

use llvm::{Builder, Compare, Value};

#[derive(Clone, Copy)]
pub struct Arena(pub Value);

impl Arena {
    /// The room for the two pointers, and what the size of each block is rounded up to.
    pub const GRAIN: u64 = 16;

    /// `bytes` include the two pointers.
    pub fn open(self, build: &Builder, bytes: u64) {
        build.store(build.field(self.0, Self::GRAIN), self.0);
        build.store(build.field(self.0, bytes), build.field(self.0, build.module.pointer_bytes()));
    }

    fn free(self, build: &Builder) -> Value {
        build.load(build.module.pointer(), self.0)
    }

    fn end(self, build: &Builder) -> Value {
        build.load(build.module.pointer(), build.field(self.0, build.module.pointer_bytes()))
    }

    /// Where the next block would be, and whether it has room there. `alignment` is a power of two.
    pub fn next(self, build: &Builder, size: Value, alignment: Value) -> (Value, Value) {
        let free = self.free(build);
        let padding = build.and(build.sub(build.word(0), build.address_of(free)), build.sub(alignment, build.word(1)));
        let has_room = build.compare(build.add(padding, size), Compare::AtMost, build.distance(free, self.end(build)));
        (build.offset(free, padding), has_room)
    }

    pub fn take(self, build: &Builder, block: Value, size: Value) {
        build.store(build.offset(block, size), self.0);
    }

    pub fn contains(self, build: &Builder, pointer: Value) -> Value {
        build.compare(build.distance(self.0, pointer), Compare::Less, build.distance(self.0, self.end(build)))
    }
}
