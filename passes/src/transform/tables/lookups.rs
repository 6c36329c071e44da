//! Repeated lookups of one key, and lookups that do not change in a loop, reuse the earlier answer.
//!
//! # Soundness
//! Hashing and comparing the key have no effects. On every path from the earlier lookup, nothing can write to a
//! table, to the key or to what it points to. That both are of the same table is tested when the program runs.

use crate::analysis::repeats::{Earlier, find_earlier, is_private, is_table_value, loop_header};
use crate::analysis::survey::Survey;
use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker, is_annotation, transfer};
use crate::limits::tables::{ANSWER_BYTES, LONGEST_SEARCH, MOST_ACCESSES};
use crate::runtime::d::tables::{Access, Key, found_flag, is_access};
use crate::runtime::{Effects, Hook, Template};
use crate::transform::{Pass, Plan, Proposal, Rewrite, Scope, Transform};
use indexmap::IndexMap;
use llvm::{Builder, Compare, Function, Opcode, Value};
use rustc_hash::FxHashSet;

pub const LOOKUP: Rewrite = Rewrite::new("lookup", Pass::Simplify);

pub struct Reuse {
    access: Access,
    /// The accesses whose answer reaches it.
    sources: Vec<Access>,
    /// The ends of the basic blocks where no answer has been given yet.
    resets: Vec<Value>,
    /// The bodies that hash and compare a key which is not built in.
    relies_on: Vec<Function>,
}

fn table_of(access: &Access, build: &Builder) -> Value {
    let operand = access.call.operand(0);
    if access.inserts { build.load_unaligned(build.module.pointer(), operand) } else { operand }
}

/// Whether both seem to be of one table.
fn resemble(first: &Access, second: &Access) -> bool {
    let variable = |access: &Access| {
        let table = access.call.operand(0);
        if access.inserts { Some(table) } else { (table.opcode() == Opcode::Load).then(|| table.operand(0)) }
    };
    first.key_size == second.key_size
        && match (variable(first), variable(second)) {
            (Some(own), Some(theirs)) => own == theirs,
            _ => first.inserts != second.inserts || first.call.operand(0) == second.call.operand(0),
        }
}

/// Whether each round of its loop seems to have another table, as in a chain of scopes.
fn walks_over_tables(context: &Context, access: &Access) -> bool {
    let header = loop_header(context.runtime, access);
    let source = |it: &Value| matches!(it.opcode(), Opcode::Load | Opcode::GetElementPtr).then(|| it.operand(0));
    let is_cursor = |it: Value| it.opcode() == Opcode::Phi && Some(it.basic_block()) == header;
    let mut steps = std::iter::successors(Some(access.call.operand(0)), source).take(LONGEST_SEARCH);
    steps.any(|step| source(&step).is_some() && step.operands().any(is_cursor))
}

/// Whether the answer for `access` is the same before and after the instruction.
fn preserves(context: &Context, access: &Access, at: Value) -> bool {
    let keeps_key = || access.key_size.is_none_or(|size| !context.analyses.may_modify(at, access.key, size));
    let address = match (at.opcode(), at.as_call()) {
        _ if at.is_atomic() || at.is_volatile() => return false,
        // LDC says that the old lookup only reads, whatever the key.
        (_, Some(call)) if context.runtime.template(call) == Some(Template::OldLookup) => {
            return Access::of(context.runtime, call).is_some();
        }
        _ if !at.may_write() => return true,
        (_, Some(call)) if is_annotation(call) => return keeps_key(),
        (Opcode::Store, _) => at.operand(1),
        (_, call) => match call.and_then(transfer) {
            Some(transfer) => transfer.to,
            None => return false,
        },
    };
    let object = address.underlying_object();
    let (is_value, is_private) = (is_table_value(context.runtime, object), is_private(context.runtime, object));
    let is_literal = access.key_size.is_none()
        && access.key.member(1).is_some_and(|bytes| bytes.underlying_object().is_constant_global());
    let keeps_contents = match access.kind {
        Some(Key::Flat) => true,
        Some(Key::Slice { immutable }) => is_private || is_literal || (immutable && is_value),
        None => is_private,
    };
    let key_is_elsewhere = is_value && access.key.underlying_object().opcode() == Opcode::Alloca;
    let is_sealed = access.is_prebuilt || access.call.callee().is_some_and(|hook| hook.is_marked(Marker::Sealed));
    (is_sealed || is_private || is_value) && keeps_contents && (key_is_elsewhere || keeps_key())
}

fn find_reuse(context: &Context, access: &Access, peers: &[Access]) -> Option<Reuse> {
    // An inserted key is only known to be found again if it equals itself.
    let answers = |peer: &Access| {
        resemble(peer, access)
            && (peer.kind.is_some() || !peer.inserts)
            && !(peer.call == access.call && walks_over_tables(context, access))
    };
    let peers: Vec<_> = peers.iter().copied().filter(answers).collect();
    let Earlier { sources, resets } =
        find_earlier(context.runtime, access, &peers, loop_header(context.runtime, access), |at| {
            preserves(context, access, at)
        })?;
    Some(Reuse { access: *access, sources, resets, relies_on: Vec::new() })
}

