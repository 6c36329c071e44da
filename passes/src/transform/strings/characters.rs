//! `char[] ~= dchar` becomes an ordinary append of one to four bytes. The hook still rejects what is no character.

use crate::edit::arrays::{load_slice, store_slice};
use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker, only_if, repeat};
use crate::runtime::{Hook, Plain, Primitive, Template, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Place, Value};

const CHARACTER_APPENDS: Rewrite = Rewrite::new("character-appends", Pass::Either);

/// The first character that takes two, three and four bytes in UTF-8, and the first that is none.
const LONGER: [u64; 3] = [0x80, 0x800, 0x1_0000];
const INVALID: u64 = 0x11_0000;

/// Makes room by appending a character of the right length.
fn grow(context: &Context, hook: Function) -> Function {
    context.primitive(Primitive::Grow(Plain { size: 1, scanned: false }), hook, |build, parameters| {
        let (slice, character) = (build.variable(slice_type(build.module), "slice"), build.module.integer(32));
        build.store(build.pair(parameters[0], parameters[1]), slice);
        let filler = LONGER.iter().zip(2..).fold(character.zero(), |shorter, (&first, bytes)| {
            build.select(
                build.compare(parameters[2], Compare::Equal, build.word(bytes)),
                character.constant(first),
                shorter,
            )
        });
        let appended = build.call(hook, &[slice, filler]);
        appended.mark(Marker::SlowPath);
        build.ret(Some(build.extract(*appended, 1)));
    })
}

/// `void (character)`, which throws as the hook does. It has a frame of its own, so that its callers keep their tail calls.
fn rejecter(context: &Context, hook: Function) -> Function {
    let module = context.module;
    let helper =
        context.helper("drtopt.reject_character", module.void(), &[module.integer(32)], |build, parameters| {
            let scratch = build.variable(slice_type(module), "slice");
            build.store(slice_type(module).zero(), scratch);
            build.call(hook, &[scratch, parameters[0]]).mark(Marker::SlowPath);
            build.ret(None);
        });
    ["noinline", "cold"].into_iter().for_each(|name| helper.add_attribute(Place::Whole, name, 0));
    helper
}

/// `void (room, character, bytes)`, for two bytes or more.
fn encoder(context: &Context) -> Function {
    let module = context.module;
    let (byte, wide) = (module.integer(8), module.integer(32));
    context.helper("drtopt.encode", module.void(), &[module.pointer(), wide, module.word()], |build, parameters| {
        let (room, character, bytes) = (parameters[0], parameters[1], parameters[2]);
        let shifted =
            |value: Value, bits: Value| build.resize(build.shift_right(value, build.resize(bits, wide)), byte);
        repeat(build, bytes, |index| {
            let bits = shifted(character, build.mul(build.sub(build.sub(bytes, build.word(1)), index), build.word(6)));
            let (leading, following) = (
                build.or(bits, shifted(wide.constant(0xFF00), bytes)),
                build.or(build.and(bits, byte.constant(0x3F)), byte.constant(0x80)),
            );
            build.store(build.select(build.is_zero(index), leading, following), build.offset(room, index));
        });
        build.ret(None);
    })
}

fn rewrite(context: &Context, call: Call, hook: Function) {
    let (slice, character, module) = (call.operand(0), call.operand(1), context.module);
    let reaches = |build: &Builder, first| build.compare(character.ty().constant(first), Compare::AtMost, character);
    only_if(*call, |build| reaches(build, INVALID), |build| _ = build.call(rejecter(context, hook), &[character]));
    let build = Builder::before(*call);
    let bytes = LONGER
        .iter()
        .fold(build.word(1), |bytes, &first| build.add(bytes, build.resize(reaches(&build, first), module.word())));
    let (length, pointer) = load_slice(&build, slice);
    let grown = *build.call(grow(context, hook), &[length, pointer, bytes]);
    let (room, new_length) = (build.offset(grown, length), build.add(length, bytes));
    store_slice(&build, slice, new_length, grown);
    build.store(build.resize(character, module.integer(8)), room);
    call.replace_uses_with(build.pair(new_length, grown));
    only_if(
        *call,
        |build| reaches(build, LONGER[0]),
        |build| _ = build.call(encoder(context), &[room, character, bytes]),
    );
    call.erase();
}

#[derive(Default)]
pub struct CharacterAppends;

impl Transform for CharacterAppends {
    const REWRITES: &[Rewrite] = &[CHARACTER_APPENDS];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::AppendCharacter)));
    type Change<'a> = (Call, Function);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, CHARACTER_APPENDS, "", |call| {
            // A handler must see an append that runs out of memory.
            let is_plain =
                context.runtime.version.has_array_calls() && !call.is_marked(Marker::SlowPath) && !call.is_invoke();
            call.callee().filter(|_| is_plain).map(|hook| (call, hook))
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|(call, hook)| rewrite(context, call, hook));
        Cleanup::None
    }
}
