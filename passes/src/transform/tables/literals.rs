//! An associative-array literal of constants that is only read is built once.
//!
//! # Soundness
//! The table, its buckets and its entries are never written, compared by address or let out of the function, so
//! nothing can tell one table from the next. The runtime builds it, so it iterates in the same order.
//! It is kept in a global, which the collector scans for every thread. A thread-local would be lost by a fiber that
//! changes threads, and by a thread that is older than its library. Two threads may both build it, and either will do.

use crate::analysis::escape::{Basis, Graph, Mode, Op};
use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker};
use crate::runtime::d::tables::is_constant_literal;
use crate::runtime::{Hook, Template};
use crate::transform::{Pass, Plan, Reason, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function};

pub const LITERAL_TABLE: Rewrite = Rewrite::new("literal-table", Pass::Simplify);

fn is_only_read(graph: &Graph, literal: Call) -> bool {
    let nodes: Vec<_> = graph.made.iter().filter(|entry| entry.0 == literal).map(|entry| entry.1).collect();
    let writes = |op: &Op| matches!(*op, Op::Store { address, .. } if graph.targets(address).nodes().any(|node| nodes.contains(&node)));
    !nodes.is_empty()
        && nodes.iter().all(|&node| graph.node(node).is_confined() && !graph.node(node).compared)
        && !graph.steps.iter().any(|step| writes(&step.op))
}

fn build_once(context: &Context, literal: Call) {
    let pointer = context.module.pointer();
    let cache = context.module.add_variable("drtopt.table", pointer.zero());
    cache.set_alignment(context.module.pointer_bytes() as u32);
    let detour = Detour::around(literal);
    let table = detour.load_acquire(pointer, cache);
    detour.require(detour.is_not_zero(table));
    detour.answer(Some(table));
    Builder::before(detour.after_call()).store_release(*literal, cache);
    literal.mark(Marker::SlowPath);
}

#[derive(Default)]
pub struct LiteralTables {
    /// That of the latest plan.
    basis: Basis,
}

impl Transform for LiteralTables {
    const REWRITES: &[Rewrite] = &[LITERAL_TABLE];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::TableLiteral)));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        let graph = std::cell::LazyCell::new(|| context.graph(scope.function, Mode::Tables));
        let dependence =
            std::cell::LazyCell::new(|| context.program().garbage.borrow().dependence(context.runtime, scope.function));
        for &call in scope.calls.iter().filter(|&&call| is_constant_literal(call) && !call.is_marked(Marker::SlowPath))
        {
            match (graph.as_ref().filter(|graph| is_only_read(graph, call)), dependence(call)) {
                (None, _) => plan.refusals.push((*call, Reason::TableNotReadOnly)),
                (_, Some(dependence)) => plan.refusals.push((*call, Reason::Needed(dependence))),
                (Some(graph), None) => {
                    if plan.proposals.is_empty() {
                        self.basis = graph.basis();
                    }
                    plan.propose(LITERAL_TABLE, *call, "built once: the table is constant and only read", call);
                }
            }
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        context.rely_on(&self.basis);
        changes.into_iter().for_each(|literal| build_once(context, literal));
        Cleanup::None
    }
}
