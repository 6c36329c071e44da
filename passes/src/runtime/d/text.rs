//! druntime's functions for text: comparing and searching it, the search behind a `switch`, and the decoding of UTF-8.

use super::names::is_in;
use crate::ir::is_pristine;
use crate::runtime::{Runtime, slice_type};
use llvm::{Analyses, Call, Function, Module, Type};

/// `dchar (text, ref index)`: reads one character and moves past it, or throws.
pub const DECODE_CHARACTER: &str = "_D4core8internal3utf6decodeFNaNfMxAaKmZw";

pub fn decode_character_signature(module: Module) -> Type {
    Type::function(module.integer(32), &[slice_type(module), module.pointer()], false)
}

/// The same for UTF-16.
pub const DECODE_WIDE_CHARACTER: &str = "_D4core8internal3utf6decodeFNaNfMxAuKmZw";
/// `slice (four bytes of room, character)`
pub const ENCODE_CHARACTER: &str = "_D4core8internal3utf6toUTF8FNaNbNiNfNkMAawZQe";

pub fn encode_character_signature(module: Module) -> Type {
    Type::function(slice_type(module), &[slice_type(module), module.integer(32)], false)
}

/// A `foreach` over a string whose variable is another type of character.
#[derive(Clone, Copy)]
pub struct Transcoding {
    /// The bytes of the string's units, and of the variable.
    pub from: u64,
    pub to: u64,
    pub is_reversed: bool,
    pub has_index: bool,
}

impl Transcoding {
    /// From the name of its hook: `_aApplycd1`, `_aApplyRwc2` and so on.
    pub fn of(hook: &str) -> Option<Transcoding> {
        let rest = hook.strip_prefix("_aApply")?;
        let size = |letter| b"cwd".iter().position(|&it| it == letter).map(|log| 1 << log);
        let [from, to, count @ (b'1' | b'2')] = *rest.strip_prefix('R').unwrap_or(rest).as_bytes() else { return None };
        Some(Transcoding {
            from: size(from)?,
            to: size(to)?,
            is_reversed: rest.starts_with('R'),
            has_index: count == b'2',
        })
    }
}

/// Whether it is the C function behind `==` and `<` on strings: `int (left, right, bytes)`.
pub fn compares_bytes(analyses: &Analyses, function: Function) -> bool {
    matches!(function.name(), "memcmp" | "bcmp") && function.is_declaration() && analyses.is_c_library(function)
}

/// Whether it is a call of `memchr`: `ptr (bytes, wanted, length)`.
pub fn is_byte_search(analyses: &Analyses, call: Call) -> bool {
    let is_memchr = |it: Function| it.name() == "memchr" && it.is_declaration() && analyses.is_c_library(it);
    call.callee().is_some_and(|callee| is_memchr(callee) && call.fits(callee))
}

/// Whether it is a part of `find`, `indexOf` or the like, into which nothing of the program has been inlined.
pub fn searches_slices(runtime: &Runtime, function: Function) -> bool {
    is_in(function.name(), &["3std9algorithm9searching", "3std6string"])
        && runtime.version.has_checked_phobos()
        && is_pristine(function)
}

/// What follows the type of a string of `char`, or a back reference to one.
fn after_string_type(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['x', 'y']);
    match text.strip_prefix('Q') {
        Some(reference) => reference
            .trim_start_matches(|c: char| c.is_ascii_uppercase())
            .strip_prefix(|c: char| c.is_ascii_lowercase()),
        None => text.strip_prefix('A')?.trim_start_matches(['x', 'y']).strip_prefix('a'),
    }
}

/// The labels of a `switch` on UTF-8, from the name of its search. That returns the index of one, or a negative number.
pub fn switch_labels(name: &str) -> Option<Vec<Vec<u8>>> {
    let element = name.strip_prefix("_D4core8internal7switch___T8__switchT")?;
    let (mut rest, mut labels) = (element.trim_start_matches(['x', 'y']).strip_prefix('a')?, Vec::new());
    while let Some(value) = rest.strip_prefix('V') {
        let (length, digits) = after_string_type(value)?.strip_prefix('a')?.split_once('_')?;
        let (digits, after) = digits.split_at_checked(length.parse::<usize>().ok()?.checked_mul(2)?)?;
        let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        labels.push((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?);
        rest = after;
    }
    rest.starts_with('Z').then_some(labels)
}

#[cfg(test)]
mod tests {
    use super::switch_labels;

    #[test]
    fn reads_only_labels_of_utf8() {
        let labels = |arguments: &str| switch_labels(&format!("_D4core8internal7switch___T8__switchT{arguments}"));
        assert_eq!(labels("yaVxAyaa0_VxQia2_6966VxQBga1_ffZQCj"), Some(vec![vec![], b"if".to_vec(), vec![0xFF]]));
        for other in ["yuVxAyuw2_6966Z", "yaVxAyaa2_69", "yaVxAyanZ", "yaVxAyaa1_69Vi1Z"] {
            assert_eq!(labels(other), None, "{other}");
        }
    }
}
