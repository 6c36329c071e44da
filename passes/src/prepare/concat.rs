//! `s ~= a ~ b ~ c` makes room once and copies each operand into it.
//!
//! # Soundness
//! The operands are read before the array grows, as the concatenation read them. After `assumeSafeAppend` an
//! operand may lie in the very room that is being filled; the copy then goes through a temporary after all.

use super::appends::make_room;
use crate::context::Context;
use crate::rewrite::Rewrite;
use crate::runtime::arrays::ArrayCalls;
use crate::runtime::{Plain, Template, settle, slice_type, templates};
use llvm::{Builder, Call, Compare, Function, Opcode, Place, Value};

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

/// Whether `second` runs straight after `first`, with no write between them.
fn follows_directly(first: Call, second: Call) -> bool {
    let mut at = *second;
    loop {
        at = match (at.previous(), &at.block().predecessors().collect::<Vec<_>>()[..]) {
            (Some(previous), _) => previous,
            (None, [only]) if only.terminator() == *first => return true,
            _ => return false,
        };
        if at == *first || at.may_write() || at.opcode() == Opcode::Call {
            return at == *first;
        }
    }
}

/// `void (room, [bytes, from]...)`
fn joiner(context: &Context, pieces: usize, malloc: Function) -> Function {
    let module = context.module;
    let parameters: Vec<_> =
        [module.pointer()].into_iter().chain([module.word(), module.pointer()].repeat(pieces)).collect();
    context.helper(&format!("drtopt.join.{pieces}"), module.void(), &parameters, |build, parameters| {
        let (room, pieces) = (parameters[0], parameters[1..].chunks(2));
        let total = pieces.clone().fold(build.word(0), |total, piece| build.add(total, piece[0]));
        let end = build.offset(room, total);
        let overlaps = pieces.clone().fold(build.truth(false), |any, piece| {
            let (starts_before, ends_after) = (
                build.compare(piece[1], Compare::Less, end),
                build.compare(room, Compare::Less, build.offset(piece[1], piece[0])),
            );
            build.or(any, build.and(starts_before, ends_after))
        });
        let join = |build: &Builder, to: Value| {
            pieces.clone().fold(to, |to, piece| {
                build.memcpy(to, piece[1], piece[0]);
                build.offset(to, piece[0])
            })
        };
        let (direct, indirect) = (build.new_block(), build.new_block());
        build.branch_likely(build.not(overlaps), direct, indirect);
        build.move_to_end(direct);
        join(build, room);
        build.ret(None);
        build.move_to_end(indirect);
        let temporary = build.call(malloc, &[total, module.integer(32).zero(), build.null()]);
        settle(temporary);
        join(build, *temporary);
        build.memcpy(room, *temporary, total);
        build.ret(None);
    })
}

/// Returns whether it replaced the append.
pub fn append_pieces(context: &Context, append: Call, grow: Function, element: Plain) -> bool {
    let is_temporary =
        |call: &Call| context.runtime.template(*call) == Some(Template::Concatenate) && call.users().count() == 1;
    let Some(concatenation) =
        append.operand(1).as_call().filter(is_temporary).filter(|&call| follows_directly(call, append))
    else {
        return false;
    };
    let kinds = concatenation.callee().and_then(|hook| operands(context, hook, element));
    let Some((kinds, calls)) = kinds.zip(ArrayCalls::declare(&context.runtime, context.module)) else { return false };
    if !context.announce(Rewrite::AppendConcat, *concatenation, "no temporary: the operands are appended directly") {
        return false;
    }
    let build = Builder::before(*append);
    let copy_of = |value: Value| {
        let variable = build.variable(value.ty(), "element");
        build.store(value, variable);
        build.pair(build.word(1), variable)
    };
    let slice = |(kind, operand): (Operand, Value)| match kind {
        Operand::Slice => operand,
        Operand::SliceByReference => build.load_unaligned(slice_type(context.module), operand),
        Operand::Element => copy_of(operand),
        Operand::ElementByReference => build.pair(build.word(1), operand),
    };
    let pieces: Vec<_> = kinds
        .into_iter()
        .zip(concatenation.arguments())
        .map(slice)
        .map(|it| (build.extract(it, 0), build.extract(it, 1)))
        .collect();
    let added = pieces.iter().fold(build.word(0), |total, piece| build.add(total, piece.0));
    let (build, room) = make_room(append, grow, element, added);
    let arguments = pieces.iter().flat_map(|&(length, from)| [build.mul(length, build.word(element.size)), from]);
    let join = joiner(context, pieces.len(), calls.malloc);
    join.add_attribute(Place::Whole, "noinline", 0);
    build.call(join, &[room].into_iter().chain(arguments).collect::<Vec<_>>());
    concatenation.erase();
    true
}
