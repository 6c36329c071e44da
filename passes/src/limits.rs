//! Every tuning limit, with its reason. None is needed for soundness: past one, a rewrite is left out or the analysis
//! gives a coarser answer. Sizes are in bytes, and those of code in instructions.

/// The defaults of the options of the same names.
pub mod budget {
    /// Holds two of the largest buffers.
    pub const FRAME: u64 = 1024;
    /// A tenth of what a default fiber's 16 KB leave to a recursion once the collector has its share.
    pub const CHAIN: u64 = 1280;
    /// Any byte in a frame of 32 bytes would cost more than a tenth of the depth.
    pub const RECURSIVE: u64 = 0;
    /// About a tenth of a second of the solver.
    pub const WORK: u64 = 4_000_000;
    /// A frame larger than this would overflow any stack.
    pub const LARGEST: u64 = 1 << 30;
}

/// These keep compile time linear in the size of a function.
pub mod growth {
    /// The optimised loops that are inlined into their function: how large, and how many.
    pub const LARGEST_JOINED_LOOP: usize = 200;
    pub const MOST_JOINED_LOOPS: usize = 4;
    /// The rewrites of one kind that may add code to one function. The sites that run most often get them.
    pub const MOST_PER_FUNCTION: usize = 48;
    /// The appends to one array that gets a buffer, or in one loop that caches capacity. Each adds variables' phis.
    pub const MOST_APPENDS: usize = 32;
    /// One direct call may show the target of the next.
    pub const DEVIRTUALIZING_ROUNDS: usize = 3;
    /// Each of these rounds analyses the function again.
    pub const PLANNING_ROUNDS: usize = 8;
}

pub mod ir {
    /// Steps from a value to what it was computed from. It also ends the cycles that unreachable code may have.
    pub const LONGEST_DEFINITION: usize = 32;
    /// Basic blocks between a call and the `throw` that it prepares.
    pub const LONGEST_FAILURE: usize = 8;
    /// Integer arguments and results that travel in registers on x86-64. More would take the caller's stack.
    pub const REGISTER_ARGUMENTS: u64 = 6;
    pub const REGISTER_RESULTS: u64 = 3;
}

pub mod runtime {
    /// Nesting in a mangled name or a `TypeInfo`. It also ends cycles of back references.
    pub const DEEPEST_TYPE: u32 = 32;
    /// Bases of a class. It also ends cycles in a malformed `ClassInfo`.
    pub const LONGEST_LINEAGE: usize = 256;
    pub const DEEPEST_INTERFACE: u32 = 16;
    /// Phis and calls between an insertion's result and the address of its entry.
    pub const DEEPEST_RESULT: u32 = 4;
    /// A larger request might fail, and the program might be waiting for that.
    pub const SURELY_AVAILABLE: u64 = 1 << 30;
}

pub mod escape {
    /// A unittest can be huge and runs once, so it gets only one part in this many of the work budget.
    pub const SELDOM_SHARE: u64 = 64;
    /// An aggregate with more scalars is not followed: what is put into it escapes.
    pub const MOST_LEAVES: u32 = 16;
    /// A longer `memcpy` is not followed word by word.
    pub const LONGEST_SPLIT_COPY: u64 = 128;
    /// What lies more loads than this behind a parameter escapes.
    pub const DEEPEST_LOAD: u32 = 3;
    /// Further fields of a node that the caller can reach are not followed.
    pub const MOST_SHARED_FIELDS: usize = 24;
    pub const MOST_SHARED_NODES: usize = 512;
    /// Indirect calls inside the targets of indirect calls.
    pub const DEEPEST_INDIRECTION: u32 = 3;
    /// Operators between an address and the comparison that is its only use.
    pub const LONGEST_ADDRESS_TEST: u32 = 3;
    /// A longer summary is made shallower, since every call applies it.
    pub const LONGEST_SUMMARY: usize = 96;
    /// More fields than this are summarised as one.
    pub const MOST_SUMMARY_FIELDS: usize = 16;
    /// A recursive function's arguments get a stride from this try on, any offset from the next, and no summary at the last.
    pub const STRIDE_FROM_TRY: u32 = 3;
    pub const ANY_OFFSET_FROM_TRY: u32 = 9;
    pub const MOST_TRIES: u32 = 14;
    /// A virtual call with more targets is left open.
    pub const MOST_CLOSED_TARGETS: usize = 64;
    /// A longer path in a remark loses its middle.
    pub const LONGEST_TRAIL: usize = 12;
    /// Bounds the recursion of liveness through holders of holders.
    pub const MOST_PENDING_HOLDERS: usize = 64;
    /// A call that leads to more functions is taken to have every effect.
    pub const MOST_SURVEYED_FUNCTIONS: usize = 48;
    /// The SSA values that point into a block which can move, and the attempts to find them.
    pub const MOST_ALIASES: usize = 2000;
    pub const MOST_ALIAS_ROUNDS: usize = 16;
}

