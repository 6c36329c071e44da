//! A rare escape inside a callee. A private copy of the callee moves the block, and tells its callers where to.
//!
//! # Soundness
//! The callee gets one pointer to the block, so its web has all that it can use. Each caller adjusts its own members
//! when the call returns, and none of them is in use if it unwinds.

use super::Promoter;
use super::mover::Mover;
use super::rare::{MOST_EXITS, MOST_LIKELY, Recipe};
use super::web::{Exit, Path, Web};
use crate::context::{Cleanup, is_ordinary};
use crate::ir::{Flow, can_copy, first_step, instruction_count};
use llvm::{Block, Builder, Call, Function, Place, Value};

/// In instructions.
const LARGEST_COPY: usize = 400;
const DEEPEST: u32 = 3;

/// A callee, the parameter and the place in it that point to the block, and the block's allocator.
pub type Key = (Function, u32, Path, Function);

/// What is no longer true of a function that allocates, reads the slot, and may return the moved block.
fn stale_attributes(index: u32) -> [(Place, &'static str); 5] {
    let (whole, parameter) = (Place::Whole, Place::Parameter(index));
    [(whole, "memory"), (whole, "nofree"), (whole, "nosync"), (parameter, "noalias"), (parameter, "returned")]
}

impl Promoter<'_> {
    /// How likely a block from `site` is to move, if that is at most `limit`. Exits become `Inside` where it takes that.
    pub fn chance_of_move(&self, web: &mut Web, site: Block, limit: f64, depth: u32) -> Option<f64> {
        if web.exits.len() > MOST_EXITS {
            return None;
        }
        let mut chances: Vec<_> = web.exits.iter().map(|&exit| (exit, self.likelihood(site, exit))).collect();
        if chances.iter().map(|entry| entry.1).sum::<f64>() > limit && depth < DEEPEST {
            for (exit, chance) in &mut chances {
                if let Some((inside, share)) = self.look_inside(web, *exit, depth) {
                    (*exit, *chance) = (inside, *chance * share);
                }
            }
            web.exits = chances.iter().map(|entry| entry.0).collect();
        }
        Some(chances.iter().map(|entry| entry.1).sum()).filter(|&total| total <= limit)
    }

    fn look_inside(&self, web: &Web, exit: Exit, depth: u32) -> Option<(Exit, f64)> {
        let Exit::Before(at) = exit else { return None };
        let call = at.as_call().filter(|&call| !call.has_bundles() && self.context.runtime.hook(call).is_none())?;
        let callee = call
            .callee()
            .filter(|&callee| self.analysis.summary(callee).is_some() && self.lender.is_finished(callee))?;
        let members: Vec<_> = call.arguments().zip(0..).filter(|(argument, _)| web.has_member(*argument)).collect();
        let [(member, index)] = members[..] else { return None };
        if instruction_count(callee) > LARGEST_COPY || !is_ordinary(callee) || !can_copy(callee) {
            return None;
        }
        let parameter = callee.parameters().nth(index as usize)?;
        let mut inner = Web::trace_from(&self.analysis, &[(parameter, web.members[&member].path.clone())])?;
        let share = self.chance_of_move(&mut inner, callee.entry(), MOST_LIKELY, depth + 1)?;
        let is_used_by_handler = call.block().successors().nth(1).filter(|_| call.is_invoke()).is_some_and(|handler| {
            let flow = Flow::of(call.block().function());
            !web.ranges(&flow).live_at(&flow, Exit::Edge(call.block(), handler)).is_empty()
        });
        (!is_used_by_handler).then_some((Exit::Inside(call, index), share))
    }

    /// Sends the calls of `Inside` exits to their copies. Returns those that it has replaced.
    pub fn descend(&mut self, mover: &Mover, recipe: &Recipe) -> Vec<Call> {
        let mut replaced = Vec::new();
        for &exit in &mover.web.exits {
            let Exit::Inside(call, index) = exit else { continue };
            let (build, member, callee) =
                (Builder::before(*call), call.operand(index), call.callee().expect("a direct call"));
            let state = vec![
                mover.slot,
                mover.is_in_slot(&build, &[member]),
                mover.moved_to.expect("a variable for the callee"),
            ];
            let extra = [state, (recipe.values)(&build)].concat();
            let key = (callee, index, mover.web.members[&member].path.clone(), recipe.allocator);
            let copy = self.movers.get(&key).copied().unwrap_or_else(|| self.copy_to_move(key, &extra));
            let extended = call.extend(copy, &extra);
            stale_attributes(index).into_iter().for_each(|(place, name)| extended.remove_attribute(place, name));
            replaced.push(call);
        }
        replaced
    }

    fn copy_to_move(&mut self, key: Key, extra: &[Value]) -> Function {
        let (context, (original, index, path, allocator)) = (self.context, key.clone());
        let copy =
            original.copy(&format!("{}.moving", original.name()), &extra.iter().map(|it| it.ty()).collect::<Vec<_>>());
        stale_attributes(index).into_iter().for_each(|(place, name)| copy.remove_attribute(place, name));
        self.movers.insert(key, copy);
        let parameters: Vec<_> = copy.parameters().collect();
        let [slot, is_in_slot, moved_to, ref values @ ..] = parameters[parameters.len() - extra.len()..] else {
            unreachable!("the state comes first")
        };

        // A member must be an instruction.
        let (build, parameter) = (Builder::before(first_step(copy)), parameters[index as usize]);
        let root = build.freeze(parameter);
        parameter.replace_uses_with(root);
        root.set_operand(0, parameter);
        let mut web =
            Web::trace_from(&self.analysis, &[(root, path.clone())]).unwrap_or_else(|| Web::at_once(root, path));
        // Any choice of exits is right, so it need not be the one that was made for the original.
        self.chance_of_move(&mut web, copy.entry(), MOST_LIKELY, 1);
        let flow = Flow::of(copy);
        let ranges = web.ranges(&flow);
        let mut mover = Mover::new(web, &ranges, &flow, slot);
        mover.moved_to = Some(moved_to);
        Builder::before(root).store(is_in_slot, mover.on_stack);
        self.move_at_exits(&mover, &Recipe { allocator, values: &|_| values.to_vec() }, None);
        context.copied(original, copy, Cleanup::Registers);
        copy
    }
}
