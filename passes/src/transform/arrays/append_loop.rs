//! In a loop, `~=` is a compare and a store against the capacity that its block already has.
//!
//! Caching it costs three calls, so that starts only once several appends in a row have continued one array. The
//! runtime still does all growing, so an array moves exactly when it did.

use crate::analysis::arrays;
use crate::analysis::survey::Survey;
use crate::edit::arrays::ArrayCalls;
use crate::edit::capacity::{Attempt, CachedCapacity, DISTURBING};
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{Detour, Flow, Marked, Marker, Region, is_landing_pad, only_if};
use crate::limits::arrays::{BARRIER_SHARE, CACHE_BYTES, MOST_BARRIERS, MOST_CACHES, STREAK};
use crate::limits::growth::MOST_APPENDS;
use crate::runtime::d::arrays::Growth;
use crate::runtime::d::blocks::{GcCall, SIZE_CLASSES};
use crate::runtime::{Hook, Primitive};
use crate::transform::{OUTLINE, Pass, Plan, Rewrite, Scope, Transform};
use indexmap::{IndexMap, IndexSet};
use llvm::{BasicBlock, Builder, Call, Compare, Function, Loop, Value};
use rustc_hash::FxHashSet;

pub const APPEND_LOOP: Rewrite = Rewrite::new("append-loop", Pass::Simplify);

pub struct AppendingLoop {
    header: BasicBlock,
    growths: Vec<Growth>,
    /// The instructions before which the room is given back.
    barriers: Vec<Value>,
    exits: Vec<(BasicBlock, BasicBlock)>,
    relies_on: Vec<Function>,
}

pub enum Change {
    Cache(AppendingLoop),
    Outline(Region),
}

fn examine(context: &Context, around: Loop, survey: &mut Survey) -> Option<AppendingLoop> {
    let inside: FxHashSet<_> = around.basic_blocks().iter().copied().collect();
    let (header, growths, barriers) = (around.header(), Vec::new(), Vec::new());
    let mut found = AppendingLoop { header, growths, barriers, exits: Vec::new(), relies_on: Vec::new() };
    for &bb in around.basic_blocks() {
        for at in bb.instructions() {
            match at
                .as_call()
                .and_then(|call| Growth::of(context.runtime, call))
                .filter(|it| !it.call.is_marked(Marker::CachedAppend))
            {
                Some(growth) => found.growths.push(growth),
                None => match survey.lacks(context.runtime, at, DISTURBING) {
                    Some(functions) => found.relies_on.extend(functions),
                    None => found.barriers.push(at),
                },
            }
        }
        if found.barriers.len() > MOST_BARRIERS || found.growths.len() > MOST_APPENDS {
            return None;
        }
        // Nothing is cached once a barrier has run.
        let ends_in_barrier = found.barriers.last().is_some_and(|&last| last == bb.terminator());
        found
            .exits
            .extend(bb.successors().filter(|next| !inside.contains(next) && !ends_in_barrier).map(|next| (bb, next)));
    }
    let appends: f64 = found.growths.iter().map(|growth| context.analyses.frequency(growth.call.basic_block())).sum();
    let interrupted: IndexSet<_> = found.barriers.iter().map(|barrier| barrier.basic_block()).collect();
    let interruptions: f64 = interrupted.into_iter().map(|bb| context.analyses.frequency(bb)).sum();
    (interruptions <= BARRIER_SHARE * appends).then_some(found)
}

/// For each append, the outermost loop around it in which a cache would last.
fn choose_loops(context: &Context, calls: &[Call], survey: &mut Survey) -> Vec<AppendingLoop> {
    let mut examined: IndexMap<Loop, Option<AppendingLoop>> = IndexMap::new();
    let mut chosen = FxHashSet::default();
    for call in calls.iter().filter(|call| !call.is_marked(Marker::CachedAppend)) {
        let loops = context.analyses.loops_around(call.basic_block());
        chosen.extend(
            loops
                .take_while(|&around| {
                    examined.entry(around).or_insert_with(|| examine(context, around, survey)).is_some()
                })
                .last(),
        );
    }
    let is_outermost =
        |around: &Loop| context.analyses.loops_around(around.header()).skip(1).all(|outer| !chosen.contains(&outer));
    examined
        .into_iter()
        .filter(|(around, _)| chosen.contains(around) && is_outermost(around))
        .filter_map(|entry| entry.1)
        .collect()
}

/// The instructions before which the loop has been left.
fn exit_points(found: &AppendingLoop) -> IndexSet<Value> {
    let sources: FxHashSet<_> = found.exits.iter().map(|exit| exit.0).collect();
    let exits: IndexSet<_> = found.exits.iter().copied().collect();
    // Giving back is harmless on any other way into the basic block, but might be slow there.
    let is_own = |to: BasicBlock| to.predecessors().all(|from| sources.contains(&from)) || is_landing_pad(to);
    let own: FxHashSet<_> = exits.iter().map(|exit| exit.1).filter(|&to| is_own(to)).collect();
    exits.into_iter().map(|(from, to)| if own.contains(&to) { to } else { from.split_edge(to) }.start()).collect()
}

/// The variables of one array.
#[derive(Clone, Copy)]
struct Cache {
    room: CachedCapacity,
    /// How many appends in a row have continued the one before.
    streak: Value,
}

