//! The file in which `drtopt profile` keeps a run, with its remarks, for later reports.

use crate::output;
use crate::report::model::Profile;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const DEFAULT_FILE: &str = "drtopt-profile.json";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct File<Body> {
    drtopt_sampled_profile: u32,
    #[serde(flatten)]
    body: Body,
}

#[derive(Deserialize)]
struct Skipped {}

pub fn write(path: &Path, profile: &Profile) -> Result<()> {
    output::write(path, serde_json::to_string(&File { drtopt_sampled_profile: VERSION, body: profile })?)
}

/// `None` if the file is not JSON at all.
pub fn read(path: &Path) -> Result<Option<Profile>> {
    let (name, text) = (path.display(), super::text(path)?);
    if !text.trim_start().starts_with('{') {
        return Ok(None);
    }
    let foreign = || format!("{name} is not a profile that `drtopt profile` wrote");
    let version = serde_json::from_str::<File<Skipped>>(&text).with_context(foreign)?.drtopt_sampled_profile;
    ensure!(
        version == VERSION,
        "{name}: this drtopt reads sampled profiles of version {VERSION}, not {version}; upgrade it"
    );
    let profile: Profile = serde_json::from_str(&text).with_context(foreign)?;
    let is_whole = |frames: &[usize]| frames.iter().max().is_some_and(|&last| last < profile.frames.len());
    ensure!(profile.stacks.iter().all(|stack| is_whole(&stack.frames)), "{name} is damaged: a stack lacks a frame");
    Ok(Some(profile))
}
