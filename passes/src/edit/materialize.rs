//! A block that starts on the stack and moves to the heap at the first [exit](crate::analysis::aliases) that it meets.
//!
//! # Soundness
//! At the move, each live member is adjusted. Beside each member runs a flag that says whether it comes from the
//! block or from a constant, since its address alone cannot tell: LLVM may point it outside the block.

use super::slots::{Ending, keep_contents_alive, place_if_fitting};
use crate::analysis::aliases::{Aliases, Exit, Ranges, is_merge};
use crate::ir::{Flow, is_annotation, only_if};
use crate::runtime::Allocation;
use crate::runtime::d::tables::{found_flag, key_pointer_offset};
use llvm::{Builder, Call, Opcode, Value};
use rustc_hash::FxHashMap;

/// Has the caller repeat the store of a key that its insertion copies. Returns the instruction that reads the key for it.
fn store_key_again(insertion: Call) -> Value {
    let found = found_flag(insertion).expect("an insertion that says whether the key is new");
    let is_new = |build: &Builder| build.is_zero(build.load(build.module.integer(8), found));
    let mut reader = None;
    only_if(insertion.continuation(), is_new, |build| {
        let pointer = *reader.insert(build.extract(insertion.operand(1), 1));
        build.store(pointer, build.offset(*insertion, build.word(key_pointer_offset(build.module) as u64)));
    });
    reader.expect("the branch is built")
}

/// The instruction before which code goes, so that it runs before any reload for `at`.
fn anchor_before(at: Value) -> Value {
    let head = at.basic_block();
    at.split_before();
    head.terminator()
}

/// The aliases of a block, in a function that is ready for the moves.
pub struct Materializer {
    pub slot: Value,
    /// An `i1` variable: whether the latest block is in the slot.
    pub on_stack: Value,
    pub aliases: Aliases,
    from_block: FxHashMap<Value, Value>,
    /// The instruction before which each move goes, and the members that are live there.
    moves: Vec<(Value, Vec<Value>)>,
    /// The same, for the returns from callees that may have moved the block.
    returns: Vec<(Value, Vec<Value>)>,
    /// The same, for where the block may have died, and whether a call may follow.
    ends: Vec<(Value, Vec<Value>, bool)>,
    ending: Ending,
    /// A variable that tells the frames which share the block where it has gone. It is null until then.
    pub moved_to: Option<Value>,
}

impl Materializer {
    pub fn new(aliases: Aliases, ranges: &Ranges, flow: &Flow, slot: Value, ending: Ending) -> Materializer {
        // `tail` promises that the callee does not touch the caller's stack.
        let is_own = slot.opcode() == Opcode::Alloca;
        ranges.instructions(flow).filter(|_| is_own).filter_map(Value::as_call).for_each(Call::clear_tail);
        let mut ends = Vec::new();
        if ending.is_needed() {
            let calls_later = flow.reaches(|at| at.as_call().is_some_and(|call| !is_annotation(call)));
            let returning = ranges
                .possible_ends(flow)
                .into_iter()
                .filter(|end| end.basic_block().terminator().opcode() != Opcode::Unreachable);
            ends.extend(returning.map(|end| (end, ranges.live_at(flow, Exit::Before(end)), calls_later(end))));
        }
        let lives: Vec<_> = aliases
            .exits
            .iter()
            .map(|&exit| (exit, ranges.live_at(flow, exit)))
            .filter(|(exit, live)| !live.is_empty() || matches!(exit, Exit::Inside(..)))
            .collect();
        let build = Builder::before(crate::ir::first_step(flow.order[0].function()));
        let mut materializer = Materializer {
            slot,
            on_stack: build.initialized_variable(build.truth(false), "on.stack"),
            aliases,
            from_block: FxHashMap::default(),
            moves: Vec::new(),
            returns: Vec::new(),
            ends: Vec::new(),
            ending,
            moved_to: None,
        };
        if ending.holds_pointers {
            keep_contents_alive(&build, slot);
        }
        materializer.add_flags(&build);
        // Edges first: splitting a basic block changes where its edges come from.
        let split = |&(exit, _): &(Exit, _)| {
            if let Exit::Edge(from, to) = exit { Some(from.split_edge(to).terminator()) } else { None }
        };
        let edges: Vec<_> = lives.iter().map(split).collect();
        for ((exit, live), edge) in lives.into_iter().zip(edges) {
            let at = match exit {
                Exit::Before(at) => at,
                Exit::Edge(..) => edge.expect("a split edge"),
                Exit::NewKey(call) => store_key_again(call),
                Exit::Inside(call, _) => call.continuation(),
            };

            let list =
                if matches!(exit, Exit::Inside(..)) { &mut materializer.returns } else { &mut materializer.moves };
            list.push((anchor_before(at), live));
        }
        // Last, since a move after a call must come before the end that follows that call.
        materializer.ends = ends.into_iter().map(|(end, live, goes_on)| (anchor_before(end), live, goes_on)).collect();
        materializer
    }

