use crate::{Function, Type, Value, bridge};
use llvm_sys::core::*;

/// A `call` or an `invoke`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call(pub(crate) Value);

impl std::ops::Deref for Call {
    type Target = Value;
    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Call {
    fn raw(self) -> llvm_sys::prelude::LLVMValueRef {
        self.0.0
    }

    pub fn target(self) -> Value {
        Value(unsafe { LLVMGetCalledValue(self.raw()) })
    }

    pub fn set_target(self, target: Value) {
        self.set_operand(self.operand_count() - 1, target);
    }

    pub fn signature(self) -> Type {
        Type(unsafe { LLVMGetCalledFunctionType(self.raw()) })
    }

    /// Whether `function` has the type and the convention that this call assumes.
    pub fn fits(self, function: Function) -> bool {
        function.signature() == self.signature()
            && unsafe { LLVMGetFunctionCallConv(function.0.0) == LLVMGetInstructionCallConv(self.raw()) }
    }

    /// The function that is called directly, and with its own type.
    pub fn callee(self) -> Option<Function> {
        self.target().as_function().filter(|&function| self.fits(function))
    }

    /// Whether `function` is the callee and no argument, so that this call does not pass its address on.
    pub fn calls_only(self, function: Function) -> bool {
        self.callee() == Some(function) && self.arguments().all(|argument| argument != *function)
    }

    pub fn argument_count(self) -> u32 {
        unsafe { LLVMGetNumArgOperands(self.raw()) }
    }

    pub fn arguments(self) -> impl Iterator<Item = Value> {
        self.operands().take(self.argument_count() as usize)
    }

    pub fn is_assembly(self) -> bool {
        unsafe { !LLVMIsAInlineAsm(self.target().0).is_null() }
    }

    pub fn is_invoke(self) -> bool {
        unsafe { !LLVMIsAInvokeInst(self.raw()).is_null() }
    }

    pub fn is_must_tail(self) -> bool {
        unsafe { bridge::drt_is_must_tail(self.raw()) }
    }

    pub fn is_tail(self) -> bool {
        !self.is_invoke() && unsafe { LLVMIsTailCall(self.raw()) != 0 }
    }

    pub fn clear_tail(self) {
        if self.is_tail() {
            unsafe { LLVMSetTailCall(self.raw(), 0) }
        }
    }

    pub fn has_bundles(self) -> bool {
        unsafe { bridge::drt_has_bundles(self.raw()) }
    }

    /// Assumptions, lifetime markers, debug records and the like.
    pub fn is_assume_like(self) -> bool {
        unsafe { bridge::drt_is_assume_like(self.raw()) }
    }

    pub fn only_reads_memory(self) -> bool {
        unsafe { bridge::drt_only_reads_memory(self.raw()) }
    }

    pub fn set_only_reads_memory(self) {
        unsafe { bridge::drt_set_only_reads_memory(self.raw()) }
    }

    pub fn set_does_not_access_memory(self) {
        unsafe { bridge::drt_set_does_not_access_memory(self.raw()) }
    }

    pub fn does_not_capture(self, argument: u32) -> bool {
        assert!(argument < self.argument_count());
        unsafe { bridge::drt_does_not_capture(self.raw(), argument) }
    }

    pub fn only_reads_argument(self, argument: u32) -> bool {
        assert!(argument < self.argument_count());
        self.only_reads_memory() || unsafe { bridge::drt_only_reads_argument(self.raw(), argument) }
    }

    /// The first instruction that runs when the call returns, and only then. An `invoke` gets a new block for it.
    pub fn continuation(self) -> Value {
        self.next().unwrap_or_else(|| {
            let normal = crate::BasicBlock(unsafe { LLVMGetNormalDest(self.raw()) });
            self.basic_block().split_edge(normal).start()
        })
    }

    fn redirect(self, callee: Function, arguments: &[Value], keep_attributes: bool) -> Call {
        assert!(arguments.iter().map(|argument| argument.ty()).eq(callee.parameters().map(Value::ty)));
        assert!(!self.is_used() || self.ty() == callee.signature().result());
        let (values, count) = (arguments.as_ptr().cast(), arguments.len());
        Call(Value(unsafe { bridge::drt_redirect_call(self.raw(), callee.0.0, values, count, keep_attributes) }))
    }

    /// Replaces this call by another that unwinds to the same place.
    pub fn replace_by_call(self, callee: Function, arguments: &[Value]) -> Call {
        self.redirect(callee, arguments, false)
    }

    /// Replaces this call by one of `callee`, which takes the same arguments and then `extra`.
    pub fn extend(self, callee: Function, extra: &[Value]) -> Call {
        self.redirect(callee, &self.arguments().chain(extra.iter().copied()).collect::<Vec<_>>(), true)
    }

    /// Calls `likely` directly when it is this indirect call's target. Returns the direct call.
    pub fn guard_for(self, likely: Function) -> Call {
        assert!(self.fits(likely));
        Call(Value(unsafe { bridge::drt_guard_call(self.raw(), likely.0.0, 2000, 1) }))
    }

    /// Whether it worked; if so, the call is gone.
    pub fn inline(self) -> bool {
        unsafe { bridge::drt_inline(self.raw()) }
    }
}
