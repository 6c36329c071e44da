//! An array that starts empty, or as a block made here, and is the only reference to its block grows on the stack.
//!
//! # Soundness
//! No other pointer into the block is live across an append, so no program can tell where the array moved, or that
//! a popped element was overwritten. A use that could ask for its capacity moves it to the heap first.

mod grow;
mod reserve;

use crate::analysis::aliases::{Aliases, Exit, Ranges};
use crate::analysis::arrays::{self, Array};
use crate::analysis::escape::Hop;
use crate::analysis::garbage::Dependence;
use crate::analysis::stack::Recursion;
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Flow, Marked, Marker, Region, has_unscanned_frame, is_cold};
use crate::limits::arrays::{BUFFER, FEWEST_ELEMENTS, MOST_EXITS, WANTED_ELEMENTS};
use crate::limits::growth::MOST_APPENDS;
use crate::limits::stack::{FAIR_SHARE, SMALLEST_BUFFER};
use crate::runtime::d::arrays::Growth;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::{Allocation, Hook, LEAST_ALIGNMENT, Primitive, WIDEST_ALIGNMENT};
use crate::transform::{OUTLINE, Pass, Plan, Proposal, Reason, Rewrite, Scope, Transform};
use llvm::{Call, Function};
use reserve::Reservation;

use std::cell::LazyCell;

pub const APPEND_BUFFER: Rewrite = Rewrite::new("append-buffer", Pass::Promote);
const APPEND_RESERVE: Rewrite = Rewrite::new("append-reserve", Pass::Promote);

pub struct LocalArray<'a> {
    growths: Vec<Growth>,
    /// The blocks that it may start as.
    blocks: Vec<Allocation<'a>>,
    aliases: Aliases,
    bytes: u64,
    alignment: u64,
}

pub enum Change<'a> {
    Buffer(LocalArray<'a>),
    Reserve(Reservation),
    Outline(Region),
}

/// The allocation, if its block is of the kind that an append to this array would make.
fn first_block<'a>(context: &Context<'a>, origin: Call, first: Growth) -> Option<Allocation<'a>> {
    let is_open = !origin.is_marked(Marker::SlowPath) && !origin.is_marked(Marker::Spill);
    let allocation = context.runtime.allocation(origin)?.ok().filter(|_| is_open)?;
    let is_alike = match allocation.allocator.finalizer_flag {
        Some(flags) => origin.operand(flags.argument) == first.element.attributes(context.module),
        None => !origin.ty().is_pointer() && (allocation.holds_no_pointers || first.element.scanned),
    };
    (is_alike && allocation.fixed_size() != Some(0)).then_some(allocation)
}

/// The array's aliases, if it is the only reference to its block at each append.
fn trace(context: &Context, array: &Array, flow: &Flow) -> Result<(Aliases, Ranges), Reason> {
    let growths = &array.growths;
    let roots: Vec<_> = growths.iter().map(|growth| growth.call).chain(array.origins.iter().copied()).collect();
    let aliases = Aliases::trace(context.analysis(), &roots).ok_or(Reason::NotOwnArray)?;
    let grows_again = roots.len() > 1 || flow.repeats(*roots[0]);
    // A move keeps neither reserved room nor the attributes that `.length` gives a block.
    let can_move = growths.iter().all(|growth| growth.is_append());
    if let Some(&exit) = aliases.exits.first().filter(|_| !grows_again || !can_move || aliases.exits.len() > MOST_EXITS)
    {
        return Err(match exit {
            Exit::Before(at) => Reason::Escapes([Hop::at(at)].into()),
            Exit::NewKey(call) | Exit::Inside(call, _) => Reason::Escapes([Hop::at(*call)].into()),
            Exit::Edge(..) => Reason::NotOwnArray,
        });
    }
    let ranges = aliases.ranges(flow);
    if roots.iter().any(|&root| !ranges.live_across(flow, root).is_empty()) {
        return Err(Reason::SharedArray);
    }
    let is_own = growths.iter().all(|growth| aliases.has_member(growth.pointer()) || growth.pointer().is_constant());
    if is_own { Ok((aliases, ranges)) } else { Err(Reason::NotOwnArray) }
}

/// What is worked out at most once for all arrays of a function.
struct Surroundings<'a> {
    flow: &'a dyn std::ops::Deref<Target = Flow>,
    recursion: &'a dyn std::ops::Deref<Target = Recursion>,
    dependence: &'a dyn Fn(Call) -> Option<Dependence>,
}

