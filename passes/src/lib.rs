//! The passes of drtopt. Data flows one way: IR, recognised calls, analysis, a plan, rewrites and remarks.

#![forbid(unsafe_code)]

mod context;
mod escape;
mod gc2stack;
mod ir;
mod ledger;
mod options;
mod pin;
mod prepare;
mod profile;
mod rewrite;
mod runtime;
mod simplify;
mod strip_externals;
mod survey;

pub use ledger::Ledger;
pub use options::Options;

use context::Context;
use llvm::{Analyses, Module};
use runtime::description::Description;

/// Options, with the files that they name read.
pub struct Settings {
    pub options: Options,
    descriptions: Vec<Description>,
}

impl Settings {
    pub fn new(options: Options) -> Result<Settings, String> {
        let own = options.runtimes.iter().map(|path| Description::read(path));
        let descriptions = Description::built_in().map(Ok).into_iter().chain(own).collect::<Result<_, _>>()?;
        Ok(Settings { options, descriptions })
    }
}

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
    Strip,
    /// Runs the analysis alone.
    Analyze {
        print: bool,
    },
}

fn is_d(module: Module) -> bool {
    module.functions().any(|function| {
        function
            .name()
            .strip_prefix("_D")
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) || rest == "main")
    })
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
    if options.off || runtime::is_for_gpu(module) {
        return false;
    }
    if task == Task::Strip {
        return options.strip_externals && stage != Stage::BeforeLink && strip_externals::run(module, analyses);
    }
    let context = Context::new(module, analyses, settings, ledger, stage);
    // A D module that calls no hook can still tell others what it does with their blocks.
    let has_work =
        !context.runtime.is_absent() || (task == Task::Promote && stage == Stage::BeforeLink && is_d(module));
    match task {
        Task::Prepare { at_link } => prepare::run(&context, at_link),
        Task::Promote if has_work && options.gc2stack => gc2stack::run(&context),
        Task::Simplify if has_work && options.simplify => simplify::run(&context),
        Task::Release if has_work => {
            if let Some(path) = options.profile.as_ref().filter(|_| stage != Stage::BeforeLink) {
                profile::run(&context, path);
            }
            prepare::release(&context);
        }
        Task::Analyze { print } => {
            let text = gc2stack::describe(&context);
            if print {
                eprint!("{text}");
            }
        }
        _ => {}
    }
    let changed = context.finish();
    if task == Task::Release {
        let statistics = ledger.take_statistics();
        if options.stats {
            eprint!("{statistics}");
        }
    }
    changed
}
