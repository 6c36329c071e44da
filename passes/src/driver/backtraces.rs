//! Gives each copy of a function a name in D's backtraces, which know only the symbols that a program exports.

use crate::ir::is_elf;
use crate::limits::copies::NAMES_FOR_MODULES;
use crate::runtime::d::names::{later_copy_name, original_name};
use llvm::{Function, Linkage, Module, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

/// Runs last, since LLVM can neither change nor delete a function that has an alias. Nothing calls the aliases, so two
/// with one name do no harm, but the linker keeps only one. Each module therefore starts at a name of its own.
/// Returns whether the module changed.
pub fn run(module: Module) -> bool {
    let named: FxHashSet<Value> = module.aliases().filter_map(Value::aliasee).collect();
    let with_original = |copy: Function| {
        let original = module.global(&original_name(copy.name()))?;
        let is_nameless = copy.linkage() == Linkage::Local && !named.contains(&*copy);
        (is_nameless && original.is_exportable() && copy.call_sites().next().is_some()).then_some((copy, original))
    };
    let copies = Vec::from_iter(module.functions().filter(|_| is_elf(module)).filter_map(with_original));
    let skipped = (FxBuildHasher.hash_one(module.name()) % NAMES_FOR_MODULES) as usize;
    for (copy, original) in &copies {
        copy.add_weak_alias(&later_copy_name(module, original.name(), "name", skipped));
    }
    !copies.is_empty()
}
