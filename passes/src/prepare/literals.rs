//! The keys and values of an associative-array literal become constants, if that is what they are filled with.

use super::calls_of_template;
use crate::context::{Cleanup, Context};
use crate::ir::{is_pristine, transfer};
use crate::rewrite::Rewrite;
use crate::runtime::mangle::Kind;
use crate::runtime::{Template, templates};
use crate::survey::{Finding, Survey};
use llvm::{Builder, Call, Function, Opcode, Value};
use std::collections::BTreeMap;

/// On a call: it builds the same table each time, and runs no user code.
const CONSTANT: &str = "drtopt-constant-literal";

pub fn is_constant_literal(call: Call) -> bool {
    call.note(CONSTANT).is_some() && call.arguments().all(Value::is_constant)
}

/// An array that is filled with constants and used for nothing but the literal.
struct Filled {
    length: Value,
    size: u64,
    parts: BTreeMap<u64, Value>,
    /// All that makes and fills it. Users come after what they use.
    instructions: indexmap::IndexSet<Value>,
}

fn filled_array(context: &Context, literal: Call, slice: Value) -> Option<Filled> {
    let module = context.module;
    (slice.opcode() == Opcode::InsertValue && slice.indices() == [1]).then_some(())?;
    let (length, pointer) = (slice.operand(0).member(0)?, slice.operand(1));
    let (root, size) = match pointer.opcode() {
        Opcode::Alloca if pointer.operand(0).as_integer() == Some(1) => {
            (pointer, module.size_of(pointer.allocated_type())?)
        }
        Opcode::ExtractValue => (
            pointer.operand(0),
            context
                .runtime
                .allocation(pointer.operand(0).as_call()?)?
                .ok()
                .filter(|it| it.fill.is_none())?
                .fixed_size()?,
        ),
        _ => return None,
    };
    let (mut filled, mut next) = (Filled { length, size, parts: BTreeMap::new(), instructions: [root].into() }, 0);
    while let Some(&value) = filled.instructions.get_index(next) {
        for user in value.users().filter(|&user| value != slice || user != *literal) {
            let part = match (user.opcode(), user.as_call().and_then(transfer)) {
                (Opcode::ExtractValue | Opcode::GetElementPtr | Opcode::InsertValue, _) => None,
                (Opcode::Store, _) if user.operand(0).is_constant() && !user.is_volatile() => Some(user.operand(0)),
                (_, Some(copy)) if copy.to == value => {
                    let bytes = copy.bytes.as_integer()?;
                    Some(match copy.from {
                        Some(from) => from
                            .initializer()
                            .filter(|all| from.is_constant_global() && module.size_of(all.ty()) == Some(bytes))?,
                        None => user.operand(1).is_zero().then(|| module.integer(8).array(bytes).zero())?,
                    })
                }
                _ => return None,
            };
            if let Some(part) = part {
                let (base, offset) = module.split_address(value);
                let is_first = filled.parts.insert(offset.try_into().ok()?, part).is_none();
                (base == pointer && is_first && context.analyses.dominates(user, *literal)).then_some(())?;
            }
            filled.instructions.insert(user).then_some(())?;
        }
        next += 1;
    }
    Some(filled)
}

impl Filled {
    /// The parts with zeros between them, unless they overlap.
    fn contents(&self, module: llvm::Module) -> Option<Value> {
        let (mut members, mut end) = (Vec::new(), 0);
        for (&offset, &part) in &self.parts {
            members.extend([module.integer(8).array(offset.checked_sub(end)?).zero(), part]);
            end = offset + module.size_of(part.ty())?;
        }
        members.push(module.integer(8).array(self.size.checked_sub(end)?).zero());
        members.retain(|member| module.size_of(member.ty()) != Some(0));
        Some(module.packed_constant(&members))
    }
}

/// Whether building the table runs only druntime, and leaves its arguments as they are.
fn is_plain(hook: Function) -> bool {
    let types: Vec<_> = templates::arguments(&hook).collect();
    if matches!(types[..], [key, value, ..] if templates::built_in_key(key).is_some() && value.kind() != Kind::Other) {
        return true;
    }
    let judge = |at: Value| match at.as_call().map(|call| call.callee()) {
        None => Finding::Fine,
        Some(Some(callee)) if callee.name().contains("_aaMove") || !is_druntime(callee) => Finding::Bad,
        Some(Some(callee)) if callee.is_declaration() => Finding::fine_if(!callee.name().contains("__T")),
        Some(callee) => callee.map_or(Finding::Bad, Finding::Enter),
    };
    is_pristine(hook) && Survey::new(judge).of_body(hook).is_some()
}

fn is_druntime(function: Function) -> bool {
    let name = function.name();
    name.starts_with("_D4core")
        || name.starts_with("_D6object")
        || (function.is_declaration() && !name.starts_with("_D"))
}

pub fn make_constant(context: &Context) {
    let module = context.module;
    for call in
        calls_of_template(context, Template::TableLiteral).into_iter().filter(|_| context.allows(Rewrite::LiteralTable))
    {
        let is_fixed =
            |slice: Value| slice.member(1).is_some_and(|pointer| pointer.underlying_object().is_constant_global());
        let read = |(slice, index): (Value, u32)| {
            let filled = filled_array(context, call, slice)?;
            Some((index, filled.contents(module)?, filled))
        };
        let arrays: Option<Vec<_>> =
            call.arguments().zip(0..).filter(|(slice, _)| !is_fixed(*slice)).map(read).collect();
        let Some(arrays) = arrays.filter(|_| call.operand(0) != call.operand(1) && call.callee().is_some_and(is_plain))
        else {
            continue;
        };
        for (index, contents, filled) in arrays {
            let constant = module.add_constant("drtopt.literal", contents);
            constant.set_alignment(64);
            call.set_operand(index, Builder::before(*call).pair(filled.length, constant));
            filled.instructions.into_iter().rev().for_each(Value::erase);
        }
        call.set_note(CONSTANT, "");
        context.changed(call.block().function(), Cleanup::None);
    }
}
