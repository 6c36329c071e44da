//! `~=`, `.length = n`, `reserve` and `assumeSafeAppend` take their slice by reference, which keeps it in memory. This
//! gives them the form of a primitive that takes it by value, with the loads and stores in the caller.

use super::{calls_of, characters, concat, primitive};
use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::rewrite::Rewrite;
use crate::runtime::{Hook, Plain, Primitive, Template, slice_type, templates};
use llvm::{Builder, Call, Compare, Function, Value};

/// `ptr (length, ptr, n)`, which calls `hook` on a slice of its own.
fn by_value(build: &Builder, parameters: &[Value], hook: Function) {
    let module = build.module;
    let slice = build.variable(slice_type(module), "slice");
    build.store(build.pair(parameters[0], parameters[1]), slice);
    let arguments = [slice, parameters[2], build.truth(false)];
    build.call(hook, &arguments[..hook.parameters().len()]);
    build.ret(Some(build.load(module.pointer(), build.field(slice, module.pointer_bytes()))));
}

fn grow_primitive(context: &Context, extend: Function) -> Option<(Function, Plain)> {
    let element = templates::appended_element(context.module, extend)?;
    let worker = templates::inner(extend, Template::ExtendWorker)?;
    let grow =
        primitive(context, Primitive::Grow(element), worker, |build, parameters| by_value(build, parameters, worker))?;
    Some((grow, element))
}

pub fn load_slice(build: &Builder, slice: Value) -> (Value, Value) {
    let module = build.module;
    (
        build.load_unaligned(module.word(), slice),
        build.load_unaligned(module.pointer(), build.field(slice, module.pointer_bytes())),
    )
}

pub fn store_slice(build: &Builder, slice: Value, length: Value, pointer: Value) {
    build.store_unaligned(length, slice);
    build.store_unaligned(pointer, build.field(slice, build.module.pointer_bytes()));
}

/// Replaces an append by a call of `grow`. Returns a builder after it, and where the new elements go.
pub fn make_room(call: Call, grow: Function, element: Plain, added: Value) -> (Builder, Value) {
    let (build, slice) = (Builder::before(*call), call.operand(0));
    let (length, pointer) = load_slice(&build, slice);
    call.replace_uses_with(slice);
    let grown = call.replace_by_call(grow, &[length, pointer, added]);
    let build = Builder::after(grown);
    store_slice(&build, slice, build.add(length, added), *grown);
    let room = build.offset(*grown, build.mul(length, build.word(element.size)));
    (build, room)
}

fn lower_append(context: &Context, call: Call, append: Function) -> Option<()> {
    let extend =
        templates::inner(append, Template::Extend).filter(|_| templates::appends_bytes(context.module, append))?;
    let (grow, element) = grow_primitive(context, extend)?;
    if !concat::append_pieces(context, call, grow, element) {
        let (build, source) = (Builder::before(*call), call.operand(1));
        let (added, from) = (build.extract(source, 0), build.extract(source, 1));
        let (build, room) = make_room(call, grow, element, added);
        build.memcpy(room, from, build.mul(added, build.word(element.size)));
    }
    Some(())
}

fn lower_set_length(context: &Context, call: Call, hook: Function) -> Option<()> {
    let kind = Primitive::Resize(templates::filled_element(context.module, hook));
    let resize = primitive(context, kind, hook, |build, parameters| by_value(build, parameters, hook))?;
    let (slice, wanted) = (call.operand(0), call.operand(1));
    call.replace_uses_with(wanted);
    let (length, pointer) = load_slice(&Builder::before(*call), slice);
    let detour = Detour::around(call.replace_by_call(resize, &[length, pointer, wanted]));
    detour.when(detour.compare(wanted, Compare::AtMost, length), || detour.answer(Some(pointer)));
    detour.fall_back();
    store_slice(&detour.afterwards(), slice, wanted, detour.result?);
    Some(())
}

/// For `reserve` and `assumeSafeAppend`, on a built-in element. The capacity that `reserve` reports is a promise.
fn lower_advice(context: &Context, call: Call, hook: Function, template: Template) -> Option<()> {
    let element = templates::plain(context.module, templates::arguments(&hook).next()?)?;
    let (build, slice) = (Builder::before(*call), call.operand(0));
    let (kind, wanted) = match template {
        Template::Reserve if call.is_used() => return None,
        Template::Reserve => (Primitive::Reserve(element), call.operand(1)),
        _ => (Primitive::Shrink(element), build.word(0)),
    };
    let advice = primitive(context, kind, hook, |build, parameters| by_value(build, parameters, hook))?;
    let (length, pointer) = load_slice(&build, slice);
    if template == Template::AssumeSafeAppend {
        call.replace_uses_with(slice);
    }
    let moved = call.replace_by_call(advice, &[length, pointer, wanted]);
    store_slice(&Builder::after(moved), slice, length, *moved);
    Some(())
}

pub fn lower(context: &Context) {
    use Rewrite::{AppendBuffer, AppendConcat, AppendLoop, AppendRun};
    use Template::{Append, AssumeSafeAppend, Extend, Reserve, SetLength};
    let appends =
        [AppendBuffer, AppendLoop, AppendRun, AppendConcat].into_iter().any(|rewrite| context.allows(rewrite));
    let resizes = context.allows(Rewrite::Sized);
    let wanted = |hook: Hook| {
        matches!(hook, Hook::Template(Append | Extend | Reserve | AssumeSafeAppend) if appends)
            || matches!(hook, Hook::Template(SetLength) if resizes)
    };
    for call in calls_of(context, wanted) {
        let caller = call.block().function();
        // The hooks themselves stay as they are, to be read.
        if context
            .runtime
            .hook_of(caller)
            .is_some_and(|hook| matches!(hook, Hook::Template(Append) | Hook::Primitive(_)))
        {
            continue;
        }
        let lowered = call.callee().and_then(|hook| match context.runtime.template(call)? {
            Append => lower_append(context, call, hook),
            Extend => {
                grow_primitive(context, hook).map(|(grow, element)| _ = make_room(call, grow, element, call.operand(1)))
            }
            SetLength => lower_set_length(context, call, hook),
            advice => lower_advice(context, call, hook, advice),
        });
        if lowered.is_some() {
            context.changed(caller, Cleanup::None);
        }
    }
    if appends {
        characters::lower(context);
    }
    context.runtime.refresh();
}
