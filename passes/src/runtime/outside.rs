//! Whether a linked D program can meet code other than its own, druntime, Phobos and the C library.
//!
//! Other code may be, or may load, a shared library with its own copies of the program's classes. No symbol of the
//! link would show its subclasses, and any call could bring one, if only as an exception.

use llvm::{Analyses, Function, Linkage, Module, Value};

const LIBRARY_PREFIXES: &str = "_D3std _D4core _D6object _D2rt _D3etc _D6Object _D9Exception _D9invariant";
const SYSTEM_PREFIXES: &str = "llvm. drtopt. __ _Unwind_ _d_ _aa _aApply _adEq gc_ pthread_";
/// Beside the C functions that LLVM knows: those that the libraries' templates and small programs use most.
const SYSTEM_NAMES: &str = "main _Dmain onOutOfMemoryError rt_finalize2 rt_options rt_cmdline_enabled \
    rt_envvars_enabled stdin stdout stderr environ abort exit rand srand time clock clock_gettime sleep usleep \
    fwide fputwc_unlocked fgetwc_unlocked getdelim strerror_r";
/// Parts of the names of druntime's functions that load a library, or find a class in one.
const FINDERS: &str = "oadLibrary 6Object7factory TypeInfo_Class4find 10ModuleInfo";

pub fn is_library_symbol(name: &str) -> bool {
    LIBRARY_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

fn is_system_symbol(name: &str) -> bool {
    let unnumbered = name.strip_prefix("_D").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let is_description =
        unnumbered.is_some_and(|rest| rest.starts_with("TypeInfo") || rest.ends_with("11__moduleRefZ"));
    is_description
        || is_library_symbol(name)
        || SYSTEM_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || SYSTEM_NAMES.split(' ').any(|known| name == known)
}

#[derive(Clone, Copy, PartialEq)]
pub enum World {
    /// No link has made a class local.
    Unlinked,
    /// An object of a class that is out of sight could arrive through this symbol.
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
    let is_c_library = |function: Function| function.is_declaration() && analyses.is_c_library(function);
    let is_opening = |&symbol: &Value| {
        let (name, function) = (symbol.name(), symbol.as_function());
        let is_finder = || function.is_some() && FINDERS.split(' ').any(|part| name.contains(part));
        let is_shared = symbol.linkage() != Linkage::Local && (symbol.is_used() || !symbol.is_declaration());
        let is_cpp_vtable = name.starts_with("_ZTV");
        is_cpp_vtable || (is_shared && (is_finder() || !(is_system_symbol(name) || function.is_some_and(is_c_library))))
    };
    module.functions().map(|function| *function).chain(module.variables()).chain(module.aliases()).find(is_opening)
}
