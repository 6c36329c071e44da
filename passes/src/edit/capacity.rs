//! A cached capacity: the free room of an array's block, marked as used so that appends can fill it inline.
//!
//! # Soundness
//! While room is cached, the block's used length is wrong, so nothing that might read it may run: the room is given
//! back first. That includes any allocation, which may run a finaliser. An append uses the cache only if its slice
//! ends exactly where the last one did, which is the runtime's own test, so it does not matter which slices alias.

use super::Context;
use super::arrays::ArrayCalls;
use crate::ir::{Detour, Marked, Marker, only_if};
use crate::runtime::Effects;
use crate::runtime::d::arrays::Growth;
use llvm::{Builder, Call, Compare, Place, Value};

/// What must not happen while room is cached.
pub const DISTURBING: Effects =
    Effects::SEES_CAPACITY.union(Effects::COLLECTS).union(Effects::SYNCHRONIZES).union(Effects::FAILS);

/// Two variables: where the latest append ended, and where the cached room does. Nothing is cached if they are equal.
#[derive(Clone, Copy)]
pub struct CachedCapacity {
    calls: ArrayCalls,
    end: Value,
    limit: Value,
}

/// An append that has its inline path, and is built up to where that does not apply.
pub struct Attempt {
    pub detour: Detour,
    /// Where the slice ends.
    pub old_end: Value,
    /// Whether it continues the latest append.
    pub continues: Value,
}

impl CachedCapacity {
    pub fn new(build: &Builder, calls: ArrayCalls) -> CachedCapacity {
        CachedCapacity {
            calls,
            end: build.initialized_variable(build.null(), "cache.end"),
            limit: build.initialized_variable(build.null(), "cache.limit"),
        }
    }

    pub fn read(self, build: &Builder) -> (Value, Value) {
        (build.load(build.module.pointer(), self.end), build.load(build.module.pointer(), self.limit))
    }

    pub fn set(self, build: &Builder, end: Value, limit: Value) {
        build.store(end, self.end);
        build.store(limit, self.limit);
    }

    pub fn mark(call: Call) {
        call.mark(Marker::SlowPath);
        call.mark(Marker::CachedAppend);
    }

    /// Lets the append use the cache.
    pub fn try_first(self, growth: Growth) -> Attempt {
        let detour = Detour::around(growth.call);
        let (end, limit) = self.read(&detour);
        let old_end = detour.offset(growth.pointer(), growth.bytes(&detour, growth.length()));
        let (continues, added) = (detour.compare(old_end, Compare::Equal, end), growth.bytes(&detour, growth.added()));
        detour.require(detour.and(continues, detour.compare(added, Compare::AtMost, detour.distance(end, limit))));
        detour.store(detour.offset(end, added), self.end);
        detour.answer(Some(growth.pointer()));
        CachedCapacity::mark(growth.call);
        Attempt { detour, old_end, continues }
    }

    /// `condition` gets the end and the limit.
    pub fn give_back_if(
        self,
        context: &Context,
        before: Value,
        condition: impl FnOnce(&Builder, Value, Value) -> Value,
    ) {
        let is_due = |build: &Builder| {
            let (end, limit) = self.read(build);
            build.and(build.compare(end, Compare::NotEqual, limit), condition(build, end, limit))
        };
        only_if(before, is_due, |build| self.give_back(context, build));
    }

    pub fn give_back(self, context: &Context, build: &Builder) {
        let pointer = context.module.pointer();
        let give_back =
            context.helper("drtopt.give_back", context.module.void(), &[pointer; 2], |build, parameters| {
                let (done, cached) = (build.new_basic_block(), build.new_basic_block());
                build.branch(build.compare(parameters[0], Compare::Equal, parameters[1]), done, cached);
                build.move_to_end(cached);
                let last = last_byte(build, parameters[0]);
                self.calls.shrink(build, last, build.word(1), build.distance(last, parameters[1]));
                build.jump(done);
                build.move_to_end(done);
                build.ret(None);
            });
        let (end, limit) = self.read(build);
        build.call(give_back, &[end, limit]).add_attribute(Place::Whole, "nounwind", 0);
        self.set(build, build.null(), build.null());
    }

    /// Takes all the room that the block already has, after an append that ended at `end`.
    pub fn take_rest(self, context: &Context, build: &Builder, end: Value) {
        let pointer = context.module.pointer();
        let take = context.helper("drtopt.take_capacity", pointer, &[pointer], |build, parameters| {
            let (last, one) = (last_byte(build, parameters[0]), build.word(1));
            let capacity = self.calls.capacity(build, last, one);
            let (full, roomy) = (build.new_basic_block(), build.new_basic_block());
            build.branch(build.compare(capacity, Compare::AtMost, one), full, roomy);
            build.move_to_end(roomy);
            build.ret(Some(build.select(
                self.calls.expand(build, last, one, capacity),
                build.offset(last, capacity),
                parameters[0],
            )));
            build.move_to_end(full);
            build.ret(Some(parameters[0]));
        });
        let limit = build.call(take, &[end]);
        limit.add_attribute(Place::Whole, "nounwind", 0);
        build.store(*limit, self.limit);
    }
}

/// The collector's calls take any slice that ends at the used length, so its last byte will do.
fn last_byte(build: &Builder, end: Value) -> Value {
    build.offset(end, build.word(u64::MAX))
}
