//! Vtables, and the static type of a virtual call's receiver.

use crate::ir::is_elf;
use llvm::{Call, Module, Opcode, Value};

/// On a virtual call: a version, the number of the vtable's entry, and the family of the receiver's static type.
pub const RECEIVER: &str = "drtopt-receiver";

pub fn is_vtable(global: Value) -> bool {
    global.name().contains("6__vtblZ")
}

/// A class's name without what lies between its first template argument and its last part, since types and
/// `ClassInfo`s spell arguments differently. So a family may have several classes, and a set too many targets.
pub fn family(name: &str) -> String {
    let name = name.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(name, _)| name);
    match name.split_once('!') {
        Some((start, rest)) => format!("{start}!{}", rest.rsplit('.').next().unwrap_or(rest)),
        None => name.into(),
    }
}

/// The value for [`RECEIVER`]. The static type shows only in the addresses that LDC computes, until LLVM folds them.
pub fn describe_receiver(module: Module, call: Call) -> Option<String> {
    let address_of = |load: Value| {
        let address = Some(load).filter(|it| it.opcode() == Opcode::Load)?.operand(0);
        Some(address).filter(|it| it.opcode() == Opcode::GetElementPtr && it.operand_count() == 3)
    };
    let entry = address_of(call.target())?;
    let header = address_of(entry.operand(0)).filter(|&header| module.address_step(header) == (0, 0))?;
    let (table, index) = (entry.indexed_type(), entry.operand(2).as_integer()?);
    let is_table = table == module.pointer().array(table.member_count()) && entry.operand(1).is_zero();
    let name = header.indexed_type().name().filter(|_| is_table)?;
    Some(format!("1 {index} {}", family(&name)))
}

/// The entry and the family in a value of [`RECEIVER`].
pub fn read_receiver(text: &str) -> Option<(u32, &str)> {
    let (index, family) = text.strip_prefix("1 ")?.split_once(' ')?;
    Some((index.parse().ok()?, family))
}

/// A C++ class may share a template with a D class.
pub fn is_cpp_vtable(global: Value) -> bool {
    global.name().starts_with("_ZTV")
}

/// Whether it is the `ClassInfo` of a lock that has all its state in its own block. Phobos makes one for each singleton.
pub fn is_posix_lock(module: Module, class: Value) -> bool {
    is_elf(module)
        && ["_D4core4sync5mutex5Mutex7__ClassZ", "_D4core4sync9condition9Condition7__ClassZ"].contains(&class.name())
}
