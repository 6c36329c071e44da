//! What became of each site, and the one remark that says so.

use crate::context::Context;
use crate::escape::{Action, Hop, Trail};
use crate::rewrite::{GC2STACK, Rewrite};
use crate::runtime::outside::World;
use crate::runtime::{Hook, Obstacle, Primitive, Template, is_runtime_code, source_location};
use llvm::{Call, Function, Location, Remark};

#[derive(Clone)]
pub enum Reason {
    Obstacle(Obstacle),
    Escapes(Trail),
    /// Only the caller can reach it afterwards.
    Outlives(Trail),
    /// A later round of its loop may use it. The site is left to `rare`, and is kept only if that has no room.
    OutlivesRound,
    Empty,
    TooLarge {
        bytes: u64,
    },
    Budget {
        recursive: bool,
    },
    Cold,
    OddFunction,
    UnscannedFrame,
    WideVectors,
    WorkBudget,
    SwitchedOff(Rewrite),
    /// The hook does more than make a block and return it, or we cannot see that it does not.
    OpaqueHook,
    HookElsewhere,
    AppenderBuffer,
    CostlyCopy,
    NotOwnArray,
    SharedArray,
}

#[derive(Clone)]
pub enum Verdict {
    Promoted { how: Rewrite, bytes: u64, also_freed: bool },
    Kept(Reason),
}

/// A site, in terms that outlive its call.
#[derive(Clone, Copy)]
pub struct Site {
    function: Function,
    location: Option<Location>,
}

