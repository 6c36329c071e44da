//! Whether the two builds print the same and end in the same way.

use anyhow::Result;
use serde::Serialize;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// How much of a line is shown before and after the first byte that differs.
const CONTEXT_BYTES: usize = 40;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    Stdout,
    Stderr,
    Status,
}

#[derive(Serialize)]
pub struct Difference {
    pub aspect: Aspect,
    /// Both runs were without drtopt, so this says nothing about it.
    pub between_runs_without: bool,
    pub line: usize,
    /// `None` if that output has ended.
    pub expected: Option<String>,
    pub found: Option<String>,
}

/// Compares each run with the first, which is one without drtopt. A run leaves each aspect in a file.
pub struct Behaviour {
    folder: PathBuf,
    pub differences: Vec<Difference>,
}

impl Aspect {
    pub fn name(self) -> &'static str {
        match self {
            Aspect::Stdout => "standard output",
            Aspect::Stderr => "standard error",
            Aspect::Status => "exit status",
        }
    }
}

fn excerpt(line: &[u8], at: usize) -> Option<String> {
    let (start, end) = (at.saturating_sub(CONTEXT_BYTES), line.len().min(at + CONTEXT_BYTES));
    let text: String = String::from_utf8_lossy(&line[start..end]).escape_debug().collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    (!line.is_empty()).then(|| format!("{}{text}{}", ellipsis(start > 0), ellipsis(end < line.len())))
}

/// The line's number, and how each side has it.
fn first_difference(expected: &Path, found: &Path) -> Result<Option<(usize, [Option<String>; 2])>> {
    let mut readers = [BufReader::new(File::open(expected)?), BufReader::new(File::open(found)?)];
    let mut lines = [Vec::new(), Vec::new()];
    for number in 1.. {
        for (reader, line) in readers.iter_mut().zip(&mut lines) {
            line.clear();
            reader.read_until(b'\n', line)?;
        }
        if lines[0] != lines[1] {
            let at = lines[0].iter().zip(&lines[1]).take_while(|(left, right)| left == right).count();
            return Ok(Some((number, lines.map(|line| excerpt(&line, at)))));
        } else if lines[0].is_empty() {
            break;
        }
    }
    Ok(None)
}

impl Behaviour {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), differences: Vec::new() }
    }

    /// Where the next run is to leave this aspect.
    pub fn file(&self, aspect: Aspect) -> PathBuf {
        self.folder.join(aspect.name())
    }

    pub fn check_run(&mut self, is_without: bool) -> Result<()> {
        for aspect in [Aspect::Stdout, Aspect::Stderr, Aspect::Status] {
            let (latest, first) = (self.file(aspect), self.file(aspect).with_extension("first"));
            let known = self.differences.iter().find(|it| it.aspect == aspect);
            if !first.exists() {
                fs::rename(latest, first)?;
            } else if known.is_none_or(|known| is_without && !known.between_runs_without)
                && let Some((line, [expected, found])) = first_difference(&first, &latest)?
            {
                self.differences.retain(|it| it.aspect != aspect);
                self.differences.push(Difference { aspect, between_runs_without: is_without, line, expected, found });
            }
        }
        Ok(())
    }
}
