//! Reduces an unoptimised library to `available_externally` copies of its small functions.
//!
//! # Soundness
//! A module that links the result must need no symbol that the prebuilt library may lack, and must define none that
//! could replace another object's. So the template instances that a copy calls become local, and a function that
//! reaches any variable but the library's exported ones and local constants is left out.

use llvm::{Analyses, Function, Linkage, Module, Place, Value};
use std::collections::HashSet;

/// In unoptimised instructions, with those of the local callees. Beyond it, the inliner has no use for a copy.
const LARGEST: usize = 300;

fn is_worth_lending(function: Function) -> bool {
    if ["noinline", "naked"].iter().any(|name| function.has_attribute(Place::Whole, name)) {
        return false;
    }
    let (mut size, mut seen, mut pending) = (0, HashSet::from([*function]), vec![*function]);
    while let Some(value) = pending.pop() {
        let used: Vec<Value> = if let Some(body) = value.as_function() {
            size += body.instructions().count();
            body.instructions().flat_map(Value::operands).collect()
        } else if value.is_global_variable() && !(value.is_constant_global() && value.linkage() == Linkage::Local) {
            return false;
        } else {
            value.operands().collect()
        };
        if size > LARGEST || value.as_function().is_some_and(|it| it.is_interposable()) {
            return false;
        }
        pending.extend(used.into_iter().filter(|&it| it.is_constant() && !is_exported(it) && seen.insert(it)));
    }
    true
}

fn is_exported(value: Value) -> bool {
    (value.as_function().is_some() || value.is_global_variable()) && value.linkage() == Linkage::External
}

pub fn run(module: Module, analyses: &Analyses) {
    let definitions = || module.functions().filter(|function| !function.is_declaration());
    let lent: HashSet<_> = definitions().filter(|&it| is_exported(*it) && is_worth_lending(it)).collect();
    module.keep_only_symbols();
    for function in definitions().filter(|function| !lent.contains(function)) {
        analyses.forget(function);
        if is_exported(*function) { function.make_declaration() } else { function.make_internal() }
    }
    module.variables().filter(|variable| variable.linkage() != Linkage::Local).for_each(Value::make_declaration);
    module.aliases().for_each(Value::make_internal);
    analyses.run_on_module(module, "globaldce");
    lent.iter().for_each(|function| function.make_available_externally());
}
