//! Finds, in unoptimised code, a concatenation whose result only one other hook reads.

use crate::limits::arrays::LONGEST_CHAIN_GAP;
use crate::runtime::{Runtime, Template};
use llvm::{Call, Opcode, Value};

/// Nothing can write to its operands' elements before its reader runs.
pub struct Temporary {
    pub call: Call,
    /// What takes its result to the reader, users first.
    pub carriers: Vec<Value>,
}

/// The variable that a slice is read from, and the instructions that read it, users first.
fn variable_behind(slice: Value) -> Option<(Value, Vec<Value>)> {
    let half = |insert: Value, index: u32| {
        let load =
            (insert.opcode() == Opcode::InsertValue && insert.indices() == [index]).then(|| insert.operand(1))?;
        let field = (load.opcode() == Opcode::Load)
            .then(|| load.operand(0))
            .filter(|it| it.opcode() == Opcode::GetElementPtr)?;
        let module = insert.basic_block().function().module();
        (module.address_step(field) == (i64::from(index) * module.pointer_bytes() as i64, 0))
            .then_some([insert, load, field])
    };
    match slice.opcode() {
        Opcode::Alloca => Some((slice, Vec::new())),
        Opcode::Load if !slice.ty().is_pointer() => Some((slice.operand(0), vec![slice])),
        _ => {
            let (pointer, length) = (half(slice, 1)?, half(slice.operand(0), 0)?);
            (pointer[2].operand(0) == length[2].operand(0)).then(|| (pointer[2].operand(0), [pointer, length].concat()))
        }
    }
}

/// The slice that is taken apart and put together again as `slice`, which a change of qualifiers does, and the
/// instructions that do it, users first.
fn repacked(slice: Value) -> Option<(Value, Vec<Value>)> {
    let half = |insert: Value, index: u32| {
        let part =
            (insert.opcode() == Opcode::InsertValue && insert.indices() == [index]).then(|| insert.operand(1))?;
        let is_same_half = part.opcode() == Opcode::ExtractValue && part.indices() == [index];
        (is_same_half && insert.users().count() == 1 && part.users().count() == 1).then_some([insert, part])
    };
    let (pointer, length) = (half(slice, 1)?, half(slice.operand(0), 0)?);
    (pointer[1].operand(0) == length[1].operand(0)).then(|| (pointer[1].operand(0), [pointer, length].concat()))
}

/// The slice that a variable's two `fields` are set to, and the instructions that do it, users first.
fn written(fields: &[Value]) -> Option<(Value, Vec<Value>)> {
    let half = |field: &Value| {
        let [store] = field.users().collect::<Vec<_>>()[..] else { return None };
        let part =
            (field.opcode() == Opcode::GetElementPtr && store.opcode() == Opcode::Store).then(|| store.operand(0))?;
        let module = store.basic_block().function().module();
        let index = (part.opcode() == Opcode::ExtractValue && part.users().count() == 1).then(|| part.indices()[0])?;
        (module.address_step(*field) == (i64::from(index) * module.pointer_bytes() as i64, 0))
            .then_some((index, [store, part, *field]))
    };
    let [(one, first), (other, second)] = fields.iter().map(half).collect::<Option<Vec<_>>>()?[..] else { return None };
    (one != other && first[1].operand(0) == second[1].operand(0))
        .then(|| (first[1].operand(0), [first, second].concat()))
}

/// From the last to the first, if `second` runs soon after `first` on a path without branches.
fn instructions_between(first: Call, second: Call) -> Option<Vec<Value>> {
    let previous = |at: &Value| {
        at.previous().or_else(|| match at.basic_block().predecessors().collect::<Vec<_>>()[..] {
            [only] if only.terminator() == *first && only.successors().next() == Some(at.basic_block()) => Some(*first),
            _ => None,
        })
    };
    let mut between: Vec<_> = std::iter::successors(previous(&second), previous).take(LONGEST_CHAIN_GAP).collect();
    between.truncate(between.iter().position(|&at| at == *first)?);
    Some(between)
}

impl Temporary {
    /// The concatenation that `reader` takes as `operand`: directly, or through a variable that serves for nothing else.
    pub fn find(runtime: &Runtime, reader: Call, operand: Value) -> Option<Temporary> {
        let (mut result, mut reads, mut writes) = (operand, Vec::new(), Vec::new());
        if let Some((source, steps)) = repacked(operand) {
            (result, reads) = (source, steps);
        } else if operand.as_call().is_none() {
            let (variable, steps) = variable_behind(operand).filter(|found| found.0.opcode() == Opcode::Alloca)?;
            let is_on_the_way = |user: &Value| *user == *reader || steps.contains(user);
            let writers: Vec<_> = variable.users().filter(|user| !is_on_the_way(user)).collect();
            let is_read_once = steps.iter().all(|step| step.users().count() == 1)
                && variable.users().filter(|&it| it == *reader).count() == usize::from(steps.is_empty());
            (result, writes) = written(&writers).filter(|_| is_read_once)?;
            reads = steps;
        }
        let is_concatenation = |&call: &Call| runtime.template(call) == Some(Template::Concatenate);
        let call = result.as_call().filter(is_concatenation)?;
        let is_alone = if operand == result {
            call.users().count() == 1
        } else {
            call.users().all(|user| writes.contains(&user) || reads.contains(&user))
        };
        let carriers = [reads, writes.clone()].concat();
        let between = instructions_between(call, reader)?;
        let is_harmless = |at: &Value| {
            !at.may_write() || carriers.contains(at) || (at.opcode() == Opcode::Store && at.operand(1).is_promotable())
        };
        let is_stored_first = between.iter().rev().take(writes.len()).all(|at| writes.contains(at));
        (is_alone
            && is_stored_first
            && carriers.iter().all(|it| between.contains(it))
            && between.iter().all(is_harmless))
        .then_some(Temporary { call, carriers })
    }
}
