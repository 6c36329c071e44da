//! In a loop, `~=` is a compare and a store against the capacity that its block already has.
//!
//! Claiming costs three calls, so it starts only once several appends in a row have continued one array. The
//! runtime still does all growing, so an array moves exactly when it did.

use super::calls_by_function;
use super::claim::{Claim, is_claimed, judge};
use crate::context::{Cleanup, Context};
use crate::ir::only_if;
use crate::rewrite::Rewrite;
use crate::runtime::arrays::{self, ArrayCalls, Growth};
use crate::runtime::{Hook, Primitive};
use crate::survey::{Finding, Survey};
use indexmap::{IndexMap, IndexSet};
use llvm::{Block, Builder, Compare, Function, Loop, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// So many appends in a row go to the runtime before room is claimed. A loop that ends just after is the worst case.
const STREAK: u64 = 16;
/// More arrays than this share claims.
const MOST_CLAIMS: usize = 4;
/// The places where room must be given back: how many, and how often they run for each append.
const MOST_BARRIERS: usize = 24;
const BARRIER_SHARE: f64 = 0.26;

struct Region {
    growths: Vec<Growth>,
    barriers: Vec<Value>,
    exits: Vec<(Block, Block)>,
    relies_on: Vec<Function>,
}

fn examine(context: &Context, around: Loop, survey: &mut Survey<impl Fn(Value) -> Finding>) -> Option<Region> {
    let inside: FxHashSet<_> = around.blocks().iter().copied().collect();
    let mut region = Region { growths: Vec::new(), barriers: Vec::new(), exits: Vec::new(), relies_on: Vec::new() };
    for &block in around.blocks() {
        for at in block.instructions() {
            match at.as_call().filter(|&call| !is_claimed(call)).and_then(|call| Growth::of(&context.runtime, call)) {
                Some(growth) => region.growths.push(growth),
                None => survey
                    .of(at)
                    .map_or_else(|| region.barriers.push(at), |functions| region.relies_on.extend(functions)),
            }
        }
        // Nothing is claimed once a barrier has run.
        let is_settled = region.barriers.last().is_some_and(|&last| last == block.terminator());
        region
            .exits
            .extend(block.successors().filter(|next| !inside.contains(next) && !is_settled).map(|next| (block, next)));
    }
    let frequency = |at: Value| context.analyses.frequency(at.block());
    let appends: f64 = region.growths.iter().map(|growth| frequency(*growth.call)).sum();
    let blocks: IndexSet<_> = region.barriers.iter().map(|barrier| barrier.block()).collect();
    let interruptions: f64 = blocks.iter().map(|block| frequency(block.terminator())).sum();
    (region.barriers.len() <= MOST_BARRIERS && interruptions <= BARRIER_SHARE * appends).then_some(region)
}

/// For each append, the outermost loop around it in which a claim would last.
fn regions(context: &Context, calls: &[llvm::Call], survey: &mut Survey<impl Fn(Value) -> Finding>) -> Vec<Region> {
    let mut examined: IndexMap<Loop, Option<Region>> = IndexMap::new();
    let mut chosen = FxHashMap::default();
    for call in calls.iter().filter(|&&call| !is_claimed(call)) {
        let loops = context.analyses.loops_around(call.block());
        let best = loops
            .take_while(|&around| examined.entry(around).or_insert_with(|| examine(context, around, survey)).is_some())
            .last();
        chosen.extend(best.map(|best| (best, best.header())));
    }
    let is_outermost = |around: &Loop| {
        context
            .analyses
            .loops_around(around.header())
            .skip_while(|it| it != around)
            .skip(1)
            .all(|outer| !chosen.contains_key(&outer))
    };
    examined
        .into_iter()
        .filter(|(around, _)| chosen.contains_key(around) && is_outermost(around))
        .filter_map(|entry| entry.1)
        .collect()
}

/// The instructions before which the loop has been left.
fn exit_points(region: &Region) -> IndexSet<Value> {
    let sources: FxHashSet<_> = region.exits.iter().map(|exit| exit.0).collect();
    let exits: IndexSet<_> = region.exits.iter().copied().collect();
    // Giving back is harmless on any other way into the block, but might be slow there.
    let is_own = |to: Block| {
        to.predecessors().all(|from| sources.contains(&from))
            || to.instructions().any(|at| at.opcode() == Opcode::LandingPad)
    };
    let own: FxHashSet<_> = exits.iter().map(|exit| exit.1).filter(|&to| is_own(to)).collect();
    exits.into_iter().map(|(from, to)| if own.contains(&to) { to } else { from.split_edge(to) }.start()).collect()
}

fn rewrite(context: &Context, region: &Region, exits: &IndexSet<Value>, calls: ArrayCalls) {
    let arrays = arrays::group(&context.runtime, &region.growths);
    let build = Builder::before(*region.growths[0].call);
    let new_claim = |_| (Claim::new(&build, calls), build.initialized_variable(build.word(0), "streak"));
    let claims: Vec<_> = (0..arrays.len().min(MOST_CLAIMS)).map(new_claim).collect();
    for &exit in exits {
        claims.iter().for_each(|(claim, _)| claim.give_back(context, &Builder::before(exit)));
    }
    let mut previous = None;
    for &barrier in &region.barriers {
        let build = Builder::before(barrier);
        let is_covered = previous.replace(barrier).is_some_and(|previous: Value| {
            let mut between = std::iter::successors(previous.next(), |at| at.next()).take_while(|&at| at != barrier);
            previous.block() == barrier.block()
                && between.all(|at| region.growths.iter().all(|growth| *growth.call != at))
        });
        claims.iter().filter(|_| !is_covered).for_each(|(claim, _)| claim.give_back(context, &build));
    }
    for (number, array) in arrays.iter().enumerate() {
        let (claim, streak) = claims[number % claims.len()];
        for &growth in &array.growths {
            let attempt = claim.try_first(context, growth);
            // Another claim may be on this very block.
            for (other, _) in claims.iter().filter(|(_, other)| *other != streak) {
                let within = |build: &Builder, end, limit| {
                    build.and(
                        build.compare(end, Compare::AtMost, attempt.old_end),
                        build.compare(attempt.old_end, Compare::AtMost, limit),
                    )
                };
                other.give_back_if(context, *growth.call, within);
            }
            let build = Builder::before(attempt.after_call);
            let end = build.offset(*growth.call, growth.bytes(&build, build.add(growth.length(), growth.added())));
            let count = build.select(
                attempt.continues,
                build.add(build.load(build.module.word(), streak), build.word(1)),
                build.word(0),
            );
            build.store(count, streak);
            claim.set(&build, end, end);
            only_if(
                attempt.after_call,
                |build| build.compare(build.word(STREAK), Compare::AtMost, count),
                |build| claim.claim_rest(context, build, end),
            );
        }
    }
}

pub fn run(context: &Context, relied_on: &mut IndexSet<Function>) {
    let mut survey = Survey::new(|at| judge(context, at));
    let wanted =
        |hook: Hook| matches!(hook, Hook::Primitive(Primitive::Grow(_))) && context.allows(Rewrite::AppendLoop);
    for (function, calls) in calls_by_function(context, wanted) {
        let mut regions = regions(context, &calls, &mut survey);
        let Some(array_calls) = regions.first().and_then(|_| ArrayCalls::declare(&context.runtime, context.module))
        else {
            continue;
        };
        regions.retain(|region| {
            context.announce(Rewrite::AppendLoop, *region.growths[0].call, "appends in this loop use a cached capacity")
        });
        // Edges are split before any block is.
        let exits: Vec<_> = regions.iter().map(exit_points).collect();
        for (region, exits) in regions.iter().zip(&exits) {
            rewrite(context, region, exits, array_calls);
            relied_on.extend(&region.relies_on);
            context.changed(function, Cleanup::Registers);
        }
    }
}
