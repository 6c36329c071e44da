//! The SSA values that point into one block, and the exits: the uses that need the block on the heap.
//!
//! # Soundness
//! Until the block moves, every pointer to it is a member of this set: storing one anywhere is an exit. So is
//! a use that depends on where the block is, such as an ordered comparison with another pointer.

use super::escape::Analysis;
use crate::ir::{Flow, LiveRange, Path, Region, Use, classify, is_landing_pad, path_in};
use crate::limits::escape::{MOST_ALIAS_ROUNDS, MOST_ALIASES};
use crate::limits::ir::LONGEST_DEFINITION;
use crate::runtime::d::tables;
use indexmap::{IndexMap, IndexSet};
use llvm::{Analyses, BasicBlock, Call, Function, Opcode, Value};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    Before(Value),
    Edge(BasicBlock, BasicBlock),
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
pub struct Aliases {
    pub members: IndexMap<Value, Member>,
    pub exits: IndexSet<Exit>,
    /// The callees that are trusted not to keep the block.
    pub borrowers: Vec<Function>,
}

fn is_constant_at(mut value: Value, mut path: &[u32]) -> bool {
    // In code that never runs, an instruction may be its own operand.
    for _ in 0..LONGEST_DEFINITION {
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

impl Aliases {
    /// Follows the results of `roots`. A root may take a member as an argument.
    pub fn trace(analysis: &Analysis, roots: &[Call]) -> Option<Aliases> {
        Aliases::trace_from(analysis, &roots.iter().map(|root| (**root, path_in(**root))).collect::<Vec<_>>())
    }

    pub fn trace_from(analysis: &Analysis, roots: &[(Value, Path)]) -> Option<Aliases> {
        let mut foreign = FxHashSet::default();
        for _ in 0..MOST_ALIAS_ROUNDS {
            let mut aliases = Aliases::default();
            aliases.members.extend(roots.iter().cloned().map(|(root, path)| (root, Member { path, source: None })));
            let (known, mut next) = (foreign.len(), 0);
            while let Some((&value, member)) = aliases.members.get_index(next).filter(|_| next < MOST_ALIASES) {
                let path = member.path.clone();
                value.users().for_each(|user| aliases.follow(analysis, value, &path, user, &mut foreign));
                next += 1;
            }
            for (&merge, member) in aliases.members.iter().filter(|(value, _)| is_merge(**value)) {
                let belongs = |choice| {
                    aliases.members.get(&choice).is_some_and(|it| it.path == member.path)
                        || is_constant_at(choice, &member.path)
                };
                if !choices(merge).all(belongs) || (merge.opcode() == Opcode::Select && merge.operand(0).is_constant())
                {
                    foreign.insert(merge);
                }
            }
            if foreign.len() == known {
                let orders = aliases
                    .members
                    .keys()
                    .flat_map(|member| member.users())
                    .filter(|it| it.opcode() == Opcode::ICmp && it.equality().is_none());
                let is_foreign = |operand: Value| !operand.is_zero() && !aliases.members.contains_key(&operand);
                let exits: Vec<_> = orders.filter(|order| order.operands().any(is_foreign)).map(Exit::Before).collect();
                aliases.exits.extend(exits);
                let unwinds = |exit: &Exit| matches!(exit, Exit::Edge(_, to) if is_landing_pad(*to));
                return (next < MOST_ALIASES && !aliases.exits.iter().any(unwinds)).then_some(aliases);
            }
        }
        None
    }

    /// A set whose block moves before its root is used.
    pub fn at_once(root: Value, path: Path) -> Aliases {
        let exits = root.next().map(Exit::Before).into_iter().collect();
        Aliases { members: IndexMap::from([(root, Member { path, source: None })]), exits, borrowers: Vec::new() }
    }

    fn follow(&mut self, analysis: &Analysis, value: Value, path: &[u32], user: Value, foreign: &mut FxHashSet<Value>) {
        let derived: Path = match classify(value, path, user) {
            Use::Merged if user.opcode() == Opcode::Phi && foreign.contains(&user) => {
                let from = user.incoming().filter(|(incoming, _)| *incoming == value);
                return self.exits.extend(from.map(|(_, from)| Exit::Edge(from, user.basic_block())));
            }
            _ if foreign.contains(&user) => return self.exit(user),
            Use::Unrelated | Use::Annotation | Use::Load | Use::Store | Use::Compare | Use::Transfer(_) => return,
            Use::Merged => path.into(),
            Use::Derived(path) => path,
            Use::Call(call) => return self.pass(analysis, value, path, call),
            Use::Other => return self.exit(user),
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
        if is_root {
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
    let normal = || Exit::Edge(call.basic_block(), call.basic_block().successors().next().expect("a normal successor"));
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

    /// The instructions that run while a member is in use.
    pub fn instructions<'a>(&'a self, flow: &'a Flow) -> impl Iterator<Item = Value> + 'a {
        self.0.iter().flat_map(move |(member, range)| range.instructions(flow).chain([*member]))
    }

    /// The instructions before which the block may have died: a member's range has ended, or a merge may have chosen a constant.
    pub fn possible_ends(&self, flow: &Flow) -> IndexSet<Value> {
        let is_member = |value: Value| self.0.iter().any(|(member, _)| *member == value);
        let ends = self
            .0
            .iter()
            .flat_map(|(_, range)| range.ends(flow))
            .filter(|&end| self.live_at(flow, Exit::Before(end)).is_empty());
        let resets =
            self.0.iter().map(|entry| entry.0).filter(|&member| is_merge(member) && !choices(member).all(is_member));
        let after =
            |merge: Value| if merge.opcode() == Opcode::Phi { Some(merge.basic_block().start()) } else { merge.next() };
        ends.chain(resets.filter_map(after)).collect()
    }

    /// From before the first member to the last use of any.
    pub fn region(&self, flow: &Flow, analyses: &Analyses) -> Option<Region> {
        let (start, earliest) =
            self.0.iter().filter_map(|entry| Some((flow.point(entry.0)?, entry.0))).min_by_key(|entry| entry.0)?;
        let own = Some(earliest).filter(|member| member.opcode() != Opcode::Phi);
        let before = flow.order[..=start.bb].iter().rev().skip(1).map(|bb| bb.terminator());
        let precedes_all = |&first: &Value| {
            self.0.iter().all(|(member, _)| analyses.basic_block_dominates(first.basic_block(), member.basic_block()))
        };
        let first = own.into_iter().chain(before).find(precedes_all)?;
        Region::between(flow, first, self.instructions(flow).filter_map(|at| flow.point(at)))
    }

    /// The members other than its own result that are in use once the call has returned.
    pub fn live_across(&self, flow: &Flow, call: Call) -> Vec<Value> {
        self.live_at(flow, after(call)).into_iter().filter(|&member| member != *call).collect()
    }
}
