//! Tells the runtime's frames from the program's, by symbol or, for an inlined function, by file.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Program,
    /// Runtime code that does other work, and may allocate for it.
    Support,
    /// The hooks whose work is to allocate.
    Allocator,
    Collector,
    /// Our own measuring.
    Probe,
}

/// The first match counts.
const SYMBOLS: &[(Layer, &[&str])] = &[
    (Layer::Probe, &["drtopt_probe", "_D12drtopt_probe", "_Unwind_Backtrace"]),
    (Layer::Collector, &["gc_", "drtopt_gc", "_D4core8internal2gc", "_D4core2gc", "_D4core8internal8spinlock"]),
    (Layer::Collector, &["_D4core6memory2GC", "_D2rt5tlsgc", "rt_finalize", "thread_scan", "thread_suspend"]),
    // Rust's library, which is in a D program for our collector.
    (Layer::Collector, &["_ZN4core", "_ZN3std", "_ZN5alloc"]),
    (Layer::Allocator, &["_d_alloc", "_d_new", "_d_arrayappend", "_D2rt8lifetime", "drtopt.alloc"]),
    (Layer::Allocator, &["_D4core8lifetime__T11_d_newitemT", "_D4core8lifetime__T12_d_newclassT"]),
    (Layer::Allocator, &["_D4core8internal5array9appending", "_D4core8internal5array12construction"]),
    (Layer::Allocator, &["_D4core8internal5array8capacity", "_D4core8internal5array13concatenation"]),
    (Layer::Allocator, &["_D4core8internal5array5utils"]),
    (Layer::Support, &["_D4core8internal", "_D6object__T", "_D2rt", "_d_", "_aa", "drtopt."]),
];

const FILES: &[(Layer, &[&str])] = &[
    (Layer::Collector, &["/core/internal/gc/", "/core/memory.d", "drtopt_gc.d"]),
    (Layer::Allocator, &["/rt/lifetime.d", "/core/internal/array/appending.d", "/core/internal/array/utils.d"]),
    (Layer::Allocator, &["/core/internal/array/construction.d", "/core/internal/array/capacity.d"]),
    (Layer::Allocator, &["/core/internal/array/concatenation.d"]),
    (Layer::Support, &["/core/internal/", "/object.d"]),
];

/// For a frame that is not the user's.
pub fn layer(symbol: &str, file: &str) -> Layer {
    let find = |table: &[(Layer, &[&str])], matches: &dyn Fn(&str) -> bool| {
        table.iter().find(|(_, patterns)| patterns.iter().any(|pattern| matches(pattern))).map(|(layer, _)| *layer)
    };
    let is_ours = symbol.contains("drtopt") && !symbol.starts_with("drtopt.");
    find(SYMBOLS, &|start| symbol.starts_with(start))
        .or(symbol.contains("drtopt_probe").then_some(Layer::Probe))
        .or(is_ours.then_some(Layer::Collector))
        .or_else(|| find(FILES, &|part| file.contains(part)))
        .unwrap_or(Layer::Program)
}
