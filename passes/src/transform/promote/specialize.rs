//! A function that calls its delegate over and over gets a copy for each small, known function that it is given.

use crate::analysis::escape::{leaf_at, leaves};
use crate::edit::{Cleanup, Context};
use crate::ir::{
    Flow, can_copy, delegate_function, has_visible_body, instruction_count, is_cold, is_open, is_ordinary,
};
use crate::limits::copies::{FOR_DELEGATE, LARGEST_DELEGATE, MOST_FOR_DELEGATES};
use crate::runtime::Hook;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use indexmap::IndexMap;
use llvm::{Call, Function, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

const SPECIALIZE: Rewrite = Rewrite::new("specialize", Pass::Promote);

/// The calls of the delegate in a parameter.
fn calls_of(parameter: Value) -> Vec<Call> {
    let functions = parameter.users().filter(|user| user.opcode() == Opcode::ExtractValue && user.indices() == [1]);
    functions
        .flat_map(|function| function.users().filter_map(Value::as_call).filter(move |call| call.target() == function))
        .collect()
}

/// The parameter that `function` calls often enough for a copy to pay.
fn hot_delegate(context: &Context, function: Function) -> Option<u32> {
    let (module, known) = (context.module, context.analysis().summary(function)?);
    let called: Vec<_> = known.summary.called_leaves().collect();
    if called.is_empty() || instruction_count(function) > FOR_DELEGATE || !is_ordinary(function) || !can_copy(function)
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

/// Whether the target may lead to a caller that hands it to the function.
fn leads_back(context: &Context, function: Function, target: Function) -> bool {
    let mut by_caller = IndexMap::<_, Vec<_>>::new();
    for call in function.call_sites().filter(|call| call.arguments().any(|it| delegate_function(it) == Some(target))) {
        by_caller.entry(call.basic_block().function()).or_default().push(*call);
    }
    by_caller.into_iter().any(|(caller, calls)| context.recursion_of(caller).happens_in(calls))
}

fn copy_for(context: &Context, function: Function, index: u32, target: Function) -> Function {
    let copy = context.copy(function, "for", &[]);
    let parameter = copy.parameters().nth(index as usize).expect("the delegate");
    let is_same = |delegate: Value| {
        // LLVM may have taken the delegate apart and put it together again.
        let part = (delegate.opcode() == Opcode::InsertValue && delegate.indices() == [1]).then(|| delegate.operand(1));
        delegate == parameter
            || part.is_some_and(|part| {
                part.opcode() == Opcode::ExtractValue && part.operand(0) == parameter && part.indices() == [1]
            })
    };
    let recursive: Vec<_> =
        copy.calls().filter(|call| call.callee() == Some(function) && is_same(call.operand(index))).collect();
    recursive.iter().for_each(|call| call.set_target(*copy));
    let calls: Vec<_> = calls_of(parameter).into_iter().filter(|call| call.fits(target)).collect();
    calls.iter().for_each(|call| call.set_target(*target));
    context.copied(function, copy, Cleanup::Registers);
    // The target's variables and saved registers would be there once for each level of a recursion.
    let calls_itself =
        |call: Call| call.callee().is_some_and(|callee| context.analysis().share_group(callee, function));
    if !function.calls().any(calls_itself) && !leads_back(context, function, target) {
        let may_recurse = context.analysis().summary(function).is_none_or(|known| known.summary.calls_outside);
        calls.into_iter().for_each(|call| context.inline_if_small(call, may_recurse));
    }
    copy
}

#[derive(Default)]
pub struct Specialize;

impl Transform for Specialize {
    const REWRITES: &[Rewrite] = &[SPECIALIZE];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = (Call, u32, Function);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let Some(index) = hot_delegate(context, scope.function) else { return Plan::new() };
        // The link would inline a copy that has one caller, even into a recursion.
        if context.is_left_to_link(scope.function) {
            return Plan::new();
        }
        let (calls, mut targets): (Vec<_>, _) = (scope.function.call_sites().collect(), FxHashSet::default());
        Plan::for_each(
            &calls,
            SPECIALIZE,
            "the callee is copied for this delegate, which it then calls directly",
            |call| {
                let is_small =
                    |&target: &Function| has_visible_body(target) && instruction_count(target) <= LARGEST_DELEGATE;
                let (target, caller) =
                    (delegate_function(call.operand(index)).filter(is_small)?, call.basic_block().function());
                let is_worthwhile = caller != scope.function && is_open(caller) && !is_cold(context.analyses, *call);
                if is_worthwhile && targets.len() < MOST_FOR_DELEGATES {
                    targets.insert(target);
                }
                (is_worthwhile && targets.contains(&target)).then_some((call, index, target))
            },
        )
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let mut copies = FxHashMap::default();
        for (call, index, target) in changes {
            call.set_target(**copies.entry(target).or_insert_with(|| copy_for(context, function, index, target)));
            context.changed(call.basic_block().function(), Cleanup::None);
        }
        Cleanup::None
    }
}
