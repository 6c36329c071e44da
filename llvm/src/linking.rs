//! Links one module into another, and makes modules fit for that.

use crate::bridge::{self, Text};
use crate::{Module, Type, Value};
use llvm_sys::LLVMLinkage;
use llvm_sys::core::{LLVMGlobalGetValueType, LLVMSetLinkage};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

impl Module {
    /// Gives declarations the `available_externally` bodies that a bitcode file has for them, and for their callees.
    /// Returns whether the file could be read.
    pub fn import_bodies(self, path: &Path) -> bool {
        let path = path.as_os_str().as_bytes();
        unsafe { bridge::drt_import_bodies(self.0, Text { data: path.as_ptr(), size: path.len() }) }
    }

    /// Stops a link from merging this module's debug types with those of the same name in other modules.
    pub fn forget_type_identifiers(self) {
        unsafe { bridge::drt_forget_type_identifiers(self.0) }
    }

    /// Adds to `llvm.compiler.used`, so that LLVM assumes that code out of its sight reads the variables.
    pub fn keep_variables(self, variables: &[Value]) {
        assert!(variables.iter().all(|variable| variable.is_global_variable()));
        unsafe { bridge::drt_keep(self.0, variables.as_ptr().cast(), variables.len()) }
    }

    /// Erases those of the variables that only `llvm.used` or `llvm.compiler.used` keeps.
    pub fn erase_kept_variables(self, variables: &[Value]) {
        assert!(variables.iter().all(|variable| variable.is_global_variable()));
        unsafe { bridge::drt_erase_kept_variables(self.0, variables.as_ptr().cast(), variables.len()) }
    }

    /// Drops what a link would take whether or not it is used: metadata, assembly and lists such as `llvm.used`.
    pub fn keep_only_symbols(self) {
        unsafe { bridge::drt_keep_only_symbols(self.0) }
    }
}

impl Value {
    /// The type of what a global variable holds.
    pub fn variable_type(self) -> Type {
        assert!(self.is_global_variable());
        Type(unsafe { LLVMGlobalGetValueType(self.0) })
    }

    /// Leaves the definition for inlining only.
    pub fn make_available_externally(self) {
        assert!(!self.is_declaration());
        unsafe {
            llvm_sys::comdat::LLVMSetComdat(self.0, null_mut());
            LLVMSetLinkage(self.0, LLVMLinkage::LLVMAvailableExternallyLinkage);
        }
    }
}
