//! Repeated lookups of one key, and lookups that do not change in a loop, reuse the earlier answer.
//!
//! # Soundness
//! Hashing and comparing the key have no effects. On every path from the earlier lookup, nothing can write to a
//! table, to the key or to what it points to. That both are of the same table is tested when the program runs.

use super::calls_by_function;
use crate::context::{Cleanup, Context};
use crate::ir::{Detour, is_lifetime_marker, transfer};
use crate::prepare::is_sealed;
use crate::rewrite::Rewrite;
use crate::runtime::mangle::Mangled;
use crate::runtime::templates::{self, Key};
use crate::runtime::{Hook, Template, is_settled, settle};
use crate::survey::{Finding, Survey};
use indexmap::{IndexMap, IndexSet};
use llvm::{Block, Builder, Call, Compare, Function, Opcode, Place, Value};
use rustc_hash::FxHashSet;

/// In instructions: how far back an earlier lookup is looked for.
const LONGEST_SEARCH: usize = 600;

#[derive(Clone, Copy)]
struct Access {
    call: Call,
    inserts: bool,
    key: Value,
    /// The size of the key, if `key` is its address.
    key_size: Option<u64>,
    /// `None` for a key that is not built in.
    kind: Option<Key>,
    /// Whether only calls can change a table.
    sealed: bool,
}

impl Access {
    fn of(context: &Context, call: Call) -> Option<Access> {
        let (hook, template) = (call.callee()?, context.runtime.template(call)?);
        let inserts = matches!(template, Template::Insert | Template::OldInsert);
        if matches!(template, Template::Lookup | Template::Insert) {
            let (key, key_size, kind) =
                (call.operand(1), hook.dereferenceable_bytes(1), templates::key_of(hook, template));
            let is_described = key_size.is_some()
                || !key.ty().is_pointer()
                || (kind == Some(Key::Flat) && !call.has_attribute(Place::Parameter(1), "byval"));
            return is_described.then_some(Access { call, inserts, key, key_size, kind, sealed: is_sealed(hook) });
        }
        let type_info = call.operand(1);
        let named = Mangled::of_type_info(type_info.name())?;
        let ty = if inserts { named.element()? } else { named };
        // These hooks do not say whether the key that is passed is as immutable as the table's.
        let kind = if templates::built_in_key(ty)? == Key::Flat { Key::Flat } else { Key::Slice { immutable: false } };
        let key = call.operand(call.argument_count() - 1);
        Some(Access {
            call,
            inserts,
            key,
            key_size: Some(ty.size(context.module.pointer_bytes())?),
            kind: Some(kind),
            sealed: true,
        })
    }

    fn table(&self, build: &Builder) -> Value {
        if self.inserts {
            build.load_unaligned(build.module.pointer(), self.call.operand(0))
        } else {
            self.call.operand(0)
        }
    }

    /// Whether both seem to be of one table.
    fn resembles(&self, other: &Access) -> bool {
        let variable = |access: &Access| {
            let table = access.call.operand(0);
            if access.inserts { Some(table) } else { (table.opcode() == Opcode::Load).then(|| table.operand(0)) }
        };
        self.key_size == other.key_size
            && match (variable(self), variable(other)) {
                (Some(own), Some(theirs)) => own == theirs,
                _ => self.inserts != other.inserts || self.call.operand(0) == other.call.operand(0),
            }
    }
}

fn is_table_hook(hook: Hook) -> bool {
    matches!(hook, Hook::Template(Template::Lookup | Template::Insert | Template::OldLookup | Template::OldInsert))
}

/// Whether no pointer to the variable is stored, or given to anything but a table's hook.
fn is_private(context: &Context, variable: Value) -> bool {
    variable.users().all(|user| match user.opcode() {
        Opcode::Load => true,
        Opcode::Store => user.operand(0) != variable,
        Opcode::GetElementPtr => variable.opcode() == Opcode::Alloca && is_private(context, user),
        _ => {
            is_lifetime_marker(user)
                || user.as_call().is_some_and(|call| {
                    transfer(call).is_some() && !call.is_used() || context.runtime.hook(call).is_some_and(is_table_hook)
                })
        }
    })
}

/// Whether the answer for `access` is the same before and after the instruction.
fn preserves(context: &Context, access: &Access, at: Value) -> bool {
    let spares_key = || access.key_size.is_none_or(|size| !context.analyses.may_modify(at, access.key, size));
    let address = match (at.opcode(), at.as_call()) {
        _ if at.is_atomic() || at.is_volatile() => return false,
        // LDC says that the old lookup only reads, whatever the key.
        (_, Some(call)) if context.runtime.template(call) == Some(Template::OldLookup) => {
            return Access::of(context, call).is_some();
        }
        _ if !at.may_write() => return true,
        (_, Some(call)) if call.is_assume_like() => return spares_key(),
        (Opcode::Store, _) => at.operand(1),
        (_, call) => match call.and_then(transfer) {
            Some(transfer) => transfer.to,
            None => return false,
        },
    };
    let object = address.underlying_object();
    let is_value = object.as_call().and_then(|call| context.runtime.hook(call)).is_some_and(is_table_hook);
    let is_private = object.opcode() == Opcode::Alloca && is_private(context, object);
    let is_literal = access.key_size.is_none()
        && access.key.member(1).is_some_and(|bytes| bytes.underlying_object().is_constant_global());
    let spares_contents = match access.kind {
        Some(Key::Flat) => true,
        Some(Key::Slice { immutable }) => is_private || is_literal || (immutable && is_value),
        None => is_private,
    };
    let key_is_elsewhere = is_value && access.key.underlying_object().opcode() == Opcode::Alloca;
    (access.sealed || is_private || is_value) && spares_contents && (key_is_elsewhere || spares_key())
}

