//! A constant key is hashed at compile time, and a key that goes to one table after another is hashed once.
//!
//! # Soundness
//! A copy of the hook takes the hash in place of computing it. With a built-in key, the hook hashes nothing else. Between
//! two accesses that share a hash, nothing can write to the key's elements.

use crate::analysis::repeats::{Earlier, find_earlier, is_private, is_table_value, loop_header};
use crate::edit::hashing::{constant_bytes, hash_constant};
use crate::edit::{Cleanup, Context, Stage};
use crate::ir::{
    Flow, Marked, Marker, Region, can_copy, has_visible_body, is_annotation, is_in_loop, only_if, transfer,
};
use crate::limits::tables::{ANSWER_BYTES, MOST_ACCESSES, MOST_INLINE_LOOKUPS};
use crate::runtime::d::hash::HashStep;
use crate::runtime::d::tables::{Access, Key, header, key_element_size, with_worker};
use crate::runtime::{Hook, Template};
use crate::transform::{OUTLINE, Pass, Plan, Rewrite, Scope, Transform};
use indexmap::{IndexMap, IndexSet};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

pub const HASH_ONCE: Rewrite = Rewrite::new("hash-once", Pass::Simplify);

pub enum Change {
    Constant {
        access: Access,
        bytes: Vec<u8>,
        /// In a recursion, what is left of the lookup would keep its constants in registers that each level saves.
        stays_call: bool,
    },
    Shared {
        /// The accesses with one key that get their hash from others.
        repeats: Vec<(Access, Earlier)>,
        /// The size of the key's elements.
        element: u64,
        is_in_loop: bool,
    },
    Outline(Region),
}

fn hashing_calls(context: &Context, function: Function) -> Vec<Call> {
    let hashes = |&call: &Call| HashStep::of(context.runtime, call) == Some(HashStep::Bytes);
    function.calls().filter(hashes).collect()
}

fn can_take_hash(context: &Context, hook: Function) -> bool {
    let calls: Vec<_> = with_worker(hook).flat_map(|it| hashing_calls(context, it)).collect();
    with_worker(hook).all(|it| has_visible_body(it) && can_copy(it))
        && !calls.is_empty()
        && calls.iter().all(|call| call.operand(1).is_zero() && !call.is_invoke())
}

/// Whether the key has the same elements after the instruction as before.
fn keeps_elements(context: &Context, access: &Access, at: Value) -> bool {
    let (runtime, is_immutable) = (context.runtime, access.kind == Some(Key::Slice { immutable: true }));
    let address = match at.as_call() {
        _ if at.is_atomic() || at.is_volatile() => return false,
        Some(call) if is_annotation(call) => return true,
        // An insertion may run finalisers.
        Some(call) if is_table_value(runtime, at) => {
            return Access::of(runtime, call).is_some_and(|it| it.kind.is_some() && (is_immutable || !it.inserts));
        }
        _ if !at.may_write() => return true,
        Some(call) => transfer(call).map(|it| it.to),
        None => (at.opcode() == Opcode::Store).then(|| at.operand(1)),
    };
    let object = address.map(Value::underlying_object);
    object.is_some_and(|it| is_private(runtime, it) || (is_immutable && is_table_value(runtime, it)))
}

/// The accesses of one key that can take their hash from another.
fn find_repeats(context: &Context, peers: &[Access]) -> Vec<(Access, Earlier)> {
    let repeat = |access: &Access| {
        let is_immutable = access.kind == Some(Key::Slice { immutable: true });
        let givers: Vec<_> = peers.iter().copied().filter(|peer| is_immutable || !peer.inserts).collect();
        let search =
            |header| find_earlier(context.runtime, access, &givers, header, |at| keeps_elements(context, access, at));
        Some((*access, search(None).or_else(|| search(Some(loop_header(context.runtime, access)?)))?))
    };
    // The slow path of `lookup` mostly does not run.
    peers
        .iter()
        .filter(|access| !access.call.is_marked(Marker::SlowPath) || access.inserts)
        .filter_map(repeat)
        .collect()
}

/// Fills `variable` unless it has a hash. 0 stands for none, and a lookup in an empty table needs none.
fn hash_if_needed(context: &Context, access: Access, variable: Value, element: u64) {
    let (module, table) = (context.module, access.call.operand(0));
    let is_wanted = |build: &Builder| {
        let is_missing = build.is_zero(build.load(module.word(), variable));
        if access.inserts { is_missing } else { build.and(is_missing, build.is_not_zero(table)) }
    };
    only_if(*access.call, is_wanted, |build| {
        let mut length = build.mul(build.extract(access.key, 0), build.word(element));
        if !access.inserts {
            let [used, deleted] =
                [header::USED, header::DELETED].map(|at| build.load(module.integer(32), build.field(table, at)));
            // No bytes hash to 0.
            length = build.select(build.compare(used, Compare::Equal, deleted), build.word(0), length);
        }
        build.store(*build.call(context.hasher(), &[build.pair(length, build.extract(access.key, 1))]), variable);
    });
}

