//! Shows the analysis the allocations that hide inside other hooks.

use crate::analysis::arrays;
use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker, has_visible_body, inline, is_cold, is_lifetime_marker};
use crate::runtime::d::arrays::Growth;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::{Hook, Primitive, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Opcode, Value};
use rustc_hash::FxHashSet;

const FIRST_RESIZE: Rewrite = Rewrite::new("first-resize", Pass::Either);
const BLOCK_INFO: Rewrite = Rewrite::new("block-info", Pass::Either).adding_no_code();
const ARRAY_ORIGINS: Rewrite = Rewrite::new("array-origins", Pass::Either);

/// Setting the length of a null slice only allocates, which shows once the hook is inlined.
#[derive(Default)]
pub struct FirstResize;

impl Transform for FirstResize {
    const REWRITES: &[Rewrite] = &[FIRST_RESIZE];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Primitive(Primitive::Resize(_))));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, _: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, FIRST_RESIZE, "", |call| call.operand(1).is_zero().then_some(call))
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let is_hook = |call: &Call| {
            matches!(context.runtime.template(*call), Some(Template::SetLength | Template::SetLengthWorker))
        };
        let others: FxHashSet<_> = function.calls().filter(is_hook).collect();
        let mut layer = changes;
        // Our primitive, the hook, and its worker.
        for _ in 0..3 {
            layer.retain(|call| call.callee().is_some_and(|callee| !callee.is_declaration()));
            layer.into_iter().for_each(|call| _ = inline(call));
            layer = function.calls().filter(is_hook).filter(|call| !others.contains(call)).collect();
        }
        Cleanup::Full
    }
}

/// Before druntime 2.111, `new S` asks for a block's description and reads only its address.
#[derive(Default)]
pub struct BlockInfo;

impl Transform for BlockInfo {
    const REWRITES: &[Rewrite] = &[BLOCK_INFO];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::QueryingMalloc)));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, BLOCK_INFO, "", |call| {
            let info = call.operand(0);
            let reads_address = |user: Value| {
                user == *call || is_lifetime_marker(user) || (user.opcode() == Opcode::Load && user.ty().is_pointer())
            };
            (info.opcode() == Opcode::Alloca
                && info.users().all(reads_address)
                && context.runtime.can_call(&[GcCall::Malloc]))
            .then_some(call)
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for call in changes {
            let (info, arguments): (_, Vec<_>) = (call.operand(0), call.arguments().skip(1).collect());
            let block = call.replace_by_call(context.gc_call(GcCall::Malloc), &arguments);
            Builder::after(block).store(*block, info);
        }
        Cleanup::Registers
    }
}

/// Inlines a `~` or a `.dup` whose result is appended to.
#[derive(Default)]
pub struct ArrayOrigins;

impl Transform for ArrayOrigins {
    const REWRITES: &[Rewrite] = &[ARRAY_ORIGINS];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Primitive(_)));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let runtime = context.runtime;
        let allocates = |&call: &Call| {
            matches!(runtime.template(call), Some(Template::Concatenate | Template::Duplicate | Template::Allocating))
                && call.callee().is_some_and(|callee| {
                    has_visible_body(callee) && context.program().stack.borrow().spent(callee) == 0
                })
                && !is_cold(context.analyses, *call)
        };
        let open = scope.calls.iter().filter(|call| !call.is_marked(Marker::SlowPath));
        let arrays =
            arrays::group(runtime, &open.filter_map(|&call| Growth::of_any_kind(runtime, call)).collect::<Vec<_>>());
        let origins: Vec<_> = arrays
            .into_iter()
            .filter(|array| array.origins.iter().all(allocates))
            .flat_map(|array| array.origins)
            .collect();
        Plan::for_each(&origins, ARRAY_ORIGINS, "", Some)
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|origin| _ = inline(origin));
        Cleanup::Registers
    }
}
