//! Gives each site whose blocks die with their frame a place in it, and each other site a reason.
//!
//! `sites` finds the confined ones, `plan` fits them into a `frame`, and `apply` and `free` carry that out. `outputs`
//! lets a caller place the blocks that its callee leaves behind, through `copies` of the callee.

mod apply;
mod copies;
mod frame;
mod free;
mod outputs;
mod plan;
mod roots;
mod sites;

use crate::analysis::escape::Basis;
use crate::edit::{Cleanup, Context};
use crate::ir::Region;
use crate::runtime::{Allocation, Hook};
use crate::transform::{OUTLINE, Pass, Plan, Rewrite, Scope, Transform};
use frame::Slot;
use free::EarlyFree;
use llvm::{Call, Function, Value};
use outputs::{Kind, Leaving, Outputs};
use roots::Roots;

pub const FIXED: Rewrite = Rewrite::new("fixed", Pass::Promote).adding_no_code();
pub const SIZED: Rewrite = Rewrite::new("sized", Pass::Promote);
pub const ARENA: Rewrite = Rewrite::new("arena", Pass::Promote);
const ALTERNATE: Rewrite = Rewrite::new("alternate", Pass::Promote);
pub const RETURNED: Rewrite = Rewrite::new("returned", Pass::Promote);
pub const APPENDER_BUFFER: Rewrite = Rewrite::new("appender-buffer", Pass::Promote);
const EARLY_FREE: Rewrite = Rewrite::new("early-free", Pass::Promote);

#[derive(Clone, Copy)]
enum Source<'a> {
    Allocator(Allocation<'a>),
    /// A call that leaves fresh blocks behind.
    Callee(Call, Kind),
    /// The offer of an arena to a new `Appender`.
    Offer(Call),
}

impl Source<'_> {
    fn call(&self) -> Call {
        match *self {
            Source::Allocator(allocation) => allocation.call,
            Source::Callee(call, _) | Source::Offer(call) => call,
        }
    }

    fn kind(&self) -> Kind {
        match *self {
            Source::Allocator(_) => Kind::Blocks,
            Source::Callee(_, kind) => kind,
            Source::Offer(_) => Kind::AppenderBuffers,
        }
    }
}

/// How a site uses its slot.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// The slot holds one block.
    Single,
    /// Blocks are cut from the slot, one after another.
    Arena,
    /// The slot has two halves, and this value points to the one that is still in use.
    Alternate(Value),
}

pub struct Placed<'a> {
    source: Source<'a>,
    layout: Layout,
    slot: Slot,
    /// The part of the slot that this site uses.
    bytes: u64,
    /// The instructions before which the blocks' life starts and ends.
    start: Value,
    ends: Vec<Value>,
    /// The calls that are made in between.
    calls: Vec<Call>,
    roots: Roots,
    /// The callees whose summaries this rests on.
    relies_on: Vec<Function>,
}

pub enum Change<'a> {
    Place(Placed<'a>),
    Free(EarlyFree<'a>),
    Outline(Region),
}

#[derive(Default)]
pub struct Placement {
    outputs: Outputs,
    /// Of the latest plan: the calls whose blocks only the caller can reach afterwards, and what its indirect calls rest on.
    leaving: Vec<Leaving>,
    basis: Basis,
}

impl Transform for Placement {
    const REWRITES: &[Rewrite] = &[FIXED, SIZED, ARENA, ALTERNATE, RETURNED, APPENDER_BUFFER, EARLY_FREE, OUTLINE];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    const EXPLAINS: bool = true;
    type Change<'a> = Change<'a>;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Change<'a>> {
        let mut plan = Plan::new();
        self.leaving.clear();
        sites::explain_those_not_in_graph(context, scope, &mut plan);
        if let Some(graph) = scope.graph {
            let leaving = plan::place_all(context, graph, &self.outputs, scope.rounds_left > 0, &mut plan);
            self.leaving.extend(leaving.into_iter().filter(|_| scope.graph_matches_summary));
            // Which function an indirect call reaches may rest on any call.
            self.basis =
                if graph.resolved.is_empty() || plan.proposals.is_empty() { Default::default() } else { graph.basis() };
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Change<'a>>) -> Cleanup {
        let (mut placed, mut frees, mut regions) = (Vec::new(), Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Place(place) => placed.push(place),
                Change::Free(free) => frees.push(free),
                Change::Outline(region) => regions.push(region),
            }
        }
        if !regions.is_empty() {
            self.leaving.clear();
            context.outline(function, &regions);
            return Cleanup::Registers;
        }
        context.rely_on(&self.basis);
        let replaced = apply::place(context, &mut self.outputs, &placed, &frees);
        self.leaving.iter_mut().for_each(|it| it.call = *replaced.get(&it.call).unwrap_or(&it.call));
        // Any other slot stays in memory, and gives LLVM little to work with.
        match (placed.iter().any(|place| place.slot.in_registers), frees.is_empty()) {
            (true, _) => Cleanup::Full,
            (false, false) => Cleanup::Registers,
            (false, true) => Cleanup::None,
        }
    }

    fn finish(&mut self, context: &Context, function: Function) {
        self.outputs.record(context, function, &std::mem::take(&mut self.leaving));
    }
}
