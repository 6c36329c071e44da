//! `simplify-drtcalls`: makes the runtime calls that remain cheap. There is a file for each family of calls.

mod allocations;
mod append_loop;
mod append_run;
mod appender;
mod casts;
mod claim;
mod literal_tables;
mod lookups;
mod slice_copy;
mod zeroing;

pub use allocations::add_attributes;

use crate::context::{Context, is_ordinary};
use crate::prepare::{calls_of, is_constant_literal};
use crate::rewrite::Rewrite;
use crate::runtime::Hook;
use indexmap::{IndexMap, IndexSet};
use llvm::{Call, Function};

/// Whether this pass, and not `dgc2stack`, has the remark for a site.
pub fn will_decide(context: &Context, call: Call) -> bool {
    (context.allows(Rewrite::LiteralTable) && is_constant_literal(call))
        || (context.allows(Rewrite::Unused) && allocations::unused(context, call).is_some())
}

/// The calls of some hooks, for each function whose flow graph tells the whole truth.
fn calls_by_function(context: &Context, wanted: impl Fn(Hook) -> bool) -> IndexMap<Function, Vec<Call>> {
    let mut all: IndexMap<_, Vec<_>> = IndexMap::new();
    calls_of(context, wanted).into_iter().for_each(|call| all.entry(call.block().function()).or_default().push(call));
    all.retain(|&function, _| is_ordinary(function));
    all
}

pub fn run(context: &Context) {
    let mut relied_on = IndexSet::new();
    literal_tables::run(context);
    allocations::run(context);
    zeroing::run(context);
    lookups::run(context, &mut relied_on);
    slice_copy::run(context);
    appender::run(context);
    append_loop::run(context, &mut relied_on);
    append_run::run(context);
    casts::run(context);
    context.tidy_all();
    crate::pin::pin(context, relied_on, &Default::default());
}
