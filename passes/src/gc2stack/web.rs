//! A block that starts on the stack and moves to the heap at the first use that needs it there.
//!
//! # Soundness
//! Until it moves, every pointer to the block is an SSA value in its web: storing one anywhere is such a use. At
//! the move, each live value is adjusted. Beside each value runs a flag that says whether it comes from the block
//! or from a constant, since its address alone cannot tell: LLVM may point it outside the block.

use super::slots::{POISON, place_if_fitting};
use crate::escape::Analysis;
use crate::ir::{Flow, LiveRange, only_if, transfer};
use crate::runtime::Allocation;
use indexmap::{IndexMap, IndexSet};
use llvm::{Block, Builder, Call, Function, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

const MOST_MEMBERS: usize = 2000;
const MOST_RETRIES: usize = 16;

/// Where the pointer is in an aggregate.
pub type Path = SmallVec<[u32; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    Before(Value),
    Edge(Block, Block),
}

struct Member {
    path: Path,
    /// The member that it is computed from, if it is no root.
    source: Option<Value>,
}

#[derive(Default)]
pub struct Web {
    members: IndexMap<Value, Member>,
    pub exits: IndexSet<Exit>,
    /// The callees that are trusted not to keep the block.
    pub borrowers: Vec<Function>,
}

fn is_constant_at(mut value: Value, mut path: &[u32]) -> bool {
    // In a block that never runs, an instruction may be its own operand.
    for _ in 0..MOST_RETRIES {
        if value.opcode() != Opcode::InsertValue {
            break;
        }
        match path.strip_prefix(value.indices()) {
            Some(rest) => (value, path) = (value.operand(1), rest),
            None => value = value.operand(0),
        }
    }
    value.is_constant()
}

/// The operands of a phi or a select that it chooses among.
fn choices(merge: Value) -> impl Iterator<Item = Value> {
    merge.operands().skip(usize::from(merge.opcode() == Opcode::Select))
}

fn is_merge(value: Value) -> bool {
    matches!(value.opcode(), Opcode::Phi | Opcode::Select)
}

impl Web {
    /// Follows the results of `roots`. A root may take a member as an argument.
    pub fn trace(analysis: &Analysis, roots: &[Call]) -> Option<Web> {
        let mut foreign = FxHashSet::default();
        for _ in 0..MOST_RETRIES {
            let mut web = Web::default();
            for root in roots {
                let path = if root.ty().is_pointer() { Path::new() } else { Path::from_slice(&[1]) };
                web.members.insert(**root, Member { path, source: None });
            }
            let (known, mut next) = (foreign.len(), 0);
            while let Some((&value, member)) = web.members.get_index(next).filter(|_| next < MOST_MEMBERS) {
                let path = member.path.clone();
                value.users().for_each(|user| web.follow(analysis, value, &path, user, &mut foreign));
                next += 1;
            }
            for (&merge, member) in web.members.iter().filter(|(value, _)| is_merge(**value)) {
                let belongs = |choice| {
                    web.members.get(&choice).is_some_and(|it| it.path == member.path)
                        || is_constant_at(choice, &member.path)
                };
                if !choices(merge).all(belongs) || (merge.opcode() == Opcode::Select && merge.operand(0).is_constant())
                {
                    foreign.insert(merge);
                }
            }
            if foreign.len() == known {
                let unwinds = |exit: &Exit| matches!(exit, Exit::Edge(_, to) if to.instructions().any(|at| at.opcode() == Opcode::LandingPad));
                return (next < MOST_MEMBERS && !web.exits.iter().any(unwinds)).then_some(web);
            }
        }
        None
    }

    fn follow(&mut self, analysis: &Analysis, value: Value, path: &[u32], user: Value, foreign: &mut FxHashSet<Value>) {
        let derived: Path = match user.opcode() {
            Opcode::Phi if foreign.contains(&user) => {
                let from = user.incoming().filter(|(incoming, _)| *incoming == value);
                return self.exits.extend(from.map(|(_, from)| Exit::Edge(from, user.block())));
            }
            _ if foreign.contains(&user) => return self.exit(user),
            Opcode::Load | Opcode::ICmp => return,
            Opcode::Store if user.operand(0) != value => return,
            Opcode::Phi | Opcode::Select | Opcode::Freeze => path.into(),
            Opcode::GetElementPtr if user.ty().is_pointer() => path.into(),
            Opcode::ExtractValue => match path.strip_prefix(user.indices()) {
                Some(rest) => rest.into(),
                None => return,
            },
            Opcode::InsertValue if user.operand(1) == value => user.indices().iter().chain(path).copied().collect(),
            Opcode::InsertValue if path.starts_with(user.indices()) => return,
            Opcode::InsertValue => path.into(),
            Opcode::Call => return self.pass(analysis, value, path, user.as_call().expect("a call")),
            _ => return self.exit(user),
        };
        let member = self.members.entry(user).or_insert_with(|| Member { path: derived.clone(), source: Some(value) });
        if member.path != derived {
            foreign.insert(user);
        }
    }

    fn exit(&mut self, user: Value) {
        self.exits.insert(Exit::Before(user));
    }

    fn pass(&mut self, analysis: &Analysis, value: Value, path: &[u32], call: Call) {
        let is_root = self.members.get(&*call).is_some_and(|member| member.source.is_none());
        if is_root || (!call.is_used() && (transfer(call).is_some() || call.is_assume_like())) {
            return;
        }
        let mut positions = call.operands().zip(0..).filter(|(operand, _)| *operand == value).map(|(_, index)| index);
        if positions.all(|index| index < call.argument_count() && analysis.borrows(call, index, path)) {
            self.borrowers.extend(call.callee());
        } else {
            self.exit(*call);
        }
    }

    pub fn has_member(&self, value: Value) -> bool {
        self.members.contains_key(&value)
    }

    pub fn ranges(&self, flow: &Flow) -> Ranges {
        Ranges(
            self.members
                .keys()
                .filter(|&&member| flow.point(member).is_some())
                .map(|&member| (member, flow.range_of(member)))
                .collect(),
        )
    }
}

pub struct Ranges(Vec<(Value, LiveRange)>);

impl Ranges {
    pub fn live_at(&self, flow: &Flow, exit: Exit) -> Vec<Value> {
        let is_live = |(member, range): &&(Value, LiveRange)| match exit {
            Exit::Before(at) => flow.point(at).is_some_and(|at| range.contains(flow, at.gap_before())),
            Exit::Edge(from, to) => {
                let mut phis = to.instructions().take_while(|at| at.opcode() == Opcode::Phi);
                range.enters(flow, to) || phis.any(|phi| phi.incoming().any(|incoming| incoming == (*member, from)))
            }
        };
        self.0.iter().filter(is_live).map(|entry| entry.0).collect()
    }

    /// The members other than its own result that are in use once the call has returned.
    pub fn live_across(&self, flow: &Flow, call: Call) -> Vec<Value> {
        let after = call.next().map_or_else(
            || Exit::Edge(call.block(), call.block().successors().next().expect("a normal successor")),
            Exit::Before,
        );
        self.live_at(flow, after).into_iter().filter(|&member| member != *call).collect()
    }
}

/// A web whose function is ready for the moves.
pub struct Mover {
    pub slot: Value,
    /// An `i1` variable: whether the latest block is in the slot.
    pub on_stack: Value,
    web: Web,
    from_block: FxHashMap<Value, Value>,
    /// The instruction before which each move goes, and the members that are live there.
    moves: Vec<(Value, Vec<Value>)>,
}

impl Mover {
    pub fn new(web: Web, ranges: &Ranges, flow: &Flow, slot: Value) -> Mover {
        let lives: Vec<_> = web
            .exits
            .iter()
            .map(|&exit| (exit, ranges.live_at(flow, exit)))
            .filter(|(_, live)| !live.is_empty())
            .collect();
        let build = Builder::before(slot);
        let mut mover = Mover {
            slot,
            on_stack: build.initialized_variable(build.truth(false), "on.stack"),
            web,
            from_block: FxHashMap::default(),
            moves: Vec::new(),
        };
        mover.add_flags(&build);
        // Edges first: splitting a block changes the block that its edges come from.
        let point = |(exit, live): (Exit, Vec<Value>)| match exit {
            Exit::Before(at) => (at, live),
            Exit::Edge(from, to) => (from.split_edge(to).terminator(), live),
        };
        for (at, live) in lives.into_iter().map(point).collect::<Vec<_>>() {
            // Reloads of the members will go just before their users, and so after the move.
            let head = at.block();
            at.split_block_before();
            mover.moves.push((head.terminator(), live));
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

    /// Builds the moves. `allocate` gives a heap block, and the number of bytes to copy into it.
    pub fn finish(&self, poisoned: Option<u64>, allocate: impl Fn(&Builder) -> (Value, Value)) {
        let mut variables = FxHashMap::default();
        for &member in self.moves.iter().flat_map(|(_, live)| live) {
            variables.entry(member).or_insert_with(|| member.demote());
        }
        for (anchor, live) in &self.moves {
            let is_needed = |build: &Builder| {
                let any = live.iter().map(|member| self.from_block[member]).reduce(|any, flag| build.or(any, flag));
                build.and(build.load(build.module.integer(1), self.on_stack), any.expect("a live member"))
            };
            only_if(*anchor, is_needed, |build| {
                let (heap, bytes) = allocate(build);
                build.memcpy(heap, self.slot, bytes);
                for member in live {
                    let variable = variables[member];
                    let old = build.load(variable.allocated_type(), variable);
                    let moved = update(build, old, &self.web.members[member].path, &|pointer| {
                        build.offset(heap, build.distance(self.slot, pointer))
                    });
                    build.store(build.select(self.from_block[member], moved, old), variable);
                }
                self.leave_slot(build, poisoned);
            });
        }
        let returns =
            self.slot.block().function().blocks().map(Block::terminator).filter(|end| end.opcode() == Opcode::Return);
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
