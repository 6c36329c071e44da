//! The plugin's state for one `PassBuilder`. ThinLTO makes one for each module, on several threads.

use crate::catalog::{COMPLAINT, Element, ROLE, elements_at};
use crate::phases::Phases;
use crate::role::{self, Role};
use crate::trace::Trace;
use llvm::pipeline::{Level, LtoPhase, Passes, Point, Session};
use llvm::{Function, Module};
use passes::{Ledger, Options, Settings, Stage};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// LDC's own passes, which miscompile and whose work we take over.
const SUPERSEDED: [&str; 2] = ["GarbageCollect2Stack", "SimplifyDRuntimeCalls"];
/// LLVM runs this before `OptimizerEarly` unless a link will optimise again. Before version 20, nothing else tells.
const LAST_CHANCE_TO_INLINE: &str = "EliminateAvailableExternallyPass";

#[derive(Default)]
struct Progress {
    ledger: Ledger,
    is_final: Cell<bool>,
    /// The passes that a role asks for are not the host's.
    is_in_role: Cell<bool>,
}

pub struct Drtopt {
    settings: Result<Rc<Settings>, String>,
    progress: Rc<Progress>,
    has_started: Cell<bool>,
    has_complained: Cell<bool>,
    trace: RefCell<Option<Trace>>,
    phases: RefCell<Option<Phases>>,
    is_watching: Cell<bool>,
}

fn read_settings(command_line: &str) -> Result<Settings, String> {
    let mut options = Options { collector: role::is_for_collector(), ..Options::default() };
    let environment = std::env::var_os("DRTOPT").unwrap_or_default();
    options.apply(&environment.to_string_lossy()).map_err(|message| format!("in DRTOPT: {message}"))?;
    options.apply(command_line).map_err(|message| format!("in -drtopt: {message}"))?;
    Settings::new(options)
}

impl Drtopt {
    pub fn new(command_line: &str) -> Self {
        let session = Self {
            settings: read_settings(command_line).map(Rc::new),
            progress: Rc::default(),
            has_started: Cell::new(false),
            has_complained: Cell::new(false),
            trace: RefCell::default(),
            phases: RefCell::default(),
            is_watching: Cell::new(false),
        };
        session.settings.iter().for_each(|settings| session.start_debugging(&settings.options));
        session
    }

    /// These options are about the whole pipeline, even where they are the parameters of one pass.
    fn start_debugging(&self, options: &Options) {
        if options.trace {
            self.trace.borrow_mut().get_or_insert_default();
        }
        if Phases::are_wanted(options) {
            self.phases.borrow_mut().get_or_insert_default().include(options);
        }
    }

    /// A pipeline cannot fail while it is built, so a pass reports the mistake.
    fn complain(&self, message: String, passes: &mut Passes) {
        if !self.has_complained.replace(true) {
            passes.add(COMPLAINT, COMPLAINT, move |module, _| {
                module.report_error(&format!("drtopt: {message}"));
                false
            });
        }
    }

    fn add(&self, text: &str, element: &Element, passes: &mut Passes) -> Result<(), String> {
        let base = self.settings.clone()?;
        let own = element.options(&base.options).map_err(|message| format!("in {text}: {message}"))?;
        let settings = own.map_or(Ok(base), |options| Settings::new(options).map(Rc::new))?;
        self.start_debugging(&settings.options);
        let (tasks, progress, is_staged) = (element.tasks(), Rc::clone(&self.progress), element.is_staged);
        passes.add(element.name, text, move |module, analyses| {
            let stage = match (is_staged, progress.is_final.get()) {
                (false, _) => Stage::Unknown,
                (true, true) => Stage::Final,
                (true, false) => Stage::BeforeLink,
            };
            let run = |task| passes::run(task, module, analyses, &settings, &progress.ledger, stage);
            tasks.iter().fold(false, |changed, &task| run(task) | changed)
        });
        Ok(())
    }
}

impl Session for Drtopt {
    fn extend(&self, point: Point, level: Level, phase: Option<LtoPhase>, passes: Option<&mut Passes>) {
        if let Some(trace) = self.trace.borrow_mut().as_mut() {
            trace.print(point, level, phase);
        }
        let Some(passes) = passes else { return };
        if let Err(message) = &self.settings {
            return self.complain(message.clone(), passes);
        }
        if let Some(role) = Role::current().filter(|role| role.acts_at(point)) {
            let progress = Rc::clone(&self.progress);
            passes.add(ROLE, ROLE, move |module, analyses| {
                progress.is_in_role.set(true);
                role.play(point, module, analyses);
                progress.is_in_role.set(false);
                true
            });
        }
        if Role::skips_optimization() {
            return;
        }
        let lowers = self.settings.as_ref().is_ok_and(|settings| settings.options.collector);
        for text in elements_at(point, level, self.has_started.get(), lowers) {
            self.parse(&text, passes);
        }
        if matches!(point, Point::PipelineStart | Point::OptimizerLast) {
            self.has_started.set(point == Point::PipelineStart);
        }
    }

    fn parse(&self, text: &str, passes: &mut Passes) -> bool {
        let Some(element) = Element::parse(text) else { return false };
        if let Err(message) = self.add(text, &element, passes) {
            // `opt` first tries the text on a pass manager that it throws away.
            self.has_complained.set(false);
            self.complain(message, passes);
        }
        true
    }

    fn should_run(&self, pass: &str) -> bool {
        if Role::skips_optimization() {
            return self.progress.is_in_role.get();
        }
        if pass == LAST_CHANCE_TO_INLINE {
            self.progress.is_final.set(true);
        }
        let is_superseded = SUPERSEDED.iter().any(|name| pass.starts_with(name))
            && !self.settings.as_ref().is_ok_and(|settings| settings.options.off);
        !is_superseded && self.phases.borrow_mut().as_mut().is_none_or(|phases| phases.should_run(pass))
    }

    fn starts_watching(&self) -> bool {
        (self.phases.borrow().is_some() || self.settings.is_err()) && !self.is_watching.replace(true)
    }

    fn before_pass(&self, pass: &str, module: Option<Module>, skipped: bool) {
        // A pipeline with no extension point and no pass of ours has had no place for the complaint.
        if let (Err(message), Some(module)) = (&self.settings, module)
            && !self.has_complained.replace(true)
        {
            module.report_error(&format!("drtopt: {message}"));
        }
        if let Some(phases) = self.phases.borrow_mut().as_mut() {
            phases.before_pass(pass, module, skipped);
        }
    }

    fn after_pass(&self, module: Option<Module>, functions: &[Function]) {
        if let Some(phases) = self.phases.borrow_mut().as_mut() {
            phases.after_pass(module, functions);
        }
    }
}
