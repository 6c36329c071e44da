//! Records what a later link needs to find the [targets of virtual calls](crate::analysis::vtables).

use crate::edit::{Cleanup, Context};
use crate::runtime::Hook;
use crate::runtime::d::classes::{RECEIVER, describe_receiver};
use crate::runtime::d::names::is_d;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Module};

const RECEIVERS: Rewrite = Rewrite::new("receivers", Pass::Either).adding_no_code();

/// Linking modules merges the types that have one shape, and so confuses their names.
fn has_true_names(module: Module) -> bool {
    module.named_metadata("llvm.ident").len() == 1 && is_d(module)
}

fn receivers_in(function: Function) -> Vec<(Call, String)> {
    function.calls().filter_map(|call| Some((call, describe_receiver(function.module(), call)?))).collect()
}

fn record(receivers: impl Iterator<Item = (Call, String)>) {
    receivers.for_each(|(call, receiver)| call.set_note(RECEIVER, &receiver));
}

/// For a compilation that leaves all passes to the link.
pub fn record_receivers(module: Module) {
    if has_true_names(module) {
        record(module.functions().flat_map(receivers_in));
    }
}

#[derive(Default)]
pub struct Receivers {
    applies: Option<bool>,
}

impl Transform for Receivers {
    const REWRITES: &[Rewrite] = &[RECEIVERS];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Vec<(Call, String)>;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        if *self.applies.get_or_insert_with(|| !context.is_link && has_true_names(context.module)) {
            let receivers = receivers_in(scope.function);
            if let Some(&(first, _)) = receivers.first() {
                plan.propose_quietly(RECEIVERS, *first, receivers);
            }
        }
        plan
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        record(changes.into_iter().flatten());
        Cleanup::None
    }
}
