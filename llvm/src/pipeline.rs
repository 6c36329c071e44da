//! The way in: a plugin implements [`Session`] and names it in [`export_plugin!`](crate::export_plugin).

use crate::bridge::{self, Opaque, Text};
use crate::{Analyses, Function, Module};
use llvm_sys::prelude::*;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The extension points of `PassBuilder`. Module passes can be added at the first six.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    PipelineStart,
    EarlySimplification,
    OptimizerEarly,
    OptimizerLast,
    FullLTOEarly,
    FullLTOLast,
    Peephole,
    LateLoopOptimizations,
    LoopOptimizerEnd,
    ScalarOptimizerLate,
    CGSCCOptimizerLate,
    VectorizerStart,
    VectorizerEnd,
}

const POINTS: [Point; 13] = {
    use Point::*;
    [
        PipelineStart,
        EarlySimplification,
        OptimizerEarly,
        OptimizerLast,
        FullLTOEarly,
        FullLTOLast,
        Peephole,
        LateLoopOptimizations,
        LoopOptimizerEnd,
        ScalarOptimizerLate,
        CGSCCOptimizerLate,
        VectorizerStart,
        VectorizerEnd,
    ]
};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LtoPhase {
    NoLTO,
    ThinLTOPreLink,
    ThinLTOPostLink,
    FullLTOPreLink,
    FullLTOPostLink,
}

const PHASES: [LtoPhase; 5] = {
    use LtoPhase::*;
    [NoLTO, ThinLTOPreLink, ThinLTOPostLink, FullLTOPreLink, FullLTOPostLink]
};

/// A pass that a plugin can add. LLVM never skips a required one.
pub struct PassName {
    pub name: &'static str,
    pub required: bool,
}

/// A plugin's state for one `PassBuilder`, which one thread uses.
pub trait Session {
    /// LLVM tells the phase from version 20 on, and only at some points.
    fn extend(&self, point: Point, level: Level, phase: Option<LtoPhase>, passes: Option<&mut Passes>);
    /// Whether `element` of a textual pipeline is this plugin's.
    fn parse(&self, element: &str, passes: &mut Passes) -> bool;
    /// Asked before each pass that is not required.
    fn should_run(&self, pass: &str) -> bool;
    /// Asked at the start and after each `parse`. The next two are called only after a yes, which may come once.
    fn starts_watching(&self) -> bool;
    /// `module` is there for a module pass.
    fn before_pass(&self, pass: &str, module: Option<Module>, skipped: bool);
    /// Ends the latest pass that was not skipped. A module pass has a module; another has the functions of its unit,
    /// unless it deleted the unit.
    fn after_pass(&self, module: Option<Module>, functions: &[Function]);
}

pub struct Plugin {
    pub name: &'static CStr,
    pub version: &'static CStr,
    /// At most twelve.
    pub passes: &'static [PassName],
    /// Gets the value of the host's `-drtopt=` option.
    pub start: fn(&str) -> Box<dyn Session>,
}

unsafe extern "Rust" {
    safe static DRT_PLUGIN: Plugin;
}

/// Defines the plugin, and the one function that the loader looks for.
#[macro_export]
macro_rules! export_plugin {
    ($plugin:expr) => {
        #[unsafe(no_mangle)]
        static DRT_PLUGIN: $crate::pipeline::Plugin = $plugin;

        /// # Safety
        /// `out` must have room for the host's `PassPluginLibraryInfo`.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn drtopt_plugin_info(out: *mut std::ffi::c_void) {
            unsafe { $crate::pipeline::write_info(out) }
        }
    };
}

/// # Safety
/// `out` must have room for the host's `PassPluginLibraryInfo`.
pub unsafe fn write_info(out: Opaque) {
    unsafe { bridge::drt_plugin_info(out, DRT_PLUGIN.name.as_ptr(), DRT_PLUGIN.version.as_ptr()) }
}

/// Returns whether it changed the module.
type Body = Box<dyn Fn(Module, &Analyses) -> bool>;

/// A module pass manager that is being filled.
pub struct Passes(Opaque);

