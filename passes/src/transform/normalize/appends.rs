//! `~=`, `.length = n`, `reserve` and `assumeSafeAppend` take their slice by reference, which keeps it in memory. This
//! gives them the form of a primitive that takes it by value, with the loads and stores in the caller.

use crate::edit::arrays::{by_value, load_slice, make_room, store_slice};
use crate::edit::{Cleanup, Context};
use crate::ir::Detour;
use crate::runtime::d::{arrays, hooks};
use crate::runtime::{Hook, Plain, Primitive, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function};

const APPEND_VALUES: Rewrite = Rewrite::new("append-values", Pass::Either).adding_no_code();
const LENGTH_VALUES: Rewrite = Rewrite::new("length-values", Pass::Either);

pub enum Change {
    /// With the worker that makes room.
    Append(Function, Plain),
    Extend(Function, Plain),
    Advice(Primitive),
}

fn examine(context: &Context, call: Call) -> Option<Change> {
    let (module, hook) = (context.module, call.callee()?);
    let element = || arrays::plain(module, hooks::arguments(&hook).next()?);
    match context.runtime.template(call)? {
        Template::Append => arrays::room_worker(module, hook).map(|(worker, element)| Change::Append(worker, element)),
        Template::Extend => arrays::room_worker(module, hook).map(|(worker, element)| Change::Extend(worker, element)),
        // The capacity that `reserve` reports is a promise.
        Template::Reserve => {
            element().filter(|_| !call.is_used()).map(|element| Change::Advice(Primitive::Reserve(element)))
        }
        _ => element().map(|element| Change::Advice(Primitive::Shrink(element))),
    }
}

fn rewrite(context: &Context, call: Call, change: Change) {
    let (build, slice) = (Builder::before(*call), call.operand(0));
    match change {
        Change::Append(worker, element) => {
            let (added, from) = (build.extract(call.operand(1), 0), build.extract(call.operand(1), 1));
            let (build, room) = make_room(context, call, (worker, element), added);
            build.memcpy(room, from, build.mul(added, build.word(element.size)));
        }
        Change::Extend(worker, element) => _ = make_room(context, call, (worker, element), call.operand(1)),
        Change::Advice(kind) => {
            let wanted = call.arguments().nth(1).unwrap_or(build.word(0));
            let (length, pointer) = load_slice(&build, slice);
            if call.ty().is_pointer() {
                call.replace_uses_with(slice);
            }
            let moved = call
                .replace_by_call(by_value(context, kind, call.callee().expect("a hook")), &[length, pointer, wanted]);
            store_slice(&Builder::after(moved), slice, length, *moved);
        }
    }
}

/// The hooks themselves stay as they are, to be read.
fn open_calls<'a>(context: &Context, scope: &'a Scope) -> &'a [Call] {
    let is_hook =
        matches!(context.runtime.hook_of(scope.function), Some(Hook::Template(Template::Append) | Hook::Primitive(_)));
    if is_hook { &[] } else { &scope.calls }
}

#[derive(Default)]
pub struct AppendValues;

impl Transform for AppendValues {
    const REWRITES: &[Rewrite] = &[APPEND_VALUES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| {
        matches!(
            hook,
            Hook::Template(Template::Append | Template::Extend | Template::Reserve | Template::AssumeSafeAppend)
        )
    });
    type Change<'a> = (Call, Change);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(open_calls(context, scope), APPEND_VALUES, "", |call| Some((call, examine(context, call)?)))
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|(call, change)| rewrite(context, call, change));
        Cleanup::None
    }
}

#[derive(Default)]
pub struct LengthValues;

impl Transform for LengthValues {
    const REWRITES: &[Rewrite] = &[LENGTH_VALUES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::SetLength)));
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(open_calls(context, scope), LENGTH_VALUES, "", Some)
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for call in changes {
            let (hook, slice, wanted) = (call.callee().expect("a hook"), call.operand(0), call.operand(1));
            let resize = by_value(context, Primitive::Resize(arrays::filled_element(context.module, hook)), hook);
            call.replace_uses_with(wanted);
            let (length, pointer) = load_slice(&Builder::before(*call), slice);
            let detour = Detour::around(call.replace_by_call(resize, &[length, pointer, wanted]));
            detour.when(detour.compare(wanted, Compare::AtMost, length), || detour.answer(Some(pointer)));
            detour.fall_back();
            store_slice(&detour.afterwards(), slice, wanted, detour.result.expect("the array"));
        }
        Cleanup::None
    }
}
