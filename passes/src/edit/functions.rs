//! Adds functions to the module: declarations, helpers, primitives, copies and outlined regions.

use super::{Cleanup, Context};
use crate::ir::{Marked, Marker, Region, inline, is_in_loop, outline, uses_of, variables};
use crate::runtime::d::blocks::GcCall;
use crate::runtime::d::names::copy_name;
use crate::runtime::{Primitive, primitives};
use llvm::{Builder, Call, Function, Place, Type, Value};

/// Calls a function of ours that unwinds only where the hook did.
pub fn replace_hook(call: Call, function: Function, arguments: &[Value]) -> Call {
    let cannot_unwind = call.has_attribute(Place::Whole, "nounwind");
    let call = call.replace_by_call(function, arguments);
    if cannot_unwind {
        call.add_attribute(Place::Whole, "nounwind", 0);
    }
    call
}

fn give_target_of(model: Function, function: Function) {
    function.add_attribute(Place::Whole, "uwtable", 2);
    for key in ["target-cpu", "target-features", "frame-pointer"] {
        model.note(key).into_iter().for_each(|value| function.set_note(key, &value));
    }
}

impl Context<'_> {
    /// A function of the runtime, for which the plan has asked `Runtime::can_declare`.
    pub fn declare(&self, name: &str, signature: Type) -> Function {
        let is_new = self.module.function(name).is_none();
        let function = self.module.declare(name, signature).expect("a name that is free for the runtime's function");
        if is_new {
            self.runtime.refresh();
        }
        function
    }

    pub fn gc_call(&self, call: GcCall) -> Function {
        self.declare(call.name(), call.signature(self.module))
    }

    /// A small function of our own, made on first use. One from an earlier run is not reused, since LLVM may have
    /// specialised it.
    pub fn helper(
        &self,
        name: &str,
        result: Type,
        parameters: &[Type],
        body: impl FnOnce(&Builder, &[Value]),
    ) -> Function {
        if let Some(&known) = self.helpers.borrow().get(name) {
            return known;
        }
        let function = self.module.add_function(name, Type::function(result, parameters, false));
        body(&Builder::for_body(function), &function.parameters().collect::<Vec<_>>());
        function.make_internal();
        function.add_attribute(Place::Whole, "uwtable", 2);
        self.helpers.borrow_mut().insert(name.into(), function);
        self.runtime.learn(function);
        self.changed(function, Cleanup::None);
        function
    }

    /// A new function for one purpose, for the same target as `model`.
    pub fn private_function(
        &self,
        name: &str,
        signature: Type,
        model: Function,
        define: impl FnOnce(Function),
    ) -> Function {
        let function = self.module.add_function(name, signature);
        give_target_of(model, function);
        define(function);
        function.make_internal();
        self.changed(function, Cleanup::None);
        function
    }

    /// A function of ours that any module may have, for the same target as `hook`. It is made on first use.
    pub fn stand_in(&self, name: &str, signature: Type, hook: Function, define: impl FnOnce(Function)) -> Function {
        let known = self.module.function(name).filter(|function| function.signature() == signature);
        let function = known.unwrap_or_else(|| self.module.add_function(name, signature));
        if function.is_declaration() {
            give_target_of(hook, function);
            define(function);
            // Not internal: ThinLTO would refuse to import its callers.
            function.make_link_once();
            self.runtime.learn(function);
            self.changed(function, Cleanup::None);
        }
        function
    }

    pub fn primitive(&self, kind: Primitive, hook: Function, body: impl FnOnce(&Builder, &[Value])) -> Function {
        self.stand_in(&kind.symbol(hook), kind.signature(self.module), hook, |function| {
            body(&Builder::for_body(function), &function.parameters().collect::<Vec<_>>());
            function.add_attribute(Place::Whole, "noinline", 0);
            function.set_note(primitives::ATTRIBUTE, &kind.description());
            self.module.keep(&[function]);
        })
    }

    /// A private copy that takes `extra` after the original's parameters. Call [`Context::copied`] once it is finished.
    pub fn copy(&self, original: Function, suffix: &str, extra: &[Type]) -> Function {
        let copy = original.copy(&copy_name(self.module, original.name(), suffix), extra);
        copy.mark(Marker::Variant);
        copy
    }

    pub fn is_owned_by(&self, variable: Value, region: &Region) -> bool {
        region.owns(variable, |call, index, path| self.analysis().borrows(call, index, path))
    }

    fn take_variables(&self, region: &Region) -> Vec<Value> {
        let owned: Vec<_> = region.variables().iter().copied().filter(|&it| self.is_owned_by(it, region)).collect();
        let users = owned.iter().flat_map(|&variable| uses_of(variable));
        self.rely_on_summaries(users.filter_map(|visit| visit.user.as_call()?.callee()));
        owned
    }

    /// Gives each of some disjoint regions of a function a frame of its own.
    pub fn outline(&self, function: Function, regions: &[Region]) {
        let owned: Vec<_> = regions.iter().flat_map(|region| self.take_variables(region)).collect();
        let isolated: Vec<_> = regions.iter().map(Region::isolate).collect();
        for part in isolated.iter().filter_map(|isolated| outline(isolated, &owned)) {
            part.set_name(&copy_name(self.module, function.name(), "part"));
            part.mark(Marker::Variant);
            self.program().stack.borrow_mut().add_part(part, function);
            self.program().garbage.borrow_mut().add_part(self.runtime, part, function);
            self.copied(function, part, Cleanup::Registers);
            self.tidy(part);
            self.parts.borrow_mut().push(part);
        }
    }

    /// Inlines a call that we have made direct, as LLVM's inliner would have. A frame that may recurse takes in no
    /// variables and no loop, which would need registers that it has to save.
    pub fn inline_if_small(&self, call: Call, may_recurse: bool) {
        let caller = call.basic_block().function();
        let has_slots = |callee| self.program().stack.borrow().spent(callee) > 0;
        let has_loop = |callee: Function| callee.basic_blocks().any(|bb| is_in_loop(self.analyses, bb.terminator()));
        let fits = |callee: Function| {
            callee != caller
                && !callee.is_declaration()
                && !has_slots(callee)
                && (!may_recurse || (variables(callee).next().is_none() && !has_loop(callee)))
        };
        self.analyses.invalidate(caller);
        if call.callee().is_some_and(fits) && self.analyses.would_inline(call) && inline(call) {
            self.changed(caller, Cleanup::Full);
        }
    }
}
