//! A variable that a concatenation takes by reference stays in memory, where appends to it cannot be followed. The
//! concatenation gets a copy instead.

use crate::edit::{Cleanup, Context};
use crate::runtime::d::arrays::{Growth, built_in_element};
use crate::runtime::{Hook, Template, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Opcode, Value};
use rustc_hash::FxHashMap;

const CONCAT_OPERANDS: Rewrite = Rewrite::new("concat-operands", Pass::Either);

fn is_appended_to(context: &Context, variable: Value) -> bool {
    let mut stores = variable.users().flat_map(Value::users).filter(|user| user.opcode() == Opcode::Store);
    stores.any(|store| store.operand(0).as_call().is_some_and(|call| Growth::of(context.runtime, call).is_some()))
}

#[derive(Default)]
pub struct ConcatOperands;

impl Transform for ConcatOperands {
    const REWRITES: &[Rewrite] = &[CONCAT_OPERANDS];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::Concatenate)));
    type Change<'a> = (Call, Vec<u32>);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut known = FxHashMap::default();
        Plan::for_each(&scope.calls, CONCAT_OPERANDS, "", |call| {
            built_in_element(context.module, call.callee()?)?;
            let is_slice = |operand: Value| {
                operand.opcode() == Opcode::Alloca && operand.allocated_type() == slice_type(context.module)
            };
            let slices = call.arguments().zip(0..).filter(|&(operand, _)| is_slice(operand));
            let copied = slices
                .filter(|&(operand, _)| *known.entry(operand).or_insert_with(|| is_appended_to(context, operand)));
            Some((call, copied.map(|entry| entry.1).collect::<Vec<_>>())).filter(|change| !change.1.is_empty())
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, indices) in changes {
            let (build, slice) = (Builder::before(*call), slice_type(context.module));
            for index in indices {
                let copy = build.variable(slice, "operand");
                build.store(build.load(slice, call.operand(index)), copy);
                call.set_operand(index, copy);
            }
        }
        Cleanup::None
    }
}
