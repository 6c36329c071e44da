//! Whether a linked D program can meet code other than its own, druntime, Phobos and the C library.
//!
//! Other code may be, or may load, a shared library with its own copies of the program's classes. No symbol of the
//! link would show its subclasses.

use llvm::{Analyses, Function, Linkage, Module, Type, Value};

/// On a C function: druntime or Phobos calls it, so it is the system's.
const SYSTEM: &str = "drtopt-system-1";

const LIBRARY_PREFIXES: &[&str] =
    &["_D3std", "_D4core", "_D6object", "_D2rt", "_D3etc", "_D6Object", "_D9Exception", "_D9invariant"];
const RUNTIME_PREFIXES: &[&str] = &["llvm.", "drtopt.", "gc_"];
const RUNTIME_NAMES: &[&str] = &[
    "main",
    "stdin",
    "stdout",
    "stderr",
    "environ",
    "onOutOfMemoryError",
    "rt_options",
    "rt_cmdline_enabled",
    "rt_envvars_enabled",
];
/// Parts of the names of the functions that load a library, or find a class in one.
const FINDERS: &[&str] =
    &["dlopen", "dlmopen", "dlsym", "dlvsym", "oadLibrary", "6Object7factory", "TypeInfo_Class4find", "10ModuleInfo"];

pub fn is_library_symbol(name: &str) -> bool {
    LIBRARY_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Notes the C functions that the libraries' templates call, before those are inlined. Returns whether there were any.
pub fn note_system_functions(module: Module) -> bool {
    let is_system = |function: &Function| {
        function.is_declaration()
            && !function.name().starts_with('_')
            && !is_runtime_symbol(function.name())
            && function.call_sites().any(|call| is_library_symbol(call.block().function().name()))
    };
    module.functions().filter(is_system).map(|function| function.set_note(SYSTEM, "")).count() > 0
}

fn is_runtime_symbol(name: &str) -> bool {
    match name.strip_prefix("_D").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit())) {
        Some(rest) => {
            let is_data = rest.starts_with("TypeInfo") || name.ends_with("11__moduleRefZ");
            is_library_symbol(name) || is_data || rest == "main"
        }
        // C reserves the other names that start so for the system.
        None if name.starts_with('_') => !name.starts_with("_Z"),
        None => RUNTIME_NAMES.contains(&name) || RUNTIME_PREFIXES.iter().any(|prefix| name.starts_with(prefix)),
    }
}

fn is_number(module: Module, ty: Type) -> bool {
    crate::escape::leaves(module, ty).iter().all(|leaf| !leaf.followed) && ty.member_count() == 0
}

#[derive(Clone, Copy, PartialEq)]
pub enum World {
    /// No link has made a class local.
    Unlinked,
    /// An object of another image could arrive through this symbol.
    Open(Value),
    Closed,
}

impl World {
    pub fn of(module: Module, analyses: &Analyses) -> World {
        if module.variables().any(|it| super::classes::is_vtable(it) && it.linkage() == Linkage::Local) {
            opening(module, analyses).map_or(World::Closed, World::Open)
        } else {
            World::Unlinked
        }
    }
}

fn opening(module: Module, analyses: &Analyses) -> Option<Value> {
    let is_system = |function: Function| {
        let mut types = function.parameters().map(Value::ty).chain([function.signature().result()]);
        function.is_declaration()
            && (function.note(SYSTEM).is_some()
                || analyses.is_c_library(function)
                || (!function.signature().is_variadic() && types.all(|ty| is_number(module, ty))))
    };
    let is_opening = |&symbol: &Value| {
        let name = symbol.name();
        let is_finder = || symbol.as_function().is_some() && FINDERS.iter().any(|part| name.contains(part));
        symbol.linkage() != Linkage::Local
            && (symbol.is_used() || !symbol.is_declaration())
            && (is_finder() || !(is_runtime_symbol(name) || symbol.as_function().is_some_and(is_system)))
    };
    module.functions().map(|function| *function).chain(module.variables()).chain(module.aliases()).find(is_opening)
}
