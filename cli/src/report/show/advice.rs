//! What the user can change, for each reason. Where nothing in the source would help, there is no advice.

use crate::report::model::{Copies, Frame, Verdict};

const REUSE: &str = "reuse one block or buffer, or make fewer and larger ones";
const HELD: &str = "another object keeps it; hold it there by value, or reuse that object's earlier block";
const APPENDER: &str = "`reserve` the final size, or keep one Appender and `clear` it between uses";

/// Every reason for which a site is kept.
const REASONS: &[(&str, Option<&str>)] = &[
    ("escapes", None),
    ("outlives-function", Some("return it by value, or let the caller pass in a buffer that it reuses")),
    ("finalizer", Some("declare it `scope`, or make it a struct on the stack, so that its destructor runs there")),
    ("com-object", None),
    ("unknown-type", Some("compile the type's module in the same build, through `drtopt dub` or one `drtopt ldc2`")),
    ("unknown-flags", Some("pass constant attributes to the allocation")),
    ("unknown-size", None),
    ("empty", None),
    ("too-large", Some("allocate it once and reuse it, or raise `frame-budget` in DRTOPT")),
    ("budget", Some("move part of this function into another, or raise `frame-budget` and `chain-budget` in DRTOPT")),
    ("recursive-budget", Some("make it outside the recursion and pass it down, or raise `recursive-budget` in DRTOPT")),
    ("cold", Some("if this is no failure path, move it out of the code that throws or is rarely reached")),
    ("unusual-control-flow", Some("move the allocation and its uses into a function of their own")),
    ("unscanned-frame", None),
    ("work-budget", Some("split the function")),
    // Remarks that an earlier release wrote may have this one.
    ("wide-vectors", None),
    ("keeps-alive", Some("move the allocation and its uses into a function of their own, which returns sooner")),
    ("finalizer-loop", Some("close or `destroy` the loop's objects yourself, and give their class no destructor")),
    ("failure-caught", Some("move it out of the `try` that catches an `OutOfMemoryError`")),
    ("left-to-link", Some("link through drtopt too, so that the plugin runs there")),
    ("code-growth", Some("split the function")),
    ("unknown-runtime", Some("use a version of LDC that drtopt knows, or a newer drtopt")),
    ("runtime-hook", None),
    ("hook-elsewhere", Some("build with `drtopt dub` or one `drtopt ldc2`, or add --linkonce-templates")),
    ("appender-growth", Some(APPENDER)),
    ("costly-copy", None),
    ("foreign-array", Some("`reserve` the final size, or gather the elements in a local array and append them once")),
    ("shared-array", Some("take no slice of the array, and no pointer into it, until the appends are done")),
    ("switched-off", Some("build with -O2 or -O3, and with nothing in DRTOPT that switches rewrites off")),
    ("table-not-read-only", Some("build the table once, in a `static immutable` variable")),
    ("table", Some("keep one table and `clear` it, or use an array if the keys are few or dense")),
    ("prebuilt", Some("call it less often, or call a form that writes into a buffer of yours")),
    ("moved", Some("it is made cheaply, but is kept in the end; reuse what it is stored in, or keep it less often")),
    ("array-growth", Some("`reserve` the final size, or reuse the array after `assumeSafeAppend`")),
    ("no-remark", None),
];

/// Every rewrite that promotes a site. Each may still take a block from the heap that does not fit on the stack.
const REWRITES: &[&str] = &[
    "fixed",
    "sized",
    "arena",
    "alternate",
    "returned",
    "rare-escape",
    "append-buffer",
    "appender-buffer",
    "early-free",
    "unused",
    "append-concat",
    "literal-table",
];

/// By the words of the last step of the path, or of its detail.
const ESCAPES: &[(&str, &str)] = &[
    (
        "not in this module",
        "that function may keep it; compile its source in the same build, or pass a buffer that you reuse",
    ),
    ("linker may replace", "that function is weak, so any other may take its place; drop `@weak`"),
    ("virtual or indirect", "make the method or its class `final`, or pass the function as an `alias` parameter"),
    ("in the global", "a global keeps it; store the value itself there, or reuse the block that is there already"),
    ("associative array", "the table keeps it; store the value itself, and make a key only once a lookup has failed"),
    ("appended to", "`reserve` the final size, or append to a buffer that you reuse"),
    ("resized", "make it at its final size, or reuse it"),
    ("Appender", APPENDER),
    ("stored in memory", HELD),
    ("as a number", "compare or hash a field in place of its address"),
    ("as plain data", "keep the pointer in a field of pointer type, not in a union, an integer or a `void[]`"),
    ("more pointers", "pass the block itself, not an object that leads to it"),
    ("_d_throw", "an exception lives on the heap; return an error value on this path, or throw one that is made once"),
    ("_d_", HELD),
];

/// By the start of the name of the function that the user calls.
const LIBRARY_CALLS: &[(&str, &str)] = &[
    ("std.format", "write into a buffer that you reuse, with `sformat` or `formattedWrite`"),
    ("std.conv", "convert with `toChars` or `sformat`, which need no new string"),
    ("std.array.Appender", APPENDER),
    ("std.array.appender", APPENDER),
    ("std.array.opOpAssign", APPENDER),
    ("std.array.put", APPENDER),
    ("std.array.reserve", APPENDER),
    ("std.array.this", APPENDER),
    ("std.array", "use a lazy range (`splitter`, `joiner`, `map`), or `copy` into an array that you reuse"),
];

pub fn known_names() -> impl Iterator<Item = &'static str> {
    REASONS.iter().map(|(name, _)| *name).chain(REWRITES.iter().copied())
}

fn for_escape(verdict: &Verdict) -> Option<&'static str> {
    let last = verdict.steps.last()?;
    let texts = [last.symbol.as_ref().filter(|name| name.starts_with("_d_")), last.detail.as_ref(), Some(&last.action)];
    let advise = |text: &String| ESCAPES.iter().find(|(words, _)| text.contains(words)).map(|(_, advice)| *advice);
    texts.into_iter().flatten().find_map(advise)
}

/// For an allocation that the user cannot edit.
fn for_library(callee: &Frame) -> &'static str {
    let known = LIBRARY_CALLS.iter().find(|(start, _)| callee.function.starts_with(start));
    known.map_or("the library allocates this; make the call less often, or reuse what it returns", |(_, advice)| advice)
}

pub fn advice(copies: &Copies) -> Option<&'static str> {
    let verdict = &copies.verdict;
    if let Some(callee) = copies.through.first() {
        Some(for_library(callee))
    } else if verdict.promoted {
        copies.cost.map(|_| "these blocks did not fit on the stack, or escaped; `reserve` or reuse a buffer for them")
    } else if verdict.reason == "escapes" {
        for_escape(verdict).or(Some(REUSE))
    } else {
        REASONS.iter().find(|(name, _)| *name == verdict.reason)?.1
    }
}
