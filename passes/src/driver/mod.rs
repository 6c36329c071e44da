//! Runs the passes: which transforms, in what order, within what limits, and with what remarks.

mod backtraces;
mod bottom_up;
mod ledger;
mod merged;
mod options;
mod profile;
mod release;
mod remarks;
mod sole_callers;
mod step;
mod strip_externals;
mod sweep;
mod table;

pub use ledger::Ledger;
pub use merged::prepare_merged_program;
pub use options::Options;
pub use sole_callers::{add_second_caller, drop_second_caller};

use crate::edit::{Config, Context, Shared, Stage, facts};
use crate::ir::is_open;
use crate::runtime::d::collector;
use crate::runtime::d::names::is_d;
use crate::runtime::description::Description;
use crate::runtime::{Runtime, is_for_gpu};
use crate::transform::Pass;
use llvm::{Analyses, Function, Module};
use table::Phase;

/// Options, with the files that they name read.
pub struct Settings {
    pub options: Options,
    config: Config,
    descriptions: Vec<Description>,
}

impl Settings {
    pub fn new(options: Options) -> Result<Settings, String> {
        let own = options.runtimes.iter().map(|path| Description::read(path));
        let descriptions = Description::built_in().map(Ok).into_iter().chain(own).collect::<Result<_, _>>()?;
        Ok(Settings { config: options.config(), options, descriptions })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// `at_link` says that parts of the module may have been optimised already.
    Prepare {
        at_link: bool,
    },
    Promote,
    Simplify,
    /// Must run if `Prepare` did.
    Release,
    /// Inline paths to drtopt's collector.
    Lower,
    Strip,
    /// Runs the analysis alone, and leaves its result for the next task.
    Analyze {
        print: bool,
    },
    /// Drops that result.
    Invalidate,
}

struct Driver<'a> {
    context: Context<'a>,
    options: &'a Options,
    ledger: &'a Ledger,
}

impl Driver<'_> {
    fn open_functions(&self) -> impl Iterator<Item = Function> + use<> {
        self.context.module.functions().filter(|&function| is_open(function))
    }

    fn prepare(&self) {
        if self.context.is_link {
            facts::receive(&self.context);
        }
        if !self.context.runtime.is_absent() || is_d(self.context.module) {
            sweep::run(self, Phase::Prepare);
        }
    }

    fn promote(&self) {
        bottom_up::run(self);
        sweep::run(self, Phase::Specialize);
        if self.context.stage == Stage::BeforeLink {
            self.open_functions()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|function| facts::record(&self.context, function));
        }
    }

    fn simplify(&self) {
        if let Some((compiler, function)) = self.context.runtime.version.unchecked().zip(self.open_functions().next()) {
            remarks::unchecked_runtime(&self.context, function.entry().terminator(), &compiler);
        }
        sweep::run(self, Phase::Simplify);
    }

    fn release(&self) {
        let (context, runtime) = (&self.context, self.context.runtime);
        if let Some(path) = self.options.profile.as_ref().filter(|_| context.stage != Stage::BeforeLink) {
            profile::run(context, path);
        }
        release::run(context);
        let allocates =
            || runtime.functions(|_| true).into_iter().flat_map(Function::call_sites).any(|call| runtime.is_site(call));
        if context.stage == Stage::BeforeLink && self.options.gc2stack && allocates() {
            facts::ask_for_callees(context);
        }
    }

    fn run(&self, task: Task) {
        let (context, options) = (&self.context, self.options);
        // A D module that calls no hook can still compare strings, and tell others what it does with their blocks.
        let needs_no_hook = task == Task::Simplify || (task == Task::Promote && context.stage == Stage::BeforeLink);
        let has_work = !context.runtime.is_absent() || (needs_no_hook && is_d(context.module));
        match task {
            Task::Prepare { .. } => self.prepare(),
            Task::Promote if has_work && options.gc2stack => self.promote(),
            Task::Simplify if has_work && options.simplify => self.simplify(),
            Task::Release if has_work => self.release(),
            Task::Lower if has_work && context.stage != Stage::BeforeLink && collector::runs_on(context.runtime) => {
                sweep::run(self, Phase::Lower);
            }
            Task::Analyze { print: true } => eprint!("{}", bottom_up::describe(self)),
            Task::Analyze { print: false } => {
                context.program();
                context.analysis().reach(self.open_functions());
            }
            _ => {}
        }
    }
}

fn run_transforms(
    task: Task,
    module: Module,
    analyses: &Analyses,
    settings: &Settings,
    ledger: &Ledger,
    stage: Stage,
) -> bool {
    let (options, runtime) = (&settings.options, Runtime::find(module, analyses, &settings.descriptions));
    // These two go through the call graph, which must have every function.
    let walks = matches!(task, Task::Promote | Task::Analyze { .. }) && !runtime.is_absent();
    if walks && analyses.shared::<Shared>(module).has_aged.get() {
        analyses.invalidate_shared(module);
    }
    let mut context = Context::new(&runtime, &settings.config, stage);
    context.is_link = task == Task::Prepare { at_link: true };
    context.explains = task == Task::Analyze { print: true } || module.wants_remarks(remarks::pass_name(Pass::Promote));
    let driver = Driver { context, options, ledger };
    driver.run(task);
    let changed = driver.context.finish();
    let verified = if options.verify_each && changed { module.verify() } else { Ok(()) };
    if let Err(message) = verified.and_then(|()| ledger.write_log(options)) {
        module.report_error(&format!("drtopt: {message}"));
    }
    changed
}

/// Returns whether the module changed.
pub fn run(
    task: Task,
    module: Module,
    analyses: &Analyses,
    settings: &Settings,
    ledger: &Ledger,
    stage: Stage,
) -> bool {
    let options = &settings.options;
    if options.only_our_remarks {
        module.filter_saved_remarks(remarks::OUR_PASSES);
    }
    let changed = match task {
        _ if options.off || is_for_gpu(module) => return false,
        Task::Strip => {
            let strips = options.strip_externals && stage != Stage::BeforeLink;
            (strips && strip_externals::run(module, analyses)) | (stage != Stage::Unknown && backtraces::run(module))
        }
        Task::Invalidate => false,
        _ => run_transforms(task, module, analyses, settings, ledger, stage),
    };
    // The two main passes leave every summary true.
    if task == Task::Invalidate || (changed && !matches!(task, Task::Promote | Task::Simplify)) {
        analyses.invalidate_shared(module);
    }
    if matches!(task, Task::Release | Task::Lower) {
        let statistics = ledger.take_statistics();
        if options.stats && !statistics.is_empty() {
            // One write, so that the lines of several threads do not mix.
            let text = format!("drtopt: module {}\n{statistics}", module.name());
            eprint!("{text}");
        }
    }
    changed
}
