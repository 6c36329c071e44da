//! Builds reads of a `ClassInfo`.

use crate::runtime::d::typeinfo::{Class, ClassField, NOT_PLAIN};
use llvm::{Builder, Compare, Value};

impl Class {
    pub fn of_object(build: &Builder, object: Value) -> Class {
        Class(build.load(build.module.pointer(), build.load(build.module.pointer(), object)))
    }

    pub fn read(self, build: &Builder, field: ClassField) -> Value {
        let (offset, ty) = field.place(build.module);
        let known = self.0.initializer().and_then(|all| build.module.read_constant(all, offset as i64, ty));
        known.unwrap_or_else(|| build.load(ty, build.field(self.0, offset)))
    }

    /// Whether instances are plain GC blocks of at most `size` bytes.
    pub fn test_plain(self, build: &Builder, size: u64) -> Value {
        let (flags, actual) = (self.read(build, ClassField::Flags), self.read(build, ClassField::Size));
        let plain = build.is_zero(build.and(flags, flags.ty().constant(NOT_PLAIN)));
        build.and(plain, build.compare(actual, Compare::AtMost, build.word(size)))
    }

    /// Whether both are the same class, and whether that answer is certain. Two shared libraries may have copies of one class.
    pub fn test_same(self, build: &Builder, other: Class) -> (Value, Value) {
        let is_same = build.compare(self.0, Compare::Equal, other.0);
        let [own, theirs] = [self, other].map(|class| class.read(build, ClassField::Signature));
        (is_same, build.or(is_same, build.compare(own, Compare::NotEqual, theirs)))
    }
}
