//! Why a call is left as it is.

use super::{Pass, Rewrite};
use crate::analysis::escape::Trail;
use crate::analysis::garbage::Dependence;
use crate::analysis::stack::Recursion;
use crate::runtime::Obstacle;
use llvm::Value;

#[derive(Clone)]
pub enum Reason {
    Obstacle(Obstacle),
    Escapes(Trail),
    /// Only the caller can reach it afterwards.
    Outlives(Trail),
    Needed(Dependence),
    /// Its slot would go on being a root after it has died.
    Retains,
    LeftToLink,
    CodeGrowth,
    Empty,
    TooLarge {
        bytes: u64,
    },
    Budget,
    /// With the first call that may lead back to the function.
    Recursion(Value),
    Cold,
    OddFunction,
    UnscannedFrame,
    WorkBudget,
    SwitchedOff(Rewrite),
    /// The hook does more than make a block and return it, or we cannot see that it does not.
    OpaqueHook,
    HookElsewhere,
    AppenderBuffer,
    CostlyCopy,
    NotOwnArray,
    SharedArray,
    TableNotReadOnly,
}

impl Reason {
    pub fn lack_of_room(recursion: &Recursion) -> Reason {
        recursion.first_call.map_or(Reason::Budget, Reason::Recursion)
    }

    pub fn pass(&self) -> Pass {
        if matches!(self, Reason::TableNotReadOnly) { Pass::Simplify } else { Pass::Promote }
    }

    /// Its name, and its text.
    pub fn describe(&self) -> (&'static str, String) {
        let (name, text) = match *self {
            Reason::TooLarge { bytes } => {
                return ("too-large", format!("{bytes} bytes are more than the frame budget"));
            }
            Reason::SwitchedOff(how) => return ("switched-off", format!("the rewrite `{}` is off here", how.name)),
            Reason::Obstacle(Obstacle::Finalizer) => ("finalizer", "it has a destructor, which the collector runs"),
            Reason::Obstacle(Obstacle::ComObject) => ("com-object", "a COM object comes from malloc"),
            Reason::Obstacle(Obstacle::UnknownType) => ("unknown-type", "this module does not describe its type"),
            Reason::Obstacle(Obstacle::UnknownFlags) => ("unknown-flags", "its attributes may ask for a finaliser"),
            Reason::Obstacle(Obstacle::UnknownSize) => ("unknown-size", "its size is not a count of fixed units"),
            Reason::Escapes(_) => ("escapes", "it escapes"),
            Reason::Outlives(_) => ("outlives-function", "it outlives the function"),
            Reason::Empty => ("empty", "it has no bytes"),
            Reason::Recursion(_) => ("recursive-budget", "the function may recurse, and its budget is spent"),
            Reason::Budget => ("budget", "the stack budget of the frame or of its call chain is spent"),
            Reason::Cold => ("cold", "it runs too rarely to be worth the stack"),
            Reason::OddFunction => {
                ("unusual-control-flow", "the function uses setjmp, musttail, funclets or computed jumps")
            }
            Reason::UnscannedFrame => {
                ("unscanned-frame", "it may hold pointers, and a sanitizer hides the frame from the collector")
            }
            Reason::Obstacle(Obstacle::UnknownRuntime) => {
                ("unknown-runtime", "drtopt does not know this version of druntime")
            }
            Reason::Needed(Dependence::Finalizers) => {
                ("finalizer-loop", "its garbage may be what makes the collector run the finalisers of a loop")
            }
            Reason::Needed(Dependence::Failure) => ("failure-caught", "a handler expects the allocation to fail"),
            Reason::Retains => (
                "keeps-alive",
                "it holds pointers, and on the stack it could keep their targets alive after it has died",
            ),
            Reason::LeftToLink => ("left-to-link", "the link may inline the function, and decides then"),
            Reason::CodeGrowth => ("code-growth", "the function has too many such sites for each to get code"),
            Reason::TableNotReadOnly => ("table-not-read-only", "the table may be changed, compared or kept"),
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
