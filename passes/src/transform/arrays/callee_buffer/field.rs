//! Follows one slice in memory, the *field*, through a function and the callees that get its address.

use crate::analysis::aliases::{Aliases, Exit, Ranges, is_merge};
use crate::edit::Context;
use crate::ir::{
    Flow, Marked, Marker, Use, Visit, can_copy, can_rely_on, instruction_count, is_annotation, is_lifetime_end,
    is_ordinary, path_in, transfer, uses_of,
};
use crate::limits::arrays::{DEEPEST_APPENDER, LONGEST_WAY_TO_STORE};
use crate::limits::ir::LONGEST_DEFINITION;
use crate::runtime::d::arrays::Growth;
use crate::runtime::slice_type;
use indexmap::IndexSet;
use llvm::{Call, Function, Opcode, Value};

/// The pointer of a slice, so many bytes from a variable or a parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub base: Value,
    pub offset: i64,
}

/// What one function does with the field.
#[derive(Default)]
pub struct Uses {
    pub appends: Vec<Growth>,
    /// The calls that lead to more appends, with what their callees do.
    pub callees: Vec<(Call, Field, Uses)>,
    /// The calls that get a pointer into the array.
    pub borrowing: Vec<Call>,
    /// The functions whose bodies were read, and those whose summaries were.
    pub bodies: Vec<Function>,
    pub summaries: Vec<Function>,
    /// Where the field lets go of the array, which is then dead.
    pub drops: Vec<Value>,
    pub holds_pointers: bool,
    /// Whether the array may die, here or in a callee, at a place that is not among the `drops` of its own function.
    pub dies_unseen: bool,
    /// Whether anything here or in a callee may move the array.
    moves: bool,
}

/// The loads of the pointers that an array may come from.
pub fn sources(context: &Context, growth: Growth) -> impl Iterator<Item = Value> {
    let (mut reached, mut next) = (IndexSet::from([growth.pointer()]), 0);
    while let Some(&value) = reached.get_index(next).filter(|_| next < LONGEST_DEFINITION) {
        match value.opcode() {
            Opcode::GetElementPtr | Opcode::ExtractValue => _ = reached.insert(value.operand(0)),
            _ if is_merge(value) => reached.extend(value.operands().filter(|it| it.ty() == value.ty())),
            _ => reached
                .extend(value.as_call().and_then(|it| Growth::of_any_kind(context.runtime, it)).map(Growth::pointer)),
        }
        next += 1;
    }
    reached.into_iter().filter(|value| value.opcode() == Opcode::Load)
}

/// Whether the pointer in a value is, on every path, one into the same array as a root.
fn only_comes_from(value: Value, is_root: impl Fn(Value) -> bool) -> bool {
    let (mut reached, mut next) = (IndexSet::from([value]), 0);
    while let Some(&value) = reached.get_index(next) {
        match value.opcode() {
            _ if is_root(value) => {}
            _ if next >= LONGEST_DEFINITION => return false,
            Opcode::GetElementPtr | Opcode::ExtractValue => _ = reached.insert(value.operand(0)),
            Opcode::InsertValue => _ = reached.insert(value.operand(u32::from(value.operand(1).ty().is_pointer()))),
            _ if is_merge(value) => reached.extend(value.operands().filter(|it| it.ty() == value.ty())),
            _ => return false,
        }
        next += 1;
    }
    true
}

/// The place of the pointer that a load or a store of a pointer or a slice touches.
pub fn place(context: &Context, address: Value, contents: Value) -> Option<Field> {
    let (module, (base, offset)) = (context.module, context.module.split_address(address));
    let within = if contents.ty() == slice_type(module) { module.pointer_bytes() as i64 } else { 0 };
    (within != 0 || contents.ty().is_pointer()).then_some(Field { base, offset: offset + within })
}

/// Whether the field gets a new array before anything could look at the old one.
fn is_stored_at_once(context: &Context, field: Field, growth: Call) -> bool {
    let normal = |at: Value| at.basic_block().successors().take(1).map(|bb| bb.start()).collect();
    let (mut pending, mut budget) =
        (growth.next().map_or_else(|| normal(*growth), |it| vec![it]), LONGEST_WAY_TO_STORE);
    while let Some(at) = pending.pop().filter(|_| budget > 0) {
        budget -= 1;
        match at.opcode() {
            Opcode::Store if place(context, at.operand(1), at.operand(0)) == Some(field) => continue,
            Opcode::Branch => pending.extend(at.basic_block().successors().map(|bb| bb.start())),
            Opcode::Load if place(context, at.operand(0), at) == Some(field) => return false,
            Opcode::Call if !at.as_call().is_some_and(|it| is_annotation(it) || transfer(it).is_some()) => {
                return false;
            }
            _ => match at.next() {
                Some(next) => pending.push(next),
                None => return false,
            },
        }
    }
    budget > 0
}

struct Readers {
    loads: Vec<Value>,
    /// What overwrites the field, or ends its life.
    writes: Vec<Value>,
    /// Those that get the field's object, with the field as their callee sees it.
    calls: Vec<(Call, Field)>,
}

