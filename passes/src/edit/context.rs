//! What every transform is given: the module, the analyses of it, and a record of what has changed.

use crate::analysis::call_graph::CallGraph;
use crate::analysis::escape::{Analysis, Graph, Mode, Summaries};
use crate::analysis::garbage::Garbage;
use crate::analysis::stack::{Budgets, Recursion, Stack};
use crate::analysis::vtables::Vtables;
use crate::ir::{Marked, Marker, has_visible_body, instruction_count, is_open};
use crate::limits::copies::TOO_LARGE_TO_INLINE;
use crate::runtime::d::names::{is_main, runs_seldom};
use crate::runtime::{Hook, Runtime, Template};
use indexmap::{IndexMap, IndexSet};
use llvm::{Analyses, Function, Module, Place};
use rustc_hash::FxHashSet;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// What may still happen to the module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Code generation.
    Final,
    /// Link-time optimisation.
    BeforeLink,
    /// Anything: the pass was asked for by name.
    Unknown,
}

/// The options that transforms look at.
pub struct Config {
    /// The names of the rewrites that are on.
    pub enabled: FxHashSet<&'static str>,
    pub budgets: Budgets,
    pub work_budget: u64,
    pub closes_sets: bool,
    pub check: bool,
    pub verify_each: bool,
}

/// What is known of the module as a whole.
pub struct Program {
    pub call_graph: CallGraph,
    pub stack: RefCell<Stack>,
    pub garbage: RefCell<Garbage>,
}

/// The result of `drt-escape`. LLVM keeps it from one of our passes to the next, and each part is made on first use.
#[derive(Default)]
pub struct Shared {
    summaries: Rc<Summaries>,
    program: OnceCell<Program>,
    /// The call graph lacks the functions that rewrites have added since.
    pub has_aged: Cell<bool>,
}

/// How much of LLVM's clean-up a changed function needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cleanup {
    /// The passes that follow us in every pipeline are enough.
    None,
    /// Our variables must become registers.
    Registers,
    /// Memory that was opaque is now a variable, or a call has been inlined.
    Full,
}

impl Cleanup {
    fn pipeline(self) -> Option<&'static str> {
        match self {
            Cleanup::None => None,
            Cleanup::Registers => Some("sroa,instsimplify,simplifycfg"),
            Cleanup::Full => Some(
                "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,sroa,gvn,dse,\
                 loop-mssa(licm),instcombine<no-verify-fixpoint>,simplifycfg",
            ),
        }
    }
}

pub struct Context<'a> {
    pub module: Module,
    pub analyses: &'a Analyses,
    pub config: &'a Config,
    pub runtime: &'a Runtime<'a>,
    pub stage: Stage,
    /// Whether parts of the module may have been optimised before this pipeline.
    pub is_link: bool,
    /// Whether anyone will read why a site is kept.
    pub explains: bool,
    shared: OnceCell<Rc<Shared>>,
    analysis: OnceCell<Analysis<'a>>,
    untidy: RefCell<IndexMap<Function, Cleanup>>,
    changed: Cell<bool>,
    pub(super) helpers: RefCell<IndexMap<String, Function>>,
    /// The functions whose bodies some rewrite relies on, and those of them that also need a private address.
    pub(super) relied_on: RefCell<IndexSet<Function>>,
    pub(super) readdressed: RefCell<FxHashSet<Function>>,
    /// The regions that have become functions, and that no transform has seen yet.
    pub parts: RefCell<Vec<Function>>,
}

impl<'a> Context<'a> {
    pub fn new(runtime: &'a Runtime<'a>, config: &'a Config, stage: Stage) -> Self {
        Self {
            module: runtime.module,
            analyses: runtime.analyses,
            config,
            runtime,
            stage,
            is_link: false,
            explains: false,
            shared: OnceCell::new(),
            analysis: OnceCell::new(),
            untidy: RefCell::default(),
            changed: Cell::new(false),
            helpers: RefCell::default(),
            relied_on: RefCell::default(),
            readdressed: RefCell::default(),
            parts: RefCell::default(),
        }
    }

    pub fn shared(&self) -> &Shared {
        self.shared.get_or_init(|| self.analyses.shared(self.module))
    }

