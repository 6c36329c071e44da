//! The program to try: how to build it, and what to run it with.

use crate::hosts::{Given, Host};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// dub's other commands. Any other first word is an option, a package or a file.
const OTHER_DUB_COMMANDS: &[&str] =
    &["test", "lint", "generate", "describe", "clean", "init", "add", "fetch", "remove", "upgrade", "list", "search"];

pub struct Subject {
    pub host: Host,
    /// For dub, what follows `build`.
    pub build_arguments: Vec<OsString>,
    pub program_arguments: Vec<OsString>,
    input: Option<PathBuf>,
}

fn check_ldc(given: &Given, arguments: &[OsString]) -> Result<()> {
    let runs = arguments.iter().any(|argument| argument == "-run" || argument == "--run");
    ensure!(!runs, "leave out -run: the program is run anyway, with the arguments after `--`");
    if let Some(flag) = given.flags().find(|flag| ["c", "lib", "shared", "o-"].contains(flag)) {
        bail!("with -{flag}, ldc2 makes no program to run");
    }
    ensure!(!given.has_any(&["betterC"]), "a -betterC program has no garbage collector to measure");
    let level = given.flags().rfind(|flag| ["O", "O0", "O1", "O2", "O3", "O4", "O5", "Os", "Oz"].contains(flag));
    ensure!(level.is_some_and(|it| !["O0", "O1"].contains(&it)), "drtopt works on optimised builds; add -O3");
    Ok(())
}

fn complete_dub(given: &Given, arguments: &mut Vec<OsString>) -> Result<()> {
    match arguments.first().and_then(|word| word.to_str()) {
        Some("build" | "run") => drop(arguments.remove(0)),
        Some(other) if OTHER_DUB_COMMANDS.contains(&other) => bail!("use `dub build` or `dub run`, not `dub {other}`"),
        Some(file) if file.ends_with(".d") && !given.has_any(&["single"]) => arguments.insert(0, "--single".into()),
        _ => {}
    }
    let names_type = |word: &String| word.starts_with("-b") || word.split('=').next() == Some("--build");
    if !given.words().iter().any(names_type) {
        arguments.push("--build=release".into());
    }
    Ok(())
}

impl Subject {
    /// `words` are the host's name, its arguments and, after `--`, the program's.
    pub fn parse(words: &[OsString], input: Option<&Path>) -> Result<Self> {
        let mut parts = words[1..].splitn(2, |word| word == "--").map(<[_]>::to_vec);
        let (mut build_arguments, program_arguments) = (parts.next().unwrap_or_default(), parts.next());
        let given = Given::new(&build_arguments);
        let host = match words[0].to_str() {
            Some("ldc2") => check_ldc(&given, &build_arguments).map(|()| Host::Ldc2)?,
            Some("dub") => complete_dub(&given, &mut build_arguments).map(|()| Host::Dub)?,
            _ => bail!("expected ldc2 or dub, not `{}`; the program's arguments go after `--`", words[0].display()),
        };
        let program_arguments = program_arguments.unwrap_or_default();
        let subject = Self { host, build_arguments, program_arguments, input: input.map(Path::to_owned) };
        // A mistake shows before the builds.
        subject.input()?;
        Ok(subject)
    }

    /// The file for standard input, from its start.
    pub fn input(&self) -> Result<Option<Stdio>> {
        let open = |path: &PathBuf| File::open(path).with_context(|| format!("cannot read {}", path.display()));
        Ok(self.input.as_ref().map(open).transpose()?.map(Stdio::from))
    }
}
