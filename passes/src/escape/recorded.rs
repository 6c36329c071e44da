//! Summaries that cross from one module to another under ThinLTO.
//!
//! ThinLTO imports no `noinline` body, but it does import the constants that a module refers to. So a module
//! defines a constant beside each function that it exports, and refers weakly to that of each function that it
//! calls. Only a strong definition gets one: the linker may choose another object's copy of a weak one.

use super::Summary;
use super::summary::Treatment;
use llvm::{Builder, Function, Linkage, Module, Place, Type, Value};

/// The version is a part of the name, so a fact of another version is never found.
const PREFIX: &str = "drtopt.v1.borrows.";
const WANTED: &str = "drtopt.wanted";
/// On a declaration, once the constant has arrived.
const NOTE: &str = "drtopt-borrows";

/// A bit for each of the first 32 leaves of a function's parameters.
#[derive(Clone, Copy)]
pub struct Borrowed(u64);

impl Borrowed {
    pub fn has(self, leaf: usize) -> bool {
        leaf < 32 && self.0 >> leaf & 1 != 0
    }
}

/// The leaves are only comparable if both modules give the function the same shape.
fn shape(function: Function) -> u64 {
    let leaves = |parameter: Value| super::steps::leaves(function.module(), parameter.ty());
    let spans =
        function.parameters().flat_map(leaves).map(|leaf| u64::from(leaf.span.size) * 2 + u64::from(leaf.followed));
    spans.fold(1, |hash: u64, part| hash.wrapping_mul(31).wrapping_add(part)) << 32
}

pub fn can_record(function: Function) -> bool {
    function.linkage() == Linkage::External
        && !function.is_interposable()
        && !function.is_intrinsic()
        && takes_pointers(function)
}

fn takes_pointers(function: Function) -> bool {
    let holds_pointer =
        |ty: Type| ty.is_pointer() || (0..ty.member_count().min(4) as u32).any(|index| ty.member(index).is_pointer());
    !function.name().is_empty() && function.parameters().any(|parameter| holds_pointer(parameter.ty()))
}

/// Returns whether there was anything to record.
pub fn record(function: Function, summary: &Summary) -> bool {
    let (module, name) = (function.module(), format!("{PREFIX}{}", function.name()));
    let borrowed =
        (0..summary.parameter_leaves().min(32)).filter(|&leaf| summary.treatment(leaf) == Treatment::Borrows);
    let bits = borrowed.fold(0, |bits, leaf| bits | 1 << leaf);
    let wanted = bits != 0 && module.variable(&name).is_none();
    if wanted {
        module.add_constant(&name, module.integer(64).constant(shape(function) | bits)).make_hidden_external();
    }
    wanted
}

/// Refers to the facts of these functions from one that is never called, so that ThinLTO imports them.
pub fn ask_for(module: Module, callees: impl Iterator<Item = Function>) {
    let names: Vec<_> = callees
        .map(|callee| format!("{PREFIX}{}", callee.name()))
        .filter(|name| module.variable(name).is_none())
        .collect();
    if names.is_empty() {
        return;
    }
    let wanted = module.add_function(WANTED, Type::function(module.integer(64), &[], false));
    let build = Builder::for_body(wanted);
    let sum = names.iter().fold(module.integer(64).zero(), |sum, name| {
        let fact = module.declare_variable(name, sum.ty());
        fact.make_weak_reference();
        build.add(sum, build.load(sum.ty(), fact))
    });
    build.ret(Some(sum));
    wanted.make_internal();
    wanted.add_attribute(Place::Whole, "nounwind", 0);
    module.keep(&[wanted]);
}

/// Moves the facts that were imported onto the declarations, and lets go of the references to them.
pub fn receive(module: Module) -> bool {
    let askers: Vec<_> = module.functions().filter(|function| function.name().starts_with(WANTED)).collect();
    for fact in module.variables().filter(|_| !askers.is_empty()) {
        let function = fact.name().strip_prefix(PREFIX).and_then(|name| module.function(name));
        if let Some((function, bits)) = function.zip(fact.initializer().and_then(Value::as_integer))
            && bits >> 32 << 32 == shape(function)
        {
            function.set_note(NOTE, &(bits as u32).to_string());
        }
    }
    if !askers.is_empty() {
        module.stop_keeping(&askers);
    }
    !askers.is_empty()
}

pub fn borrowed_leaves(function: Function) -> Option<Borrowed> {
    function.note(NOTE).filter(|_| function.is_declaration())?.parse().ok().map(Borrowed)
}
