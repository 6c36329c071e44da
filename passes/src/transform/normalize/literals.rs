//! The keys and values of an associative-array literal become constants, if that is what they are filled with.

use crate::analysis::survey::Survey;
use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker, Use, Visit, is_pristine, uses_of};
use crate::runtime::d::tables::{has_built_in_entries, moves_values};
use crate::runtime::{Effects, Hook, Template, WIDEST_ALIGNMENT};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Opcode, Value};
use std::collections::BTreeMap;

const CONSTANT_LITERALS: Rewrite = Rewrite::new("constant-literals", Pass::Either).adding_no_code();

/// An array that is filled with constants and used for nothing but the literal.
pub struct Filled {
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
    let mut filled = Filled { length, size, parts: BTreeMap::new(), instructions: [root].into() };
    for Visit { value, user, how, .. } in
        uses_of(root).into_iter().filter(|it| it.value != slice || it.user != *literal)
    {
        let part = match how {
            Use::Derived(_) => None,
            Use::Unrelated if !user.is_used() => None,
            Use::Store if user.operand(0).is_constant() && !user.is_volatile() => Some(user.operand(0)),
            Use::Transfer(copy) if copy.to == value => {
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

impl ConstantLiterals {
    /// Whether building the table runs only druntime, and leaves its arguments as they are.
    fn is_plain(&mut self, context: &Context, hook: Function) -> bool {
        let mut bodies = || self.survey.body_lacks(context.runtime, hook, Effects::FOREIGN);
        has_built_in_entries(hook)
            || (is_pristine(hook) && bodies().is_some_and(|all| !all.into_iter().any(moves_values)))
    }
}

#[derive(Default)]
pub struct ConstantLiterals {
    survey: Survey,
}

impl Transform for ConstantLiterals {
    const REWRITES: &[Rewrite] = &[CONSTANT_LITERALS];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::TableLiteral)));
    type Change<'a> = (Call, Vec<(u32, Value, Filled)>);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, CONSTANT_LITERALS, "", |call| {
            let is_fixed =
                |slice: Value| slice.member(1).is_some_and(|pointer| pointer.underlying_object().is_constant_global());
            let read = |(slice, index): (Value, u32)| {
                let filled = filled_array(context, call, slice)?;
                Some((index, filled.contents(context.module)?, filled))
            };
            let arrays =
                call.arguments().zip(0..).filter(|(slice, _)| !is_fixed(*slice)).map(read).collect::<Option<_>>()?;
            let is_new = !call.is_marked(Marker::ConstantLiteral) && call.operand(0) != call.operand(1);
            (is_new && self.is_plain(context, call.callee()?)).then_some((call, arrays))
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, arrays) in changes {
            for (index, contents, filled) in arrays {
                let constant = context.module.add_constant("drtopt.literal", contents);
                constant.set_alignment(WIDEST_ALIGNMENT as u32);
                call.set_operand(index, Builder::before(*call).pair(filled.length, constant));
                filled.instructions.into_iter().rev().for_each(Value::erase);
            }
            call.mark(Marker::ConstantLiteral);
        }
        Cleanup::None
    }
}
