//! A table's hooks take a key that is a variable by reference, which keeps it in memory. This gives those that take
//! a slice so the form that they have for any other expression.

use super::calls_of;
use crate::context::{Cleanup, Context};
use crate::ir::{inline, is_pristine};
use crate::rewrite::Rewrite;
use crate::runtime::{Hook, Template, slice_type, templates};
use llvm::{Builder, Function, Type, Value};

/// Its name starts with the hook's, so it is recognised as one.
fn by_value(context: &Context, hook: Function) -> Option<Function> {
    let module = context.module;
    let mut types: Vec<_> = hook.parameters().map(Value::ty).collect();
    types[1] = slice_type(module);
    let signature = Type::function(hook.signature().result(), &types, false);
    let function = module.declare(&format!("{}.v1.value", hook.name()), signature)?;
    if function.is_declaration() {
        let (build, mut arguments) = (Builder::for_body(function), function.parameters().collect::<Vec<_>>());
        let key = build.variable(types[1], "key");
        build.store(std::mem::replace(&mut arguments[1], key), key);
        let call = build.call(hook, &arguments);
        build.ret(Some(*call));
        super::make_like(function, hook);
        inline(call);
        context.changed(function, Cleanup::None);
    }
    Some(function)
}

pub fn lower(context: &Context) {
    let module = context.module;
    let wanted = |hook: Hook| matches!(hook, Hook::Template(Template::Lookup | Template::Insert));
    let is_on = context.options.gc2stack && context.allows(Rewrite::RareEscape);
    for call in calls_of(context, |hook| is_on && wanted(hook)) {
        let takes_slice = |&hook: &Function| {
            context.runtime.template(call).is_some_and(|template| templates::has_slice_key(hook, template))
                && hook.dereferenceable_bytes(1) == Some(2 * module.pointer_bytes())
                && is_pristine(hook)
        };
        let caller = call.block().function();
        if let Some(function) = call.callee().filter(takes_slice).and_then(|hook| by_value(context, hook)) {
            let mut arguments: Vec<_> = call.arguments().collect();
            arguments[1] = Builder::before(*call).load_unaligned(slice_type(module), arguments[1]);
            super::replace_hook(call, function, &arguments);
            context.changed(caller, Cleanup::None);
        }
    }
    context.runtime.refresh();
}
