//! Divides one function's stack budget into slots. Sites whose blocks are never in use together may share one.

use crate::ir::{Flow, LiveRange, Point};
use std::ops::RangeInclusive;

/// Bounds the work of looking for a vacant slot.
const MOST_TENANTS: usize = 256;
/// A buffer gets this much, if there is room, however many others are waiting.
const FAIR_SHARE: u64 = 64;

pub enum Request {
    /// So many bytes that will not stay in memory, and so are free.
    Registers(u64),
    /// The least and the most that is of use, for two equal halves that are always in use.
    Halves(RangeInclusive<u64>),
    Shareable(RangeInclusive<u64>),
}

pub struct Tenant {
    pub life: LiveRange,
    /// Where its life is marked as ended, which must not fall into another's.
    pub ends: Vec<Point>,
}

impl Tenant {
    fn disturbs(&self, flow: &Flow, other: &Tenant) -> bool {
        // A life starts in a gap, and contains only what comes after it.
        let start = self.life.start;
        start == other.life.start
            || [start, start.gap_after()].iter().chain(&self.ends).any(|&gap| other.life.contains(flow, gap))
    }
}

pub struct Slot {
    pub bytes: u64,
    pub in_registers: bool,
    /// `None` if it cannot be shared.
    tenants: Option<Vec<Tenant>>,
}

pub enum Room {
    New(Slot),
    Shared { number: usize, bytes: u64 },
}

pub struct Frame {
    pub slots: Vec<Slot>,
    left: u64,
    alignment: u64,
}

impl Frame {
    pub fn new(budget: u64, alignment: u64) -> Frame {
        Frame { slots: Vec::new(), left: budget, alignment }
    }

    /// One part of what is left, where `rivals` want some, in whole steps.
    fn share(&self, sizes: &RangeInclusive<u64>, rivals: u64, step: u64) -> u64 {
        let part = (self.left / rivals).max(self.left.min(FAIR_SHARE)) / step * step;
        part.min(*sizes.end()).max(*sizes.start())
    }

    fn new_slot(&self, bytes: u64, tenants: Option<Vec<Tenant>>) -> Option<Room> {
        (bytes <= self.left).then_some(Room::New(Slot { bytes, in_registers: false, tenants }))
    }

    fn vacant_slot(&self, flow: &Flow, tenant: &Tenant, least: u64, most: u64) -> Option<Room> {
        let is_apart = |other: &Tenant| !tenant.disturbs(flow, other) && !other.disturbs(flow, tenant);
        let is_vacant =
            |slot: &Slot| slot.tenants.as_ref().is_some_and(|all| all.len() < MOST_TENANTS && all.iter().all(is_apart));
        let vacant = self.slots.iter().enumerate().filter(|(_, slot)| slot.bytes >= least && is_vacant(slot));
        let (number, slot) = vacant.min_by_key(|(_, slot)| slot.bytes.abs_diff(most))?;
        Some(Room::Shared { number, bytes: slot.bytes.min(most) })
    }

    pub fn find(&self, flow: &Flow, request: &Request, tenant: &Tenant, rivals: u64) -> Option<Room> {
        match request {
            &Request::Registers(bytes) => Some(Room::New(Slot { bytes, in_registers: true, tenants: None })),
            Request::Halves(sizes) => self.new_slot(self.share(sizes, rivals, 2 * self.alignment), None),
            Request::Shareable(sizes) => {
                let (least, share) = (*sizes.start(), self.share(sizes, rivals, self.alignment));
                let vacant = |at_least| self.vacant_slot(flow, tenant, at_least, least.max(*sizes.end()));
                // A slot of its own lets LLVM tell a fixed block from others; a buffer gains more from the room.
                let roomy = (least < *sizes.end()).then(|| vacant(share)).flatten();
                roomy.or_else(|| self.new_slot(share, Some(Vec::new()))).or_else(|| vacant(least))
            }
        }
    }

    /// Returns the number of the slot, and the bytes of it to use.
    pub fn occupy(&mut self, room: Room, tenant: Tenant) -> (usize, u64) {
        let (number, bytes) = match room {
            Room::Shared { number, bytes } => (number, bytes),
            Room::New(slot) => {
                self.left -= if slot.in_registers { 0 } else { slot.bytes };
                let found = (self.slots.len(), slot.bytes);
                self.slots.push(slot);
                found
            }
        };
        if let Some(tenants) = &mut self.slots[number].tenants {
            tenants.push(tenant);
        }
        (number, bytes)
    }
}
