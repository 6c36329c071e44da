//! `inline-append`: growing an array in place reads the page table and the used length, with no call.

use super::heap::{is_within, move_end};
use super::{Heat, define_weakly, heat};
use crate::edit::{Cleanup, Context};
use crate::ir::Detour;
use crate::runtime::Hook;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::d::collector::EXPAND;
use crate::runtime::d::names::is_runtime_code;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Place};

const INLINE_APPEND: Rewrite = Rewrite::new("inline-append", Pass::Simplify);

fn expand(call: Call, direct: Function) {
    let [slice, new_length, atomic] = [0, 1, 2].map(|index| call.operand(index));
    let build = Detour::around(call);
    let length = build.extract(slice, 0);
    build.when(build.is_zero(build.extract(slice, 1)), || build.answer(Some(build.truth(false))));
    move_end(&build, slice, [length, new_length], [build.not(atomic), is_within(&build, length, new_length)]);
    build.answer(Some(*build.call(direct, &[slice, new_length, atomic])));
}

#[derive(Default)]
pub struct InlineAppend {
    has_definitions: bool,
}

impl Transform for InlineAppend {
    const REWRITES: &[Rewrite] = &[INLINE_APPEND];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Inspect));
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        let is_name_free = context.runtime.can_declare(EXPAND, GcCall::Expand.signature(context.module));
        let pays = |call| match heat(context, call) {
            Heat::Rare => false,
            // All appends of one type share the call in its hook.
            Heat::Usual => is_runtime_code(scope.function.name()),
            Heat::InLoop => true,
        };
        Plan::for_each(&scope.calls, INLINE_APPEND, "the array's block and used length are found inline", |call| {
            let may_be_plain = GcCall::Expand.is_called_by(call) && call.operand(2).as_integer() != Some(1);
            (is_name_free && may_be_plain && pays(call)).then_some(call)
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        define_weakly(context, &mut self.has_definitions);
        let direct = context.declare(EXPAND, GcCall::Expand.signature(context.module));
        direct.make_weak_reference();
        direct.add_attribute(Place::Parameter(2), "zeroext", 0);
        calls.into_iter().for_each(|call| expand(call, direct));
        Cleanup::None
    }
}
