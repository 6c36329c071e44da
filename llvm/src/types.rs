use crate::{Value, bridge};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(crate) LLVMTypeRef);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeKind {
    Void,
    Integer(u32),
    Pointer,
    Struct,
    Array,
    Vector,
    Function,
    Other,
}

impl Type {
    pub fn kind(self) -> TypeKind {
        match unsafe { bridge::LLVMGetTypeKind(self.0) } {
            0 => TypeKind::Void,
            8 => TypeKind::Integer(unsafe { LLVMGetIntTypeWidth(self.0) }),
            9 => TypeKind::Function,
            10 => TypeKind::Struct,
            11 => TypeKind::Array,
            12 => TypeKind::Pointer,
            13 => TypeKind::Vector,
            _ => TypeKind::Other,
        }
    }

    /// The name of a struct that has one.
    pub fn name(self) -> Option<String> {
        let name = (self.kind() == TypeKind::Struct)
            .then(|| unsafe { LLVMGetStructName(self.0) })
            .filter(|name| !name.is_null())?;
        Some(unsafe { std::ffi::CStr::from_ptr(name) }.to_string_lossy().into_owned())
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == TypeKind::Pointer
    }

    /// Whether the type has a size that is known at compile time.
    pub fn is_sized(self) -> bool {
        unsafe { LLVMTypeIsSized(self.0) != 0 && !bridge::drt_is_scalable(self.0) }
    }

    /// The number of members of a struct or an array; 0 for other types.
    pub fn member_count(self) -> u64 {
        match self.kind() {
            TypeKind::Struct => unsafe { LLVMCountStructElementTypes(self.0) }.into(),
            TypeKind::Array => unsafe { LLVMGetArrayLength2(self.0) },
            _ => 0,
        }
    }

    pub fn member(self, index: u32) -> Type {
        assert!(u64::from(index) < self.member_count());
        match self.kind() {
            TypeKind::Struct => Type(unsafe { LLVMStructGetTypeAtIndex(self.0, index) }),
            _ => Type(unsafe { LLVMGetElementType(self.0) }),
        }
    }

    pub fn lane(self) -> Type {
        assert_eq!(self.kind(), TypeKind::Vector);
        Type(unsafe { LLVMGetElementType(self.0) })
    }

    pub fn function(result: Type, parameters: &[Type], variadic: bool) -> Type {
        let types = parameters.as_ptr().cast_mut().cast();
        Type(unsafe { LLVMFunctionType(result.0, types, parameters.len() as u32, variadic.into()) })
    }

    pub fn array(self, length: u64) -> Type {
        Type(unsafe { LLVMArrayType2(self.0, length) })
    }

    pub fn result(self) -> Type {
        assert_eq!(self.kind(), TypeKind::Function);
        Type(unsafe { LLVMGetReturnType(self.0) })
    }

    pub fn is_variadic(self) -> bool {
        self.kind() == TypeKind::Function && unsafe { LLVMIsFunctionVarArg(self.0) != 0 }
    }

    pub fn constant(self, value: u64) -> Value {
        let TypeKind::Integer(bits) = self.kind() else { panic!("an integer constant needs an integer type") };
        let truncated = if bits < 64 { value & ((1 << bits) - 1) } else { value };
        Value(unsafe { LLVMConstInt(self.0, truncated, 0) })
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    pub fn constant_array(self, elements: &[Value]) -> Value {
        assert!(elements.iter().all(|element| element.is_constant() && element.ty() == self));
        Value(unsafe { LLVMConstArray2(self.0, elements.as_ptr().cast_mut().cast(), elements.len() as u64) })
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&unsafe { bridge::take_message(LLVMPrintTypeToString(self.0)) })
    }
}
