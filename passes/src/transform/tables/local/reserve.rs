//! A counted loop that inserts a new key in each round gets the table's final buckets at once.
//!
//! # Soundness
//! Where a key lies depends on the rehashes that it has been through, so nothing may see the table's order. The keys
//! all differ and the loop never resets the table, so it would have grown to at least as many buckets.

use crate::edit::Context;
use crate::edit::counted_loop::CountedLoop;
use crate::ir::only_if;
use crate::limits::tables::RESERVED_KEY_BITS;
use crate::runtime::d::tables::{Access, Operation, header, resizer};
use llvm::{Builder, Call, Compare, Function, Opcode, TypeKind, Value};

pub struct Reservation {
    pub insertion: Call,
    resize: Function,
    counted: CountedLoop,
}

/// The key, or what its variable was just set to.
fn key_value(access: Access) -> Option<Value> {
    let mut earlier = std::iter::successors(access.call.previous(), |at| at.previous());
    match access.key_size {
        Some(_) => {
            earlier.find(|at| at.opcode() == Opcode::Store && at.operand(1) == access.key).map(|at| at.operand(0))
        }
        None => Some(access.key),
    }
}

fn is_too_small(build: &Builder, buckets: Value, keys: Value) -> Value {
    let (filled, of) = header::MOST_LOAD;
    build.compare(build.mul(buckets, build.word(filled)), Compare::Less, build.mul(keys, build.word(of)))
}

/// `word (word buckets, word keys)`: what too few buckets would grow to.
fn final_buckets(context: &Context) -> Function {
    let word = context.module.word();
    context.helper("drtopt.final_buckets", word, &[word, word], |build, parameters| {
        let (entry, again, done) = (build.basic_block(), build.new_basic_block(), build.new_basic_block());
        build.jump(again);
        build.move_to_end(again);
        let buckets = build.phi(word);
        let more = build.mul(buckets, build.word(header::GROWTH));
        buckets.add_incoming(parameters[0], entry);
        buckets.add_incoming(more, again);
        build.branch(is_too_small(build, more, parameters[1]), again, done);
        build.move_to_end(done);
        build.ret(Some(more));
    })
}

impl Reservation {
    /// `reset` is the one store that empties the table.
    pub fn find(context: &Context, insertion: Call, reset: Value) -> Option<Reservation> {
        let key = key_value(Access::of(context.runtime, insertion).filter(|_| !insertion.is_invoke())?)?;
        let (TypeKind::Integer(bits), resize) = (key.ty().kind(), resizer(insertion.callee()?)?) else { return None };
        let is_on_table =
            |call| Operation::of(context.runtime, call).is_some() && call.operand(0) == insertion.operand(0);
        let counted = CountedLoop::around(context, insertion, is_on_table)?;
        (!counted.inside.contains(&reset.basic_block())).then_some(())?;
        let never_repeats =
            bits >= context.analyses.constant_step(counted.around, key)?.trailing_zeros() + RESERVED_KEY_BITS;
        never_repeats.then_some(Reservation { insertion, resize, counted })
    }

    pub fn build_count(&self, context: &Context) -> Value {
        self.counted.build_total(context, 1, 1 << RESERVED_KEY_BITS)
    }

    /// Grows the table after the first insertion, which has made its header.
    pub fn apply(&self, context: &Context, table: impl Fn(&Builder) -> Value, keys: Value) {
        let buckets = |build: &Builder| build.load(context.module.word(), table(build));
        let lacks_room = |build: &Builder| is_too_small(build, buckets(build), keys);
        only_if(self.insertion.continuation(), lacks_room, |build| {
            build.call(self.resize, &[table(build), *build.call(final_buckets(context), &[buckets(build), keys])]);
        });
    }
}
