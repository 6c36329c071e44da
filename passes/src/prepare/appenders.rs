//! Lets Phobos's `Appender` take buffers from a [spare](crate::runtime::spare).

use super::primitive;
use crate::context::{Cleanup, Context, is_ordinary};
use crate::ir::{Detour, inline, transfer};
use crate::rewrite::Rewrite;
use crate::runtime::spare::{PADDING, Spare};
use crate::runtime::{Hook, Primitive, Template, templates};
use llvm::{Builder, Call, Function, Opcode, Place, Value};

/// The call that makes a header, and the one that then clears its padding. Another layout has no such pair.
fn new_header(context: &Context, method: Function) -> Option<(Call, Call)> {
    method.calls().find_map(|clearing| {
        let fill = transfer(clearing).filter(|it| it.from.is_none() && clearing.operand(1).is_zero())?;
        let (header, offset) = context.module.split_address(fill.to);
        let header = header.as_call().filter(|&call| context.runtime.template(call) == Some(Template::Allocating))?;
        let cleared = offset as u64..(offset as u64).saturating_add(fill.bytes.as_integer()?);
        (cleared == PADDING && header.target().name().contains("3std5array__T8Appender")).then_some((header, clearing))
    })
}

fn spare_primitive(context: &Context, kind: Spare, hook: Function) -> Option<Function> {
    let function =
        primitive(context, Primitive::Spare(kind), hook, |build, parameters| kind.define(build, parameters, hook))?;
    if kind == Spare::Offer {
        function.add_attribute(Place::Whole, "nounwind", 0);
    }
    Some(function)
}

fn stand_in(call: Call) -> Option<Spare> {
    let kind = match call.callee().filter(|callee| callee.is_declaration())?.name() {
        "gc_qalloc" => Spare::Allocate,
        "gc_extend" => Spare::Extend,
        _ => return None,
    };
    let module = call.block().function().module();
    let types: Vec<_> = [module.pointer()].into_iter().chain(call.arguments().map(Value::ty)).collect();
    (kind.signature(module) == llvm::Type::function(call.ty(), &types, false)).then_some(kind)
}

/// Gives the header to the calls that grow the buffer. Each stands in a lambda of its own.
fn redirect_growth(context: &Context, method: Function) -> Option<()> {
    context.changed(method, Cleanup::Registers);
    context.tidy(method);
    let is_lambda = |callee: Function| templates::is_appender_method(callee) && callee.name().contains("__lambda");
    let lambdas: Vec<_> = method.calls().filter(|call| call.callee().is_some_and(is_lambda)).collect();
    lambdas.into_iter().for_each(|call| _ = inline(call));
    context.changed(method, Cleanup::Registers);
    context.tidy(method);

    let appender = method.parameters().next()?;
    let is_first_field =
        |user: Value| user.opcode() == Opcode::Store && context.module.split_address(user.operand(1)) == (appender, 0);
    new_header(context, method).filter(|(header, _)| header.users().any(is_first_field))?;
    for (call, kind) in method.calls().filter_map(|call| Some((call, stand_in(call)?))).collect::<Vec<_>>() {
        let primitive = spare_primitive(context, kind, call.callee()?)?;
        let header = Builder::before(*call).load(context.module.pointer(), appender);
        let arguments: Vec<_> = [header].into_iter().chain(call.arguments()).collect();
        super::replace_hook(call, primitive, &arguments);
        context.changed(method, Cleanup::None);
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

pub fn lower(context: &Context) {
    if !context.options.gc2stack || !context.allows(Rewrite::AppenderBuffer) || context.module.pointer_bytes() != 8 {
        return;
    }
    let is_untouched = |&method: &Function| {
        templates::is_appender_method(method)
            && is_ordinary(method)
            && !method.calls().any(|call| context.runtime.offers_spare(call))
    };
    for method in context.module.functions().filter(is_untouched).collect::<Vec<_>>() {
        let Some((header, clearing)) = new_header(context, method) else { continue };
        let Some(offer) = header.callee().and_then(|hook| spare_primitive(context, Spare::Offer, hook)) else {
            continue;
        };
        Builder::after(clearing).call(offer, &[*header]);
        skip_null_capacity(context, method);
        context.changed(method, Cleanup::None);
        if templates::is_room_maker(method) {
            redirect_growth(context, method);
        }
    }
    context.runtime.refresh();
}

/// Deletes the offers that were not taken up.
pub fn release(context: &Context) {
    let offers = context.runtime.functions(|hook| matches!(hook, Hook::Primitive(Primitive::Spare(Spare::Offer))));
    for offer in offers.into_iter().flat_map(Function::call_sites).collect::<Vec<_>>() {
        let function = offer.block().function();
        offer.erase();
        context.changed(function, Cleanup::None);
    }
}
