//! An allocation whose block is never used is deleted.
//!
//! # Soundness
//! It has no finaliser, is too small to fail for lack of memory, and the program depends neither on its failure nor on its garbage.

use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker};
use crate::limits::runtime::SURELY_AVAILABLE;
use crate::runtime::{Allocation, Hook};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Function, Value};

const UNUSED: Rewrite = Rewrite::new("unused", Pass::Simplify).adding_no_code();

#[derive(Default)]
pub struct Unused;

impl Transform for Unused {
    const REWRITES: &[Rewrite] = &[UNUSED];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Allocator(..)));
    type Change<'a> = Allocation<'a>;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let dependence =
            std::cell::LazyCell::new(|| context.program().garbage.borrow().dependence(context.runtime, scope.function));
        Plan::for_each(&scope.calls, UNUSED, "deleted: the block is never used", |call| {
            let allocation = context
                .runtime
                .allocation(call)?
                .ok()
                .filter(|it| it.is_unused() && !call.is_marked(Marker::SlowPath))?;
            (allocation.fixed_size().is_none_or(|size| size <= SURELY_AVAILABLE) && dependence(call).is_none())
                .then_some(allocation)
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for allocation @ Allocation { call, .. } in changes {
            if allocation.unproven_class.is_none() && allocation.largest_size(context.module) <= SURELY_AVAILABLE {
                call.users().collect::<Vec<_>>().into_iter().for_each(Value::erase);
                call.erase();
            } else {
                let detour = Detour::around(call);
                detour.require(allocation.test_fits(&detour, SURELY_AVAILABLE));
                detour.answer(Some(call.ty().zero()));
                call.mark(Marker::SlowPath);
            }
        }
        Cleanup::None
    }
}
