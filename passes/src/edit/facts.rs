//! Writes, asks for and receives [facts](crate::analysis::facts).

use super::Context;
use crate::analysis::facts::{PREFIXES, RECEIVED, can_have_one, encode, read};
use llvm::{Builder, Function, Place, Type};

/// A function that is never called, and refers to the facts that the module wants.
const WANTED: &str = "drtopt.wanted";

pub fn record(context: &Context, function: Function) {
    let name = format!("{}{}", PREFIXES[0], function.name());
    if can_have_one(function)
        && context.module.variable(&name).is_none()
        && let Some(known) = context.analysis().summary(function)
    {
        context.module.add_c_string(&name, &encode(&known.summary)).make_hidden_external();
        context.rely_on_summaries([function]);
        context.module_changed();
    }
}

/// Makes ThinLTO import the facts of the functions that the module calls.
pub fn ask_for_callees(context: &Context) {
    let module = context.module;
    let is_wanted = |&callee: &Function| {
        callee.is_declaration()
            && context.runtime.hook_of(callee).is_none()
            && can_have_one(callee)
            && callee.call_sites().next().is_some()
    };
    let names = module
        .functions()
        .filter(is_wanted)
        .flat_map(|callee| PREFIXES.map(|prefix| format!("{prefix}{}", callee.name())));
    let names: Vec<_> = names.filter(|name| module.variable(name).is_none()).collect();
    if names.is_empty() {
        return;
    }
    let wanted = module.add_function(WANTED, Type::function(module.integer(64), &[], false));
    let build = Builder::for_body(wanted);
    let sum = names.iter().fold(module.integer(64).zero(), |sum, name| {
        let fact = module.declare_variable(name, sum.ty());
        fact.make_weak_reference();
        build.add(sum, build.load_unaligned(sum.ty(), fact))
    });
    build.ret(Some(sum));
    wanted.make_internal();
    wanted.add_attribute(Place::Whole, "nounwind", 0);
    module.keep(&[wanted]);
    context.module_changed();
}

/// Moves the facts that were imported onto the declarations, and lets go of the references to them.
pub fn receive(context: &Context) {
    let module = context.module;
    let askers: Vec<_> = module.functions().filter(|function| function.name().starts_with(WANTED)).collect();
    if askers.is_empty() {
        return;
    }
    for fact in module.variables() {
        if let Some(function) = PREFIXES.iter().find_map(|prefix| module.function(fact.name().strip_prefix(prefix)?))
            && let Some(text) = fact.initializer().and_then(|contents| read(function, contents))
        {
            function.set_note(RECEIVED, &text);
        }
    }
    module.stop_keeping(&askers);
    context.module_changed();
}
