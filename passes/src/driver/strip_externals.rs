//! `strip-externals`: drops the bodies and initialisers that another object defines, then what only they used.

use llvm::{Analyses, Linkage, Module};

/// Returns whether the module changed.
pub fn run(module: Module, analyses: &Analyses) -> bool {
    let globals = module.functions().map(|function| *function).chain(module.variables());
    let external: Vec<_> = globals.filter(|global| global.linkage() == Linkage::AvailableExternally).collect();
    for global in &external {
        global.as_function().into_iter().for_each(|function| analyses.forget(function));
        global.make_declaration();
    }
    if !external.is_empty() {
        analyses.run_on_module(module, "globaldce");
    }
    !external.is_empty()
}
