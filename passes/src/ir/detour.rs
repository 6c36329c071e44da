//! New control flow in the middle of a basic block.

use llvm::{BasicBlock, Builder, Call, Compare, TypeKind, Value};

/// Fast paths around a call, which stays as the slow path. Every path must end in `answer` or `fall_back`.
pub struct Detour {
    build: Builder,
    call: Call,
    slow: BasicBlock,
    /// The branch that follows the call.
    returned: Value,
    join: BasicBlock,
    /// What the call's users now see, unless it returns nothing.
    pub result: Option<Value>,
}

impl std::ops::Deref for Detour {
    type Target = Builder;
    fn deref(&self) -> &Builder {
        &self.build
    }
}

impl Detour {
    pub fn around(call: Call) -> Self {
        let next = call.continuation();
        let before_join = next.basic_block();
        let join = next.split_before();
        let (returned, head) = (before_join.terminator(), call.basic_block());
        let slow = call.split_before();
        let result = (call.ty().kind() != TypeKind::Void).then(|| {
            let phi = Builder::before(next).phi(call.ty());
            call.replace_uses_with(phi);
            phi.add_incoming(*call, returned.basic_block());
            phi
        });
        let build = Builder::before(*call);
        head.terminator().erase();
        build.move_to_end(head);
        Self { build, call, slow, returned, join, result }
    }

    /// Goes on only if `condition` holds, which it nearly always does.
    pub fn require(&self, condition: Value) {
        let next = self.new_basic_block();
        self.branch_likely(condition, next, self.slow);
        self.move_to_end(next);
    }

    /// Builds a whole path for when `condition` holds, and goes on where it does not.
    pub fn when(&self, condition: Value, path: impl FnOnce()) {
        let (otherwise, then) = (self.new_basic_block(), self.new_basic_block());
        self.branch(condition, then, otherwise);
        self.move_to_end(then);
        path();
        self.move_to_end(otherwise);
    }

    /// Ends a path without the call.
    pub fn answer(&self, value: Option<Value>) {
        if let Some(result) = self.result {
            result.add_incoming(value.expect("a value for the call's users"), self.basic_block());
        }
        self.jump(self.join);
    }

    pub fn fall_back(&self) {
        self.jump(self.slow);
    }

    /// A builder where all paths have met again.
    pub fn afterwards(&self) -> Builder {
        let build = Builder::before(*self.call);
        build.move_before(self.join.start());
        build
    }

    /// Removes the call, which no path has fallen back to. Its basic block is left for LLVM to delete.
    pub fn drop_call(&self) {
        self.call.replace_uses_with(self.call.ty().zero());
        self.call.erase();
    }

    /// The instruction before which code runs only after the call has returned.
    pub fn after_call(&self) -> Value {
        self.returned
    }
}

/// Inserts `if (condition) { then }` before an instruction.
pub fn only_if(before: Value, condition: impl FnOnce(&Builder) -> Value, then: impl FnOnce(&Builder)) {
    let build = Builder::before(before);
    let (holds, head) = (condition(&build), before.basic_block());
    let rest = before.split_before();
    head.terminator().erase();
    build.move_to_end(head);
    let body = build.new_basic_block();
    build.branch(holds, body, rest);
    build.move_to_end(body);
    then(&build);
    build.jump(rest);
}

/// Builds a loop over `0..count` at the end of an unfinished basic block. `count` is not 0.
pub fn repeat(build: &Builder, count: Value, body: impl FnOnce(Value)) {
    let (before, after, head) = (build.basic_block(), build.new_basic_block(), build.new_basic_block());
    build.jump(head);
    build.move_to_end(head);
    let index = build.phi(count.ty());
    body(index);
    let next = build.add(index, count.ty().constant(1));
    index.add_incoming(count.ty().zero(), before);
    index.add_incoming(next, build.basic_block());
    build.branch(build.compare(next, Compare::Less, count), head, after);
    build.move_to_end(after);
}

/// The same for a count that is mostly small, which unrolling would only slow down.
pub fn repeat_briefly(build: &Builder, count: Value, body: impl FnOnce(Value)) {
    repeat(build, count, body);
    build.basic_block().predecessors().for_each(|latch| latch.terminator().keep_loop_plain());
}
