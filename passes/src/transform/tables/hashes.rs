//! A table's code computes its hashes inline, with no call into the prebuilt runtime.
//!
//! # Soundness
//! The values are druntime's, bit for bit, in the versions that were checked.

use crate::edit::hashing::mix;
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::inline;
use crate::runtime::Hook;
use crate::runtime::d::hash::{HashStep, MIX};
use crate::runtime::d::tables::is_table_code;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function};

const INLINE_HASH: Rewrite = Rewrite::new("inline-hash", Pass::Simplify);

/// The few operations that end a hash, and round an entry's size. They go early, so that LLVM can fold them.
#[derive(Default)]
pub struct Arithmetic;

impl Transform for Arithmetic {
    const REWRITES: &[Rewrite] = &[INLINE_HASH];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Read));
    type Change<'a> = (Call, HashStep);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, INLINE_HASH, "", |call| {
            let step = HashStep::of(context.runtime, call)?;
            (step != HashStep::Bytes && !call.is_invoke()).then_some((call, step))
        })
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, step) in changes {
            let build = Builder::before(*call);
            call.replace_uses_with(if step == HashStep::Mix {
                mix(&build, call.operand(0), MIX)
            } else {
                let negated = build.sub(build.word(0), call.operand(1));
                build.and(build.add(call.operand(0), build.not(negated)), negated)
            });
            call.erase();
        }
        Cleanup::None
    }
}

/// The hash of a slice. It goes late, since `hash-once` looks for the call.
#[derive(Default)]
pub struct Bytes;

impl Transform for Bytes {
    const REWRITES: &[Rewrite] = &[INLINE_HASH];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        // Many instances are only there for other objects.
        let is_in_use = || scope.function.call_sites().next().is_some();
        if context.stage == Stage::BeforeLink || !is_table_code(scope.function.name()) || !is_in_use() {
            return Plan::new();
        }
        Plan::for_each(&scope.function.calls().collect::<Vec<_>>(), INLINE_HASH, "", |call| {
            (HashStep::of(context.runtime, call) == Some(HashStep::Bytes) && call.operand(1).is_zero()).then_some(call)
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        let hasher = context.hasher();
        calls.into_iter().for_each(|call| _ = inline(call.replace_by_call(hasher, &[call.operand(0)])));
        Cleanup::Registers
    }
}
