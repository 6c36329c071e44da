//! Private copies of functions that take memory from their caller for the blocks that they leave behind.
//!
//! # Soundness
//! Those blocks are a part of the one node that their lot has in the caller's graph, so the verdict on that node
//! covers them. A copy never hands out the same bytes twice: a single slot goes to a site that runs at most once,
//! and an arena only grows.

use super::slots::{place_if_fitting, place_in_arena};
use crate::context::{Cleanup, Context};
use crate::escape::Group;
use crate::ir::{Arena, Flow, can_copy, instruction_count};
use crate::runtime::spare;
use llvm::{Call, Function, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// In instructions: the most that is copied for one call.
const LARGEST_COPY: usize = 1200;

/// What a call leaves behind is placed in two lots, since an `Appender`'s buffer often outlives its header.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lot {
    Blocks,
    Spare,
}

/// What a copy takes from its caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// Room for its one block.
    Slot,
    Arena,
    /// An arena that its `Appender`s share.
    Spare,
}

impl Form {
    /// Its own lot, and the other.
    fn lots(self) -> (Lot, Lot) {
        if self == Form::Spare { (Lot::Spare, Lot::Blocks) } else { (Lot::Blocks, Lot::Spare) }
    }

    fn suffix(self) -> &'static str {
        match self {
            Form::Slot => "slot",
            Form::Arena => "arena",
            Form::Spare => "spare",
        }
    }
}

/// What a function would put in its caller's frame.
#[derive(Clone)]
struct Loan {
    calls: Vec<Call>,
    /// The size, if it is one block of a fixed size.
    exact: Option<u64>,
    /// The size of all blocks together, if it is bounded.
    total: Option<u64>,
    cost: usize,
}

pub struct Lender {
    alignment: u64,
    loans: FxHashMap<(Function, Lot), Loan>,
    /// The group at hand, whose loans are not final.
    open: FxHashSet<Function>,
    copies: FxHashMap<(Function, Form), Function>,
}

impl Lender {
    pub fn new(alignment: u64) -> Self {
        Self { alignment, loans: FxHashMap::default(), open: FxHashSet::default(), copies: FxHashMap::default() }
    }

    pub fn start_group(&mut self, group: &Group) {
        self.open = group.members.iter().copied().collect();
    }

    pub fn may_lend(&self, callee: Function, lot: Lot) -> bool {
        self.open.contains(&callee) || self.loans.contains_key(&(callee, lot))
    }

    /// Whether its body will stay as it is.
    pub fn is_finished(&self, function: Function) -> bool {
        !self.open.contains(&function)
    }

    fn final_loan(&self, call: Call, lot: Lot) -> Option<&Loan> {
        self.loans.get(&(call.callee().filter(|&callee| self.is_finished(callee))?, lot))
    }

    pub fn can_own(&self, call: Call, lot: Lot) -> bool {
        self.final_loan(call, lot).is_some()
    }

    /// The `exact` and `total` sizes of the blocks.
    pub fn demand(&self, call: Call) -> (Option<u64>, Option<u64>) {
        self.final_loan(call, Lot::Blocks).map_or((None, None), |loan| (loan.exact, loan.total))
    }

    /// Notes the calls of a finished function whose blocks only its caller can reach afterwards.
    pub fn offer(&mut self, context: &Context, function: Function, calls: &[(Call, Lot)]) {
        // The tables' own code is large, and other rewrites need to recognise its calls.
        if calls.is_empty() || !can_copy(function) || function.name().starts_with("_D4core8internal5newaa") {
            return;
        }
        let (flow, cost) = (Flow::of(function), instruction_count(function));
        for lot in [Lot::Blocks, Lot::Spare] {
            let calls = calls.iter().filter(|entry| entry.1 == lot).map(|entry| entry.0);
            if let Some(loan) = self.loan(context, &flow, cost, lot, calls) {
                self.loans.insert((function, lot), loan);
            }
        }
    }