    fn add_flags(&mut self, build: &Builder) {
        for (&value, member) in &self.aliases.members {
            let flag = match value.opcode() {
                Opcode::Phi => Builder::before(value).phi(build.module.integer(1)),
                Opcode::Select => {
                    Builder::before(value).select(value.operand(0), build.truth(true), build.truth(false))
                }
                _ => member.source.map_or(build.truth(true), |source| self.from_block[&source]),
            };
            self.from_block.insert(value, flag);
        }
        for &merge in self.aliases.members.keys().filter(|&&value| is_merge(value)) {
            let flag = self.from_block[&merge];
            if merge.opcode() == Opcode::Phi {
                merge.incoming().for_each(|(choice, from)| flag.add_incoming(self.is_from_block(build, choice), from));
            } else {
                (1..3).for_each(|index| flag.set_operand(index, self.is_from_block(build, merge.operand(index))));
            }
        }
    }

    /// For a member, or a constant.
    pub fn is_from_block(&self, build: &Builder, value: Value) -> Value {
        self.from_block.get(&value).copied().unwrap_or(build.truth(false))
    }

    /// Whether any of these members points into the slot.
    pub fn is_in_slot(&self, build: &Builder, members: &[Value]) -> Value {
        let any = members.iter().map(|member| self.from_block[member]).reduce(|any, flag| build.or(any, flag));
        build.and(self.is_on_stack(build), any.expect("a member"))
    }

    /// Builds the moves. `allocate` gives a heap block, and the number of bytes to copy into it.
    pub fn finish(&self, allocate: impl Fn(&Builder) -> (Value, Value)) {
        let mut variables = FxHashMap::default();
        for &member in self.moves.iter().chain(&self.returns).flat_map(|(_, live)| live) {
            variables.entry(member).or_insert_with(|| member.demote());
        }
        let adjust = |build: &Builder, live: &[Value], heap: Value| {
            for member in live {
                let variable = variables[member];
                let old = build.load(variable.allocated_type(), variable);
                let moved = update(build, old, &self.aliases.members[member].path, &|pointer| {
                    build.offset(heap, build.distance(self.slot, pointer))
                });
                build.store(build.select(self.from_block[member], moved, old), variable);
            }
            self.leave_slot(build, true);
        };
        for (anchor, live) in &self.moves {
            only_if(
                *anchor,
                |build| self.is_in_slot(build, live),
                |build| {
                    let (heap, bytes) = allocate(build);
                    build.memcpy(heap, self.slot, bytes);
                    self.moved_to.into_iter().for_each(|variable| _ = build.store(heap, variable));
                    adjust(build, live, heap);
                },
            );
        }
        for (anchor, live) in &self.returns {
            let heap =
                |build: &Builder| build.load(build.module.pointer(), self.moved_to.expect("a variable for the callee"));
            let has_moved = |build: &Builder| build.and(self.is_on_stack(build), build.is_not_zero(heap(build)));
            only_if(*anchor, has_moved, |build| adjust(build, live, heap(build)));
        }
        for (anchor, live, frame_goes_on) in &self.ends {
            let is_dead = |build: &Builder| {
                live.iter()
                    .fold(self.is_on_stack(build), |dead, member| build.and(dead, build.not(self.from_block[member])))
            };
            only_if(*anchor, is_dead, |build| self.leave_slot(build, *frame_goes_on));
        }
    }

    pub fn is_on_stack(&self, build: &Builder) -> Value {
        build.load(build.module.integer(1), self.on_stack)
    }

    /// Puts the block of a root in the slot if it fits there, and then builds `also`.
    pub fn place(&self, root: &Allocation, capacity: u64, also: impl FnOnce(&Builder)) {
        let detour = place_if_fitting(root, capacity, |build| {
            build.store(build.truth(true), self.on_stack);
            also(build);
            self.slot
        });
        if let Some(detour) = detour {
            let build = Builder::before(detour.after_call());
            build.store(build.truth(false), self.on_stack);
        }
    }

    pub fn leave_slot(&self, build: &Builder, frame_goes_on: bool) {
        build.store(build.truth(false), self.on_stack);
        self.ending.build(build, self.slot, frame_goes_on);
    }

    /// For a place that is also reached long after the block has left.
    pub fn leave_slot_if_there(&self, before: Value) {
        if self.ending.is_needed() {
            only_if(before, |build| self.is_on_stack(build), |build| self.leave_slot(build, true));
        } else {
            self.leave_slot(&Builder::before(before), true);
        }
    }
}

fn update(build: &Builder, value: Value, path: &[u32], change: &dyn Fn(Value) -> Value) -> Value {
    match path {
        [] => change(value),
        [index, rest @ ..] => build.insert(value, *index, update(build, build.extract(value, *index), rest, change)),
    }
}
