//! Records what a later link needs to find the [targets of virtual calls](crate::analysis::vtables).

use crate::edit::{Cleanup, Context};
use crate::runtime::Hook;
use crate::runtime::d::classes::{RECEIVER, describe_receiver};
use crate::runtime::d::names::is_d;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function};

const RECEIVERS: Rewrite = Rewrite::new("receivers", Pass::Either).adding_no_code();

#[derive(Default)]
pub struct Receivers {
    applies: Option<bool>,
}

impl Transform for Receivers {
    const REWRITES: &[Rewrite] = &[RECEIVERS];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Vec<(Call, String)>;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (mut plan, module) = (Plan::new(), context.module);
        // Linking modules merges the types that have one shape, and so confuses their names.
        if *self
            .applies
            .get_or_insert_with(|| !context.is_link && module.named_metadata("llvm.ident").len() == 1 && is_d(module))
        {
            let receivers: Vec<_> =
                scope.function.calls().filter_map(|call| Some((call, describe_receiver(module, call)?))).collect();
            if let Some(&(first, _)) = receivers.first() {
                plan.propose_quietly(RECEIVERS, *first, receivers);
            }
        }
        plan
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().flatten().for_each(|(call, receiver)| call.set_note(RECEIVER, &receiver));
        Cleanup::None
    }
}
