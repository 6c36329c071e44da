//! The rewrites. Each [`Transform`] plans without changing anything, and then applies what the driver has admitted.
//! None imports another.

pub mod allocations {
    pub mod attributes;
    pub mod null_test;
    pub mod unused;
    pub mod zeroing;
}
pub mod arrays {
    pub mod append_loop;
    pub mod append_run;
    pub mod appender;
    pub mod buffer;
    pub mod callee_buffer;
    pub mod concat;
    pub mod slice_copy;
}
pub mod classes {
    pub mod casts;
    pub mod devirtualize;
}
/// These give hooks a form that the other transforms, or LLVM, can work with.
pub mod normalize {
    pub mod appenders;
    pub mod appends;
    pub mod casts;
    pub mod concat_operands;
    pub mod expose;
    pub mod hold_tables;
    pub mod keys;
    pub mod literals;
    pub mod loop_bodies;
    pub mod matrices;
    pub mod receivers;
    pub mod slow_paths;
}
pub mod promote {
    pub mod placement;
    pub mod rare_escape;
    pub mod specialize;
}
pub mod strings {
    pub mod characters;
    pub mod compare;
    pub mod copy;
    pub mod decode_loop;
    pub mod find;
    pub mod put;
    pub mod switch;
}
pub mod tables {
    pub mod hash_once;
    pub mod hashes;
    pub mod literals;
    pub mod local;
    pub mod lookups;
}

mod reason;

pub use reason::Reason;

use crate::analysis::escape::Graph;
use crate::edit::{Cleanup, Context};
use crate::runtime::Hook;
use llvm::{Call, Function, Value};
use std::borrow::Cow;

/// The pass whose option switches a rewrite off, and under which its remarks appear.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Pass {
    Promote,
    Simplify,
    /// It only prepares for other rewrites, and is on when one of those is.
    Either,
}

/// A kind of change: what `no-NAME` switches off, `limit` counts, and a remark is named after.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Rewrite {
    pub name: &'static str,
    pub pass: Pass,
    /// Then it is off at `Os` and `Oz`, and one function gets only so many.
    pub grows_code: bool,
}

impl Rewrite {
    pub const fn new(name: &'static str, pass: Pass) -> Rewrite {
        Rewrite { name, pass, grows_code: true }
    }

    pub const fn adding_no_code(self) -> Rewrite {
        Rewrite { grows_code: false, ..self }
    }

    pub fn is_on(self, context: &Context) -> bool {
        context.config.enabled.contains(self.name)
    }
}

/// Moves a stretch of a function that may recurse to a frame of its own. Any transform that needs stack may ask for it.
pub const OUTLINE: Rewrite = Rewrite::new("outline", Pass::Either);

/// What a transform is asked about.
pub struct Scope<'a> {
    pub function: Function,
    /// Its calls of the hooks that the transform wants, in order.
    pub calls: Vec<Call>,
    /// In the phases that have graphs, unless the function is not ordinary or the work budget is spent.
    pub graph: Option<&'a Graph>,
    /// Whether callers see the blocks that leave the function as the graph does.
    pub graph_matches_summary: bool,
    /// How many more times the plan can ask to go on.
    pub rounds_left: usize,
}

pub struct Proposal<Change> {
    pub rewrite: Rewrite,
    pub at: Value,
    /// The text of its remark, and the instructions that get it.
    pub message: Cow<'static, str>,
    pub sites: Vec<Value>,
    pub change: Change,
}

pub struct Plan<Change> {
    pub proposals: Vec<Proposal<Change>>,
    pub refusals: Vec<(Value, Reason)>,
    /// The proposals make the rest of the plan stale, so the transform is to be asked again.
    pub goes_on: bool,
}

impl<Change> Plan<Change> {
    pub fn new() -> Self {
        Plan { proposals: Vec::new(), refusals: Vec::new(), goes_on: false }
    }

    pub fn propose(&mut self, rewrite: Rewrite, at: Value, message: impl Into<Cow<'static, str>>, change: Change) {
        self.proposals.push(Proposal { rewrite, at, message: message.into(), sites: vec![at], change });
    }

    /// With no remark.
    pub fn propose_quietly(&mut self, rewrite: Rewrite, at: Value, change: Change) {
        self.proposals.push(Proposal { rewrite, at, message: "".into(), sites: Vec::new(), change });
    }

    /// One change for each call that has one. An empty message makes no remark.
    pub fn for_each(
        calls: &[Call],
        rewrite: Rewrite,
        message: &'static str,
        mut change: impl FnMut(Call) -> Option<Change>,
    ) -> Self {
        let mut plan = Plan::new();
        for (call, change) in calls.iter().filter_map(|&call| Some((call, change(call)?))) {
            if message.is_empty() {
                plan.propose_quietly(rewrite, *call, change)
            } else {
                plan.propose(rewrite, *call, message, change)
            }
        }
        plan
    }
}

/// One value of it serves a whole pass, so it can remember what it has learnt or made.
pub trait Transform: Default + 'static {
    const REWRITES: &[Rewrite];
    /// The hooks whose callers it is asked about. `None` stands for all functions.
    const HOOKS: Option<fn(Hook) -> bool>;
    /// Whether it needs a flow graph that shows all that can happen, and not only one that can be split.
    const NEEDS_ORDINARY: bool = false;
    /// Whether it is asked even when it is off, so that each site still gets a remark.
    const EXPLAINS: bool = false;

    type Change<'a>;

    /// Changes no IR, and counts nothing.
    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>>;

    /// Makes any subset of one plan's changes, which come in their order. Returns what the function then needs.
    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup;

    /// Comes when the last plan for a function has been applied.
    fn finish(&mut self, _: &Context, _: Function) {}
}
