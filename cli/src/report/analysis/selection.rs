//! Which sites the user asks for.

use crate::report::model::{OMITTED_FOLDERS, Place, Site, Status};
use anyhow::{Result, bail};
use clap::Args;
use std::path::Path;

#[derive(Args, Default)]
pub struct Filters {
    /// Also show the sites in files outside this folder, such as Phobos's
    #[arg(long)]
    all: bool,
    /// Only the sites that are kept on the heap, in at least one copy
    #[arg(long, conflicts_with = "promoted")]
    kept: bool,
    /// Only the sites that are promoted, in at least one copy
    #[arg(long)]
    pub promoted: bool,
    /// Only the sites with this reason or rewrite, as the totals name it
    #[arg(long, value_name = "NAME")]
    pub reason: Vec<String>,
    /// Only the sites whose file's path contains this
    #[arg(long, value_name = "TEXT")]
    file: Option<String>,
    /// Only the sites in a function whose demangled name contains this
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
    #[arg(skip)]
    pub line: Option<Line>,
}

/// `FILE:LINE`, where the file may lack its first folders.
pub struct Line {
    file: String,
    number: usize,
}

impl Line {
    /// A column may follow, and is ignored.
    pub fn parse(text: &str) -> Option<Self> {
        let place = Place::parse(text).or_else(|| Place::parse(&format!("{text}:0")))?;
        Some(Self {
            file: place.file.trim_start_matches(OMITTED_FOLDERS).trim_start_matches("./").into(),
            number: place.line,
        })
    }

    fn is_in_file(&self, place: &Place) -> bool {
        let file = Path::new(&place.file);
        file.ends_with(&self.file) || file.canonicalize().is_ok_and(|it| it == Path::new(&self.file))
    }

    fn is_at(&self, site: &Site) -> bool {
        site.place.as_ref().is_some_and(|place| place.line == self.number && self.is_in_file(place))
    }

    pub fn ensure_is_among(&self, sites: &[Site]) -> Result<()> {
        if sites.iter().any(|site| self.is_at(site)) {
            return Ok(());
        }
        let Self { file, number } = self;
        let in_file = sites.iter().filter_map(|site| site.place.as_ref()).filter(|place| self.is_in_file(place));
        match in_file.min_by_key(|place| place.line.abs_diff(*number)) {
            Some(near) => {
                bail!("no allocation is known at {file}:{number}; the nearest is {}:{}", near.file, near.line)
            }
            None => bail!("no allocation is known in a file whose path ends with {file}"),
        }
    }
}

impl Filters {
    pub fn select(&self, site: &Site) -> bool {
        let mut functions = site.verdicts.iter().flat_map(|copies| &copies.functions);
        let mut reasons = site.verdicts.iter().map(|copies| &copies.verdict.reason);
        (!self.kept || site.status != Status::Promoted)
            && (!self.promoted || site.status != Status::Kept)
            && (self.reason.is_empty() || reasons.any(|reason| self.reason.contains(reason)))
            && self.file.as_ref().is_none_or(|text| site.place.as_ref().is_some_and(|place| place.file.contains(text)))
            && self.function.as_ref().is_none_or(|text| functions.any(|function| function.contains(text)))
            && self.line.as_ref().is_none_or(|line| line.is_at(site))
    }

    /// Whether sites outside this folder are wanted too.
    pub fn reach_everywhere(&self) -> bool {
        self.all || self.file.is_some() || self.line.is_some()
    }
}
