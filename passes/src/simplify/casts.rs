//! Questions about classes are answered now if the module can, and inline otherwise.

use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::prepare::calls_of;
use crate::rewrite::Rewrite;
use crate::runtime::typeinfo::Class;
use crate::runtime::{Hook, Primitive, Template, is_settled, settle};
use llvm::{Builder, Call, Compare};

/// `areClassInfosEqual`, which casts to final classes and to interfaces use.
fn compare_inline(call: Call, first: Class, second: Class) {
    let detour = Detour::around(call);
    let is_same = detour.compare(first.0, Compare::Equal, second.0);
    let differs = detour.compare(first.signature(&detour), Compare::NotEqual, second.signature(&detour));
    detour.require(detour.or(is_same, differs));
    detour.answer(Some(is_same));
    settle(call);
}

pub fn run(context: &Context) {
    let module = context.module;
    let wanted = |hook: Hook| matches!(hook, Hook::Primitive(Primitive::Derives) | Hook::Template(Template::SameClass));
    for call in calls_of(context, wanted).into_iter().filter(|&call| !is_settled(call)) {
        let (function, first, second) = (call.block().function(), Class(call.operand(0)), Class(call.operand(1)));
        let derives = context.runtime.primitive(call).is_some();
        let known = if derives { first.derives_from(module, second) } else { first.is_same(module, second) };
        let can_inline = if derives {
            call.callee().is_some_and(|it| !it.is_declaration())
        } else {
            Class::has_signature_layout(module)
        };
        let message =
            if known.is_some() { "the cast is folded: the class is known" } else { "the cast is decided inline" };
        if !(known.is_some() || can_inline) || !context.announce(Rewrite::Cast, *call, message) {
            continue;
        }
        match known {
            Some(answer) => {
                call.replace_uses_with(Builder::before(*call).truth(answer));
                call.erase();
            }
            None if derives => _ = call.inline(),
            None => compare_inline(call, first, second),
        }
        context.changed(function, Cleanup::Registers);
    }
}
