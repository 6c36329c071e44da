//! Phobos's search for a character in up to 16 bytes calls `memchr` only if the character is there.
//!
//! # Soundness
//! Phobos passes `memchr` the length of a slice, so all of those bytes can be read. Other code may pass more than it
//! has, and rely on the search to stop first.

use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Detour, Marked, Marker, for_short_lengths, is_cold};
use crate::runtime::Hook;
use crate::runtime::d::text::{is_byte_search, searches_slices};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Function};

pub const SHORT_FIND: Rewrite = Rewrite::new("short-find", Pass::Simplify);
const SLICE_SEARCHES: Rewrite = Rewrite::new("slice-searches", Pass::Either).adding_no_code();

/// Marks Phobos's calls before they are inlined among the program's own.
#[derive(Default)]
pub struct SliceSearches;

impl Transform for SliceSearches {
    const REWRITES: &[Rewrite] = &[SLICE_SEARCHES];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        if !searches_slices(context.runtime, scope.function) {
            return Plan::new();
        }
        let calls: Vec<_> = scope.function.calls().collect();
        Plan::for_each(&calls, SLICE_SEARCHES, "", |call| is_byte_search(context.analyses, call).then_some(call))
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        calls.into_iter().for_each(|call| call.mark(Marker::SliceSearch));
        Cleanup::None
    }
}

fn rewrite(call: Call) {
    let (detour, [text, wanted, length]) = (&Detour::around(call), [0, 1, 2].map(|index| call.operand(index)));
    for_short_lengths(detour, length, |piece, offsets| {
        let ones = piece.constant(u64::MAX / 0xFF);
        let pattern = detour.mul(detour.resize(detour.resize(wanted, detour.module.integer(8)), piece), ones);
        // Subtracting 1 from a byte sets its top bit anew only if the byte is 0, or one below it was.
        let borrows = offsets.iter().fold(piece.zero(), |borrows, &at| {
            let rest = detour.xor(detour.freeze(detour.load_unaligned(piece, detour.offset(text, at))), pattern);
            detour.or(borrows, detour.and(detour.sub(rest, ones), detour.not(rest)))
        });
        let is_there = detour.is_not_zero(detour.and(borrows, detour.mul(ones, piece.constant(0x80))));
        detour.when(is_there, || detour.fall_back());
        Some(detour.null())
    });
    call.unmark(Marker::SliceSearch);
}

#[derive(Default)]
pub struct ShortSearches;

impl Transform for ShortSearches {
    const REWRITES: &[Rewrite] = &[SHORT_FIND];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        // The link may yet find that a length is constant, and LLVM then does better.
        let is_wanted = |call: &Call| {
            context.stage != Stage::BeforeLink
                && call.is_marked(Marker::SliceSearch)
                && !call.operand(2).is_constant()
                && !is_cold(context.analyses, **call)
        };
        let calls: Vec<_> =
            scope.function.calls().filter(|&call| is_byte_search(context.analyses, call)).filter(is_wanted).collect();
        // The pieces take registers, which each level of a recursion would save.
        if calls.is_empty() || context.recursion_of(scope.function).is_possible() {
            return Plan::new();
        }
        Plan::for_each(&calls, SHORT_FIND, "up to 16 bytes are searched inline", Some)
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        calls.into_iter().for_each(rewrite);
        Cleanup::None
    }
}
