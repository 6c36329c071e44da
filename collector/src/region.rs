//! One side of the heap: its mapped pages, and the free runs among them, in bins by length.

use crate::page::{Entry, PAGE, Page, ones};
use crate::sys::os;
use crate::sys::tables::{self, CHUNK_PAGES, MIDDLE};
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

const BINS: usize = 256;
/// Shorter runs have a bin for each length. Longer ones have eight for each power of two.
const EXACT_BINS: u32 = 64;
/// The run at the end that grows is the last choice, since most of it has never been touched.
const OUTERMOST_BIN: usize = BINS - 1;
/// How many runs to try in the bin where only some fit, so that a search takes constant time.
const PROBES: usize = 8;
/// Small pages get huge pages beyond this many, where one that is half empty no longer matters.
const PAGES_BEFORE_HUGE: u32 = 2 * CHUNK_PAGES;

fn bin_of(pages: u32) -> usize {
    if pages < EXACT_BINS {
        return pages as usize;
    }
    let log = pages.ilog2();
    (EXACT_BINS + (log - EXACT_BINS.ilog2()) * 8 + (pages >> (log - 3) & 7)) as usize
}

pub fn addresses(pages: Range<u32>) -> Range<usize> {
    Page::new(pages.start).address()..Page::new(pages.end).address()
}

/// The whole multiples of `unit` within `pages`.
pub fn aligned_within(pages: Range<u32>, unit: u32) -> Range<u32> {
    pages.start.next_multiple_of(unit)..pages.end / unit * unit
}

/// Pages are taken from the end of a run that is nearer the middle, so the far end stays untouched.
#[derive(Clone, Copy, PartialEq)]
pub enum Grows {
    Down,
    Up,
}

pub struct Region {
    grows: Grows,
    mapped: Range<u32>,
    free_pages: u32,
    bins: [u32; BINS],
    filled_bins: [u64; BINS / 64],
}

impl Region {
    pub const fn new(grows: Grows) -> Self {
        Self { grows, mapped: MIDDLE..MIDDLE, free_pages: 0, bins: [0; BINS], filled_bins: [0; BINS / 64] }
    }

    pub fn mapped_pages(&self) -> u32 {
        self.mapped.end - self.mapped.start
    }

    pub fn used_pages(&self) -> u32 {
        self.mapped_pages() - self.free_pages
    }

    /// The first page of each small page, large block and free run. Each is read before the one before it is visited.
    pub fn extents(&self) -> impl Iterator<Item = (Page, Entry)> + use<> {
        let (mut page, end) = (Page::new(self.mapped.start), self.mapped.end);
        core::iter::from_fn(move || {
            let (first, entry) = (page.number() < end).then(|| (page, page.entry()))?;
            page = page.at(page.number() + entry.pages());
            Some((first, entry))
        })
    }

    fn link(&mut self, run: Range<u32>) {
        let (first, pages) = (Page::new(run.start), run.end - run.start);
        first.set(Entry::free(pages));
        first.at(run.end - 1).set(Entry::free(pages));
        let is_outermost =
            if self.grows == Grows::Down { run.start == self.mapped.start } else { run.end == self.mapped.end };
        let bin = if is_outermost { OUTERMOST_BIN } else { bin_of(pages) };
        let next = core::mem::replace(&mut self.bins[bin], run.start);
        first.links().next.store(next, Relaxed);
        first.links().previous.store(0, Relaxed);
        if let Some(next) = Page::numbered(next) {
            next.links().previous.store(run.start, Relaxed);
        }
        self.filled_bins[bin / 64] |= 1 << (bin % 64);
        self.free_pages += pages;
    }

    fn unlink(&mut self, run: Range<u32>) {
        let (links, pages) = (Page::new(run.start).links(), run.end - run.start);
        let (next, previous) = (links.next.load(Relaxed), links.previous.load(Relaxed));
        let bin = if self.bins[OUTERMOST_BIN] == run.start { OUTERMOST_BIN } else { bin_of(pages) };
        match Page::numbered(previous) {
            Some(previous) => previous.links().next.store(next, Relaxed),
            None => self.bins[bin] = next,
        }
        if let Some(next) = Page::numbered(next) {
            next.links().previous.store(previous, Relaxed);
        }
        self.filled_bins[bin / 64] &= !(u64::from(self.bins[bin] == 0) << (bin % 64));
        self.free_pages -= pages;
    }

    fn free_length_at(&self, page: u32) -> Option<u32> {
        self.mapped.contains(&page).then(|| Page::new(page).entry()).filter(|it| it.is_free()).map(Entry::pages)
    }

    /// The free run that starts at `boundary`, which lies between two extents.
    fn run_after(&self, boundary: u32) -> Option<Range<u32>> {
        self.free_length_at(boundary).map(|pages| boundary..boundary + pages)
    }

    fn run_before(&self, boundary: u32) -> Option<Range<u32>> {
        self.free_length_at(boundary - 1).map(|pages| boundary - pages..boundary)
    }

    fn outermost_run(&self) -> Option<Range<u32>> {
        self.runs_in(OUTERMOST_BIN).next()
    }

    fn runs_in(&self, bin: usize) -> impl Iterator<Item = Range<u32>> {
        let next = |page: &Page| Page::numbered(page.links().next.load(Relaxed));
        core::iter::successors(Page::numbered(self.bins[bin]), next)
            .map(|page| page.number()..page.number() + page.entry().pages())
    }

    fn filled_bin_from(&self, bin: usize) -> Option<usize> {
        (bin / 64..BINS / 64).find_map(|word| {
            let wanted = if word == bin / 64 { u64::MAX << (bin % 64) } else { u64::MAX };
            ones(self.filled_bins[word] & wanted).next().map(|bit| word * 64 + bit)
        })
    }

