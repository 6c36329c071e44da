//! An array that will outgrow its buffer in a counted loop gets one block of its final size.
//!
//! # Soundness
//! The count is the final size only if every round appends, nothing but a failed check can end the loop early, and
//! nothing in it resets, slices or replaces the array.

use crate::edit::Context;
use crate::edit::counted_loop::CountedLoop;
use crate::limits::arrays::{LARGEST_RESERVATION, LARGEST_RESERVED_STEP};
use crate::runtime::d::arrays::Growth;
use indexmap::IndexSet;
use llvm::{BasicBlock, Opcode, Value};
use rustc_hash::FxHashSet;

pub struct Reservation {
    pub growth: Growth,
    /// The elements that one round adds.
    each: u64,
    counted: CountedLoop,
}

/// Whether each value that the loop gives `start` comes from its value on entry by the steps that `source` allows.
fn only_changes_by(start: Value, inside: &FxHashSet<BasicBlock>, source: impl Fn(Value) -> Option<Value>) -> bool {
    let (mut reached, mut next) = (IndexSet::from([start]), 0);
    while let Some(&value) = reached.get_index(next) {
        match value.opcode() {
            _ if !value.is_instruction() || !inside.contains(&value.basic_block()) => return false,
            Opcode::Phi => {
                reached.extend(value.incoming().filter(|(_, from)| inside.contains(from)).map(|entry| entry.0))
            }
            Opcode::Select => reached.extend(value.operands().skip(1)),
            _ => match source(value) {
                Some(earlier) => _ = reached.insert(earlier),
                None => return false,
            },
        }
        next += 1;
    }
    true
}

fn only_grows(growth: Growth, all: &[Growth], inside: &FxHashSet<BasicBlock>) -> bool {
    let appends = || all.iter().filter(|other| other.is_append());
    let is_amount = |value: Value| {
        value.as_integer().is_some_and(|it| it <= LARGEST_RESERVATION) || appends().any(|it| it.added() == value)
    };
    let shorter = |length: Value| {
        let operands =
            matches!(length.opcode(), Opcode::Add | Opcode::Or).then(|| (length.operand(0), length.operand(1)))?;
        [operands, (operands.1, operands.0)].into_iter().find(|&(_, amount)| is_amount(amount)).map(|entry| entry.0)
    };
    only_changes_by(growth.pointer(), inside, |pointer| appends().find(|it| *it.call == pointer).map(|it| it.pointer()))
        && only_changes_by(growth.length(), inside, shorter)
}

impl Reservation {
    /// `all` has every call that grows the array.
    pub fn find(context: &Context, growth: Growth, all: &[Growth]) -> Option<Reservation> {
        let each = growth
            .added()
            .as_integer()
            .filter(|each| growth.is_append() && (1..=LARGEST_RESERVED_STEP).contains(each))?;
        let counted = CountedLoop::around(context, growth.call, |_| false)?;
        only_grows(growth, all, &counted.inside).then_some(Reservation { growth, each, counted })
    }

    /// How many elements the append adds over its whole loop, or 0 if that is too many to reserve.
    pub fn build_total(&self, context: &Context) -> Value {
        self.counted.build_total(context, self.each, LARGEST_RESERVATION / self.each / self.growth.element.size)
    }
}
