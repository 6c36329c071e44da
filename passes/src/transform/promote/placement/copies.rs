//! Private copies of functions that take memory from their caller for their [outputs](super::outputs).
//!
//! # Soundness
//! A copy never hands out the same bytes twice: a single slot goes to a site that runs at most once, and an arena only grows.

use super::outputs::{Form, Kind, Outputs};
use crate::edit::appender::attach;
use crate::edit::slots::{place_if_fitting, place_in_arena};
use crate::edit::{Cleanup, Context};
use crate::ir::Arena;
use llvm::{Call, Function, Place, Value};
use rustc_hash::FxHashMap;

struct Copier<'a, 'b> {
    context: &'a Context<'b>,
    outputs: &'a mut Outputs,
    form: Form,
    /// The kind of output that the form is for, and the other.
    kinds: (Kind, Kind),
    /// The calls in new copies that pass the memory on.
    pending: Vec<(Call, Value)>,
}

/// Replaces `call` by one of a copy that takes `memory`, and returns that.
pub fn redirect(context: &Context, outputs: &mut Outputs, call: Call, form: Form, memory: Value) -> Call {
    let kinds = if form == Form::AppenderArena {
        (Kind::AppenderBuffers, Kind::Blocks)
    } else {
        (Kind::Blocks, Kind::AppenderBuffers)
    };
    let mut copier = Copier { context, outputs, form, kinds, pending: Vec::new() };
    let redirected = copier.redirect(call, memory);
    while let Some((call, memory)) = copier.pending.pop() {
        let caller = call.basic_block().function();
        let replacement = copier.redirect(call, memory);
        let others = copier.outputs.known.get_mut(&(caller, kinds.1)).into_iter().flat_map(|output| &mut output.calls);
        others.filter(|other| **other == call).for_each(|other| *other = replacement);
    }
    redirected
}

impl Copier<'_, '_> {
    fn redirect(&mut self, call: Call, memory: Value) -> Call {
        let (caller, callee) = (call.basic_block().function(), call.callee().expect("a direct call"));
        let copy = self.outputs.copies.get(&(callee, self.form)).copied().unwrap_or_else(|| self.copy(callee));
        let call = call.extend(copy, &[memory]);
        call.remove_attribute(Place::Result, "noalias");
        call.remove_attribute(Place::Whole, "memory");
        self.context.changed(caller, Cleanup::None);
        call
    }

    fn copy(&mut self, original: Function) -> Function {
        let (context, known, (kind, other)) = (self.context, &mut self.outputs.known, self.kinds);
        let suffix = if self.form == Form::Slot { "slot" } else { "arena" };
        let copy = context.copy(original, suffix, &[context.module.pointer()]);
        // Its result is no longer memory that nothing else points to.
        copy.remove_attribute(Place::Result, "noalias");
        ["memory", "allockind", "allocsize"].into_iter().for_each(|name| copy.remove_attribute(Place::Whole, name));
        self.outputs.copies.insert((original, self.form), copy);
        let memory = copy.parameters().last().expect("the added parameter");
        let twins: FxHashMap<_, _> = original.calls().zip(copy.calls()).collect();
        if let Some(mut output) = known.get(&(original, other)).cloned() {
            output.calls.iter_mut().for_each(|call| *call = twins[call]);
            known.insert((copy, other), output);
        }
        for call in known[&(original, kind)].calls.iter().map(|call| twins[call]) {
            match context.runtime.allocation(call) {
                Some(Ok(allocation)) if self.form == Form::Slot => {
                    _ = place_if_fitting(&allocation, u64::MAX, |_| memory)
                }
                Some(Ok(allocation)) => place_in_arena(&allocation, Arena(memory)),
                _ if context.runtime.offers_arena(call) => attach(call, memory),
                _ if call.callee().is_some_and(|callee| known.contains_key(&(callee, kind))) => {
                    self.pending.push((call, memory))
                }
                _ => {}
            }
        }
        context.copied(original, copy, Cleanup::Registers);
        copy
    }
}
