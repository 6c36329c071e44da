//! Groups the calls that grow arrays by the array that they seem to work on.

use crate::runtime::Runtime;
use crate::runtime::d::arrays::Growth;
use indexmap::{IndexMap, IndexSet};
use llvm::{Call, Opcode, Value};
use petgraph::unionfind::UnionFind;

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
            let module = value.basic_block().function().module();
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
