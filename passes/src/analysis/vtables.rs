//! The targets of virtual calls: those that the module's vtables suggest, and closed sets of them.
//!
//! # Soundness
//! A subclass refers to the `ClassInfo` of its bases, so if the link has made those local, no other object or
//! library has one. A shared library can still bring a copy of the whole hierarchy, with subclasses that no symbol
//! shows, if only as an exception. So sets are closed only in a program that refers to no code but its own, druntime,
//! Phobos and the C library.

use crate::ir::function_behind;
use crate::limits::escape::MOST_CLOSED_TARGETS;
use crate::runtime::d::classes::{RECEIVER, family, is_cpp_vtable, is_vtable, read_receiver};
use crate::runtime::d::library::{finds_classes, is_library_symbol, is_system_symbol};
use crate::runtime::d::typeinfo::Class;
use indexmap::IndexSet;
use llvm::{Analyses, Call, Function, Linkage, Module, Opcode, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

pub type Targets = Rc<[Function]>;

#[derive(Default)]
struct Family {
    /// Those of its members, and of all that derives from them.
    vtables: Vec<Value>,
    is_open: bool,
}

#[derive(Default)]
pub struct Vtables {
    /// The contents of each.
    all: Vec<Value>,
    /// A symbol through which an object of a class that is out of sight could arrive in a linked program.
    pub opening: Option<Value>,
    /// It is empty unless the module is a whole program.
    families: FxHashMap<String, Family>,
    /// Vtables that do not start with a `ClassInfo`, such as those of C++ classes. They may be of any family.
    anonymous: Vec<Value>,
    closed: RefCell<FxHashMap<Rc<str>, Option<Targets>>>,
}

fn opening(module: Module, analyses: &Analyses) -> Option<Value> {
    let is_c_library = |function: Function| function.is_declaration() && analyses.is_c_library(function);
    let is_opening = |&symbol: &Value| {
        let (name, function) = (symbol.name(), symbol.as_function());
        let is_shared = symbol.linkage() != Linkage::Local && (symbol.is_used() || !symbol.is_declaration());
        let is_foreign = || !(is_system_symbol(name) || function.is_some_and(is_c_library));
        is_cpp_vtable(symbol) || (is_shared && ((function.is_some() && finds_classes(name)) || is_foreign()))
    };
    module.functions().map(|function| *function).chain(module.variables()).chain(module.aliases()).find(is_opening)
}

fn entries(vtables: impl IntoIterator<Item = Value>, index: u32) -> impl Iterator<Item = Value> {
    vtables.into_iter().filter_map(move |vtable| vtable.member(index))
}

impl Vtables {
    pub fn of(module: Module, analyses: &Analyses, may_close: bool) -> Vtables {
        let with_contents =
            |global: Value| Some((global, global.initializer().filter(|it| it.ty().member_count() > 0)?));
        let found: Vec<_> = module.variables().filter(|&global| is_vtable(global)).filter_map(with_contents).collect();
        let mut vtables = Vtables { all: found.iter().map(|entry| entry.1).collect(), ..Vtables::default() };
        if may_close && found.iter().any(|(global, _)| global.linkage() == Linkage::Local) {
            vtables.opening = opening(module, analyses);
            if vtables.opening.is_none() {
                found.into_iter().for_each(|(global, contents)| vtables.add_to_families(module, global, contents));
            }
        }
        vtables
    }

    fn add_to_families(&mut self, module: Module, global: Value, vtable: Value) {
        let first = vtable.member(0).filter(|first| first.ty().is_pointer());
        let Some(lineage) = first.and_then(|first| Class::lineage_of_vtable(module, first)) else {
            return self.anonymous.push(vtable);
        };
        let mut is_open = global.linkage() != Linkage::Local;
        for (class, name) in lineage {
            is_open |= class.0.linkage() != Linkage::Local;
            // The prebuilt library may have instances of its own templates that this module never names.
            let may_have_others = name.contains('!') && is_library_symbol(class.0.name());
            let family = self.families.entry(family(&name)).or_default();
            family.vtables.push(vtable);
            family.is_open |= is_open || may_have_others;
        }
    }

    pub fn methods(&self) -> impl Iterator<Item = Function> + '_ {
        self.all.iter().flat_map(|vtable| vtable.operands()).filter_map(Value::as_function)
    }

    /// The methods that have the call's type and its place in a vtable. Others may be out of sight.
    pub fn likely_targets(&self, call: Call) -> IndexSet<Function> {
        let module = call.basic_block().function().module();
        let address = Some(call.target()).filter(|target| target.opcode() == Opcode::Load).map(|load| load.operand(0));
        let place =
            address.map(|address| module.split_address(address)).filter(|place| place.0.opcode() == Opcode::Load);
        let index = place.and_then(|(_, offset)| u32::try_from(offset / module.pointer_bytes() as i64).ok());
        let candidates = index.into_iter().flat_map(|index| entries(self.all.iter().copied(), index));
        candidates.filter_map(Value::as_function).filter(|method| method.signature() == call.signature()).collect()
    }

    /// What names the call's set of targets, if the set is closed.
    pub fn closed_set(&self, call: Call) -> Option<Rc<str>> {
        let may_be_closed = !self.families.is_empty() && !call.target().is_constant();
        let receiver: Rc<str> = may_be_closed.then(|| call.note(RECEIVER))??.into();
        self.targets(&receiver)?.iter().all(|&target| call.fits(target)).then_some(receiver)
    }

    pub fn targets(&self, set: &Rc<str>) -> Option<Targets> {
        self.closed.borrow_mut().entry(Rc::clone(set)).or_insert_with(|| self.find(set)).clone()
    }

    fn find(&self, set: &str) -> Option<Targets> {
        let (index, name) = read_receiver(set)?;
        let family = self.families.get(name).filter(|it| !it.is_open)?;
        let all = entries(family.vtables.iter().chain(&self.anonymous).copied(), index);
        // An abstract method has no entry.
        let targets: IndexSet<_> = all.filter(|entry| !entry.is_zero()).map(function_behind).collect::<Option<_>>()?;
        (1..=MOST_CLOSED_TARGETS).contains(&targets.len()).then(|| targets.into_iter().collect())
    }
}
