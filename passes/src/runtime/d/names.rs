//! What the name of a D symbol says about it, and the names of our copies.

use llvm::{Function, Module, Value};
use std::borrow::Cow;

/// The start of the names of our own functions that take the place of a hook that allocates.
pub const OWN_ALLOCATING: &str = "drtopt.allocate.";

/// What follows `_D` in the name of a D function or variable.
fn qualified(name: &str) -> Option<&str> {
    name.strip_prefix("_D").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn is_d_symbol(name: &str) -> bool {
    name.starts_with("_D")
}

pub fn is_d(module: Module) -> bool {
    module.functions().any(|function| is_d_function(function.name()))
}

pub fn is_d_function(name: &str) -> bool {
    qualified(name).is_some() || name == "_Dmain"
}

pub fn is_phobos_symbol(name: &str) -> bool {
    name.starts_with("_D3std") || name.starts_with("_D3etc1c")
}

/// For the variable that registers a module of Phobos: how the names of that module's symbols start.
pub fn registered_phobos_module(name: &str) -> Option<&str> {
    name.strip_suffix("11__moduleRefZ").filter(|module| is_phobos_symbol(module))
}

/// The compiler's own data: literals, and the descriptions of types and modules.
pub fn is_generated_data(name: &str) -> bool {
    name.starts_with('.') || (is_d_symbol(name) && name.ends_with('Z'))
}

/// A free name for a copy. Demanglers skip zeros after `_D`, so backtraces, gdb and perf show the original's name,
/// which no suffix achieves. Other languages get the suffix, which they read as a clone.
pub fn copy_name(module: Module, original: &str, suffix: &str) -> String {
    later_copy_name(module, original, suffix, 0)
}

pub fn later_copy_name(module: Module, original: &str, suffix: &str, skipped: usize) -> String {
    let Some(rest) = qualified(original) else { return format!("{original}.{suffix}") };
    let mut names = (1 + skipped..).map(|zeros| format!("_D{}{rest}", "0".repeat(zeros)));
    names.find(|name| module.global(name).is_none()).expect("there is no last name")
}

/// The name without the zeros of [`copy_name`].
pub fn original_name(name: &str) -> Cow<'_, str> {
    name.strip_prefix("_D0").map_or(name.into(), |rest| format!("_D{}", rest.trim_start_matches('0')).into())
}

/// Whether the symbol, or the one that it is a copy of, starts with `_D` and then one of these.
pub fn is_in(name: &str, scopes: &[&str]) -> bool {
    qualified(name).is_some_and(|rest| scopes.iter().any(|scope| rest.trim_start_matches('0').starts_with(scope)))
}

/// Whether the symbol is a part of a hook: its allocations count as those of the code that calls it.
pub fn is_runtime_code(name: &str) -> bool {
    is_in(name, &["4core8internal", "4core8lifetime__T11_d_newitemT", "6object__T"]) || name.starts_with("drtopt.")
}

pub fn is_template_instance(name: &str) -> bool {
    name.contains("__T")
}

/// Only the runtime calls it, once.
pub fn is_main(name: &str) -> bool {
    matches!(name, "main" | "_Dmain")
}

/// A `unittest`, what is nested in one or instantiated for that, and the libraries' code for a failure or for CTFE.
pub fn runs_seldom(name: &str) -> bool {
    name.contains("__unittest_L")
        || is_in(name, &["3std9exception__T7bailOut", "4core8internal5array11duplication__T8_dupCtfe"])
}

pub fn is_destructor(name: &str) -> bool {
    name.contains("6__dtorM")
}

/// Where the function's own name starts, if it is a function literal or the body of a `foreach`.
fn literal_start(name: &str) -> Option<usize> {
    ["__lambda", "__foreachbody", "__dgliteral", "__funcliteral"].iter().filter_map(|part| name.find(part)).min()
}

pub fn is_function_literal(name: &str) -> bool {
    literal_start(name).is_some()
}

/// The function that the compiler makes of the body of a `foreach`, and not one that is nested in it.
pub fn is_loop_body(name: &str) -> bool {
    // `Z` ends the parameters. Only a type follows it, unless the name goes on.
    let goes_on = |rest: &str| rest.starts_with(|next: char| next.is_ascii_digit() || "_Q".contains(next));
    name.rsplit_once("__foreachbody").is_some_and(|(_, rest)| !rest.split('Z').skip(1).any(goes_on))
}

/// A function literal outside any template, which no other module can name.
pub fn is_own_literal(name: &str) -> bool {
    literal_start(name).is_some_and(|start| !is_template_instance(&name[..start]))
}

/// Every copy of an interface's thunk, such as `_DThn16_3foo`, only adjusts `this` and does what `_D3foo` does.
pub fn is_exact_thunk(thunk: Function) -> bool {
    let method =
        thunk.name().strip_prefix("_DThn").and_then(|rest| rest.split_once('_')).map(|(_, rest)| format!("_D{rest}"));
    method.and_then(|name| thunk.module().function(&name)).is_some_and(|method| method.is_exact())
}

/// What a handler for the class would catch of an allocation that fails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Catches {
    Nothing,
    AnyError,
    ThatFailure,
}

impl Catches {
    pub fn of(class_info: Value) -> Catches {
        match class_info.name().strip_suffix("7__ClassZ").unwrap_or_default() {
            "_D4core9exception16OutOfMemoryError" | "_D4core9exception27InvalidMemoryOperationError" => {
                Catches::ThatFailure
            }
            "_D6object5Error" | "_D6object9Throwable" | "_D5Error" | "_D9Throwable" => Catches::AnyError,
            _ => Catches::Nothing,
        }
    }
}
