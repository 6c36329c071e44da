//! The kinds of rewrite: what options switch off, what `limit` counts, and what remarks are named after.

use std::ffi::CStr;

pub const GC2STACK: &CStr = c"dgc2stack";
pub const SIMPLIFY: &CStr = c"simplify-drtcalls";

macro_rules! rewrites {
    ($($pass:ident { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
        pub enum Rewrite { $($($variant,)*)* }

        impl Rewrite {
            pub const ALL: &[Rewrite] = &[$($(Rewrite::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Rewrite::$variant => $name,)*)* }
            }

            pub fn pass(self) -> &'static CStr {
                match self { $($(Rewrite::$variant)|* => $pass,)* }
            }
        }
    };
}

rewrites! {
    GC2STACK {
        Fixed "fixed",
        Sized "sized",
        Arena "arena",
        Alternate "alternate",
        Returned "returned",
        RareEscape "rare-escape",
        AppendBuffer "append-buffer",
        AppendReserve "append-reserve",
        AppenderBuffer "appender-buffer",
        EarlyFree "early-free",
        Devirtualize "devirtualize",
        Specialize "specialize",
    }
    SIMPLIFY {
        Unused "unused",
        NullTest "null-test",
        Attributes "attributes",
        SliceCopy "slice-copy",
        AppendLoop "append-loop",
        AppendRun "append-run",
        AppendConcat "append-concat",
        Zeroing "zeroing",
        Lookup "lookup",
        LiteralTable "literal-table",
        Cast "cast",
        Appender "appender",
    }
}

impl Rewrite {
    pub fn grows_code(self) -> bool {
        use Rewrite::*;
        !matches!(self, Fixed | Devirtualize | Unused | NullTest | Attributes | Zeroing)
    }
}
