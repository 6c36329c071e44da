//! The source files that remarks point into.

use crate::report::model::{Place, Site};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ops::Range;
use std::path::{self, Path, PathBuf};

struct Source {
    lines: Vec<String>,
    is_local: bool,
}

pub struct Sources(BTreeMap<String, Source>);

/// A line, and the word in it that a place points at.
pub struct Excerpt<'a> {
    pub line: &'a str,
    pub word: Range<usize>,
}

impl Sources {
    /// A relative path starts where the compiler ran: here, or in a folder that holds one of the report's inputs.
    pub fn load(sites: &[Site], inputs: &[PathBuf]) -> Result<Self> {
        let here = env::current_dir()?;
        let inputs = inputs.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
        let folders: BTreeSet<&Path> = inputs.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        let places = sites.iter().flat_map(Site::places);
        let load = |name: &String| {
            let bases = [here.as_path()].into_iter().chain(folders.iter().rev().copied());
            let path = bases.map(|base| base.join(name)).find(|path| path.is_file());
            let text = path.and_then(|path| super::text(&path).ok()).unwrap_or_default();
            // dub names the packages that it fetched by relative paths.
            let inside = Path::new(name).strip_prefix(&here).unwrap_or(name.as_ref());
            let is_local = inside.is_relative() && !inside.iter().any(|folder| folder == ".dub");
            (name.clone(), Source { lines: text.lines().map(String::from).collect(), is_local })
        };
        Ok(Self(places.map(|place| &place.file).collect::<BTreeSet<_>>().into_iter().map(load).collect()))
    }

    pub fn is_local(&self, place: &Place) -> bool {
        self.0[&place.file].is_local
    }

    /// `None` if the file is gone or has become too short.
    pub fn excerpt(&self, place: &Place) -> Option<Excerpt<'_>> {
        let line = self.0[&place.file].lines.get(place.line.checked_sub(1)?)?;
        Some(Excerpt { line, word: word_at(line, place.column) })
    }
}

/// Columns count bytes from 1. One that is 0, or not in the line, stands for all of it.
fn word_at(line: &str, column: usize) -> Range<usize> {
    let Some(rest) = column.checked_sub(1).and_then(|start| line.get(start..)).filter(|rest| !rest.is_empty()) else {
        return line.len() - line.trim_start().len()..line.len();
    };
    let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
    column - 1..column - 1 + word.max(rest.chars().next().map_or(0, char::len_utf8))
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_column_marks_whole_characters() {
        let line = "  é = new→B;";
        let marked = |column| &line[super::word_at(line, column)];
        assert_eq!([3, 6, 8, 11].map(marked), ["é", "=", "new", "→"]);
        assert_eq!([0, 4, 99].map(marked), ["é = new→B;"; 3]);
    }
}
