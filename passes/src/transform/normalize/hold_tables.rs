//! Keeps the hooks of associative arrays from the inliner, so that their calls can still be recognised after it.

use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker, is_pristine};
use crate::runtime::d::tables::only_hooks_change_tables;
use crate::runtime::{Hook, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Function, Linkage, Place};

const HOLD_TABLES: Rewrite = Rewrite::new("hold-tables", Pass::Either).adding_no_code();

fn is_held(hook: Hook) -> bool {
    matches!(hook, Hook::Template(Template::Lookup | Template::Insert | Template::ChangeTable | Template::TableLiteral))
}

/// It is one change for the whole module, since a hook that is left out would make `Sealed` untrue.
#[derive(Default)]
pub struct HoldTables {
    is_planned: bool,
}

impl Transform for HoldTables {
    const REWRITES: &[Rewrite] = &[HOLD_TABLES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(is_held);
    type Change<'a> = ();

    fn plan<'a>(&mut self, _: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        if !std::mem::replace(&mut self.is_planned, true) {
            plan.propose_quietly(HOLD_TABLES, *scope.calls[0], ());
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, _: Vec<Self::Change<'a>>) -> Cleanup {
        let mut hooks = context.runtime.functions(is_held);
        let is_sealed = !context.is_link
            && hooks.iter().all(|&hook| hook.is_declaration() || is_pristine(hook))
            && only_hooks_change_tables(context.module);
        hooks.retain(|hook| !["noinline", "alwaysinline"].iter().any(|name| hook.has_attribute(Place::Whole, name)));
        for &hook in &hooks {
            hook.add_attribute(Place::Whole, "noinline", 0);
            hook.mark(Marker::Held);
            if is_sealed {
                hook.mark(Marker::Sealed);
            }
        }
        // Under LTO, `noinline` does not protect a signature.
        hooks.retain(|hook| !hook.is_declaration() && hook.linkage() != Linkage::AvailableExternally);
        context.module.keep(&hooks);
        Cleanup::None
    }
}
