//! `inline-new`: an allocation takes its block from the thread's cursor.

use super::heap::{require_up_to, take_block};
use super::{Heat, define_weakly, heat};
use crate::edit::{Cleanup, Context};
use crate::ir::Detour;
use crate::limits::lowering::MOST_INLINE;
use crate::runtime::Hook;
use crate::runtime::d::collector::{Request, first_cursor};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Place, Value};

const INLINE_NEW: Rewrite = Rewrite::new("inline-new", Pass::Simplify);

fn bump(call: Call, request: Request) {
    let build = Detour::around(call);
    let (length, bytes) = match request.count_argument.map(|at| call.operand(at)) {
        None => (build.word(request.length), build.word(request.unit)),
        Some(count) => {
            require_up_to(&build, count, request.most_bytes() / request.unit);
            (count, build.mul(count, build.word(request.unit)))
        }
    };
    let (block, _) = take_block(&build, build.word(first_cursor(request.attributes)), bytes, request.is_array());
    if let Some(byte) = request.fill {
        build.memset(block, byte, bytes);
    }
    build.answer(Some(if call.ty().is_pointer() { block } else { build.pair(length, block) }));
}

/// A function that takes the hook's place for all calls with this request.
fn stub(context: &Context, hook: Function, request: Request, result: llvm::Type) -> Function {
    let types: Vec<_> = hook.parameters().map(Value::ty).collect();
    let stub =
        context.helper(&format!("drtopt.{}.{}", hook.name(), request.name()), result, &types, |build, parameters| {
            let call = build.call(hook, parameters);
            build.ret(Some(*call));
            bump(call, request);
        });
    stub.add_attribute(Place::Whole, "noinline", 0);
    stub
}

#[derive(Default)]
pub struct InlineNew {
    has_definitions: bool,
}

pub struct Bump {
    call: Call,
    request: Request,
    is_inline: bool,
}

impl Transform for InlineNew {
    const REWRITES: &[Rewrite] = &[INLINE_NEW];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Allocator(..)));
    type Change<'a> = Bump;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Bump> {
        let site = |&call: &Call| {
            let request = Request::of(context.module, &context.runtime.allocation(call)?.ok()?)?;
            Some((call, request, heat(context, call))).filter(|site| site.2 != Heat::Rare)
        };
        let sites: Vec<_> = scope.calls.iter().filter_map(site).collect();
        let mut plan = Plan::new();
        for &(call, request, heat) in &sites {
            let is_inline = heat == Heat::InLoop || (sites.len() <= MOST_INLINE && request.count_argument.is_none());
            let message = if is_inline {
                "the block comes from the thread's cursor, inline"
            } else {
                "the block comes from the thread's cursor, in a stub that the module shares"
            };
            plan.propose(INLINE_NEW, *call, message, Bump { call, request, is_inline });
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Bump>) -> Cleanup {
        define_weakly(context, &mut self.has_definitions);
        for Bump { call, request, is_inline } in changes {
            if is_inline {
                bump(call, request);
            } else {
                call.set_target(*stub(context, call.callee().expect("a hook"), request, call.ty()));
            }
        }
        Cleanup::None
    }
}
