//! `drt-release`: undoes what only served to keep hooks recognisable.

use super::sweep::functions_around;
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Marked, Marker, inline};
use crate::runtime::d::appender::ArenaHook;
use crate::runtime::d::tables::{is_lookup, is_table_code};
use crate::runtime::{Hook, Primitive, primitives};
use llvm::{Call, Function, Place};
use rustc_hash::FxHashSet;

/// Does for lookups what the inliner would have done, since none runs after us. So it does for the insertions into a
/// table on the stack, whose frame is in no recursion.
fn inline_lookups(context: &Context, released: &[Function]) {
    let is_wanted = |call: &Call| call.callee().is_some_and(is_lookup) || call.is_marked(Marker::LocalTable);
    let wanted: FxHashSet<_> = released.iter().flat_map(|hook| hook.call_sites()).filter(is_wanted).collect();
    for caller in functions_around(context, wanted.iter().copied()) {
        let calls: Vec<_> =
            caller.calls().filter(|call| wanted.contains(call) && context.analyses.would_inline(*call)).collect();
        if calls.into_iter().filter(|&call| inline(call)).count() > 0 {
            context.changed(caller, Cleanup::Registers);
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
        inline_lookups(context, &released);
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
