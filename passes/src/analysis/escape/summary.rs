//! What a function does with pointers, as its callers need to know it: steps over its parameters and results.

use super::explain::Trail;
use super::graph::{Graph, OUTSIDE, Origin};
use super::places::Targets;
use super::steps::{FIRST_FREE, NULL, Op, Results, Shape, Step, Var};
use crate::analysis::call_graph::may_lead_to_function;
use llvm::{Function, Value};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// Plain data, which means the same in any module.
///
/// Its variables are numbered from `FIRST_FREE`: the leaves of the parameters, those of the result, two for the
/// *fresh* blocks that the function makes and leaves behind, one for the buffers of fresh `Appender`s, and temporaries.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub shape: Shape,
    pub(super) temporaries: u32,
    pub effects: Vec<Op>,
    pub leaves_fresh: bool,
    pub leaves_buffers: bool,
    /// It may reach code that is out of sight and may call back.
    pub calls_outside: bool,
    pub collects: bool,
}

/// A summary, and what ties it to this module.
#[derive(Default)]
pub struct Known {
    pub summary: Summary,
    /// For each effect, where in the source it happens. It is empty unless remarks are wanted.
    pub trails: Vec<Option<Trail>>,
    /// The functions whose bodies it was derived from.
    pub rests_on: Vec<Function>,
    /// Those of them that it reached by an address which must become a private one.
    pub readdressed: Vec<Function>,
}

impl Summary {
    /// That of a function which does nothing. The search for a recursive function's summary starts here.
    pub fn empty(shape: Shape) -> Summary {
        Summary { shape, ..Summary::default() }
    }

    /// Whether it names only variables that it has, and writes to none that is shared. One from a file may not.
    pub fn is_well_formed(&self) -> bool {
        let Some(end) = (self.temporaries <= 2 * self.effects.len() as u32).then(|| self.buffers() + self.temporaries)
        else {
            return false;
        };
        self.effects.iter().all(|op| {
            let is_own = |var: Var| var >= FIRST_FREE + self.shape.parameters;
            let writes_own = match op {
                Op::Copy { to, .. } | Op::Constant { to, .. } | Op::Load { to, .. } => {
                    is_own(*to) && !(self.fresh()..=self.buffers()).contains(to)
                }
                Op::Indirect(call) => call.results.is_none() && call.arguments.len() == call.shape.parameters as usize,
                _ => true,
            };
            writes_own && op.renamed(|var| var.min(end)) == *op
        })
    }

    pub(super) fn fresh(&self) -> Var {
        FIRST_FREE + self.shape.parameters + self.shape.results
    }

    pub(super) fn buffers(&self) -> Var {
        self.fresh() + 2
    }

    pub(super) fn temporary(&mut self) -> Var {
        self.temporaries += 1;
        self.buffers() + self.temporaries
    }

    /// Whether the function only reads and writes through a leaf of its parameters, and does not care where it points to.
    pub fn borrows(&self, leaf: u32) -> bool {
        let var = FIRST_FREE + leaf;
        !self.effects.iter().any(|op| match *op {
            Op::Copy { from: value, .. } | Op::Store { value, .. } | Op::Escape { value } => value == var,
            Op::Compare { left, ordered, .. } => ordered && left == var,
            Op::Indirect(ref call) => call.target == var || call.arguments.contains(&var),
            _ => false,
        })
    }

    /// The leaf of the parameters that is an `Appender`, if its header and buffers are all that the function leaves behind.
    pub fn sole_appender(&self) -> Option<u32> {
        let is_made = |var: Var| (self.fresh()..self.buffers()).contains(&var);
        let mut holders = self.effects.iter().filter_map(|op| match *op {
            Op::Store { address: holder, value, .. } | Op::Copy { to: holder, from: value, .. } if is_made(value) => {
                Some(holder)
            }
            _ => None,
        });
        let holder = holders.next().filter(|_| self.leaves_buffers && holders.next().is_none())?;
        holder.checked_sub(FIRST_FREE).filter(|&leaf| leaf < self.shape.parameters)
    }

    pub fn lets_escape(&self, leaf: u32) -> bool {
        self.effects.iter().any(|op| *op == Op::Escape { value: FIRST_FREE + leaf })
    }

    /// Whether the function does nothing with a pointer but call it.
    pub fn only_calls(&self, leaf: u32) -> bool {
        let var = FIRST_FREE + leaf;
        self.effects.iter().all(|op| match op {
            Op::Indirect(call) => !call.arguments.contains(&var),
            _ => op.renamed(|other| if other == var { NULL } else { other }) == *op,
        })
    }