    fn loan(
        &self,
        context: &Context,
        flow: &Flow,
        cost: usize,
        lot: Lot,
        calls: impl Iterator<Item = Call>,
    ) -> Option<Loan> {
        let mut loan = Loan { calls: Vec::new(), exact: None, total: Some(0), cost };
        let mut makes_blocks = false;
        for call in calls {
            let (exact, total, cost) = match (context.runtime.allocation(call), self.final_loan(call, lot)) {
                (Some(Ok(allocation)), _) => {
                    (allocation.fixed_size().filter(|_| allocation.is_unconditional()), allocation.fixed_size(), 0)
                }
                (_, Some(inner)) => (inner.exact, inner.total, inner.cost),
                _ if context.runtime.offers_spare(call) => (None, None, 0),
                _ => {
                    loan.calls.push(call);
                    loan.total = None;
                    continue;
                }
            };
            if loan.cost + cost <= LARGEST_COPY && exact.is_none_or(|bytes| bytes <= context.options.frame_budget) {
                let once = |bytes: Option<u64>| bytes.filter(|_| !flow.repeats(*call));
                loan.calls.push(call);
                (loan.exact, loan.cost, makes_blocks) = (once(exact), loan.cost + cost, true);
                let rounded = once(total).and_then(|bytes| bytes.checked_next_multiple_of(self.alignment));
                loan.total = loan.total.zip(rounded).and_then(|(before, bytes)| before.checked_add(bytes));
            }
        }
        loan.exact = loan.exact.filter(|_| loan.calls.len() == 1);
        loan.total = loan.total.filter(|&total| total <= context.options.frame_budget);
        makes_blocks.then_some(loan)
    }

    /// Replaces `call` by one of a copy that takes `memory`, and returns that.
    pub fn redirect(&mut self, context: &Context, call: Call, form: Form, memory: Value) -> Call {
        let mut pending = Vec::new();
        let redirected = self.redirect_one(context, call, form, memory, &mut pending);
        while let Some((call, memory)) = pending.pop() {
            let caller = call.block().function();
            let replacement = self.redirect_one(context, call, form, memory, &mut pending);
            let others = self.loans.get_mut(&(caller, form.lots().1)).into_iter().flat_map(|loan| &mut loan.calls);
            others.filter(|other| **other == call).for_each(|other| *other = replacement);
        }
        redirected
    }

    fn redirect_one(
        &mut self,
        context: &Context,
        call: Call,
        form: Form,
        memory: Value,
        pending: &mut Vec<(Call, Value)>,
    ) -> Call {
        let (caller, callee) = (call.block().function(), call.callee().expect("a direct call"));
        let copy =
            self.copies.get(&(callee, form)).copied().unwrap_or_else(|| self.copy(context, callee, form, pending));
        let call = call.extend(copy, &[memory]);
        call.remove_attribute(Place::Result, "noalias");
        call.remove_attribute(Place::Whole, "memory");
        context.changed(caller, Cleanup::None);
        call
    }

    fn copy(
        &mut self,
        context: &Context,
        original: Function,
        form: Form,
        pending: &mut Vec<(Call, Value)>,
    ) -> Function {
        let copy = original.copy(&format!("{}.{}", original.name(), form.suffix()), &[context.module.pointer()]);
        // Its result is no longer memory that nothing else points to.
        copy.remove_attribute(Place::Result, "noalias");
        ["memory", "allockind", "allocsize"].into_iter().for_each(|name| copy.remove_attribute(Place::Whole, name));
        self.copies.insert((original, form), copy);
        let (memory, (lot, other)) = (copy.parameters().last().expect("the added parameter"), form.lots());
        let twins: FxHashMap<_, _> = original.calls().zip(copy.calls()).collect();
        if let Some(mut loan) = self.loans.get(&(original, other)).cloned() {
            loan.calls.iter_mut().for_each(|call| *call = twins[call]);
            self.loans.insert((copy, other), loan);
        }
        for call in self.loans[&(original, lot)].calls.iter().map(|call| twins[call]) {
            match context.runtime.allocation(call) {
                Some(Ok(allocation)) if form == Form::Slot => _ = place_if_fitting(&allocation, u64::MAX, |_| memory),
                Some(Ok(allocation)) => place_in_arena(&allocation, Arena(memory), self.alignment),
                _ if context.runtime.offers_spare(call) => spare::attach(call, memory),
                _ if call.callee().is_some_and(|callee| self.loans.contains_key(&(callee, lot))) => {
                    pending.push((call, memory))
                }
                _ => {}
            }
        }
        context.copied(original, copy, Cleanup::Registers);
        copy
    }
}
