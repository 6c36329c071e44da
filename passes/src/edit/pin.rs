//! Makes sure that the bodies that a rewrite relied on are the ones that run.
//!
//! The linker may replace a `weak_odr` function, which every D template is, by another object's copy. A pinned
//! function becomes private and all calls in the module go to it. On ELF its symbol stays, as a weak alias, so the
//! code is there only once.

use super::Context;
use crate::analysis::escape::Basis;
use crate::ir::is_elf;
use crate::runtime::d::names::copy_name;
use llvm::{Function, Value};

impl Context<'_> {
    /// For a rewrite that relies on the summaries of these functions.
    pub fn rely_on_summaries(&self, functions: impl IntoIterator<Item = Function>) {
        let (analysis, mut all) = (self.analysis(), self.relied_on.borrow_mut());
        let before = all.len();
        analysis.close_over(&mut all, functions);
        let added = all[before..].iter().filter_map(|&function| analysis.summary(function));
        added.for_each(|known| self.readdressed.borrow_mut().extend(&known.readdressed));
    }

    pub fn rely_on(&self, basis: &Basis) {
        self.readdressed.borrow_mut().extend(&basis.readdressed);
        self.rely_on_summaries(basis.functions.iter().copied());
    }

    /// For a rewrite that has read these bodies itself.
    pub fn rely_on_bodies(&self, functions: &[Function]) {
        self.relied_on.borrow_mut().extend(functions);
    }

    pub(super) fn pin(&self) {
        let (functions, readdressed) = (self.relied_on.take(), self.readdressed.take());
        let has_weak_aliases = is_elf(self.module);
        for function in functions.into_iter().filter(|function| !function.is_exact()) {
            let name = copy_name(self.module, function.name(), "pinned");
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
            for call in
                public.users().filter_map(Value::as_call).filter(|call| call.target() == public).collect::<Vec<_>>()
            {
                call.set_target(*private);
            }
            self.module_changed();
        }
    }
}
