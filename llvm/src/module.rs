use crate::bridge::{self, Text};
use crate::{Function, Type, TypeKind, Value};
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use std::ffi::{CStr, CString};

#[derive(Clone, Copy)]
pub struct Module(pub(crate) LLVMModuleRef);

fn terminated(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

impl Module {
    pub(crate) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.0) }
    }

    fn layout(self) -> LLVMTargetDataRef {
        unsafe { LLVMGetModuleDataLayout(self.0) }
    }

    pub fn name(&self) -> &str {
        let mut size = 0;
        unsafe {
            let data = LLVMGetSourceFileName(self.0, &mut size).cast();
            Text { data, size }.read()
        }
    }

    pub fn triple(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn functions(self) -> impl Iterator<Item = Function> {
        let first = Value::checked(unsafe { LLVMGetFirstFunction(self.0) });
        std::iter::successors(first, |at| Value::checked(unsafe { LLVMGetNextFunction(at.0) })).map(Function)
    }

    pub fn variables(self) -> impl Iterator<Item = Value> {
        let first = Value::checked(unsafe { LLVMGetFirstGlobal(self.0) });
        std::iter::successors(first, |at| Value::checked(unsafe { LLVMGetNextGlobal(at.0) }))
    }

    pub fn aliases(self) -> impl Iterator<Item = Value> {
        let first = Value::checked(unsafe { LLVMGetFirstGlobalAlias(self.0) });
        std::iter::successors(first, |at| Value::checked(unsafe { LLVMGetNextGlobalAlias(at.0) }))
    }

    pub fn function(self, name: &str) -> Option<Function> {
        Value::checked(unsafe { LLVMGetNamedFunction(self.0, terminated(name).as_ptr()) }).map(Function)
    }

    pub fn variable(self, name: &str) -> Option<Value> {
        Value::checked(unsafe { LLVMGetNamedGlobal(self.0, terminated(name).as_ptr()) })
    }

    /// The function, variable or alias of that name.
    pub fn global(self, name: &str) -> Option<Value> {
        Value::checked(unsafe { bridge::drt_named_global(self.0, Text::new(name)) })
    }

    /// A new function without a body. A name that is taken gets a suffix.
    pub fn add_function(self, name: &str, signature: Type) -> Function {
        Function(Value(unsafe { LLVMAddFunction(self.0, terminated(name).as_ptr(), signature.0) }))
    }

    /// The function of that name, declared if need be; `None` if the name stands for something else.
    pub fn declare(self, name: &str, signature: Type) -> Option<Function> {
        let function = self.function(name).unwrap_or_else(|| self.add_function(name, signature));
        (function.signature() == signature && function.name() == name).then_some(function)
    }

    pub fn declare_variable(self, name: &str, ty: Type) -> Value {
        Value(unsafe { LLVMAddGlobal(self.0, ty.0, terminated(name).as_ptr()) })
    }

    /// A new private variable.
    pub fn add_variable(self, name: &str, initial: Value) -> Value {
        assert!(initial.is_constant());
        let variable = self.declare_variable(name, initial.ty());
        unsafe { LLVMSetInitializer(variable.0, initial.0) };
        variable.make_private();
        variable
    }

    pub fn add_constant(self, name: &str, value: Value) -> Value {
        let constant = self.add_variable(name, value);
        unsafe { LLVMSetGlobalConstant(constant.0, 1) };
        constant
    }

    /// A constant that holds `text` and a final zero.
    pub fn add_c_string(self, name: &str, text: &str) -> Value {
        let bytes: Vec<_> = text.bytes().chain([0]).map(|byte| self.integer(8).constant(byte.into())).collect();
        self.add_constant(name, self.integer(8).constant_array(&bytes))
    }

    /// Adds to `llvm.compiler.used`, which stops LLVM from deleting a function or changing its signature.
    pub fn keep(self, functions: &[Function]) {
        unsafe { bridge::drt_keep(self.0, functions.as_ptr().cast(), functions.len()) }
    }

    pub fn stop_keeping(self, functions: &[Function]) {
        unsafe { bridge::drt_stop_keeping(self.0, functions.as_ptr().cast(), functions.len()) }
    }

    pub fn append_assembly(self, text: &str) {
        unsafe { LLVMAppendModuleInlineAsm(self.0, text.as_ptr().cast(), text.len()) }
    }

    pub fn run_at_exit(self, function: Function) {
        unsafe { bridge::drt_run_at_exit(self.0, function.0.0) }
    }

    /// The operands of each node in a named metadata list.
    pub fn named_metadata(self, name: &str) -> Vec<Vec<Option<Value>>> {
        let name = terminated(name);
        unsafe {
            let mut nodes = vec![std::ptr::null_mut(); LLVMGetNamedMetadataNumOperands(self.0, name.as_ptr()) as usize];
            LLVMGetNamedMetadataOperands(self.0, name.as_ptr(), nodes.as_mut_ptr());
            let operands = |node| {
                let mut operands = vec![std::ptr::null_mut(); LLVMGetMDNodeNumOperands(node) as usize];
                LLVMGetMDNodeOperands(node, operands.as_mut_ptr());
                operands.into_iter().map(Value::checked).collect()
            };
            nodes.into_iter().map(operands).collect()
        }
    }

    pub fn named_type(self, name: &str) -> Option<Type> {
        Some(Type(unsafe { LLVMGetTypeByName2(self.context(), terminated(name).as_ptr()) }))
            .filter(|ty| !ty.0.is_null())
    }

    pub fn void(self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn integer(self, bits: u32) -> Type {
        Type(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    pub fn pointer(self) -> Type {
        Type(unsafe { LLVMPointerTypeInContext(self.context(), 0) })
    }

    pub fn stack_address_space(self) -> u32 {
        unsafe { bridge::drt_stack_address_space(self.layout()) }
    }

    pub fn is_little_endian(self) -> bool {
        unsafe { LLVMByteOrder(self.layout()) == LLVMByteOrdering::LLVMLittleEndian }
    }

    pub fn pointer_bytes(self) -> u64 {
        unsafe { LLVMPointerSize(self.layout()) }.into()
    }

    /// The integer type that is as wide as a pointer.
    pub fn word(self) -> Type {
        self.integer(self.pointer_bytes() as u32 * 8)
    }

    pub fn structure(self, members: &[Type]) -> Type {
        let types = members.as_ptr().cast_mut().cast();
        Type(unsafe { LLVMStructTypeInContext(self.context(), types, members.len() as u32, 0) })
    }

    /// A constant that holds `members` with no padding between them.
    pub fn packed_constant(self, members: &[Value]) -> Value {
        assert!(members.iter().all(|member| member.is_constant()));
        Value(unsafe {
            LLVMConstStructInContext(self.context(), members.as_ptr().cast_mut().cast(), members.len() as u32, 1)
        })
    }

    /// The distance between two values of the type in an array.
    pub fn size_of(self, ty: Type) -> Option<u64> {
        ty.is_sized().then(|| unsafe { LLVMABISizeOfType(self.layout(), ty.0) })
    }

    /// The bytes that a store of the type writes.
    pub fn stored_size_of(self, ty: Type) -> Option<u64> {
        ty.is_sized().then(|| unsafe { LLVMStoreSizeOfType(self.layout(), ty.0) })
    }

    pub fn offset_of(self, aggregate: Type, index: u32) -> Option<u64> {
        let member = self.size_of(aggregate.member(index)).filter(|_| aggregate.is_sized())?;
        Some(match aggregate.kind() {
            TypeKind::Struct => unsafe { LLVMOffsetOfElement(self.layout(), aggregate.0, index) },
            _ => member * u64::from(index),
        })
    }

    /// What a `getelementptr` adds: a constant, and any multiple of a stride (0 if every index is constant).
    pub fn address_step(self, gep: Value) -> (i64, u64) {
        assert_eq!(gep.opcode(), crate::Opcode::GetElementPtr);
        let (mut offset, mut stride) = (0, 0);
        unsafe { bridge::drt_gep_offset(gep.0, self.layout(), &mut offset, &mut stride) };
        (offset, stride)
    }

    /// A pointer as a base and a constant offset from it.
    pub fn split_address(self, pointer: Value) -> (Value, i64) {
        assert!(pointer.ty().is_pointer());
        let mut offset = 0;
        (Value(unsafe { bridge::drt_strip_offsets(pointer.0, self.layout(), &mut offset) }), offset)
    }

    /// A bound on an integer, from its known bits.
    pub fn unsigned_maximum(self, integer: Value) -> u64 {
        assert!(matches!(integer.ty().kind(), TypeKind::Integer(_)));
        unsafe { bridge::drt_unsigned_maximum(integer.0, self.layout()) }
    }

    /// What a load would read from memory that holds `constant`.
    pub fn read_constant(self, constant: Value, offset: i64, ty: Type) -> Option<Value> {
        assert!(constant.is_constant());
        Value::checked(unsafe { bridge::drt_fold_load(constant.0, ty.0, offset, self.layout()) })
    }

    pub fn verify(self) -> Result<(), String> {
        let mut message = std::ptr::null_mut();
        let broken =
            unsafe { LLVMVerifyModule(self.0, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message) };
        let message = unsafe { bridge::take_message(message) };
        if broken != 0 { Err(message) } else { Ok(()) }
    }
}

impl std::fmt::Display for Module {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&unsafe { bridge::take_message(LLVMPrintModuleToString(self.0)) })
    }
}
