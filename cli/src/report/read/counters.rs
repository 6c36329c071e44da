//! Reads the file that a program built with the option `profile` appends to.

use crate::report::model::{Cost, Frame, Owner, Place, Profile, Stack};
use anyhow::{Context, Result, ensure};
use std::path::Path;

pub const DEFAULT_FILE: &str = "drtopt.profile";
const HEADER: &str = "# drtopt profile ";
/// Version 2 follows a row's function with the calls through which its site was inlined there.
const VERSIONS: [&str; 2] = ["1", "2"];

fn add_row(line: &str, profile: &mut Profile) -> Option<()> {
    let [calls, bytes, site, function, ref inlined_at @ ..] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let first = profile.frames.len();
    for &text in [&site].into_iter().chain(inlined_at.iter().filter(|text| !text.is_empty())) {
        let place = if text == "?" { None } else { Some(Place::parse(text)?) };
        // A counter is charged to its own site, whoever wrote that.
        profile.frames.push(Frame { function: function.into(), place, owner: Owner::User });
    }
    let cost = Cost { calls: calls.parse().ok()?, bytes: bytes.parse().ok()? };
    profile.stacks.push(Stack { cost, frames: (first..profile.frames.len()).collect() });
    Some(())
}

pub fn read(path: &Path, profile: &mut Profile) -> Result<()> {
    let (name, text) = (path.display(), super::text(path)?);
    ensure!(text.starts_with(HEADER), "{name} is not a drtopt profile: it does not start with `{HEADER}VERSION`");
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match line.strip_prefix(HEADER) {
            Some(version) => ensure!(
                VERSIONS.contains(&version.trim()),
                "{name}:{number}: this drtopt reads profiles of version {}, not {version}; upgrade it",
                VERSIONS.join(" and ")
            ),
            None => add_row(line, profile).with_context(|| {
                format!("{name}:{number}: expected calls, bytes, FILE:LINE:COLUMN and a function, between tabs")
            })?,
        }
    }
    Ok(())
}