pub mod stack {
    /// A frame that may recurse grows by at most one part in this many.
    pub const RECURSIVE_SHARE: u64 = 10;
    /// A site that runs less than once in so many calls is not worth a buffer.
    pub const COLD_RATIO: f64 = 4096.0;
    /// The largest buffer for a block whose size is not known, and that for one of bytes or from a callee.
    pub const BUFFER: u64 = 512;
    pub const SMALL_BUFFER: u64 = 256;
    /// An `Appender` takes several buffers in turn, each aligned for its size.
    pub const APPENDER_ARENA: u64 = 640;
    pub const SMALLEST_BUFFER: u64 = 32;
    /// Elements under this size are text or bytes, which mostly come in short runs.
    pub const SMALL_ELEMENT: u64 = 4;
    /// A buffer can shrink, so it competes for the budget as a block of this size.
    pub const BUFFER_WEIGHT: u64 = 128;
    /// A buffer gets this much, if there is room, however many others are waiting.
    pub const FAIR_SHARE: u64 = 64;
    /// What is left of a budget is divided among at most so many sites.
    pub const MOST_RIVALS: u64 = 4;
    /// Bounds the work of looking for a slot to share.
    pub const MOST_SHARERS: usize = 256;
    /// An arena that serves a loop of calls has room for so many of them.
    pub const CALLS_PER_ARENA: u64 = 4;
    /// A larger block, or a longer copy of one, is not trusted to become registers.
    pub const LARGEST_IN_REGISTERS: u64 = 1024;
    pub const LONGEST_REGISTER_COPY: u64 = 128;
    /// With no call in its life, a block of this size fits the registers that a function need not save.
    pub const LARGEST_UNSPILLED: u64 = 48;
    /// Uses that keep the fields of a block in registers alive. With more, the block stays in memory.
    pub const MOST_KEEP_ALIVES: usize = 48;
    /// Keeps a size that is taken from an arena from wrapping.
    pub const LARGEST_FROM_ARENA: u64 = 1 << 30;
    /// `gc_free` takes a lock, which only pays for blocks of a page or more.
    pub const SMALLEST_FREED: u64 = 4096;
    /// Each place where a block's life ends gets a test and a call.
    pub const MOST_FREES: usize = 4;
    /// What remembering the block adds to a frame.
    pub const FREE_BYTES: u64 = 16;
}

pub mod rare {
    /// Each place where the block may move gets an allocation and a copy.
    pub const MOST_EXITS: usize = 4;
    /// A move costs a copy, which is little beside the allocation that the other paths save.
    pub const MOST_LIKELY: f64 = 0.65;
    /// A test of the result for null makes all that follows look this much less likely.
    pub const NULL_TEST_SHARE: f64 = 0.6;
    /// The share of insertions that are taken to have a new key.
    pub const NEW_KEYS: f64 = 0.25;
    /// Calls between the site and the place where its block moves.
    pub const DEEPEST_CALLEE: u32 = 3;
}

/// How much code is copied, or inlined, for one call.
pub mod copies {
    /// The names for one function's copies that modules spread over. Each is a byte longer than the one before.
    pub const NAMES_FOR_MODULES: u64 = 127;
    pub const FOR_RETURNED: usize = 1200;
    pub const FOR_RARE_ESCAPE: usize = 400;
    pub const FOR_DELEGATE: usize = 150;
    pub const LARGEST_DELEGATE: usize = 60;
    /// The copies of one function. Each is optimised and compiled in full.
    pub const MOST_FOR_DELEGATES: usize = 12;
    /// The targets that one virtual call is tested for.
    pub const MOST_GUARDS: usize = 4;
    /// LLVM inlines no function of this size for speed, so it loses nothing by `noinline`.
    pub const TOO_LARGE_TO_INLINE: usize = 400;
}

