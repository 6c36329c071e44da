//! What an instruction may do. Every analysis and rewrite gets that answer here.

use super::d::appender::ArenaHook;
use super::d::names::{is_d_symbol, is_runtime_code};
use super::d::tables::{self, Access};
use super::d::{arrays, library};
use super::{Hook, Primitive, Runtime, Template, boehm};
use crate::ir::{Marked, Marker, is_annotation, transfer};
use llvm::{Call, Function, Opcode, Place, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub struct Effects: u8 {
        /// It writes to memory other than its function's variables.
        const WRITES = 1;
        /// It is atomic, so another thread may act between it and the next instruction.
        const SYNCHRONIZES = 1 << 1;
        /// It may start a collection, and so run any finaliser.
        const COLLECTS = 1 << 2;
        /// It may read or change the used length of an array's block.
        const SEES_CAPACITY = 1 << 3;
        /// It reports a failed check of the program.
        const FAILS = 1 << 4;
        /// It runs code that is not the runtime's.
        const FOREIGN = 1 << 5;
        /// It may reach any function of the program that has an address or a public symbol.
        const CALLS_BACK = 1 << 6;
    }
}

/// What a call does with a pointer that it is given, as far as that is known without a summary of the callee.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Read,
    ReadAndWritten,
    /// Read, and the result may point into it.
    Searched,
    Kept,
}

