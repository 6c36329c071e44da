//! Reads the file that a program built with the option `profile` appends to.

use super::site::{Cost, Place};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;

const HEADER: &str = "# drtopt profile ";
const VERSION: &str = "1";

pub struct Row {
    pub cost: Cost,
    pub place: Option<Place>,
    pub function: String,
}

fn place(text: &str) -> Option<Place> {
    let mut parts = text.rsplitn(3, ':');
    Some(Place { column: parts.next()?.parse().ok()?, line: parts.next()?.parse().ok()?, file: parts.next()?.into() })
}

fn row(line: &str) -> Option<Row> {
    let [calls, bytes, location, function] = line.split('\t').collect::<Vec<_>>().try_into().ok()?;
    let cost = Cost { calls: calls.parse().ok()?, bytes: bytes.parse().ok()? };
    Some(Row { cost, place: if location == "?" { None } else { Some(place(location)?) }, function: function.into() })
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read the profile {name}"))?;
    let text = String::from_utf8_lossy(&bytes);
    ensure!(text.starts_with(HEADER), "{name} is not a drtopt profile: it does not start with `{HEADER}{VERSION}`");
    let mut rows = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        match line.strip_prefix(HEADER) {
            Some(version) => ensure!(
                version == VERSION,
                "{name}:{number}: this drtopt reads profiles of version {VERSION}, not {version}; \
                 delete the file, then build and run the program again"
            ),
            None => rows.push(row(line).with_context(|| {
                format!("{name}:{number}: expected calls, bytes, FILE:LINE:COLUMN and a function, between tabs")
            })?),
        }
    }
    Ok(rows)
}
