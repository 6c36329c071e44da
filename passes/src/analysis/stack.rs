//! How much stack a function may still take: for its frame, along call chains, and in a recursion.
//!
//! A frame that is in use during a call that may lead back to its function is there once for each level. It may grow
//! by a tenth, so that a recursion gets nearly as deep as before. Any other frame is there once.

use super::call_graph::CallGraph;
use super::escape::Graph;
use crate::ir::{Region, assumption_after, is_lifetime_marker, is_slot, variables};
use crate::limits::stack::RECURSIVE_SHARE;
use crate::runtime::LEAST_ALIGNMENT;
use llvm::{Function, Opcode, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budgets {
    pub frame: u64,
    pub chain: u64,
    pub recursive: u64,
}

/// The calls of one function that may lead back to it.
#[derive(Default)]
pub struct Recursion {
    calls: FxHashSet<Value>,
    pub first_call: Option<Value>,
    /// The bytes by which the frame may grow, if there are any such calls.
    allowance: u64,
}

/// A lower bound. Variables with lifetime markers may share their memory.
fn frame_size(function: Function) -> u64 {
    let module = function.module();
    let (mut own, mut shared) = (2 * module.pointer_bytes(), 0);
    for variable in variables(function).filter(|&variable| !is_slot(variable)) {
        let size = module.size_of(variable.allocated_type()).unwrap_or(0);
        if variable.users().any(is_lifetime_marker) { shared = shared.max(size) } else { own += size }
    }
    own + shared
}

fn next_step(call: Value) -> Option<Value> {
    assumption_after(call).map_or(call, |[last, ..]| last).next()
}

fn is_tail_call(call: Value) -> bool {
    call.as_call().is_some_and(|call| call.is_tail())
        && next_step(call).is_some_and(|next| matches!(next.opcode(), Opcode::Return | Opcode::Branch))
}

fn is_last(call: Value) -> bool {
    next_step(call).is_some_and(|next| match next.opcode() {
        Opcode::Branch => next.basic_block().successors().all(|bb| bb.start().opcode() == Opcode::Return),
        other => other == Opcode::Return,
    })
}

impl Recursion {
    /// Whether the call may recurse, and takes no stack for it, or may not once a link has removed a variable.
    pub fn jumps_at(&self, call: Value) -> bool {
        self.calls.contains(&call) && (is_tail_call(call) || is_last(call))
    }

    pub fn is_possible(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn happens_in(&self, instructions: impl IntoIterator<Item = Value>) -> bool {
        self.is_possible() && instructions.into_iter().any(|at| self.calls.contains(&at))
    }

    /// Whether so many more bytes of spilled registers would do no harm.
    pub fn tolerates(&self, bytes: u64) -> bool {
        !self.is_possible() || bytes <= self.allowance
    }

    /// Whether a frame of its own would take the region's stack out of the recursion.
    pub fn is_avoided_by(&self, region: &Region) -> bool {
        !self.happens_in(region.instructions()) && self.tolerates(region.stack_cost())
    }
}

#[derive(Default)]
struct Link {
    /// The largest frame of the group.
    own: u64,
    /// For callers, then for callees: the groups next to it, and the most that a chain of them takes.
    sides: [(Vec<usize>, u64); 2],
    /// Whether code that is out of sight can get here.
    is_exposed: bool,
}

#[derive(Clone, Copy)]
struct Frame {
    group: usize,
    slots: u64,
    /// What aligning the frame may waste.
    padding: u64,
}

pub struct Stack {
    pub budgets: Budgets,
    links: Vec<Link>,
    frames: FxHashMap<Function, Frame>,
}

impl Stack {
    pub fn new(call_graph: &CallGraph, budgets: Budgets) -> Self {
        let mut links: Vec<_> =
            call_graph.exposed().into_iter().map(|is_exposed| Link { is_exposed, ..Link::default() }).collect();
        let mut frames = FxHashMap::default();
        for (number, group) in call_graph.groups.iter().enumerate() {
            group.callees.iter().for_each(|&callee| links[callee].sides[0].0.push(number));
            links[number].sides[1].0.clone_from(&group.callees);
            frames.extend(group.members.iter().map(|&member| (member, Frame { group: number, slots: 0, padding: 0 })));
        }
        let mut stack = Self { budgets, links, frames };
        for function in call_graph.functions() {
            let slots = variables(function).filter(|&variable| is_slot(variable));
            stack.spend(
                function,
                slots.filter_map(|slot| function.module().size_of(slot.allocated_type())).sum(),
                LEAST_ALIGNMENT,
            );
        }
        stack
    }

    /// A part that was outlined from `whole` has the same callers and callees.
    pub fn add_part(&mut self, part: Function, whole: Function) {
        if let Some(&Frame { group, .. }) = self.frames.get(&whole) {
            self.frames.insert(part, Frame { group, slots: 0, padding: 0 });
        }
    }

    /// Without a graph, any call may recurse.
    pub fn recursion(&self, function: Function, graph: Option<&Graph>) -> Recursion {
        let is_exposed = self.frames.get(&function).is_none_or(|frame| self.links[frame.group].is_exposed)
            && !function.has_attribute(Place::Whole, "norecurse");
        let calls: FxHashSet<_> = match graph {
            Some(graph) => {
                let recursive = graph
                    .reach
                    .iter()
                    .filter(|(_, it)| it.own_group || (is_exposed && (it.outside || it.callers_choice)));
                recursive.map(|(&call, _)| call).collect()
            }
            None => function.calls().map(|call| *call).collect(),
        };
        // A frame that ends before its call costs nothing now, and a slot would keep it.
        let may_grow = !calls.is_empty() && !calls.iter().any(|&call| is_tail_call(call));
        let share = if may_grow { frame_size(function) / RECURSIVE_SHARE } else { 0 };
        let first_call = (!calls.is_empty()).then(|| function.instructions().find(|at| calls.contains(at))).flatten();
        Recursion {
            calls,
            first_call,
            allowance: share.max(self.budgets.recursive).saturating_sub(self.spent(function)),
        }
    }

    pub fn spent(&self, function: Function) -> u64 {
        self.frames.get(&function).map_or(0, |frame| frame.slots)
    }

    /// The bytes for more slots in the function, if they have at most this alignment.
    pub fn room(&self, function: Function, recursion: &Recursion, alignment: u64) -> u64 {
        let Some(frame) = self.frames.get(&function) else { return 0 };
        let [(_, above), (_, below)] = self.links[frame.group].sides;
        let padding = frame.padding.max(alignment - LEAST_ALIGNMENT);
        let room = self
            .budgets
            .frame
            .min(self.budgets.chain.saturating_sub(above + below + padding))
            .saturating_sub(frame.slots);
        match () {
            // It would carry its slots into callers that have not counted them.
            () if function.has_attribute(Place::Whole, "alwaysinline") => 0,
            () if recursion.is_possible() => room.min(recursion.allowance.saturating_sub(padding)),
            () => room,
        }
    }

    pub fn spend(&mut self, function: Function, bytes: u64, alignment: u64) {
        let Some(frame) = self.frames.get_mut(&function) else { return };
        (frame.slots, frame.padding) = (frame.slots + bytes, frame.padding.max(alignment - LEAST_ALIGNMENT));
        let (group, total) = (frame.group, frame.slots + frame.padding);
        if total <= self.links[group].own {
            return;
        }
        self.links[group].own = total;
        for side in 0..2 {
            let mut pending = vec![group];
            while let Some(from) = pending.pop() {
                let chain = self.links[from].own + self.links[from].sides[side].1;
                for next in self.links[from].sides[1 - side].0.clone() {
                    if self.links[next].sides[side].1 < chain {
                        self.links[next].sides[side].1 = chain;
                        pending.push(next);
                    }
                }
            }
        }
    }
}
