//! LLVM's analyses and passes. Results are cached, so call `invalidate` after changing a function.

use crate::bridge::{self, Opaque, Text};
use crate::{BasicBlock, Call, Function, Module, Type, Value};
use std::any::Any;
use std::rc::Rc;

pub struct Analyses(pub(crate) Opaque);

/// A natural loop, valid until its function is invalidated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop(Opaque);

impl Loop {
    fn checked(raw: Opaque) -> Option<Loop> {
        (!raw.is_null()).then_some(Loop(raw))
    }

    /// The header comes first.
    pub fn basic_blocks(&self) -> &[BasicBlock] {
        let mut count = 0;
        unsafe {
            let first = bridge::drt_loop_blocks(self.0, &mut count);
            std::slice::from_raw_parts(first.cast(), count)
        }
    }

    pub fn header(self) -> BasicBlock {
        self.basic_blocks()[0]
    }
}

impl Analyses {
    pub fn invalidate(&self, function: Function) {
        unsafe { bridge::drt_invalidate(self.0, function.0.0) }
    }

    /// Drops every result, as is needed before a body is deleted.
    pub fn forget(&self, function: Function) {
        unsafe { bridge::drt_forget(self.0, function.0.0) }
    }

    pub fn dominates(&self, definition: Value, user: Value) -> bool {
        assert!(user.is_instruction());
        unsafe { bridge::drt_dominates(self.0, definition.0, user.0) }
    }

    pub fn basic_block_dominates(&self, first: BasicBlock, second: BasicBlock) -> bool {
        unsafe { bridge::drt_block_dominates(self.0, first.0, second.0) }
    }

    /// An estimate, to be compared with that of other blocks of the function.
    pub fn frequency(&self, block: BasicBlock) -> f64 {
        unsafe { bridge::drt_frequency(self.0, block.0) as f64 }
    }

    /// Whether LLVM knows the function, by its name and type, as one of the target's C library.
    pub fn is_c_library(&self, function: Function) -> bool {
        unsafe { bridge::drt_is_c_library(self.0, function.0.0) }
    }

    pub fn may_modify(&self, instruction: Value, address: Value, bytes: u64) -> bool {
        assert!(instruction.is_instruction() && address.ty().is_pointer());
        unsafe { bridge::drt_may_modify(self.0, instruction.0, address.0, bytes) }
    }

    /// The loops around a block, from the inside out.
    pub fn loops_around(&self, block: BasicBlock) -> impl Iterator<Item = Loop> + use<> {
        let innermost = Loop::checked(unsafe { bridge::drt_loop_of(self.0, block.0) });
        std::iter::successors(innermost, |inner| Loop::checked(unsafe { bridge::drt_parent_loop(inner.0) }))
    }

    /// Whether it can be computed, before the instruction `at`, how often the loop repeats if it is left from `exiting`.
    pub fn has_exit_count(&self, of: Loop, exiting: BasicBlock, at: Value) -> bool {
        assert!(at.is_instruction());
        unsafe { bridge::drt_has_exit_count(self.0, of.0, exiting.0, at.0) }
    }

    pub fn expand_exit_count(&self, of: Loop, exiting: BasicBlock, at: Value, ty: Type) -> Value {
        assert!(self.has_exit_count(of, exiting, at));
        Value(unsafe { bridge::drt_expand_exit_count(self.0, of.0, exiting.0, at.0, ty.0) })
    }

    /// What each round of the loop adds to an integer, if that is a constant other than 0.
    pub fn constant_step(&self, of: Loop, value: Value) -> Option<u64> {
        let is_integer = matches!(value.ty().kind(), crate::TypeKind::Integer(_));
        is_integer.then(|| unsafe { bridge::drt_constant_step(self.0, of.0, value.0) }).filter(|&step| step != 0)
    }

    /// The result of the plugin's module analysis. It starts as the default, and again once another pass has changed the module.
    pub fn shared<T: Default + 'static>(&self, module: Module) -> Rc<T> {
        extern "C" fn release(result: Opaque) {
            drop(unsafe { Box::from_raw(result.cast::<Rc<dyn Any>>()) });
        }
        let known = unsafe { bridge::drt_shared_result(self.0, module.0).cast::<Rc<dyn Any>>().as_ref() };
        known.and_then(|known| Rc::clone(known).downcast().ok()).unwrap_or_else(|| {
            let result = Rc::<T>::default();
            let boxed = Box::into_raw(Box::new(Rc::clone(&result) as Rc<dyn Any>));
            unsafe { bridge::drt_set_shared_result(self.0, module.0, boxed.cast(), release) };
            result
        })
    }

    pub fn invalidate_shared(&self, module: Module) {
        unsafe { bridge::drt_drop_shared_result(self.0, module.0) }
    }

    /// The verdict of LLVM's cost model.
    pub fn would_inline(&self, call: Call) -> bool {
        call.callee().is_some_and(|callee| !callee.is_declaration())
            && unsafe { bridge::drt_inliner_would_inline(self.0, call.0.0) }
    }

    pub fn run_on_function(&self, function: Function, pipeline: &str) {
        self.invalidate(function);
        let parsed = unsafe { bridge::drt_run_function_passes(self.0, function.0.0, Text::new(pipeline)) };
        assert!(parsed, "this LLVM cannot parse `{pipeline}`");
    }

    pub fn run_on_module(&self, module: Module, pipeline: &str) {
        let parsed = unsafe { bridge::drt_run_module_passes(self.0, module.0, Text::new(pipeline)) };
        assert!(parsed, "this LLVM cannot parse `{pipeline}`");
    }
}
