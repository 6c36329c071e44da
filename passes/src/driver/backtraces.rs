//! Gives each copy of a function a name in D's backtraces, which know only the symbols that a program exports.

use crate::ir::is_elf;
use crate::runtime::d::names::{copy_name, original_name};
use llvm::{Function, Linkage, Module, Value};
use rustc_hash::FxHashSet;

/// Runs last, since LLVM can neither change nor delete a function that has an alias. Nothing calls the aliases, so it
/// does not matter which of two with one name the linker keeps. Returns whether the module changed.
pub fn run(module: Module) -> bool {
    let named: FxHashSet<Value> = module.aliases().filter_map(Value::aliasee).collect();
    let with_original = |copy: Function| {
        let original = module.global(&original_name(copy.name()))?;
        let is_nameless = copy.linkage() == Linkage::Local && !named.contains(&*copy);
        (is_nameless && original.is_exportable() && copy.call_sites().next().is_some()).then_some((copy, original))
    };
    let copies = Vec::from_iter(module.functions().filter(|_| is_elf(module)).filter_map(with_original));
    for (copy, original) in &copies {
        copy.add_weak_alias(&copy_name(module, original.name(), "name"));
    }
    !copies.is_empty()
}
