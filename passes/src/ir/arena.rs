//! Memory that blocks are cut from, one after another. It starts with two pointers: to its free part, and to its end.

use llvm::{Builder, Compare, Value};

#[derive(Clone, Copy)]
pub struct Arena(pub Value);

impl Arena {
    /// The first `header` of its `bytes` are not given out.
    pub fn open(self, build: &Builder, header: u64, bytes: u64) {
        build.store(build.field(self.0, header), self.0);
        build.store(build.field(self.0, bytes), build.field(self.0, build.module.pointer_bytes()));
    }

    fn free(self, build: &Builder) -> Value {
        build.load(build.module.pointer(), self.0)
    }

    fn end(self, build: &Builder) -> Value {
        build.load(build.module.pointer(), build.field(self.0, build.module.pointer_bytes()))
    }

    /// Where the next block would be, and whether there is room for one of `size` bytes.
    pub fn next(self, build: &Builder, size: Value) -> (Value, Value) {
        let block = self.free(build);
        (block, build.compare(size, Compare::AtMost, build.distance(block, self.end(build))))
    }

    pub fn take(self, build: &Builder, block: Value, size: Value) {
        build.store(build.offset(block, size), self.0);
    }

    pub fn contains(self, build: &Builder, pointer: Value) -> Value {
        build.compare(build.distance(self.0, pointer), Compare::Less, build.distance(self.0, self.end(build)))
    }
}