type Parts = Vec<(&'static str, String, Option<Location>)>;

impl Site {
    pub fn of(call: Call) -> Site {
        Site { function: call.block().function(), location: source_location(*call) }
    }

    pub fn report(self, context: &Context, verdict: &Verdict) {
        if context.module.wants_remarks(GC2STACK) && !is_runtime_code(self.function.name()) {
            let (name, parts) = verdict.describe(context);
            let (passed, Site { function, location }) = (matches!(verdict, Verdict::Promoted { .. }), self);
            Remark { pass: GC2STACK, passed, name, function, location, parts }.emit();
        }
    }
}

impl Verdict {
    /// The remark's name and its message.
    pub fn describe(&self, context: &Context) -> (&'static str, Parts) {
        match *self {
            Verdict::Promoted { how, bytes, also_freed } => {
                let freed = if also_freed { "; a large one is freed after its last use" } else { "" };
                (how.name(), vec![("String", format!("{}{freed}", promotion_text(how, bytes)), None)])
            }
            Verdict::Kept(ref reason) => {
                let (name, text) = reason.describe();
                let mut parts = vec![("String", format!("kept on the heap: {text}"), None)];
                if let Reason::Escapes(trail) | Reason::Outlives(trail) = reason {
                    for (hop, number) in trail.iter().zip(0..) {
                        parts.push(("String", if number == 0 { ": " } else { ", then " }.into(), None));
                        describe_hop(context, hop, &mut parts);
                    }
                }
                (name, parts)
            }
        }
    }
}

fn promotion_text(how: Rewrite, bytes: u64) -> String {
    match how {
        Rewrite::Sized => format!("promoted to the stack when it fits in {bytes} bytes"),
        Rewrite::Arena => format!("promoted to the stack while its blocks together fit in {bytes} bytes"),
        Rewrite::Alternate => format!("promoted to two stack slots of {bytes} bytes, used in turn"),
        Rewrite::Returned => {
            format!("promoted: what the callee makes goes in {bytes} bytes of this frame when it fits")
        }
        Rewrite::RareEscape => {
            format!("promoted to {bytes} bytes of stack, and moved to the heap only where it escapes")
        }
        Rewrite::AppendBuffer => format!("promoted: grows in {bytes} bytes of stack until it is full or escapes"),
        Rewrite::AppenderBuffer => {
            format!("promoted: the Appender's buffer grows in {bytes} bytes of stack until they are full")
        }
        Rewrite::EarlyFree => "too large for the stack, but freed after its last use".into(),
        _ => format!("promoted to the stack ({bytes} bytes)"),
    }
}

impl Reason {
    fn describe(&self) -> (&'static str, String) {
        let (name, text) = match *self {
            Reason::TooLarge { bytes } => {
                return ("too-large", format!("{bytes} bytes are more than the frame budget"));
            }
            Reason::SwitchedOff(how) => return ("switched-off", format!("the rewrite `{}` is off here", how.name())),
            Reason::Obstacle(Obstacle::Finalizer) => ("finalizer", "it has a destructor, which the collector runs"),
            Reason::Obstacle(Obstacle::ComObject) => ("com-object", "a COM object comes from malloc"),
            Reason::Obstacle(Obstacle::UnknownType) => ("unknown-type", "this module does not describe its type"),
            Reason::Obstacle(Obstacle::UnknownFlags) => ("unknown-flags", "its attributes may ask for a finaliser"),
            Reason::Obstacle(Obstacle::UnknownSize) => ("unknown-size", "its size is not a count of fixed units"),
            Reason::Escapes(_) => ("escapes", "it escapes"),
            Reason::Outlives(_) => ("outlives-function", "it outlives the function"),
            Reason::Empty => ("empty", "it has no bytes"),
            Reason::Budget { recursive: true } => {
                ("recursive-budget", "the function may recurse, and its budget is spent")
            }
            Reason::Budget { recursive: false } | Reason::OutlivesRound => {
                ("budget", "the stack budget of the frame or of its call chain is spent")
            }
            Reason::Cold => ("cold", "it runs too rarely to be worth the stack"),
            Reason::OddFunction => {
                ("unusual-control-flow", "the function uses setjmp, musttail, funclets or computed jumps")
            }
            Reason::UnscannedFrame => {
                ("unscanned-frame", "it may hold pointers, and a sanitizer hides the frame from the collector")
            }
            Reason::WideVectors => {
                ("wide-vectors", "the module has vectors that need more alignment than such a buffer has")
            }
            Reason::WorkBudget => ("work-budget", "the function is too costly to analyse"),
            Reason::OpaqueHook => ("runtime-hook", "the runtime keeps or examines the block"),
            Reason::HookElsewhere => {
                ("hook-elsewhere", "another object has the code of its hook; --linkonce-templates puts it in this one")
            }
            Reason::AppenderBuffer => (
                "appender-growth",
                "an Appender's buffer comes from here unless it was promoted where the Appender is made",
            ),
            Reason::CostlyCopy => {
                ("costly-copy", "the code that makes it is too large to copy, or needs the collector")
            }
            Reason::NotOwnArray => ("foreign-array", "the array comes from elsewhere, or its slice lives in memory"),
            Reason::SharedArray => ("shared-array", "another reference to the array is in use during an append"),
        };
        (name, text.into())
    }
}

/// One `Step`, then the `Symbol` and `Detail` that belong to it, then its place in words.
fn describe_hop(context: &Context, hop: &Hop, parts: &mut Parts) {
    let callee = hop.symbol.and_then(|symbol| symbol.as_function());
    let hook = callee.and_then(|callee| context.runtime.hook_of(callee));
    let (text, names_symbol) = match (hop.action, hook) {
        (Action::Passed, Some(Hook::Primitive(Primitive::Grow(_)))) => ("appended to", false),
        (
            Action::Passed,
            Some(Hook::Primitive(Primitive::Resize(_) | Primitive::Reserve(_) | Primitive::Shrink(_))),
        ) => ("resized", false),
        (Action::Passed, Some(Hook::Primitive(Primitive::Spare(_)))) => ("held by an Appender as its buffer", false),
        (Action::Passed, Some(Hook::Template(Template::Insert))) => ("put in an associative array", false),
        (Action::Passed, _) => ("passed to ", true),
        (Action::StoredInGlobal, _) => ("stored in the global ", true),
        (Action::Stored, _) => ("stored in memory", false),
        (Action::Returned, _) => ("returned", false),
        (Action::PassedIndirectly, _) => ("passed to a virtual or indirect call", false),
        (Action::UsedAsNumber, _) => ("used as a number", false),
        (Action::ReadAsData, _) => ("read as plain data", false),
        (Action::LoadedTooDeep, _) => ("reached through more pointers than the analysis follows", false),
        (Action::UsedUnusually, _) => ("used in a way that the analysis does not follow", false),
    };
    parts.push(("Step", text.into(), hop.location));
    if let Some(symbol) = hop.symbol.filter(|_| names_symbol) {
        parts.push(("Symbol", symbol.name().trim_end_matches(".pinned").into(), None));
        let detail = match hook {
            Some(Hook::Free) => Some(" (which frees it)"),
            Some(Hook::Finalizer) => Some(" (which may give it a finaliser)"),
            Some(Hook::Inspect) => Some(" (which needs a block of the collector's)"),
            _ if callee.is_some_and(|callee| callee.is_declaration()) => Some(" (whose body is not in this module)"),
            _ if callee.is_some() && symbol.is_interposable() => Some(" (which the linker may replace)"),
            _ => None,
        };
        parts.extend(detail.map(|detail| ("Detail", detail.into(), None)));
    }
    if let (Action::PassedIndirectly, World::Open(symbol)) = (hop.action, context.world()) {
        parts.push(("Detail", format!(" (classes could come from outside the link, through {})", symbol.name()), None));
    }
    parts.extend(hop.location.map(|location| ("At", format!(" at {location}"), None)));
}
