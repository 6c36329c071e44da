use crate::{Function, Value, bridge};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct BasicBlock(pub(crate) LLVMBasicBlockRef);

impl BasicBlock {
    pub(crate) fn checked(raw: LLVMBasicBlockRef) -> Option<BasicBlock> {
        (!raw.is_null()).then_some(BasicBlock(raw))
    }

    pub fn function(self) -> Function {
        Function(Value(unsafe { LLVMGetBasicBlockParent(self.0) }))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        let first = Value::checked(unsafe { LLVMGetFirstInstruction(self.0) });
        std::iter::successors(first, |at| Value::checked(unsafe { LLVMGetNextInstruction(at.0) }))
    }

    /// Whether a `blockaddress` names it.
    pub fn has_address(self) -> bool {
        unsafe { bridge::drt_has_address(self.0) }
    }

    pub fn terminator(self) -> Value {
        Value::checked(unsafe { LLVMGetBasicBlockTerminator(self.0) }).expect("a finished block")
    }

    /// The first instruction after the phis and the landing pad.
    pub fn start(self) -> Value {
        Value::checked(unsafe { bridge::drt_first_insertion_point(self.0) }).expect("a block that is no catchswitch")
    }

    pub fn successors(self) -> impl Iterator<Item = BasicBlock> {
        let end = self.terminator().0;
        (0..unsafe { LLVMGetNumSuccessors(end) }).map(move |index| BasicBlock(unsafe { LLVMGetSuccessor(end, index) }))
    }

    pub fn predecessors(self) -> impl Iterator<Item = BasicBlock> {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
            .users()
            .filter(|user| user.is_instruction())
            .map(Value::basic_block)
    }

    /// A new block on the way from this one to its successor.
    pub fn split_edge(self, successor: BasicBlock) -> BasicBlock {
        BasicBlock::checked(unsafe { bridge::drt_split_edge(self.0, successor.0) }).expect("an edge that can be split")
    }
}
