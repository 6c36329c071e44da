//! Before LLVM's inliner: recognises the template hooks while they are still calls, and keeps them recognisable.
//! `release` undoes what only served that.

mod appenders;
mod appends;
mod casts;
mod characters;
mod concat;
mod keys;
mod literals;
mod matrices;
mod receivers;
mod temporary;

pub use literals::is_constant_literal;

use crate::Stage;
use crate::context::{Cleanup, Context, is_malleable};
use crate::escape::recorded;
use crate::ir::{inline, is_pristine};
use crate::rewrite::Rewrite;
use crate::runtime::{Hook, Primitive, Template, templates};
use llvm::{Builder, Call, Function, Place, Value};
use rustc_hash::FxHashMap;

/// On a hook that we keep from the inliner. The value says whether it is `SEALED`.
const HELD: &str = "drtopt-held";
/// No code that changes an associative array has been inlined, so a plain store cannot change one.
const SEALED: &str = "sealed";

pub fn is_sealed(hook: Function) -> bool {
    hook.note(HELD).is_some_and(|note| note == SEALED)
}

/// The calls of the hooks that `wanted` accepts, in functions that may be changed.
pub fn calls_of(context: &Context, wanted: impl Fn(Hook) -> bool) -> Vec<Call> {
    let mut malleable = FxHashMap::default();
    let calls = context.runtime.functions(wanted).into_iter().flat_map(|hook| hook.call_sites());
    let may_change = |call: &Call| {
        let function = call.block().function();
        context.runtime.hook(*call).is_some() && *malleable.entry(function).or_insert_with(|| is_malleable(function))
    };
    // The order of a use list depends on how the module was read.
    let chosen: rustc_hash::FxHashSet<_> = calls.filter(may_change).collect();
    let callers = context.module.functions().filter(|function| malleable.get(function) == Some(&true));
    callers.flat_map(Function::calls).filter(|call| chosen.contains(call)).collect()
}

pub fn calls_of_template(context: &Context, wanted: Template) -> Vec<Call> {
    calls_of(context, |hook| matches!(hook, Hook::Template(template) if template == wanted))
}

/// Makes a function of ours one that any module may have, for the same target as `hook`.
fn make_like(function: Function, hook: Function) {
    // Not internal: ThinLTO would refuse to import its callers.
    function.make_link_once();
    function.add_attribute(Place::Whole, "uwtable", 2);
    for key in ["target-cpu", "target-features", "frame-pointer"] {
        hook.note(key).into_iter().for_each(|value| function.set_note(key, &value));
    }
}

/// Calls a function of ours that unwinds only where the hook did.
fn replace_hook(call: Call, function: Function, arguments: &[Value]) {
    let cannot_unwind = call.has_attribute(Place::Whole, "nounwind");
    let call = call.replace_by_call(function, arguments);
    if cannot_unwind {
        call.add_attribute(Place::Whole, "nounwind", 0);
    }
}

/// The primitive that stands for `hook`, made on first use.
fn primitive(
    context: &Context,
    kind: Primitive,
    hook: Function,
    body: impl FnOnce(&Builder, &[Value]),
) -> Option<Function> {
    let name = format!("drtopt.v1.{}.{}", kind.name(), hook.name());
    let function = context.module.declare(&name, kind.signature(context.module))?;
    if function.is_declaration() {
        body(&Builder::for_body(function), &function.parameters().collect::<Vec<_>>());
        make_like(function, hook);
        function.add_attribute(Place::Whole, "noinline", 0);
        kind.mark(function);
        context.module.keep(&[function]);
        context.changed(function, Cleanup::None);
    }
    Some(function)
}

