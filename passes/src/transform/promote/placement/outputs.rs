//! The *outputs* of functions: the fresh blocks that they leave behind, and that a caller may put in its own frame.
//!
//! # Soundness
//! In the caller's graph, one node stands for all of a call's outputs of one kind, so the verdict on that node covers them.

use crate::analysis::retention::Holds;
use crate::edit::Context;
use crate::ir::{Arena, Flow, can_copy, instruction_count};
use crate::limits::copies::FOR_RETURNED;
use crate::runtime::LEAST_ALIGNMENT;
use crate::runtime::d::tables::is_table_code;
use llvm::{Call, Function};
use rustc_hash::FxHashMap;

/// The two are placed apart, since an `Appender`'s buffer often outlives its header.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Blocks,
    AppenderBuffers,
}

/// A call whose blocks leave its function.
pub struct Leaving {
    pub call: Call,
    pub kind: Kind,
    /// `None` if the collector would not scan them.
    pub holds: Option<Holds>,
}

/// What a function would put in its caller's frame.
#[derive(Clone)]
pub struct Output {
    pub calls: Vec<Call>,
    /// The size and the alignment, if it is one block of a fixed size.
    pub exact: Option<(u64, u64)>,
    /// The room that all blocks together take in an arena, if it is bounded.
    pub total: Option<u64>,
    pub holds: Option<Holds>,
    /// The instructions that would be copied.
    cost: usize,
}

/// What a copy of a function takes from its caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// Room for its one block.
    Slot,
    Arena,
    /// An arena that its `Appender`s share.
    AppenderArena,
}

#[derive(Default)]
pub struct Outputs {
    pub known: FxHashMap<(Function, Kind), Output>,
    pub copies: FxHashMap<(Function, Form), Function>,
}

/// The outputs of the caller's own group are not final.
fn is_pending(context: &Context, call: Call) -> bool {
    call.callee().is_some_and(|callee| context.analysis().share_group(callee, call.basic_block().function()))
}

impl Outputs {
    pub fn may_have(&self, context: &Context, call: Call, kind: Kind) -> bool {
        is_pending(context, call) || self.of(context, call, kind).is_some()
    }

    pub fn of(&self, context: &Context, call: Call, kind: Kind) -> Option<&Output> {
        self.known.get(&(call.callee()?, kind)).filter(|_| !is_pending(context, call))
    }

    /// For a function whose body will stay as it is.
    pub fn record(&mut self, context: &Context, function: Function, leaving: &[Leaving]) {
        // The tables' own code is large, and other rewrites need to recognise its calls.
        if leaving.is_empty()
            || context.analysis().summary(function).is_none()
            || !can_copy(function)
            || is_table_code(function.name())
        {
            return;
        }
        let (flow, cost) = (Flow::of(function), instruction_count(function));
        for kind in [Kind::Blocks, Kind::AppenderBuffers] {
            if let Some(output) = self.gather(context, &flow, cost, leaving.iter().filter(|it| it.kind == kind)) {
                self.known.insert((function, kind), output);
            }
        }
    }

    fn gather<'a>(
        &self,
        context: &Context,
        flow: &Flow,
        cost: usize,
        leaving: impl Iterator<Item = &'a Leaving>,
    ) -> Option<Output> {
        let frame_budget = context.config.budgets.frame;
        let (mut output, mut makes_blocks) =
            (Output { calls: Vec::new(), exact: None, total: Some(0), holds: None, cost }, false);
        for &Leaving { call, kind, holds } in leaving {
            let (exact, total, cost) = match (context.runtime.allocation(call), self.of(context, call, kind)) {
                (Some(Ok(allocation)), _) => {
                    let fixed = allocation.fixed_size().map(|size| (size, allocation.alignment()));
                    let padded = fixed.and_then(|(size, alignment)| {
                        size.checked_next_multiple_of(Arena::GRAIN)?.checked_add(alignment - LEAST_ALIGNMENT)
                    });
                    (fixed.filter(|_| allocation.is_unconditional()), padded, 0)
                }
                (_, Some(inner)) => (inner.exact, inner.total, inner.cost),
                _ if context.runtime.offers_arena(call) => (None, None, 0),
                _ => {
                    output.calls.push(call);
                    (output.total, output.holds) = (None, output.holds.max(holds));
                    continue;
                }
            };
            if output.cost + cost <= FOR_RETURNED && exact.is_none_or(|(bytes, _)| bytes <= frame_budget) {
                let runs_once = !flow.repeats(*call);
                output.calls.push(call);
                (output.exact, output.cost, output.holds) =
                    (exact.filter(|_| runs_once), output.cost + cost, output.holds.max(holds));
                output.total =
                    output.total.zip(total.filter(|_| runs_once)).and_then(|(before, bytes)| before.checked_add(bytes));
                makes_blocks = true;
            }
        }
        output.exact = output.exact.filter(|_| output.calls.len() == 1);
        output.total = output.total.filter(|&total| total <= frame_budget);
        makes_blocks.then_some(output)
    }
}
