//! In a whole program, LLVM inlines a function that has one caller. If that function is the library's slow path, its
//! small caller then becomes too large to inline anywhere. This keeps the two apart.

use crate::edit::{Cleanup, Context};
use crate::runtime::Hook;
use crate::runtime::d::library::is_slow_path;
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{Function, Place};

const SLOW_PATHS: Rewrite = Rewrite::new("slow-paths", Pass::Simplify);

#[derive(Default)]
pub struct SlowPaths;

impl Transform for SlowPaths {
    const REWRITES: &[Rewrite] = &[SLOW_PATHS];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = ();

    fn plan<'a>(&mut self, _: &Context<'a>, scope: &Scope) -> Plan<()> {
        let (mut plan, function) = (Plan::new(), scope.function);
        let is_decided = || ["noinline", "alwaysinline"].iter().any(|name| function.has_attribute(Place::Whole, name));
        if is_slow_path(function) && !is_decided() {
            plan.propose_quietly(SLOW_PATHS, function.entry().terminator(), ());
        }
        plan
    }

    fn apply<'a>(&mut self, _: &Context<'a>, function: Function, _: Vec<()>) -> Cleanup {
        function.add_attribute(Place::Whole, "noinline", 0);
        Cleanup::None
    }
}
