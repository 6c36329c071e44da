//! `foreach (dchar c; text)`, in any of its forms, calls a loop of its own, into which the body is inlined.
//!
//! # Soundness
//! The loop is the hook's, and the runtime still gets each sequence that may be invalid, so such text fails as before.
//! It has a frame of its own, as the hook had, until `join-loops` finds its caller to be in no recursion.

mod build;

use crate::edit::{Cleanup, Context, replace_hook};
use crate::ir::{Marked, Marker, delegate_function, inline, instruction_count};
use crate::limits::strings::LARGEST_LOOP_BODY;
use crate::runtime::d::text::Transcoding;
use crate::runtime::{Hook, Template, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Place, Type};

const DECODE_LOOP: Rewrite = Rewrite::new("decode-loop", Pass::Simplify);

fn examine(context: &Context, call: Call) -> Option<(Transcoding, Function)> {
    let (module, runtime, form) = (context.module, context.runtime, Transcoding::of(call.target().name())?);
    let signature = Type::function(module.integer(32), &vec![module.pointer(); 2 + usize::from(form.has_index)], false);
    // The name of the decoder has the type of its index in it.
    let has_runtime = runtime.version.has_array_calls()
        && module.pointer_bytes() == 8
        && module.is_little_endian()
        && build::needs(module, form).all(|(name, signature)| runtime.can_declare(name, signature));
    let body = delegate_function(call.operand(1))?;
    (has_runtime && !call.is_marked(Marker::SlowPath) && !body.is_declaration() && body.signature() == signature)
        .then_some((form, body))
}

#[derive(Default)]
pub struct DecodeLoops;

impl Transform for DecodeLoops {
    const REWRITES: &[Rewrite] = &[DECODE_LOOP];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::Decode { .. })));
    type Change<'a> = (Call, (Transcoding, Function));

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let message = "the loop reads ASCII inline, and calls its body directly";
        Plan::for_each(&scope.calls, DECODE_LOOP, message, |call| Some((call, examine(context, call)?)))
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let module = context.module;
        for (call, (form, body)) in changes {
            let signature = Type::function(module.integer(32), &[slice_type(module), module.pointer()], false);
            let function = context.private_function("drtopt.decode_loop", signature, body, |function| {
                let visit = build::whole_loop(context, function, form, call.callee().expect("a hook"), body);
                // The loop has no debug info, so a body that was inlined into it would lose its lines.
                if call.location().is_some() {
                    visit.add_attribute(Place::Whole, "noinline", 0);
                } else if instruction_count(body) <= LARGEST_LOOP_BODY && !body.has_attribute(Place::Whole, "optnone") {
                    // A body inherits `noinline` from its function, and still stays out of that one.
                    inline(visit);
                }
            });
            function.add_attribute(Place::Whole, "noinline", 0);
            function.mark(Marker::DecodeLoop);
            let closure = Builder::before(*call).extract(call.operand(1), 0);
            replace_hook(call, function, &[call.operand(0), closure]);
        }
        Cleanup::None
    }
}
