//! Instructions that copy, fill or mark memory.

use crate::limits::ir::LONGEST_DEFINITION;
use llvm::{Call, Module, Opcode, Type, TypeKind, Value};

pub struct Transfer {
    pub to: Value,
    /// Absent for a fill.
    pub from: Option<Value>,
    pub bytes: Value,
}

/// LLVM's `memcpy`, `memmove` and `memset`, or the C library's.
pub fn transfer(call: Call) -> Option<Transfer> {
    let callee = call.callee().filter(|callee| callee.is_declaration() && call.argument_count() >= 3)?;
    let name = callee.name();
    let family = match name.strip_prefix("llvm.") {
        Some(rest) => rest.split_once(".p").filter(|(_, tail)| tail.starts_with(|c: char| c.is_ascii_digit()))?.0,
        None => name,
    };
    let (to, from, bytes) = (call.operand(0), call.operand(1), call.operand(2));
    let from = match family {
        "memcpy" | "memmove" | "memcpy.inline" if from.ty().is_pointer() => Some(from),
        "memset" | "memset.inline" => None,
        _ => return None,
    };
    (to.ty().is_pointer() && matches!(bytes.ty().kind(), TypeKind::Integer(_))).then_some(Transfer { to, from, bytes })
}

pub fn is_lifetime_end(instruction: Value) -> bool {
    instruction.as_call().is_some_and(|call| call.target().name().starts_with("llvm.lifetime.end"))
}

pub fn is_lifetime_marker(instruction: Value) -> bool {
    instruction.as_call().is_some_and(|call| call.target().name().starts_with("llvm.lifetime."))
}

pub fn has_pointer(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Vector => has_pointer(ty.lane()),
        TypeKind::Array => ty.member_count() > 0 && has_pointer(ty.member(0)),
        TypeKind::Struct => (0..ty.member_count() as u32).any(|index| has_pointer(ty.member(index))),
        kind => kind == TypeKind::Pointer,
    }
}

/// Whether the value may be an address, whatever its type. Copies of small structs move pointers as integers.
pub fn may_be_address(module: Module, value: Value) -> bool {
    let is_wide = |ty: Type| module.stored_size_of(ty).is_none_or(|size| size >= module.pointer_bytes());
    if value.is_constant() || value.ty().kind() == TypeKind::Other || !is_wide(value.ty()) {
        return false;
    }
    let (mut sources, mut next) = (indexmap::IndexSet::from([value]), 0);
    while let Some(&source) = sources.get_index(next) {
        match source.opcode() {
            _ if next == LONGEST_DEFINITION => return true,
            _ if source.is_constant() => {}
            Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::And | Opcode::Arithmetic => {}
            Opcode::Phi | Opcode::Select => sources.extend(source.operands().filter(|it| it.ty() == value.ty())),
            _ => return true,
        }
        next += 1;
    }
    false
}
