//! A concatenation that is only copied somewhere else is not made: its operands are copied there.
//!
//! # Soundness
//! The operands are read before the array grows, as the concatenation read them. After `assumeSafeAppend` an
//! operand may lie in the very room that is being filled; the copy then goes through a temporary after all.

use crate::analysis::temporary::Temporary;
use crate::edit::arrays::{ArrayCalls, make_room};
use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker};
use crate::limits::arrays::LONGEST_CHAIN;
use crate::runtime::d::arrays::{self, Operand};
use crate::runtime::d::blocks::GcCall;
use crate::runtime::d::hooks;
use crate::runtime::d::names::OWN_ALLOCATING;
use crate::runtime::{Hook, Plain, Template, slice_type};
use crate::transform::{Pass, Plan, Proposal, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Place, Value};
use rustc_hash::FxHashSet;

const APPEND_CONCAT: Rewrite = Rewrite::new("append-concat", Pass::Simplify);

/// Concatenations, each of which is a temporary operand of the one before.
pub struct Chain {
    element: Plain,
    calls: Vec<(Call, Vec<Operand>)>,
    /// For each but the first: its position among the operands of the one before.
    links: Vec<(usize, Temporary)>,
}

pub enum Change {
    /// `s ~= a ~ b`, with the worker that makes room in `s`.
    Append(Call, Function, Temporary, Chain),
    /// `(a ~ b).idup` is `a ~ b`.
    Duplicate(Call, Temporary),
    /// `t = a ~ b; u = t ~ c;` is `u = a ~ b ~ c;`.
    Merge(Chain),
}

/// A length and a pointer.
type Piece = [Value; 2];

/// Reads the operands of a concatenation where it does, but for the one that it has `skipped`.
fn read_pieces(concatenation: Call, kinds: &[Operand], element: Plain, skipped: Option<usize>) -> Vec<Piece> {
    let build = Builder::before(*concatenation);
    let piece = |(kind, operand): (&Operand, Value)| {
        let slice = match kind {
            Operand::Slice => operand,
            Operand::SliceByReference => build.load_unaligned(slice_type(build.module), operand),
            Operand::Element | Operand::ElementByReference => {
                let copy = build.buffer(element.size, 8, "element");
                match kind {
                    Operand::Element => _ = build.store(operand, copy),
                    _ => build.memcpy(copy, operand, build.word(element.size)),
                }
                return [build.word(1), copy];
            }
        };
        [build.extract(slice, 0), build.extract(slice, 1)]
    };
    let operands = kinds.iter().zip(concatenation.arguments()).enumerate();
    operands.filter(|(position, _)| Some(*position) != skipped).map(|(_, operand)| piece(operand)).collect()
}

/// `pieces` alternate sizes and pointers.
fn total(build: &Builder, pieces: &[Value]) -> Value {
    pieces.chunks(2).fold(build.word(0), |total, piece| build.add(total, piece[0]))
}

fn in_bytes(build: &Builder, pieces: &[Value], element: Plain) -> Vec<Value> {
    pieces.chunks(2).flat_map(|piece| [build.mul(piece[0], build.word(element.size)), piece[1]]).collect()
}

fn copy_pieces(build: &Builder, mut to: Value, pieces: &[Value]) {
    for piece in pieces.chunks(2) {
        build.memcpy(to, piece[1], piece[0]);
        to = build.offset(to, piece[0]);
    }
}

/// `void (room, [bytes, from]...)`
fn joiner(context: &Context, pieces: usize, malloc: Function) -> Function {
    let module = context.module;
    let parameters: Vec<_> =
        [module.pointer()].into_iter().chain([module.word(), module.pointer()].repeat(pieces)).collect();
    context.helper(&format!("drtopt.join.{pieces}"), module.void(), &parameters, |build, parameters| {
        let (room, pieces) = (parameters[0], &parameters[1..]);
        let total = total(build, pieces);
        let end = build.offset(room, total);
        let overlaps = pieces.chunks(2).fold(build.truth(false), |any, piece| {
            let (starts_before, ends_after) = (
                build.compare(piece[1], Compare::Less, end),
                build.compare(room, Compare::Less, build.offset(piece[1], piece[0])),
            );
            build.or(any, build.and(starts_before, ends_after))
        });
        let (direct, indirect) = (build.new_basic_block(), build.new_basic_block());
        build.branch_likely(build.not(overlaps), direct, indirect);
        build.move_to_end(direct);
        copy_pieces(build, room, pieces);
        build.ret(None);
        build.move_to_end(indirect);
        let temporary = build.call(malloc, &[total, module.integer(32).zero(), build.null()]);
        temporary.mark(Marker::SlowPath);
        copy_pieces(build, *temporary, pieces);
        build.memcpy(room, *temporary, total);
        build.ret(None);
    })
}

/// `slice ([length, from]...)`, for a list of operands that the module has no hook for.
fn concatenator(context: &Context, pieces: usize, element: Plain, malloc: Function) -> Function {
    let (module, name) =
        (context.module, format!("{}concatenate.{pieces}.{}.{}", OWN_ALLOCATING, element.size, element.scanned));
    context.helper(&name, slice_type(module), &[module.word(), module.pointer()].repeat(pieces), |build, pieces| {
        let bytes = in_bytes(build, pieces, element);
        // It is null if it is empty.
        let block = *build.call(malloc, &[total(build, &bytes), element.attributes(build.module), build.null()]);
        copy_pieces(build, block, &bytes);
        build.ret(Some(build.pair(total(build, pieces), block)));
    })
}

