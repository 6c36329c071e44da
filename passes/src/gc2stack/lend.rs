//! Private copies of functions that take memory from their caller for the blocks that they leave behind.
//!
//! # Soundness
//! Those blocks are a part of the one fresh node in the function's summary, so the caller's verdict on that node
//! covers them. A copy never hands out the same bytes twice: a single slot goes to a site that runs at most once,
//! and an arena only grows.

use super::slots::{place_if_fitting, place_in_arena};
use crate::context::{Cleanup, Context};
use crate::escape::Group;
use crate::ir::{Flow, can_copy, instruction_count};
use llvm::{Call, Function, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// In instructions: the most that is copied for one call.
const LARGEST_COPY: usize = 1200;

/// What a function would put in its caller's frame.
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
    loans: FxHashMap<Function, Loan>,
    /// The group at hand, whose loans are not final.
    open: FxHashSet<Function>,
    /// By original, and by whether the copy takes a single slot.
    copies: FxHashMap<(Function, bool), Function>,
}

impl Lender {
    pub fn new(alignment: u64) -> Self {
        Self { alignment, loans: FxHashMap::default(), open: FxHashSet::default(), copies: FxHashMap::default() }
    }

    pub fn start_group(&mut self, group: &Group) {
        self.open = group.members.iter().copied().collect();
    }

    pub fn may_lend(&self, callee: Function) -> bool {
        self.open.contains(&callee) || self.loans.contains_key(&callee)
    }

    pub fn can_own(&self, callee: Function) -> bool {
        !self.open.contains(&callee) && self.loans.contains_key(&callee)
    }

    /// The `exact` and `total` sizes.
    pub fn demand(&self, callee: Function) -> (Option<u64>, Option<u64>) {
        self.loans.get(&callee).map_or((None, None), |loan| (loan.exact, loan.total))
    }

    /// Notes the calls of a finished function whose blocks only its caller can reach afterwards.
    pub fn offer(&mut self, context: &Context, function: Function, calls: &[Call]) {
        // The tables' own code is large, and other rewrites need to recognise its calls.
        if calls.is_empty() || !can_copy(function) || function.name().starts_with("_D4core8internal5newaa") {
            return;
        }
        let flow = Flow::of(function);
        let mut loan = Loan { calls: Vec::new(), exact: None, total: Some(0), cost: instruction_count(function) };
        let mut makes_blocks = false;
        for &call in calls {
            let inner = call.callee().filter(|&callee| self.can_own(callee)).map(|callee| &self.loans[&callee]);
            let (exact, total, cost) = match (context.runtime.allocation(call), inner) {
                (Some(Ok(allocation)), _) => {
                    (allocation.fixed_size().filter(|_| allocation.is_unconditional()), allocation.fixed_size(), 0)
                }
                (_, Some(inner)) => (inner.exact, inner.total, inner.cost),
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
        if makes_blocks {
            loan.exact = loan.exact.filter(|_| loan.calls.len() == 1);
            loan.total = loan.total.filter(|&total| total <= context.options.frame_budget);
            self.loans.insert(function, loan);
        }
    }

    /// Makes `call` one of a copy that takes `memory`: a slot for its one block, or an arena.
    pub fn redirect(&mut self, context: &Context, call: Call, callee: Function, single: bool, memory: Value) {
        let mut pending = vec![(call, callee, memory)];
        while let Some((call, callee, memory)) = pending.pop() {
            let copy = self
                .copies
                .get(&(callee, single))
                .copied()
                .unwrap_or_else(|| self.copy(context, callee, single, &mut pending));
            let caller = call.block().function();
            let call = call.extend(copy, &[memory]);
            call.remove_attribute(Place::Result, "noalias");
            call.remove_attribute(Place::Whole, "memory");
            context.changed(caller, Cleanup::None);
        }
    }

    fn copy(
        &mut self,
        context: &Context,
        original: Function,
        single: bool,
        pending: &mut Vec<(Call, Function, Value)>,
    ) -> Function {
        let copy = original.copy(
            &format!("{}.{}", original.name(), if single { "slot" } else { "arena" }),
            &[context.module.pointer()],
        );
        // Its result is no longer memory that nothing else points to.
        copy.remove_attribute(Place::Result, "noalias");
        ["memory", "allockind", "allocsize"].into_iter().for_each(|name| copy.remove_attribute(Place::Whole, name));
        self.copies.insert((original, single), copy);
        let memory = copy.parameters().last().expect("the added parameter");
        let twins: FxHashMap<_, _> = original.calls().zip(copy.calls()).collect();
        for call in self.loans[&original].calls.iter().map(|call| twins[call]) {
            match context.runtime.allocation(call) {
                Some(Ok(allocation)) if single => _ = place_if_fitting(&allocation, u64::MAX, |_| memory),
                Some(Ok(allocation)) => place_in_arena(&allocation, memory, self.alignment),
                _ => pending.extend(
                    call.callee().filter(|callee| self.loans.contains_key(callee)).map(|callee| (call, callee, memory)),
                ),
            }
        }
        context.copied(original, copy, Cleanup::Registers);
        copy
    }
}
