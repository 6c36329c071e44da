//! Reads the path by which a block escapes off the graph.

use super::graph::{Cause, Graph, Origin};
use super::places::NodeId;
use super::steps::{Op, Step};
use crate::limits::escape::LONGEST_TRAIL;
use crate::runtime::source_location;
use llvm::{Location, Opcode, Value};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    StoredInGlobal,
    Stored,
    Returned,
    Passed,
    PassedIndirectly,
    UsedAsNumber,
    ReadAsData,
    LoadedTooDeep,
    UsedUnusually,
}

#[derive(Clone)]
pub struct Hop {
    pub action: Action,
    /// The callee or the global.
    pub symbol: Option<Value>,
    pub location: Option<Location>,
}

pub type Trail = Rc<[Hop]>;

impl Hop {
    /// What an instruction does with a pointer that it does not merely use.
    pub fn at(instruction: Value) -> Hop {
        let (action, symbol) = match instruction.opcode() {
            Opcode::Store => {
                let mut object = instruction.operand(1).underlying_object();
                if object.as_call().is_some_and(|call| call.target().name().starts_with("llvm.threadlocal.")) {
                    object = object.operand(0);
                }
                if object.is_global_variable() {
                    (Action::StoredInGlobal, Some(object))
                } else {
                    (Action::Stored, None)
                }
            }
            Opcode::Return => (Action::Returned, None),
            Opcode::Call => match instruction.as_call() {
                Some(call) if crate::ir::transfer(call).is_some() => (Action::Stored, None),
                Some(call) if call.target().is_constant() => (Action::Passed, Some(call.target())),
                _ => (Action::PassedIndirectly, None),
            },
            Opcode::Load => (Action::ReadAsData, None),
            Opcode::Add
            | Opcode::Sub
            | Opcode::Or
            | Opcode::And
            | Opcode::Arithmetic
            | Opcode::GetElementPtr
            | Opcode::PtrToInt => (Action::UsedAsNumber, None),
            _ => (Action::UsedUnusually, None),
        };
        Hop { action, symbol, location: source_location(instruction) }
    }
}

fn push_step(hops: &mut Vec<Hop>, step: &Step) {
    let mut hop = Hop::at(step.at);
    if matches!(step.op, Op::Load { .. }) && step.at.opcode() == Opcode::Load {
        hop.action = Action::LoadedTooDeep;
    }
    hops.push(hop);
    hops.extend(step.inside.iter().flat_map(|inside| inside.iter().cloned()));
    if matches!(step.op, Op::Load { .. }) && step.at.opcode() != Opcode::Load {
        hops.push(Hop { action: Action::LoadedTooDeep, symbol: None, location: None });
    }
}

fn shortened(mut hops: Vec<Hop>) -> Trail {
    if hops.len() > LONGEST_TRAIL {
        hops.drain(LONGEST_TRAIL / 2..hops.len() - LONGEST_TRAIL / 2);
    }
    hops.into()
}

impl Graph {
    fn push_store(&self, hops: &mut Vec<Hop>, held: NodeId, holder: NodeId) {
        let stores = |step: &&Step| matches!(step.op, Op::Store { address, value, .. } if self.targets(value).has(held) && self.targets(address).has(holder));
        if let Some(step) = self.steps.iter().find(stores) {
            push_step(hops, step);
        }
    }

    fn follow(&self, mut node: NodeId, mut cause: Cause, cause_of: impl Fn(NodeId) -> Option<Cause>) -> Trail {
        let mut hops = Vec::new();
        for _ in 0..LONGEST_TRAIL {
            match cause {
                Cause::Step(step) => push_step(&mut hops, &self.steps[step]),
                Cause::Exposed(holder, step) => {
                    self.push_store(&mut hops, node, holder);
                    push_step(&mut hops, &self.steps[step]);
                }
                Cause::Holder(holder) => {
                    self.push_store(&mut hops, node, holder);
                    if let Some(next) = cause_of(holder) {
                        (node, cause) = (holder, next);
                        continue;
                    }
                }
                Cause::Depth => hops.push(Hop { action: Action::LoadedTooDeep, symbol: None, location: None }),
            }
            break;
        }
        shortened(hops)
    }

    pub(super) fn explain(&self, node: NodeId, cause: Cause) -> Trail {
        self.follow(node, cause, |holder| self.node(holder).escape)
    }

    pub fn explain_escape(&self, node: NodeId) -> Trail {
        self.node(node).escape.map_or_else(Trail::default, |cause| self.explain(node, cause))
    }

    pub fn explain_return(&self, node: NodeId) -> Trail {
        let cause_of = |node| self.node(node).returned;
        cause_of(node).map_or_else(Trail::default, |cause| self.follow(node, cause, cause_of))
    }

    /// How a local node comes within the caller's reach.
    pub fn explain_sharing(&self, node: NodeId) -> Trail {
        let cause_of = |node| {
            Some(self.node(node))
                .filter(|node| !matches!(node.origin, Origin::Parameter(_) | Origin::Behind(..)))?
                .shared
        };
        cause_of(node).map_or_else(Trail::default, |cause| self.follow(node, cause, cause_of))
    }

    pub(super) fn explain_store(&self, held: NodeId, holder: NodeId) -> Trail {
        let mut hops = Vec::new();
        self.push_store(&mut hops, held, holder);
        shortened(hops)
    }
}
