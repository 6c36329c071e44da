//! Turns calls into steps: by what a hook means, by the callee's summary, or by LLVM's attributes.

use super::graph::Origin;
use super::lower::Lowering;
use super::places::{Offset, Span, Targets};
use super::steps::{FIRST_FREE, Indirect, NULL, Op, Results, Shape, UNKNOWN, Var};
use super::{Mode, Summary};
use crate::ir::{Marked, Marker, Transfer, is_annotation, transfer};
use crate::limits::escape::{ANY_OFFSET_FROM_TRY, LONGEST_SPLIT_COPY, STRIDE_FROM_TRY};
use crate::runtime::d::appender::{ArenaHook, PADDING};
use crate::runtime::d::tables::Layout;
use crate::runtime::{Hook, Obstacle, Passing, Primitive, Template};
use llvm::{Call, Value};
use std::rc::Rc;

impl Lowering<'_> {
    pub fn call(&mut self, call: Call) {
        if is_annotation(call) && !call.is_used() {
            return;
        }
        if let Some(transfer) = transfer(call).filter(|_| !call.has_bundles()) {
            return self.transfer(transfer);
        }
        match self.analysis.runtime.hook(call) {
            _ if call.has_bundles() => self.opaque_call(call),
            Some(Hook::Allocator(..)) => self.allocate(call),
            // A free that we added comes after the block's last use, and so lets nothing escape.
            Some(Hook::Free) if call.is_marked(Marker::Bookkeeping) => {}
            Some(Hook::Template(Template::SliceCopy)) => self.copy_memory(call.operand(0), call.operand(2), None),
            Some(Hook::Template(Template::Decode { variables })) => return self.decode(call, variables.into()),
            Some(Hook::Template(Template::TableLiteral)) if self.mode == Mode::Tables => self.table(call),
            Some(Hook::Primitive(Primitive::Appender(kind))) => self.appender(call, kind),
            Some(Hook::Template(_)) | None if self.follow_call(call) => return,
            _ => self.opaque_call(call),
        }
        self.analysis.note_unfollowed(&mut self.graph, call);
    }

    fn allocate(&mut self, call: Call) {
        call.arguments().for_each(|argument| self.escape(argument));
        let result = self.vars(*call);
        let block = result.first + result.count - 1;
        (result.first..block).for_each(|length| self.copy(length, UNKNOWN, Offset::ZERO));
        let node = self.point(block, Origin::Site(call));
        self.graph.made.push((call, node));
        match self.analysis.runtime.allocation(call) {
            Some(Ok(allocation)) if allocation.unproven_class.is_none() => {
                if allocation.starts_with_pointers() {
                    self.step(Op::Store { address: block, span: Span::ALL, value: UNKNOWN, shift: Offset::ZERO });
                }
            }
            // A finaliser may do anything with what the block holds, long after.
            Some(Ok(_)) => {
                self.step(Op::Expose { address: block, span: Span::new(self.module.pointer_bytes(), u64::MAX) })
            }
            Some(Err(Obstacle::UnknownSize)) => {}
            _ => self.step(Op::Escape { value: block }),
        }
    }

    fn new_buffers(&mut self, call: Call) -> Var {
        let var = self.graph.add_vars(1);
        let node = self.point(var, Origin::AppenderBuffers(call));
        self.graph.made.push((call, node));
        var
    }

    /// A buffer from the collector counts as escaped.
    fn appender(&mut self, call: Call, kind: ArenaHook) {
        let (address, span) = (self.var(call.operand(0)), Span::new(PADDING.start, PADDING.end - PADDING.start));
        match kind {
            ArenaHook::Offer => {
                let value = self.new_buffers(call);
                self.step(Op::Store { address, span, value, shift: Offset::ZERO });
            }
            ArenaHook::Allocate => {
                let (value, info) = (self.graph.add_vars(1), self.var(call.operand(1)));
                self.step(Op::Load { to: value, address, span });
                self.step(Op::Store {
                    address: info,
                    span: Span::new(0, self.module.pointer_bytes()),
                    value,
                    shift: Offset::ZERO,
                });
                self.step(Op::Store { address: info, span: Span::REST, value: UNKNOWN, shift: Offset::ZERO });
            }
            ArenaHook::Extend => self.unknown_result(),
        }
    }

    /// The hook reads the string, and calls the loop's body with variables of its own.
    fn decode(&mut self, call: Call, variables: usize) {
        self.borrow(call.operand(0), false);
        let (context, pointer) = (self.var(call.operand(1)), self.module.pointer());
        let shape = Shape::new(self.module, vec![pointer; 1 + variables], call.ty());
        let arguments = [vec![context], vec![UNKNOWN; variables]].concat();
        self.step(Op::Indirect(Rc::new(Indirect {
            target: context + 1,
            shape,
            arguments,
            results: None,
            depth: 0,
            closed: None,
            defers: true,
        })));
        self.unknown_result();
    }

    /// An associative array, its buckets and its entries, all as one site each.
    fn table(&mut self, call: Call) {
        call.arguments().for_each(|argument| self.escape(argument));
        let word = self.module.pointer_bytes();
        let (table, buckets) = (self.var(*call), self.graph.add_vars(2));
        let nodes = [table, buckets, buckets + 1].map(|var| self.point(var, Origin::Site(call)));
        let layout = Layout::of(self.module);
        for (node, span, targets) in [
            (nodes[0], Span::new(layout.buckets_in_header, word), Targets::of(nodes[1])),
            (
                nodes[1],
                Span::new(layout.entry_in_bucket, word).from(Offset::new(0, layout.bucket_size)),
                Targets::of(nodes[2]),
            ),
        ] {
            self.graph.node_mut(node).cells.push((span, targets));
        }
        for node in nodes {
            let anything = self.graph.targets(UNKNOWN).clone();
            self.graph.node_mut(node).cells.push((Span::ALL, anything));
            self.graph.made.push((call, node));
        }
    }

    fn transfer(&mut self, Transfer { to, from, bytes }: Transfer) {
        match from {
            Some(from) => self.copy_memory(to, from, bytes.as_integer()),
            None => {
                let (address, value) = (self.var(to), if self.at.operand(1).is_zero() { NULL } else { UNKNOWN });
                let span = bytes.as_integer().map_or(Span::REST, |bytes| Span::new(0, bytes));
                self.step(Op::Store { address, span, value, shift: Offset::ZERO });
            }
        }
        let to = self.var(to);
        self.vars(self.at).iter().for_each(|result| self.copy(result, to, Offset::ZERO));
    }

    fn copy_memory(&mut self, to: Value, from: Value, bytes: Option<u64>) {
        let (to, from, word) = (self.var(to), self.var(from), self.module.pointer_bytes());
        let spans: Vec<_> = match bytes {
            Some(bytes @ ..=LONGEST_SPLIT_COPY) => {
                (0..bytes).step_by(word as usize).map(|at| Span::new(at, word.min(bytes - at))).collect()
            }
            Some(bytes) => vec![Span::new(0, bytes)],
            None => vec![Span::REST],
        };
        for span in spans {
            let value = self.graph.add_vars(1);
            self.step(Op::Load { to: value, address: from, span });
            self.step(Op::Store { address: to, span, value, shift: Offset::ZERO });
        }
    }

    /// The callee does not keep the pointer, but may do anything with what it points to.
    fn borrow(&mut self, argument: Value, writes: bool) {
        for address in self.vars(argument).iter() {
            self.step(Op::Expose { address, span: Span::ALL });
            if writes {
                self.step(Op::Store { address, span: Span::ALL, value: UNKNOWN, shift: Offset::ZERO });
            }
        }
    }

    fn argument_vars(&mut self, call: Call) -> Vec<Var> {
        call.arguments().flat_map(|argument| self.vars(argument).iter()).collect()
    }

    /// A recursion that moves a pointer along, as in `f(a[1 .. $])`, would add a field to its summary on each try.
    fn widened_arguments(&mut self, call: Call) -> Vec<Var> {
        let (arguments, function) = (self.argument_vars(call), self.graph.function);
        let (starts, shift): (Vec<_>, _) = match self.analysis.tries.get() {
            // Joining a pointer with where it started gives its stride.
            STRIDE_FROM_TRY..ANY_OFFSET_FROM_TRY if call.callee() == Some(function) => {
                (function.parameters().flat_map(|it| self.vars(it).iter()).collect(), Offset::ZERO)
            }
            ANY_OFFSET_FROM_TRY.. => (vec![NULL; arguments.len()], Offset::ANY),
            _ => return arguments,
        };
        let widen = |(argument, start)| {
            let wide = self.graph.add_vars(1);
            self.copy(wide, argument, shift);
            self.copy(wide, start, Offset::ZERO);
            wide
        };
        arguments.into_iter().zip(starts).map(widen).collect()
    }

    /// A result that has no leaf to follow still needs somewhere to go.
    fn results(&mut self, call: Call, with_fresh: bool) -> Results {
        let vars = self.vars(*call);
        let first = if vars.first < FIRST_FREE { self.graph.add_vars(vars.count) } else { vars.first };
        let fresh = self.graph.add_vars(2);
        if with_fresh {
            let owner = self.graph.add_node(Origin::Fresh(call));
            for var in [fresh, fresh + 1] {
                let part = self.point(var, Origin::Fresh(call));
                self.graph.node_mut(part).owner = Some(owner);
            }
            self.graph.made.push((call, owner));
        }
        Results { first, fresh, buffers: UNKNOWN }
    }

    /// Any call on an `Appender` may make its header. They share nodes, or many calls would take quadratic time.
    fn results_by(&mut self, call: Call, summary: &Summary) -> Results {
        let appender = summary.sole_appender().map(|leaf| self.argument_vars(call)[leaf as usize]);
        if let Some(&(earlier, nodes)) = appender.and_then(|appender| self.appenders.get(&appender)) {
            self.graph.made.extend(nodes.map(|node| (call, node)));
            return Results { first: self.results(call, false).first, ..earlier };
        }
        let mut results = self.results(call, summary.leaves_fresh);
        if summary.leaves_buffers {
            results.buffers = self.new_buffers(call);
        }
        if let (Some(appender), &[.., (_, owner), (_, buffers)]) = (appender, &self.graph.made[..]) {
            self.appenders.insert(appender, (results, [owner, buffers]));
        }
        results
    }

    /// Returns whether the callee has a summary, or may turn out to have one.
    fn follow_call(&mut self, call: Call) -> bool {
        let callee = call.callee().filter(|callee| !callee.signature().is_variadic());
        if let Some((callee, known)) = callee.and_then(|callee| Some((callee, self.analysis.summary(callee)?))) {
            let (arguments, results) = (self.widened_arguments(call), self.results_by(call, &known.summary));
            self.graph.instantiate(&known, &arguments, Some(results), *call, 0);
            self.analysis.note_followed(&mut self.graph, *call, callee, &known.summary);
            self.graph.summarized.push((call, callee));
        } else if call.target().is_constant() || call.is_assembly() || call.signature().is_variadic() {
            return false;
        } else {
            let (target, arguments, results) =
                (self.var(call.target()), self.argument_vars(call), self.results(call, true));
            let shape = Shape::new(self.module, call.arguments().map(Value::ty), call.ty());
            let closed = self.analysis.vtables.closed_set(call);
            let defers = closed.as_ref().is_none_or(|set| self.analysis.should_defer(self.graph.function, set));
            self.step(Op::Indirect(Rc::new(Indirect {
                target,
                shape,
                arguments,
                results: Some(results),
                depth: 0,
                closed,
                defers,
            })));
        }
        true
    }

    fn opaque_call(&mut self, call: Call) {
        for (operand, index) in call.operands().zip(0..).filter(|(operand, _)| !operand.is_constant()) {
            match if index < call.argument_count() { self.analysis.runtime.passing(call, index) } else { Passing::Kept }
            {
                Passing::Read => self.borrow(operand, false),
                Passing::ReadAndWritten => self.borrow(operand, true),
                Passing::Searched => {
                    self.borrow(operand, false);
                    let (to, from) = (self.var(*call), self.var(operand));
                    self.copy(to, from, Offset::ANY);
                }
                Passing::Kept => self.escape(operand),
            }
        }
        self.unknown_result();
    }
}
