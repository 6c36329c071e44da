//! Notes where each call may lead, for the questions of recursion and of collection.

use super::graph::{Graph, Origin, Reach};
use super::{Analysis, NodeId, Op, Summary};
use crate::ir::{function_behind, is_doomed};
use crate::limits::ir::LONGEST_DEFINITION;
use crate::runtime::Effects;
use crate::runtime::d::classes::is_vtable;
use crate::runtime::d::library::is_library_symbol;
use crate::runtime::d::names::is_template_instance;
use llvm::{Call, Function, Opcode, Value};

/// The entries of the constant table that a call takes its target from.
fn table_entries(call: Call) -> Option<Vec<Value>> {
    let table = (call.target().opcode() == Opcode::Load).then(|| call.target().operand(0).underlying_object())?;
    let contents = table.initializer().filter(|_| table.is_constant_global())?;
    Some(contents.operands().filter(|entry| !entry.is_zero()).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

/// Whether the call's target is read from a constant of the prebuilt libraries.
fn is_from_library_table(call: Call) -> bool {
    let loaded_from = |value: &Value| (value.opcode() == Opcode::Load).then(|| value.operand(0).underlying_object());
    let root = std::iter::successors(Some(call.target()), loaded_from).take(LONGEST_DEFINITION).last();
    root.is_some_and(|root| {
        root.is_constant_global()
            && is_library_symbol(root.name())
            && !is_template_instance(root.name())
            && !is_vtable(root)
    })
}

impl Analysis<'_> {
    pub(super) fn note(&self, graph: &mut Graph, at: Value, mut reach: Reach) {
        if reach.outside || reach.callers_choice || reach.collector {
            if is_doomed(at.basic_block()) {
                reach = Reach { own_group: reach.own_group, ..Reach::default() };
            } else if (reach.outside || reach.callers_choice)
                && at.as_call().is_some_and(|call| self.runtime.is_self_contained(call))
            {
                (reach.outside, reach.callers_choice) = (false, false);
            }
        } else if !reach.own_group {
            return;
        }

        let known = graph.reach.entry(at).or_default();
        known.own_group |= reach.own_group;
        known.outside |= reach.outside;
        known.callers_choice |= reach.callers_choice;
        known.collector |= reach.collector;
    }

    pub(super) fn note_followed(&self, graph: &mut Graph, at: Value, callee: Function, summary: &Summary) {
        let own_group = self.share_group(graph.function, callee);
        self.note(
            graph,
            at,
            Reach { own_group, outside: summary.calls_outside, collector: summary.collects, callers_choice: false },
        );
    }

    pub(super) fn note_unfollowed(&self, graph: &mut Graph, call: Call) {
        let (effects, body) = self.runtime.effects(*call);
        let own_group = function_behind(call.target()).is_some_and(|callee| self.share_group(graph.function, callee));
        let has = |effect| body.is_some() || effects.contains(effect);
        self.note(
            graph,
            *call,
            Reach {
                own_group,
                outside: has(Effects::CALLS_BACK),
                collector: has(Effects::COLLECTS),
                callers_choice: false,
            },
        );
    }

    /// For an indirect call whose target may not be followed. Any copy of a template leads to the same places, though.
    pub(super) fn note_untrusted(&self, graph: &mut Graph, at: Value, target: NodeId, is_own_call: bool) {
        let targets = match graph.node(target).origin {
            Origin::Constant(global) => Some(vec![global]),
            _ if is_own_call && at.as_call().is_some_and(is_from_library_table) => {
                return self.note(graph, at, Reach { collector: true, ..Reach::default() });
            }
            _ => at.as_call().filter(|_| is_own_call).and_then(table_entries),
        };
        let Some(targets) = targets else {
            return self.note(graph, at, Reach { outside: true, collector: true, ..Reach::default() });
        };
        for function in targets.into_iter().map(function_behind) {
            let known = function.and_then(|function| self.summary(function));
            let known = known.filter(|known| !known.summary.effects.iter().any(|op| matches!(op, Op::Indirect(_))));
            let own_group = function.is_some_and(|function| self.share_group(graph.function, function));
            let (outside, collector) =
                known.map_or((true, true), |known| (known.summary.calls_outside, known.summary.collects));
            self.note(graph, at, Reach { own_group, outside, collector, callers_choice: false });
        }
    }
}
