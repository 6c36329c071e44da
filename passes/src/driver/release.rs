//! `drt-release`: undoes what only served to keep hooks recognisable.

use super::sweep::functions_around;
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Marked, Marker, inline};
use crate::runtime::d::appender::ArenaHook;
use crate::runtime::d::tables::is_table_code;
use crate::runtime::{Hook, Primitive, primitives};
use llvm::{Call, Function, Place};
use rustc_hash::FxHashSet;

/// Does what the inliner would have done, since none runs after us. A hook that stayed a call would keep its key and its
/// table in the caller's frame.
fn inline_hooks(context: &Context, released: &[Function]) {
    let hooks: FxHashSet<_> = released.iter().copied().collect();
    for caller in functions_around(context, released.iter().flat_map(|hook| hook.call_sites())) {
        // The second round is for the function that does an insertion's work.
        for _ in 0..2 {
            let is_wanted = |call: &Call| call.callee().is_some_and(|it| it != caller && hooks.contains(&it));
            let calls: Vec<_> =
                caller.calls().filter(is_wanted).filter(|&it| context.analyses.would_inline(it)).collect();
            if calls.into_iter().filter(|&call| inline(call)).count() == 0 {
                break;
            }
            context.changed(caller, Cleanup::Registers);
            context.tidy(caller);
        }
    }
}

fn delete_open_offers(context: &Context) {
    let offers =
        context.runtime.functions(|hook| matches!(hook, Hook::Primitive(Primitive::Appender(ArenaHook::Offer))));
    for offer in offers.into_iter().flat_map(Function::call_sites).collect::<Vec<_>>() {
        let function = offer.basic_block().function();
        offer.erase();
        context.changed(function, Cleanup::None);
    }
}

pub fn run(context: &Context) {
    let is_held = |function: &Function| is_table_code(function.name()) && function.is_marked(Marker::Held);
    let mut released: Vec<_> = context.module.functions().filter(is_held).collect();
    for hook in &released {
        [Marker::Held, Marker::Sealed].into_iter().for_each(|marker| hook.unmark(marker));
        hook.remove_attribute(Place::Whole, "noinline");
    }
    // A link needs the primitives, and has an inliner.
    if context.stage != Stage::BeforeLink {
        inline_hooks(context, &released);
        delete_open_offers(context);
        let primitives = context.runtime.functions(|hook| matches!(hook, Hook::Primitive(_)));
        primitives.iter().for_each(|primitive| primitive.remove_note(primitives::ATTRIBUTE));
        released.extend(primitives);
    }
    if !released.is_empty() {
        context.module.stop_keeping(&released);
        context.module_changed();
    }
}
