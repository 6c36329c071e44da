use crate::bridge::{self, Text};
use crate::{BasicBlock, Call, Compare, Function, Type};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(crate) LLVMValueRef);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Opcode {
    Return,
    Branch,
    Switch,
    Unreachable,
    /// `call` or `invoke`.
    Call,
    Add,
    Sub,
    Or,
    And,
    /// Any other unary or binary operator, and casts between numbers.
    Arithmetic,
    Alloca,
    Load,
    Store,
    GetElementPtr,
    PtrToInt,
    IntToPtr,
    BitCast,
    Freeze,
    ICmp,
    Phi,
    Select,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    LandingPad,
    /// `indirectbr`, `callbr` and the funclet instructions: their edges cannot be split.
    RigidControl,
    Other,
    NotAnInstruction,
}

impl Value {
    pub(crate) fn checked(raw: LLVMValueRef) -> Option<Value> {
        (!raw.is_null()).then_some(Value(raw))
    }

    fn instruction(self) -> LLVMValueRef {
        assert!(self.is_instruction());
        self.0
    }

    pub fn opcode(self) -> Opcode {
        match unsafe { bridge::LLVMGetInstructionOpcode(self.0) } {
            0 => Opcode::NotAnInstruction,
            1 => Opcode::Return,
            2 => Opcode::Branch,
            3 => Opcode::Switch,
            5 | 45 => Opcode::Call,
            7 => Opcode::Unreachable,
            8 => Opcode::Add,
            10 => Opcode::Sub,
            23 => Opcode::And,
            24 => Opcode::Or,
            9 | 11..=22 | 25 | 30..=38 | 43 | 66 => Opcode::Arithmetic,
            26 => Opcode::Alloca,
            27 => Opcode::Load,
            28 => Opcode::Store,
            29 => Opcode::GetElementPtr,
            39 => Opcode::PtrToInt,
            40 => Opcode::IntToPtr,
            41 => Opcode::BitCast,
            42 => Opcode::ICmp,
            44 => Opcode::Phi,
            46 => Opcode::Select,
            50 => Opcode::ExtractElement,
            51 => Opcode::InsertElement,
            52 => Opcode::ShuffleVector,
            53 => Opcode::ExtractValue,
            54 => Opcode::InsertValue,
            59 => Opcode::LandingPad,
            68 => Opcode::Freeze,
            4 | 61..=65 | 67 => Opcode::RigidControl,
            _ => Opcode::Other,
        }
    }

    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    /// Valid until the value is renamed or erased.
    pub fn name(&self) -> &str {
        let mut size = 0;
        unsafe {
            let data = LLVMGetValueName2(self.0, &mut size).cast();
            Text { data, size }.read()
        }
    }

    pub fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn is_instruction(self) -> bool {
        unsafe { !LLVMIsAInstruction(self.0).is_null() }
    }

    pub fn is_argument(self) -> bool {
        unsafe { !LLVMIsAArgument(self.0).is_null() }
    }

    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    pub fn is_global_variable(self) -> bool {
        unsafe { !LLVMIsAGlobalVariable(self.0).is_null() }
    }

    pub fn is_constant_global(self) -> bool {
        self.is_global_variable() && unsafe { LLVMIsGlobalConstant(self.0) != 0 }
    }

    /// Null, zero, or an aggregate of them.
    pub fn is_zero(self) -> bool {
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        unsafe { LLVMIsUndef(self.0) != 0 }
    }