impl Chain {
    fn ending_in(context: &Context, last: Call, element: Plain) -> Option<Chain> {
        let kinds_of = |call: Call| arrays::concatenated(context.module, call.callee()?, element);
        let mut chain = Chain { element, calls: vec![(last, kinds_of(last)?)], links: Vec::new() };
        while let Some((reader, kinds)) = chain.calls.last().filter(|_| chain.calls.len() < LONGEST_CHAIN) {
            let slices = reader
                .arguments()
                .enumerate()
                .filter(|&(at, _)| matches!(kinds[at], Operand::Slice | Operand::SliceByReference));
            let mut temporaries =
                slices.filter_map(|(at, operand)| Some((at, Temporary::find(context.runtime, *reader, operand)?)));
            let Some((kinds, link)) = temporaries.find_map(|link| Some((kinds_of(link.1.call)?, link))) else { break };
            chain.calls.push((link.1.call, kinds));
            chain.links.push(link);
        }
        Some(chain)
    }

    /// All operands, with those of each temporary in its place.
    fn read(&self) -> Vec<Value> {
        let mut pieces = Vec::new();
        for (number, (call, kinds)) in self.calls.iter().enumerate().rev() {
            let position = self.links.get(number).map(|link| link.0);
            let (mut own, at) = (read_pieces(*call, kinds, self.element, position), position.unwrap_or(0));
            own.splice(at..at, pieces);
            pieces = own;
        }
        pieces.concat()
    }

    /// Once the first has no reader.
    fn erase_temporaries(self, first: Option<Temporary>) {
        for temporary in first.into_iter().chain(self.links.into_iter().map(|link| link.1)) {
            temporary.carriers.into_iter().chain([*temporary.call]).for_each(Value::erase);
        }
    }
}

fn examine(context: &Context, call: Call) -> Option<Change> {
    let (module, hook, runtime) = (context.module, call.callee()?, context.runtime);
    let change = match runtime.template(call)? {
        Template::Append => {
            let source = Temporary::find(runtime, call, call.operand(1))?;
            let (worker, element) = arrays::room_worker(module, hook)?;
            let chain = Chain::ending_in(context, source.call, element)?;
            Change::Append(call, worker, source, chain)
        }
        Template::Duplicate => {
            let source = Temporary::find(runtime, call, call.operand(0))?;
            let element = arrays::built_in_element(module, source.call.callee()?)?;
            return (arrays::plain(module, hooks::arguments(&hook).next()?) == Some(element))
                .then_some(Change::Duplicate(call, source));
        }
        _ => {
            let chain = Chain::ending_in(context, call, arrays::built_in_element(module, hook)?)?;
            (!chain.links.is_empty() && arrays::allocates_arrays_with_malloc(hook)).then_some(Change::Merge(chain))?
        }
    };
    runtime.can_call(&GcCall::FOR_ARRAYS).then_some(change)
}

fn rewrite(context: &Context, change: Change) {
    let malloc = || ArrayCalls::declare(context).malloc;
    match change {
        Change::Append(append, worker, source, chain) => {
            let pieces = chain.read();
            let (build, room) =
                make_room(context, append, (worker, chain.element), total(&Builder::before(*append), &pieces));
            let join = joiner(context, pieces.len() / 2, malloc());
            join.add_attribute(Place::Whole, "noinline", 0);
            build.call(join, &[vec![room], in_bytes(&build, &pieces, chain.element)].concat());
            chain.erase_temporaries(Some(source));
        }
        Change::Duplicate(duplicate, source) => {
            duplicate.replace_uses_with(*source.call);
            [*duplicate].into_iter().chain(source.carriers).for_each(Value::erase);
        }
        Change::Merge(chain) => {
            let pieces = chain.read();
            chain.calls[0].0.replace_by_call(concatenator(context, pieces.len() / 2, chain.element, malloc()), &pieces);
            chain.erase_temporaries(None);
        }
    }
}

#[derive(Default)]
pub struct AppendConcat;

impl Transform for AppendConcat {
    const REWRITES: &[Rewrite] = &[APPEND_CONCAT];
    const HOOKS: Option<fn(Hook) -> bool> =
        Some(|hook| matches!(hook, Hook::Template(Template::Append | Template::Duplicate | Template::Concatenate)));
    type Change<'a> = Change;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        const NO_TEMPORARY: &str = "no temporary: its operands are copied straight to where it would go";
        let (mut plan, mut taken) = (Plan::new(), FxHashSet::default());
        // A reader comes after what it reads, and takes that in.
        for &call in scope.calls.iter().rev() {
            let Some(change) = (!taken.contains(&*call)).then(|| examine(context, call)).flatten() else { continue };
            let calls_from =
                |chain: &Chain, first| chain.calls[first..].iter().map(|entry| *entry.0).collect::<Vec<_>>();
            let (message, sites) = match &change {
                Change::Append(.., chain) => (NO_TEMPORARY, calls_from(chain, 0)),
                Change::Merge(chain) => (NO_TEMPORARY, calls_from(chain, 1)),
                Change::Duplicate(..) => ("no copy: the block is fresh and has no other use", vec![*call]),
            };
            taken.extend(sites.iter().copied());
            plan.proposals.push(Proposal {
                rewrite: APPEND_CONCAT,
                at: sites[0],
                message: message.into(),
                sites,
                change,
            });
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|change| rewrite(context, change));
        Cleanup::None
    }
}