    /// The leaves of the parameters that the function, or a callee of it, calls.
    pub fn called_leaves(&self) -> impl Iterator<Item = u32> + '_ {
        let targets =
            self.effects.iter().filter_map(|op| if let Op::Indirect(call) = op { Some(call.target) } else { None });
        targets.filter_map(|target| target.checked_sub(FIRST_FREE)).filter(|&leaf| leaf < self.shape.parameters)
    }

    /// One line for each effect.
    pub fn describe(&self) -> Vec<String> {
        let name = |var: Var| match var.checked_sub(FIRST_FREE) {
            None => if var < NULL { "unknown" } else { "null" }.to_owned(),
            Some(leaf) if leaf < self.shape.parameters => format!("p{leaf}"),
            Some(leaf) if var < self.fresh() => format!("result{}", leaf - self.shape.parameters),
            _ if var == self.fresh() => "fresh".to_owned(),
            _ if var == self.fresh() + 1 => "fresh-holder".to_owned(),
            _ if var == self.buffers() => "appender-buffers".to_owned(),
            _ => format!("t{}", var - self.buffers()),
        };
        let line = |op: &Op| match *op {
            Op::Copy { to, from, .. } => format!("{} <- {}", name(to), name(from)),
            Op::Constant { to, ref symbol } => format!("{} <- @{symbol}", name(to)),
            Op::Load { to, address, span } => format!("{} <- {}{span}", name(to), name(address)),
            Op::Store { address, span, value, .. } => format!("{}{span} <- {}", name(address), name(value)),
            Op::Expose { address, span } | Op::ReadNumber { address, span } => {
                format!("{}{span} escapes", name(address))
            }
            Op::Escape { value } => format!("{} escapes", name(value)),
            Op::Compare { left, ordered: true, .. } => format!("{} is ordered", name(left)),
            Op::Compare { left, .. } => format!("{} is compared", name(left)),
            Op::Indirect(ref call) => {
                let arguments: Vec<_> = call.arguments.iter().map(|&argument| name(argument)).collect();
                format!("calls {}({})", name(call.target), arguments.join(", "))
            }
        };
        self.effects.iter().map(line).collect()
    }
}

impl Graph {
    /// Nodes for what is made by a call that a callee makes. They are followed, though nothing can place them.
    fn unplaced_results(&mut self, summary: &Summary, at: Value) -> Results {
        let (call, first, fresh) =
            (at.as_call().expect("a call"), self.add_vars(summary.shape.results), self.add_vars(3));
        let parts = [(summary.leaves_fresh, Origin::Fresh(call)); 2]
            .into_iter()
            .chain([(summary.leaves_buffers, Origin::AppenderBuffers(call))]);
        for (var, (_, origin)) in (fresh..).zip(parts).filter(|(_, (is_made, _))| *is_made) {
            self.points_to[var as usize] = Targets::of(self.add_node(origin));
        }
        Results { first, fresh, buffers: fresh + 2 }
    }

    /// Adds the steps of a call. Without `results`, what the callee returns escapes.
    pub(super) fn instantiate(
        &mut self,
        Known { summary, trails, .. }: &Known,
        arguments: &[Var],
        results: Option<Results>,
        at: Value,
        depth: u32,
    ) {
        let Results { first, fresh, buffers } = results.unwrap_or_else(|| self.unplaced_results(summary, at));
        let temporaries = self.add_vars(summary.temporaries);
        let rename = |var: Var| match var.checked_sub(FIRST_FREE) {
            None => var,
            Some(leaf) if leaf < summary.shape.parameters => arguments[leaf as usize],
            Some(leaf) if var < summary.fresh() => first + leaf - summary.shape.parameters,
            _ if var < summary.buffers() => fresh + var - summary.fresh(),
            _ if var == summary.buffers() => buffers,
            _ => temporaries + var - summary.buffers() - 1,
        };
        for (number, op) in summary.effects.iter().enumerate() {
            let mut op = op.renamed(rename);
            match &mut op {
                Op::Indirect(call) => Rc::make_mut(call).depth = depth,
                Op::Constant { to, symbol } => {
                    let global = self.function.module().global(symbol).filter(|&global| may_lead_to_function(global));
                    self.points_to[*to as usize] =
                        Targets::of(global.map_or(OUTSIDE, |global| self.constant_node(global)));
                    continue;
                }
                _ => {}
            }
            self.add_step(Step { op, at, inside: trails.get(number).cloned().flatten() });
        }
        if results.is_none() {
            (first..first + summary.shape.results)
                .for_each(|value| self.add_step(Step { op: Op::Escape { value }, at, inside: None }));
        }
    }
}
