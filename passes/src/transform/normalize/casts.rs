//! A downcast becomes a question about two `ClassInfo`s, which LLVM can answer early if it knows the object's class.
//!
//! # Soundness
//! Equal addresses prove that two classes are the same, and different name signatures that they are not. In the
//! remaining case, copies of one class in two shared libraries, the runtime decides.

use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker};
use crate::runtime::d::hooks::casts_to_class;
use crate::runtime::d::typeinfo::{Class, ClassField};
use crate::runtime::{Hook, Primitive, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Compare, Function, Place};

const CAST_QUERIES: Rewrite = Rewrite::new("cast-queries", Pass::Either);

/// `i1 (class, target)`. It has a frame of its own, so that its variables stay out of its callers'.
fn ask_runtime(context: &Context, hook: Function) -> Function {
    let (pointer, name) = (context.module.pointer(), format!("drtopt.ask.{}", hook.name()));
    let helper = context.helper(&name, context.module.integer(1), &[pointer; 2], |build, classes| {
        // The hook reads nothing of an object but the first entry of its vtable.
        let (vtable, object) = (build.variable(pointer, "vtable"), build.variable(pointer, "object"));
        build.store(classes[0], vtable);
        build.store(vtable, object);
        let cast = build.call(hook, &[object, classes[1]]);
        cast.mark(Marker::SlowPath);
        build.ret(Some(build.is_not_zero(*cast)));
    });
    ["noinline", "cold"].into_iter().for_each(|name| helper.add_attribute(Place::Whole, name, 0));
    helper
}

fn call_pure(build: &Builder, function: Function, own: Class, target: Class) -> llvm::Value {
    let answer = build.call(function, &[own.0, target.0]);
    answer.set_only_reads_memory();
    ["nounwind", "willreturn"].into_iter().for_each(|name| answer.add_attribute(Place::Whole, name, 0));
    *answer
}

/// Only the ancestor at the target's depth can be the target.
fn build_derives(build: &Builder, own: Class, target: Class, ask: Function) {
    let (entry, wanted, first_depth) =
        (build.basic_block(), target.read(build, ClassField::Depth), own.read(build, ClassField::Depth));
    let [slow, answer, compare, climb, step] = [(); 5].map(|()| build.new_basic_block());
    build.branch_likely(build.and(build.is_not_zero(wanted), build.is_not_zero(first_depth)), climb, slow);

    build.move_to_end(climb);
    let (class, depth) = (build.phi(own.0.ty()), build.phi(wanted.ty()));
    build.branch(build.compare(wanted, Compare::Less, depth), step, compare);
    build.move_to_end(step);
    class.add_incoming(own.0, entry);
    class.add_incoming(Class(class).read(build, ClassField::Base), step);
    depth.add_incoming(first_depth, entry);
    depth.add_incoming(build.sub(depth, wanted.ty().constant(1)), step);
    build.jump(climb);

    build.move_to_end(compare);
    let (is_same, is_certain) = Class(class).test_same(build, target);
    build.branch_likely(is_certain, answer, slow);
    build.move_to_end(answer);
    build.ret(Some(is_same));

    build.move_to_end(slow);
    build.ret(Some(call_pure(build, ask, own, target)));
}

#[derive(Default)]
pub struct CastQueries;

impl Transform for CastQueries {
    const REWRITES: &[Rewrite] = &[CAST_QUERIES];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| matches!(hook, Hook::Template(Template::ClassCast)));
    type Change<'a> = (Call, Function);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let calls = if Class::has_signature_layout(context.module) { &scope.calls[..] } else { &[] };
        Plan::for_each(calls, CAST_QUERIES, "", |call| {
            call.callee()
                .filter(|&hook| !call.is_marked(Marker::SlowPath) && casts_to_class(hook, call.operand(1)))
                .map(|hook| (call, hook))
        })
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, hook) in changes {
            let derives = context.primitive(Primitive::Derives, hook, |build, classes| {
                build_derives(build, Class(classes[0]), Class(classes[1]), ask_runtime(context, hook))
            });
            let (object, detour) = (call.operand(0), Detour::around(call));
            detour.when(detour.is_zero(object), || detour.answer(Some(detour.null())));
            let answer = call_pure(&detour, derives, Class::of_object(&detour, object), Class(call.operand(1)));
            detour.answer(Some(detour.select(answer, object, detour.null())));
            detour.drop_call();
        }
        Cleanup::None
    }
}
