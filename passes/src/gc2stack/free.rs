//! Frees a large block after its last use.
//!
//! # Soundness
//! The block is confined, has no finaliser and reaches no call of the collector, so nobody else frees it. A variable
//! holds it from its allocation to its one free. A path that skips the free leaves it to the collector.

use super::plan::{Placement, SMALLEST_FREED, Source};
use super::slots::POISON;
use crate::context::Context;
use crate::ir::{is_failure_path, only_if};
use crate::runtime::{Allocation, settle};
use llvm::{Builder, Compare, Function, Type, Value};

/// The runtime's `free`, and its `base` if it needs one.
fn calls(context: &Context, allocation: &Allocation) -> Option<(Function, Option<Function>)> {
    let (pointer, runtime) = (context.module.pointer(), allocation.runtime);
    let free = context.runtime.declare(runtime.free.as_ref()?, context.module.void(), &[pointer])?;
    match &runtime.base {
        Some(base) => Some((free, Some(context.runtime.declare(base, pointer, &[pointer])?))),
        None => Some((free, None)),
    }
}

/// Declares nothing: a plan leaves the module as it is.
pub fn is_possible(context: &Context, allocation: &Allocation) -> bool {
    let (module, runtime) = (context.module, allocation.runtime);
    let is_usable = |name: &String, result| {
        module.variable(name).is_none()
            && module
                .function(name)
                .is_none_or(|it| it.signature() == Type::function(result, &[module.pointer()], false))
    };
    runtime.free.as_ref().is_some_and(|free| is_usable(free, module.void()))
        && runtime.base.as_ref().is_none_or(|base| is_usable(base, module.pointer()))
}

/// The variables that hold the block to be freed, or null, and its size.
pub struct Record {
    block: Value,
    size: Value,
}

pub fn insert_frees(context: &Context, placement: &Placement) -> Option<Record> {
    let Source::Allocator(allocation) = placement.source else { return None };
    let (free, base) = placement.frees.then(|| calls(context, &allocation))??;
    let (pointer, word) = (context.module.pointer(), context.module.word());
    let entry = Builder::before(*allocation.call);
    let record = Record {
        block: entry.initialized_variable(pointer.zero(), "scratch"),
        size: entry.initialized_variable(word.zero(), "scratch.size"),
    };
    for &end in placement.ends.iter().filter(|end| !is_failure_path(end.block())) {
        only_if(
            end,
            |build| build.is_not_zero(build.load(pointer, record.block)),
            |build| {
                let block = build.load(pointer, record.block);
                if context.options.check {
                    build.volatile_memset(block, POISON, build.load(word, record.size));
                }
                settle(build.call(free, &[base.map_or(block, |base| *build.call(base, &[block]))]));
                build.store(build.null(), record.block);
            },
        );
    }
    Some(record)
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
