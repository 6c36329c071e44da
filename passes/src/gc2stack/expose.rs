//! Rewrites that show the analysis more: direct calls, and allocations that hide inside other hooks.

use super::Promoter;
use crate::context::Cleanup;
use crate::escape::{Graph, Mode, Op, Origin, function_behind};
use crate::ir::{inline, is_lifetime_marker};
use crate::rewrite::Rewrite;
use crate::runtime::{Primitive, Template};
use llvm::{Builder, Call, Function, Opcode, Value};

impl Promoter<'_> {
    /// Inlines a call that we have made direct, as LLVM's inliner would have.
    pub fn inline_if_small(&self, call: Call) {
        let (context, caller) = (self.context, call.block().function());
        let fits = call.callee().is_some_and(|callee| callee != caller && self.budget.spent(callee) == 0);
        context.analyses.invalidate(caller);
        if fits && context.analyses.would_inline(call) && inline(call) {
            context.changed(caller, Cleanup::Full);
        }
    }

    /// Setting the length of a null slice only allocates, which shows once the hook is inlined.
    pub fn inline_first_resizes(&self, function: Function) {
        let (context, runtime) = (self.context, &self.context.runtime);
        let is_first =
            |call: &Call| matches!(runtime.primitive(*call), Some(Primitive::Resize(_))) && call.operand(1).is_zero();
        let firsts: Vec<_> = function.calls().filter(is_first).filter(|_| context.allows(Rewrite::Sized)).collect();
        if firsts.is_empty() {
            return;
        }
        let is_hook =
            |call: &Call| matches!(runtime.template(*call), Some(Template::SetLength | Template::SetLengthWorker));
        let others: Vec<_> = function.calls().filter(is_hook).collect();
        let mut layer = firsts;
        // Our primitive, the hook, and its worker.
        for _ in 0..3 {
            layer.retain(|call| call.callee().is_some_and(|callee| !callee.is_declaration()));
            layer.into_iter().for_each(|call| _ = inline(call));
            layer = function.calls().filter(is_hook).filter(|call| !others.contains(call)).collect();
        }
        context.changed(function, Cleanup::Full);
    }

    /// Before druntime 2.111, `new S` asks for a block's description and reads only its address.
    pub fn drop_unread_block_info(&self, function: Function) {
        let (context, pointer) = (self.context, self.context.module.pointer());
        let calls: Vec<_> =
            function.calls().filter(|&call| context.runtime.template(call) == Some(Template::QueryingMalloc)).collect();
        for call in calls.into_iter().filter(|_| context.allows(Rewrite::Fixed)) {
            let (info, arguments): (_, Vec<_>) = (call.operand(0), call.arguments().skip(1).collect());
            let reads_address = |user: Value| {
                user == *call || is_lifetime_marker(user) || (user.opcode() == Opcode::Load && user.ty() == pointer)
            };
            if info.opcode() == Opcode::Alloca
                && info.users().all(reads_address)
                && let Some(malloc) = context.runtime.declare(
                    "gc_malloc",
                    pointer,
                    &arguments.iter().map(|it| it.ty()).collect::<Vec<_>>(),
                )
            {
                let block = call.replace_by_call(malloc, &arguments);
                Builder::after(block).store(*block, info);
                context.changed(function, Cleanup::Registers);
            }
        }
    }

    /// Returns whether the function changed.
    pub fn devirtualize(&mut self, graph: &Graph) -> bool {
        let (context, function) = (self.context, graph.function);
        let is_template = |node| matches!(graph.node(node).origin, Origin::Constant(it) if function_behind(it).is_some() && !it.is_exact());
        let own_targets = graph.steps.iter().filter_map(|step| match &step.op {
            Op::Indirect(call) if call.results.is_some() => Some(graph.targets(call.target)),
            _ => None,
        });
        let may_hope =
            context.allows(Rewrite::Devirtualize) && own_targets.flat_map(|targets| targets.nodes()).any(is_template);
        let hopeful = may_hope.then(|| self.analysis.graph(function, Mode::Hopeful)).flatten();
        let graph = hopeful.as_ref().unwrap_or(graph);
        let mut calls: Vec<_> = graph.certain_calls().collect();
        calls.retain(|(call, _)| {
            context.announce(Rewrite::Devirtualize, **call, "an indirect call has only one target, and is now direct")
        });
        if calls.is_empty() {
            return false;
        }
        self.rely_on(graph.summarized.iter().map(|entry| entry.1).chain(graph.resolved.iter().copied()));
        calls.iter().for_each(|&(call, target)| call.set_target(*target));
        context.changed(function, Cleanup::Registers);
        calls.into_iter().for_each(|(call, _)| self.inline_if_small(call));
        true
    }
}
