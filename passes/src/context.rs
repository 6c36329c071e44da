//! What every rewrite is given: the module, the options, the runtime's hooks, and a record of what changed.

use crate::ledger::Ledger;
use crate::options::Options;
use crate::rewrite::Rewrite;
use crate::runtime::outside::World;
use crate::runtime::{Runtime, is_runtime_code, source_location};
use crate::{Settings, Stage};
use indexmap::IndexMap;
use llvm::{Analyses, Builder, Function, Module, Opcode, Place, Remark, Type, Value};
use std::cell::{Cell, OnceCell, RefCell};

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
    pub options: &'a Options,
    pub runtime: Runtime<'a>,
    pub stage: Stage,
    ledger: &'a Ledger,
    untidy: RefCell<IndexMap<Function, Cleanup>>,
    helpers: RefCell<IndexMap<String, Function>>,
    changed: Cell<bool>,
    world: OnceCell<World>,
}

/// Whether a function's body may be read and changed at all.
pub fn is_open(function: Function) -> bool {
    !function.is_declaration()
        && !["optnone", "naked", "presplitcoroutine"].iter().any(|name| function.has_attribute(Place::Whole, name))
}

/// Whether blocks and edges of the function can be split at will.
pub fn is_malleable(function: Function) -> bool {
    is_open(function) && function.blocks().all(|block| block.terminator().opcode() != Opcode::RigidControl)
}

/// Whether the function is malleable, its flow graph shows all that can happen, and its frame outlives its calls.
pub fn is_ordinary(function: Function) -> bool {
    // LDC does not mark these as `returns_twice`.
    const TWICE: &[&str] = &["setjmp", "sigsetjmp", "getcontext", "vfork", "savectx", "llvm.eh.sjlj.setjmp"];
    let is_odd = |call: llvm::Call| {
        call.is_must_tail()
            || call.has_attribute(Place::Whole, "returns_twice")
            || TWICE.contains(&call.target().name().trim_start_matches('_'))
    };
    is_malleable(function) && !function.calls().any(is_odd)
}

impl<'a> Context<'a> {
    pub fn new(
        module: Module,
        analyses: &'a Analyses,
        settings: &'a Settings,
        ledger: &'a Ledger,
        stage: Stage,
    ) -> Self {
        let (options, runtime) = (&settings.options, Runtime::find(module, &settings.descriptions));
        Self {
            module,
            analyses,
            options,
            runtime,
            stage,
            ledger,
            untidy: RefCell::default(),
            helpers: RefCell::default(),
            changed: Cell::new(false),
            world: OnceCell::new(),
        }
    }

    pub fn world(&self) -> World {
        let find =
            || if self.allows(Rewrite::Devirtualize) { World::of(self.module, self.analyses) } else { World::Unlinked };
        *self.world.get_or_init(find)
    }

    pub fn allows(&self, rewrite: Rewrite) -> bool {
        self.options.enables(rewrite)
    }

    /// Asked once for each rewrite, when nothing else stands in its way.
    pub fn permit(&self, rewrite: Rewrite, instruction: Value) -> bool {
        self.allows(rewrite) && self.ledger.admit(rewrite, instruction, self.options)
    }

    /// [`Self::permit`], with a remark for a rewrite that does not decide where a block lives.
    pub fn announce(&self, rewrite: Rewrite, instruction: Value, message: &str) -> bool {
        let permitted = self.permit(rewrite, instruction);
        if permitted {
            self.remark(rewrite, instruction, true, rewrite.name(), message);
        }
        permitted
    }

    pub fn report_miss(&self, rewrite: Rewrite, instruction: Value, reason: &'static str, message: &str) {
        self.remark(rewrite, instruction, false, reason, message);
    }

    fn remark(&self, rewrite: Rewrite, instruction: Value, passed: bool, name: &'static str, message: &str) {
        let (pass, function) = (rewrite.pass(), instruction.block().function());
        if self.module.wants_remarks(pass) && !is_runtime_code(function.name()) {
            let (location, parts) = (source_location(instruction), vec![("String", message.into(), None)]);
            Remark { pass, passed, name, function, location, parts }.emit();
        }
    }

    pub fn module_changed(&self) {
        self.changed.set(true);
    }

    /// To be called after each change of a function's body.
    pub fn changed(&self, function: Function, cleanup: Cleanup) {
        self.module_changed();
        self.analyses.invalidate(function);
        if self.options.verify_each {
            assert!(function.verify(), "a rewrite broke {}", function.name());
        }
        let mut untidy = self.untidy.borrow_mut();
        let needed = untidy.entry(function).or_insert(cleanup);
        *needed = cleanup.max(*needed);
    }

    /// Runs the clean-up that the function is owed. Its instructions may all be replaced.
    pub fn tidy(&self, function: Function) {
        let owed = self.untidy.borrow_mut().swap_remove(&function);
        if let Some(pipeline) = owed.and_then(Cleanup::pipeline) {
            self.analyses.run_on_function(function, pipeline);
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
        let verified = if self.options.verify_each && self.changed.get() { self.module.verify() } else { Ok(()) };
        if let Err(message) = verified.and_then(|()| self.ledger.write_log(self.options)) {
            self.module.report_error(&format!("drtopt: {message}"));
        }
        self.changed.get()
    }

    /// A small function of our own, made on first use. One from an earlier run is not reused, since LLVM may have
    /// specialised it.
    pub fn helper(
        &self,
        name: &str,
        result: Type,
        parameters: &[Type],
        body: impl FnOnce(&Builder, &[Value]),
    ) -> Function {
        if let Some(&known) = self.helpers.borrow().get(name) {
            return known;
        }
        let function = self.module.add_function(name, Type::function(result, parameters, false));
        body(&Builder::for_body(function), &function.parameters().collect::<Vec<_>>());
        function.make_internal();
        function.add_attribute(Place::Whole, "uwtable", 2);
        self.helpers.borrow_mut().insert(name.into(), function);
        self.changed(function, Cleanup::None);
        function
    }
}
