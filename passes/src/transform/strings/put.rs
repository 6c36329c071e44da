//! An `Appender` of UTF-8 takes a wider character that is ASCII with a compare and a store, and does not encode it.
//!
//! # Soundness
//! With a header and room, `put` does just that. All else goes to `put`.

use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker};
use crate::runtime::Hook;
use crate::runtime::d::appender::{CAPACITY, LENGTH, POINTER, puts_wide_character};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Compare, Function, Place};

const PUT_ASCII: Rewrite = Rewrite::new("put-ascii", Pass::Simplify);

fn rewrite(call: Call) {
    let (build, character) = (Detour::around(call), call.operand(1));
    let (pointer, word) = (build.module.pointer(), build.module.word());
    let header = build.load(pointer, call.operand(0));
    build.require(build.compare(character, Compare::Less, character.ty().constant(0x80)));
    build.require(build.is_not_zero(header));
    let [length, capacity] = [LENGTH, CAPACITY].map(|at| build.load(word, build.field(header, at)));
    build.require(build.compare(length, Compare::Less, capacity));
    let end = build.offset(build.load(pointer, build.field(header, POINTER)), length);
    build.store(build.resize(character, build.module.integer(8)), end);
    build.store(build.add(length, build.word(1)), build.field(header, LENGTH));
    build.answer(None);
    call.mark(Marker::SlowPath);
    call.add_attribute(Place::Whole, "noinline", 0);
}

#[derive(Default)]
pub struct PutAscii;

impl Transform for PutAscii {
    const REWRITES: &[Rewrite] = &[PUT_ASCII];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        // In a link, LLVM may have changed what the parameters mean.
        let is_wanted = |&call: &Call| {
            !context.is_link && puts_wide_character(context.runtime, call) && !call.is_marked(Marker::SlowPath)
        };
        let calls: Vec<_> = scope.function.calls().filter(is_wanted).collect();
        Plan::for_each(&calls, PUT_ASCII, "an ASCII character is stored inline", Some)
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        calls.into_iter().for_each(rewrite);
        Cleanup::None
    }
}
