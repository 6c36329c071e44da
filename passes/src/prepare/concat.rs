//! A concatenation that is only copied somewhere else is not made: its operands are copied there.
//!
//! # Soundness
//! The operands are read before the array grows, as the concatenation read them. After `assumeSafeAppend` an
//! operand may lie in the very room that is being filled; the copy then goes through a temporary after all.

use super::appends::make_room;
use super::calls_of_template;
use super::temporary::Temporary;
use crate::context::{Cleanup, Context};
use crate::rewrite::Rewrite;
use crate::runtime::arrays::{ArrayCalls, Growth};
use crate::runtime::{Plain, Template, settle, slice_type, templates};
use llvm::{Builder, Call, Compare, Function, Place, Value};
use rustc_hash::FxHashSet;

const LONGEST_CHAIN: usize = 8;
const NO_TEMPORARY: &str = "no temporary: its operands are copied straight to where it would go";

#[derive(Clone, Copy)]
enum Operand {
    Slice,
    SliceByReference,
    Element,
    ElementByReference,
}

fn operands(context: &Context, concatenate: Function, element: Plain) -> Option<Vec<Operand>> {
    let (module, slice) = (context.module, slice_type(context.module));
    // An element that is as large as a slice could not be told from one.
    let slice_size = module.size_of(slice).filter(|&size| size != element.size)?;
    let kind = |(parameter, index): (Value, u32)| match concatenate.dereferenceable_bytes(index) {
        _ if concatenate.has_attribute(Place::Parameter(index), "byval") => None,
        Some(bytes) if bytes == slice_size => Some(Operand::SliceByReference),
        Some(bytes) => (bytes == element.size).then_some(Operand::ElementByReference),
        None if parameter.ty() == slice => Some(Operand::Slice),
        None => (module.size_of(parameter.ty()) == Some(element.size) && parameter.ty() != module.integer(1))
            .then_some(Operand::Element),
    };
    templates::built_in_element(module, concatenate).filter(|&own| own == element)?;
    concatenate.parameters().zip(0..).map(kind).collect()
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
        let (direct, indirect) = (build.new_block(), build.new_block());
        build.branch_likely(build.not(overlaps), direct, indirect);
        build.move_to_end(direct);
        copy_pieces(build, room, pieces);
        build.ret(None);
        build.move_to_end(indirect);
        let temporary = build.call(malloc, &[total, module.integer(32).zero(), build.null()]);
        settle(temporary);
        copy_pieces(build, *temporary, pieces);
        build.memcpy(room, *temporary, total);
        build.ret(None);
    })
}

/// `slice ([length, from]...)`, for a list of operands that the module has no hook for.
fn concatenator(context: &Context, pieces: usize, element: Plain, malloc: Function) -> Function {
    let (module, name) = (
        context.module,
        format!("{}concatenate.{pieces}.{}.{}", templates::OWN_ALLOCATING, element.size, element.scanned),
    );
    context.helper(&name, slice_type(module), &[module.word(), module.pointer()].repeat(pieces), |build, pieces| {
        let bytes = in_bytes(build, pieces, element);
        // It is null if it is empty.
        let block = *build.call(malloc, &[total(build, &bytes), element.attributes(build), build.null()]);
        copy_pieces(build, block, &bytes);
        build.ret(Some(build.pair(total(build, pieces), block)));
    })
}

/// The operands of `concatenation`, with those of each temporary among them in its place, and these temporaries.
fn flatten(context: &Context, concatenation: Call, element: Plain) -> Option<(Vec<Value>, Vec<Temporary>)> {
    let kinds_of = |call: Call| operands(context, call.callee()?, element);
    let mut chain = vec![(concatenation, kinds_of(concatenation)?)];
    let mut links = Vec::new();
    while let Some(&(reader, _)) = chain.get(links.len()) {
        let mut temporaries = reader
            .arguments()
            .enumerate()
            .filter_map(|(at, operand)| Some((at, Temporary::find(context, reader, operand)?)));
        let Some((kinds, link)) = temporaries.find_map(|link| Some((kinds_of(link.1.call)?, link))) else { break };
        if chain.len() == LONGEST_CHAIN || !context.announce(Rewrite::AppendConcat, *link.1.call, NO_TEMPORARY) {
            break;
        }
        chain.push((link.1.call, kinds));
        links.push(link);
    }
    let mut pieces = Vec::new();
    for (number, (call, kinds)) in chain.iter().enumerate().rev() {
        let position = links.get(number).map(|link| link.0);
        let (mut own, at) = (read_pieces(*call, kinds, element, position), position.unwrap_or(0));
        own.splice(at..at, pieces);
        pieces = own;
    }
    Some((pieces.concat(), links.into_iter().map(|link| link.1).collect()))
}