fn examine<'a>(context: &Context<'a>, array: &Array, around: &Surroundings) -> Result<Change<'a>, Reason> {
    let (growths, first) = (&array.growths, array.growths[0]);
    let function = first.call.basic_block().function();
    let blocks: Option<Vec<_>> = array.origins.iter().map(|&origin| first_block(context, origin, first)).collect();
    let blocks = blocks.ok_or(Reason::NotOwnArray)?;
    let refusal = match () {
        () if !array.starts_constant && blocks.is_empty() => Some(Reason::NotOwnArray),
        () if growths.iter().any(|growth| growth.element != first.element) => Some(Reason::NotOwnArray),
        () if !APPEND_BUFFER.is_on(context) => Some(Reason::SwitchedOff(APPEND_BUFFER)),
        () if first.element.scanned && has_unscanned_frame(function) => Some(Reason::UnscannedFrame),
        () if growths.len() > MOST_APPENDS => Some(Reason::CodeGrowth),
        () if growths.iter().all(|growth| is_cold(context.analyses, *growth.call)) => Some(Reason::Cold),
        () if !context.runtime.can_call(&GcCall::FOR_ARRAYS) => Some(Reason::OpaqueHook),
        () => growths.iter().find_map(|growth| (around.dependence)(growth.call)).map(Reason::Needed),
    };
    refusal.map_or(Ok(()), Err)?;
    let (aliases, ranges) = trace(context, array, around.flow)?;
    if context.is_left_to_link(function) {
        return Err(Reason::LeftToLink);
    }
    let alignment = blocks.iter().map(Allocation::alignment).fold(WIDEST_ALIGNMENT, u64::max);
    let least = blocks
        .iter()
        .filter_map(Allocation::fixed_size)
        .fold((FEWEST_ELEMENTS * first.element.size).max(SMALLEST_BUFFER), u64::max);
    let size_in = |recursion: &Recursion| {
        // Half of what is left stays for the other blocks of the frame.
        let room = context.room(function, recursion, alignment);
        let bytes = BUFFER.max(WANTED_ELEMENTS * first.element.size).min((room / 2).max(room.min(FAIR_SHARE)));
        Some(bytes / LEAST_ALIGNMENT * LEAST_ALIGNMENT).filter(|&bytes| bytes >= least)
    };
    size_in(&Recursion::default()).ok_or(Reason::Budget)?;
    if let Some(bytes) = size_in(around.recursion) {
        return Ok(Change::Buffer(LocalArray { growths: growths.clone(), blocks, aliases, bytes, alignment }));
    }
    let may_outline = OUTLINE.is_on(context) && context.stage != Stage::BeforeLink;
    let region = may_outline.then(|| ranges.region(around.flow, context.analyses)).flatten();
    region
        .filter(|region| around.recursion.is_avoided_by(region))
        .map(Change::Outline)
        .ok_or(Reason::lack_of_room(around.recursion))
}

#[derive(Default)]
pub struct AppendBuffer;

impl Transform for AppendBuffer {
    const REWRITES: &[Rewrite] = &[APPEND_BUFFER, APPEND_RESERVE, OUTLINE];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| {
        matches!(
            hook,
            Hook::Primitive(Primitive::Grow(_) | Primitive::Resize(_) | Primitive::Reserve(_) | Primitive::Shrink(_))
        )
    });
    const NEEDS_ORDINARY: bool = true;
    const EXPLAINS: bool = true;
    type Change<'a> = Change<'a>;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (runtime, function) = (context.runtime, scope.function);
        let open = scope.calls.iter().filter(|call| !call.is_marked(Marker::SlowPath));
        let mut arrays =
            arrays::group(runtime, &open.filter_map(|&call| Growth::of_any_kind(runtime, call)).collect::<Vec<_>>());
        if arrays.len() > 1 {
            let heat = |array: &Array| {
                array.growths.iter().map(|growth| context.analyses.frequency(growth.call.basic_block())).sum::<f64>()
            };
            arrays.sort_by_cached_key(|array| std::cmp::Reverse(heat(array) as u128));
        }
        let dependence = LazyCell::new(|| context.program().garbage.borrow().dependence(runtime, function));
        let (flow, recursion) =
            (LazyCell::new(|| Flow::of(function)), LazyCell::new(|| context.recursion_of(function)));
        let around = Surroundings { flow: &flow, recursion: &recursion, dependence: &|call| dependence(call) };
        let mut plan = Plan::new();
        for array in arrays {
            let (at, sites) = (
                *array.growths[0].call,
                array.growths.iter().map(|growth| growth.call).filter(|&call| runtime.is_site(call)).map(|call| *call),
            );
            match examine(context, &array, &around)
                .and_then(|change| (scope.rounds_left > 0).then_some(change).ok_or(Reason::CodeGrowth))
            {
                Err(reason) => {
                    plan.refusals.extend(sites.map(|site| (site, reason.clone())));

                    continue;
                }
                Ok(Change::Buffer(local)) => {
                    let message =
                        format!("promoted: grows in {} bytes of stack until it is full or escapes", local.bytes).into();
                    let sites = sites.chain(array.origins.iter().map(|origin| **origin)).collect();
                    plan.proposals.push(Proposal {
                        rewrite: APPEND_BUFFER,
                        at,
                        message,
                        sites,
                        change: Change::Buffer(local),
                    });
                    for reservation in
                        array.growths.iter().filter_map(|&growth| Reservation::find(context, growth, &array.growths))
                    {
                        plan.propose_quietly(APPEND_RESERVE, *reservation.growth.call, Change::Reserve(reservation));
                    }
                }
                Ok(outline) => plan.propose_quietly(OUTLINE, at, outline),
            }
            // The last round has the reasons.
            plan.refusals.clear();
            plan.goes_on = true;
            break;
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let (mut array, mut totals) = (None, Vec::new());
        for change in changes {
            match change {
                Change::Buffer(local) => array = Some(local),
                Change::Reserve(reservation) => {
                    totals.push((reservation.growth.call, reservation.build_total(context)))
                }
                Change::Outline(region) => context.outline(function, &[region]),
            }
        }
        array.into_iter().for_each(|array| grow::put_in_buffer(context, array, &totals));
        Cleanup::Registers
    }
}