pub mod arrays {
    /// The stack buffer of a local array: its usual size, and the elements that it should and must hold.
    pub const BUFFER: u64 = 256;
    pub const WANTED_ELEMENTS: u64 = 8;
    pub const FEWEST_ELEMENTS: u64 = 2;
    /// The calls between a local array and an append to it, and the instructions between that and the store of its result.
    pub const DEEPEST_APPENDER: u32 = 3;
    pub const LONGEST_WAY_TO_STORE: usize = 32;
    /// Each place where the array may move gets an allocation and a copy.
    pub const MOST_EXITS: usize = 8;
    /// More than this is not reserved ahead, nor for appends of more elements.
    pub const LARGEST_RESERVATION: u64 = 1 << 28;
    pub const LARGEST_RESERVED_STEP: u64 = 1024;
    /// Appends in a row that go to the collector before capacity is cached, which costs three calls.
    pub const STREAK: u64 = 24;
    /// More arrays in one loop share caches.
    pub const MOST_CACHES: usize = 4;
    /// What one cache adds to a frame.
    pub const CACHE_BYTES: u64 = 32;
    /// The places where cached capacity is given back: how many, and how often they run for each append.
    pub const MOST_BARRIERS: usize = 24;
    pub const BARRIER_SHARE: f64 = 0.26;
    /// The sizes of all appends in a run are live from its start.
    pub const LONGEST_RUN: usize = 16;
    /// Concatenations that merge into one, and the instructions between two of them.
    pub const LONGEST_CHAIN: usize = 8;
    pub const LONGEST_CHAIN_GAP: usize = 64;
    /// Each dimension of `new T[][](a, b)` gets a function.
    pub const MOST_DIMENSIONS: u64 = 4;
    /// The part of `Appender.ensureAddable` that is inlined.
    pub const LARGEST_ROOM_TEST: usize = 20;
    /// Where more loops of one function use an `Appender`, each has too small a share of the time to be worth the code.
    pub const MOST_APPENDER_LOOPS: usize = 4;
    /// A function with more slice copies outside its loops shares their checks, which keeps its code small.
    pub const MOST_INLINE_COPIES: usize = 2;
    /// Where a function has more copies that could be short, each has too small a share of the time to be worth the code.
    pub const MOST_SHORT_COPIES: usize = 6;
    /// The writes that are tried as the one that overwrites a new array.
    pub const MOST_FILLS: usize = 4;
}

pub mod tables {
    /// How far back an earlier lookup is looked for.
    pub const LONGEST_SEARCH: usize = 600;
    /// Each access with one key is compared with each other.
    pub const MOST_ACCESSES: usize = 64;
    /// What a remembered answer adds to a frame.
    pub const ANSWER_BYTES: u64 = 16;
    /// So many lookups that share a hash in a loop are inlined, at about 50 instructions each.
    pub const MOST_INLINE_LOOKUPS: usize = 4;
    /// A longer constant is hashed when the program runs.
    pub const LONGEST_CONSTANT_KEY: u64 = 1024;
    /// Buckets are reserved for loops of up to two to the power of this many keys, which take 128 MiB.
    pub const RESERVED_KEY_BITS: u32 = 22;
    /// A slot with room for fewer saves too little to be worth its stack.
    pub const FEWEST_LOCAL_ENTRIES: u64 = 4;
}

pub mod strings {
    /// The labels of one `switch`, together. They become code, and each eight bytes of one a level of recursion.
    pub const MOST_LABEL_BYTES: usize = 4096;
    /// The unoptimised body of a decoding loop that is inlined for sure. LLVM decides on a larger one.
    pub const LARGEST_LOOP_BODY: usize = 120;
    /// A function up to this size is mostly what a loop calls, so its comparisons count as being in one.
    pub const LARGEST_COMPARER: usize = 60;
}

pub mod lowering {
    /// A call that runs less than once in this many runs of its function is left as it is.
    pub const RARE: f64 = 32.0;
    /// A function with more allocations outside its loops calls shared stubs, which keeps its code small.
    pub const MOST_INLINE: usize = 2;
}
