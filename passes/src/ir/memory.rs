//! Calls that copy or fill memory.

use llvm::{Call, TypeKind, Value};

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

pub fn is_lifetime_marker(instruction: Value) -> bool {
    instruction.as_call().is_some_and(|call| call.target().name().starts_with("llvm.lifetime."))
}
