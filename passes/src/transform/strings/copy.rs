//! Up to 16 bytes are appended, concatenated or put into an `Appender` without `memcpy`.
//!
//! # Soundness
//! Exactly the same bytes are read and written. The bytes may hold a pointer, which a collection would not see while
//! it is in pieces. So its source, which the copy does not overlap, is kept alive to the end.

use crate::edit::slots::keep_alive;
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Detour, Marked, Marker, Transfer, for_short_lengths, is_cold, is_in_loop, transfer};
use crate::limits::arrays::MOST_SHORT_COPIES;
use crate::limits::stack::SMALL_ELEMENT;
use crate::runtime::Hook;
use crate::runtime::d::library::is_shared_by_arrays;
use crate::runtime::d::names::is_d;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function, Value};

const SHORT_COPY: Rewrite = Rewrite::new("short-copy", Pass::Simplify);

/// A copy of a varying number of bytes or characters.
fn copy_of_text(call: Call) -> Option<Transfer> {
    let is_plain = || !call.is_used() && !call.is_volatile() && !call.is_marked(Marker::SlowPath);
    let is_text = |bytes: Value| !bytes.is_constant() && bytes.as_product().1 < SMALL_ELEMENT;
    transfer(call).filter(|it| call.target().name().contains("memcpy") && is_text(it.bytes) && is_plain())
}

fn rewrite(call: Call, Transfer { to, from, bytes }: Transfer) {
    let (detour, from) = (Detour::around(call), from.expect("a copy"));
    for_short_lengths(&detour, bytes, |piece, offsets| {
        let pieces: Vec<_> =
            offsets.iter().map(|&at| (detour.load_unaligned(piece, detour.offset(from, at)), at)).collect();
        pieces.into_iter().for_each(|(piece, at)| detour.store_unaligned(piece, detour.offset(to, at)));
        keep_alive(&detour, from);
        None
    });
    call.mark(Marker::SlowPath);
}

#[derive(Default)]
pub struct ShortCopies {
    is_d: Option<bool>,
}

impl Transform for ShortCopies {
    const REWRITES: &[Rewrite] = &[SHORT_COPY];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = (Call, Transfer);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let function = scope.function;
        if context.stage == Stage::BeforeLink || !*self.is_d.get_or_insert_with(|| is_d(context.module)) {
            return Plan::new();
        }
        // These are what the loops of other functions call.
        let is_shared = is_shared_by_arrays(function);
        let is_hot =
            |call: Call| (is_shared || is_in_loop(context.analyses, *call)) && !is_cold(context.analyses, *call);
        let calls: Vec<_> = function.calls().filter(|&call| copy_of_text(call).is_some() && is_hot(call)).collect();
        // The pieces take registers, which each level of a recursion would save.
        let may_recurse = || !is_shared && context.recursion_of(function).is_possible();
        if calls.is_empty() || calls.len() > MOST_SHORT_COPIES || may_recurse() {
            return Plan::new();
        }
        Plan::for_each(&calls, SHORT_COPY, "up to 16 bytes are copied inline", |call| Some((call, copy_of_text(call)?)))
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|(call, copy)| rewrite(call, copy));
        Cleanup::None
    }
}