    /// About the shortest run that has `pages`.
    fn find(&self, pages: u32) -> Option<Range<u32>> {
        let (bin, fits) = (bin_of(pages), |run: &Range<u32>| run.end - run.start >= pages);
        if pages < EXACT_BINS {
            return self.runs_in(self.filled_bin_from(bin)?).next().filter(fits);
        }
        let longer = || self.runs_in(self.filled_bin_from(bin + 1)?).next().filter(fits);
        self.runs_in(bin).take(PROBES).find(fits).or_else(longer)
    }

    /// Takes at least `least` pages, and up to `most`.
    pub fn take(&mut self, least: u32, most: u32) -> Option<Range<u32>> {
        Some(self.split(self.find(least)?, most))
    }

    fn split(&mut self, run: Range<u32>, most: u32) -> Range<u32> {
        self.unlink(run.clone());
        let pages = most.min(run.end - run.start);
        let (taken, rest) = match self.grows {
            Grows::Down => (run.end - pages..run.end, run.start..run.end - pages),
            Grows::Up => (run.start..run.start + pages, run.start + pages..run.end),
        };
        if !rest.is_empty() {
            self.link(rest);
        }
        taken
    }

    /// Takes the pages that follow a large block. The last block gets new ones, unless it could move to a free run.
    pub fn take_after(&mut self, block: Range<u32>, least: u32, most: u32) -> Option<Range<u32>> {
        let free_end = self.run_after(block.end).map_or(block.end, |run| run.end);
        if free_end - block.end < least {
            let may_grow = free_end == self.mapped.end && self.find(block.end - block.start + least).is_none();
            (may_grow && self.grow(least)).then_some(())?;
        }
        Some(self.split(self.run_after(block.end)?, most))
    }

    /// Frees pages, of which none still says that it is small or starts a large block.
    pub fn give(&mut self, mut pages: Range<u32>) {
        if let Some(before) = self.run_before(pages.start) {
            pages.start = before.start;
            self.unlink(before);
        }
        if let Some(after) = self.run_after(pages.end) {
            pages.end = after.end;
            self.unlink(after);
        }
        self.link(pages);
    }

    /// Frees each small page or large block that `keep` rejects, and rebuilds the bins.
    pub fn retain(&mut self, mut keep: impl FnMut(Page, Entry) -> bool) {
        (self.bins, self.filled_bins, self.free_pages) = ([0; BINS], [0; BINS / 64], 0);
        let mut free_from = self.mapped.start;
        for (page, entry) in self.extents() {
            if entry.is_free() || !keep(page, entry) {
                page.set(Entry::NONE);
                continue;
            }
            if free_from < page.number() {
                self.link(free_from..page.number());
            }
            free_from = page.number() + entry.pages();
        }
        if free_from < self.mapped.end {
            self.link(free_from..self.mapped.end);
        }
    }

    /// Maps enough for the outermost run to have `pages`. If it can, it adds half as much again, for a block to extend
    /// into, and an eighth of the region, so that growing is rare.
    pub fn grow(&mut self, pages: u32) -> bool {
        let missing = pages.saturating_sub(self.outermost_run().map_or(0, |run| run.end - run.start));
        missing == 0 || self.map((missing + pages / 2).max(self.mapped_pages() / 8)) || self.map(missing)
    }

    fn map(&mut self, pages: u32) -> bool {
        let (pages, Range { start, end }) = (pages.next_multiple_of(CHUNK_PAGES), self.mapped.clone());
        let new = if self.grows == Grows::Down { start.saturating_sub(pages)..start } else { end..end + pages };
        if !os::map_at(addresses(new.clone())) {
            return false;
        }
        if !tables::cover(new.clone()) {
            os::unmap(addresses(new));
            return false;
        }
        if self.grows == Grows::Down {
            os::prefer_huge_pages(addresses(new.start..new.end.min(MIDDLE - PAGES_BEFORE_HUGE)));
        }
        self.mapped = start.min(new.start)..end.max(new.end);
        self.give(new);
        true
    }

    /// Gives the system the memory of the free runs, in whole multiples of `unit` pages.
    pub fn release(&self, unit: u32) {
        for run in (bin_of(unit)..BINS).flat_map(|bin| self.runs_in(bin)) {
            os::release(addresses(aligned_within(run, unit)));
        }
    }

    /// Gives the system the addresses of the free chunks at the end that grows.
    pub fn trim(&mut self) {
        let Some(run) = self.outermost_run() else { return };
        let chunks = aligned_within(run.clone(), CHUNK_PAGES);
        if chunks.is_empty() {
            return;
        }
        self.split(run.clone(), u32::MAX);
        let (rest, mapped) = match self.grows {
            Grows::Down => (chunks.end..run.end, chunks.end..MIDDLE),
            Grows::Up => (run.start..chunks.start, MIDDLE..chunks.start),
        };
        self.mapped = mapped;
        if !rest.is_empty() {
            self.link(rest);
        }
        os::unmap(addresses(chunks));
    }
}

/// How many pages hold `bytes`, if a region could ever have so many.
pub fn pages_for(bytes: usize) -> Option<u32> {
    u32::try_from(bytes.div_ceil(PAGE)).ok().filter(|&pages| pages < MIDDLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_bin_has_only_longer_runs() {
        let lengths = (1..5000).chain((13..30).flat_map(|log| [(1 << log) - 1, 1 << log]));
        let bins: Vec<_> = lengths.map(bin_of).collect();
        assert!(bins.is_sorted() && bins.iter().all(|&bin| bin < OUTERMOST_BIN));
    }
}
