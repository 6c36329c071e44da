//! A block of a modest, constant size is not null, in a runtime that throws when memory runs out.

use crate::edit::{Cleanup, Context};
use crate::runtime::Hook;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Compare, Function, Opcode, Value};

const NULL_TEST: Rewrite = Rewrite::new("null-test", Pass::Simplify).adding_no_code();

#[derive(Default)]
pub struct NullTest;

impl Transform for NullTest {
    const REWRITES: &[Rewrite] = &[NULL_TEST];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Allocator(..)));
    type Change<'a> = Value;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        for call in scope
            .calls
            .iter()
            .filter(|&&call| context.runtime.allocation(call).is_some_and(|it| it.is_ok_and(|it| it.is_never_null())))
        {
            let halves = call.users().filter(|user| user.opcode() == Opcode::ExtractValue && user.ty().is_pointer());
            let users = halves.chain([**call]).flat_map(Value::users);
            for test in users.filter(|user| user.equality().is_some() && user.operands().any(Value::is_zero)) {
                plan.propose(NULL_TEST, test, "the block is never null", test);
            }
        }
        plan
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for test in changes {
            test.replace_uses_with(Builder::before(test).truth(test.equality() == Some(Compare::NotEqual)));
            test.erase();
        }
        Cleanup::Registers
    }
}
