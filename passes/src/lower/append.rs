//! `inline-append`: growing an array in place reads the page table and the used length, with no call.

use super::{Heat, define_weakly, heat};
use crate::edit::{Cleanup, Context};
use crate::ir::Detour;
use crate::runtime::Hook;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::d::collector::{
    self, ARRAY_MASK, BOUNDS, END_PAGE, EXPAND, FIRST_PAGE, LARGEST_WITH_BYTE, ORIGIN, PAGE_BITS, PLAIN_ARRAYS,
    RECIPROCAL_SHIFT, SIZE_MASK,
};
use crate::runtime::d::names::is_runtime_code;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Call, Compare, Function, Place, Value};

const INLINE_APPEND: Rewrite = Rewrite::new("inline-append", Pass::Simplify);

/// The table's word for the page of `address`. Goes on only if that is in the heap.
fn page_entry(build: &Detour, address: Value) -> Value {
    let word = build.module.word();
    // The end is written last when the collector starts, so it is read first.
    let [end, first, origin] = [END_PAGE, FIRST_PAGE, ORIGIN]
        .map(|field| build.assembly(word, &format!("movq {BOUNDS}+{field}(%rip), $0"), "=r", &[]));
    let page = build.shift_right(build.sub(address, origin), build.word(PAGE_BITS));
    build.require(build.compare(page, Compare::Less, end));
    build.require(build.compare(first, Compare::AtMost, page));
    build.load(word, build.pointer_to(build.add(origin, build.mul(page, build.word(8)))))
}

fn expand(call: Call, direct: Function) {
    let [slice, new_length, atomic] = [0, 1, 2].map(|index| call.operand(index));
    let build = Detour::around(call);
    let (length, start) = (build.extract(slice, 0), build.extract(slice, 1));
    let address = build.address_of(start);
    let entry = page_entry(&build, address);
    let (general, size) = (build.new_basic_block(), build.and(entry, build.word(SIZE_MASK)));
    let usually = |condition| {
        let next = build.new_basic_block();
        build.branch_likely(condition, next, general);
        build.move_to_end(next);
    };
    usually(build.compare(build.and(entry, build.word(ARRAY_MASK)), Compare::Equal, build.word(PLAIN_ARRAYS)));
    usually(build.compare(size, Compare::AtMost, build.word(LARGEST_WITH_BYTE)));
    usually(build.not(atomic));
    // An empty slice may point just past its block, into one that is free.
    usually(build.compare(build.sub(length, build.word(1)), Compare::Less, new_length));

    let shift = build.word(RECIPROCAL_SHIFT);
    let in_page = build.and(address, build.word((1 << PAGE_BITS) - 1));
    let index = build.shift_right(build.mul(in_page, build.shift_right(entry, shift)), shift);
    let offset = build.sub(in_page, build.mul(index, size));
    let room = build.sub(build.sub(size, offset), build.word(1));
    let (used_at, byte) = (build.offset(start, room), build.module.integer(8));
    let used = build.resize(build.load(byte, used_at), size.ty());
    let is_at_end = build.compare(used, Compare::Equal, build.add(offset, length));
    build.when(build.and(is_at_end, build.compare(new_length, Compare::AtMost, room)), || {
        build.store(build.resize(build.add(offset, new_length), byte), used_at);
        build.answer(Some(build.truth(true)));
    });
    build.answer(Some(build.truth(false)));

    build.move_to_end(general);
    build.answer(Some(*build.call(direct, &[slice, new_length, atomic])));
}

#[derive(Default)]
pub struct InlineAppend {
    has_definitions: bool,
}

impl Transform for InlineAppend {
    const REWRITES: &[Rewrite] = &[INLINE_APPEND];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Inspect));
    type Change<'a> = Call;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Call> {
        let is_name_free = context.runtime.can_declare(EXPAND, GcCall::Expand.signature(context.module));
        let pays = |call| match heat(context, call) {
            Heat::Rare => false,
            // All appends of one type share the call in its hook.
            Heat::Usual => is_runtime_code(scope.function.name()),
            Heat::InLoop => true,
        };
        Plan::for_each(&scope.calls, INLINE_APPEND, "the array's block and used length are found inline", |call| {
            let may_be_plain = collector::is_expand(call) && call.operand(2).as_integer() != Some(1);
            (is_name_free && may_be_plain && pays(call)).then_some(call)
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, calls: Vec<Call>) -> Cleanup {
        define_weakly(context, &mut self.has_definitions);
        let direct = context.declare(EXPAND, GcCall::Expand.signature(context.module));
        direct.make_weak_reference();
        direct.add_attribute(Place::Parameter(2), "zeroext", 0);
        calls.into_iter().for_each(|call| expand(call, direct));
        Cleanup::None
    }
}