impl Runtime<'_> {
    /// The instruction's own effects, and the function whose body has the rest.
    pub fn effects(&self, at: Value) -> (Effects, Option<Function>) {
        let writes_to = |address: Value| match address.underlying_object().opcode() {
            Opcode::Alloca => Effects::empty(),
            _ => Effects::WRITES,
        };
        let own = match at.as_call() {
            Some(call) => match transfer(call) {
                Some(transfer) => writes_to(transfer.to),
                None => return self.effects_of_call(call),
            },
            None if at.is_atomic() => Effects::SYNCHRONIZES | Effects::WRITES,
            None if at.opcode() == Opcode::Store => writes_to(at.operand(1)),
            None if at.may_write() => Effects::WRITES,
            None => Effects::empty(),
        };
        (own, None)
    }

    fn effects_of_call(&self, call: Call) -> (Effects, Option<Function>) {
        let allocates = Effects::COLLECTS | Effects::WRITES;
        let Some(callee) = call.callee().filter(|_| !is_annotation(call)) else {
            let is_assembly = Effects::all() - Effects::CALLS_BACK - Effects::COLLECTS;
            let unknown = if call.is_assembly() { is_assembly } else { Effects::all() };
            return (if is_annotation(call) { Effects::empty() } else { unknown }, None);
        };
        let own = match self.hook(call) {
            Some(Hook::Read | Hook::Primitive(Primitive::Derives) | Hook::Template(Template::SameClass)) => {
                Effects::empty()
            }
            Some(Hook::Primitive(Primitive::Appender(ArenaHook::Offer))) => Effects::WRITES,
            Some(Hook::Allocator(..)) => allocates,
            Some(Hook::Template(Template::OutOfMemory)) => Effects::WRITES,
            // The runtime's own checks do not fail.
            Some(Hook::Template(Template::Failure)) if is_runtime_code(call.basic_block().function().name()) => {
                Effects::empty()
            }
            Some(Hook::Template(Template::Failure)) => Effects::FAILS,
            Some(Hook::Template(Template::SliceCopy)) => Effects::FAILS | Effects::WRITES,
            Some(Hook::Inspect) if call.is_marked(Marker::Bookkeeping) => Effects::WRITES,
            Some(Hook::Free) => Effects::WRITES | Effects::SEES_CAPACITY,
            Some(Hook::Inspect | Hook::Finalizer | Hook::Primitive(_)) => allocates | Effects::SEES_CAPACITY,
            _ if callee.is_intrinsic()
                && (call.has_attribute(Place::Whole, "nocallback") || callee.name() == "llvm.trap") =>
            {
                if call.only_reads_memory() { Effects::empty() } else { Effects::WRITES }
            }
            _ => {
                let own = match callee.is_declaration() {
                    true => self.effects_of_declaration(callee),
                    false if library::is_druntime(callee) => Effects::empty(),
                    false => Effects::FOREIGN,
                };
                if call.only_reads_memory() && call.has_attribute(Place::Whole, "nounwind") {
                    return (own & (Effects::FOREIGN | Effects::CALLS_BACK), None);
                }
                return (own, Some(callee).filter(|callee| !callee.is_declaration()));
            }
        };
        (own, None)
    }

    fn effects_of_declaration(&self, callee: Function) -> Effects {
        *self.declared_effects.borrow_mut().entry(callee).or_insert_with(|| {
            let (name, mut effects) = (callee.name(), Effects::all());
            let is_c = self.analyses.is_c_library(callee);
            let is_known = is_c || library::is_system_symbol(name) || boehm::is_own_function(name);
            let is_leaf = ["nocallback", "norecurse"].iter().any(|promise| callee.has_attribute(Place::Whole, promise));
            let calls_back = !is_leaf && (!is_known || library::may_call_back(callee));
            effects.set(Effects::CALLS_BACK, calls_back);
            effects.set(Effects::COLLECTS, calls_back || !(is_c || callee.has_attribute(Place::Whole, "nocallback")));
            effects.set(Effects::FOREIGN, !library::is_druntime(callee));
            effects
        })
    }

    /// Whether the call is of a hook whose types show that it runs none of the program's code, whatever its body suggests.
    pub fn is_self_contained(&self, call: Call) -> bool {
        let Some((hook, template)) = call.callee().zip(self.template(call)) else { return false };
        match template {
            Template::TableLiteral => tables::has_built_in_entries(hook),
            Template::Decode { .. } => false,
            Template::DecodeCharacter => true,
            _ if tables::is_access(Hook::Template(template)) => {
                Access::of(self, call).is_some_and(|it| it.kind.is_some())
            }
            _ => arrays::built_in_element(self.module, hook).is_some(),
        }
    }

    pub fn passing(&self, call: Call, index: u32) -> Passing {
        let has = |name| call.has_attribute(Place::Parameter(index), name);
        match self.hook(call) {
            _ if call.has_bundles() => return Passing::Kept,
            // The callee gets a copy.
            _ if has("byval") => return Passing::Read,
            Some(Hook::Read) => return Passing::Read,
            Some(Hook::Template(Template::SliceCopy)) => return Passing::ReadAndWritten,
            Some(Hook::Template(Template::Decode { .. } | Template::DecodeCharacter)) if index == 0 => {
                return Passing::Read;
            }
            Some(Hook::Template(Template::DecodeCharacter)) => return Passing::ReadAndWritten,
            Some(Hook::Primitive(Primitive::Appender(_))) if index == 0 => return Passing::ReadAndWritten,
            Some(Hook::Template(_)) | None => {}
            Some(_) => return Passing::Kept,
        }
        let (target, returns_pointer) = (call.target(), call.ty().is_pointer() && call.is_used());
        let cannot_free = || {
            call.only_reads_argument(index)
                || has("nofree")
                || call.has_attribute(Place::Whole, "nofree")
                || self.ignores_foreign_free()
        };
        // LDC says `nocapture` of a struct that is passed by value, and of a key that its old tables hand to `toHash`.
        let is_untrue = ((is_d_symbol(target.name()) || !target.is_constant()) && has("noalias"))
            || tables::is_prebuilt_hook(target.name());
        // LLVM says it of some C functions that return their argument, such as `ctermid`.
        let may_return_it = || {
            returns_pointer
                && !call.has_attribute(Place::Result, "noalias")
                && call.callee().is_some_and(|it| self.analyses.is_c_library(it))
        };
        match () {
            () if !call.operand(index).ty().is_pointer() || is_untrue => Passing::Kept,
            () if call.does_not_capture(index)
                && cannot_free()
                && (call.only_reads_argument(index) || !may_return_it()) =>
            {
                if call.only_reads_argument(index) {
                    Passing::Read
                } else {
                    Passing::ReadAndWritten
                }
            }
            // Such a function, like `memchr`, has no other way to keep a pointer than to return it.
            () if call.ty().is_pointer()
                && call.only_reads_memory()
                && call.has_attribute(Place::Whole, "nounwind") =>
            {
                Passing::Searched
            }
            () => Passing::Kept,
        }
    }
}