/// `at_link` says that some of the module's functions may have been optimised already.
pub fn run(context: &Context, at_link: bool) {
    if at_link && recorded::receive(context.module) {
        context.module_changed();
    }
    if !at_link {
        receivers::note(context);
    }
    if context.runtime.is_absent() {
        return;
    }
    appenders::lower(context);
    appends::lower(context);
    concat::merge_copies(context);
    concat::copy_appended_operands(context);
    matrices::lower(context);
    casts::lower(context);
    literals::make_constant(context);
    keys::lower(context);
    hold_tables(context, at_link);
    crate::simplify::add_attributes(context);
}

fn hold_tables(context: &Context, at_link: bool) {
    use Template::{ChangeTable, Insert, Lookup, TableLiteral};
    if !context.allows(Rewrite::Lookup) && !context.allows(Rewrite::LiteralTable) {
        return;
    }
    let mut hooks =
        context.runtime.functions(|hook| matches!(hook, Hook::Template(Lookup | Insert | ChangeTable | TableLiteral)));
    let sealed = !at_link && hooks.iter().all(|&hook| hook.is_declaration() || is_pristine(hook));
    hooks.retain(|hook| !["noinline", "alwaysinline"].iter().any(|name| hook.has_attribute(Place::Whole, name)));
    for &hook in &hooks {
        hook.add_attribute(Place::Whole, "noinline", 0);
        hook.set_note(HELD, if sealed { SEALED } else { "" });
        context.module_changed();
    }
    // Under LTO, `noinline` does not protect a signature.
    hooks.retain(|hook| !hook.is_declaration() && hook.linkage() != llvm::Linkage::AvailableExternally);
    context.module.keep(&hooks);
    for call in calls_of_template(context, Lookup).into_iter().filter(|_| context.allows(Rewrite::Lookup)) {
        if call.callee().and_then(|hook| templates::key_of(hook, Lookup)).is_some()
            && !call.only_reads_memory()
            && context.permit(Rewrite::Attributes, *call)
        {
            call.set_only_reads_memory();
            ["nounwind", "willreturn"].into_iter().for_each(|name| call.add_attribute(Place::Whole, name, 0));
            context.module_changed();
        }
    }
}

pub fn release(context: &Context) {
    let module = context.module;
    let mut released: Vec<_> = module
        .functions()
        .filter(|function| function.name().starts_with("_D4core") && function.note(HELD).is_some())
        .collect();
    for hook in &released {
        hook.remove_note(HELD);
        hook.remove_attribute(Place::Whole, "noinline");
    }
    // No inliner runs after us.
    let is_lookup = |hook: Hook| matches!(hook, Hook::Template(Template::Lookup));
    let mut lookups = calls_of(context, is_lookup);
    lookups.retain(|&call| {
        call.callee().is_some_and(|hook| released.contains(&hook)) && context.analyses.would_inline(call)
    });
    for call in lookups.into_iter().filter(|_| context.stage != Stage::BeforeLink) {
        let caller = call.block().function();
        if inline(call) {
            context.changed(caller, Cleanup::Registers);
        }
    }
    if context.stage == Stage::BeforeLink {
        ask_for_summaries(context);
    } else {
        appenders::release(context);
        let primitives = context.runtime.functions(|hook| matches!(hook, Hook::Primitive(_)));
        primitives.iter().for_each(|&primitive| Primitive::unmark(primitive));
        released.extend(primitives);
    }
    if !released.is_empty() {
        module.stop_keeping(&released);
        context.module_changed();
    }
}

fn ask_for_summaries(context: &Context) {
    let runtime = &context.runtime;
    let allocates =
        || runtime.functions(|_| true).into_iter().flat_map(Function::call_sites).any(|call| runtime.is_site(call));
    if context.options.gc2stack && allocates() {
        let is_foreign = |function: &Function| function.is_declaration() && runtime.hook_of(*function).is_none();
        let callees: Vec<_> = context
            .module
            .functions()
            .filter(is_foreign)
            .filter(|&it| recorded::can_record(it) && it.call_sites().next().is_some())
            .collect();
        recorded::ask_for(context.module, callees.into_iter());
        context.module_changed();
    }
}
