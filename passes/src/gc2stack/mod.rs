//! `dgc2stack`: takes blocks off the collector's heap, from callees to callers.
//!
//! For each group of functions: `expose` and `append` change the code so that the analysis sees more; `plan` gives
//! each site a place or a reason; `slots`, `free`, `lend` and `rare` carry that out; `verdict` reports it.

mod append;
mod budget;
mod descent;
mod expose;
mod frame;
mod free;
mod lend;
mod methods;
mod mover;
mod plan;
mod rare;
mod slots;
mod specialize;
mod verdict;
mod web;

use crate::context::{Context, is_open, is_ordinary};
use crate::escape::{Analysis, Graph, Group, Trail, bottom_up, has_visible_body, recorded};
use crate::ir::widest_vector_access;
use crate::pin::pin;
use crate::rewrite::{GC2STACK, Rewrite};
use crate::runtime::arrays::Growth;
use crate::runtime::{Primitive, is_settled};
use budget::Budget;
use indexmap::IndexSet;
use lend::{Lender, Lot};
use llvm::{Call, Function};
use methods::Methods;
use plan::Plan;
use rustc_hash::{FxHashMap, FxHashSet};
use verdict::{Reason, Site, Verdict};

/// One direct call may show the target of the next.
const MOST_ROUNDS: usize = 3;
const WIDEST_VECTOR: u64 = 64;

struct Promoter<'a> {
    context: &'a Context<'a>,
    analysis: Analysis<'a>,
    budget: Budget<'a>,
    lender: Lender,
    methods: Methods,
    /// The copies of callees that can move a block.
    movers: FxHashMap<descent::Key, Function>,
    alignment: u64,
    explains: bool,
    /// The functions whose bodies some rewrite relies on.
    relied_on: IndexSet<Function>,
}

pub fn run(context: &Context) {
    let mut promoter = Promoter::new(context, context.module.wants_remarks(GC2STACK));
    let groups = promoter.groups();
    groups.iter().for_each(|group| promoter.promote_group(group));
    let functions = || groups.iter().flat_map(|group| &group.members).copied();
    functions().for_each(|function| promoter.specialize(function));
    if context.stage == crate::Stage::BeforeLink {
        for function in functions().filter(|&function| recorded::can_record(function)) {
            if promoter.analysis.summary(function).is_some_and(|summary| recorded::record(function, summary)) {
                promoter.rely_on([function]);
                context.module_changed();
            }
        }
    }
    context.tidy_all();
    pin(context, promoter.relied_on, &promoter.analysis.readdressed());
}

/// The text of `print<drt-escape>`: each function's summary, and the verdict on each of its sites.
pub fn describe(context: &Context) -> String {
    let (mut promoter, mut text) = (Promoter::new(context, true), String::new());
    for group in promoter.groups() {
        promoter.lender.start_group(&group);
        for (&function, graph) in group.members.iter().zip(promoter.analysis.summarize(&group)) {
            text += &format!("function {}\n", function.name());
            let summary = promoter.analysis.summary(function).map_or(vec!["none".into()], |summary| summary.describe());
            summary.iter().for_each(|line| text += &format!("  summary: {line}\n"));
            let plan = promoter.plan_or_refuse(function, graph.as_ref());
            for (call, _, verdict) in promoter.verdicts(&plan) {
                let message: String = verdict.describe(context).1.into_iter().map(|part| part.1).collect();
                let place =
                    crate::runtime::source_location(*call).map_or(String::new(), |place| format!(" at {place}"));
                text += &format!("  site {}{place}: {message}\n", call.target().name());
            }
            promoter.lender.offer(context, function, &plan.lendable);
        }
    }
    text
}

impl<'a> Promoter<'a> {
    fn new(context: &'a Context<'a>, explains: bool) -> Self {
        // No collector promises a wide vector its alignment, but blocks of round sizes have it, and programs rely on that.
        let alignment = context.runtime.alignment().max(widest_vector_access(context.module).min(WIDEST_VECTOR));
        let analysis = Analysis::new(context, explains);
        let budget = Budget::new(context.module, context.options);
        Self {
            context,
            analysis,
            budget,
            lender: Lender::new(alignment),
            methods: Methods::of(context.module),
            movers: FxHashMap::default(),
            alignment,
            explains,
            relied_on: IndexSet::new(),
        }
    }

    fn groups(&self) -> Vec<Group> {
        let (context, hierarchy) = (self.context, &self.analysis.hierarchy);
        // Methods come first, so that a call that may reach them finds their summaries.
        let mut groups =
            bottom_up(hierarchy, self.methods.all().filter(|&method| has_visible_body(method)), has_visible_body);
        let done: FxHashSet<_> = groups.iter().flat_map(|group| &group.members).copied().collect();
        let rest = context.module.functions().filter(|&function| is_open(function) && !done.contains(&function));
        groups.extend(bottom_up(hierarchy, rest, |function| has_visible_body(function) && !done.contains(&function)));
        groups
    }

    fn trail(&self, explain: impl FnOnce() -> Trail) -> Trail {
        if self.explains { explain() } else { Trail::default() }
    }

    fn rely_on(&mut self, functions: impl IntoIterator<Item = Function>) {
        self.analysis.close_over(&mut self.relied_on, functions);
    }

