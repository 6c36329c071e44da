//! One clean build of the subject. All that it makes is in the scratch folder.

use super::record::{self, Record};
use super::{Subject, Supervisor, probe};
use crate::hosts::{Host, Invocation, Switches, dub_compiler, ldc_behind, take_compiler};
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::Instant;
use walkdir::WalkDir;

const WRAPPER_FOLDER: &str = "compiler";

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Stock,
    Optimized,
    /// Optimised, with remarks and the sampling probe.
    Sampled,
}

pub struct Build {
    /// Holds the remarks, if there are any.
    pub folder: PathBuf,
    pub compiler: PathBuf,
    pub program: PathBuf,
    pub seconds: f64,
}

pub struct Outcome {
    pub status: ExitStatus,
    pub seconds: f64,
    pub record: Record,
}

fn flag(name: &str, path: &Path) -> OsString {
    OsString::from_iter([name.as_ref(), path.as_os_str()])
}

/// A compiler for dub that adds `link_flag`, which does nothing in the steps that do not link.
fn wrap(compiler: &Path, link_flag: &OsString, folder: &Path) -> Result<PathBuf> {
    // dub goes by the name for the style of the flags.
    let script = folder.join(WRAPPER_FOLDER).join(compiler.file_name().unwrap_or_default());
    fs::create_dir(folder.join(WRAPPER_FOLDER))?;
    let quote = shlex::bytes::try_quote;
    let (compiler, link_flag) = (quote(compiler.as_os_str().as_bytes())?, quote(link_flag.as_bytes())?);

    fs::write(&script, [b"#!/bin/sh\nexec ", &*compiler, b" ", &*link_flag, b" \"$@\"\n"].concat())?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
    Ok(script)
}

/// The command, and the ldc2 that it ends up running.
fn command(subject: &Subject, variant: Variant, switches: &Switches, folder: &Path) -> Result<(Command, PathBuf)> {
    let (host, mut arguments) = (subject.host, subject.build_arguments.clone());
    let program = host.programs(switches)?.into_iter().next();
    let program = program.with_context(|| format!("there is no {} on PATH; install it", host.name()))?;
    let ldc = if host == Host::Dub { dub_compiler(take_compiler(&mut arguments))? } else { program.clone() };
    let link_probe = flag("-L", &probe::object(&ldc_behind(&ldc)?, variant == Variant::Sampled)?);
    if host == Host::Dub {
        // It builds every package under TMPDIR, and leaves the project's own program where it is.
        arguments.splice(0..0, ["build".into(), "--temp-build".into()]);
    } else {
        let outputs = [flag("-of=", &folder.join("program")), flag("-od=", folder), "--oq".into()];
        arguments.extend(outputs.into_iter().chain([link_probe.clone()]));
    }
    let (mut command, dub_compiler) = if variant == Variant::Stock {
        let mut command = Command::new(program);
        command.args(arguments);
        (command, (host == Host::Dub).then(|| ldc.clone()))
    } else {
        let mut switches = switches.clone();
        switches.remarks = variant == Variant::Sampled;
        if host == Host::Dub {
            switches.link_output_in = Some(folder.join("remarks"));
            arguments.push(flag("--compiler=", &ldc));
        }
        let invocation = Invocation::new(host, program, arguments, &switches)?;
        (invocation.command(), invocation.compiler)
    };
    if let Some(compiler) = dub_compiler {
        command.arg(flag("--compiler=", &wrap(&compiler, &link_probe, folder)?)).env("TMPDIR", folder);
    }
    Ok((command, ldc))
}

/// Passes drtopt's own notes on at once, and returns the other lines.
fn collect_log(reader: io::PipeReader) -> Vec<String> {
    let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
    let mut log = Vec::new();
    for line in lines.map(|line| String::from_utf8_lossy(&line).into_owned()) {
        if line.starts_with("drtopt:") { eprintln!("{line}") } else { log.push(line) }
    }
    log
}

/// The root package is linked last.
fn newest_program(folder: &Path) -> Option<PathBuf> {
    let files = WalkDir::new(folder).into_iter().flatten();
    let programs = files.filter_map(|entry| {
        let metadata = fs::symlink_metadata(entry.path()).ok()?;
        let is_other = entry.path().starts_with(folder.join(WRAPPER_FOLDER))
            || entry.path().extension().is_some_and(|it| it == "so");
        let is_program = metadata.is_file() && metadata.permissions().mode() & 0o100 != 0 && !is_other;
        is_program.then(|| (metadata.modified().ok(), entry.into_path()))
    });
    programs.max().map(|(_, path)| path)
}

impl Build {
    pub fn new(subject: &Subject, variant: Variant, switches: &Switches, supervisor: &mut Supervisor) -> Result<Self> {
        let how = if variant == Variant::Stock { "without" } else { "with" };
        eprintln!("Building {how} drtopt");
        let folder = supervisor.scratch().join(how);
        fs::create_dir(&folder)?;
        let (mut command, compiler) = command(subject, variant, switches, &folder)?;
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let log = thread::spawn(|| collect_log(reader));
        let start = Instant::now();
        let status = supervisor.run(command)?;
        let seconds = start.elapsed().as_secs_f64();
        supervisor.ensure_not_stopped()?;
        let log = log.join().unwrap_or_default().join("\n");
        ensure!(status.success(), "the build {how} drtopt failed ({status}):\n{log}");
        let program = newest_program(&folder)
            .context("the build made no program; for a library, name a package or configuration that is executable")?;
        Ok(Self { folder, compiler, program, seconds })
    }

    /// `connect` sets the standard streams.
    pub fn run(
        &self,
        subject: &Subject,
        supervisor: &mut Supervisor,
        connect: impl FnOnce(&mut Command),
    ) -> Result<Outcome> {
        // Every build runs under one path, since a program may print it.
        let place = supervisor.scratch().join("run");
        let (program, record) = (place.join(self.program.file_name().unwrap_or_default()), place.join(".record"));
        fs::create_dir(&place)?;
        fs::hard_link(&self.program, &program)?;
        Record::prepare(&record)?;
        let mut command = Command::new(&program);
        command.args(&subject.program_arguments).env(record::VARIABLE, &record);
        connect(&mut command);
        if let Some(input) = subject.input()? {
            command.stdin(input);
        }
        let start = Instant::now();
        let status = supervisor.run(command)?;
        let outcome = Outcome { status, seconds: start.elapsed().as_secs_f64(), record: Record::read(&record)? };
        fs::remove_dir_all(place)?;
        Ok(outcome)
    }
}
