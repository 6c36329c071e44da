//! Spare room of an array's block that we have marked as used, so that appends can fill it inline.
//!
//! # Soundness
//! While room is claimed, the block's recorded length is wrong, so nothing that might read it may run: the room is
//! given back first. An append uses the claim only if its slice ends exactly where the last one did, which is the
//! runtime's own test, so it does not matter which slices alias.

use crate::context::Context;
use crate::ir::{Detour, only_if, transfer};
use crate::runtime::arrays::{ArrayCalls, Growth};
use crate::runtime::spare::Spare;
use crate::runtime::{Hook, Primitive, Template, is_runtime_code, is_settled};
use crate::survey::Finding;
use llvm::{Builder, Call, Compare, Place, Value};

/// On a call of `Grow`: it is the slow path of a claim.
const CLAIMED: &str = "drtopt-claimed";

pub fn is_claimed(call: Call) -> bool {
    call.note(CLAIMED).is_some()
}

/// Whether an instruction leaves every block's recorded length alone, and cannot leave the function by failing.
pub fn judge(context: &Context, at: Value) -> Finding {
    let Some(call) = at.as_call() else { return Finding::fine_if(!at.is_atomic()) };
    let Some(callee) = call.callee() else { return Finding::Bad };
    match context.runtime.hook(call) {
        Some(
            Hook::Allocator(..) | Hook::Read | Hook::Primitive(Primitive::Derives | Primitive::Spare(Spare::Offer)),
        ) => Finding::Fine,
        Some(Hook::Template(Template::OutOfMemory | Template::SameClass)) => Finding::Fine,
        // The runtime's own checks do not fail.
        Some(Hook::Template(Template::Failure)) => Finding::fine_if(is_runtime_code(at.block().function().name())),
        // One of ours, on a block that was made just now.
        Some(Hook::Inspect) => Finding::fine_if(is_settled(call)),
        Some(Hook::Free | Hook::Finalizer | Hook::Primitive(_)) => Finding::Bad,
        _ if transfer(call).is_some() || call.is_assume_like() || callee.name() == "llvm.trap" => Finding::Fine,
        _ if callee.is_intrinsic() => Finding::fine_if(call.has_attribute(Place::Whole, "nocallback")),
        _ if call.only_reads_memory() && call.has_attribute(Place::Whole, "nounwind") => Finding::Fine,
        _ => Finding::Enter(callee),
    }
}

/// Two variables: where the latest append ended, and where the claimed room does. Nothing is claimed if they are equal.
#[derive(Clone, Copy)]
pub struct Claim {
    calls: ArrayCalls,
    end: Value,
    limit: Value,
}

/// An append with its fast path.
pub struct Attempt {
    /// Where the slice ended before.
    pub old_end: Value,
    /// Whether it continued the latest append.
    pub continues: Value,
    pub after_call: Value,
}

impl Claim {
    pub fn new(build: &Builder, calls: ArrayCalls) -> Claim {
        Claim {
            calls,
            end: build.initialized_variable(build.null(), "claim.end"),
            limit: build.initialized_variable(build.null(), "claim.limit"),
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
        crate::runtime::settle(call);
        call.set_note(CLAIMED, "");
    }

    /// Lets the append use the claim. Before the runtime is called instead, the claim is given back.
    pub fn try_first(self, context: &Context, growth: Growth) -> Attempt {
        let detour = Detour::around(growth.call);
        let (end, limit) = self.read(&detour);
        let old_end = detour.offset(growth.pointer(), growth.bytes(&detour, growth.length()));
        let (continues, added) = (detour.compare(old_end, Compare::Equal, end), growth.bytes(&detour, growth.added()));
        detour.require(detour.and(continues, detour.compare(added, Compare::AtMost, detour.distance(end, limit))));
        detour.store(detour.offset(end, added), self.end);
        detour.answer(Some(growth.pointer()));
        self.give_back_if(context, *growth.call, |build, _, _| build.truth(true));
        Claim::mark(growth.call);
        Attempt { old_end, continues, after_call: detour.after_call() }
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
                let (done, claimed) = (build.new_block(), build.new_block());
                build.branch(build.compare(parameters[0], Compare::Equal, parameters[1]), done, claimed);
                build.move_to_end(claimed);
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

    /// Claims all the room that the block already has, after an append that ended at `end`.
    pub fn claim_rest(self, context: &Context, build: &Builder, end: Value) {
        let pointer = context.module.pointer();
        let claim = context.helper("drtopt.claim", pointer, &[pointer], |build, parameters| {
            let (last, one) = (last_byte(build, parameters[0]), build.word(1));
            let capacity = self.calls.capacity(build, last, one);
            let (full, roomy) = (build.new_block(), build.new_block());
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
        let limit = build.call(claim, &[end]);
        limit.add_attribute(Place::Whole, "nounwind", 0);
        build.store(*limit, self.limit);
    }
}

/// The collector's calls take any slice that ends at the used length, so its last byte will do.
fn last_byte(build: &Builder, end: Value) -> Value {
    build.offset(end, build.word(u64::MAX))
}