    pub fn as_integer(self) -> Option<u64> {
        let fits = unsafe { !LLVMIsAConstantInt(self.0).is_null() }
            && matches!(self.ty().kind(), crate::TypeKind::Integer(..=64));
        fits.then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    pub fn as_function(self) -> Option<Function> {
        Value::checked(unsafe { LLVMIsAFunction(self.0) }).map(Function)
    }

    pub fn as_call(self) -> Option<Call> {
        (self.opcode() == Opcode::Call).then_some(Call(self))
    }

    /// The text in a constant array of bytes that ends with a zero.
    pub fn as_c_string(self) -> Option<String> {
        let is_text = unsafe { !LLVMIsAConstantDataSequential(self.0).is_null() && LLVMIsConstantString(self.0) != 0 };
        let mut size = 0;
        let data = is_text.then(|| unsafe { LLVMGetAsString(self.0, &mut size) })?.cast();
        unsafe { Text { data, size }.read() }.strip_suffix('\0').map(str::to_owned)
    }

    pub fn aliasee(self) -> Option<Value> {
        Value::checked(unsafe { LLVMIsAGlobalAlias(self.0) }).map(|_| Value(unsafe { LLVMAliasGetAliasee(self.0) }))
    }

    /// The initial value of a global variable, if no other definition can take its place.
    pub fn initializer(self) -> Option<Value> {
        self.is_global_variable().then(|| Value::checked(unsafe { bridge::drt_definitive_initializer(self.0) }))?
    }

    /// A member of a constant aggregate.
    pub fn member(self, index: u32) -> Option<Value> {
        let has_members = self.is_constant() && u64::from(index) < self.ty().member_count();
        has_members.then(|| Value::checked(unsafe { LLVMGetAggregateElement(self.0, index) }))?
    }

    pub fn operand_count(self) -> u32 {
        if unsafe { LLVMIsAUser(self.0).is_null() } { 0 } else { unsafe { LLVMGetNumOperands(self.0) as u32 } }
    }

    pub fn operand(self, index: u32) -> Value {
        assert!(index < self.operand_count());
        Value(unsafe { LLVMGetOperand(self.0, index) })
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| Value(unsafe { LLVMGetOperand(self.0, index) }))
    }

    pub fn set_operand(self, index: u32, value: Value) {
        assert!(self.operand(index).ty() == value.ty());
        unsafe { LLVMSetOperand(self.instruction(), index, value.0) }
    }

    /// One item for each use. Collect them before changing any.
    pub fn users(self) -> impl Iterator<Item = Value> {
        // Plain constants have no use list from LLVM 21 on.
        let tracked = !self.is_constant() || unsafe { !LLVMIsAGlobalValue(self.0).is_null() };
        let present = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        let first = tracked.then(|| present(unsafe { LLVMGetFirstUse(self.0) })).flatten();
        std::iter::successors(first, move |&at| present(unsafe { LLVMGetNextUse(at) }))
            .map(|at| Value(unsafe { LLVMGetUser(at) }))
    }

    pub fn is_used(self) -> bool {
        self.users().next().is_some()
    }

    pub fn replace_uses_with(self, value: Value) {
        assert!(self != value && self.ty() == value.ty());
        unsafe { LLVMReplaceAllUsesWith(self.0, value.0) }
    }

    /// Removes an unused instruction. An `invoke` leaves a branch to its normal successor.
    pub fn erase(self) {
        assert!(!self.is_used());
        unsafe { bridge::drt_erase(self.instruction()) }
    }

    pub fn basic_block(self) -> BasicBlock {
        BasicBlock(unsafe { LLVMGetInstructionParent(self.instruction()) })
    }

    pub fn next(self) -> Option<Value> {
        Value::checked(unsafe { LLVMGetNextInstruction(self.instruction()) })
    }

    pub fn previous(self) -> Option<Value> {
        Value::checked(unsafe { LLVMGetPreviousInstruction(self.instruction()) })
    }

    /// Moves this instruction and those after it to a new block, which the old one branches to.
    pub fn split_before(self) -> BasicBlock {
        BasicBlock(unsafe { bridge::drt_split_before(self.instruction()) })
    }

    /// Sends the instruction's value through a new stack variable, which is returned. It must have a use.
    pub fn demote(self) -> Value {
        assert!(self.is_used());
        Value(unsafe { bridge::drt_demote(self.instruction()) })
    }

    pub fn incoming(self) -> impl Iterator<Item = (Value, BasicBlock)> {
        assert_eq!(self.opcode(), Opcode::Phi);
        self.operands()
            .zip(0..)
            .map(move |(value, index)| (value, BasicBlock(unsafe { LLVMGetIncomingBlock(self.0, index) })))
    }

