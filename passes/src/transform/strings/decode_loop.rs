//! `foreach (dchar c; text)` calls a loop of its own, into which LLVM can inline the body.
//!
//! # Soundness
//! The loop is the hook's, and the runtime still decodes all but ASCII, so invalid text fails as before. It has a frame
//! of its own, as the hook had, so its caller's frame does not grow.

use crate::edit::{Cleanup, Context, replace_hook};
use crate::ir::function_behind;
use crate::runtime::d::text::{DECODE_CHARACTER, decode_character_signature, decodes_utf8_forwards};
use crate::runtime::{Hook, Template, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Type, Value};

const DECODE_LOOP: Rewrite = Rewrite::new("decode-loop", Pass::Simplify);

/// The function of a delegate that is made on the spot.
fn function_of(delegate: Value) -> Option<Function> {
    match delegate.opcode() {
        Opcode::InsertValue if delegate.indices() == [1] => function_behind(delegate.operand(1)),
        Opcode::NotAnInstruction if delegate.is_constant() => function_behind(delegate.member(1)?),
        _ => None,
    }
}

fn examine(context: &Context, call: Call) -> Option<Function> {
    let (module, runtime) = (context.module, context.runtime);
    let Template::Decode { variables } = runtime.template(call)? else { return None };
    let signature = Type::function(module.integer(32), &vec![module.pointer(); 1 + usize::from(variables)], false);
    // The name of the decoder has the type of its index in it.
    let has_decoder = runtime.version.has_array_calls()
        && module.pointer_bytes() == 8
        && runtime.can_declare(DECODE_CHARACTER, decode_character_signature(module));
    function_of(call.operand(1)).filter(|body| {
        has_decoder
            && call.callee().is_some_and(decodes_utf8_forwards)
            && !body.is_declaration()
            && body.signature() == signature
    })
}

/// `i32 (text, the body's context)`
fn build_loop(context: &Context, function: Function, body: Function, has_lines: bool) {
    let (module, build) = (context.module, Builder::for_body(function));
    let [text, closure] = function.parameters().collect::<Vec<_>>()[..] else { unreachable!("two parameters") };
    let (word, wide) = (module.word(), module.integer(32));
    let index = build.initialized_variable(build.word(0), "index");
    let (character, step) = (build.variable(wide, "character"), build.variable(word, "step"));
    let cursor = build.variable(word, "cursor");
    let [test, read, decode, visit, advance, stop, done] = [(); 7].map(|()| build.new_basic_block());
    build.jump(test);

    build.move_to_end(test);
    let at = build.load(word, index);
    build.branch(build.compare(at, Compare::Less, build.extract(text, 0)), read, done);

    build.move_to_end(read);
    let first = build.resize(build.load(module.integer(8), build.offset(build.extract(text, 1), at)), wide);
    build.store(first, character);
    build.store(build.word(1), step);
    build.branch_likely(build.compare(first, Compare::Less, wide.constant(0x80)), visit, decode);

    build.move_to_end(decode);
    build.store(at, cursor);
    let decoder = context.declare(DECODE_CHARACTER, decode_character_signature(module));
    build.store(*build.call(decoder, &[text, cursor]), character);
    build.store(build.sub(build.load(word, cursor), at), step);
    build.jump(visit);

    build.move_to_end(visit);
    let arguments =
        if body.parameters().count() == 2 { vec![closure, character] } else { vec![closure, index, character] };
    let result = build.call(body, &arguments);
    // The loop has no debug info, so a body that was inlined into it would lose its lines.
    if has_lines {
        result.add_attribute(Place::Whole, "noinline", 0);
    }
    let result = *result;
    build.branch(build.is_zero(result), advance, stop);

    // The body has the index by reference.
    build.move_to_end(advance);
    build.store(build.add(build.load(word, index), build.load(word, step)), index);
    build.jump(test);

    build.move_to_end(stop);
    build.ret(Some(result));
    build.move_to_end(done);
    build.ret(Some(wide.zero()));
}

#[derive(Default)]
pub struct DecodeLoops;

impl Transform for DecodeLoops {
    const REWRITES: &[Rewrite] = &[DECODE_LOOP];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::Decode { .. })));
    type Change<'a> = (Call, Function);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let message = "the loop reads ASCII inline, and calls its body directly";
        Plan::for_each(&scope.calls, DECODE_LOOP, message, |call| Some((call, examine(context, call)?)))
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let module = context.module;
        for (call, body) in changes {
            let signature = Type::function(module.integer(32), &[slice_type(module), module.pointer()], false);
            let function = context.private_function("drtopt.decode_loop", signature, body, |it| {
                build_loop(context, it, body, call.location().is_some())
            });
            function.add_attribute(Place::Whole, "noinline", 0);
            let closure = Builder::before(*call).extract(call.operand(1), 0);
            replace_hook(call, function, &[call.operand(0), closure]);
        }
        Cleanup::None
    }
}
