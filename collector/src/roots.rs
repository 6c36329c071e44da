//! The roots and ranges that the program has added. They have a lock of their own, since finalisers remove them.

use crate::sys::lock::Lock;
use core::hash::{BuildHasherDefault, Hasher};
use hashbrown::HashMap;

/// The keys are addresses that the program chose, so one multiplication mixes them well enough.
#[derive(Default)]
pub struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only addresses are hashed");
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = (address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// From where each starts to where it ends.
pub struct Addresses(HashMap<usize, usize, BuildHasherDefault<AddressHasher>>);

pub struct Roots {
    /// These point to blocks.
    pub pointers: Addresses,
    /// These hold pointers.
    pub ranges: Addresses,
}

pub static ROOTS: Lock<Roots> = Lock::new(Roots { pointers: Addresses::new(), ranges: Addresses::new() });

impl Addresses {
    const fn new() -> Self {
        Self(HashMap::with_hasher(BuildHasherDefault::new()))
    }

    /// As in druntime, a second one with the same start is ignored. Returns false if memory ran out.
    pub fn add(&mut self, start: usize, end: usize) -> bool {
        self.0.try_reserve(1).map(|()| self.0.entry(start).or_insert(end)).is_ok()
    }

    pub fn remove(&mut self, start: usize) {
        self.0.remove(&start);
        // Each collection walks the whole table.
        if self.0.capacity() > 1024 && self.0.len() < self.0.capacity() / 16 {
            let mut smaller = Self::new();
            if smaller.0.try_reserve(2 * self.0.len()).is_ok() {
                smaller.0.extend(self.iter());
                *self = smaller;
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().map(|(&start, &end)| (start, end))
    }
}
