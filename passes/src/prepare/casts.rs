//! A downcast becomes a question about two `ClassInfo`s, which LLVM can answer early if it knows the object's class.
//!
//! # Soundness
//! Equal addresses prove that two classes are the same, and different name signatures that they are not. In the
//! remaining case, copies of one class in two shared libraries, the runtime decides.

use super::{calls_of_template, primitive};
use crate::context::{Cleanup, Context};
use crate::ir::Detour;
use crate::rewrite::Rewrite;
use crate::runtime::typeinfo::Class;
use crate::runtime::{Primitive, Template, is_settled, settle};
use llvm::{Builder, Compare, Function, Place, Value};

/// Only the ancestor at the target's depth can be the target.
fn build_derives(build: &Builder, own: Class, target: Class, hook: Function) {
    let (entry, wanted, first_depth) = (build.block(), target.depth(build), own.depth(build));
    let [slow, answer, compare, climb, step] = [(); 5].map(|()| build.new_block());
    build.branch_likely(build.and(build.is_not_zero(wanted), build.is_not_zero(first_depth)), climb, slow);

    build.move_to_end(climb);
    let (class, depth) = (build.phi(own.0.ty()), build.phi(wanted.ty()));
    build.branch(build.compare(wanted, Compare::Less, depth), step, compare);
    build.move_to_end(step);
    class.add_incoming(own.0, entry);
    class.add_incoming(Class(class).base(build).0, step);
    depth.add_incoming(first_depth, entry);
    depth.add_incoming(build.sub(depth, wanted.ty().constant(1)), step);
    build.jump(climb);

    build.move_to_end(compare);
    let is_same = build.compare(class, Compare::Equal, target.0);
    let differs = build.compare(Class(class).signature(build), Compare::NotEqual, target.signature(build));
    build.branch_likely(build.or(is_same, differs), answer, slow);
    build.move_to_end(answer);
    build.ret(Some(is_same));

    // The hook reads nothing of an object but the first entry of its vtable.
    build.move_to_end(slow);
    let (vtable, object) = (build.variable(own.0.ty(), "vtable"), build.variable(own.0.ty(), "object"));
    build.store(own.0, vtable);
    build.store(vtable, object);
    let cast = build.call(hook, &[object, target.0]);
    settle(cast);
    build.ret(Some(build.is_not_zero(*cast)));
}

pub fn lower(context: &Context) {
    if !context.allows(Rewrite::Cast) || !Class::has_signature_layout(context.module) {
        return;
    }
    for call in calls_of_template(context, Template::ClassCast).into_iter().filter(|&call| !is_settled(call)) {
        let (object, target, caller) = (call.operand(0), call.operand(1), call.block().function());
        // The hook that also casts to interfaces moves the pointer for those.
        let Some(hook) =
            call.callee().filter(|hook| hook.name() != "_d_dynamic_cast" || target.name().ends_with("7__ClassZ"))
        else {
            continue;
        };
        let body =
            |build: &Builder, classes: &[Value]| build_derives(build, Class(classes[0]), Class(classes[1]), hook);
        let Some(derives) = primitive(context, Primitive::Derives, hook, body) else { continue };
        let detour = Detour::around(call);
        detour.when(detour.is_zero(object), || detour.answer(Some(detour.null())));
        let answer = detour.call(derives, &[Class::of_object(&detour, object).0, target]);
        answer.set_only_reads_memory();
        ["nounwind", "willreturn"].into_iter().for_each(|name| answer.add_attribute(Place::Whole, name, 0));
        detour.answer(Some(detour.select(*answer, object, detour.null())));
        detour.drop_call();
        context.changed(caller, Cleanup::None);
    }
    context.runtime.refresh();
}
