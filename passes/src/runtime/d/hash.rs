//! How druntime hashes a table's key: 32-bit MurmurHash3 for the bytes of a slice, then a mixing step for any key.

use crate::runtime::{Runtime, slice_type};
use llvm::{Call, Type};

/// For each four bytes: they are multiplied, rotated and multiplied, and then the hash is rotated, multiplied and added to.
pub const SCRAMBLE: (u64, u64, u64) = (0xcc9e_2d51, 15, 0x1b87_3593);
pub const ABSORB: (u64, u64, u64) = (13, 5, 0xe654_6b64);
/// Rounds of `h ^= h >> shift; h *= factor`.
pub const AVALANCHE: &[(u64, u64)] = &[(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)];
pub const MIX: &[(u64, u64)] = &[(13, 0x5bd1_e995), (15, 1)];

/// The prebuilt functions that a table's templates call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HashStep {
    /// `hash (bytes, seed)`
    Bytes,
    /// `hash (hash)`
    Mix,
    /// `size (size, alignment)`, which rounds up.
    Align,
}

impl HashStep {
    pub fn of(runtime: &Runtime, call: Call) -> Option<HashStep> {
        let (module, callee) = (runtime.module, call.callee()?);
        let word = module.word();
        let (step, parameters) = match callee.name().strip_prefix("_D4core8internal")? {
            "4hash17_bytesHashAlignedFNaNbNiNeMAxhmZm" | "4hash19_bytesHashUnalignedFNaNbNiNeMAxhmZm" => {
                (HashStep::Bytes, vec![slice_type(module), word])
            }
            "5newaa3mixFNaNbNiNfmZm" => (HashStep::Mix, vec![word]),
            "5newaa6talignFNaNbNiNfmmZm" => (HashStep::Align, vec![word; 2]),
            _ => return None,
        };
        let is_known = runtime.version.has_array_calls() && module.pointer_bytes() == 8 && module.is_little_endian();
        (is_known && callee.signature() == Type::function(word, &parameters, false)).then_some(step)
    }
}
