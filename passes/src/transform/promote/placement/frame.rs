//! Divides one function's stack budget into slots. Sites whose blocks are never in use together may share one.

use crate::ir::{Arena, Flow, LiveRange, Point};
use crate::limits::stack::{FAIR_SHARE, MOST_SHARERS};
use std::ops::RangeInclusive;

pub enum Request {
    /// So many bytes that will become registers. They count if the registers may be spilled.
    Registers {
        bytes: u64,
        counts: bool,
    },
    /// The least and the most that is of use, for two equal halves that are always in use.
    Halves(RangeInclusive<u64>),
    Shareable(RangeInclusive<u64>),
}

pub struct Lifetime {
    pub range: LiveRange,
    /// Where it is marked as ended, which must not fall into another's.
    pub ends: Vec<Point>,
}

impl Lifetime {
    fn disturbs(&self, flow: &Flow, other: &Lifetime) -> bool {
        // A range starts in a gap, and contains only what comes after it.
        let start = self.range.start;
        start == other.range.start
            || [start, start.gap_after()].iter().chain(&self.ends).any(|&gap| other.range.contains(flow, gap))
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    /// Placements with the same number share it.
    pub number: usize,
    pub bytes: u64,
    pub alignment: u64,
    pub in_registers: bool,
    pub counts: bool,
}

/// A slot, and the bytes of it to use.
pub struct Room {
    pub slot: Slot,
    pub bytes: u64,
    is_shareable: bool,
}

pub struct Frame<'a> {
    /// With the lifetimes of its blocks, if it can be shared.
    slots: Vec<(Slot, Option<Vec<Lifetime>>)>,
    /// The budget, if no slot has more than the given alignment.
    budget: Box<dyn Fn(u64) -> u64 + 'a>,
    taken: u64,
    alignment: u64,
}

impl<'a> Frame<'a> {
    pub fn new(budget: impl Fn(u64) -> u64 + 'a) -> Self {
        Frame { slots: Vec::new(), budget: Box::new(budget), taken: 0, alignment: Arena::GRAIN }
    }

    fn vacant_slot(
        &self,
        flow: &Flow,
        lifetime: &Lifetime,
        sizes: RangeInclusive<u64>,
        alignment: u64,
    ) -> Option<Room> {
        let is_apart = |other: &Lifetime| !lifetime.disturbs(flow, other) && !other.disturbs(flow, lifetime);
        let is_vacant = |all: &Vec<Lifetime>| all.len() < MOST_SHARERS && all.iter().all(is_apart);
        let fits = |slot: &Slot| slot.bytes >= *sizes.start() && slot.alignment >= alignment;
        let vacant = self.slots.iter().filter(|(slot, sharers)| fits(slot) && sharers.as_ref().is_some_and(is_vacant));
        let &(slot, _) = vacant.min_by_key(|(slot, _)| slot.bytes.abs_diff(*sizes.end()))?;
        Some(Room { slot, bytes: slot.bytes.min(*sizes.end()), is_shareable: true })
    }

    /// `rivals` is the number of sites that still want a part of the budget.
    pub fn find(
        &self,
        flow: &Flow,
        request: &Request,
        alignment: u64,
        lifetime: &Lifetime,
        rivals: u64,
    ) -> Option<Room> {
        let is_spilled = matches!(request, Request::Registers { .. });
        let left = (self.budget)(if is_spilled { self.alignment } else { self.alignment.max(alignment) })
            .saturating_sub(self.taken);
        let share = |sizes: &RangeInclusive<u64>, step: u64| {
            ((left / rivals).max(left.min(FAIR_SHARE)) / step * step).min(*sizes.end()).max(*sizes.start())
        };
        let new = |bytes: u64, counts: bool, is_shareable: bool| {
            let slot = Slot { number: self.slots.len(), bytes, alignment, in_registers: is_spilled, counts };
            (!counts || bytes <= left).then_some(Room { slot, bytes, is_shareable })
        };
        match request {
            &Request::Registers { bytes, counts } => new(bytes, counts, false),
            Request::Halves(sizes) => new(share(sizes, 2 * alignment), true, false),
            Request::Shareable(sizes) => {
                let (least, share) = (*sizes.start(), share(sizes, Arena::GRAIN));
                let vacant = |at_least| self.vacant_slot(flow, lifetime, at_least..=least.max(*sizes.end()), alignment);
                // A slot of its own lets LLVM tell a fixed block from others; a buffer gains more from the room.
                let roomy = (least < *sizes.end()).then(|| vacant(share)).flatten();
                roomy.or_else(|| new(share, true, true)).or_else(|| vacant(least))
            }
        }
    }

    pub fn occupy(&mut self, Room { slot, is_shareable, .. }: &Room, lifetime: Lifetime) {
        if slot.number == self.slots.len() {
            self.taken += if slot.counts { slot.bytes } else { 0 };
            self.alignment = if slot.in_registers { self.alignment } else { self.alignment.max(slot.alignment) };
            self.slots.push((*slot, is_shareable.then(Vec::new)));
        }
        if let Some(sharers) = &mut self.slots[slot.number].1 {
            sharers.push(lifetime);
        }
    }
}
