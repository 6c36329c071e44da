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

pub enum Change {
    /// The names and numbers that the result lacks.
    Allocator(Call, Vec<(&'static str, u64)>),
    Lookup(Call),
}

fn examine(context: &Context, call: Call) -> Option<Change> {
    let Some(Hook::Allocator(runtime, _)) = context.runtime.hook(call) else {
        return key_of(call.callee()?, Template::Lookup)
            .filter(|_| !call.only_reads_memory())
            .map(|_| Change::Lookup(call));
    };
    let allocation = context.runtime.allocation(call).filter(|_| call.ty().is_pointer())?;
    let attributes = [
        ("align", runtime.promised_alignment(context.module), !matches!(allocation, Err(Obstacle::ComObject))),
        ("noalias", 0, allocation.is_ok_and(|it| it.holds_no_pointers && it.unproven_class.is_none())),
        ("nonnull", 0, allocation.is_ok_and(|it| it.is_never_null())),
    ];
    let missing = attributes.into_iter().filter(|&(name, _, holds)| holds && !call.has_attribute(Place::Result, name));
    let missing: Vec<_> = missing.map(|(name, number, _)| (name, number)).collect();
    (!missing.is_empty()).then_some(Change::Allocator(call, missing))
}

#[derive(Default)]
pub struct Attributes;

impl Transform for Attributes {
    const REWRITES: &[Rewrite] = &[ATTRIBUTES];
    const HOOKS: Option<fn(Hook) -> bool> =
        Some(|hook| matches!(hook, Hook::Allocator(..) | Hook::Template(Template::Lookup)));
    type Change<'a> = Change;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, ATTRIBUTES, "", |call| examine(context, call))
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for change in changes {
            match change {
                Change::Allocator(call, missing) => {
                    missing.into_iter().for_each(|(name, number)| call.add_attribute(Place::Result, name, number))
                }
                Change::Lookup(call) => {
                    call.set_only_reads_memory();
                    ["nounwind", "willreturn"].into_iter().for_each(|name| call.add_attribute(Place::Whole, name, 0));
                }
            }
        }
        Cleanup::None
    }
}
