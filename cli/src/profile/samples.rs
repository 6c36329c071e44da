//! The probe's samples become stacks, and the allocator's share of the time.

use super::runtime::Layer;
use super::symbols::{Frames, Symbols};
use crate::experiment::{Entry, Outcome};
use crate::report::model::{Cost, Frame, Profile, Run, Stack};
use std::collections::BTreeMap;

/// That of the timer in probe/ticks.d.
const SECONDS_PER_PERIOD: f64 = 0.001;

fn deepest_layer(frames: &Frames) -> Layer {
    frames.iter().map(|(_, layer)| *layer).max().unwrap_or(Layer::Program)
}

fn run(outcome: &Outcome, symbols: &mut Symbols) -> Run {
    let (mut all, mut allocating) = (0, 0);
    for entry in &outcome.record.entries {
        let &Entry::Tick { periods, address, leaf_return_address } = entry else { continue };
        // `memset` and system calls work for whoever calls them.
        let frames =
            if symbols.is_in_libc(address) { symbols.at_call(leaf_return_address) } else { symbols.at(address) };
        let layer = deepest_layer(&frames);
        if layer != Layer::Probe {
            all += periods;
            allocating += if layer >= Layer::Allocator { periods } else { 0 };
        }
    }
    Run {
        seconds: outcome.seconds,
        sampled_seconds: all as f64 * SECONDS_PER_PERIOD,
        allocator_seconds: allocating as f64 * SECONDS_PER_PERIOD,
        collections: outcome.record.collections,
        collection_seconds: outcome.record.collection_seconds,
    }
}

pub fn profile(outcome: &Outcome, symbols: &mut Symbols) -> Profile {
    let mut weights = BTreeMap::<&[u64], (f64, f64)>::new();
    for entry in &outcome.record.entries {
        if let Entry::Allocation { bytes, calls, return_addresses } = entry {
            let weight = weights.entry(return_addresses).or_default();
            *weight = (weight.0 + bytes, weight.1 + calls);
        }
    }
    let mut profile = Profile { run: Some(run(outcome, symbols)), ..Profile::default() };
    let mut indices = BTreeMap::<Frame, usize>::new();
    for (addresses, (bytes, calls)) in weights {
        // The unwinder ends a stack with a null address.
        let resolved = Vec::from_iter(addresses.iter().filter(|&&it| it != 0).map(|&it| symbols.at_call(it)));
        let mut frames = Vec::new();
        for (frame, _) in resolved.iter().flat_map(|frames| frames.iter()).skip_while(|it| it.1 >= Layer::Collector) {
            frames.push(indices.get(frame).copied().unwrap_or_else(|| {
                indices.insert(frame.clone(), profile.frames.len());
                profile.frames.push(frame.clone());
                profile.frames.len() - 1
            }));
        }
        if !frames.is_empty() {
            let cost = Cost { calls: calls.round() as u64, bytes: bytes.round() as u64 };
            profile.stacks.push(Stack { cost, frames });
        }
    }
    profile
}
