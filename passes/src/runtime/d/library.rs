//! Which symbols belong to druntime, Phobos and the C library, and which of those can lead back to the program.

use super::appender::{self, is_room_maker};
use super::mangle::{Kind, Mangled, top_level_names};
use super::names::{is_function_literal, is_in, is_runtime_code, is_template_instance};
use super::tables::is_resizer;
use crate::runtime::Runtime;
use llvm::{Function, Type};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

const LIBRARY_PREFIXES: &str = "_D3std _D4core _D6object _D2rt _D3etc _D6Object _D9Exception _D9invariant";
const SYSTEM_PREFIXES: &str = "llvm. drtopt. __ _Unwind_ _d_ _aa _aApply _adEq gc_ pthread_";
const SYSTEM_NAMES: &str =
    "main _Dmain onOutOfMemoryError rt_finalize2 rt_options rt_cmdline_enabled rt_envvars_enabled";
/// The names of the C library that Phobos and programs use, beside those that LLVM knows. None loads code.
static C_NAMES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("c_library.txt").split_whitespace().collect());
/// Parts of the names of druntime's functions that load a library, or find a class in one.
const FINDERS: &str = "oadLibrary 6Object7factory TypeInfo_Class4find 10ModuleInfo";

/// The parts of the libraries that run the program's methods, destructors or callbacks with no delegate in sight.
const CALLING_SCOPES: &[&str] = &[
    "6object",
    "6Object",
    "9invariant",
    "2rt",
    "4core6thread",
    "4core7runtime",
    "3std11concurrency",
    "3std11parallelism",
    "3std6logger",
    "3std7signals",
    "3std7variant",
];
const THROWABLES: &[&str] =
    &["6object9Exception6__ctor", "6object9Throwable6__ctor", "6object5Error6__ctor", "6object9Throwable4next"];
/// The same, for the starts of C names.
const CALLING_NAMES: &str = "qsort bsearch pthread_once __cxa_ __kmpc_ __asan_call rt_finalize main _Dmain _aa _adEq _d_run_main \
    _d_callfinalizer _d_callinterfacefinalizer _d_del _d_invariant _d_arrayassign _d_arrayset _d_arrayctor kill raise fork";

pub fn is_library_symbol(name: &str) -> bool {
    LIBRARY_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

pub fn is_system_symbol(name: &str) -> bool {
    let unnumbered = name.strip_prefix("_D").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let is_description =
        unnumbered.is_some_and(|rest| rest.starts_with("TypeInfo") || rest.ends_with("11__moduleRefZ"));
    is_description
        || is_library_symbol(name)
        || SYSTEM_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || SYSTEM_NAMES.split(' ').any(|known| name == known)
        || C_NAMES.contains(name)
}

const FORMAT: &str = "3std6format__TQk";

/// Whether it is an instance of `format` for `char`, which returns the contents of an `Appender` of its own.
pub fn returns_new_string(runtime: &Runtime, function: Function) -> bool {
    let element = || Mangled::result_of(function.name()).filter(|it| it.kind() == Kind::Slice)?.element();
    runtime.version.has_checked_phobos()
        && is_in(function.name(), &[FORMAT])
        && !is_function_literal(function.name())
        && element().is_some_and(|it| it.immutable && it.letter() == b'a')
}

/// Whether a small function of the libraries calls it for its rare case: text that is not ASCII, or no room. `format` is
/// as slow, and its result is easier to follow as that of a call.
pub fn is_slow_path(function: Function) -> bool {
    let name = function.name();
    let grows = || is_room_maker(function) || is_resizer(function);
    (is_in(name, &["3std3utf__T10decodeImpl", "3std3utf10strideImpl", FORMAT]) || grows()) && !is_function_literal(name)
}

/// Whether it is a part of a hook or of `Appender`, which all arrays of one type share. Many instances have no caller,
/// and are only there for other objects.
pub fn is_shared_by_arrays(function: Function) -> bool {
    (is_runtime_code(function.name()) || appender::is_method(function)) && function.call_sites().next().is_some()
}

/// Whether the function loads a library, or finds a class in one.
pub fn finds_classes(name: &str) -> bool {
    FINDERS.split(' ').any(|part| name.contains(part))
}

/// Whether the function is druntime's or has a C name. A template instance may run the program's code.
pub fn is_druntime(function: Function) -> bool {
    let name = function.name();
    match function.is_declaration() {
        true => !name.starts_with("_D") || (is_in(name, &["4core", "6object"]) && !is_template_instance(name)),
        false => is_in(name, &["4core", "6object"]),
    }
}

/// For a symbol of the system or of the C library: whether a call of it can run code of the program.
pub fn may_call_back(function: Function) -> bool {
    let (name, module) = (function.name(), function.module());
    let is_delegate = |ty: Type| ty == module.structure(&[module.pointer(); 2]);
    if !name.starts_with("_D") || name == "_Dmain" {
        return CALLING_NAMES.split_whitespace().any(|start| name.starts_with(start));
    }
    let is_library = |package: &str| {
        ["std", "core", "object", "etc", "ldc", "Error", "Exception", "Object", "Throwable"].contains(&package)
            || package.starts_with("TypeInfo")
    };
    (is_in(name, CALLING_SCOPES) && !is_in(name, THROWABLES) && !is_template_instance(name))
        || function.parameters().any(|parameter| is_delegate(parameter.ty()))
        || !top_level_names(name).all(is_library)
}
