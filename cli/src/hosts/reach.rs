//! How much of the program the optimiser gets to see.

use super::{Given, Lto};
use crate::tools;
use anyhow::Result;
use clap::ValueEnum;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Debug, ValueEnum)]
pub enum Reach {
    /// The passes run, and nothing else in the build changes.
    Passes,
    /// Each module, with the small functions of Phobos and druntime. Any linker and any other code can use the output.
    Module,
    /// The same, with every template that the module uses. Only the steps of one executable may do this.
    Templates,
    /// Everything: the compiler emits unoptimised bitcode, and the link optimises it all at once.
    Program,
    /// Everything, through the user's own `-flto=thin`.
    OwnThin,
    /// Everything, through the user's own `-flto=full`.
    OwnFull,
}

/// The starts of the flags whose work is in the compiler's optimiser or code generator, or that choose another
/// platform or linker. The link would not honour them.
const OBSTACLES: &str = "betterC cache code-model disable-inlining disable-loop disable-simplify-libcalls disable-slp \
    emulated-tls enable-dynamic-compile enable-inlining=0 enable-inlining=false float-abi fmemory-profile fp-contract \
    fprofile fsanitize fsave-optimization-record ffat-lto fxray inline-threshold link-internally m32 mabi march \
    mdcompute mtriple output- pass-remarks plugin relocation-model=static unroll Xcc=-fuse-ld Xcc=--ld-path";

fn obstacle(given: &Given) -> Option<String> {
    let other_linker = given.value("linker").filter(|&linker| linker != "lld");
    let prefixes: Vec<_> = OBSTACLES.split(' ').collect();
    given.starting_with(&prefixes).next().or(other_linker.map(|linker| format!("--linker={linker}")))
}

impl Reach {
    fn own(lto: Lto) -> Reach {
        if lto == Lto::Thin { Reach::OwnThin } else { Reach::OwnFull }
    }

    pub fn lto(self) -> Option<Lto> {
        match self {
            Reach::Passes | Reach::Module | Reach::Templates => None,
            Reach::OwnThin => Some(Lto::Thin),
            Reach::Program | Reach::OwnFull => Some(Lto::Full),
        }
    }

    /// For a step that is one of several in a build that has this reach: the step's own flags win.
    pub fn in_step(self, given: &Given, links: bool) -> Reach {
        match given.lto() {
            Some(lto) if self.lto().is_some() => Reach::own(lto),
            _ if self == Reach::Program && !links && obstacle(given).is_some() => Reach::Passes,
            _ => self,
        }
    }

    /// For an optimised build whose objects go only to its own link. Says what keeps it from the whole program.
    pub fn of_closed_build(ldc: &Path, given: &Given, is_executable: bool) -> Result<Reach> {
        if let Some(flag) = obstacle(given) {
            eprintln!("drtopt: with {flag}, the passes run on each module alone, and not on the whole program");
            return Ok(Reach::Passes);
        }
        if let Some(lto) = given.lto() {
            return Ok(Reach::own(lto));
        }
        if tools::matching_lld(ldc).is_ok() {
            return Ok(Reach::Program);
        }
        let major = tools::llvm_major(ldc)?;
        eprintln!("drtopt: install ld.lld {major} (Debian: lld-{major}) to optimise across packages and into Phobos");
        Ok(if is_executable { Reach::Templates } else { Reach::Module })
    }

    /// For `--whole-program`. Under ThinLTO the compiler's optimiser runs, and so honours every flag.
    pub fn demanded(given: &Given) -> Reach {
        given.lto().or(obstacle(given).map(|_| Lto::Thin)).map_or(Reach::Program, Reach::own)
    }

    /// For an optimised build whose objects others will link.
    pub fn of_open_build(given: &Given) -> Reach {
        let has_own_runtime = given.starting_with(&["defaultlib", "link-defaultlib-debug"]).next().is_some();
        if has_own_runtime || obstacle(given).is_some() { Reach::Passes } else { Reach::Module }
    }
}
