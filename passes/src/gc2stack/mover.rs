//! A block that starts on the stack and moves to the heap at the first [exit](super::web) that it meets.
//!
//! # Soundness
//! At the move, each live member is adjusted. Beside each member runs a flag that says whether it comes from the
//! block or from a constant, since its address alone cannot tell: LLVM may point it outside the block.

use super::slots::{POISON, place_if_fitting};
use super::web::{Exit, Ranges, Web, is_merge};
use crate::ir::{Flow, only_if};
use crate::runtime::{Allocation, tables};
use llvm::{Block, Builder, Opcode, Value};
use rustc_hash::FxHashMap;

/// A web whose function is ready for the moves.
pub struct Mover {
    pub slot: Value,
    /// An `i1` variable: whether the latest block is in the slot.
    pub on_stack: Value,
    pub web: Web,
    from_block: FxHashMap<Value, Value>,
    /// The instruction before which each move goes, and the members that are live there.
    moves: Vec<(Value, Vec<Value>)>,
    /// The same, for the returns from callees that may have moved the block.
    returns: Vec<(Value, Vec<Value>)>,
    /// A variable that tells the frames which share the block where it has gone. It is null until then.
    pub moved_to: Option<Value>,
}

impl Mover {
    pub fn new(web: Web, ranges: &Ranges, flow: &Flow, slot: Value) -> Mover {
        let lives: Vec<_> = web
            .exits
            .iter()
            .map(|&exit| (exit, ranges.live_at(flow, exit)))
            .filter(|(exit, live)| !live.is_empty() || matches!(exit, Exit::Inside(..)))
            .collect();
        let build = Builder::before(flow.blocks[0].start());
        let mut mover = Mover {
            slot,
            on_stack: build.initialized_variable(build.truth(false), "on.stack"),
            web,
            from_block: FxHashMap::default(),
            moves: Vec::new(),
            returns: Vec::new(),
            moved_to: None,
        };
        mover.add_flags(&build);
        // Edges first: splitting a block changes the block that its edges come from.
        let split = |&(exit, _): &(Exit, _)| {
            if let Exit::Edge(from, to) = exit { Some(from.split_edge(to).terminator()) } else { None }
        };
        let edges: Vec<_> = lives.iter().map(split).collect();
        for ((exit, live), edge) in lives.into_iter().zip(edges) {
            let at = match exit {
                Exit::Before(at) => at,
                Exit::Edge(..) => edge.expect("a split edge"),
                Exit::NewKey(call) => tables::store_key_again(call),
                Exit::Inside(call, _) => call.continuation(),
            };
            // Reloads of the members will go just before their users, and so after the move.
            let head = at.block();
            at.split_block_before();
            let list = if matches!(exit, Exit::Inside(..)) { &mut mover.returns } else { &mut mover.moves };
            list.push((head.terminator(), live));
        }
        mover
    }

    fn add_flags(&mut self, build: &Builder) {
        for (&value, member) in &self.web.members {
            let flag = match value.opcode() {
                Opcode::Phi => Builder::before(value).phi(build.module.integer(1)),
                Opcode::Select => {
                    Builder::before(value).select(value.operand(0), build.truth(true), build.truth(false))
                }
                _ => member.source.map_or(build.truth(true), |source| self.from_block[&source]),
            };
            self.from_block.insert(value, flag);
        }
        for &merge in self.web.members.keys().filter(|&&value| is_merge(value)) {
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
        build.and(build.load(build.module.integer(1), self.on_stack), any.expect("a member"))
    }

    /// Builds the moves. `allocate` gives a heap block, and the number of bytes to copy into it.
    pub fn finish(&self, poisoned: Option<u64>, allocate: impl Fn(&Builder) -> (Value, Value)) {
        let mut variables = FxHashMap::default();
        for &member in self.moves.iter().chain(&self.returns).flat_map(|(_, live)| live) {
            variables.entry(member).or_insert_with(|| member.demote());
        }
        let adjust = |build: &Builder, live: &[Value], heap: Value| {
            for member in live {
                let variable = variables[member];
                let old = build.load(variable.allocated_type(), variable);
                let moved = update(build, old, &self.web.members[member].path, &|pointer| {
                    build.offset(heap, build.distance(self.slot, pointer))
                });
                build.store(build.select(self.from_block[member], moved, old), variable);
            }
            self.leave_slot(build, poisoned);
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
            let has_moved = |build: &Builder| {
                build.and(build.load(build.module.integer(1), self.on_stack), build.is_not_zero(heap(build)))
            };
            only_if(*anchor, has_moved, |build| adjust(build, live, heap(build)));
        }
        let returns = self
            .on_stack
            .block()
            .function()
            .blocks()
            .map(Block::terminator)
            .filter(|end| end.opcode() == Opcode::Return);
        returns.filter(|_| poisoned.is_some()).for_each(|end| self.leave_slot(&Builder::before(end), poisoned));
    }

    /// Puts the block of a root in the slot if it fits there, and then builds `also`.
    pub fn place(&self, root: &Allocation, capacity: u64, also: impl FnOnce(&Builder)) {
        let detour = place_if_fitting(root, capacity, |build| {
            build.store(build.truth(true), self.on_stack);
            also(build);
            self.slot
        });
        if let Some(detour) = detour {
            self.leave_slot(&Builder::before(detour.after_call()), None);
        }
    }

    /// `poisoned` is the size of the slot, in check mode.
    pub fn leave_slot(&self, build: &Builder, poisoned: Option<u64>) {
        build.store(build.truth(false), self.on_stack);
        if let Some(bytes) = poisoned {
            build.volatile_memset(self.slot, POISON, build.word(bytes));
        }
    }
}

fn update(build: &Builder, value: Value, path: &[u32], change: &dyn Fn(Value) -> Value) -> Value {
    match path {
        [] => change(value),
        [index, rest @ ..] => build.insert(value, *index, update(build, build.extract(value, *index), rest, change)),
    }
}
