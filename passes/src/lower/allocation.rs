//! `inline-new`: an allocation takes its block from the thread's cursor.

use super::{Heat, define_weakly, heat};
use crate::edit::{Cleanup, Context};
use crate::ir::Detour;
use crate::limits::lowering::MOST_INLINE;
use crate::runtime::Hook;
use crate::runtime::d::collector::{self, CURSOR_BYTES, CURSOR_END, CURSORS, GRANULE, LARGEST_WITH_BYTE, Request};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Module, Place, Value};

const INLINE_NEW: Rewrite = Rewrite::new("inline-new", Pass::Simplify);
const CLASS_TABLE: &str = "drtopt.size_classes";

/// For each number of granules less one: the offset of the size class's cursor, and the class's size.
fn class_table(module: Module) -> Value {
    module.variable(CLASS_TABLE).unwrap_or_else(|| {
        let short = module.integer(16);
        let classes =
            (1..=LARGEST_WITH_BYTE / GRANULE).filter_map(|granules| collector::numbered_class(granules * GRANULE));
        let rows = classes.flat_map(|(class, size)| [class * CURSOR_BYTES, size].map(|it| short.constant(it)));
        module.add_constant(CLASS_TABLE, short.constant_array(&rows.collect::<Vec<_>>()))
    })
}

/// The offset of the cursor from that of size class 0, and the size of the block.
fn class_for(build: &Builder, bytes: Value, padding: u64) -> (Value, Value) {
    if let Some((class, size)) = bytes.as_integer().and_then(|bytes| collector::numbered_class(bytes + padding)) {
        return (build.word(class * CURSOR_BYTES), build.word(size));
    }
    let last_byte = build.sub(bytes, build.word(1 - padding));
    let granule = build.shift_right(last_byte, build.word(GRANULE.ilog2().into()));
    let row = build.offset(class_table(build.module), build.mul(granule, build.word(4)));
    let column = |at| build.resize(build.load(build.module.integer(16), build.field(row, at)), build.module.word());
    (column(0), column(2))
}

fn bump(call: Call, request: Request) {
    let build = Detour::around(call);
    let pointer = build.module.pointer();
    let (length, bytes) = match request.count_argument.map(|at| call.operand(at)) {
        None => (build.word(request.length), build.word(request.unit)),
        Some(count) => {
            let most = build.word(request.most_bytes() / request.unit);
            build.require(build.compare(build.sub(count, build.word(1)), Compare::Less, most));
            (count, build.mul(count, build.word(request.unit)))
        }
    };
    let (class, size) = class_for(&build, bytes, request.is_array().into());
    let cursors = build.assembly(pointer, &format!("movq %fs:{CURSORS}@TPOFF, $0"), "=r", &[]);
    let cursor = build.offset(cursors, build.add(class, build.word(request.first_cursor())));
    let block = build.load(pointer, cursor);
    build.require(build.compare(block, Compare::NotEqual, build.load(pointer, build.field(cursor, CURSOR_END))));
    // LLVM does not see the sum, so it cannot keep that in place of `block`. No store to the block moves above this.
    let advance =
        if size.is_constant() { "leaq ${3:c}($2), $0\nmovq $0, ($1)" } else { "leaq ($2,$3), $0\nmovq $0, ($1)" };
    let constraints = if size.is_constant() { "=&r,r,r,i,~{memory}" } else { "=&r,r,r,r,~{memory}" };
    build.assembly(pointer, advance, constraints, &[cursor, block, size]);
    if let Some(byte) = request.fill {
        build.memset(block, byte, bytes);
    }
    if request.is_array() {
        let last = build.offset(block, build.sub(size, build.word(1)));
        build.store(build.resize(bytes, build.module.integer(8)), last);
    }
    build.answer(Some(if call.ty().is_pointer() { block } else { build.pair(length, block) }));
}

/// A function that takes the hook's place for all calls with this request.
fn stub(context: &Context, hook: Function, request: Request, result: llvm::Type) -> Function {
    let types: Vec<_> = hook.parameters().map(Value::ty).collect();
    let stub =
        context.helper(&format!("drtopt.{}.{}", hook.name(), request.name()), result, &types, |build, parameters| {
            let call = build.call(hook, parameters);
            build.ret(Some(*call));
            bump(call, request);
        });
    stub.add_attribute(Place::Whole, "noinline", 0);
    stub
}

#[derive(Default)]
pub struct InlineNew {
    has_definitions: bool,
}

pub struct Bump {
    call: Call,
    request: Request,
    is_inline: bool,
}

impl Transform for InlineNew {
    const REWRITES: &[Rewrite] = &[INLINE_NEW];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Allocator(..)));
    type Change<'a> = Bump;

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Bump> {
        let site = |&call: &Call| {
            let request = Request::of(context.module, &context.runtime.allocation(call)?.ok()?)?;
            Some((call, request, heat(context, call))).filter(|site| site.2 != Heat::Rare)
        };
        let sites: Vec<_> = scope.calls.iter().filter_map(site).collect();
        let mut plan = Plan::new();
        for &(call, request, heat) in &sites {
            let is_inline = heat == Heat::InLoop || (sites.len() <= MOST_INLINE && request.count_argument.is_none());
            let message = if is_inline {
                "the block comes from the thread's cursor, inline"
            } else {
                "the block comes from the thread's cursor, in a stub that the module shares"
            };
            plan.propose(INLINE_NEW, *call, message, Bump { call, request, is_inline });
        }
        plan
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Bump>) -> Cleanup {
        define_weakly(context, &mut self.has_definitions);
        for Bump { call, request, is_inline } in changes {
            if is_inline {
                bump(call, request);
            } else {
                call.set_target(*stub(context, call.callee().expect("a hook"), request, call.ty()));
            }
        }
        Cleanup::None
    }
}
