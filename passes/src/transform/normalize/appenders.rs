//! Lets Phobos's `Appender` take buffers from [an arena](crate::runtime::d::appender).

use crate::edit::appender::define;
use crate::edit::{Cleanup, Context, replace_hook};
use crate::ir::{Detour, inline, is_ordinary};
use crate::runtime::d::appender::{ArenaHook, is_method, is_room_maker, new_header};
use crate::runtime::d::names::is_function_literal;
use crate::runtime::{Hook, Primitive, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Opcode, Place, Value};

const APPENDER_HOOKS: Rewrite = Rewrite::new("appender-hooks", Pass::Either);

fn primitive(context: &Context, kind: ArenaHook, call: Call) -> Function {
    let hook = call.callee().expect("a hook");
    context.primitive(Primitive::Appender(kind), hook, |build, parameters| define(kind, build, parameters, hook))
}

/// Gives the header to the calls that grow the buffer. Each stands in a lambda of its own.
fn redirect_growth(context: &Context, method: Function) -> Option<()> {
    context.changed(method, Cleanup::Registers);
    context.tidy(method);
    let is_lambda = |callee: Function| is_method(callee) && is_function_literal(callee.name());
    let lambdas: Vec<_> = method.calls().filter(|call| call.callee().is_some_and(is_lambda)).collect();
    lambdas.into_iter().for_each(|call| _ = inline(call));
    context.changed(method, Cleanup::Registers);
    context.tidy(method);

    let appender = method.parameters().next()?;
    let is_first_field =
        |user: Value| user.opcode() == Opcode::Store && context.module.split_address(user.operand(1)) == (appender, 0);
    new_header(context.runtime, method).filter(|(header, _)| header.users().any(is_first_field))?;
    for (call, kind) in method.calls().filter_map(|call| Some((call, ArenaHook::for_call(call)?))).collect::<Vec<_>>() {
        let header = Builder::before(*call).load(context.module.pointer(), appender);
        let arguments: Vec<_> = [header].into_iter().chain(call.arguments()).collect();
        replace_hook(call, primitive(context, kind, call), &arguments);
    }
    Some(())
}

/// `appender()` passes the constructor a null array, whose capacity it would ask the collector for.
fn skip_null_capacity(context: &Context, method: Function) {
    let asks = |call: &Call| context.runtime.template(*call) == Some(Template::Capacity);
    for call in method.calls().filter(asks).collect::<Vec<_>>() {
        let detour = Detour::around(call);
        detour.when(detour.is_zero(detour.extract(call.operand(0), 1)), || detour.answer(Some(detour.word(0))));
        detour.fall_back();
    }
}

#[derive(Default)]
pub struct AppenderHooks;

impl Transform for AppenderHooks {
    const REWRITES: &[Rewrite] = &[APPENDER_HOOKS];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::Allocating)));
    type Change<'a> = (Call, Call);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (mut plan, method) = (Plan::new(), scope.function);
        if is_method(method)
            && context.module.pointer_bytes() == 8
            && is_ordinary(method)
            && !method.calls().any(|call| context.runtime.offers_arena(call))
            && let Some((header, clearing)) = new_header(context.runtime, method)
        {
            plan.propose_quietly(APPENDER_HOOKS, *header, (header, clearing));
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (header, clearing) in changes {
            let offer = primitive(context, ArenaHook::Offer, header);
            offer.add_attribute(Place::Whole, "nounwind", 0);
            Builder::after(clearing).call(offer, &[*header]);
        }
        skip_null_capacity(context, function);
        if is_room_maker(function) {
            redirect_growth(context, function);
        }
        Cleanup::None
    }
}
