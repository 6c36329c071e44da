//! Summaries that cross from one module to another under ThinLTO.
//!
//! ThinLTO imports no `noinline` body, but it does import the constants that a module refers to. So a module
//! defines a constant, a *fact*, beside each function that it exports, and refers weakly to that of each function that
//! it calls. Only a strong definition gets one: the linker may choose another object's copy of a weak one.

use super::escape::{FIRST_FREE, Offset, Op, Shape, Span, Summary, UNKNOWN};
use llvm::{Function, Linkage, Value};

/// The starts of the facts' names, newest first. A fact of another version is never found.
pub const PREFIXES: [&str; 2] = ["drtopt.v2.summary.", "drtopt.v1.borrows."];
/// On a declaration, once its fact has arrived: the summary.
pub const RECEIVED: &str = "drtopt-summary";

pub fn can_have_one(function: Function) -> bool {
    function.linkage() == Linkage::External
        && !function.is_interposable()
        && !function.is_intrinsic()
        && !function.name().is_empty()
        && !function.signature().is_variadic()
}

/// The text of a fact. A symbol may be local, and so mean something else to the reader.
pub fn encode(summary: &Summary) -> String {
    let mut portable = summary.clone();
    for op in &mut portable.effects {
        if let Op::Constant { to, .. } = *op {
            *op = Op::Copy { to, from: UNKNOWN, shift: Offset::ZERO };
        }
    }
    serde_json::to_string(&portable).expect("a summary is plain data")
}

/// Version 1 has a hash of the parameters' shape, and a bit for each of their first 32 leaves that is only borrowed.
fn from_version_1(bits: u64, shape: Shape) -> Option<Summary> {
    let mut summary = Summary::empty(shape);
    (summary.calls_outside, summary.collects) = (true, true);
    for leaf in 0..shape.parameters {
        let (address, span, shift) = (FIRST_FREE + leaf, Span::ALL, Offset::ZERO);
        if leaf < 32 && bits >> leaf & 1 != 0 {
            let ordered = Op::Compare { left: address, right: address, ordered: true };
            summary.effects.extend([
                Op::Expose { address, span },
                Op::Store { address, span, value: UNKNOWN, shift },
                ordered,
            ]);
        } else {
            summary.effects.push(Op::Escape { value: address });
        }
    }
    let results = FIRST_FREE + shape.parameters..FIRST_FREE + shape.parameters + shape.results;
    summary.effects.extend(results.map(|to| Op::Copy { to, from: UNKNOWN, shift: Offset::ZERO }));
    (bits >> 32 == u64::from(shape.hash)).then_some(summary)
}

/// The text for [`RECEIVED`], from the contents of a fact of either version.
pub fn read(function: Function, contents: Value) -> Option<String> {
    match contents.as_integer() {
        Some(bits) => from_version_1(bits, Shape::of(function)).map(|summary| encode(&summary)),
        None => contents.as_c_string(),
    }
}

/// The two modules must give the function the same shape.
pub fn received(function: Function) -> Option<Summary> {
    let text = function.is_declaration().then(|| function.note(RECEIVED))??;
    serde_json::from_str(&text)
        .ok()
        .filter(|summary: &Summary| summary.shape == Shape::of(function) && summary.is_well_formed())
}
