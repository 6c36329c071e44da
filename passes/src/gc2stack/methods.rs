//! Virtual calls whose possible targets are all in sight.
//!
//! A library or a later link may add a subclass, so the set is never assumed to be closed. Each known target is
//! tested for and called directly; the call that remains is a rare escape, which moves the block to the heap.

use super::Promoter;
use crate::context::Cleanup;
use crate::escape::{Graph, Origin, Treatment, leaves};
use crate::rewrite::Rewrite;
use crate::runtime::classes::is_vtable;
use crate::runtime::{is_settled, settle};
use indexmap::{IndexMap, IndexSet};
use llvm::{Call, Function, Module, Opcode, Type, Value};

const MOST_TARGETS: usize = 4;

/// The functions in the module's vtables, by their offset there and their type.
pub struct Methods(IndexMap<(i64, Type), IndexSet<Function>>);

impl Methods {
    pub fn of(module: Module) -> Methods {
        let mut methods: IndexMap<_, IndexSet<_>> = IndexMap::new();
        for vtable in module.variables().filter(|&it| is_vtable(it)).filter_map(Value::initializer) {
            for index in 0..vtable.ty().member_count() as u32 {
                if let Some(method) = vtable.member(index).and_then(Value::as_function) {
                    let offset = i64::from(index) * module.pointer_bytes() as i64;
                    methods.entry((offset, method.signature())).or_default().insert(method);
                }
            }
        }
        Methods(methods)
    }

    pub fn all(&self) -> impl Iterator<Item = Function> {
        self.0.values().flatten().copied()
    }

    fn targets(&self, module: Module, call: Call) -> Option<&IndexSet<Function>> {
        let entry = Some(call.target()).filter(|target| target.opcode() == Opcode::Load)?.operand(0);
        let (vtable, offset) = module.split_address(entry);
        self.0.get(&(offset, call.signature())).filter(|_| vtable.opcode() == Opcode::Load)
    }
}

impl Promoter<'_> {
    /// Returns whether the function changed.
    pub fn guard_virtual_calls(&self, graph: &Graph) -> bool {
        let (context, module) = (self.context, self.context.module);
        let mut guards = IndexMap::new();
        for &(site, node) in graph.made.iter().filter(|_| context.allows(Rewrite::RareEscape)) {
            let is_promotable = || {
                matches!(graph.node(node).origin, Origin::Site(_))
                    && context.runtime.allocation(site).is_some_and(|it| it.is_ok())
            };
            let Some(call) = graph.escaping_call(node).filter(|&call| !is_settled(call) && is_promotable()) else {
                continue;
            };
            let holds_block = |argument: Value| {
                std::iter::repeat_n(graph.nodes_of(argument).any(|it| it == node), leaves(module, argument.ty()).len())
            };
            let carriers: Vec<_> =
                call.arguments().flat_map(holds_block).zip(0..).filter(|it| it.0).map(|it| it.1).collect();
            let pointers = |leaf: &&u32| {
                call.arguments()
                    .flat_map(|it| leaves(module, it.ty()))
                    .nth(**leaf as usize)
                    .is_some_and(|it| it.is_pointer)
            };
            let borrows = |target: &Function| {
                let summary = self.analysis.summary(*target).filter(|_| call.fits(*target));
                summary.is_some_and(|summary| {
                    carriers.iter().filter(pointers).all(|&leaf| summary.treatment(leaf) == Treatment::Borrows)
                })
            };
            let targets =
                self.methods.targets(module, call).filter(|all| all.len() <= MOST_TARGETS && all.iter().all(borrows));
            guards.extend(targets.filter(|_| !self.is_cold(*call)).map(|targets| (call, targets)));
        }
        guards.retain(|call, _| {
            context.announce(Rewrite::Devirtualize, **call, "the known targets of a virtual call are tested for")
        });
        for (&call, targets) in &guards {
            targets.iter().for_each(|&target| _ = call.guard_for(target));
            settle(call);
            context.changed(graph.function, Cleanup::None);
        }
        !guards.is_empty()
    }
}
