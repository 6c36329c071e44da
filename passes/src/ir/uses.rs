//! The one walker over the uses of a pointer. The pointer may be a member of an aggregate, such as a slice.

use super::{Transfer, is_annotation, transfer};
use llvm::{Call, Opcode, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Where the pointer is in an aggregate.
pub type Path = SmallVec<[u32; 2]>;

/// What one instruction does with a pointer.
pub enum Use {
    /// It takes another part of the aggregate, or replaces the pointer in it.
    Unrelated,
    /// A lifetime marker or the like.
    Annotation,
    /// Its result has the pointer, or one into the same object, at this path.
    Derived(Path),
    /// The same for a phi or a select, whose result may be another pointer instead.
    Merged,
    Load,
    /// A store through the pointer.
    Store,
    Compare,
    /// A copy or fill whose result is not used.
    Transfer(Transfer),
    Call(Call),
    /// Anything else, such as storing the pointer itself.
    Other,
}

/// The place of the pointer in a pointer or a slice.
pub fn path_in(value: Value) -> Path {
    if value.ty().is_pointer() { Path::new() } else { Path::from_slice(&[1]) }
}

pub fn classify(value: Value, path: &[u32], user: Value) -> Use {
    match user.opcode() {
        Opcode::Load => Use::Load,
        Opcode::Store if user.operand(0) != value => Use::Store,
        Opcode::ICmp => Use::Compare,
        Opcode::Phi | Opcode::Select => Use::Merged,
        Opcode::Freeze => Use::Derived(path.into()),
        Opcode::GetElementPtr if user.ty().is_pointer() => Use::Derived(path.into()),
        Opcode::ExtractValue => {
            path.strip_prefix(user.indices()).map_or(Use::Unrelated, |rest| Use::Derived(rest.into()))
        }
        Opcode::InsertValue if user.operand(1) == value => {
            Use::Derived(user.indices().iter().chain(path).copied().collect())
        }
        Opcode::InsertValue if path.starts_with(user.indices()) => Use::Unrelated,
        Opcode::InsertValue => Use::Derived(path.into()),
        _ => match user.as_call() {
            Some(call) if call.is_used() => Use::Call(call),
            Some(call) if is_annotation(call) => Use::Annotation,
            Some(call) => transfer(call).map_or(Use::Call(call), Use::Transfer),
            None => Use::Other,
        },
    }
}

pub struct Visit {
    /// The root, or a value derived from it.
    pub value: Value,
    pub path: Path,
    pub user: Value,
    pub how: Use,
}

/// Each use of a pointer or slice and of what is derived from it, after the use that derives it. Merges are not followed.
pub fn uses_of(root: Value) -> Vec<Visit> {
    let (mut pending, mut seen, mut visits) = (vec![(root, path_in(root))], FxHashSet::default(), Vec::new());
    while let Some((value, path)) = pending.pop() {
        for user in value.users() {
            let how = classify(value, &path, user);
            if let Use::Derived(path) = &how
                && seen.insert((user, path.clone()))
            {
                pending.push((user, path.clone()));
            }
            visits.push(Visit { value, path: path.clone(), user, how });
        }
    }
    visits
}