    pub fn analysis(&self) -> &Analysis<'a> {
        self.analysis.get_or_init(|| {
            let vtables =
                Vtables::of(self.module, self.analyses, self.config.closes_sets && self.runtime.version.is_checked());
            Analysis::new(
                self.runtime,
                vtables,
                Rc::clone(&self.shared().summaries),
                self.config.work_budget,
                self.explains,
            )
        })
    }

    pub fn program(&self) -> &Program {
        self.shared().program.get_or_init(|| {
            let roots = self.module.functions().filter(|&function| is_open(function));
            let call_graph = CallGraph::of(&self.analysis().vtables, roots, has_visible_body);
            let (stack, garbage) =
                (Stack::new(&call_graph, self.config.budgets), Garbage::of(self.runtime, &call_graph));
            Program { call_graph, stack: stack.into(), garbage: garbage.into() }
        })
    }

    /// The graph of a function as it is now. `None` if the work budget is spent.
    pub fn graph(&self, function: Function, mode: Mode) -> Option<Graph> {
        self.reach(function);
        self.analysis().graph(function, mode)
    }

    /// Summarises the function and its callees, as far as they are new.
    pub fn reach(&self, function: Function) {
        let callees = function.calls().filter_map(|call| call.callee()).filter(|&callee| has_visible_body(callee));
        self.analysis().reach(callees.chain([function]));
    }

    pub fn recursion(&self, graph: &Graph) -> Recursion {
        self.program().stack.borrow().recursion(graph.function, Some(graph))
    }

    pub fn recursion_of(&self, function: Function) -> Recursion {
        self.program().stack.borrow().recursion(function, self.graph(function, Mode::Sound).as_ref())
    }

    /// The bytes for more slots in the function, if they have at most this alignment.
    pub fn room(&self, function: Function, recursion: &Recursion, alignment: u64) -> u64 {
        // These are worth more inlined into a caller, which a slot would prevent.
        match self.runtime.hook_of(function) {
            Some(Hook::Primitive(_) | Hook::Template(Template::SetLength | Template::SetLengthWorker)) => 0,
            _ => self.program().stack.borrow().room(function, recursion, alignment),
        }
    }

    /// Whether the link may inline the function, perhaps into a recursion. Only then can its frame be judged.
    pub fn is_left_to_link(&self, function: Function) -> bool {
        self.stage == Stage::BeforeLink
            && !function.has_attribute(Place::Whole, "noinline")
            && !is_main(function.name())
            && instruction_count(function) < TOO_LARGE_TO_INLINE
    }

    /// There more code or more clean-up would cost more than it saves. Check mode is meant to try all of it.
    pub fn is_not_worth_tuning(&self, function: Function) -> bool {
        !self.config.check && runs_seldom(function.name())
    }

    pub fn module_changed(&self) {
        self.changed.set(true);
    }

    /// To be called after each change of a function's body.
    pub fn changed(&self, function: Function, cleanup: Cleanup) {
        self.module_changed();
        self.analyses.invalidate(function);
        if self.config.verify_each {
            assert!(function.verify(), "a rewrite broke {}", function.name());
        }
        let mut untidy = self.untidy.borrow_mut();
        let needed = untidy.entry(function).or_insert(cleanup);
        *needed = cleanup.max(*needed);
    }

    /// Runs the clean-up that the function is owed. Its instructions may all be replaced.
    pub fn tidy(&self, function: Function) {
        let owed = self.untidy.borrow_mut().swap_remove(&function);
        let most = if self.is_not_worth_tuning(function) { Cleanup::Registers } else { Cleanup::Full };
        if let Some(pipeline) = owed.and_then(|owed| owed.min(most).pipeline()) {
            self.analyses.run_on_function(function, pipeline);
            let is_idle = |call: &llvm::Call| {
                call.is_assembly() && call.is_marked(Marker::KeepAlive) && call.operand(0).is_constant()
            };
            let idle: Vec<_> = function.calls().filter(is_idle).collect();
            if !idle.is_empty() {
                idle.into_iter().for_each(|call| call.erase());
                self.analyses.invalidate(function);
            }
        }
    }

    pub fn tidy_all(&self) {
        let functions: Vec<_> = self.untidy.borrow().keys().copied().collect();
        functions.into_iter().for_each(|function| self.tidy(function));
    }

    /// Gives a copy the clean-up that its original is owed.
    pub fn copied(&self, original: Function, copy: Function, cleanup: Cleanup) {
        let owed = self.untidy.borrow().get(&original).copied();
        self.changed(copy, owed.map_or(cleanup, |owed| owed.max(cleanup)));
    }

    /// Ends a pass. Returns whether the module changed.
    pub fn finish(self) -> bool {
        self.tidy_all();
        self.pin();
        if let Some(shared) = self.shared.get().filter(|_| self.changed.get()) {
            shared.has_aged.set(true);
        }
        self.changed.get()
    }
}
