//! Prepares a D program that a link has merged into one module, in which nearly every symbol is local.

use crate::runtime::d::names::{is_generated_data, is_phobos_symbol, registered_phobos_module};
use llvm::{Analyses, Linkage, Module, Value};
use std::collections::HashSet;

pub fn prepare_merged_program(module: Module, analyses: &Analyses) {
    drop_unused_modules(module, analyses);
    keep_roots(module);
}

/// Phobos's objects share template instances, so a link that takes one gets most of the others. Each registers its
/// `ModuleInfo`, which keeps its classes and constructors alive, and those take longer to optimise than a small
/// program does.
///
/// # Soundness
/// A module stays if anything that is named after it is in use. That includes the `ModuleInfo`, through which an
/// importer asks for its constructors.
fn drop_unused_modules(module: Module, analyses: &Analyses) {
    let mut unused: Vec<_> =
        module.variables().filter(|variable| registered_phobos_module(variable.name()).is_some()).collect();
    if unused.is_empty() {
        return;
    }
    // Marked as seen, so that `llvm.used` does not lead to them.
    let mut seen: HashSet<_> = unused.iter().copied().collect();
    let globals = module.functions().map(|function| *function).chain(module.variables()).chain(module.aliases());
    let is_root = |global: &Value| global.linkage() != Linkage::Local && !global.is_declaration();
    let mut pending: Vec<_> = globals.filter(|global| is_root(global) && seen.insert(*global)).collect();
    while let Some(value) = pending.pop() {
        if is_phobos_symbol(value.name()) {
            let is_needed = |it: &mut Value| {
                registered_phobos_module(it.name()).is_some_and(|module| value.name().starts_with(module))
            };
            pending.extend(unused.extract_if(.., is_needed));
        }
        let instructions = value.as_function().into_iter().flat_map(|function| function.instructions());
        let used = instructions.chain([value]).flat_map(Value::operands);
        pending.extend(used.filter(|&it| it.is_constant() && seen.insert(it)));
    }
    module.erase_kept_variables(&unused);
    analyses.run_on_module(module, "globaldce");
}

/// The collector reads every variable. LLVM does not know that, and would delete the stores to a local one that only
/// keeps a block alive, such as a block whose address C code holds.
fn keep_roots(module: Module) {
    let is_root = |variable: &Value| {
        variable.linkage() == Linkage::Local
            && !variable.is_constant_global()
            && !is_generated_data(variable.name())
            && module.size_of(variable.variable_type()).is_some_and(|size| size >= module.pointer_bytes())
    };
    module.keep_variables(&module.variables().filter(is_root).collect::<Vec<_>>());
}
