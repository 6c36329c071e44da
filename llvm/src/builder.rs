use crate::{BasicBlock, Call, Function, Module, Type, Value, bridge};
use llvm_sys::LLVMIntPredicate::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

/// Orders are unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    AtMost,
}

pub struct Builder {
    raw: LLVMBuilderRef,
    pub module: Module,
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

macro_rules! binary {
    ($($name:ident $build:ident),*) => {$(
        pub fn $name(&self, left: Value, right: Value) -> Value {
            assert!(left.ty() == right.ty());
            Value(unsafe { $build(self.raw, left.0, right.0, UNNAMED) })
        }
    )*};
}

impl Builder {
    fn new(module: Module) -> Self {
        Self { raw: unsafe { LLVMCreateBuilderInContext(module.context()) }, module }
    }

    /// New instructions take the source location of `instruction`.
    pub fn before(instruction: Value) -> Self {
        let builder = Self::new(instruction.basic_block().function().module());
        unsafe { bridge::drt_position_before(builder.raw, instruction.0) };
        builder
    }

    /// New instructions run once the call has returned, and take its source location.
    pub fn after(call: Call) -> Self {
        let builder = Self::before(*call);
        builder.move_before(call.continuation());
        builder
    }

    /// Keeps the source location.
    pub fn move_before(&self, instruction: Value) {
        unsafe {
            let location = LLVMGetCurrentDebugLocation2(self.raw);
            bridge::drt_position_before(self.raw, instruction.0);
            LLVMSetCurrentDebugLocation2(self.raw, location);
        }
    }

    /// Starts the body of a function that has none.
    pub fn for_body(function: Function) -> Self {
        let builder = Self::new(function.module());
        builder.move_to_end(function.append_basic_block());
        builder
    }

