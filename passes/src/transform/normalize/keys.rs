//! A table's hooks take a key that is a variable by reference, which keeps it in memory. This gives those that take
//! a slice so the form that they have for any other expression.

use crate::edit::{Cleanup, Context, replace_hook};
use crate::ir::{inline, is_pristine};
use crate::runtime::d::tables::has_slice_key;
use crate::runtime::{Hook, Template, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Type, Value};

const KEY_VALUES: Rewrite = Rewrite::new("key-values", Pass::Either).adding_no_code();

/// Its name starts with the hook's, so it is recognised as one.
fn by_value(context: &Context, hook: Function) -> Function {
    let mut types: Vec<_> = hook.parameters().map(Value::ty).collect();
    types[1] = slice_type(context.module);
    let signature = Type::function(hook.signature().result(), &types, false);
    context.stand_in(&format!("{}.v1.value", hook.name()), signature, hook, |function| {
        let (build, mut arguments) = (Builder::for_body(function), function.parameters().collect::<Vec<_>>());
        let key = build.variable(types[1], "key");
        build.store(std::mem::replace(&mut arguments[1], key), key);
        let call = build.call(hook, &arguments);
        build.ret(Some(*call));
        inline(call);
    })
}

#[derive(Default)]
pub struct KeyValues;

impl Transform for KeyValues {
    const REWRITES: &[Rewrite] = &[KEY_VALUES];
    const HOOKS: Option<fn(Hook) -> bool> =
        Some(|hook| matches!(hook, Hook::Template(Template::Lookup | Template::Insert)));
    type Change<'a> = (Call, Function);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, KEY_VALUES, "", |call| {
            let (hook, template) = call.callee().zip(context.runtime.template(call))?;
            (has_slice_key(hook, template) && hook.dereferenceable_bytes(1).is_some() && is_pristine(hook))
                .then_some((call, hook))
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, hook) in changes {
            let mut arguments: Vec<_> = call.arguments().collect();
            arguments[1] = Builder::before(*call).load_unaligned(slice_type(context.module), arguments[1]);
            replace_hook(call, by_value(context, hook), &arguments);
        }
        Cleanup::None
    }
}
