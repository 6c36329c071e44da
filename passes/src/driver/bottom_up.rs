//! Runs the transforms of `dgc2stack` on one group of functions after another, callees first.

use super::Driver;
use super::step::{self, Outcome, Step};
use super::sweep::calls_in;
use super::table::Phase;
use crate::analysis::call_graph::Group;
use crate::analysis::escape::{Graph, Mode};
use crate::edit::Context;
use crate::ir::is_ordinary;
use crate::limits::growth::{DEVIRTUALIZING_ROUNDS, PLANNING_ROUNDS};
use crate::runtime::{Hook, source_location};
use crate::transform::Scope;
use llvm::{Call, Function};

/// Methods come first, so that a virtual call that may reach them finds their summaries.
pub fn groups<'a>(context: &'a Context) -> impl Iterator<Item = &'a Group> {
    let call_graph = &context.program().call_graph;
    let is_early = call_graph.reached_from(context.analysis().vtables.methods());
    let (early, late): (Vec<_>, Vec<_>) = call_graph.groups.iter().zip(is_early).partition(|entry| entry.1);
    early.into_iter().chain(late).map(|entry| entry.0).filter(|group| !group.members.is_empty())
}

/// What a walk knows of the function at hand.
struct Current {
    function: Function,
    hook_calls: Vec<Call>,
    graph: Option<Graph>,
    graph_matches_summary: bool,
}

impl Current {
    fn new(context: &Context, function: Function, graph: Option<Graph>) -> Current {
        let graph = graph.filter(|graph| graph.made.is_empty() || is_ordinary(function));
        Current { function, hook_calls: calls_in(context, function, |_| true), graph, graph_matches_summary: true }
    }

    /// `None` if the step has nothing to look at.
    fn scope(&self, context: &Context, step: &dyn Step, rounds_left: usize) -> Option<Scope<'_>> {
        let of_step = |wanted: fn(Hook) -> bool| {
            self.hook_calls
                .iter()
                .copied()
                .filter(|&call| context.runtime.hook(call).is_some_and(wanted))
                .collect::<Vec<_>>()
        };
        let calls = step.hooks().map(of_step);
        let (function, graph, graph_matches_summary) = (self.function, self.graph.as_ref(), self.graph_matches_summary);
        (!calls.as_ref().is_some_and(Vec::is_empty)).then(|| Scope {
            function,
            calls: calls.unwrap_or_default(),
            graph,
            graph_matches_summary,
            rounds_left,
        })
    }
}

struct Walk<'a, 'b> {
    driver: &'a Driver<'b>,
    exposing: Vec<Box<dyn Step>>,
    resolving: Vec<Box<dyn Step>>,
    placing: Vec<Box<dyn Step>>,
}

pub fn run(driver: &Driver) {
    let [exposing, resolving, placing] =
        [Phase::Expose, Phase::Resolve, Phase::Place].map(|phase| step::start(driver, phase));
    let mut walk = Walk { driver, exposing, resolving, placing };
    groups(&driver.context).for_each(|group| walk.group(group));
}

impl Walk<'_, '_> {
    fn group(&mut self, group: &Group) {
        let (context, analysis) = (&self.driver.context, self.driver.context.analysis());
        analysis.enter(group);
        group.members.iter().for_each(|&function| self.expose(function));
        let mut graphs = analysis.summarize(group);
        for _ in 0..DEVIRTUALIZING_ROUNDS {
            // All graphs of a group are stale once one member has changed, but only that member's calls are gone.
            let changed: Vec<_> = graphs.iter().flatten().filter(|graph| self.resolve(graph)).collect();
            if changed.is_empty() {
                break;
            }
            changed.into_iter().for_each(|graph| context.tidy(graph.function));
            graphs = analysis.summarize(group);
        }
        for (&function, graph) in group.members.iter().zip(graphs) {
            self.place(group, Current::new(context, function, graph));
        }
    }

    /// Brings a changed function, and the parts that it has lost, up to date.
    fn refresh(&mut self, function: Function) {
        let context = &self.driver.context;
        context.tidy(function);
        context.parts.take().into_iter().for_each(|part| self.group(&Group::of_one(part)));
        context.reach(function);
    }

    fn expose(&mut self, function: Function) {
        let (driver, context) = (self.driver, &self.driver.context);
        let mut current = Current::new(context, function, None);
        for index in 0..self.exposing.len() {
            for rounds_left in (0..PLANNING_ROUNDS).rev() {
                let step = self.exposing[index].as_mut();
                let outcome = current
                    .scope(context, step, rounds_left)
                    .map_or(Outcome::Unchanged, |scope| step.run(driver, &scope));
                if outcome != Outcome::Unchanged {
                    self.refresh(function);
                    current = Current::new(context, function, None);
                }
                if outcome != Outcome::GoesOn {
                    break;
                }
            }
        }
    }

    /// Returns whether the function changed.
    fn resolve(&mut self, graph: &Graph) -> bool {
        let scope = Scope {
            function: graph.function,
            calls: Vec::new(),
            graph: Some(graph),
            graph_matches_summary: true,
            rounds_left: 0,
        };
        graph.has_indirect_calls()
            && is_ordinary(graph.function)
            && self.resolving.iter_mut().any(|step| step.run(self.driver, &scope) != Outcome::Unchanged)
    }

    fn place(&mut self, group: &Group, mut current: Current) {
        let (driver, context, function) = (self.driver, &self.driver.context, current.function);
        for index in 0..self.placing.len() {
            for rounds_left in (0..PLANNING_ROUNDS).rev() {
                let step = self.placing[index].as_mut();
                if current
                    .scope(context, step, rounds_left)
                    .is_none_or(|scope| step.run(driver, &scope) != Outcome::GoesOn)
                {
                    break;
                }
                self.refresh(function);
                // The other members of a larger group have been planned with the old summary.
                let is_alone = group.members.len() == 1;
                let graph = if is_alone {
                    context.analysis().summarize(group).pop().flatten()
                } else {
                    context.graph(function, Mode::Sound)
                };
                current = Current { graph_matches_summary: is_alone, ..Current::new(context, function, graph) };
            }
            self.placing[index].finish(driver, function);
        }
    }
}

/// The text of `print<drt-escape>`: each function's summary, and the verdict on each of its sites.
pub fn describe(driver: &Driver) -> String {
    let (context, analysis) = (&driver.context, driver.context.analysis());
    let (mut steps, mut text) = (step::start(driver, Phase::Place), String::new());
    for group in groups(context) {
        analysis.enter(group);
        for (&function, graph) in group.members.iter().zip(analysis.summarize(group)) {
            text += &format!("function {}\n", function.name());
            let summary = analysis.summary(function).map_or(vec!["none".into()], |known| known.summary.describe());
            summary.iter().for_each(|line| text += &format!("  summary: {line}\n"));
            let current = Current::new(context, function, graph);
            for step in &mut steps {
                let lines = current.scope(context, step.as_ref(), 0).map(|scope| step.describe(driver, &scope));
                for (call, message) in
                    lines.into_iter().flatten().filter_map(|(site, message)| Some((site.as_call()?, message)))
                {
                    let place = source_location(*call).map_or(String::new(), |place| format!(" at {place}"));
                    text += &format!("  site {}{place}: {message}\n", call.target().name());
                }
                step.finish(driver, function);
            }
        }
    }
    text
}
