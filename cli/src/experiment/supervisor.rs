//! Waits for child processes, and outlives the signals that stop them, to report and to remove the scratch folder.

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGINT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use std::path::Path;
use std::process::{Command, ExitStatus};
use tempfile::TempDir;

pub struct Supervisor {
    signals: SignalsInfo<WithRawSiginfo>,
    was_stopped: bool,
    scratch: TempDir,
}

impl Supervisor {
    pub fn new() -> Result<Self> {
        let scratch = TempDir::with_prefix("drtopt-").context("cannot make a scratch folder; TMPDIR says where")?;
        Ok(Self { signals: SignalsInfo::new([SIGCHLD, SIGINT, SIGTERM])?, was_stopped: false, scratch })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Takes the command, so that our ends of its pipes are closed.
    pub fn run(&mut self, mut command: Command) -> Result<ExitStatus> {
        let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        drop(command);
        loop {
            for signal in self.signals.wait().filter(|signal| signal.si_signo != SIGCHLD) {
                self.was_stopped = true;
                // What the kernel sends for Ctrl-C has reached the child too.
                if signal.si_code <= 0 {
                    let same = if signal.si_signo == SIGINT { Signal::INT } else { Signal::TERM };
                    kill_process(Pid::from_child(&child), same)?;
                }
            }
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
        }
    }

    pub fn ensure_not_stopped(&self) -> Result<()> {
        ensure!(!self.was_stopped, "stopped by a signal");
        Ok(())
    }
}
