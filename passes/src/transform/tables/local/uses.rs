//! Follows a table's variable to its header, its buckets and its entries, and fails if a pointer to any may be kept.

use crate::analysis::escape::Analysis;
use crate::ir::{Path, Use, classify, is_lifetime_marker};
use crate::runtime::Runtime;
use crate::runtime::d::tables::{Layout, Operation, header};
use indexmap::IndexMap;
use llvm::{Call, Function, Opcode, Value};

/// What a pointer points into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Variable,
    Header,
    Buckets,
    Entry,
}

#[derive(Default)]
pub struct Uses {
    pub insertions: Vec<Call>,
    /// The stores of null to the variable, and its lifetime markers.
    pub resets: Vec<Value>,
    pub markers: Vec<Value>,
    /// All instructions that use a part, but for those two kinds.
    pub users: Vec<Value>,
    /// The functions that get a pointer into an entry.
    pub borrowers: Vec<Function>,
    pub sees_order: bool,
    pub removes: bool,
}

struct Walk<'a, 'b> {
    analysis: &'b Analysis<'a>,
    runtime: &'a Runtime<'a>,
    /// For each value, and the place of the pointer in it.
    parts: IndexMap<(Value, Path), Part>,
    uses: Uses,
}

impl Walk<'_, '_> {
    fn reach(&mut self, value: Value, part: Part) -> Option<()> {
        value.ty().is_pointer().then_some(())?;
        self.reach_inside(value, Path::new(), part)
    }

    fn reach_inside(&mut self, value: Value, path: Path, part: Part) -> Option<()> {
        (*self.parts.entry((value, path)).or_insert(part) == part).then_some(())
    }

    /// Only the counts and the buckets of a header on the stack are filled in.
    fn load_from_header(&mut self, load: Value) -> Option<()> {
        let module = self.runtime.module;
        let (start, offset) = module.split_address(load.operand(0));
        let (offset, bytes) = (
            u64::try_from(offset).ok().filter(|_| start.opcode() != Opcode::GetElementPtr)?,
            module.size_of(load.ty())?,
        );
        let is_count = (header::USED..=header::DELETED + 4 - bytes.min(8)).contains(&offset) && bytes <= 8;
        self.uses.sees_order |= !is_count;
        match (offset, bytes) {
            (0, 8) | (header::FIRST_USED, 4) => Some(()),
            _ if offset == Layout::of(module).buckets_in_header => self.reach(load, Part::Buckets),
            _ => is_count.then_some(()),
        }
    }

    fn call(&mut self, value: Value, part: Part, call: Call) -> Option<()> {
        let places: Vec<_> = (0..call.argument_count()).filter(|&index| call.operand(index) == value).collect();
        match (part, Operation::of(self.runtime, call).filter(|_| places == [0])) {
            (Part::Variable, Some(Operation::Insert)) => {
                self.uses.insertions.push(call);
                return self.reach(*call, Part::Entry);
            }
            (Part::Header, Some(Operation::Find)) => return self.reach(*call, Part::Entry),
            (Part::Header, Some(Operation::Remove)) => self.uses.removes = true,
            (Part::Header, Some(Operation::List)) => self.uses.sees_order = true,
            (Part::Entry, _) if !places.is_empty() => {
                self.uses.borrowers.extend(call.callee());
                return places.iter().all(|&index| self.analysis.borrows(call, index, &[])).then_some(());
            }
            _ => return None,
        }
        Some(())
    }

    fn visit(&mut self, value: Value, path: &Path, part: Part, user: Value) -> Option<()> {
        match (part, classify(value, path, user)) {
            _ if user.is_atomic() || user.is_volatile() => return None,
            (_, Use::Unrelated) => {}
            (_, Use::Call(_)) if !path.is_empty() => return None,
            (Part::Variable, Use::Annotation) if is_lifetime_marker(user) => {
                self.uses.markers.push(user);
                return Some(());
            }
            (Part::Variable, Use::Store) if user.operand(0).is_zero() => {
                self.uses.resets.push(user);
                return Some(());
            }
            (Part::Variable, Use::Load) => self.reach(user, Part::Header)?,
            (_, Use::Call(call)) => self.call(value, part, call)?,
            (Part::Variable, _) => return None,
            // The address of a header's field is only loaded from, or the offset of a load would be unknown.
            (Part::Header, Use::Derived(_) | Use::Merged) if value.opcode() == Opcode::GetElementPtr => return None,
            (_, Use::Derived(path)) => self.reach_inside(user, path, part)?,
            (_, Use::Merged) => self.reach_inside(user, path.clone(), part)?,
            // The order of addresses would change.
            (_, Use::Compare) => _ = user.equality()?,
            (Part::Header, Use::Load) => self.load_from_header(user)?,
            (Part::Buckets, Use::Load) if user.ty().is_pointer() => self.reach(user, Part::Entry)?,
            // A hash.
            (Part::Buckets, Use::Load) if user.users().all(|it| it.opcode() == Opcode::ICmp) => {}
            (Part::Entry, Use::Load | Use::Store | Use::Transfer(_)) | (_, Use::Annotation) => {}
            _ => return None,
        }
        self.uses.users.push(user);
        Some(())
    }
}

pub fn trace(analysis: &Analysis, variable: Value) -> Option<Uses> {
    let parts = [((variable, Path::new()), Part::Variable)].into();
    let (mut walk, mut next) = (Walk { analysis, runtime: analysis.runtime, parts, uses: Uses::default() }, 0);
    while let Some(((value, path), part)) = walk.parts.get_index(next).map(|(key, &part)| (key.clone(), part)) {
        value.users().try_for_each(|user| walk.visit(value, &path, part, user))?;
        next += 1;
    }
    Some(walk.uses)
}
