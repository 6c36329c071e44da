//! Builds the moves of a block. For one inside a callee, a private copy of that moves it and tells its callers where to.
//!
//! # Soundness
//! The callee gets one pointer to the block, so the aliases of that are all that it can use. Each caller adjusts its own
//! when the call returns, and none of them is in use if it unwinds.

use super::chance::chance_of_move;
use crate::analysis::aliases::{Aliases, Exit};
use crate::edit::materialize::Materializer;
use crate::edit::slots::Ending;
use crate::edit::{Cleanup, Context};
use crate::ir::{Flow, Marked, Marker, Path, first_step};
use crate::limits::rare::MOST_LIKELY;
use crate::runtime::Allocation;
use llvm::{Builder, Function, Place, Value};
use rustc_hash::FxHashMap;

/// How to make the block on the heap after all.
pub struct Recipe<'a> {
    pub allocator: Function,
    /// The block's size, then the allocator's arguments.
    pub values: &'a dyn Fn(&Builder) -> Vec<Value>,
}

/// A callee, the parameter and the place in it that point to the block, and the block's allocator.
type Key = (Function, u32, Path, Function);

#[derive(Default)]
pub struct MovingCopies(FxHashMap<Key, Function>);

/// What is no longer true of a function that allocates, reads the slot, and may return the moved block.
fn stale_attributes(index: u32) -> [(Place, &'static str); 5] {
    let (whole, parameter) = (Place::Whole, Place::Parameter(index));
    [(whole, "memory"), (whole, "nofree"), (whole, "nosync"), (parameter, "noalias"), (parameter, "returned")]
}

impl MovingCopies {
    pub fn move_at_exits(&mut self, context: &Context, materializer: &Materializer, recipe: &Recipe) {
        context.rely_on_summaries(materializer.aliases.borrowers.iter().copied());
        for &exit in &materializer.aliases.exits {
            let Exit::Inside(call, index) = exit else { continue };
            let (build, member, callee) =
                (Builder::before(*call), call.operand(index), call.callee().expect("a direct call"));
            let moved_to = materializer.moved_to.expect("a variable for the callee");
            let extra = [
                vec![materializer.slot, materializer.is_in_slot(&build, &[member]), moved_to],
                (recipe.values)(&build),
            ]
            .concat();
            let key = (callee, index, materializer.aliases.members[&member].path.clone(), recipe.allocator);
            let copy = self.0.get(&key).copied().unwrap_or_else(|| self.copy(context, key, &extra));
            let extended = call.extend(copy, &extra);
            stale_attributes(index).into_iter().for_each(|(place, name)| extended.remove_attribute(place, name));
        }
        materializer.finish(|build| {
            let values = (recipe.values)(build);
            let again = build.call(recipe.allocator, &values[1..]);
            again.mark(Marker::SlowPath);
            (Allocation::block_in(build, *again), values[0])
        });
    }

    fn copy(&mut self, context: &Context, key: Key, extra: &[Value]) -> Function {
        let (original, index, path, allocator) = key.clone();
        let copy = context.copy(original, "moving", &extra.iter().map(|it| it.ty()).collect::<Vec<_>>());
        stale_attributes(index).into_iter().for_each(|(place, name)| copy.remove_attribute(place, name));
        self.0.insert(key, copy);
        let parameters: Vec<_> = copy.parameters().collect();
        let [slot, is_in_slot, moved_to, ref values @ ..] = parameters[parameters.len() - extra.len()..] else {
            unreachable!("the state comes first")
        };

        // An alias must be an instruction.
        let (build, parameter) = (Builder::before(first_step(copy)), parameters[index as usize]);
        let root = build.freeze(parameter);
        parameter.replace_uses_with(root);
        root.set_operand(0, parameter);
        let mut aliases = Aliases::trace_from(context.analysis(), &[(root, path.clone())])
            .unwrap_or_else(|| Aliases::at_once(root, path));
        // Any choice of exits is right, so it need not be the one that was made for the original.
        chance_of_move(context, &mut aliases, copy.entry(), MOST_LIKELY, 1);
        let flow = Flow::of(copy);
        let ranges = aliases.ranges(&flow);
        let mut materializer = Materializer::new(aliases, &ranges, &flow, slot, Ending::default());
        materializer.moved_to = Some(moved_to);
        Builder::before(root).store(is_in_slot, materializer.on_stack);
        self.move_at_exits(context, &materializer, &Recipe { allocator, values: &|_| values.to_vec() });
        context.copied(original, copy, Cleanup::Registers);
        copy
    }
}
