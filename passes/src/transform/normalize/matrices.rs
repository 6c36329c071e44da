//! The hook for `new T[][](a, b)` recurses over its dimensions, so its summary cannot tell a row from an array of
//! rows. Each call knows how many dimensions it has, and gets one function for each.

use crate::edit::{Cleanup, Context};
use crate::ir::{Marked, Marker, repeat};
use crate::limits::arrays::MOST_DIMENSIONS;
use crate::runtime::d::arrays::{allocates_arrays_with_malloc, row_maker};
use crate::runtime::d::blocks::GcCall;
use crate::runtime::d::names::OWN_ALLOCATING;
use crate::runtime::{Hook, Plain, Template, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function, Opcode, Place};

const MATRICES: Rewrite = Rewrite::new("matrices", Pass::Either);

/// `slice (ptr dimensions, i1 shared)`
fn maker(context: &Context, dimensions: u64, rows: Function, malloc: Function) -> Function {
    let (module, name) = (context.module, format!("{}matrix.{dimensions}.{}", OWN_ALLOCATING, rows.name()));
    let inner = (dimensions > 1).then(|| maker(context, dimensions - 1, rows, malloc));
    context.helper(&name, slice_type(module), &[module.pointer(), module.integer(1)], |build, parameters| {
        let (length, is_shared) = (build.load(module.word(), parameters[0]), parameters[1]);
        let Some(inner) = inner else {
            let row = build.call(rows, &[length, is_shared]);
            row.add_attribute(Place::Parameter(1), "zeroext", 0);
            return build.ret(Some(*row));
        };
        let slices = Plain { size: 2 * module.pointer_bytes(), scanned: true };
        let block =
            *build.call(malloc, &[build.mul(length, build.word(slices.size)), slices.attributes(module), build.null()]);
        let (done, filling) = (build.new_basic_block(), build.new_basic_block());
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

#[derive(Default)]
pub struct Matrices;

impl Transform for Matrices {
    const REWRITES: &[Rewrite] = &[MATRICES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::Matrix)));
    type Change<'a> = (Call, u64, Function);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        Plan::for_each(&scope.calls, MATRICES, "", |call| {
            let list = call.operand(0);
            let length = (list.opcode() == Opcode::InsertValue && list.indices() == [1])
                .then(|| list.operand(0).member(0))??;
            let dimensions = length.as_integer().filter(|count| (2..=MOST_DIMENSIONS).contains(count))?;
            let hook = call
                .callee()
                .filter(|&hook| allocates_arrays_with_malloc(hook) && context.runtime.can_call(&[GcCall::Malloc]))?;
            Some((call, dimensions, row_maker(hook)?))
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, dimensions, rows) in changes {
            let arguments = [Builder::before(*call).extract(call.operand(0), 1), call.operand(1)];
            let function = maker(context, dimensions, rows, context.gc_call(GcCall::Malloc));
            // The hook is never inlined, and a recursion must not pay for these loops' registers.
            function.add_attribute(Place::Whole, "noinline", 0);
            function.mark(Marker::Matrix);
            call.replace_by_call(function, &arguments);
        }
        Cleanup::None
    }
}