    pub fn move_to_end(&self, block: BasicBlock) {
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block.0) }
    }

    pub fn basic_block(&self) -> BasicBlock {
        BasicBlock(unsafe { LLVMGetInsertBlock(self.raw) })
    }

    /// An empty block, placed after the current one.
    pub fn new_basic_block(&self) -> BasicBlock {
        let block = self.basic_block().function().append_basic_block();
        unsafe { LLVMMoveBasicBlockAfter(block.0, self.basic_block().0) };
        block
    }

    pub fn word(&self, value: u64) -> Value {
        self.module.word().constant(value)
    }

    pub fn truth(&self, value: bool) -> Value {
        self.module.integer(1).constant(value.into())
    }

    pub fn null(&self) -> Value {
        self.module.pointer().zero()
    }

    binary!(add LLVMBuildAdd, sub LLVMBuildSub, mul LLVMBuildMul, and LLVMBuildAnd, or LLVMBuildOr, xor LLVMBuildXor);
    binary!(shift_left LLVMBuildShl, shift_right LLVMBuildLShr);

    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.raw, value.0, UNNAMED) })
    }

    pub fn not(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildNot(self.raw, value.0, UNNAMED) })
    }

    pub fn compare(&self, left: Value, how: Compare, right: Value) -> Value {
        assert!(left.ty() == right.ty());
        let predicate = match how {
            Compare::Equal => LLVMIntEQ,
            Compare::NotEqual => LLVMIntNE,
            Compare::Less => LLVMIntULT,
            Compare::AtMost => LLVMIntULE,
        };
        Value(unsafe { LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED) })
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.compare(value, Compare::Equal, value.ty().zero())
    }

    pub fn is_not_zero(&self, value: Value) -> Value {
        self.compare(value, Compare::NotEqual, value.ty().zero())
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        assert!(yes.ty() == no.ty());
        Value(unsafe { LLVMBuildSelect(self.raw, condition.0, yes.0, no.0, UNNAMED) })
    }

    /// Truncates or extends with zeros.
    pub fn resize(&self, integer: Value, to: Type) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.raw, integer.0, to.0, 0, UNNAMED) })
    }

    pub fn address_of(&self, pointer: Value) -> Value {
        Value(unsafe { LLVMBuildPtrToInt(self.raw, pointer.0, self.module.word().0, UNNAMED) })
    }

    pub fn pointer_to(&self, address: Value) -> Value {
        Value(unsafe { LLVMBuildIntToPtr(self.raw, address.0, self.module.pointer().0, UNNAMED) })
    }

    /// `later - earlier`, in bytes.
    pub fn distance(&self, earlier: Value, later: Value) -> Value {
        self.sub(self.address_of(later), self.address_of(earlier))
    }

    /// Not `inbounds`: the result may lie outside the object.
    pub fn offset(&self, pointer: Value, mut bytes: Value) -> Value {
        Value(unsafe { LLVMBuildGEP2(self.raw, self.module.integer(8).0, pointer.0, &mut bytes.0, 1, UNNAMED) })
    }

    pub fn field(&self, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 { pointer } else { self.offset(pointer, self.word(bytes)) }
    }

    pub fn load(&self, ty: Type, from: Value) -> Value {
        Value(unsafe { LLVMBuildLoad2(self.raw, ty.0, from.0, UNNAMED) })
    }

    pub fn store(&self, value: Value, to: Value) -> Value {
        Value(unsafe { LLVMBuildStore(self.raw, value.0, to.0) })
    }

    /// For a slice that may be a field of a packed struct.
    pub fn load_unaligned(&self, ty: Type, from: Value) -> Value {
        let load = self.load(ty, from);
        unsafe { LLVMSetAlignment(load.0, 1) };
        load
    }

    pub fn store_unaligned(&self, value: Value, to: Value) {
        unsafe { LLVMSetAlignment(self.store(value, to).0, 1) }
    }

    pub fn atomic_add(&self, to: Value, amount: Value) {
        let (add, relaxed) = (
            llvm_sys::LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpAdd,
            llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic,
        );
        unsafe { LLVMBuildAtomicRMW(self.raw, add, to.0, amount.0, relaxed, 0) };
    }

    pub fn extract(&self, aggregate: Value, index: u32) -> Value {
        assert!(u64::from(index) < aggregate.ty().member_count());
        Value(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED) })
    }

    pub fn insert(&self, aggregate: Value, index: u32, member: Value) -> Value {
        assert!(aggregate.ty().member(index) == member.ty());
        Value(unsafe { LLVMBuildInsertValue(self.raw, aggregate.0, member.0, index, UNNAMED) })
    }

    pub fn pair(&self, first: Value, second: Value) -> Value {
        self.structure(&[first, second])
    }

    pub fn structure(&self, members: &[Value]) -> Value {
        let ty = self.module.structure(&members.iter().map(|member| member.ty()).collect::<Vec<_>>());
        members.iter().zip(0..).fold(ty.poison(), |whole, (&member, index)| self.insert(whole, index, member))
    }

    /// A variable in the frame of the current function.
    pub fn variable(&self, ty: Type, name: &str) -> Value {
        let entry = Self::new(self.module);
        let block = self.basic_block().function().entry();
        match block.instructions().next() {
            Some(first) => unsafe { LLVMPositionBuilderBefore(entry.raw, first.0) },
            None => entry.move_to_end(block),
        }
        unsafe { LLVMSetCurrentDebugLocation2(entry.raw, std::ptr::null_mut()) };
        let variable = Value(unsafe { LLVMBuildAlloca(entry.raw, ty.0, UNNAMED) });
        variable.set_name(name);
        variable
    }

    /// A variable that holds the constant `initial` when the function starts.
    pub fn initialized_variable(&self, initial: Value, name: &str) -> Value {
        let variable = self.variable(initial.ty(), name);
        // After all variables, so that they stay in the entry block when it is split.
        let mut rest = variable.basic_block().instructions().skip_while(|at| at.opcode() == crate::Opcode::Alloca);
        rest.next().map_or_else(|| self.store(initial, variable), |first| Self::before(first).store(initial, variable));
        variable
    }

    pub fn buffer(&self, bytes: u64, alignment: u64, name: &str) -> Value {
        let buffer = self.variable(self.module.integer(8).array(bytes), name);
        buffer.set_alignment(alignment as u32);
        buffer
    }

    pub fn start_lifetime(&self, variable: Value) {
        assert_eq!(variable.opcode(), crate::Opcode::Alloca);
        unsafe { bridge::drt_build_lifetime(self.raw, variable.0, true) }
    }

    pub fn end_lifetime(&self, variable: Value) {
        assert_eq!(variable.opcode(), crate::Opcode::Alloca);
        unsafe { bridge::drt_build_lifetime(self.raw, variable.0, false) }
    }

    /// Empty assembly that needs `value` in a register, and perhaps the memory that it points to.
    pub fn opaque_use(&self, value: Value, reads_memory: bool) -> Call {
        Call(Value(unsafe { bridge::drt_build_opaque_use(self.raw, value.0, reads_memory) }))
    }

    /// Sees all that was written before the matching [`Self::store_release`].
    pub fn load_acquire(&self, ty: Type, from: Value) -> Value {
        let load = self.load(ty, from);
        unsafe { LLVMSetOrdering(load.0, llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingAcquire) };
        load
    }

    pub fn store_release(&self, value: Value, to: Value) {
        unsafe { LLVMSetOrdering(self.store(value, to).0, llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingRelease) }
    }

    pub fn memcpy(&self, to: Value, from: Value, bytes: Value) {
        unsafe { LLVMBuildMemCpy(self.raw, to.0, 1, from.0, 1, bytes.0) };
    }

    pub fn memmove(&self, to: Value, from: Value, bytes: Value) {
        unsafe { LLVMBuildMemMove(self.raw, to.0, 1, from.0, 1, bytes.0) };
    }

    pub fn memset(&self, to: Value, byte: u8, bytes: Value) {
        unsafe { bridge::drt_build_memset(self.raw, to.0, byte, bytes.0, false) }
    }

    pub fn volatile_memset(&self, to: Value, byte: u8, bytes: Value) {
        unsafe { bridge::drt_build_memset(self.raw, to.0, byte, bytes.0, true) }
    }

    pub fn call(&self, callee: Function, arguments: &[Value]) -> Call {
        let fixed = callee.parameters().len();
        assert!(arguments.iter().take(fixed).map(|argument| argument.ty()).eq(callee.parameters().map(Value::ty)));
        let (values, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        unsafe {
            let call = LLVMBuildCall2(self.raw, callee.signature().0, callee.0.0, values, count, UNNAMED);
            LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee.0.0));
            Call(Value(call))
        }
    }

    /// Inline assembly with side effects, which LLVM neither deletes, merges nor reorders with more of its kind.
    pub fn assembly(&self, result: Type, text: &str, constraints: &str, arguments: &[Value]) -> Value {
        let signature = Type::function(result, &Vec::from_iter(arguments.iter().map(|it| it.ty())), false).0;
        let (values, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        unsafe {
            let (text, text_size) = (text.as_ptr().cast_mut().cast(), text.len());
            let (rules, rules_size) = (constraints.as_ptr().cast_mut().cast(), constraints.len());
            let code = LLVMGetInlineAsm(signature, text, text_size, rules, rules_size, 1, 0, dialect, 0);
            Value(LLVMBuildCall2(self.raw, signature, code, values, count, UNNAMED))
        }
    }

    pub fn phi(&self, ty: Type) -> Value {
        Value(unsafe { LLVMBuildPhi(self.raw, ty.0, UNNAMED) })
    }

    pub fn jump(&self, to: BasicBlock) {
        unsafe { LLVMBuildBr(self.raw, to.0) };
    }

    pub fn branch(&self, condition: Value, yes: BasicBlock, no: BasicBlock) {
        unsafe { LLVMBuildCondBr(self.raw, condition.0, yes.0, no.0) };
    }

    /// A branch whose condition nearly always holds.
    pub fn branch_likely(&self, condition: Value, yes: BasicBlock, no: BasicBlock) {
        unsafe { bridge::drt_set_branch_weights(LLVMBuildCondBr(self.raw, condition.0, yes.0, no.0), 100, 1) };
    }

    pub fn ret(&self, value: Option<Value>) {
        match value {
            Some(value) => unsafe { LLVMBuildRet(self.raw, value.0) },
            None => unsafe { LLVMBuildRetVoid(self.raw) },
        };
    }
}
