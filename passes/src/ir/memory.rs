//! Instructions that copy, fill or mark memory.

use llvm::{Call, Function, Module, Opcode, TypeKind, Value};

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

/// The most alignment that a load or a store of a vector demands of memory that may be on the heap.
pub fn widest_vector_access(module: Module) -> u64 {
    let demand = |at: Value| {
        let (ty, address) = match at.opcode() {
            Opcode::Load => (at.ty(), at.operand(0)),
            Opcode::Store => (at.operand(0).ty(), at.operand(1)),
            _ => return None,
        };
        let object = (ty.kind() == TypeKind::Vector).then(|| address.underlying_object())?;
        (object.opcode() != Opcode::Alloca && !object.is_constant())
            .then_some(at.alignment().min(module.stored_size_of(ty)?.next_power_of_two()))
    };
    module.functions().flat_map(Function::instructions).filter_map(demand).max().unwrap_or(1)
}

pub fn is_lifetime_marker(instruction: Value) -> bool {
    instruction.as_call().is_some_and(|call| call.target().name().starts_with("llvm.lifetime."))
}
