//! The SSA values that point into one block, and the exits: the uses that need the block on the heap.
//!
//! # Soundness
//! Until the block moves, every pointer to it is a member of its web: storing one anywhere is an exit.

use crate::escape::Analysis;
use crate::ir::{Flow, LiveRange, transfer};
use crate::runtime::tables;
use indexmap::{IndexMap, IndexSet};
use llvm::{Block, Call, Function, Opcode, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

const MOST_MEMBERS: usize = 2000;
const MOST_RETRIES: usize = 16;

/// Where the pointer is in an aggregate.
pub type Path = SmallVec<[u32; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    Before(Value),
    Edge(Block, Block),
    /// The block is the key of this insertion, and so kept only if the entry is new.
    NewKey(Call),
    /// A copy of the callee, which gets the block as this argument, moves it if need be.
    Inside(Call, u32),
}

pub struct Member {
    pub path: Path,
    /// The member that it is computed from, if it is no root.
    pub source: Option<Value>,
}

#[derive(Default)]
pub struct Web {
    pub members: IndexMap<Value, Member>,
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

pub fn is_merge(value: Value) -> bool {
    matches!(value.opcode(), Opcode::Phi | Opcode::Select)
}

impl Web {
    /// Follows the results of `roots`. A root may take a member as an argument.
    pub fn trace(analysis: &Analysis, roots: &[Call]) -> Option<Web> {
        let path = |root: &Call| if root.ty().is_pointer() { Path::new() } else { Path::from_slice(&[1]) };
        Web::trace_from(analysis, &roots.iter().map(|root| (**root, path(root))).collect::<Vec<_>>())
    }

    pub fn trace_from(analysis: &Analysis, roots: &[(Value, Path)]) -> Option<Web> {
        let mut foreign = FxHashSet::default();
        for _ in 0..MOST_RETRIES {
            let mut web = Web::default();
            web.members.extend(roots.iter().cloned().map(|(root, path)| (root, Member { path, source: None })));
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

    /// A web whose block moves before its root is used.
    pub fn at_once(root: Value, path: Path) -> Web {
        let exits = root.next().map(Exit::Before).into_iter().collect();
        Web { members: IndexMap::from([(root, Member { path, source: None })]), exits, borrowers: Vec::new() }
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
        if path == [1] && tables::copied_key(analysis.runtime, call) == Some(value) {
            self.exits.insert(Exit::NewKey(call));
        } else if positions.all(|index| index < call.argument_count() && analysis.borrows(call, index, path)) {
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

/// Where the call has just returned.
fn after(call: Call) -> Exit {
    let normal = || Exit::Edge(call.block(), call.block().successors().next().expect("a normal successor"));
    call.next().map_or_else(normal, Exit::Before)
}

fn is_live(flow: &Flow, exit: Exit, member: Value, range: &LiveRange) -> bool {
    match exit {
        Exit::Before(at) => flow.point(at).is_some_and(|at| range.contains(flow, at.gap_before())),
        Exit::Edge(from, to) => {
            let mut phis = to.instructions().take_while(|at| at.opcode() == Opcode::Phi);
            range.enters(flow, to) || phis.any(|phi| phi.incoming().any(|incoming| incoming == (member, from)))
        }
        Exit::NewKey(call) => member == call.operand(1) || is_live(flow, after(call), member, range),
        Exit::Inside(call, _) => is_live(flow, after(call), member, range),
    }
}

impl Ranges {
    /// The members that a move at the exit must adjust.
    pub fn live_at(&self, flow: &Flow, exit: Exit) -> Vec<Value> {
        self.0.iter().filter(|(member, range)| is_live(flow, exit, *member, range)).map(|entry| entry.0).collect()
    }

    /// The members other than its own result that are in use once the call has returned.
    pub fn live_across(&self, flow: &Flow, call: Call) -> Vec<Value> {
        self.live_at(flow, after(call)).into_iter().filter(|&member| member != *call).collect()
    }
}