    pub fn add_incoming(self, mut value: Value, mut from: BasicBlock) {
        assert!(self.opcode() == Opcode::Phi && self.ty() == value.ty());
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1) }
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(&self) -> &[u32] {
        assert!(matches!(self.opcode(), Opcode::ExtractValue | Opcode::InsertValue));
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }
    }

    /// For an `icmp` that tests for equality or its absence, which of the two.
    pub fn equality(self) -> Option<Compare> {
        match (self.opcode() == Opcode::ICmp).then(|| unsafe { bridge::LLVMGetICmpPredicate(self.0) })? {
            32 => Some(Compare::Equal),
            33 => Some(Compare::NotEqual),
            _ => None,
        }
    }

    /// An integer as another one times a constant, which is 1 unless it is a `mul` or a `shl`.
    pub fn as_product(self) -> (Value, u64) {
        let factor = match unsafe { bridge::LLVMGetInstructionOpcode(self.0) } {
            12 => self.operand(1).as_integer(),
            20 => self.operand(1).as_integer().and_then(|bits| 1u64.checked_shl(bits.try_into().ok()?)),
            _ => None,
        };
        factor.map_or((self, 1), |factor| (self.operand(0), factor))
    }

    pub fn alignment(self) -> u32 {
        assert_eq!(self.opcode(), Opcode::Alloca);
        unsafe { LLVMGetAlignment(self.0) }
    }

    pub fn set_alignment(self, bytes: u32) {
        assert!(self.is_global_variable() || self.opcode() == Opcode::Alloca);
        unsafe { LLVMSetAlignment(self.0, bytes) }
    }

    pub fn allocated_type(self) -> Type {
        assert_eq!(self.opcode(), Opcode::Alloca);
        Type(unsafe { LLVMGetAllocatedType(self.0) })
    }

    /// The type that a `getelementptr` steps through.
    pub fn indexed_type(self) -> Type {
        assert_eq!(self.opcode(), Opcode::GetElementPtr);
        Type(unsafe { LLVMGetGEPSourceElementType(self.0) })
    }

    /// Whether this is a stack variable that mem2reg would remove.
    pub fn is_promotable(self) -> bool {
        self.opcode() == Opcode::Alloca && unsafe { bridge::drt_is_promotable(self.0) }
    }

    pub fn underlying_object(self) -> Value {
        Value(unsafe { bridge::drt_underlying_object(self.0) })
    }

    pub fn may_write(self) -> bool {
        unsafe { bridge::drt_may_write(self.instruction()) }
    }

    pub fn is_atomic(self) -> bool {
        unsafe { bridge::drt_is_atomic(self.instruction()) }
    }

    pub fn is_volatile(self) -> bool {
        unsafe { bridge::drt_is_volatile(self.instruction()) }
    }

    fn tag_id(self, tag: &str) -> (LLVMContextRef, u32) {
        let context = unsafe { LLVMGetTypeContext(self.ty().0) };
        (context, unsafe { LLVMGetMDKindIDInContext(context, tag.as_ptr().cast(), tag.len() as u32) })
    }

    /// Attaches empty metadata to an instruction.
    pub fn set_tag(self, tag: &str) {
        let (context, id) = self.tag_id(tag);
        unsafe {
            let node = LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0);
            LLVMSetMetadata(self.instruction(), id, LLVMMetadataAsValue(context, node));
        }
    }

    /// For the branch that closes a loop: LLVM is not to unroll or vectorise that.
    pub fn keep_loop_plain(self) {
        unsafe { bridge::drt_keep_loop_plain(self.instruction()) }
    }

    pub fn has_tag(self, tag: &str) -> bool {
        unsafe { LLVMHasMetadata(self.instruction()) != 0 && !LLVMGetMetadata(self.0, self.tag_id(tag).1).is_null() }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&unsafe { bridge::take_message(LLVMPrintValueToString(self.0)) })
    }
}
