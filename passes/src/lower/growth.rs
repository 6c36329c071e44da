//! `inline-grow`: an array or an `Appender` that is full moves to its next block with no call of the collector.

use super::define_weakly;
use super::heap::{is_within, move_end, page_entry, require_up_to, take_block};
use crate::edit::appender::describe_block;
use crate::edit::{Cleanup, Context};
use crate::ir::Detour;
use crate::runtime::Hook;
use crate::runtime::d::appender::ArenaHook;
use crate::runtime::d::blocks::{APPENDABLE, GcCall, NO_SCAN};
use crate::runtime::d::collector::{LARGEST_ARRAY, LARGEST_SMALL, first_cursor};
use crate::runtime::d::library::is_shared_by_arrays;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Compare, Function, Value};

const INLINE_GROW: Rewrite = Rewrite::new("inline-grow", Pass::Simplify);

#[derive(Clone, Copy)]
pub enum Step {
    /// The new block has the attributes of the old one, and all of its capacity in use.
    NewArray,
    /// The array then gives back what it does not use.
    Shrink,
    /// An `Appender` first tries to extend its block, which never works for a small one.
    Extend,
    NewBuffer,
}

impl Step {
    fn of(call: Call) -> Option<Step> {
        match ArenaHook::for_call(call) {
            Some(ArenaHook::Allocate) => Some(Step::NewBuffer),
            Some(ArenaHook::Extend) => Some(Step::Extend),
            _ if GcCall::Shrink.is_called_by(call) => Some(Step::Shrink),
            _ => (GcCall::Malloc.is_called_by(call) && !call.operand(1).is_constant()).then_some(Step::NewArray),
        }
    }
}

/// Goes on only if the attributes are `fixed`, with or without `NO_SCAN`.
fn take(build: &Detour, bytes: Value, attributes: Value, fixed: u64) -> (Value, Value) {
    let (attributes, is_array) = (build.resize(attributes, bytes.ty()), fixed == APPENDABLE);
    require_up_to(build, bytes, if is_array { LARGEST_ARRAY } else { LARGEST_SMALL });
    build.require(build.compare(build.and(attributes, build.word(!NO_SCAN)), Compare::Equal, build.word(fixed)));
    let [scanned, plain] = [fixed, fixed | NO_SCAN].map(|it| build.word(first_cursor(it)));
    let cursor = build.select(build.compare(attributes, Compare::Equal, build.word(fixed)), scanned, plain);
    take_block(build, cursor, bytes, is_array)
}

fn rewrite(call: Call, step: Step) {
    let (build, [first, second, third]) = (&Detour::around(call), [0, 1, 2].map(|index| call.operand(index)));
    match step {
        Step::NewArray => build.answer(Some(take(build, first, second, APPENDABLE).0)),
        Step::Shrink => {
            let length = build.extract(first, 0);
            // So that the sum with an offset cannot wrap.
            let is_short = build.compare(second, Compare::AtMost, build.word(LARGEST_SMALL));
            let is_usual = [build.and(build.not(third), is_short), is_within(build, length, second)];
            move_end(build, first, [second, length], is_usual);
            build.fall_back();
        }
        Step::Extend => {
            build.require(build.is_not_zero(page_entry(build, first).1));
            build.answer(Some(build.word(0)));
        }
        Step::NewBuffer => {
            let (block, size) = take(build, second, third, 0);
            describe_block(build, first, [block, size, third]);
            build.answer(None);
        }
    }
}

#[derive(Default)]
pub struct InlineGrow {
    has_definitions: bool,
}

impl Transform for InlineGrow {
    const REWRITES: &[Rewrite] = &[INLINE_GROW];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = (Call, Step);

    fn plan<'a>(&mut self, _: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        if !is_shared_by_arrays(scope.function) {
            return Plan::new();
        }
        let calls: Vec<_> = scope.function.calls().collect();
        Plan::for_each(&calls, INLINE_GROW, "a full array moves with no call", |call| Some((call, Step::of(call)?)))
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        define_weakly(context, &mut self.has_definitions);
        changes.into_iter().for_each(|(call, step)| rewrite(call, step));
        Cleanup::None
    }
}
