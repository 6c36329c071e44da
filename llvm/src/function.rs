use crate::{BasicBlock, Call, Module, Type, Value, bridge};
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyFunction};
use llvm_sys::core::*;
use llvm_sys::{LLVMDLLStorageClass, LLVMLinkage, LLVMVisibility};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Function(pub(crate) Value);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Linkage {
    External,
    AvailableExternally,
    /// `linkonce_odr` or `weak_odr`.
    OneDefinition,
    Local,
    Other,
}

impl std::ops::Deref for Function {
    type Target = Value;
    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Value {
    fn global(self) -> llvm_sys::prelude::LLVMValueRef {
        assert!(unsafe { !LLVMIsAGlobalValue(self.0).is_null() });
        self.0
    }

    pub fn linkage(self) -> Linkage {
        match unsafe { bridge::LLVMGetLinkage(self.global()) } {
            0 => Linkage::External,
            1 => Linkage::AvailableExternally,
            3 | 6 => Linkage::OneDefinition,
            8 | 9 => Linkage::Local,
            _ => Linkage::Other,
        }
    }

    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.global()) != 0 }
    }

    /// Whether the definition is `linkonce_odr`, and so dropped once nothing uses it.
    pub fn is_link_once(self) -> bool {
        unsafe { bridge::LLVMGetLinkage(self.global()) == 3 }
    }

    /// Whether a linker may put it among the dynamic symbols.
    pub fn is_exportable(self) -> bool {
        let is_hidden = unsafe { LLVMGetVisibility(self.global()) } == LLVMVisibility::LLVMHiddenVisibility;
        self.linkage() != Linkage::Local && !is_hidden
    }

    /// Whether this very definition is the one that runs.
    pub fn is_exact(self) -> bool {
        unsafe { bridge::drt_has_exact_definition(self.global()) }
    }

    /// Whether the linker may put something unrelated in its place.
    pub fn is_interposable(self) -> bool {
        unsafe { bridge::drt_is_interposable(self.global()) }
    }

    /// Leaves a plain external declaration of a function or a global variable.
    pub fn make_declaration(self) {
        unsafe {
            if self.is_global_variable() {
                LLVMSetInitializer(self.0, std::ptr::null_mut());
            } else {
                bridge::drt_delete_body(self.as_function().expect("a function or a variable").0.0);
            }
            llvm_sys::comdat::LLVMSetComdat(self.0, std::ptr::null_mut());
            LLVMSetLinkage(self.0, LLVMLinkage::LLVMExternalLinkage);
        }
    }

    fn set_local_linkage(self, linkage: LLVMLinkage) {
        unsafe {
            llvm_sys::comdat::LLVMSetComdat(self.global(), std::ptr::null_mut());
            LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility);
            LLVMSetDLLStorageClass(self.0, LLVMDLLStorageClass::LLVMDefaultStorageClass);
            LLVMSetLinkage(self.0, linkage);
        }
    }

    pub fn make_internal(self) {
        self.set_local_linkage(LLVMLinkage::LLVMInternalLinkage);
    }

    /// Local, and absent from the symbol table.
    pub fn make_private(self) {
        self.set_local_linkage(LLVMLinkage::LLVMPrivateLinkage);
    }

    /// Visible to the other objects of the link, but not beyond it.
    pub fn make_hidden_external(self) {
        unsafe {
            LLVMSetLinkage(self.global(), LLVMLinkage::LLVMExternalLinkage);
            LLVMSetVisibility(self.0, LLVMVisibility::LLVMHiddenVisibility);
        }
    }

    /// One copy serves all objects of the link, and none is kept unless it is used.
    pub fn make_link_once(self) {
        self.make_hidden_external();
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMLinkOnceODRLinkage) }
    }

    /// Lets a declaration be null when nothing defines it.
    pub fn make_weak_reference(self) {
        assert!(self.is_declaration());
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMExternalWeakLinkage) }
    }
}

impl Function {
    fn raw(self) -> llvm_sys::prelude::LLVMValueRef {
        self.0.0
    }

    pub fn module(self) -> Module {
        Module(unsafe { LLVMGetGlobalParent(self.raw()) })
    }

    pub fn signature(self) -> Type {
        Type(unsafe { LLVMGlobalGetValueType(self.raw()) })
    }

