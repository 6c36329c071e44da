//! Records what a later link needs to find the [targets of virtual calls](crate::runtime::classes).

use crate::context::Context;
use crate::rewrite::Rewrite;
use crate::runtime::classes;

pub fn note(context: &Context) {
    let module = context.module;
    // Linking modules merges the types that have one shape, and so confuses their names.
    let is_unmerged = module.named_metadata("llvm.ident").len() == 1;
    if !context.options.gc2stack || !context.allows(Rewrite::Devirtualize) || !is_unmerged || !crate::is_d(module) {
        return;
    }
    let calls = module.functions().flat_map(|function| function.calls());
    if calls.filter_map(|call| classes::note_receiver(module, call)).count() > 0 {
        context.module_changed();
    }
}
