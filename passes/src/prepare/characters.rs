//! `char[] ~= dchar` becomes an ordinary append of one to four bytes. The hook still rejects what is no character.

use super::appends::{load_slice, store_slice};
use super::{calls_of_template, primitive};
use crate::context::{Cleanup, Context};
use crate::ir::{only_if, repeat};
use crate::runtime::{Plain, Primitive, Template, is_settled, settle, slice_type, templates};
use llvm::{Builder, Call, Compare, Function, Place, Value};

/// The first character that takes two, three and four bytes in UTF-8, and the first that is none.
const LONGER: [u64; 3] = [0x80, 0x800, 0x1_0000];
const INVALID: u64 = 0x11_0000;

/// Makes room by appending a character of the right length.
fn grow(context: &Context, hook: Function) -> Option<Function> {
    primitive(context, Primitive::Grow(Plain { size: 1, scanned: false }), hook, |build, parameters| {
        let (slice, character) = (build.variable(slice_type(build.module), "slice"), build.module.integer(32));
        build.store(build.pair(parameters[0], parameters[1]), slice);
        let filler = LONGER.iter().zip(2..).fold(character.zero(), |shorter, (&first, bytes)| {
            build.select(
                build.compare(parameters[2], Compare::Equal, build.word(bytes)),
                character.constant(first),
                shorter,
            )
        });
        build.ret(Some(build.extract(*settled(build.call(hook, &[slice, filler])), 1)));
    })
}

fn settled(call: Call) -> Call {
    settle(call);
    call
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

fn lower_one(context: &Context, call: Call, hook: Function, grow: Function) {
    let (slice, character, module) = (call.operand(0), call.operand(1), context.module);
    let reaches = |build: &Builder, first| build.compare(character.ty().constant(first), Compare::AtMost, character);
    only_if(
        *call,
        |build| reaches(build, INVALID),
        |build| {
            let scratch = build.variable(call.ty(), "slice");
            build.store(call.ty().zero(), scratch);
            settled(build.call(hook, &[scratch, character])).add_attribute(Place::Whole, "cold", 0);
        },
    );
    let build = Builder::before(*call);
    let bytes = LONGER
        .iter()
        .fold(build.word(1), |bytes, &first| build.add(bytes, build.resize(reaches(&build, first), module.word())));
    let (length, pointer) = load_slice(&build, slice);
    let grown = *build.call(grow, &[length, pointer, bytes]);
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

pub fn lower(context: &Context) {
    let mut calls = calls_of_template(context, Template::AppendCharacter);
    if !calls.is_empty() && !templates::has_array_calls(context.module) {
        calls.clear();
    }
    // A handler must see an append that runs out of memory.
    for call in calls.into_iter().filter(|&call| !is_settled(call) && !call.is_invoke()) {
        if let Some((hook, grow)) = call.callee().and_then(|hook| Some((hook, grow(context, hook)?))) {
            let function = call.block().function();
            lower_one(context, call, hook, grow);
            context.changed(function, Cleanup::None);
        }
    }
}
