//! The hook for `new T[][](a, b)` recurses over its dimensions, so its summary cannot tell a row from an array of
//! rows. Each call knows how many dimensions it has, and gets one function for each.

use super::calls_of_template;
use crate::context::{Cleanup, Context};
use crate::ir::{is_pristine, repeat};
use crate::rewrite::Rewrite;
use crate::runtime::arrays::ArrayCalls;
use crate::runtime::{Plain, Template, slice_type, templates};
use llvm::{Builder, Call, Function, Opcode};

const MOST_DIMENSIONS: u64 = 4;

/// The instance of `_d_newarrayT` that makes the innermost rows.
fn row_maker(hook: Function) -> Option<Function> {
    let called = |function: Function, part| {
        function.calls().filter_map(|call| call.callee()).find(|it| it.name().contains(part))
    };
    let maker =
        called(called(hook, "__allocateInnerArray").filter(|&inner| is_pristine(inner))?, "__T12_d_newarrayTT")?;
    let module = hook.module();
    (maker.signature() == llvm::Type::function(slice_type(module), &[module.word(), module.integer(1)], false))
        .then_some(maker)
}

/// `slice (ptr dimensions, i1 shared)`
fn maker(context: &Context, dimensions: u64, rows: Function, malloc: Function) -> Function {
    let (module, name) = (context.module, format!("{}matrix.{dimensions}.{}", templates::OWN_ALLOCATING, rows.name()));
    let inner = (dimensions > 1).then(|| maker(context, dimensions - 1, rows, malloc));
    context.helper(&name, slice_type(module), &[module.pointer(), module.integer(1)], |build, parameters| {
        let (length, is_shared) = (build.load(module.word(), parameters[0]), parameters[1]);
        let Some(inner) = inner else {
            let row = build.call(rows, &[length, is_shared]);
            row.add_attribute(llvm::Place::Parameter(1), "zeroext", 0);
            return build.ret(Some(*row));
        };
        let slices = Plain { size: 2 * module.pointer_bytes(), scanned: true };
        let block =
            *build.call(malloc, &[build.mul(length, build.word(slices.size)), slices.attributes(build), build.null()]);
        let (done, filling) = (build.new_block(), build.new_block());
        build.branch(build.is_zero(length), done, filling);
        build.move_to_end(filling);
        repeat(build, length, |index| {
            let row = build.call(inner, &[build.field(parameters[0], module.pointer_bytes()), is_shared]);
            build.store(*row, build.offset(block, build.mul(index, build.word(slices.size))));
        });
        build.jump(done);
        build.move_to_end(done);
        build.ret(Some(build.pair(length, block)));
    })
}

fn unroll(context: &Context, call: Call) -> Option<()> {
    let (list, function) = (call.operand(0), call.block().function());
    let length =
        (list.opcode() == Opcode::InsertValue && list.indices() == [1]).then(|| list.operand(0).member(0))??;
    let dimensions = length.as_integer().filter(|count| (2..=MOST_DIMENSIONS).contains(count))?;
    templates::allocates_arrays_with_malloc(call.callee()?).then_some(())?;
    let (rows, calls) = (row_maker(call.callee()?)?, ArrayCalls::declare(&context.runtime, context.module)?);
    let arguments = [Builder::before(*call).extract(list, 1), call.operand(1)];
    call.replace_by_call(maker(context, dimensions, rows, calls.malloc), &arguments);
    context.changed(function, Cleanup::None);
    Some(())
}

pub fn lower(context: &Context) {
    if context.allows(Rewrite::Returned) {
        calls_of_template(context, Template::Matrix).into_iter().for_each(|call| _ = unroll(context, call));
    }
}
