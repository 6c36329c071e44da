//! The order of analysis: a function comes after those that it may call, as far as cycles allow.

use super::{function_behind, may_lead_to_function};
use crate::ir::components;
use crate::runtime::classes::Hierarchy;
use indexmap::IndexSet;
use llvm::{Function, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Functions that may call one another.
pub struct Group {
    pub members: Vec<Function>,
    /// For each member, the members that refer to it.
    pub dependents: Vec<Vec<usize>>,
}

/// What a function or a constant refers to: functions, and constants such as vtables that lead to them.
fn references(hierarchy: &Hierarchy, global: Value, found: &mut impl FnMut(Value)) {
    let mut pending: Vec<Value> = match global.as_function() {
        Some(function) => {
            let named = function.instructions().flat_map(Value::operands).filter(|operand| operand.is_constant());
            let virtual_targets = function.calls().filter_map(|call| hierarchy.targets(call));
            named.chain(virtual_targets.flat_map(|all| all.to_vec()).map(|target| *target)).collect()
        }
        None => global.initializer().into_iter().collect(),
    };
    while let Some(constant) = pending.pop() {
        match function_behind(constant) {
            Some(function) => found(*function),
            None if may_lead_to_function(constant) => found(constant),
            None if constant.is_global_variable() || constant.aliasee().is_some() => {}
            None => pending.extend(constant.operands()),
        }
    }
}

/// The groups of the functions that `roots` lead to through those that are `visible`, callees first.
pub fn bottom_up(
    hierarchy: &Hierarchy,
    roots: impl Iterator<Item = Function>,
    visible: impl Fn(Function) -> bool,
) -> Vec<Group> {
    let mut globals: IndexSet<Value, FxBuildHasher> = roots.map(|root| *root).collect();
    let mut referred: Vec<Vec<usize>> = Vec::new();
    while let Some(&global) = globals.get_index(referred.len()) {
        let mut targets = Vec::new();
        references(hierarchy, global, &mut |target| {
            if globals.contains(&target) || target.as_function().is_none_or(&visible) {
                targets.push(globals.insert_full(target).0);
            }
        });
        targets.sort_unstable();
        targets.dedup();
        referred.push(targets);
    }
    let edges = referred.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
    let group = |mut component: Vec<usize>| {
        // Later discoveries tend to be callees.
        component.sort_unstable_by(|a, b| b.cmp(a));
        let functions: Vec<_> =
            component.iter().filter_map(|&index| Some((index, globals[index].as_function()?))).collect();
        let numbers: FxHashMap<_, _> = functions.iter().map(|entry| entry.0).zip(0..).collect();
        let mut dependents = vec![Vec::new(); functions.len()];
        for (number, (index, _)) in functions.iter().enumerate() {
            referred[*index]
                .iter()
                .filter_map(|target| numbers.get(target))
                .for_each(|&target: &usize| dependents[target].push(number));
        }
        Group { members: functions.into_iter().map(|entry| entry.1).collect(), dependents }
    };
    components(globals.len(), edges).into_iter().map(group).filter(|group| !group.members.is_empty()).collect()
}
