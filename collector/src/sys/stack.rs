//! A stack of address ranges that grows without `malloc`, since a stopped thread may hold its lock.
//!
//! Invariant: `capacity` spans are mapped at `base`, and the first `len` of them are written.

use super::os;
use crate::page::PAGE;

#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
pub struct Stack {
    base: usize,
    len: usize,
    capacity: usize,
}

const FIRST_CAPACITY: usize = 4 * PAGE / size_of::<Span>();

impl Stack {
    pub const fn new() -> Self {
        Self { base: 0, len: 0, capacity: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    fn spans(&mut self) -> &mut [Span] {
        if self.len == 0 {
            &mut []
        } else {
            unsafe { core::slice::from_raw_parts_mut(self.base as *mut Span, self.len) }
        }
    }

    /// Returns false if the stack is full.
    #[inline]
    pub fn push_within_capacity(&mut self, span: Span) -> bool {
        if self.len == self.capacity {
            return false;
        }
        unsafe { (self.base as *mut Span).add(self.len).write(span) };
        self.len += 1;
        true
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Span> {
        self.len = self.len.checked_sub(1)?;
        Some(unsafe { (self.base as *const Span).add(self.len).read() })
    }

    /// The same stack with twice the room, if the system has it. By value, so that a caller can keep it in registers.
    #[cold]
    pub fn grown(mut self) -> Self {
        let capacity = (2 * self.capacity).max(FIRST_CAPACITY);
        let Some(base) = os::map_anywhere(capacity * size_of::<Span>()) else { return self };
        let mut larger = Self { base, len: self.len, capacity };
        larger.spans().copy_from_slice(self.spans());
        if self.capacity != 0 {
            os::unmap(self.base..self.base + self.capacity * size_of::<Span>());
        }
        larger
    }

    /// Gives back the memory of an empty stack that has grown.
    pub fn shrink(&mut self) {
        if self.len == 0 && self.capacity > 16 * FIRST_CAPACITY {
            let kept = FIRST_CAPACITY * size_of::<Span>();
            os::unmap(self.base + kept..self.base + self.capacity * size_of::<Span>());
            self.capacity = FIRST_CAPACITY;
        }
    }

    /// Moves up to `count` spans to `other`: the oldest, which in a tree lead to the most work. Returns how many.
    pub fn give(&mut self, count: usize, other: &mut Self) -> usize {
        if other.capacity - other.len < count {
            *other = core::mem::take(other).grown();
        }
        let spans = self.spans();
        let moved = spans.iter().take(count).take_while(|&&span| other.push_within_capacity(span)).count();
        // The newest fill the gap, so the cost does not depend on the stack's depth.
        let kept = spans.len() - moved;
        spans.copy_within(kept.max(moved).., 0);
        self.len = kept;
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn giving_loses_and_repeats_nothing() {
        for (len, count) in [(0, 3), (1, 1), (5, 2), (5, 4), (5, 9), (3000, 2000)] {
            let (mut from, mut to) = (Stack::new().grown().grown().grown(), Stack::new());
            assert!((0..len).all(|start| from.push_within_capacity(Span { start, end: 0 })));
            assert_eq!(from.give(count, &mut to), count.min(len).min(FIRST_CAPACITY));
            let mut starts: Vec<_> = from.spans().iter().chain(to.spans().iter()).map(|span| span.start).collect();
            starts.sort_unstable();
            assert_eq!(starts, Vec::from_iter(0..len));
        }
    }
}
