//! Loops whose number of rounds is known on entry, so that room can be reserved for what they add.

use super::Context;
use crate::runtime::Template;
use llvm::{BasicBlock, Builder, Call, Compare, Loop, Place, Value};
use rustc_hash::FxHashSet;

pub struct CountedLoop {
    pub around: Loop,
    pub inside: FxHashSet<BasicBlock>,
    entry: BasicBlock,
    exiting: BasicBlock,
}

impl CountedLoop {
    /// The innermost loop around a call, if each round makes that call and only a failed check or allocation can end it
    /// early. `only_allocates` vouches for calls that are neither sites nor known not to throw.
    pub fn around(context: &Context, call: Call, only_allocates: impl Fn(Call) -> bool) -> Option<CountedLoop> {
        let (analyses, runtime) = (context.analyses, context.runtime);
        let around = analyses.loops_around(call.basic_block()).next()?;
        let inside: FxHashSet<_> = around.basic_blocks().iter().copied().collect();
        let (latches, entries): (Vec<_>, Vec<_>) =
            around.header().predecessors().partition(|from| inside.contains(from));
        let fails = |bb: BasicBlock| {
            bb.instructions().filter_map(Value::as_call).any(|call| runtime.template(call) == Some(Template::Failure))
        };
        let leaves = |bb: &&BasicBlock| {
            let mut normal = bb.successors().take(if bb.terminator().as_call().is_some() { 1 } else { usize::MAX });
            normal.any(|next| !inside.contains(&next) && !fails(next))
        };
        let (&[entry], &[&exiting]) =
            (&entries[..], &around.basic_blocks().iter().filter(leaves).collect::<Vec<_>>()[..])
        else {
            return None;
        };
        let returns =
            |call| runtime.is_site(call) || call.has_attribute(Place::Whole, "nounwind") || only_allocates(call);
        let is_certain = inside.iter().flat_map(|bb| bb.instructions()).filter_map(Value::as_call).all(returns)
            && latches.iter().all(|&latch| analyses.basic_block_dominates(call.basic_block(), latch))
            && entry.terminator().as_call().is_none()
            && analyses.has_exit_count(around, exiting, entry.terminator());
        is_certain.then_some(CountedLoop { around, inside, entry, exiting })
    }

    /// `each` times the number of rounds, computed on entry. It is 0 for more than `most_rounds`.
    pub fn build_total(&self, context: &Context, each: u64, most_rounds: u64) -> Value {
        let at = self.entry.terminator();
        let repeats = context.analyses.expand_exit_count(self.around, self.exiting, at, context.module.word());
        let build = Builder::before(at);
        let is_modest = build.compare(repeats, Compare::Less, build.word(most_rounds));
        build.select(is_modest, build.mul(build.add(repeats, build.word(1)), build.word(each)), build.word(0))
    }
}
