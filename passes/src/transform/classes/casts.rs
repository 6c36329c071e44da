//! Questions about classes are answered now if the module can, and inline otherwise.

use crate::edit::{Cleanup, Context};
use crate::ir::{Detour, Marked, Marker, inline};
use crate::limits::runtime::DEEPEST_INTERFACE;
use crate::runtime::d::library::is_system_symbol;
use crate::runtime::d::typeinfo::Class;
use crate::runtime::{Hook, Primitive, Template};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Builder, Call, Function};

pub const CAST: Rewrite = Rewrite::new("cast", Pass::Simplify);

#[derive(Clone, Copy)]
pub enum Change {
    Fold(bool),
    /// The offset of the interface, if the class has it.
    FoldSearch(Option<u64>),
    InlineDerives,
    /// `areClassInfosEqual`, which casts to final classes and to interfaces use.
    CompareInline,
}

fn examine(context: &Context, call: Call) -> Option<Change> {
    let (module, hook, first, second) =
        (context.module, call.callee()?, Class(call.operand(0)), Class(call.operand(1)));
    match context.runtime.template(call) {
        Some(Template::FindInterface) => {
            let comparison =
                hook.calls().find(|&inner| context.runtime.template(inner) == Some(Template::SameClass))?;
            let wanted = Class::loaded_by(module, comparison.operand(1)).filter(|_| first.0.is_global_variable())?;
            first.find_interface(module, wanted, DEEPEST_INTERFACE).map(Change::FoldSearch)
        }
        Some(_) => first
            .is_same(module, second)
            .map(Change::Fold)
            .or(Class::has_signature_layout(module).then_some(Change::CompareInline)),
        None => first
            .derives_from(module, second)
            .map(Change::Fold)
            .or((!hook.is_declaration()).then_some(Change::InlineDerives)),
    }
}

fn rewrite(call: Call, change: Change) {
    let build = Builder::before(*call);
    let answer = match change {
        Change::Fold(answer) => answer,
        Change::FoldSearch(found) => {
            let offset = call.operand(1);
            build.store(build.add(build.load(build.module.word(), offset), build.word(found.unwrap_or(0))), offset);
            found.is_some()
        }
        Change::InlineDerives => {
            inline(call);
            return;
        }
        Change::CompareInline => {
            let detour = Detour::around(call);
            let (is_same, is_certain) = Class(call.operand(0)).test_same(&detour, Class(call.operand(1)));
            detour.require(is_certain);
            detour.answer(Some(is_same));
            return call.mark(Marker::SlowPath);
        }
    };
    call.replace_uses_with(build.truth(answer));
    call.erase();
}

#[derive(Default)]
pub struct Casts;

impl Transform for Casts {
    const REWRITES: &[Rewrite] = &[CAST];
    const HOOKS: Option<fn(Hook) -> bool> = Some(|hook| {
        matches!(
            hook,
            Hook::Primitive(Primitive::Derives) | Hook::Template(Template::SameClass | Template::FindInterface)
        )
    });
    type Change<'a> = (Call, Change);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let mut plan = Plan::new();
        // Each class that is cast to leaves two instances of druntime's templates, which their callers have inlined.
        if is_system_symbol(scope.function.name()) && scope.function.users().next().is_none() {
            return plan;
        }
        // With less code it might be inlined into a recursion.
        if context.is_left_to_link(scope.function) {
            return plan;
        }
        for &call in scope.calls.iter().filter(|call| !call.is_marked(Marker::SlowPath)) {
            match examine(context, call) {
                Some(change @ (Change::Fold(_) | Change::FoldSearch(_))) => {
                    plan.propose(CAST, *call, "the cast is folded: the class is known", (call, change))
                }
                Some(change) => plan.propose(CAST, *call, "the cast is decided inline", (call, change)),
                None => {}
            }
        }
        plan
    }

    fn apply<'a>(&mut self, _: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        changes.into_iter().for_each(|(call, change)| rewrite(call, change));
        Cleanup::Registers
    }
}