#[derive(Default)]
pub struct HashOnce {
    copies: FxHashMap<Function, Function>,
}

impl HashOnce {
    fn give_hash(&mut self, context: &Context, call: Call, hash: Value) -> Call {
        let hook = call.callee().expect("a hook");
        let copy = *self.copies.entry(hook).or_insert_with(|| {
            let copy = context.copy(hook, "hashed", &[hash.ty()]);
            copy.remove_attribute(Place::Whole, "noinline");
            context.inline_worker(copy);
            for hashing in hashing_calls(context, copy) {
                hashing.replace_uses_with(copy.parameters().last().expect("the hash"));
                hashing.erase();
            }
            context.copied(hook, copy, Cleanup::Full);
            copy
        });
        call.extend(copy, &[hash])
    }

    fn share(&mut self, context: &Context, repeats: &[(Access, Earlier)], element: u64, is_in_loop: bool) {
        let build = Builder::before(*repeats[0].0.call);
        let variable = build.initialized_variable(build.word(0), "hash");
        let takers: FxHashSet<_> = repeats.iter().map(|(access, _)| access.call).collect();
        let sources = repeats.iter().flat_map(|(_, earlier)| &earlier.sources);
        let all: IndexMap<_, _> = repeats.iter().map(|it| &it.0).chain(sources).map(|it| (it.call, *it)).collect();
        let firsts = all.keys().filter(|call| !takers.contains(call)).map(|call| **call);
        for at in firsts.chain(repeats.iter().flat_map(|(_, earlier)| earlier.resets.clone())).collect::<IndexSet<_>>()
        {
            Builder::before(at).store(build.word(0), variable);
        }
        for &access in all.values() {
            hash_if_needed(context, access, variable, element);
            let hash = Builder::before(*access.call).load(context.module.word(), variable);
            let call = self.give_hash(context, access.call, hash);
            // What is left of a lookup is a few loads.
            if !access.inserts && is_in_loop && all.len() <= MOST_INLINE_LOOKUPS {
                call.add_attribute(Place::Whole, "alwaysinline", 0);
            }
        }
    }
}

impl Transform for HashOnce {
    const REWRITES: &[Rewrite] = &[HASH_ONCE, OUTLINE];
    const HOOKS: Option<fn(Hook) -> bool> =
        Some(|hook| matches!(hook, Hook::Template(Template::Lookup | Template::Insert)));
    const NEEDS_ORDINARY: bool = true;
    type Change<'a> = Change;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Change> {
        let (mut plan, mut by_key) = (Plan::new(), IndexMap::<_, Vec<_>>::new());
        let recursion = LazyCell::new(|| context.recursion_of(scope.function));
        // The link has to recognise the hooks.
        for &call in scope.calls.iter().filter(|_| context.stage != Stage::BeforeLink) {
            let found = Access::of(context.runtime, call).zip(key_element_size(context.runtime, call));
            let Some((access, element)) = found.filter(|_| call.callee().is_some_and(|it| can_take_hash(context, it)))
            else {
                continue;
            };
            match constant_bytes(context.module, access.key, element) {
                Some(bytes) => {
                    let change = Change::Constant { access, bytes, stays_call: !recursion.tolerates(ANSWER_BYTES) };
                    plan.propose(HASH_ONCE, *call, "the key is hashed at compile time", change)
                }
                None => by_key.entry((access.key, element)).or_default().push(access),
            }
        }
        for (&(_, element), peers) in by_key.iter().filter(|(_, peers)| peers.len() <= MOST_ACCESSES) {
            let repeats = find_repeats(context, peers);
            let Some(at) = repeats.first().map(|(access, _)| *access.call) else { continue };
            if recursion.tolerates(ANSWER_BYTES) {
                plan.propose(
                    HASH_ONCE,
                    at,
                    "reuses the hash of an earlier access with this key",
                    Change::Shared { repeats, element, is_in_loop: is_in_loop(context.analyses, at) },
                );
            } else if OUTLINE.is_on(context)
                && scope.rounds_left > 0
                && let Some(region) = Region::of_loop(context.analyses, &Flow::of(scope.function), at.basic_block())
                && recursion.is_avoided_by(&region)
            {
                plan = Plan { goes_on: true, ..Plan::new() };
                plan.propose_quietly(OUTLINE, at, Change::Outline(region));
                break;
            }
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, function: Function, changes: Vec<Change>) -> Cleanup {
        for change in changes {
            match change {
                Change::Constant { access, bytes, stays_call } => {
                    let hash = hash_constant(&Builder::before(*access.call), &bytes);
                    let call = self.give_hash(context, access.call, hash);
                    if stays_call {
                        call.add_attribute(Place::Whole, "noinline", 0);
                    }
                }
                Change::Shared { repeats, element, is_in_loop } => self.share(context, &repeats, element, is_in_loop),
                Change::Outline(region) => context.outline(function, &[region]),
            }
        }
        Cleanup::Registers
    }
}
