//! Short strings and a table's keys are compared without `memcmp`. Strings that differ mostly do so in their first
//! byte, so that comes first.
//!
//! # Soundness
//! `memcmp` may read all the bytes too. Only the sign of its result is specified, so nothing else of it may be used.

use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Detour, Marked, Marker, for_short_lengths, instruction_count, is_cold, is_in_loop, repeat_briefly};
use crate::limits::strings::LARGEST_COMPARER;
use crate::runtime::Hook;
use crate::runtime::d::names::is_d;
use crate::runtime::d::tables::is_table_code;
use crate::runtime::d::text::compares_bytes;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Type, Value};
use std::cell::LazyCell;

const FIRST_BYTE: Rewrite = Rewrite::new("first-byte", Pass::Simplify);
const SHORT_EQUAL: Rewrite = Rewrite::new("short-equal", Pass::Simplify);

pub enum Change {
    FirstByte,
    /// For a key whose hash has matched. It is nearly always equal, and often the same slice.
    Key,
    Equal,
}

fn is_wanted(context: &Context, call: Call) -> bool {
    let tests_sign = |user: Value| user.opcode() == Opcode::ICmp && user.operand(1).is_zero();
    // LLVM expands a constant length by itself.
    call.callee().is_some_and(|callee| compares_bytes(context.analyses, callee) && call.fits(callee))
        && !call.operand(2).is_constant()
        && !call.is_marked(Marker::SlowPath)
        && call.users().all(tests_sign)
        && !is_cold(context.analyses, *call)
}

fn compare_first_bytes(call: Call) {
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

/// Whether the two sides of a `memcmp` differ in a piece at any of the offsets, as bits.
fn differences(build: &Builder, call: Call, piece: Type, offsets: &[Value]) -> Value {
    let read = |side, at| build.load_unaligned(piece, build.offset(call.operand(side), at));
    offsets.iter().fold(piece.zero(), |any, &at| build.or(any, build.xor(read(0, at), read(1, at))))
}

fn verdict(build: &Builder, call: Call, differences: Value) -> Option<Value> {
    Some(build.resize(build.is_not_zero(build.freeze(differences)), call.ty()))
}

/// With no call, a lookup needs no frame. Hashing a long key has cost several times what this loop does.
fn compare_keys(call: Call) {
    let (detour, length) = (&Detour::around(call), call.operand(2));
    let (constant, four_bytes) = (|number| length.ty().constant(number), detour.module.integer(32));
    let is_same = detour.or(detour.compare(call.operand(0), Compare::Equal, call.operand(1)), detour.is_zero(length));
    detour.when(is_same, || detour.answer(Some(call.ty().zero())));
    detour.when(detour.compare(length, Compare::Less, constant(4)), || {
        let offsets = [constant(0), detour.shift_right(length, constant(1)), detour.sub(length, constant(1))];
        detour.answer(verdict(detour, call, differences(detour, call, detour.module.integer(8), &offsets)));
    });
    let any = detour.variable(four_bytes, "differences");
    detour.store(differences(detour, call, four_bytes, &[detour.sub(length, constant(4))]), any);
    repeat_briefly(detour, detour.shift_right(length, constant(2)), |index| {
        let more = differences(detour, call, four_bytes, &[detour.mul(index, constant(4))]);
        detour.store(detour.or(detour.load(four_bytes, any), more), any);
    });
    detour.answer(verdict(detour, call, detour.load(four_bytes, any)));
    detour.drop_call();
}

fn test_equality(call: Call) {
    let detour = &Detour::around(call);
    for_short_lengths(detour, call.operand(2), |piece, at| verdict(detour, call, differences(detour, call, piece, at)));
    call.mark(Marker::SlowPath);
}

/// A function that takes the place of `comparison` where only equality matters.
fn shared_test(context: &Context, comparison: Function) -> Function {
    let (types, result) = (comparison.parameters().map(Value::ty).collect::<Vec<_>>(), comparison.signature().result());
    let helper = context.helper("drtopt.equal", result, &types, |build, parameters| {
        let call = build.call(comparison, parameters);
        build.ret(Some(*call));
        test_equality(call);
    });
    ["noinline", "nounwind"].into_iter().for_each(|name| helper.add_attribute(Place::Whole, name, 0));
    helper
}

#[derive(Default)]
pub struct Comparisons {
    is_d: Option<bool>,
}

impl Transform for Comparisons {
    const REWRITES: &[Rewrite] = &[FIRST_BYTE, SHORT_EQUAL];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = (Call, Change);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (mut plan, function) = (Plan::new(), scope.function);
        // The link may yet find that a length is constant.
        if context.stage == Stage::BeforeLink || !*self.is_d.get_or_insert_with(|| is_d(context.module)) {
            return plan;
        }
        let is_small = LazyCell::new(|| instruction_count(function) <= LARGEST_COMPARER);
        for call in function.calls().filter(|&call| is_wanted(context, call)) {
            let only_equality = call.users().all(|test| test.equality().is_some());
            if is_table_code(function.name()) {
                if only_equality && function.call_sites().next().is_some() {
                    plan.propose_quietly(SHORT_EQUAL, *call, (call, Change::Key));
                }
                continue;
            }
            if is_in_loop(context.analyses, *call) || *is_small {
                plan.propose(FIRST_BYTE, *call, "the first bytes are compared inline", (call, Change::FirstByte));
            }
            if only_equality {
                plan.propose(SHORT_EQUAL, *call, "up to 16 bytes are compared without memcmp", (call, Change::Equal));
            }
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let has_variables = changes.iter().any(|change| matches!(change.1, Change::Key));
        for (call, change) in changes {
            match change {
                Change::FirstByte => compare_first_bytes(call),
                Change::Key => compare_keys(call),
                Change::Equal => call.set_target(*shared_test(context, call.callee().expect("memcmp"))),
            }
        }
        if has_variables { Cleanup::Registers } else { Cleanup::None }
    }
}
