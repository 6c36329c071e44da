//! Frees a large block after its last use.
//!
//! # Soundness
//! The block is confined, has no finaliser and reaches no call of the collector, so nobody else frees it. A variable
//! holds it from its allocation to its one free. A path that skips the free leaves it to the collector.

use crate::edit::Context;
use crate::edit::slots::POISON;
use crate::ir::{Marked, Marker, is_failure_path, only_if};
use crate::limits::stack::{MOST_FREES, SMALLEST_FREED};
use crate::runtime::Allocation;
use llvm::{Builder, Compare, Function, Module, Type, Value};

pub struct EarlyFree<'a> {
    pub allocation: Allocation<'a>,
    ends: Vec<Value>,
    /// The callees whose summaries this rests on.
    pub relies_on: Vec<Function>,
}

/// The types of the runtime's `free` and `base`.
fn signatures(module: Module) -> [Type; 2] {
    [module.void(), module.pointer()].map(|result| Type::function(result, &[module.pointer()], false))
}

impl<'a> EarlyFree<'a> {
    /// `ends` are the instructions before which the block has died.
    pub fn plan(context: &Context, allocation: Allocation<'a>, ends: &[Value]) -> Option<Self> {
        let (runtime, [free, base]) = (allocation.runtime, signatures(context.module));
        let ends: Vec<_> = ends.iter().copied().filter(|end| !is_failure_path(end.basic_block())).collect();
        let pays = allocation.largest_size(context.module) >= SMALLEST_FREED && (1..=MOST_FREES).contains(&ends.len());
        let is_possible = allocation.unproven_class.is_none()
            && runtime.free.as_ref().is_some_and(|name| context.runtime.can_declare(name, free))
            && runtime.base.as_ref().is_none_or(|name| context.runtime.can_declare(name, base));
        (pays && is_possible).then_some(EarlyFree { allocation, ends, relies_on: Vec::new() })
    }
}

/// The variables that hold the block to be freed, or null, and its size.
pub struct Record {
    block: Value,
    size: Value,
}

pub fn insert_frees(context: &Context, EarlyFree { allocation, ends, .. }: &EarlyFree) -> Record {
    let [free, base] = signatures(context.module);
    let free = context.declare(allocation.runtime.free.as_ref().expect("a runtime that can free"), free);
    let base = allocation.runtime.base.as_ref().map(|name| context.declare(name, base));
    let (pointer, word) = (context.module.pointer(), context.module.word());
    let entry = Builder::before(*allocation.call);
    let record = Record {
        block: entry.initialized_variable(pointer.zero(), "scratch"),
        size: entry.initialized_variable(word.zero(), "scratch.size"),
    };
    for &end in ends {
        only_if(
            end,
            |build| build.is_not_zero(build.load(pointer, record.block)),
            |build| {
                let block = build.load(pointer, record.block);
                if context.config.check {
                    build.volatile_memset(block, POISON, build.load(word, record.size));
                }
                build.call(free, &[base.map_or(block, |base| *build.call(base, &[block]))]).mark(Marker::Bookkeeping);
                build.store(build.null(), record.block);
            },
        );
    }
    record
}

impl Record {
    pub fn remember(&self, allocation: &Allocation, after_call: Value) {
        let build = Builder::before(after_call);
        let (block, size) = (Allocation::block_in(&build, *allocation.call), allocation.size(&build));
        build.store(
            build.select(build.compare(size, Compare::Less, build.word(SMALLEST_FREED)), build.null(), block),
            self.block,
        );
        build.store(size, self.size);
    }
}