fn erase(temporaries: impl IntoIterator<Item = Temporary>) {
    for temporary in temporaries {
        temporary.erase_carriers();
        temporary.call.erase();
    }
}

/// `s ~= a ~ b`. Returns whether it replaced the append.
pub fn append_pieces(context: &Context, append: Call, grow: Function, element: Plain) -> bool {
    let is_known =
        |source: &Temporary| source.call.callee().and_then(|hook| operands(context, hook, element)).is_some();
    if let Some(source) = Temporary::find(context, append, append.operand(1)).filter(is_known)
        && let Some(calls) = ArrayCalls::declare(&context.runtime, context.module)
        && context.announce(Rewrite::AppendConcat, *source.call, NO_TEMPORARY)
        && let Some((pieces, earlier)) = flatten(context, source.call, element)
    {
        let (build, room) = make_room(append, grow, element, total(&Builder::before(*append), &pieces));
        let join = joiner(context, pieces.len() / 2, calls.malloc);
        join.add_attribute(Place::Whole, "noinline", 0);
        build.call(join, &[vec![room], in_bytes(&build, &pieces, element)].concat());
        erase([source].into_iter().chain(earlier));
        return true;
    }
    false
}

/// `(a ~ b).idup` is `a ~ b`.
fn skip_duplicate(context: &Context, duplicate: Call) -> Option<()> {
    let (module, function) = (context.module, duplicate.block().function());
    let source = Temporary::find(context, duplicate, duplicate.operand(0))?;
    let element = templates::built_in_element(module, source.call.callee()?)?;
    let copies_bytes = templates::plain(module, templates::arguments(&duplicate.callee()?).next()?) == Some(element);
    (copies_bytes
        && context.announce(Rewrite::AppendConcat, *duplicate, "no copy: the block is fresh and has no other use"))
    .then(|| {
        duplicate.replace_uses_with(*source.call);
        duplicate.erase();
        source.erase_carriers();
        context.changed(function, Cleanup::None);
    })
}

/// `t = a ~ b; u = t ~ c;` is `u = a ~ b ~ c;`. Returns the calls that are gone.
fn merge_chain(context: &Context, last: Call) -> Option<Vec<Call>> {
    let (function, element) = (last.block().function(), templates::built_in_element(context.module, last.callee()?)?);
    last.arguments().find_map(|operand| Temporary::find(context, last, operand))?;
    templates::allocates_arrays_with_malloc(last.callee()?).then_some(())?;
    let calls = ArrayCalls::declare(&context.runtime, context.module)?;
    let (pieces, earlier) = flatten(context, last, element)?;
    let gone = earlier.iter().map(|temporary| temporary.call).collect();
    last.replace_by_call(concatenator(context, pieces.len() / 2, element, calls.malloc), &pieces);
    erase(earlier);
    context.changed(function, Cleanup::None);
    Some(gone)
}

pub fn merge_copies(context: &Context) {
    if !context.allows(Rewrite::AppendConcat) {
        return;
    }
    calls_of_template(context, Template::Duplicate).into_iter().for_each(|call| _ = skip_duplicate(context, call));
    let mut gone = FxHashSet::default();
    for call in calls_of_template(context, Template::Concatenate).into_iter().rev() {
        if !gone.contains(&call) {
            gone.extend(merge_chain(context, call).unwrap_or_default());
        }
    }
}

/// A variable that a concatenation takes by reference stays in memory, where appends to it cannot be followed. The
/// concatenation gets a copy instead.
pub fn copy_appended_operands(context: &Context) {
    let is_appended_to = |variable: Value| {
        let mut stores = variable.users().flat_map(Value::users).filter(|user| user.opcode() == llvm::Opcode::Store);
        stores.any(|store| store.operand(0).as_call().is_some_and(|call| Growth::of(&context.runtime, call).is_some()))
    };
    for call in
        calls_of_template(context, Template::Concatenate).into_iter().filter(|_| context.allows(Rewrite::AppendBuffer))
    {
        let is_plain = call.callee().and_then(|hook| templates::built_in_element(context.module, hook)).is_some();
        for (operand, index) in call.arguments().zip(0..).collect::<Vec<_>>() {
            let slice = slice_type(context.module);
            if is_plain
                && operand.opcode() == llvm::Opcode::Alloca
                && operand.allocated_type() == slice
                && is_appended_to(operand)
            {
                let build = Builder::before(*call);
                let copy = build.variable(slice, "operand");
                build.store(build.load(slice, operand), copy);
                call.set_operand(index, copy);
                context.changed(call.block().function(), Cleanup::None);
            }
        }
    }
}
