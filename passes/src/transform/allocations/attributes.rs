//! Tells LLVM what is true of an allocator's result, and that a lookup only reads.
//!
//! # Soundness
//! With `noalias`, LLVM deletes a store that nothing reads. The collector does read it, so only a block without
//! pointers gets that. Nor does one that may have a finaliser, which reads it through a pointer of its own.

use crate::edit::{Cleanup, Context};
use crate::runtime::d::tables::key_of;
use crate::runtime::{Hook, Obstacle, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Place};

const ATTRIBUTES: Rewrite = Rewrite::new("attributes", Pass::Simplify).adding_no_code();

/// The names and numbers that an allocator's result lacks.
type Missing = Vec<(&'static str, u64)>;

fn examine(context: &Context, call: Call) -> Option<Missing> {
    let Some(Hook::Allocator(runtime, _)) = context.runtime.hook(call) else { return None };
    let allocation = context.runtime.allocation(call).filter(|_| call.ty().is_pointer())?;
    let attributes = [
        ("align", runtime.promised_alignment(context.module), !matches!(allocation, Err(Obstacle::ComObject))),
        ("noalias", 0, allocation.is_ok_and(|it| it.holds_no_pointers && it.unproven_class.is_none())),
        ("nonnull", 0, allocation.is_ok_and(|it| it.is_never_null())),
    ];
    let missing = attributes.into_iter().filter(|&(name, _, holds)| holds && !call.has_attribute(Place::Result, name));
    let missing: Vec<_> = missing.map(|(name, number, _)| (name, number)).collect();
    Some(missing).filter(|missing| !missing.is_empty())
}

#[derive(Default)]
pub struct Allocators;

impl Transform for Allocators {
    const REWRITES: &[Rewrite] = &[ATTRIBUTES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Allocator(..)));
    type Change<'a> = (Call, Missing);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, ATTRIBUTES, "", |call| Some((call, examine(context, call)?)))
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, missing) in changes {
            missing.into_iter().for_each(|(name, number)| call.add_attribute(Place::Result, name, number));
        }
        Cleanup::None
    }
}

/// It tells LLVM no more than inlining would. At `Os` and `Oz`, where a lookup stays a call, what LLVM then kept across
/// it would make frames larger.
#[derive(Default)]
pub struct PureLookups;

impl Transform for PureLookups {
    const REWRITES: &[Rewrite] = &[ATTRIBUTES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::Lookup)));
    type Change<'a> = Call;

    fn plan<'a>(&mut self, _: &Context<'a>, scope: &Scope) -> Plan<Call> {
        Plan::for_each(&scope.calls, ATTRIBUTES, "", |call| {
            key_of(call.callee()?, Template::Lookup).filter(|_| !call.only_reads_memory()).map(|_| call)
        })
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        for call in calls {
            call.set_only_reads_memory();
            ["nounwind", "willreturn"].into_iter().for_each(|name| call.add_attribute(Place::Whole, name, 0));
        }
        Cleanup::None
    }
}
