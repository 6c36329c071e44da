//! The constraints that a function, or the summary of one, puts on pointers.

use super::explain::Trail;
use super::places::{Offset, Span};
use crate::limits::escape::MOST_LEAVES;
use llvm::{Function, Module, Type, TypeKind, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::rc::Rc;

/// A variable: one leaf of an SSA value, or a temporary.
pub type Var = u32;

/// The first `MOST_LEAVES` variables point outside, so that this can stand for any aggregate.
pub const UNKNOWN: Var = 0;
/// The next `MOST_LEAVES` point nowhere.
pub const NULL: Var = MOST_LEAVES;
pub const FIRST_FREE: Var = 2 * MOST_LEAVES;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Copy {
        to: Var,
        from: Var,
        shift: Offset,
    },
    /// A function, or a constant that may lead to one.
    Constant {
        to: Var,
        symbol: Rc<str>,
    },
    Load {
        to: Var,
        address: Var,
        span: Span,
    },
    Store {
        address: Var,
        span: Span,
        value: Var,
        shift: Offset,
    },
    /// The bytes are read in a way that we do not follow, so any pointer among them escapes.
    Expose {
        address: Var,
        span: Span,
    },
    /// The same for a number that D code only computes with. At a varying index it is taken to be an element of an
    /// array, and not a part of a pointer that its object has to that array.
    ReadNumber {
        address: Var,
        span: Span,
    },
    Escape {
        value: Var,
    },
    /// The addresses of two objects are compared.
    Compare {
        left: Var,
        right: Var,
        /// By more than equality, so that the answer depends on where they are.
        ordered: bool,
    },
    Indirect(Rc<Indirect>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Indirect {
    pub target: Var,
    pub shape: Shape,
    /// One for each leaf.
    pub arguments: Vec<Var>,
    /// Present for the function's own calls. What a callee's indirect call returns counts as escaped.
    pub results: Option<Results>,
    /// The number of indirect calls that led to this one.
    pub depth: u32,
    /// For a virtual call: the name of the closed set of all that it can reach.
    pub closed: Option<Rc<str>>,
    /// Whether a target that the caller supplies is left for the caller to follow.
    pub defers: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub first: Var,
    /// It points to the fresh blocks that hold no others, and the next variable to those that do.
    pub fresh: Var,
    /// It points to the buffers of fresh `Appender`s.
    pub buffers: Var,
}

#[derive(Clone)]
pub struct Step {
    pub op: Op,
    /// The instruction of this function that it comes from.
    pub at: Value,
    /// For a step of a callee: what happens in there.
    pub inside: Option<Trail>,
}

impl Op {
    pub fn renamed(&self, new: impl Fn(Var) -> Var) -> Op {
        match *self {
            Op::Copy { to, from, shift } => Op::Copy { to: new(to), from: new(from), shift },
            Op::Constant { to, ref symbol } => Op::Constant { to: new(to), symbol: Rc::clone(symbol) },
            Op::Load { to, address, span } => Op::Load { to: new(to), address: new(address), span },
            Op::Store { address, span, value, shift } => {
                Op::Store { address: new(address), span, value: new(value), shift }
            }
            Op::Expose { address, span } => Op::Expose { address: new(address), span },
            Op::ReadNumber { address, span } => Op::ReadNumber { address: new(address), span },
            Op::Escape { value } => Op::Escape { value: new(value) },
            Op::Compare { left, right, ordered } => Op::Compare { left: new(left), right: new(right), ordered },
            Op::Indirect(ref call) => {
                let arguments = call.arguments.iter().map(|&argument| new(argument)).collect();
                Op::Indirect(Rc::new(Indirect {
                    target: new(call.target),
                    arguments,
                    closed: call.closed.clone(),
                    ..**call
                }))
            }
        }
    }

    /// Whether it can have no effect on any object that we follow.
    pub fn is_idle(&self) -> bool {
        match *self {
            Op::Expose { address: value, .. } | Op::ReadNumber { address: value, .. } | Op::Escape { value } => {
                value < FIRST_FREE
            }
            Op::Store { address, value, .. } => address < FIRST_FREE && value < FIRST_FREE,
            Op::Compare { left, right, .. } => left.max(right) < FIRST_FREE,
            _ => false,
        }
    }
}

/// The type of a function, as far as the analysis cares.
#[derive(Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Shape {
    /// The numbers of leaves.
    pub parameters: u32,
    pub results: u32,
    /// Of the sizes and kinds of the parameters' leaves.
    pub hash: u32,
}

impl Shape {
    pub fn new(module: Module, parameters: impl IntoIterator<Item = Type>, result: Type) -> Shape {
        let start = Shape { parameters: 0, results: leaves(module, result).len() as u32, hash: 1 };
        parameters.into_iter().flat_map(|ty| leaves(module, ty)).fold(start, |shape, leaf| Shape {
            parameters: shape.parameters + 1,
            hash: shape
                .hash
                .wrapping_mul(31)
                .wrapping_add(leaf.span.size.wrapping_mul(2))
                .wrapping_add(leaf.followed.into()),
            ..shape
        })
    }

    pub fn of(function: Function) -> Shape {
        Shape::new(function.module(), function.parameters().map(Value::ty), function.signature().result())
    }
}

/// A scalar or a vector inside a type.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub span: Span,
    /// Pointers, and integers that are wide enough to hold one.
    pub followed: bool,
    pub is_pointer: bool,
}

pub type Leaves = SmallVec<[Leaf; 2]>;

/// Void has none. A type with too many has one, which is not followed.
pub fn leaves(module: Module, ty: Type) -> Leaves {
    let mut all = Leaves::new();
    if collect_leaves(module, ty, 0, &mut all).is_none() {
        let span = module.stored_size_of(ty).map_or(Span::REST, |size| Span::new(0, size));
        all = Leaves::from_slice(&[Leaf { span, followed: false, is_pointer: false }]);
    }
    all
}

fn collect_leaves(module: Module, ty: Type, at: u64, all: &mut Leaves) -> Option<()> {
    match ty.kind() {
        TypeKind::Void => {}
        TypeKind::Struct | TypeKind::Array => {
            let count = u32::try_from(ty.member_count()).ok().filter(|&count| count <= MOST_LEAVES)?;
            for index in 0..count {
                collect_leaves(module, ty.member(index), at + module.offset_of(ty, index)?, all)?;
            }
        }
        kind => {
            let followed = match if kind == TypeKind::Vector { ty.lane().kind() } else { kind } {
                TypeKind::Pointer => true,
                TypeKind::Integer(bits) => u64::from(bits) >= module.pointer_bytes() * 8,
                _ => false,
            };
            all.push(Leaf {
                span: Span::new(at, module.stored_size_of(ty)?),
                followed,
                is_pointer: kind == TypeKind::Pointer,
            });
        }
    }
    (all.len() <= MOST_LEAVES as usize).then_some(())
}

/// The number of the first leaf of the member at `path`, unless the type has too many leaves.
pub fn leaf_at(module: Module, mut ty: Type, path: &[u32]) -> Option<u32> {
    collect_leaves(module, ty, 0, &mut Leaves::new())?;
    let mut first = 0;
    for &index in path {
        first += (0..index).map(|before| leaves(module, ty.member(before)).len() as u32).sum::<u32>();
        ty = ty.member(index);
    }
    Some(first)
}