/// The accesses whose answer reaches `access`, and the ends of the blocks where none has been given yet.
fn find_earlier(context: &Context, access: &Access, peers: &[Access]) -> Option<(Vec<Call>, Vec<Value>)> {
    let header = context.analyses.loops_around(access.call.block()).next().map(|around| around.header());
    let (mut sources, mut resets, mut seen) = (Vec::new(), Vec::new(), FxHashSet::<Block>::default());
    let (mut pending, mut budget) = (vec![(access.call.block(), access.call.previous())], LONGEST_SEARCH);
    'paths: while let Some((block, last)) = pending.pop() {
        for at in std::iter::successors(last, |at| at.previous()) {
            // An inserted key is only known to be found again if it equals itself.
            let answers =
                |peer: &&Access| *peer.call == at && peer.resembles(access) && (peer.kind.is_some() || !peer.inserts);
            if let Some(peer) = peers.iter().find(answers) {
                sources.push(peer.call);
                continue 'paths;
            }
            budget = budget.checked_sub(1).filter(|_| at != access.key && preserves(context, access, at))?;
        }
        // The way out of a call that failed brings no answer.
        let unwinds = block.instructions().any(|at| at.opcode() == Opcode::LandingPad);
        block.predecessors().next().filter(|_| !unwinds)?;
        for from in block.predecessors() {
            if Some(block) == header && !context.analyses.block_dominates(block, from) {
                resets.push(Some(from.terminator()).filter(|end| end.as_call().is_none())?);
            } else if seen.insert(from) {
                pending.push((from, Some(from.terminator())));
            }
        }
    }
    (!sources.is_empty()).then_some((sources, resets))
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
            detour.compare(access.table(&detour), Compare::Equal, table),
        );
        let applies = if access.inserts { detour.and(is_same, detour.is_not_zero(value)) } else { is_same };
        detour.when(applies, || {
            if access.inserts && access.call.argument_count() == 3 {
                detour.store(detour.module.integer(8).constant(1), access.call.operand(2));
            }
            detour.answer(Some(value));
        });
        detour.fall_back();
        settle(access.call);
    }

    fn remember(&self, access: &Access) {
        let build = Builder::after(access.call);
        build.store(access.table(&build), self.table);
        build.store(*access.call, self.value);
        build.store(build.truth(true), self.is_known);
    }
}

/// Whether an instruction writes only to its own function's variables.
fn judge_purity(context: &Context, at: Value) -> Finding {
    let is_local = |address: Value| address.underlying_object().opcode() == Opcode::Alloca;
    let Some(call) = at.as_call() else {
        return Finding::fine_if(
            !at.is_atomic() && (!at.may_write() || (at.opcode() == Opcode::Store && is_local(at.operand(1)))),
        );
    };
    match (transfer(call), context.runtime.hook(call)) {
        (Some(transfer), _) => Finding::fine_if(is_local(transfer.to)),
        (_, Some(Hook::Read | Hook::Template(Template::Failure))) => Finding::Fine,
        _ if call.is_assume_like() || (call.only_reads_memory() && call.has_attribute(Place::Whole, "nounwind")) => {
            Finding::Fine
        }
        _ => call.callee().map_or(Finding::Bad, Finding::Enter),
    }
}

pub fn run(context: &Context, relied_on: &mut IndexSet<Function>) {
    let mut purity = Survey::new(|at| judge_purity(context, at));
    for (function, calls) in calls_by_function(context, |hook| is_table_hook(hook) && context.allows(Rewrite::Lookup)) {
        let mut by_key: IndexMap<Value, Vec<Access>> = IndexMap::new();
        for access in calls.into_iter().filter(|&call| !is_settled(call)).filter_map(|call| Access::of(context, call)) {
            let is_pure = access.kind.is_some()
                || access.inserts
                || access.call.callee().and_then(|hook| purity.of_body(hook)).is_some();
            if is_pure {
                by_key.entry(access.key).or_default().push(access);
            }
        }
        // All is decided before the first change.
        let mut plans = Vec::new();
        for peers in by_key.values() {
            let mut reusing: Vec<_> =
                peers.iter().filter_map(|access| Some((*access, find_earlier(context, access, peers)?))).collect();
            reusing.retain(|(access, _)| {
                context.announce(Rewrite::Lookup, *access.call, "reuses the answer of an earlier lookup of this key")
            });
            plans.extend((!reusing.is_empty()).then_some((peers, reusing)));
        }
        for (peers, reusing) in &plans {
            let build = Builder::before(*peers[0].call);
            let variable = |initial| build.initialized_variable(initial, "answer");
            let answer = Answer {
                is_known: variable(build.truth(false)),
                table: variable(build.null()),
                value: variable(build.null()),
            };
            for &reset in reusing.iter().flat_map(|(_, (_, resets))| resets) {
                Builder::before(reset).store(build.truth(false), answer.is_known);
            }
            reusing.iter().for_each(|(access, _)| answer.reuse(access));
            for source in
                peers.iter().filter(|peer| reusing.iter().any(|(_, (sources, _))| sources.contains(&peer.call)))
            {
                answer.remember(source);
                relied_on.extend(
                    source
                        .call
                        .callee()
                        .filter(|_| source.kind.is_none())
                        .and_then(|hook| purity.of_body(hook))
                        .unwrap_or_default(),
                );
            }
        }
        if !plans.is_empty() {
            context.changed(function, Cleanup::Registers);
        }
    }
}
