//! LLVM inlines a local function of any size into its only caller. Merging a program makes nearly all functions local,
//! so each level of a recursion would get the variables of helpers that had frames of their own. Until the inliner has
//! run, a function that never runs is a second caller of those.

use crate::analysis::call_graph::CallGraph;
use crate::analysis::vtables::Vtables;
use crate::ir::{has_visible_body, is_open};
use crate::runtime::d::names::is_runtime_code;
use indexmap::IndexSet;
use llvm::{Analyses, Builder, Compare, Linkage, Module, Place, Type};

const SECOND_CALLER: &str = "drtopt.second_caller";

pub fn add_second_caller(module: Module) {
    let call_graph = CallGraph::of(&Vtables::default(), module.functions().filter(|&it| is_open(it)), has_visible_body);
    // A call from outside would make a hook's own helpers look like other ways into a table.
    let callers = call_graph.possibly_recursive().filter(|caller| !is_runtime_code(caller.name()));
    let callees = callers.flat_map(|caller| caller.calls()).filter_map(|call| call.callee());
    let callees: IndexSet<_> = callees.filter(|&callee| callee.linkage() == Linkage::Local).collect();
    if callees.is_empty() {
        return;
    }
    let caller = module.add_function(SECOND_CALLER, Type::function(module.void(), &[module.word()], false));
    let (build, chosen) = (Builder::for_body(caller), caller.parameters().next().expect("its parameter"));
    for (callee, number) in callees.into_iter().zip(0..) {
        // Each is on a path of its own, since LLVM deletes what follows a call that does not return.
        let (calling, others) = (build.new_basic_block(), build.new_basic_block());
        build.branch(build.compare(chosen, Compare::Equal, build.word(number)), calling, others);
        build.move_to_end(calling);
        // Poison tells LLVM nothing of the parameters, so it still finds those that are constant.
        let arguments: Vec<_> = callee.parameters().map(|parameter| parameter.ty().poison()).collect();
        build.call(callee, &arguments).add_attribute(Place::Whole, "noinline", 0);
        build.ret(None);
        build.move_to_end(others);
    }
    build.ret(None);
    ["noinline", "optnone"].into_iter().for_each(|name| caller.add_attribute(Place::Whole, name, 0));
    caller.make_internal();
    module.keep(&[caller]);
}

pub fn drop_second_caller(module: Module, analyses: &Analyses) {
    if let Some(caller) = module.function(SECOND_CALLER) {
        module.stop_keeping(&[caller]);
        analyses.run_on_module(module, "globaldce");
    }
}