fn rewrite_append(context: &Context, growth: Growth, own: Cache, all: &[Cache], calls: ArrayCalls) {
    let Attempt { detour, old_end, continues } = own.room.try_first(growth);
    let others = || all.iter().filter(|other| other.streak != own.streak);
    own.room.give_back_if(context, *growth.call, |build, _, _| build.truth(true));
    for other in others() {
        // It may be on this very block.
        other.room.give_back_if(context, *growth.call, |build, end, limit| {
            build.and(build.compare(end, Compare::AtMost, old_end), build.compare(old_end, Compare::AtMost, limit))
        });
    }
    // Growing in place runs no finaliser, so the other arrays can keep their room. It is also quicker than the hook.
    let in_place = Detour::around(growth.call);
    let new_size = growth.bytes(&in_place, in_place.add(growth.length(), growth.added()));
    // With nothing cached, a null array seems to continue too.
    in_place.when(in_place.or(in_place.not(continues), in_place.is_zero(old_end)), || in_place.fall_back());
    if others().next().is_none() {
        // A block is full only at the end of a granule. There the hook would ask a second time.
        let changed = in_place.xor(new_size, growth.bytes(&in_place, growth.length()));
        in_place
            .when(in_place.compare(in_place.word(SIZE_CLASSES[0]), Compare::AtMost, changed), || in_place.fall_back());
    }
    let has_grown = calls.expand(&in_place, growth.pointer(), growth.bytes(&in_place, growth.length()), new_size);
    in_place.when(in_place.not(has_grown), || in_place.fall_back());
    in_place.answer(Some(growth.pointer()));
    others().for_each(|other| other.room.give_back_if(context, *growth.call, |build, _, _| build.truth(true)));

    let build = Builder::before(detour.after_call());
    let end = build.offset(in_place.result.expect("the array"), new_size);
    let count =
        build.select(continues, build.add(build.load(build.module.word(), own.streak), build.word(1)), build.word(0));
    build.store(count, own.streak);
    own.room.set(&build, end, end);
    only_if(
        detour.after_call(),
        |build| build.compare(build.word(STREAK), Compare::AtMost, count),
        |build| own.room.take_rest(context, build, end),
    );
}

fn rewrite(context: &Context, found: &AppendingLoop, exits: &IndexSet<Value>, calls: ArrayCalls) {
    let arrays = arrays::group(context.runtime, &found.growths);
    let build = Builder::before(*found.growths[0].call);
    let new_cache = |_| Cache {
        room: CachedCapacity::new(&build, calls),
        streak: build.initialized_variable(build.word(0), "streak"),
    };
    let caches: Vec<_> = (0..arrays.len().min(MOST_CACHES)).map(new_cache).collect();
    let mut previous = None;
    let is_first = |&&barrier: &&Value| {
        !previous.replace(barrier).is_some_and(|previous: Value| {
            let mut between = std::iter::successors(previous.next(), |at| at.next()).take_while(|&at| at != barrier);
            previous.basic_block() == barrier.basic_block()
                && between.all(|at| found.growths.iter().all(|growth| *growth.call != at))
        })
    };
    for &at in exits.iter().chain(found.barriers.iter().filter(is_first)) {
        caches.iter().for_each(|cache| cache.room.give_back(context, &Builder::before(at)));
    }
    for (array, &cache) in arrays.iter().zip(caches.iter().cycle()) {
        array.growths.iter().for_each(|&growth| rewrite_append(context, growth, cache, &caches, calls));
    }
    context.rely_on_bodies(&found.relies_on);
}

#[derive(Default)]
pub struct AppendLoop {
    survey: Survey,
}

impl Transform for AppendLoop {
    const REWRITES: &[Rewrite] = &[APPEND_LOOP, OUTLINE];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Primitive(Primitive::Grow(_))));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Change;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (mut plan, function) = (Plan::new(), scope.function);
        let loops = choose_loops(context, &scope.calls, &mut self.survey);
        if loops.is_empty() || !context.runtime.can_call(&GcCall::FOR_ARRAYS) || context.is_left_to_link(function) {
            return plan;
        }
        let (recursion, flow) = (context.recursion_of(function), std::cell::LazyCell::new(|| Flow::of(function)));
        let (mut appends, mut outlined) = (0, FxHashSet::default());
        for found in loops {
            let at = *found.growths[0].call;
            appends += found.growths.len();
            if appends > 2 * MOST_APPENDS {
                break;
            } else if recursion.tolerates(CACHE_BYTES * found.growths.len().min(MOST_CACHES) as u64) {
                plan.propose(APPEND_LOOP, at, "appends in this loop use a cached capacity", Change::Cache(found));
            } else if context.stage != Stage::BeforeLink
                && let Some(region) = Region::of_loop(context.analyses, &flow, found.header)
                    .filter(|region| recursion.is_avoided_by(region))
                && region.instructions().all(|at| outlined.insert(at))
            {
                plan.propose_quietly(OUTLINE, at, Change::Outline(region));
            }
        }
        // Outlining moves the exits of the other loops.
        if !outlined.is_empty() && OUTLINE.is_on(context) {
            plan.proposals.retain(|proposal| proposal.rewrite == OUTLINE);
            plan.goes_on = true;
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        let (mut loops, mut regions) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Cache(found) => loops.push(found),
                Change::Outline(region) => regions.push(region),
            }
        }
        context.outline(function, &regions);
        // Edges are split before any basic block is.
        let exits: Vec<_> = loops.iter().map(exit_points).collect();
        loops
            .iter()
            .zip(&exits)
            .for_each(|(found, exits)| rewrite(context, found, exits, ArrayCalls::declare(context)));
        Cleanup::Registers
    }
}