    pub fn is_intrinsic(self) -> bool {
        unsafe { LLVMGetIntrinsicID(self.raw()) != 0 }
    }

    pub fn parameters(self) -> impl ExactSizeIterator<Item = Value> {
        (0..unsafe { LLVMCountParams(self.raw()) }).map(move |index| Value(unsafe { LLVMGetParam(self.raw(), index) }))
    }

    pub fn basic_blocks(self) -> impl Iterator<Item = BasicBlock> {
        let first = BasicBlock::checked(unsafe { LLVMGetFirstBasicBlock(self.raw()) });
        std::iter::successors(first, |at| BasicBlock::checked(unsafe { LLVMGetNextBasicBlock(at.0) }))
    }

    pub fn entry(self) -> BasicBlock {
        self.basic_blocks().next().expect("a function with a body")
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.basic_blocks().flat_map(BasicBlock::instructions)
    }

    /// The calls that this function makes.
    pub fn calls(self) -> impl Iterator<Item = Call> {
        self.instructions().filter_map(Value::as_call)
    }

    /// The direct calls of this function.
    pub fn call_sites(self) -> impl Iterator<Item = Call> {
        self.users().filter_map(Value::as_call).filter(move |call| call.callee() == Some(self))
    }

    pub fn append_basic_block(self) -> BasicBlock {
        BasicBlock(unsafe { LLVMAppendBasicBlockInContext(self.module().context(), self.raw(), c"".as_ptr()) })
    }

    /// An internal copy, which takes `extra` after the parameters of this function.
    pub fn copy(self, name: &str, extra: &[Type]) -> Function {
        assert!(!self.is_declaration());
        let copy = Value(unsafe { bridge::drt_clone_function(self.raw(), extra.as_ptr().cast(), extra.len()) });
        copy.set_name(name);
        copy.make_internal();
        Function(copy)
    }

    /// Moves a region, whose entry comes first, to a function of its own. Returns the call of that, and how many of its
    /// last arguments are the addresses of results.
    pub fn outline(self, region: &[BasicBlock]) -> Option<(Call, u32)> {
        assert!(!region.is_empty() && region.iter().all(|part| part.function() == self));
        let mut outputs = 0;
        let call = unsafe { bridge::drt_outline(region.as_ptr().cast(), region.len(), &mut outputs) };
        Value::checked(call).map(|call| (Call(call), outputs))
    }

    /// Gives the body to a function that has none, and whose parameters are the first of this one's. This one is deleted.
    pub fn move_body_to(self, other: Function) {
        let mut own = self.parameters();
        assert!(
            other.is_declaration() && other.parameters().all(|it| own.next().is_some_and(|own| own.ty() == it.ty()))
        );
        assert!(!self.is_used() && own.all(|dropped| !dropped.is_used()));
        unsafe {
            bridge::drt_move_body(self.raw(), other.raw());
            LLVMDeleteFunction(self.raw());
        }
    }

    fn add_alias(self) -> Value {
        unsafe {
            let space = LLVMGetPointerAddressSpace(self.ty().0);
            Value(LLVMAddAlias2(self.module().0, self.signature().0, space, self.raw(), c"".as_ptr()))
        }
    }

    /// Another name for it, which other objects may have too.
    pub fn add_weak_alias(self, name: &str) {
        let alias = self.add_alias();
        alias.set_name(name);
        unsafe { LLVMSetLinkage(alias.0, LLVMLinkage::LLVMWeakODRLinkage) }
    }

    /// Gives this function's name, linkage and uses to a new alias of it. The function is left without a name.
    pub fn hand_symbol_to_alias(self) -> Value {
        let name = self.name().to_owned();
        self.set_name("");
        unsafe {
            let alias = self.add_alias().0;
            bridge::drt_copy_symbol_properties(alias, self.raw());
            LLVMReplaceAllUsesWith(self.raw(), alias);
            LLVMAliasSetAliasee(alias, self.raw());
            Value(alias).set_name(&name);
            Value(alias)
        }
    }

    /// Prints what is wrong, if anything is.
    pub fn verify(self) -> bool {
        unsafe { LLVMVerifyFunction(self.raw(), LLVMVerifierFailureAction::LLVMPrintMessageAction) == 0 }
    }
}