/// Whether it repeats one lookup in the very same table, with no call between them. Its answer then costs no frame a word.
fn is_immediate(context: &Context, reuse: &Reuse) -> bool {
    let (access, [source]) = (&reuse.access, &reuse.sources[..]) else { return false };
    let is_no_call = |at: Value| at.as_call().is_none_or(is_annotation);
    !access.inserts
        && !source.inserts
        && source.call.operand(0) == access.call.operand(0)
        && find_earlier(context.runtime, access, &reuse.sources, None, is_no_call).is_some()
}

/// The variables that hold the latest answer for one key.
struct Answer {
    is_known: Value,
    table: Value,
    value: Value,
}

impl Answer {
    fn reuse(&self, access: &Access) {
        let detour = Detour::around(access.call);
        let pointer = detour.module.pointer();
        let (table, value) = (detour.load(pointer, self.table), detour.load(pointer, self.value));
        let is_same = detour.and(
            detour.load(detour.module.integer(1), self.is_known),
            detour.compare(table_of(access, &detour), Compare::Equal, table),
        );
        let applies = if access.inserts { detour.and(is_same, detour.is_not_zero(value)) } else { is_same };
        detour.when(applies, || {
            if let Some(found) = found_flag(access.call).filter(|_| access.inserts) {
                detour.store(detour.module.integer(8).constant(1), found);
            }
            detour.answer(Some(value));
        });
        detour.fall_back();
        access.call.mark(Marker::SlowPath);
    }

    fn remember(&self, access: &Access) {
        let build = Builder::after(access.call);
        build.store(table_of(access, &build), self.table);
        build.store(*access.call, self.value);
        build.store(build.truth(true), self.is_known);
    }
}

/// `reuses` all have one key.
fn rewrite(context: &Context, reuses: &[Reuse]) {
    let build = Builder::before(*reuses[0].access.call);
    let variable = |initial| build.initialized_variable(initial, "answer");
    let answer =
        Answer { is_known: variable(build.truth(false)), table: variable(build.null()), value: variable(build.null()) };
    for &reset in reuses.iter().flat_map(|reuse| &reuse.resets) {
        Builder::before(reset).store(build.truth(false), answer.is_known);
    }
    reuses.iter().for_each(|reuse| answer.reuse(&reuse.access));
    let mut seen = FxHashSet::default();
    reuses
        .iter()
        .flat_map(|reuse| &reuse.sources)
        .filter(|source| seen.insert(source.call))
        .for_each(|source| answer.remember(source));
    reuses.iter().for_each(|reuse| context.rely_on_bodies(&reuse.relies_on));
}

impl Lookups {
    /// The bodies that show that hashing and comparing the key have no effects. An insertion is only ever answered by a lookup.
    fn proof_of_purity(&mut self, context: &Context, access: &Access) -> Option<Vec<Function>> {
        if access.kind.is_some() || access.inserts {
            return Some(Vec::new());
        }
        self.survey.body_lacks(context.runtime, access.call.callee()?, Effects::WRITES | Effects::SYNCHRONIZES)
    }
}

#[derive(Default)]
pub struct Lookups {
    survey: Survey,
}

impl Transform for Lookups {
    const REWRITES: &[Rewrite] = &[LOOKUP];
    const HOOKS: Option<fn(Hook) -> bool> = Some(is_access);
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Reuse;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut by_key: IndexMap<Value, Vec<Access>> = IndexMap::new();
        let open = scope.calls.iter().filter(|call| !call.is_marked(Marker::SlowPath));
        for access in open.filter_map(|&call| Access::of(context.runtime, call)) {
            if self.proof_of_purity(context, &access).is_some() {
                by_key.entry(access.key).or_default().push(access);
            }
        }
        let mut plan = Plan::new();
        for peers in by_key.values().filter(|peers| peers.len() <= MOST_ACCESSES) {
            for mut reuse in peers.iter().filter_map(|access| find_reuse(context, access, peers)) {
                reuse.relies_on =
                    reuse.sources.iter().filter_map(|source| self.proof_of_purity(context, source)).flatten().collect();
                plan.propose(LOOKUP, *reuse.access.call, "reuses the answer of an earlier lookup of this key", reuse);
            }
        }
        let needs_registers = |it: &Proposal<Reuse>| !is_immediate(context, &it.change);
        if plan.proposals.iter().any(needs_registers) && !context.recursion_of(scope.function).tolerates(ANSWER_BYTES) {
            plan.proposals.retain(|it| !needs_registers(it));
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.chunk_by(|a, b| a.access.key == b.access.key).for_each(|reuses| rewrite(context, reuses));
        Cleanup::Registers
    }
}