    fn promote_group(&mut self, group: &Group) {
        let context = self.context;
        self.lender.start_group(group);
        let ordinary: FxHashSet<_> = group.members.iter().copied().filter(|&member| is_ordinary(member)).collect();
        for &function in group.members.iter().filter(|member| ordinary.contains(member)) {
            self.inline_first_resizes(function);
            self.drop_unread_block_info(function);
            context.tidy(function);
            if self.buffer_appends(function) {
                context.tidy(function);
            }
        }
        let mut graphs = self.analysis.summarize(group);
        for _ in 0..MOST_ROUNDS {
            // All graphs of a group are stale once one member has changed, but only that member's calls are gone.
            let changed: Vec<_> = graphs
                .iter()
                .flatten()
                .filter(|graph| {
                    ordinary.contains(&graph.function) && (self.devirtualize(graph) || self.guard_virtual_calls(graph))
                })
                .collect();
            if changed.is_empty() {
                break;
            }
            changed.into_iter().for_each(|graph| context.tidy(graph.function));
            graphs = self.analysis.summarize(group);
        }
        for (&function, graph) in group.members.iter().zip(graphs) {
            self.promote(function, graph.as_ref().filter(|_| ordinary.contains(&function)));
        }
    }

    /// The plan for a function, with a reason also for each site that its graph does not have.
    fn plan_or_refuse(&self, function: Function, graph: Option<&Graph>) -> Plan<'a> {
        let runtime = &self.context.runtime;
        let mut plan = graph.map(|graph| self.plan(graph)).unwrap_or_default();
        if self.explains {
            let seen: FxHashSet<_> = graph.iter().flat_map(|graph| &graph.made).map(|entry| entry.0).collect();
            let is_ordinary = is_ordinary(function);
            for call in
                function.calls().filter(|&call| runtime.is_site(call) && !seen.contains(&call) && !is_settled(call))
            {
                let reason = match graph {
                    _ if !is_ordinary => Reason::OddFunction,
                    // `buffer_appends` has spoken for these.
                    _ if Growth::of_any_kind(runtime, call).is_some() => continue,
                    Some(_) if matches!(runtime.primitive(call), Some(Primitive::Spare(_))) => Reason::AppenderBuffer,
                    Some(_) if runtime.primitive(call).is_some() => Reason::NotOwnArray,
                    Some(_)
                        if call.callee().is_some_and(|hook| hook.is_declaration() && hook.name().contains("__T")) =>
                    {
                        Reason::HookElsewhere
                    }
                    Some(_) => Reason::OpaqueHook,
                    None => Reason::WorkBudget,
                };
                plan.kept.push((call, reason));
            }
        }
        plan
    }

    fn is_reported(&self, call: Call) -> bool {
        let runtime = &self.context.runtime;
        runtime.is_site(call) && call.note(append::SPILL).is_none() && !crate::simplify::will_decide(self.context, call)
    }

    fn verdicts(&self, plan: &Plan) -> Vec<(Call, Lot, Verdict)> {
        let is_kept =
            |it: &plan::Placement| it.slot.is_none() && plan.kept.iter().any(|(call, _)| *call == it.source.call());
        let placed =
            plan.placements.iter().filter(|it| it.source.call().note(append::SPILL).is_none() && !is_kept(it)).map(
                |placement| {
                    let bytes = match (placement.source, placement.slot) {
                        (plan::Source::Allocator(allocation), _) if placement.how == Rewrite::Fixed => {
                            allocation.fixed_size().unwrap_or_default()
                        }
                        (_, slot) => {
                            slot.map_or(0, |slot| slot.1) / if placement.how == Rewrite::Alternate { 2 } else { 1 }
                        }
                    };
                    (
                        placement.source.call(),
                        placement.source.lot(),
                        Verdict::Promoted {
                            how: placement.how,
                            bytes,
                            also_freed: placement.frees && placement.slot.is_some(),
                        },
                    )
                },
            );
        let kept = plan.kept.iter().filter(|(call, _)| self.is_reported(*call));
        placed.chain(kept.map(|(call, reason)| (*call, Lot::Blocks, Verdict::Kept(reason.clone())))).collect()
    }

    fn promote(&mut self, function: Function, graph: Option<&Graph>) {
        let context = self.context;
        let mut plan = self.plan_or_refuse(function, graph);
        let mut verdicts: indexmap::IndexMap<_, _> = match self.explains {
            true => self
                .verdicts(&plan)
                .into_iter()
                .map(|(call, lot, verdict)| ((call, lot), (Site::of(call), verdict)))
                .collect(),
            false => indexmap::IndexMap::new(),
        };
        if let Some(graph) = graph.filter(|_| !plan.placements.is_empty()) {
            // Which function an indirect call reaches may rest on any call.
            let all = graph.summarized.iter().map(|entry| entry.1).filter(|_| !graph.resolved.is_empty());
            self.rely_on(all.chain(graph.resolved.iter().copied()).chain(plan.relies_on.iter().copied()));
        }
        let replaced = self.apply(function, &plan);
        plan.kept.retain(|(call, _)| !replaced.contains_key(call));
        plan.lendable.iter_mut().for_each(|(call, _)| *call = *replaced.get(call).unwrap_or(call));
        let escaping = plan
            .kept
            .iter()
            .filter(|(_, reason)| matches!(reason, Reason::Escapes(_) | Reason::Outlives(_) | Reason::OutlivesRound));
        let allocations = escaping.filter_map(|(call, _)| context.runtime.allocation(*call)?.ok());
        for allocation in allocations.filter(|it| it.call.note(append::SPILL).is_none()).collect::<Vec<_>>() {
            if let Some((bytes, gone)) = self.delay_escape(allocation) {
                plan.lendable.retain(|(call, _)| !gone.contains(call));
                verdicts.entry((allocation.call, Lot::Blocks)).and_modify(|entry| {
                    entry.1 = Verdict::Promoted { how: Rewrite::RareEscape, bytes, also_freed: false }
                });
            }
        }
        verdicts.into_values().for_each(|(site, verdict)| site.report(context, &verdict));
        if self.analysis.summary(function).is_some() {
            plan.lendable.retain(|&(call, _)| !self.is_cold(*call));
            self.lender.offer(context, function, &plan.lendable);
        }
    }
}
