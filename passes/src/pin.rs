//! Makes sure that the bodies that a rewrite relied on are the ones that run.
//!
//! The linker may replace a `weak_odr` function, which every D template is, by another object's copy. A pinned
//! function becomes private and all calls in the module go to it. On ELF its symbol stays, as a weak alias, so the
//! code is there only once.

use crate::context::Context;
use llvm::{Function, Value};
use rustc_hash::FxHashSet;

/// The address of a function that is `readdressed` becomes the private one too.
pub fn pin(context: &Context, functions: impl IntoIterator<Item = Function>, readdressed: &FxHashSet<Function>) {
    let triple = context.module.triple();
    let has_weak_aliases = ["linux", "bsd", "elf", "fuchsia"].iter().any(|system| triple.contains(system));
    for function in functions.into_iter().filter(|function| !function.is_exact()) {
        let name = format!("{}.pinned", function.name());
        let (public, private) = if has_weak_aliases {
            let alias = function.hand_symbol_to_alias();
            // Profilers and debuggers need one symbol, and an unused `linkonce` alias is dropped.
            if alias.is_link_once() {
                function.make_internal()
            } else {
                function.make_private()
            }
            function.set_name(&name);
            (alias, function)
        } else {
            (*function, function.copy(&name, &[]))
        };
        if readdressed.contains(&function) {
            public.replace_uses_with(*private);
        }
        for call in public.users().filter_map(Value::as_call).filter(|call| call.target() == public).collect::<Vec<_>>()
        {
            call.set_target(*private);
        }
        context.module_changed();
    }
}