/// `None` if anything else may read the field.
fn readers(context: &Context, field: Field) -> Option<Readers> {
    let (module, mut loads, mut calls) = (context.module, Vec::new(), Vec::<(Call, Field)>::new());
    let mut writes = Vec::new();
    for Visit { value, user, how, .. } in uses_of(field.base) {
        let ahead = field.offset - module.split_address(value).1;
        let overlaps = |bytes: Option<u64>| {
            ahead > -(module.pointer_bytes() as i64) && bytes.is_none_or(|it| (ahead as i128) < it.into())
        };
        let overwrites = match &how {
            Use::Store => overlaps(module.stored_size_of(user.operand(0).ty())),
            Use::Transfer(it) => it.to == value && overlaps(it.bytes.as_integer()),
            _ => is_lifetime_end(user),
        };
        writes.extend(overwrites.then_some(user));
        match how {
            Use::Annotation | Use::Store | Use::Compare => {}
            Use::Derived(_) if user.opcode() == Opcode::GetElementPtr && module.split_address(user).0 == field.base => {
            }
            Use::Load if place(context, value, user) == Some(field) && !user.is_atomic() => loads.push(user),
            Use::Load if !overlaps(module.stored_size_of(user.ty())) => {}
            Use::Transfer(it) if it.from != Some(value) || !overlaps(it.bytes.as_integer()) => {}
            Use::Call(call) if call.is_marked(Marker::KeepAlive) => {}
            Use::Call(call) => {
                let callee = call.callee().filter(|&it| call.fits(it) && context.runtime.hook(call).is_none())?;
                let [index] =
                    (0..call.argument_count()).filter(|&it| call.operand(it) == value).collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                let is_plain = !call.has_bundles() && !call.has_attribute(llvm::Place::Parameter(index), "byval");
                (is_plain && calls.iter().all(|known| known.0 != call)).then_some(())?;
                calls.push((call, Field { base: callee.parameters().nth(index as usize)?, offset: ahead }));
            }
            _ => return None,
        }
    }
    Some(Readers { loads, writes, calls })
}

/// `None` unless, wherever the array may move, the field is the only pointer into it. `budget` counts instructions.
pub fn trace(context: &Context, function: Function, field: Field, depth: u32, budget: &mut usize) -> Option<Uses> {
    let (Readers { loads, writes, calls }, mut uses) = (readers(context, field)?, Uses::default());
    let mut moving = Vec::new();
    for (call, inner) in calls {
        let callee = call.callee().filter(|&it| depth < DEEPEST_APPENDER && can_rely_on(it) && is_ordinary(it))?;
        *budget = budget.checked_sub(instruction_count(callee))?;
        let mut found = trace(context, callee, inner, depth + 1, budget)?;
        uses.bodies.extend(std::mem::take(&mut found.bodies).into_iter().chain([callee]));
        uses.summaries.append(&mut found.summaries);
        uses.holds_pointers |= found.holds_pointers;
        uses.dies_unseen |= found.dies_unseen || !found.drops.is_empty();
        moving.extend(found.moves.then_some(call));
        if !found.appends.is_empty() || !found.callees.is_empty() {
            uses.callees.push((call, inner, can_copy(callee).then_some(found)?));
        }
    }
    let growths = function.calls().filter_map(|call| Growth::of_any_kind(context.runtime, call));
    let growths: Vec<_> = growths.filter(|&it| sources(context, it).any(|load| loads.contains(&load))).collect();
    let roots = loads.iter().copied().chain(growths.iter().map(|it| *it.call)).map(|root| (root, path_in(root)));
    let aliases = Aliases::trace_from(context.analysis(), &roots.collect::<Vec<_>>())?;
    let goes_back = |exit: &Exit| matches!(exit, Exit::Before(at) if at.opcode() == Opcode::Store && place(context, at.operand(1), at.operand(0)) == Some(field));
    let is_open = |it: &Growth| !it.call.is_marked(Marker::SlowPath);
    let gets_alias = |call: &Call| call.arguments().any(|it| aliases.has_member(it));
    (aliases.exits.iter().all(goes_back) && !moving.iter().any(gets_alias)).then_some(())?;
    growths.iter().all(|it| is_open(it) && is_stored_at_once(context, field, it.call)).then_some(())?;
    moving.extend(growths.iter().map(|it| it.call));
    uses.holds_pointers |= growths.iter().any(|it| it.element.scanned);
    let (returning, drops): (Vec<_>, _) =
        writes.into_iter().partition(|&at| at.opcode() == Opcode::Store && aliases.has_member(at.operand(0)));
    let is_root = |value| loads.contains(&value) || growths.iter().any(|it| *it.call == value);
    uses.dies_unseen |=
        growths.iter().any(|it| !it.is_append()) || !returning.iter().all(|at| only_comes_from(at.operand(0), is_root));
    uses.drops = drops;
    if !moving.is_empty() {
        let flow = Flow::of(function);
        let ranges = aliases.ranges(&flow);
        uses.dies_unseen |= uses.drops.iter().any(|&at| !ranges.live_at(&flow, Exit::Before(at)).is_empty());
        moving
            .iter()
            .all(|&call| ranges.live_across(&flow, call).is_empty() && !unwinds_to_alias(&ranges, &flow, call))
            .then_some(())?;
    }
    uses.borrowing = function.calls().filter(gets_alias).collect();
    uses.summaries.extend(aliases.borrowers);
    Some(Uses { appends: growths.into_iter().filter(|it| it.is_append()).collect(), moves: !moving.is_empty(), ..uses })
}

fn unwinds_to_alias(ranges: &Ranges, flow: &Flow, call: Call) -> bool {
    let from = call.basic_block();
    call.is_invoke() && from.successors().skip(1).any(|to| !ranges.live_at(flow, Exit::Edge(from, to)).is_empty())
}
