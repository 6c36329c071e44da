//! The one remark that says what became of each site.

use crate::analysis::escape::{Action, Hop};
use crate::edit::Context;
use crate::runtime::d::names::{is_runtime_code, original_name};
use crate::runtime::{Hook, Primitive, Template, source_location};
use crate::transform::{Pass, Reason, Rewrite};
use llvm::{Location, Remark, Value};
use std::ffi::CStr;

/// A key, a text and a place. The texts make up the message.
type Parts = Vec<(&'static str, String, Option<Location>)>;

/// Matches every `pass_name`.
pub const OUR_PASSES: &CStr = c"dgc2stack|simplify-drtcalls";

pub fn pass_name(pass: Pass) -> &'static CStr {
    if pass == Pass::Promote { c"dgc2stack" } else { c"simplify-drtcalls" }
}

fn emit(context: &Context, pass: Pass, at: Value, passed: bool, describe: impl FnOnce() -> (&'static str, Parts)) {
    let (pass, function) = (pass_name(pass), at.basic_block().function());
    if context.module.wants_remarks(pass) && !is_runtime_code(function.name()) {
        let ((name, mut parts), location) = (describe(), source_location(at));
        // They tell the inlined copies of a site apart.
        let callers = location.into_iter().flat_map(Location::callers);
        parts.extend(callers.map(|call| ("InlinedAt", String::new(), Some(call))));
        Remark { pass, passed, name, function, location, parts }.emit();
    }
}

pub fn made(context: &Context, rewrite: Rewrite, at: Value, message: &str) {
    emit(context, rewrite.pass, at, true, || (rewrite.name, vec![("String", message.into(), None)]));
}

pub fn kept(context: &Context, at: Value, reason: &Reason) {
    emit(context, reason.pass(), at, false, || describe(context, reason));
}

/// One for the whole module.
pub fn unchecked_runtime(context: &Context, at: Value, compiler: &str) {
    let text =
        format!("the rewrites that rest on druntime's private layouts are off, since drtopt does not know {compiler}");
    emit(context, Pass::Simplify, at, false, || ("unknown-runtime", vec![("String", text, None)]));
}

pub fn describe(context: &Context, reason: &Reason) -> (&'static str, Parts) {
    let (name, text) = reason.describe();
    let mut parts = vec![("String", format!("kept on the heap: {text}"), None)];
    if let Reason::Escapes(trail) | Reason::Outlives(trail) = reason {
        for (hop, number) in trail.iter().zip(0..) {
            parts.push(("String", if number == 0 { ": " } else { ", then " }.into(), None));
            describe_hop(context, hop, &mut parts);
        }
    }
    if let Reason::Recursion(at) = *reason {
        let callee = at.as_call().and_then(|call| call.callee());
        parts.push(("String", ": ".into(), None));
        parts.push((
            "Step",
            if callee.is_some() { "it calls " } else { "it makes a virtual or indirect call" }.into(),
            source_location(at),
        ));
        parts.extend(callee.map(|callee| ("Symbol", original_name(callee.name()).into(), None)));
        parts.extend(source_location(at).map(|location| ("At", format!(" at {location}"), None)));
    }
    (name, parts)
}

/// One `Step`, then the `Symbol` and `Detail` that belong to it, then its place in words.
fn describe_hop(context: &Context, hop: &Hop, parts: &mut Parts) {
    let callee = hop.symbol.and_then(|symbol| symbol.as_function());
    let hook = callee.and_then(|callee| context.runtime.hook_of(callee));
    let (text, names_symbol) = match (hop.action, hook) {
        (Action::Passed, Some(Hook::Primitive(Primitive::Grow(_)))) => ("appended to", false),
        (
            Action::Passed,
            Some(Hook::Primitive(Primitive::Resize(_) | Primitive::Reserve(_) | Primitive::Shrink(_))),
        ) => ("resized", false),
        (Action::Passed, Some(Hook::Primitive(Primitive::Appender(_)))) => ("held by an Appender as its buffer", false),
        (Action::Passed, Some(Hook::Template(Template::Insert))) => ("put in an associative array", false),
        (Action::Passed, _) => ("passed to ", true),
        (Action::StoredInGlobal, _) => ("stored in the global ", true),
        (Action::Stored, _) => ("stored in memory", false),
        (Action::Returned, _) => ("returned", false),
        (Action::PassedIndirectly, _) => ("passed to a virtual or indirect call", false),
        (Action::UsedAsNumber, _) => ("used as a number", false),
        (Action::ReadAsData, _) => ("read as plain data", false),
        (Action::LoadedTooDeep, _) => ("reached through more pointers than the analysis follows", false),
        (Action::UsedUnusually, _) => ("used in a way that the analysis does not follow", false),
    };
    parts.push(("Step", text.into(), hop.location));
    if let Some(symbol) = hop.symbol.filter(|_| names_symbol) {
        parts.push(("Symbol", original_name(symbol.name().trim_end_matches(".pinned")).into(), None));
        let detail = match hook {
            Some(Hook::Free) => Some(" (which frees it)"),
            Some(Hook::Finalizer) => Some(" (which may give it a finaliser)"),
            Some(Hook::Inspect) => Some(" (which needs a block of the collector's)"),
            _ if callee.is_some_and(|callee| callee.is_declaration()) => Some(" (whose body is not in this module)"),
            _ if callee.is_some() && symbol.is_interposable() => Some(" (which the linker may replace)"),
            _ => None,
        };
        parts.extend(detail.map(|detail| ("Detail", detail.into(), None)));
    }
    if let (Action::PassedIndirectly, Some(symbol)) = (hop.action, context.analysis().vtables.opening) {
        parts.push(("Detail", format!(" (classes could come from outside the link, through {})", symbol.name()), None));
    }
    parts.extend(hop.location.map(|location| ("At", format!(" at {location}"), None)));
}
