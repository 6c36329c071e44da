//! dub gets a compiler that is a script for `drtopt ldc2`.
//!
//! DFLAGS would not do: dub splits it at spaces and lets it replace the default build type, and it cannot follow
//! a `-flto` in a recipe. The script's path is part of dub's cache key.

use super::recipe::{Product, Request};
use super::step::Level;
use super::{Reach, Switches, joined, ldc, remarks};
use crate::{cache, tools};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

const REMARKS_FOLDER: &str = "drtopt-remarks";

pub fn end_of_options(arguments: &[OsString]) -> usize {
    arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len())
}

/// Removes the user's `--compiler`, since the script calls it.
pub fn take_compiler(arguments: &mut Vec<OsString>) -> Option<OsString> {
    let options = &arguments[..end_of_options(arguments)];
    if let Some(at) = options.windows(2).position(|pair| pair[0] == "--compiler") {
        return arguments.drain(at..at + 2).next_back();
    }
    let at = options.iter().position(|option| option.as_bytes().starts_with(b"--compiler="))?;
    Some(OsStr::from_bytes(&arguments.remove(at).as_bytes()["--compiler=".len()..]).into())
}

/// The ldc2 or ldmd2 that the script calls.
pub fn compiler(chosen: Option<OsString>) -> Result<PathBuf> {
    let name = chosen.or_else(|| env::var_os("DC").filter(|name| !name.is_empty())).unwrap_or("ldc2".into());
    let is_ldc = Path::new(&name).file_name().is_some_and(|file| file.to_string_lossy().contains("ldc"));
    let is_ldc = is_ldc || ldc::is_ldmd(name.as_ref());
    ensure!(is_ldc, "the plugin needs ldc2, but --compiler or DC names {}", name.display());
    tools::find(&name)
        .with_context(|| format!("there is no program {}; install LDC, or use --compiler", name.display()))
}

/// What all the steps of a build must agree on.
fn plan(dub: &Path, compiler: &Path, options: &[OsString], switches: &Switches) -> Result<(Reach, Level)> {
    let Some(request) = Request::read(options) else { return Ok((Reach::Passes, Level::Low)) };
    let ldc = ldc::behind(compiler)?;
    let Ok(recipe) = request.describe(dub, &ldc) else {
        // If the recipe is at fault, dub will say so itself.
        if !switches.passes_only {
            eprintln!("drtopt: `dub describe` fails here, so the passes run on each module alone");
        }
        return Ok((Reach::Passes, Level::Low));
    };
    let level = ldc::level_of(&recipe.flags);
    if level == Level::Low {
        eprintln!("drtopt: this build is not optimised, so it gains nothing; add -b release");
    }
    let reach = match recipe.product {
        _ if switches.passes_only || level == Level::Low => Reach::Passes,
        Product::Other => Reach::of_open_build(&recipe.flags),
        _ if switches.whole_program => Reach::demanded(&recipe.flags),
        product => Reach::of_closed_build(&ldc, &recipe.flags, product == Product::Executable)?,
    };
    Ok((reach, level))
}

fn switch(name: &str, value: impl ValueEnum) -> OsString {
    joined(name, value.to_possible_value().expect("no value is hidden").get_name())
}

pub fn script(dub: &Path, plugin: &Path, arguments: &mut Vec<OsString>, switches: &Switches) -> Result<PathBuf> {
    let compiler = compiler(take_compiler(arguments))?;
    let (reach, level) = plan(dub, &compiler, &arguments[..end_of_options(arguments)], switches)?;
    // dub goes by the name for the style of the flags.
    let name = if ldc::is_ldmd(&compiler) { "ldmd2" } else { "ldc2" };
    let mut words = vec![env::current_exe()?.into(), joined("--program=", compiler)];
    words.extend([switch("--dub-reach=", reach), switch("--dub-level=", level)]);
    words.extend(switches.for_each_step().map(OsString::from));
    if switches.remarks {
        let folder = path::absolute(switches.link_output_in.as_deref().unwrap_or(REMARKS_FOLDER.as_ref()))?;
        remarks::clear_links(&folder).with_context(|| format!("cannot clear {}", folder.display()))?;
        words.push(joined("--link-output-in=", folder));
    }
    let command = shlex::bytes::try_join(words.iter().map(|word| word.as_bytes()))?;
    let script = [b"#!/bin/sh\nexec ", &command[..], b" ldc2 \"$@\"\n"].concat();
    let folder = cache::folder("dub", (&script, plugin), |folder| {
        fs::write(folder.join(name), &script)?;
        Ok(fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755))?)
    })?;
    Ok(folder.join(name))
}
