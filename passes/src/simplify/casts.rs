//! Questions about classes are answered now if the module can, and inline otherwise.

use crate::context::{Cleanup, Context};
use crate::ir::{Detour, inline};
use crate::prepare::{calls_of, calls_of_template};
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

const FOLDED: &str = "the cast is folded: the class is known";

/// The search for an interface in a class that is known.
fn fold_search(context: &Context, call: Call) -> Option<()> {
    let (module, function, offset) = (context.module, call.block().function(), call.operand(1));
    let comparison =
        call.callee()?.calls().find(|&inner| context.runtime.template(inner) == Some(Template::SameClass))?;
    let wanted = Class::loaded_by(module, comparison.operand(1))?;
    let found = Some(Class(call.operand(0)))
        .filter(|class| class.0.is_global_variable())?
        .find_interface(module, wanted, 16)?;
    context.announce(Rewrite::Cast, *call, FOLDED).then(|| {
        let build = Builder::before(*call);
        build.store(build.add(build.load(module.word(), offset), build.word(found.unwrap_or(0))), offset);
        call.replace_uses_with(build.truth(found.is_some()));
        call.erase();
        context.changed(function, Cleanup::Registers);
    })
}

pub fn run(context: &Context) {
    let module = context.module;
    calls_of_template(context, Template::FindInterface).into_iter().for_each(|call| _ = fold_search(context, call));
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
        let message = if known.is_some() { FOLDED } else { "the cast is decided inline" };
        if !(known.is_some() || can_inline) || !context.announce(Rewrite::Cast, *call, message) {
            continue;
        }
        match known {
            Some(answer) => {
                call.replace_uses_with(Builder::before(*call).truth(answer));
                call.erase();
            }
            None if derives => _ = inline(call),
            None => compare_inline(call, first, second),
        }
        context.changed(function, Cleanup::Registers);
    }
}