impl Passes {
    /// `spelling` is what `-print-pipeline-passes` shows.
    pub fn add(&mut self, name: &str, spelling: &str, body: impl Fn(Module, &Analyses) -> bool + 'static) {
        let index = DRT_PLUGIN.passes.iter().position(|pass| pass.name == name).expect("a pass that the plugin lists");
        let body = Box::into_raw(Box::new(Box::new(body) as Body));
        unsafe { bridge::drt_add_pass(self.0, index as u32, Text::new(spelling), body.cast()) }
    }
}

/// No panic may unwind into the host.
fn with_session<T>(session: Opaque, otherwise: T, action: impl FnOnce(&dyn Session) -> T) -> T {
    match unsafe { session.cast::<Box<dyn Session>>().as_ref() } {
        Some(session) => catch_unwind(AssertUnwindSafe(|| action(session.as_ref()))).unwrap_or(otherwise),
        None => otherwise,
    }
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_new(command_line: Text) -> Opaque {
    catch_unwind(|| Box::into_raw(Box::new((DRT_PLUGIN.start)(unsafe { command_line.read() }))).cast())
        .unwrap_or(std::ptr::null_mut())
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_drop(session: Opaque) {
    if !session.is_null() {
        drop(unsafe { Box::from_raw(session.cast::<Box<dyn Session>>()) });
    }
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_extend(session: Opaque, point: u32, speed: u32, size: u32, phase: i32, passes: Opaque) {
    let level = match (speed, size) {
        (0, _) => Level::O0,
        (1, _) => Level::O1,
        (_, 1) => Level::Os,
        (_, 2) => Level::Oz,
        (2, _) => Level::O2,
        _ => Level::O3,
    };
    let phase = usize::try_from(phase).ok().and_then(|phase| PHASES.get(phase)).copied();
    let mut passes = (!passes.is_null()).then_some(Passes(passes));
    with_session(session, (), |session| session.extend(POINTS[point as usize], level, phase, passes.as_mut()));
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_parse(session: Opaque, element: Text, passes: Opaque) -> bool {
    with_session(session, false, |session| session.parse(unsafe { element.read() }, &mut Passes(passes)))
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_should_run(session: Opaque, pass: Text) -> bool {
    with_session(session, true, |session| session.should_run(unsafe { pass.read() }))
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_starts_watching(session: Opaque) -> bool {
    with_session(session, false, |session| session.starts_watching())
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_before_pass(session: Opaque, pass: Text, module: LLVMModuleRef, skipped: bool) {
    let module = (!module.is_null()).then_some(Module(module));
    with_session(session, (), |session| session.before_pass(unsafe { pass.read() }, module, skipped));
}

#[unsafe(no_mangle)]
extern "C" fn drt_session_after_pass(session: Opaque, module: LLVMModuleRef, functions: *const Function, count: usize) {
    let module = (!module.is_null()).then_some(Module(module));
    let functions = if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(functions, count) } };
    with_session(session, (), |session| session.after_pass(module, functions));
}

#[repr(C)]
struct RawPassName {
    name: Text,
    required: bool,
}

#[unsafe(no_mangle)]
extern "C" fn drt_pass_name(index: u32) -> RawPassName {
    let pass = DRT_PLUGIN.passes.get(index as usize).unwrap_or(&PassName { name: "", required: false });
    RawPassName { name: Text::new(pass.name), required: pass.required }
}

#[unsafe(no_mangle)]
extern "C" fn drt_pass_run(body: Opaque, module: LLVMModuleRef, managers: Opaque) -> bool {
    let (body, module) = (unsafe { &*body.cast::<Body>() }, Module(module));
    catch_unwind(AssertUnwindSafe(|| body(module, &Analyses(managers)))).unwrap_or_else(|_| {
        // The module may be half rewritten, so no output may be made from it.
        let plugin = DRT_PLUGIN.name.to_string_lossy();
        module.report_error(&format!("{plugin}: internal error in {}; please report it", module.name()));
        true
    })
}

#[unsafe(no_mangle)]
extern "C" fn drt_pass_drop(body: Opaque) {
    drop(unsafe { Box::from_raw(body.cast::<Body>()) });
}
