//! The targets of a virtual call, where the module has every class that its receiver can be of.
//!
//! # Soundness
//! A subclass refers to the `ClassInfo` of its bases, so if the link has made those local, no other object or
//! library has one. A library can still bring a copy of the whole hierarchy: [`super::outside`] rules that out.

use super::outside::is_library_symbol;
use super::typeinfo::Class;
use indexmap::IndexSet;
use llvm::{Call, Function, Linkage, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// On a virtual call: a version, the number of the vtable's entry, and the family of the receiver's static type.
const RECEIVER: &str = "drtopt-receiver";
/// A call with more is left open.
const MOST_TARGETS: usize = 64;

pub fn is_vtable(global: Value) -> bool {
    global.name().contains("6__vtblZ")
}

/// A class's name without what lies between its first template argument and its last part, since types and
/// `ClassInfo`s spell arguments differently. So a family may have several classes, and a set too many targets.
fn family(name: &str) -> String {
    let name = name.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(name, _)| name);
    match name.split_once('!') {
        Some((start, rest)) => format!("{start}!{}", rest.rsplit('.').next().unwrap_or(rest)),
        None => name.into(),
    }
}

/// Notes the static type, which shows only in the addresses that LDC computes, until LLVM folds them.
pub fn note_receiver(module: Module, call: Call) -> Option<()> {
    let address_of = |load: Value| {
        let address = Some(load).filter(|it| it.opcode() == Opcode::Load)?.operand(0);
        Some(address).filter(|it| it.opcode() == Opcode::GetElementPtr && it.operand_count() == 3)
    };
    let entry = address_of(call.target())?;
    let header = address_of(entry.operand(0)).filter(|&header| module.address_step(header) == (0, 0))?;
    let (table, index) = (entry.indexed_type(), entry.operand(2).as_integer()?);
    let is_table = table == module.pointer().array(table.member_count()) && entry.operand(1).is_zero();
    let name = header.indexed_type().name().filter(|_| is_table)?;
    call.set_note(RECEIVER, &format!("1 {index} {}", family(&name)));
    Some(())
}

pub type Targets = Rc<[Function]>;

#[derive(Default)]
struct Family {
    /// Those of its members, and of all that derives from them.
    vtables: Vec<Value>,
    is_open: bool,
}

/// It is empty unless the module is a whole program.
#[derive(Default)]
pub struct Hierarchy {
    families: FxHashMap<String, Family>,
    /// Vtables that do not start with a `ClassInfo`, such as those of C++ classes. They may be of any family.
    anonymous: Vec<Value>,
    known: RefCell<FxHashMap<(String, Type), Option<Targets>>>,
}

impl Hierarchy {
    pub fn of(module: Module) -> Hierarchy {
        let mut hierarchy = Hierarchy::default();
        for global in module.variables().filter(|&global| is_vtable(global)) {
            let Some(vtable) = global.initializer().filter(|vtable| vtable.ty().member_count() > 0) else { continue };
            let first = vtable.member(0).filter(|first| first.ty().is_pointer());
            let Some(lineage) = first.and_then(|first| Class::lineage_of_vtable(module, first)) else {
                hierarchy.anonymous.push(vtable);
                continue;
            };
            let mut is_open = global.linkage() != Linkage::Local;
            for (class, name) in lineage {
                is_open |= class.0.linkage() != Linkage::Local;
                // The prebuilt library may have instances of its own templates that this module never names.
                let may_have_others = name.contains('!') && is_library_symbol(class.0.name());
                let family = hierarchy.families.entry(family(&name)).or_default();
                family.vtables.push(vtable);
                family.is_open |= is_open || may_have_others;
            }
        }
        hierarchy
    }

    /// All the functions that the call can reach, if they are known.
    pub fn targets(&self, call: Call) -> Option<Targets> {
        if self.families.is_empty() || call.target().is_constant() {
            return None;
        }
        let mut known = self.known.borrow_mut();
        let find = |(note, _): &(String, _)| self.find(call, note);
        known.entry((call.note(RECEIVER)?, call.signature())).or_insert_with_key(find).clone()
    }

    fn find(&self, call: Call, note: &str) -> Option<Targets> {
        let ["1", index, name] = note.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
        let (index, family) = (index.parse::<u32>().ok()?, self.families.get(name).filter(|it| !it.is_open)?);
        let vtables = family.vtables.iter().chain(&self.anonymous);
        let entries = vtables.filter(|vtable| u64::from(index) < vtable.ty().member_count());
        let mut targets = IndexSet::new();
        for entry in entries.map(|vtable| vtable.member(index)) {
            // An abstract method has none.
            if !entry?.is_zero() {
                targets.insert(crate::escape::function_behind(entry?).filter(|&target| call.fits(target))?);
            }
        }
        (1..=MOST_TARGETS).contains(&targets.len()).then(|| targets.into_iter().collect())
    }
}
