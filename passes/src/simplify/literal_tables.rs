//! An associative-array literal of constants that is only read is built once for each thread.
//!
//! # Soundness
//! The table, its buckets and its entries are never written, compared by address or let out of the function, so
//! nothing can tell one table from the next. The runtime builds it, so it iterates in the same order.

use super::calls_by_function;
use crate::context::{Cleanup, Context};
use crate::escape::{Analysis, Graph, Mode, Op, bottom_up, has_visible_body};
use crate::ir::Detour;
use crate::prepare::is_constant_literal;
use crate::rewrite::Rewrite;
use crate::runtime::{Hook, Template, is_settled, settle};
use indexmap::IndexSet;
use llvm::{Builder, Call};

fn is_only_read(graph: &Graph, literal: Call) -> bool {
    let nodes: Vec<_> = graph.made.iter().filter(|entry| entry.0 == literal).map(|entry| entry.1).collect();
    let writes = |op: &Op| matches!(*op, Op::Store { address, .. } if graph.targets(address).nodes().any(|node| nodes.contains(&node)));
    !nodes.is_empty()
        && nodes.iter().all(|&node| graph.node(node).is_confined() && !graph.node(node).compared)
        && !graph.steps.iter().any(|step| writes(&step.op))
}

/// The collector scans thread-local variables, and no other thread can see the table half built.
fn build_once(context: &Context, literal: Call) {
    let pointer = context.module.pointer();
    let cache = context.module.add_thread_local("drtopt.table", pointer.zero());
    let detour = Detour::around(literal);
    let table = detour.load(pointer, detour.thread_local_address(cache));
    detour.require(detour.is_not_zero(table));
    detour.answer(Some(table));
    let build = Builder::before(detour.after_call());
    build.store(*literal, build.thread_local_address(cache));
    settle(literal);
}

pub fn run(context: &Context) {
    let mut literals = calls_by_function(context, |hook| matches!(hook, Hook::Template(Template::TableLiteral)));
    literals.values_mut().for_each(|calls| calls.retain(|&call| is_constant_literal(call) && !is_settled(call)));
    literals.retain(|_, calls| !calls.is_empty() && context.allows(Rewrite::LiteralTable));
    if literals.is_empty() {
        return;
    }
    let (mut analysis, mut relied_on) = (Analysis::new(context, false), IndexSet::new());
    for group in bottom_up(&analysis.hierarchy, literals.keys().copied(), has_visible_body) {
        analysis.summarize(&group);
    }
    let graphs: Vec<_> = literals.keys().map(|&function| analysis.graph(function, Mode::Tables)).collect();
    for ((&function, calls), graph) in literals.iter().zip(graphs) {
        for &call in calls {
            let Some(graph) = graph.as_ref().filter(|graph| is_only_read(graph, call)) else {
                context.report_miss(
                    Rewrite::LiteralTable,
                    *call,
                    "table-not-read-only",
                    "kept on the heap: the table may be changed, compared or kept",
                );
                continue;
            };
            if context.announce(
                Rewrite::LiteralTable,
                *call,
                "built once for each thread: the table is constant and only read",
            ) {
                analysis.close_over(
                    &mut relied_on,
                    graph.summarized.iter().map(|entry| entry.1).chain(graph.resolved.iter().copied()),
                );
                build_once(context, call);
                context.changed(function, Cleanup::None);
            }
        }
    }
    crate::pin::pin(context, relied_on, &analysis.readdressed());
}
