//! The steps that the inline paths share: taking a block from a cursor, and finding an array's used length.

use crate::ir::Detour;
use crate::runtime::d::collector::{
    self, ARRAY_MASK, BOUNDS, CURSOR_BYTES, CURSOR_END, CURSORS, END_PAGE, FIRST_PAGE, GRANULE, LARGEST_SMALL,
    LARGEST_WITH_BYTE, ORIGIN, PAGE_BITS, PLAIN_ARRAYS, RECIPROCAL_SHIFT, SIZE_MASK,
};
use llvm::{Builder, Compare, Module, Value};

const CLASS_TABLE: &str = "drtopt.size_classes";

/// For each number of granules less one: the offset of the size class's cursor, and the class's size.
fn class_table(module: Module) -> Value {
    module.variable(CLASS_TABLE).unwrap_or_else(|| {
        let short = module.integer(16);
        let classes =
            (1..=LARGEST_SMALL / GRANULE).filter_map(|granules| collector::numbered_class(granules * GRANULE));
        let rows = classes.flat_map(|(class, size)| [class * CURSOR_BYTES, size].map(|it| short.constant(it)));
        module.add_constant(CLASS_TABLE, short.constant_array(&rows.collect::<Vec<_>>()))
    })
}

/// The offset of the cursor from that of size class 0, and the size of the block.
fn class_for(build: &Builder, last_byte: Value) -> (Value, Value) {
    if let Some((class, size)) = last_byte.as_integer().and_then(|last| collector::numbered_class(last + 1)) {
        return (build.word(class * CURSOR_BYTES), build.word(size));
    }
    let granule = build.shift_right(last_byte, build.word(GRANULE.ilog2().into()));
    let row = build.offset(class_table(build.module), build.mul(granule, build.word(4)));
    let column = |at| build.resize(build.load(build.module.integer(16), build.field(row, at)), build.module.word());
    (column(0), column(2))
}

/// Goes on only if `number` is from 1 to `most`.
pub fn require_up_to(build: &Detour, number: Value, most: u64) {
    build.require(is_within(build, number, build.word(most)));
}

/// A small block for `bytes` of contents, and its size. An array has its used length. Goes on only if the run has one.
pub fn take_block(build: &Detour, first_cursor: Value, bytes: Value, is_array: bool) -> (Value, Value) {
    let (pointer, word) = (build.module.pointer(), build.module.word());
    let is_long = is_array.then(|| build.compare(build.word(LARGEST_WITH_BYTE), Compare::AtMost, bytes));
    let last_byte =
        is_long.map_or_else(|| build.sub(bytes, build.word(1)), |it| build.add(bytes, build.resize(it, word)));
    let (class, size) = class_for(build, last_byte);
    let cursors = build.assembly(pointer, &format!("movq %fs:{CURSORS}@TPOFF, $0"), "=r", &[]);
    let cursor = build.offset(cursors, build.add(class, first_cursor));
    let block = build.load(pointer, cursor);
    build.require(build.compare(block, Compare::NotEqual, build.load(pointer, build.field(cursor, CURSOR_END))));
    // LLVM does not see the sum, so it cannot keep that in place of `block`. No store to the block moves above this.
    let advance =
        if size.is_constant() { "leaq ${3:c}($2), $0\nmovq $0, ($1)" } else { "leaq ($2,$3), $0\nmovq $0, ($1)" };
    let constraints = if size.is_constant() { "=&r,r,r,i,~{memory}" } else { "=&r,r,r,r,~{memory}" };
    build.assembly(pointer, advance, constraints, &[cursor, block, size]);
    if let Some(is_long) = is_long {
        // One store serves both widths. For a length of one byte it also clears the byte before, which is not yet filled.
        let length = build.select(is_long, bytes, build.shift_left(bytes, build.word(8)));
        build
            .store(build.resize(length, build.module.integer(16)), build.offset(block, build.sub(size, build.word(2))));
    }
    (block, size)
}

/// The table's word for the page of `pointer`, and the size of its blocks, or 0. Goes on only if that is in the heap.
pub fn page_entry(build: &Detour, pointer: Value) -> (Value, Value) {
    let word = build.module.word();
    // The end is written last when the collector starts, so it is read first.
    let [end, first, origin] = [END_PAGE, FIRST_PAGE, ORIGIN]
        .map(|field| build.assembly(word, &format!("movq {BOUNDS}+{field}(%rip), $0"), "=r", &[]));
    let page = build.shift_right(build.sub(build.address_of(pointer), origin), build.word(PAGE_BITS));
    build.require(build.compare(page, Compare::Less, end));
    build.require(build.compare(first, Compare::AtMost, page));
    let entry = build.load(word, build.pointer_to(build.add(origin, build.mul(page, build.word(8)))));
    (entry, build.and(entry, build.word(SIZE_MASK)))
}

/// Whether `length` is from 1 to `most`. An empty slice may point just past its block, into one that is free.
pub fn is_within(build: &Builder, length: Value, most: Value) -> Value {
    build.compare(build.sub(length, build.word(1)), Compare::Less, most)
}

/// Answers whether the array that ends `old` bytes from the start of `slice` now ends `new` bytes from it, as it does
/// if those fit. Unless it is small, and `is_usual` holds, this goes on with no answer.
pub fn move_end(build: &Detour, slice: Value, [old, new]: [Value; 2], is_usual: [Value; 2]) {
    let start = build.extract(slice, 1);
    let ((entry, size), other) = (page_entry(build, start), build.new_basic_block());
    let is_plain = build.compare(build.and(entry, build.word(ARRAY_MASK)), Compare::Equal, build.word(PLAIN_ARRAYS));
    let has_byte = build.compare(size, Compare::AtMost, build.word(LARGEST_WITH_BYTE));
    for condition in [is_plain, has_byte].into_iter().chain(is_usual) {
        let next = build.new_basic_block();
        build.branch_likely(condition, next, other);
        build.move_to_end(next);
    }
    let shift = build.word(RECIPROCAL_SHIFT);
    let in_page = build.and(build.address_of(start), build.word((1 << PAGE_BITS) - 1));
    let index = build.shift_right(build.mul(in_page, build.shift_right(entry, shift)), shift);
    let offset = build.sub(in_page, build.mul(index, size));
    let room = build.sub(build.sub(size, offset), build.word(1));
    let (used_at, byte) = (build.offset(start, room), build.module.integer(8));
    let used = build.resize(build.load(byte, used_at), size.ty());
    let is_at_end = build.compare(used, Compare::Equal, build.add(offset, old));
    build.when(build.and(is_at_end, build.compare(new, Compare::AtMost, room)), || {
        build.store(build.resize(build.add(offset, new), byte), used_at);
        build.answer(Some(build.truth(true)));
    });
    build.answer(Some(build.truth(false)));
    build.move_to_end(other);
}
