//! Reads the verdicts on allocations from LLVM's YAML remark files.

use crate::report::model::{Place, Remark, Step, Verdict};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The remarks of `simplify-drtcalls` that decide the fate of an allocation.
const SIMPLIFY_VERDICTS: &[&str] = &["unused", "append-concat", "literal-table", "table-not-read-only"];

#[derive(Deserialize)]
enum Document {
    Passed(Body),
    Missed(Body),
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Body {
    pass: String,
    name: String,
    debug_loc: Option<Place>,
    function: String,
    #[serde(default)]
    args: Vec<Argument>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Argument {
    string: Option<String>,
    step: Option<String>,
    symbol: Option<String>,
    detail: Option<String>,
    inlined_at: Option<IgnoredAny>,
    debug_loc: Option<Place>,
}

/// Files that are named, and those in the named folders that a compiler or lld would have written.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        // A folder may hold much else, such as broken links.
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().flatten();
        let remarks = entries.filter(|entry| {
            let name = entry.file_name().to_string_lossy();
            entry.file_type().is_file() && (entry.depth() == 0 || name.contains(".opt.") && name.contains(".yaml"))
        });
        files.extend(remarks.map(|entry| entry.into_path()));
    }
    // Links may lead to one file twice.
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
}

fn verdict(promoted: bool, reason: String, arguments: Vec<Argument>) -> Verdict {
    let (mut message, mut steps) = (String::new(), Vec::<Step>::new());
    for Argument { string, step, symbol, detail, debug_loc, .. } in arguments {
        steps.extend(step.map(|action| Step { action, symbol: None, detail: None, place: debug_loc }));
        match steps.last_mut() {
            Some(step) => (step.symbol, step.detail) = (step.symbol.take().or(symbol), step.detail.take().or(detail)),
            None => message.extend(string),
        }
    }
    Verdict { promoted, reason, message: message.trim_end_matches(": ").into(), steps }
}

/// Nearly all of a file that a host wrote unfiltered is from other passes, and not worth parsing.
fn is_ours(document: &str) -> bool {
    let pass = document.lines().find_map(|line| line.strip_prefix("Pass:"));
    pass.is_some_and(|pass| matches!(pass.trim(), "dgc2stack" | "simplify-drtcalls"))
}

fn read(path: &Path) -> Result<Vec<Remark>> {
    let text = super::text(path)?;
    ensure!(text.is_empty() || text.starts_with("--- !"), "{} is not a YAML remark file of LLVM's", path.display());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let at_link = name.contains(".opt.ld.") || name.contains(".thin.");
    let (mut remarks, mut line) = (Vec::new(), 1);
    for document in text.split_inclusive("\n...\n") {
        if is_ours(document) {
            let malformed = || format!("{}:{line}: the remark that starts here is malformed", path.display());
            let (promoted, body) = match yaml_serde::from_str(document).with_context(malformed)? {
                Document::Passed(body) => (true, body),
                Document::Missed(body) => (false, body),
            };
            if body.pass == "dgc2stack" || SIMPLIFY_VERDICTS.contains(&body.name.as_str()) {
                let calls = body.args.iter().filter(|argument| argument.inlined_at.is_some());
                let inlined_at = calls.filter_map(|call| call.debug_loc.clone()).collect();
                let verdict = verdict(promoted, body.name, body.args);
                remarks.push(Remark { place: body.debug_loc, inlined_at, function: body.function, verdict, at_link });
            }
        }
        line += document.lines().count();
    }
    Ok(remarks)
}

pub fn read_all(files: &[PathBuf]) -> Result<Vec<Remark>> {
    Ok(files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
