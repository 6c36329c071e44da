//! The last rewrites: a runtime call gets an inline path into drtopt's collector, and stays as the slow path.
//!
//! # Soundness
//!
//! Under any other collector, or with none linked, the cursors and the bounds are empty, and every path takes the call.
//! The collector's variables are reached only by inline assembly, which LLVM neither moves nor merges. That matters
//! twice: a fiber can change threads at any call, and a collection can stop a thread at any instruction.

pub mod allocation;
pub mod append;
pub mod growth;
mod heap;

use crate::edit::Context;
use crate::ir::is_in_loop;
use crate::limits::lowering::RARE;
use crate::runtime::d::collector;
use llvm::{Call, Place};

#[derive(Clone, Copy, PartialEq)]
enum Heat {
    Rare,
    Usual,
    InLoop,
}

fn heat(context: &Context, call: Call) -> Heat {
    let (block, function) = (call.basic_block(), call.basic_block().function());
    let frequency = |block| context.analyses.frequency(block);
    if call.has_attribute(Place::Whole, "cold")
        || function.has_attribute(Place::Whole, "cold")
        || frequency(block) * RARE < frequency(function.entry())
    {
        Heat::Rare
    } else if is_in_loop(context.analyses, *call) {
        Heat::InLoop
    } else {
        Heat::Usual
    }
}

/// Lets the module link without the collector. Each transform does so once, and the assembler skips a repeat.
fn define_weakly(context: &Context, is_done: &mut bool) {
    if !std::mem::replace(is_done, true) {
        context.module.append_assembly(&collector::weak_definitions());
    }
}
