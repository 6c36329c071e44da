//! The one call graph. A function leads to all that it names, since code that is out of sight may call back what it is given.

use super::vtables::Vtables;
use crate::ir::{components, function_behind, is_address_taken};
use crate::runtime::d::names::is_main;
use indexmap::IndexSet;
use llvm::{Call, Function, Linkage, TypeKind, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A strongly connected component: functions that may call one another. One of only vtables has no members.
pub struct Group {
    pub members: Vec<Function>,
    /// For each member, the members that refer to it.
    pub dependents: Vec<Vec<usize>>,
    /// The other groups that it refers to, which all come earlier.
    pub callees: Vec<usize>,
}

impl Group {
    pub fn of_one(function: Function) -> Group {
        Group { members: vec![function], dependents: vec![Vec::new()], callees: Vec::new() }
    }
}

pub struct CallGraph {
    /// Callees come before their callers.
    pub groups: Vec<Group>,
    numbers: FxHashMap<Function, usize>,
}

/// Whether the global is a function, or a constant such as a vtable that may hold one.
pub fn may_lead_to_function(global: Value) -> bool {
    let is_table = |whole: Value| match whole.ty().kind() {
        TypeKind::Array => whole.member(0).is_some_and(|first| first.ty().is_pointer()),
        kind => kind == TypeKind::Struct,
    };
    function_behind(global).is_some() || (global.is_constant_global() && global.initializer().is_some_and(is_table))
}

/// What a function or a constant refers to: functions, and constants that lead to them.
fn references(vtables: &Vtables, global: Value, found: &mut impl FnMut(Value)) {
    let mut pending: Vec<Value> = Vec::new();
    match global.as_function() {
        Some(function) => {
            for at in function.instructions() {
                pending.extend(at.operands().filter(|operand| operand.is_constant() && operand.as_integer().is_none()));
                let targets = at.as_call().and_then(|call| vtables.targets(&vtables.closed_set(call)?));
                pending.extend(targets.iter().flat_map(|all| all.iter()).map(|target| **target));
            }
        }
        None => pending.extend(global.initializer()),
    }
    while let Some(constant) = pending.pop() {
        match function_behind(constant) {
            Some(function) => found(*function),
            None if may_lead_to_function(constant) => found(constant),
            None if constant.is_global_variable() || constant.aliasee().is_some() => {}
            None => pending.extend(constant.operands()),
        }
    }
}

impl CallGraph {
    /// The graph of the functions that `roots` lead to through those that are `visible`.
    pub fn of(
        vtables: &Vtables,
        roots: impl Iterator<Item = Function>,
        visible: impl Fn(Function) -> bool,
    ) -> CallGraph {
        let mut globals: IndexSet<Value, FxBuildHasher> = roots.map(|root| *root).collect();
        let mut referred: Vec<Vec<usize>> = Vec::new();
        while let Some(&global) = globals.get_index(referred.len()) {
            let mut targets = Vec::new();
            references(vtables, global, &mut |target| {
                if globals.contains(&target) || target.as_function().is_none_or(&visible) {
                    targets.push(globals.insert_full(target).0);
                }
            });
            targets.sort_unstable();
            targets.dedup();
            referred.push(targets);
        }
        let edges = referred.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
        let mut graph = CallGraph { groups: Vec::new(), numbers: FxHashMap::default() };
        let mut group_of = vec![0; globals.len()];
        for mut component in components(globals.len(), edges) {
            let number = graph.groups.len();
            component.iter().for_each(|&index| group_of[index] = number);
            // Later discoveries tend to be callees.
            component.sort_unstable_by(|a, b| b.cmp(a));
            let functions: Vec<_> =
                component.iter().filter_map(|&index| Some((index, globals[index].as_function()?))).collect();
            let positions: FxHashMap<_, usize> = functions.iter().map(|entry| entry.0).zip(0..).collect();
            let mut dependents = vec![Vec::new(); functions.len()];
            for (position, (index, _)) in functions.iter().enumerate() {
                referred[*index]
                    .iter()
                    .filter_map(|target| positions.get(target))
                    .for_each(|&target| dependents[target].push(position));
            }
            let targets = component.iter().flat_map(|&index| &referred[index]);
            let callees = targets.map(|&target| group_of[target]).filter(|&callee| callee != number).collect();
            graph.numbers.extend(functions.iter().map(|entry| (entry.1, number)));
            graph.groups.push(Group {
                members: functions.into_iter().map(|entry| entry.1).collect(),
                dependents,
                callees,
            });
        }
        graph
    }

    pub fn functions(&self) -> impl Iterator<Item = Function> {
        self.groups.iter().flat_map(|group| &group.members).copied()
    }

    pub fn number_of(&self, function: Function) -> Option<usize> {
        self.numbers.get(&function).copied()
    }

    /// For each group, whether code that is out of sight, or an indirect call, can get there.
    pub fn exposed(&self) -> Vec<bool> {
        let is_entry = |function: &Function| {
            !is_main(function.name())
                && (function.linkage() != Linkage::Local
                    || is_address_taken(*function)
                    || function.users().any(|it| it.aliasee().is_some()))
        };
        self.reached_from(self.functions().filter(is_entry))
    }

    /// The functions that are in a cycle, or in one that an indirect call may close. It needs no summaries.
    pub fn possibly_recursive(&self) -> impl Iterator<Item = Function> {
        let is_indirect = |call: Call| !call.target().is_constant() && !call.is_assembly();
        let calls_any = self.leading_to(self.functions().filter(|function| function.calls().any(is_indirect)));
        let is_closable = self.exposed().into_iter().zip(calls_any).map(|(is_exposed, calls)| is_exposed && calls);
        let groups = self.groups.iter().zip(is_closable);
        groups
            .filter(|(group, is_closable)| *is_closable || group.dependents.iter().any(|callers| !callers.is_empty()))
            .flat_map(|(group, _)| group.members.iter().copied())
    }

    /// For each group, whether one of `roots` leads to it.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = Function>) -> Vec<bool> {
        let mut reached = vec![false; self.groups.len()];
        roots.into_iter().filter_map(|root| self.number_of(root)).for_each(|number| reached[number] = true);
        for (number, group) in self.groups.iter().enumerate().rev() {
            if reached[number] {
                group.callees.iter().for_each(|&callee| reached[callee] = true);
            }
        }
        reached
    }

    /// For each group, whether it leads to one of `targets`.
    pub fn leading_to(&self, targets: impl IntoIterator<Item = Function>) -> Vec<bool> {
        let mut leads = vec![false; self.groups.len()];
        targets.into_iter().filter_map(|target| self.number_of(target)).for_each(|number| leads[number] = true);
        for (number, group) in self.groups.iter().enumerate() {
            leads[number] |= group.callees.iter().any(|&callee| leads[callee]);
        }
        leads
    }
}
