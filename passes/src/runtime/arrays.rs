//! Calls of the primitives that give an array room, grouped by the array that they seem to work on.

use super::{Plain, Primitive, Runtime};
use indexmap::{IndexMap, IndexSet};
use llvm::{Builder, Call, Compare, Function, Opcode, Value};
use petgraph::unionfind::UnionFind;

#[derive(Clone, Copy)]
pub struct Growth {
    pub call: Call,
    pub element: Plain,
    pub kind: Primitive,
}

impl Growth {
    /// Only an append.
    pub fn of(runtime: &Runtime, call: Call) -> Option<Growth> {
        Growth::of_any_kind(runtime, call).filter(|growth| growth.is_append())
    }

    pub fn of_any_kind(runtime: &Runtime, call: Call) -> Option<Growth> {
        let kind = runtime.primitive(call)?;
        match kind {
            Primitive::Grow(element)
            | Primitive::Resize(Some((element, _)))
            | Primitive::Reserve(element)
            | Primitive::Shrink(element) => Some(Growth { call, element, kind }),
            _ => None,
        }
    }

    pub fn is_append(self) -> bool {
        matches!(self.kind, Primitive::Grow(_))
    }

    pub fn length(self) -> Value {
        self.call.operand(0)
    }

    pub fn pointer(self) -> Value {
        self.call.operand(1)
    }

    /// For an append.
    pub fn added(self) -> Value {
        self.call.operand(2)
    }

    /// The elements that there must be room for after the slice.
    pub fn room_wanted(self, build: &Builder) -> Value {
        let (length, number) = (self.length(), self.call.operand(2));
        if self.is_append() {
            return number;
        }
        build.select(build.compare(length, Compare::Less, number), build.sub(number, length), build.word(0))
    }

    pub fn bytes(self, build: &Builder, elements: Value) -> Value {
        if self.element.size == 1 { elements } else { build.mul(elements, build.word(self.element.size)) }
    }
}

/// The collector's public calls for arrays. Sizes are in bytes.
#[derive(Clone, Copy)]
pub struct ArrayCalls {
    pub malloc: Function,
    pub calloc: Function,
    expand: Function,
    reserve: Function,
    shrink: Function,
}

impl ArrayCalls {
    pub fn declare(runtime: &Runtime, module: llvm::Module) -> Option<Self> {
        let (pointer, word, truth) = (module.pointer(), module.word(), module.integer(1));
        let (allocating, sizing) = ([word, module.integer(32), pointer], [super::slice_type(module), word, truth]);
        Some(Self {
            malloc: runtime.declare("gc_malloc", pointer, &allocating)?,
            calloc: runtime.declare("gc_calloc", pointer, &allocating)?,
            expand: runtime.declare("gc_expandArrayUsed", truth, &sizing)?,
            reserve: runtime.declare("gc_reserveArrayCapacity", word, &sizing)?,
            shrink: runtime.declare("gc_shrinkArrayUsed", truth, &sizing)?,
        })
    }

    fn call(build: &Builder, function: Function, start: Value, bytes: Value, amount: Value) -> Call {
        let call = build.call(function, &[build.pair(bytes, start), amount, build.truth(false)]);
        call.add_attribute(llvm::Place::Parameter(2), "zeroext", 0);
        call.add_attribute(llvm::Place::Whole, "nounwind", 0);
        call
    }

    pub fn expand(&self, build: &Builder, start: Value, bytes: Value, new_used: Value) -> Value {
        *Self::call(build, self.expand, start, bytes, new_used)
    }

    pub fn capacity(&self, build: &Builder, start: Value, bytes: Value) -> Value {
        *Self::call(build, self.reserve, start, bytes, build.word(0))
    }

    pub fn shrink(&self, build: &Builder, start: Value, bytes: Value, old_used: Value) -> Call {
        Self::call(build, self.shrink, start, bytes, old_used)
    }
}

pub struct Array {
    pub growths: Vec<Growth>,
    /// Whether it starts as null or as a literal on some path.
    pub starts_constant: bool,
    /// The other calls whose results it starts as.
    pub origins: Vec<Call>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link {
    Value(Value),
    /// A variable in memory.
    Field(Value, i64),
}

/// Where a pointer, or the slice that holds it, may have come from.
fn sources(runtime: &Runtime, value: Value) -> Vec<Link> {
    let is_slice = |value: &Value| value.ty().is_pointer() || value.ty().member_count() == 2;
    let values: Vec<_> = match value.opcode() {
        Opcode::GetElementPtr | Opcode::Freeze | Opcode::ExtractValue => vec![value.operand(0)],
        Opcode::InsertValue => vec![value.operand(u32::from(value.indices() == [1]))],
        Opcode::Phi | Opcode::Select => value.operands().collect(),
        Opcode::Call => value
            .as_call()
            .and_then(|call| Growth::of_any_kind(runtime, call))
            .map(Growth::pointer)
            .into_iter()
            .collect(),
        Opcode::Load => {
            let module = value.block().function().module();
            let (base, offset) = module.split_address(value.operand(0));
            return vec![Link::Field(
                base,
                offset + if value.ty().is_pointer() { 0 } else { module.pointer_bytes() as i64 },
            )];
        }
        _ => Vec::new(),
    };
    values.into_iter().filter(is_slice).map(Link::Value).collect()
}

/// Only a guess: no rewrite may rely on two groups being different arrays, or on one being a single array.
pub fn group(runtime: &Runtime, growths: &[Growth]) -> Vec<Array> {
    let mut links: IndexSet<Link> = growths.iter().map(|growth| Link::Value(*growth.call)).collect();
    let (mut edges, mut constant, mut next) = (Vec::new(), Vec::new(), 0);
    while let Some(&link) = links.get_index(next) {
        let Link::Value(value) = link else {
            next += 1;
            continue;
        };
        for source in sources(runtime, value) {
            match source {
                Link::Value(source) if source.is_constant() => constant.push(next),
                _ => edges.push((next, links.insert_full(source).0)),
            }
        }
        next += 1;
    }
    let mut sets = UnionFind::new(links.len());
    edges.into_iter().for_each(|(from, to)| _ = sets.union(from, to));
    let mut arrays = IndexMap::new();
    for (index, &growth) in growths.iter().enumerate() {
        arrays
            .entry(sets.find(index))
            .or_insert(Array { growths: Vec::new(), starts_constant: false, origins: Vec::new() })
            .growths
            .push(growth);
    }
    constant.into_iter().for_each(|link| arrays[&sets.find(link)].starts_constant = true);
    for (index, link) in links.iter().enumerate().skip(growths.len()) {
        if let Link::Value(value) = link {
            arrays[&sets.find(index)].origins.extend(value.as_call());
        }
    }
    arrays.into_values().collect()
}
