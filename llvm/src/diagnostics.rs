use crate::bridge::{self, RemarkPart, Text};
use crate::{Function, Module, Value};
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use std::ffi::CStr;

/// A place in the source. It outlives the instruction that it came from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location(LLVMMetadataRef);

impl Location {
    fn checked(raw: LLVMMetadataRef) -> Option<Location> {
        (!raw.is_null()).then_some(Location(raw))
    }

    /// The call that this code was inlined into.
    pub fn inlined_at(self) -> Option<Location> {
        Location::checked(unsafe { LLVMDILocationGetInlinedAt(self.0) })
    }

    /// The calls that this code was inlined through, innermost first.
    pub fn callers(self) -> impl Iterator<Item = Location> {
        std::iter::successors(self.inlined_at(), |call| call.inlined_at())
    }

    /// The symbol of the function that the place is in.
    pub fn function(&self) -> &str {
        unsafe { bridge::drt_location_function(self.0).read() }
    }

    pub fn file(&self) -> &str {
        unsafe { bridge::drt_location_file(self.0).read() }
    }

    pub fn line(self) -> u32 {
        unsafe { LLVMDILocationGetLine(self.0) }
    }

    pub fn column(self) -> u32 {
        unsafe { LLVMDILocationGetColumn(self.0) }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl Value {
    pub fn location(self) -> Option<Location> {
        self.is_instruction().then(|| Location::checked(unsafe { LLVMInstructionGetDebugLoc(self.0) }))?
    }
}

/// An optimization remark. Its message is the values of its parts, joined.
pub struct Remark {
    pub pass: &'static CStr,
    pub passed: bool,
    pub name: &'static str,
    pub function: Function,
    pub location: Option<Location>,
    pub parts: Vec<(&'static str, String, Option<Location>)>,
}

impl Remark {
    pub fn emit(&self) {
        let raw = |location: Option<Location>| location.map_or(std::ptr::null_mut(), |location| location.0);
        let parts: Vec<_> = (self.parts.iter())
            .map(|(key, value, at)| RemarkPart { key: Text::new(key), value: Text::new(value), location: raw(*at) })
            .collect();
        let (pass, name, block) = (self.pass.as_ptr(), Text::new(self.name), self.function.entry().0);
        unsafe {
            bridge::drt_emit_remark(pass, self.passed, name, block, raw(self.location), parts.as_ptr(), parts.len())
        }
    }
}

impl Module {
    pub fn wants_remarks(self, pass: &CStr) -> bool {
        unsafe { bridge::drt_remarks_enabled(self.context(), pass.as_ptr()) }
    }

    /// From now on, the host saves only the remarks of the passes that match this regular expression.
    pub fn filter_saved_remarks(self, passes: &CStr) {
        unsafe { bridge::drt_filter_remarks(self.context(), passes.as_ptr()) }
    }

    /// Fails the compilation through the host's own diagnostics.
    pub fn report_error(self, message: &str) {
        unsafe { bridge::drt_emit_error(self.context(), Text::new(message)) }
    }
}
