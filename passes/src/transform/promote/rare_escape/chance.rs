//! How likely a block is to reach a use that needs it on the heap.

use crate::analysis::aliases::{Aliases, Exit};
use crate::edit::Context;
use crate::ir::{Flow, can_copy, instruction_count, is_ordinary};
use crate::limits::copies::FOR_RARE_ESCAPE;
use crate::limits::rare::{DEEPEST_CALLEE, MOST_EXITS, MOST_LIKELY, NEW_KEYS};
use llvm::{Analyses, BasicBlock};

/// An exit in an inner loop counts for one round.
fn likelihood(analyses: &Analyses, site: BasicBlock, exit: Exit) -> f64 {
    let (bb, frequency) = match exit {
        Exit::Before(at) => (at.basic_block(), analyses.frequency(at.basic_block())),
        Exit::Edge(from, to) => (from, analyses.frequency(from).min(analyses.frequency(to))),
        Exit::NewKey(call) | Exit::Inside(call, _) => (call.basic_block(), analyses.frequency(call.basic_block())),
    };
    let inner =
        analyses.loops_around(bb).next().filter(|&inner| analyses.loops_around(site).all(|around| around != inner));
    let rounds = inner.map_or(0.0, |inner| analyses.frequency(inner.header())).max(analyses.frequency(site));
    (frequency / rounds).min(1.0) * if matches!(exit, Exit::NewKey(_)) { NEW_KEYS } else { 1.0 }
}

/// How likely a block from `site` is to move, if that is at most `limit`. Exits become `Inside` where it takes that.
pub fn chance_of_move(
    context: &Context,
    aliases: &mut Aliases,
    site: BasicBlock,
    limit: f64,
    depth: u32,
) -> Option<f64> {
    if aliases.exits.len() > MOST_EXITS {
        return None;
    }
    let mut chances: Vec<_> =
        aliases.exits.iter().map(|&exit| (exit, likelihood(context.analyses, site, exit))).collect();
    if chances.iter().map(|entry| entry.1).sum::<f64>() > limit && depth < DEEPEST_CALLEE {
        for (exit, chance) in &mut chances {
            if let Some((inside, share)) = look_inside(context, aliases, *exit, depth) {
                (*exit, *chance) = (inside, *chance * share);
            }
        }
        aliases.exits = chances.iter().map(|entry| entry.0).collect();
    }
    Some(chances.iter().map(|entry| entry.1).sum()).filter(|&total| total <= limit)
}

fn look_inside(context: &Context, aliases: &Aliases, exit: Exit, depth: u32) -> Option<(Exit, f64)> {
    let (Exit::Before(at), analysis) = (exit, context.analysis()) else { return None };
    let call = at.as_call().filter(|&call| !call.has_bundles() && context.runtime.hook(call).is_none())?;
    let caller = call.basic_block().function();
    let callee =
        call.callee().filter(|&callee| analysis.summary(callee).is_some() && !analysis.share_group(caller, callee))?;
    let members: Vec<_> = call.arguments().zip(0..).filter(|(argument, _)| aliases.has_member(*argument)).collect();
    let [(member, index)] = members[..] else { return None };
    if !is_ordinary(callee) || instruction_count(callee) > FOR_RARE_ESCAPE || !can_copy(callee) {
        return None;
    }
    let parameter = callee.parameters().nth(index as usize)?;
    let mut inner = Aliases::trace_from(analysis, &[(parameter, aliases.members[&member].path.clone())])?;
    let share = chance_of_move(context, &mut inner, callee.entry(), MOST_LIKELY, depth + 1)?;
    let is_used_by_handler =
        call.basic_block().successors().nth(1).filter(|_| call.is_invoke()).is_some_and(|handler| {
            let flow = Flow::of(caller);
            !aliases.ranges(&flow).live_at(&flow, Exit::Edge(call.basic_block(), handler)).is_empty()
        });
    (!is_used_by_handler).then_some((Exit::Inside(call, index), share))
}
