//! Every transform, in the order in which they run.

use super::step::Step;
use crate::lower;
use crate::transform::allocations::{attributes, null_test, unused, zeroing};
use crate::transform::arrays::{append_loop, append_run, appender, buffer, callee_buffer, concat, slice_copy};
use crate::transform::classes::{casts, devirtualize};
use crate::transform::promote::{placement, rare_escape, specialize};
use crate::transform::strings::{characters, compare, copy, decode_loop, find, put, switch};
use crate::transform::tables::{hash_once, hashes, literals, local, lookups};
use crate::transform::{Rewrite, Transform, normalize};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// `drt-prepare`, before LLVM's inliner dissolves the hooks.
    Prepare,
    /// `dgc2stack` takes one group of functions at a time, callees first. These come before the group is analysed.
    Expose,
    /// These have graphs, and are repeated while they make calls direct.
    Resolve,
    /// These have the final graph of one function after another.
    Place,
    /// The end of `dgc2stack`, when every function has its summary.
    Specialize,
    /// `simplify-drtcalls`
    Simplify,
    /// `drt-lower`, after all other optimisation.
    Lower,
}

pub struct Row {
    pub phase: Phase,
    pub rewrites: &'static [Rewrite],
    /// For a transform that only prepares: the rewrites that need it.
    pub serves: &'static [Rewrite],
    pub start: fn() -> Box<dyn Step>,
}

const fn row<T: Transform>(phase: Phase) -> Row {
    Row { phase, rewrites: T::REWRITES, serves: &[], start: || Box::new(T::default()) }
}

impl Row {
    const fn serving(self, serves: &'static [Rewrite]) -> Row {
        Row { serves, ..self }
    }
}

const APPENDS: &[Rewrite] = &[buffer::APPEND_BUFFER, append_loop::APPEND_LOOP, append_run::APPEND_RUN];
const HOLDING_TABLES: &[Rewrite] =
    &[lookups::LOOKUP, literals::LITERAL_TABLE, hash_once::HASH_ONCE, local::LOCAL_TABLE];

pub const TABLE: &[Row] = {
    use Phase::*;
    &[
        row::<normalize::receivers::Receivers>(Prepare).serving(&[devirtualize::DEVIRTUALIZE]),
        row::<normalize::appenders::AppenderHooks>(Prepare).serving(&[placement::APPENDER_BUFFER]),
        row::<concat::AppendConcat>(Prepare),
        row::<normalize::appends::AppendValues>(Prepare).serving(APPENDS),
        row::<normalize::appends::LengthValues>(Prepare).serving(&[placement::SIZED, buffer::APPEND_BUFFER]),
        row::<characters::CharacterAppends>(Prepare).serving(APPENDS),
        row::<normalize::concat_operands::ConcatOperands>(Prepare).serving(&[buffer::APPEND_BUFFER]),
        row::<normalize::matrices::Matrices>(Prepare).serving(&[
            placement::RETURNED,
            placement::SIZED,
            placement::ARENA,
        ]),
        row::<normalize::casts::CastQueries>(Prepare).serving(&[casts::CAST]),
        row::<normalize::literals::ConstantLiterals>(Prepare).serving(&[literals::LITERAL_TABLE]),
        row::<normalize::keys::KeyValues>(Prepare).serving(&[rare_escape::RARE_ESCAPE]),
        row::<normalize::hold_tables::HoldTables>(Prepare).serving(HOLDING_TABLES),
        row::<hashes::Arithmetic>(Prepare),
        row::<attributes::Allocators>(Prepare),
        row::<attributes::PureLookups>(Prepare).serving(HOLDING_TABLES),
        row::<normalize::slow_paths::SlowPaths>(Prepare),
        row::<find::SliceSearches>(Prepare).serving(&[find::SHORT_FIND]),
        row::<put::PutAscii>(Prepare),
        row::<decode_loop::DecodeLoops>(Prepare),
        row::<switch::StringSwitches>(Prepare),
        row::<normalize::loop_bodies::JoinLoops>(Expose),
        row::<unused::Unused>(Expose),
        row::<normalize::expose::FirstResize>(Expose).serving(&[placement::SIZED]),
        row::<normalize::expose::BlockInfo>(Expose).serving(&[placement::FIXED]),
        row::<normalize::expose::ArrayOrigins>(Expose).serving(&[buffer::APPEND_BUFFER]),
        row::<local::LocalTables>(Expose),
        row::<buffer::AppendBuffer>(Expose),
        row::<devirtualize::CertainCalls>(Resolve),
        row::<devirtualize::GuardedCalls>(Resolve).serving(&[rare_escape::RARE_ESCAPE]),
        row::<rare_escape::RareEscape>(Place),
        row::<placement::Placement>(Place),
        row::<callee_buffer::CalleeBuffer>(Specialize),
        row::<specialize::Specialize>(Specialize),
        row::<literals::LiteralTables>(Simplify),
        row::<null_test::NullTest>(Simplify),
        row::<unused::Unused>(Simplify),
        row::<attributes::Allocators>(Simplify),
        row::<attributes::PureLookups>(Simplify).serving(HOLDING_TABLES),
        row::<zeroing::Zeroing>(Simplify),
        row::<lookups::Lookups>(Simplify),
        row::<hash_once::HashOnce>(Simplify),
        row::<hashes::Bytes>(Simplify),
        row::<slice_copy::SliceCopy>(Simplify),
        row::<appender::RoomTest>(Simplify),
        row::<append_loop::AppendLoop>(Simplify),
        row::<append_run::AppendRun>(Simplify),
        row::<casts::Casts>(Simplify),
        row::<compare::Comparisons>(Simplify),
        row::<find::ShortSearches>(Simplify),
        row::<copy::ShortCopies>(Simplify),
        row::<lower::allocation::InlineNew>(Lower),
        row::<lower::append::InlineAppend>(Lower),
        row::<lower::growth::InlineGrow>(Lower),
    ]
};

/// Copied out at compile time: code that reads `TABLE` links every transform and so LLVM, which unit tests lack.
const REWRITES_BY_ROW: [&[Rewrite]; TABLE.len()] = {
    let mut rewrites: [&[Rewrite]; TABLE.len()] = [&[]; TABLE.len()];
    let mut row = 0;
    while row < TABLE.len() {
        rewrites[row] = TABLE[row].rewrites;
        row += 1;
    }
    rewrites
};

/// Each once, in the order of the table.
pub fn rewrites() -> impl Iterator<Item = Rewrite> {
    let mut seen = rustc_hash::FxHashSet::default();
    REWRITES_BY_ROW.into_iter().flatten().copied().filter(move |rewrite| seen.insert(rewrite.name))
}
