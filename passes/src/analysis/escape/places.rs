//! Positions inside an object, and sets of pointers.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub type NodeId = u32;

/// `at` plus any multiple of `stride`. The offset is exact if the stride is 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Offset {
    at: i32,
    stride: u32,
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Offset {
    pub const ZERO: Offset = Offset { at: 0, stride: 0 };
    pub const ANY: Offset = Offset { at: 0, stride: 1 };

    pub fn new(at: i64, stride: u64) -> Offset {
        // Address arithmetic wraps, which only a power of two survives.
        let stride = if stride == 0 { 0 } else { 1 << stride.trailing_zeros().min(20) };
        match i32::try_from(at) {
            _ if stride != 0 => Offset { at: at.rem_euclid(stride.into()) as i32, stride },
            Ok(at) => Offset { at, stride },
            Err(_) => Offset::ANY,
        }
    }

    pub fn exact(self) -> Option<i64> {
        (self.stride == 0).then_some(self.at.into())
    }

    pub fn plus(self, other: Offset) -> Offset {
        Offset::new(i64::from(self.at) + i64::from(other.at), gcd(self.stride.into(), other.stride.into()))
    }

    fn join(self, other: Offset) -> Offset {
        let apart = self.at.abs_diff(other.at).into();
        Offset::new(self.at.into(), gcd(gcd(self.stride.into(), other.stride.into()), apart))
    }
}

/// The bytes that one access touches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Span {
    pub offset: Offset,
    pub size: u32,
}

impl Span {
    pub const ALL: Span = Span { offset: Offset::ANY, size: 1 };
    /// From the pointer to the end of its object.
    pub const REST: Span = Span { offset: Offset::ZERO, size: u32::MAX };

    pub fn new(at: u64, size: u64) -> Span {
        Span { offset: Offset::new(at as i64, 0), size: size.try_into().unwrap_or(u32::MAX) }
    }

    pub fn from(self, base: Offset) -> Span {
        let offset = self.offset.plus(base);
        if offset.stride != 0 && self.size >= offset.stride { Span::ALL } else { Span { offset, ..self } }
    }

    pub fn overlaps(self, other: Span) -> bool {
        let ahead = i64::from(other.offset.at) - i64::from(self.offset.at);
        let (own, theirs) = (i64::from(self.size), i64::from(other.size));
        match gcd(self.offset.stride.into(), other.offset.stride.into()) as i64 {
            0 => ahead < own && -ahead < theirs,
            stride => ahead.rem_euclid(stride) < own || (-ahead).rem_euclid(stride) < theirs,
        }
    }

    /// Whether a write of this span is sure to replace all of `other`.
    pub fn covers(self, other: Span) -> bool {
        let bounds = |span: Span| {
            span.offset.exact().filter(|_| span.size != u32::MAX).map(|at| (at, at + i64::from(span.size)))
        };
        bounds(self).zip(bounds(other)).is_some_and(|(own, theirs)| own.0 <= theirs.0 && theirs.1 <= own.1)
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.offset {
            _ if *self == Span::ALL => write!(out, "[*]"),
            Offset { at, stride: 0 } if self.size == u32::MAX => write!(out, "[{at}..]"),
            Offset { at, stride: 0 } => write!(out, "[{at}]"),
            Offset { at, stride } => write!(out, "[{at}+{stride}n]"),
        }
    }
}

/// Where a value may point: one offset for each node, ordered by node. Null has no entry.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Targets(SmallVec<[(NodeId, Offset); 2]>);

impl std::ops::Deref for Targets {
    type Target = [(NodeId, Offset)];
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Targets {
    pub fn of(node: NodeId) -> Targets {
        Targets(SmallVec::from_slice(&[(node, Offset::ZERO)]))
    }

    /// Returns whether the set grew.
    pub fn add(&mut self, node: NodeId, offset: Offset) -> bool {
        let offset = if node == super::graph::OUTSIDE { Offset::ZERO } else { offset };
        match self.0.binary_search_by_key(&node, |entry| entry.0) {
            Ok(index) => {
                let before = self.0[index].1;
                self.0[index].1 = if before == offset { before } else { before.join(offset) };
                self.0[index].1 != before
            }
            Err(index) => {
                self.0.insert(index, (node, offset));
                true
            }
        }
    }

    pub fn add_all(&mut self, other: &Targets, shift: Offset) -> bool {
        // Both are in order, and nearly every entry is already there.
        let (mut grew, mut next) = (false, 0);
        for &(node, offset) in other.iter() {
            let offset = if shift == Offset::ZERO { offset } else { offset.plus(shift) };
            next += self.0[next..].iter().take_while(|entry| entry.0 < node).count();
            if self.0.get(next) != Some(&(node, offset)) {
                grew |= self.add(node, offset);
            }
        }
        grew
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.0.iter().map(|entry| entry.0)
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.nodes().any(|other| other == node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn accesses_that_share_a_byte_overlap(
            (a, b) in (-40i64..40, -40i64..40),
            (a_stride, b_stride) in (0u64..33, 0u64..33),
            (a_steps, b_steps) in (-3i64..4, -3i64..4),
            (a_size, b_size) in (1u64..20, 1u64..20),
        ) {
            let (a_real, b_real) = (a + a_steps * a_stride as i64, b + b_steps * b_stride as i64);
            let share = a_real < b_real + b_size as i64 && b_real < a_real + a_size as i64;
            let first = Span::new(0, a_size).from(Offset::new(a, a_stride));
            let overlaps = first.overlaps(Span::new(0, b_size).from(Offset::new(b, b_stride)));
            prop_assert!(overlaps == share || (overlaps && a_stride + b_stride > 0));
        }
    }

    #[test]
    fn the_halves_of_slices_in_an_array_stay_apart() {
        let element = Offset::ZERO.join(Offset::new(16, 0));
        assert!(!Span::new(0, 8).from(element).overlaps(Span::new(8, 8).from(element)));
    }
}
