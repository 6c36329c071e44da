//! A function that calls its delegate over and over gets a copy for each small, known function that it is given.

use super::Promoter;
use crate::context::{Cleanup, is_ordinary};
use crate::escape::{has_visible_body, leaf_at, leaves};
use crate::ir::{Flow, can_copy, instruction_count};
use crate::rewrite::Rewrite;
use llvm::{Call, Function, Opcode, Value};
use rustc_hash::FxHashMap;

/// In instructions.
const LARGEST_COPY: usize = 150;
const LARGEST_TARGET: usize = 60;

/// The function of a delegate, if it is a constant.
fn known_function(delegate: Value) -> Option<Function> {
    let mut layers =
        std::iter::successors(Some(delegate), |it| (it.opcode() == Opcode::InsertValue).then(|| it.operand(0)));
    let last_word = layers.by_ref().take(4).find(|it| it.opcode() != Opcode::InsertValue || it.indices()[0] == 1)?;
    if last_word.opcode() == Opcode::InsertValue { last_word.operand(1) } else { last_word.member(1)? }.as_function()
}

/// The calls of the delegate in a parameter.
fn calls_of(parameter: Value) -> Vec<Call> {
    let functions = parameter.users().filter(|user| user.opcode() == Opcode::ExtractValue && user.indices() == [1]);
    functions
        .flat_map(|function| function.users().filter_map(Value::as_call).filter(move |call| call.target() == function))
        .collect()
}

impl Promoter<'_> {
    /// The parameter that `function` calls often enough for a copy to pay.
    fn hot_delegate(&self, function: Function) -> Option<u32> {
        let (module, summary) = (self.context.module, self.analysis.summary(function)?);
        let called: Vec<_> = summary.called_leaves().collect();
        if called.is_empty()
            || instruction_count(function) > LARGEST_COPY
            || !is_ordinary(function)
            || !can_copy(function)
        {
            return None;
        }
        let (flow, recurses) = (Flow::of(function), function.calls().any(|call| call.callee() == Some(function)));
        let mut first_leaf = 0;
        let hot = function.parameters().position(|parameter| {
            let leaf = (parameter.ty().member_count() == 2)
                .then(|| leaf_at(module, parameter.ty(), &[1]))
                .flatten()
                .map(|leaf| first_leaf + leaf);
            first_leaf += leaves(module, parameter.ty()).len() as u32;
            leaf.is_some_and(|leaf| called.contains(&leaf))
                && calls_of(parameter).iter().any(|call| recurses || flow.repeats(**call))
        });
        hot.map(|index| index as u32)
    }

    pub fn specialize(&mut self, function: Function) {
        let context = self.context;
        let Some(index) = context.allows(Rewrite::Specialize).then(|| self.hot_delegate(function)).flatten() else {
            return;
        };
        let mut copies = FxHashMap::default();
        for call in function.call_sites().collect::<Vec<_>>() {
            let is_small = |&target: &Function| has_visible_body(target) && instruction_count(target) <= LARGEST_TARGET;
            let caller = call.block().function();
            if let Some(target) = known_function(call.operand(index)).filter(is_small)
                && caller != function
                && crate::context::is_open(caller)
                && !self.is_cold(*call)
                && context.announce(
                    Rewrite::Specialize,
                    *call,
                    "the callee is copied for this delegate, which it then calls directly",
                )
            {
                call.set_target(**copies.entry(target).or_insert_with(|| self.copy_for(function, index, target)));
                context.changed(caller, Cleanup::None);
            }
        }
    }

    fn copy_for(&self, function: Function, index: u32, target: Function) -> Function {
        let copy = function.copy(&format!("{}.for", function.name()), &[]);
        let parameter = copy.parameters().nth(index as usize).expect("the delegate");
        let is_same = |delegate: Value| {
            // LLVM may have taken the delegate apart and put it together again.
            let part =
                (delegate.opcode() == Opcode::InsertValue && delegate.indices() == [1]).then(|| delegate.operand(1));
            delegate == parameter
                || part.is_some_and(|part| {
                    part.opcode() == Opcode::ExtractValue && part.operand(0) == parameter && part.indices() == [1]
                })
        };
        let recursive: Vec<_> =
            copy.calls().filter(|call| call.callee() == Some(function) && is_same(call.operand(index))).collect();
        recursive.into_iter().for_each(|call| call.set_target(*copy));
        let calls: Vec<_> = calls_of(parameter).into_iter().filter(|call| call.fits(target)).collect();
        calls.iter().for_each(|call| call.set_target(*target));
        self.context.copied(function, copy, Cleanup::Registers);
        calls.into_iter().for_each(|call| self.inline_if_small(call));
        copy
    }
}
