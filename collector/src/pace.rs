//! When to collect. The heap is to be about as large as druntime's would be.
//!
//! Small and large blocks have a limit each. Otherwise a large buffer would let as much small garbage pile up.

use crate::page::PAGE;

/// What `--DRT-gcopt` sets. The D class has the same struct.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Settings {
    pub min_pool_size: usize,
    pub max_pool_size: usize,
    pub inc_pool_size: usize,
    pub heap_size_factor: f32,
    pub helper_threads: u32,
    pub poison: bool,
    pub stress: bool,
}

impl Settings {
    pub const NONE: Self = Self {
        min_pool_size: 0,
        max_pool_size: 0,
        inc_pool_size: 0,
        heap_size_factor: 0.0,
        helper_threads: 0,
        poison: false,
        stress: false,
    };

    /// How much may be allocated for `live` bytes that survived.
    fn growth(&self, live: usize) -> usize {
        (live as f32 * (self.heap_size_factor - 1.0).clamp(0.0, 1e6)) as usize
    }

    /// druntime fills its last pool before it collects, and its pools grow with the square root of the heap.
    fn slack(&self, heap: usize) -> usize {
        let half_a_pool = heap.isqrt() * (self.inc_pool_size / 2).isqrt();
        half_a_pool.min(self.max_pool_size / 2).max(self.min_pool_size)
    }

    /// The least room between two collections that scan `work` bytes elsewhere: about the whole pool that druntime
    /// would add to a heap of that size.
    fn room_for(&self, work: usize) -> usize {
        let beyond_first_pool = self.growth(work).saturating_sub(self.min_pool_size / 2);
        let pool = beyond_first_pool.isqrt().saturating_mul(self.inc_pool_size.saturating_mul(6).isqrt());
        pool.min(self.max_pool_size).saturating_add(self.min_pool_size).max(self.growth(work) / 4)
    }

    /// How many bytes of blocks with finalisers bring a collection on. They get no slack, since they often own memory
    /// that the collector does not see.
    pub fn urgent_allowance(&self, live: usize) -> usize {
        if self.stress { (live / 16).max(16 * PAGE) } else { self.growth(live).max(self.min_pool_size / 2) }
    }
}

/// What a sweep found in a region, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Survivors {
    pub live: usize,
    pub scanned: usize,
    /// With the free blocks in their pages.
    pub occupied: usize,
}

/// Room for the pages that other threads have claimed and not filled, and for the cost of stopping them. It grows
/// with the square root of their number, since most of a large number are idle.
const BYTES_FOR_A_THREAD: usize = 1 << 20;
/// A limit falls by this part of its excess at each collection: memory that the program has had costs no more to use.
const DECAY: usize = 16;
/// Less than this is not worth the page faults of getting it back.
const LEAST_RELEASE: usize = 4 << 20;

/// The limit of one region, in bytes.
pub struct Pace {
    limit: usize,
    /// The most that was in use since memory was last released.
    peak: usize,
}

impl Pace {
    pub const fn new(limit: usize) -> Self {
        Self { limit, peak: 0 }
    }

    pub fn allows(&self, used: usize, more: usize) -> bool {
        used == 0 || used + more <= self.limit
    }

    pub fn raise_to(&mut self, limit: usize) {
        self.limit = self.limit.max(limit);
    }

    pub fn note_use(&mut self, used: usize) {
        self.peak = self.peak.max(used);
    }

    /// Sets the limit after a collection. `other_work` is what it scanned outside this region.
    pub fn update(&mut self, settings: &Settings, own: Survivors, other_work: usize, other_threads: usize) {
        // druntime counts whole pages as live. Their free blocks are room too, but only for their own kind.
        let growth = settings.growth(own.live.midpoint(own.occupied));
        let room = (growth.saturating_add(settings.slack(own.occupied + growth))).max(settings.room_for(other_work));
        let for_threads = (other_threads * BYTES_FOR_A_THREAD.pow(2)).isqrt();
        let target = room.saturating_add(own.occupied + for_threads);
        self.limit = target.max(self.limit - self.limit.saturating_sub(target) / DECAY);
    }

    /// Whether the region has shrunk by enough to release its free memory. It says so once.
    pub fn should_release(&mut self) -> bool {
        let has_shrunk = self.peak / 2 > self.limit && self.peak - self.limit > LEAST_RELEASE;
        if has_shrunk {
            self.peak = 0;
        }
        has_shrunk
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MB: usize = 1 << 20;
    const USUAL: Settings = Settings {
        min_pool_size: MB,
        max_pool_size: 64 * MB,
        inc_pool_size: 3 * MB,
        heap_size_factor: 2.0,
        ..Settings::NONE
    };

    fn dense(live: usize) -> Survivors {
        Survivors { live, scanned: live, occupied: live }
    }

    #[test]
    fn there_is_room_in_proportion_to_what_survived() {
        for own in [dense(0), dense(MB), dense(900 * MB), Survivors { occupied: 500 * MB, ..dense(50 * MB) }] {
            let mut pace = Pace::new(0);
            pace.update(&USUAL, own, 0, 0);
            assert!(pace.allows(own.occupied, own.live + MB));
            assert!(!pace.allows(own.occupied + 1, own.occupied + 33 * MB));
        }
    }

    #[test]
    fn work_in_the_other_region_earns_room() {
        for (work, least, most) in [(MB / 4, MB, MB), (2 * MB, 5 * MB, 7 * MB), (1000 * MB, 200 * MB, 300 * MB)] {
            let mut pace = Pace::new(0);
            pace.update(&USUAL, dense(0), work, 0);
            assert!(pace.allows(1, least - 1) && !pace.allows(1, most));
        }
    }

    #[test]
    fn memory_is_released_some_time_after_the_heap_shrinks() {
        let mut pace = Pace::new(200 * MB);
        pace.note_use(200 * MB);
        let mut collect = |_: &u32| {
            pace.update(&USUAL, dense(MB), 0, 0);
            pace.should_release()
        };
        let releases: Vec<_> = (0..100).filter(&mut collect).collect();
        assert!(matches!(releases[..], [5..=20]), "{releases:?}");
    }
}
