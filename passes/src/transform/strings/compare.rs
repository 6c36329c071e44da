//! Strings that differ mostly do so in their first byte, so that is compared inline.
//!
//! # Soundness
//! `memcmp` may read that byte too. Only the sign of its result is specified, so nothing else of it may be used.

use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker, is_cold};
use crate::runtime::Hook;
use crate::runtime::d::names::is_d;
use crate::runtime::d::text::compares_bytes;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Compare, Function, Opcode, Value};

const FIRST_BYTE: Rewrite = Rewrite::new("first-byte", Pass::Simplify);

fn is_wanted(context: &Context, call: Call) -> bool {
    let tests_sign = |user: Value| user.opcode() == Opcode::ICmp && user.operand(1).is_zero();
    // LLVM expands a constant length by itself.
    call.callee().is_some_and(|callee| compares_bytes(context.analyses, callee) && call.fits(callee))
        && !call.operand(2).is_constant()
        && !call.is_marked(Marker::SlowPath)
        && call.users().all(tests_sign)
        && !is_cold(context.analyses, *call)
}

fn rewrite(call: Call) {
    let detour = Detour::around(call);
    let answer_if = |condition, answer| detour.when(condition, || detour.answer(Some(answer)));
    answer_if(detour.is_zero(call.operand(2)), call.ty().zero());
    let [left, right] =
        [0, 1].map(|side| detour.resize(detour.load(detour.module.integer(8), call.operand(side)), call.ty()));
    let is_last = detour.compare(call.operand(2), Compare::Equal, call.operand(2).ty().constant(1));
    answer_if(detour.or(detour.compare(left, Compare::NotEqual, right), is_last), detour.sub(left, right));
    detour.fall_back();
    call.mark(Marker::SlowPath);
}

#[derive(Default)]
pub struct FirstBytes {
    is_d: Option<bool>,
}

impl Transform for FirstBytes {
    const REWRITES: &[Rewrite] = &[FIRST_BYTE];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        if !*self.is_d.get_or_insert_with(|| is_d(context.module)) {
            return Plan::new();
        }
        let (calls, message) = (scope.function.calls().collect::<Vec<_>>(), "the first bytes are compared inline");
        Plan::for_each(&calls, FIRST_BYTE, message, |call| is_wanted(context, call).then_some(call))
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(rewrite);
        Cleanup::Registers
    }
}
