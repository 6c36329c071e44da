//! What a host does for the `drtopt` command, beside or in place of running the passes.
//!
//! The command chooses a role by the name under which it has the host load the plugin. An option would not do: ldc2
//! takes options only from the environment, which the linker and the program of `-run` inherit.

use crate::lend;
use llvm::pipeline::Point;
use llvm::{Analyses, Module};
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub enum Role {
    /// Leaves all optimisation to the link, which then finds every hook as the front end emitted it.
    Defer,
    /// Reduces a library to its small functions, for `Borrow`.
    Lend,
    /// Optimises as usual, with the bodies in this file for the functions that the module declares. The module
    /// may be a whole program.
    Borrow(PathBuf),
}

static ROLE: OnceLock<Role> = OnceLock::new();
static IS_FOR_COLLECTOR: OnceLock<bool> = OnceLock::new();

/// Whether the command asks for the option `collector`, which goes with any role.
pub fn is_for_collector() -> bool {
    IS_FOR_COLLECTOR.get() == Some(&true)
}

/// # Safety
/// `path` must be a C string. The loader calls this.
#[unsafe(no_mangle)]
unsafe extern "C" fn drtopt_opened_as(path: *const c_char) {
    let path = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()));
    IS_FOR_COLLECTOR.get_or_init(|| path.with_file_name("collector").is_file());
    let role = match path.file_name().and_then(OsStr::to_str) {
        Some("libdrtopt-defer.so") => Role::Defer,
        Some("libdrtopt-lend.so") => Role::Lend,
        Some("libdrtopt-borrow.so") => Role::Borrow(path.with_file_name("bodies.bc")),
        _ => return,
    };
    ROLE.get_or_init(|| role);
}

impl Role {
    pub fn current() -> Option<&'static Role> {
        ROLE.get()
    }

    pub fn skips_optimization() -> bool {
        matches!(Self::current(), Some(Role::Defer | Role::Lend))
    }

    pub fn acts_at(&self, point: Point) -> bool {
        point == Point::PipelineStart || (point == Point::OptimizerEarly && matches!(self, Role::Borrow(_)))
    }

    pub fn play(&self, point: Point, module: Module, analyses: &Analyses) {
        match self {
            Role::Borrow(_) if point == Point::OptimizerEarly => passes::drop_second_caller(module, analyses),
            Role::Defer => {
                passes::record_receivers(module);
                // LDC puts a method's definition inside its type, which LLVM rejects if a link may merge the type.
                module.forget_type_identifiers();
            }
            Role::Lend => lend::run(module, analyses),
            Role::Borrow(path) => {
                passes::prepare_merged_program(module, analyses);
                if !module.import_bodies(path) {
                    module.report_error(&format!("drtopt: cannot read {}; delete its folder", path.display()));
                }
                passes::add_second_caller(module);
            }
        }
    }
}
