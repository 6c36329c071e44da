//! A `switch` on a string dispatches on its length, then on up to eight of its bytes at a time.
//!
//! # Soundness
//! Bytes are read only once the length is known to cover them. The search returns various negative numbers for no
//! match, so its result must go only to a `switch` that has no such case.

use crate::edit::{Cleanup, Context, replace_hook};
use crate::limits::strings::MOST_LABEL_BYTES;
use crate::runtime::d::text::switch_labels;
use crate::runtime::{Hook, slice_type};
use crate::transform::{Pass, Plan, Rewrite, Scope, Transform};
use llvm::{BasicBlock, Builder, Call, Compare, Function, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const STRING_SWITCH: Rewrite = Rewrite::new("string-switch", Pass::Simplify);

/// Its index, and its text.
type Label<'a> = (u64, &'a [u8]);

fn examine(context: &Context, call: Call) -> Option<Vec<Vec<u8>>> {
    let (module, search) = (context.module, call.callee()?);
    let labels = switch_labels(search.name())?;
    let is_index = |case: u64| case < labels.len() as u64;
    let only_dispatches =
        |user: Value| user.opcode() == Opcode::Switch && user.operands().filter_map(Value::as_integer).all(is_index);
    let is_plain = search.signature() == Type::function(module.integer(32), &[slice_type(module)], false)
        && call.fits(search)
        && call.users().all(only_dispatches);
    let is_small = labels.iter().map(Vec::len).sum::<usize>() <= MOST_LABEL_BYTES;
    (is_plain && is_small && context.runtime.version.is_checked() && module.is_little_endian()).then_some(labels)
}

/// Goes on with the labels whose `key` is `value`, or else to `none`. LLVM makes a `switch` of these tests.
fn dispatch<'a>(
    build: &Builder,
    (value, none): (Value, BasicBlock),
    labels: &[Label<'a>],
    key: impl Fn(&[u8]) -> u64,
    go_on: impl Fn(&[Label<'a>]),
) {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    labels.iter().for_each(|&label| groups.entry(key(label.1)).or_default().push(label));
    for (key, group) in groups {
        let (equal, other) = (build.new_basic_block(), build.new_basic_block());
        build.branch(build.compare(value, Compare::Equal, value.ty().constant(key)), equal, other);
        build.move_to_end(equal);
        go_on(&group);
        build.move_to_end(other);
    }
    build.jump(none);
}

/// For labels that have the text's length, and its first `known` bytes.
fn match_bytes(build: &Builder, text: Value, none: BasicBlock, labels: &[Label], known: usize) {
    let (index, length) = (labels[0].0, labels[0].1.len());
    if known == length {
        return build.ret(Some(build.module.integer(32).constant(index)));
    }
    // The last piece may overlap the one before.
    let width = 1 << length.min(8).ilog2();
    let start = known.min(length - width);
    let piece = build.load_unaligned(build.module.integer(8 * width as u32), build.field(text, start as u64));
    let key = |label: &[u8]| label[start..][..width].iter().rfold(0, |higher, &byte| higher << 8 | u64::from(byte));
    dispatch(build, (piece, none), labels, key, |group| match_bytes(build, text, none, group, start + width));
}

fn build_search(function: Function, labels: &[Vec<u8>]) {
    let (build, slice) = (Builder::for_body(function), function.parameters().next().expect("the text"));
    let (length, text, none) = (build.extract(slice, 0), build.extract(slice, 1), build.new_basic_block());
    let labels: Vec<_> = (0..).zip(labels.iter().map(Vec::as_slice)).collect();
    dispatch(&build, (length, none), &labels, |it| it.len() as u64, |group| match_bytes(&build, text, none, group, 0));
    build.move_to_end(none);
    build.ret(Some(build.module.integer(32).constant(u32::MAX.into())));
}

#[derive(Default)]
pub struct StringSwitches {
    /// Ours for each of the runtime's searches.
    searches: FxHashMap<Function, Function>,
}

impl Transform for StringSwitches {
    const REWRITES: &[Rewrite] = &[STRING_SWITCH];
    const HOOKS: Option<fn(Hook) -> bool> = None;
    type Change<'a> = (Call, Vec<Vec<u8>>);

    fn plan<'a>(&mut self, context: &Context<'a>, scope: &Scope) -> Plan<Self::Change<'a>> {
        let (calls, message) =
            (scope.function.calls().collect::<Vec<_>>(), "the switch dispatches on length and bytes");
        Plan::for_each(&calls, STRING_SWITCH, message, |call| Some((call, examine(context, call)?)))
    }

    fn apply<'a>(&mut self, context: &Context<'a>, _: Function, changes: Vec<Self::Change<'a>>) -> Cleanup {
        for (call, labels) in changes {
            let original = call.callee().expect("a direct call");
            let search = *self.searches.entry(original).or_insert_with(|| {
                context
                    .private_function("drtopt.switch", original.signature(), original, |it| build_search(it, &labels))
            });
            replace_hook(call, search, &[call.operand(0)]);
        }
        Cleanup::None
    }
}
