//! The one option grammar: `key=value;flag`.

use super::table;
use crate::analysis::stack::Budgets;
use crate::edit::Config;
use crate::limits::budget;
use crate::transform::classes::devirtualize::DEVIRTUALIZE;
use crate::transform::{Pass, Rewrite};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub off: bool,
    pub gc2stack: bool,
    pub simplify: bool,
    pub strip_externals: bool,
    pub disabled: BTreeSet<&'static str>,
    pub frame_budget: u64,
    pub chain_budget: u64,
    pub recursive_budget: u64,
    pub work_budget: u64,
    pub verify_each: bool,
    pub check: bool,
    pub collector: bool,
    pub runtimes: Vec<PathBuf>,
    pub profile: Option<String>,
    pub limit: Option<u64>,
    pub module_limits: BTreeMap<String, u64>,
    pub log: Option<PathBuf>,
    pub stats: bool,
    pub only_our_remarks: bool,
    pub trace: bool,
    pub phases: bool,
    pub off_phases: Vec<RangeInclusive<u64>>,
    pub debug_phases: Vec<RangeInclusive<u64>>,
    pub dump_dir: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            off: false,
            gc2stack: true,
            simplify: true,
            strip_externals: true,
            disabled: BTreeSet::new(),
            frame_budget: budget::FRAME,
            chain_budget: budget::CHAIN,
            recursive_budget: budget::RECURSIVE,
            work_budget: budget::WORK,
            verify_each: false,
            check: false,
            collector: false,
            runtimes: Vec::new(),
            profile: None,
            limit: None,
            module_limits: BTreeMap::new(),
            log: None,
            stats: false,
            only_our_remarks: false,
            trace: false,
            phases: false,
            off_phases: Vec::new(),
            debug_phases: Vec::new(),
            dump_dir: None,
        }
    }
}

enum Setter {
    Flag(fn(&mut Options)),
    Value(fn(&mut Options, &str) -> Result<(), String>),
}

use Setter::{Flag, Value};

const SETTERS: &[(&str, Setter)] = &[
    ("off", Flag(|options| options.off = true)),
    ("no-dgc2stack", Flag(|options| options.gc2stack = false)),
    ("no-simplify-drtcalls", Flag(|options| options.simplify = false)),
    ("no-strip-externals", Flag(|options| options.strip_externals = false)),
    ("frame-budget", Value(|options, text| bytes(text).map(|bytes| options.frame_budget = bytes))),
    ("chain-budget", Value(|options, text| bytes(text).map(|bytes| options.chain_budget = bytes))),
    ("recursive-budget", Value(|options, text| bytes(text).map(|bytes| options.recursive_budget = bytes))),
    ("work-budget", Value(|options, text| number(text).map(|steps| options.work_budget = steps))),
    ("verify-each", Flag(|options| options.verify_each = true)),
    ("check", Flag(|options| options.check = true)),
    ("collector", Flag(|options| options.collector = true)),
    ("runtime", Value(|options, text| path(text).map(|path| options.runtimes.push(path)))),
    ("profile", Flag(|options| options.profile = Some("drtopt.profile".into()))),
    ("profile", Value(|options, text| path(text).map(|_| options.profile = Some(text.into())))),
    ("limit", Value(limit)),
    ("log", Value(|options, text| path(text).map(|path| options.log = Some(path)))),
    ("stats", Flag(|options| options.stats = true)),
    ("only-our-remarks", Flag(|options| options.only_our_remarks = true)),
    ("trace", Flag(|options| options.trace = true)),
    ("phases", Flag(|options| options.phases = true)),
    ("off-phase", Value(|options, text| ranges(text).map(|ranges| options.off_phases.extend(ranges)))),
    ("debug-phase", Value(|options, text| ranges(text).map(|ranges| options.debug_phases.extend(ranges)))),
    ("dump-dir", Value(|options, text| path(text).map(|path| options.dump_dir = Some(path)))),
];

fn number(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a whole number"))
}

fn bytes(text: &str) -> Result<u64, String> {
    let bytes = number(text)?;
    if bytes > budget::LARGEST { Err(format!("{bytes} is more than {} bytes", budget::LARGEST)) } else { Ok(bytes) }
}

fn path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() { Err("the path is empty".into()) } else { Ok(text.into()) }
}

fn limit(options: &mut Options, text: &str) -> Result<(), String> {
    match text.split_once('@') {
        Some((count, module)) => _ = options.module_limits.insert(module.into(), number(count)?),
        None => options.limit = Some(number(text)?),
    }
    Ok(())
}

/// `3`, `3-7`, or several of them joined by `,` or, since pass parameters cannot hold a comma, by `+`.
fn ranges(text: &str) -> Result<Vec<RangeInclusive<u64>>, String> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let range = number(first)?..=number(last)?;
        if range.is_empty() { Err(format!("the range `{item}` is empty")) } else { Ok(range) }
    };
    text.split([',', '+']).map(range).collect()
}

fn switch_of(rewrite: Rewrite) -> String {
    format!("no-{}", rewrite.name)
}

impl Options {
    /// Every key that the grammar has.
    pub fn keys() -> impl Iterator<Item = String> {
        SETTERS.iter().map(|(key, _)| key.to_string()).chain(table::rewrites().map(switch_of))
    }

    /// Applies `text` on top of what is set. An error names the option at fault.
    pub fn apply(&mut self, text: &str) -> Result<(), String> {
        text.split(';').map(str::trim).filter(|item| !item.is_empty()).try_for_each(|item| self.apply_one(item))
    }

    fn apply_one(&mut self, item: &str) -> Result<(), String> {
        let (key, value) = item.split_once('=').map_or((item, None), |(key, value)| (key.trim(), Some(value.trim())));
        for (_, setter) in SETTERS.iter().filter(|(name, _)| *name == key) {
            match (setter, value) {
                (Flag(set), None) => {
                    set(self);
                    return Ok(());
                }
                (Value(set), Some(value)) => return set(self, value).map_err(|why| format!("option `{key}`: {why}")),
                _ => {}
            }
        }
        if let (Some(rewrite), None) = (table::rewrites().find(|&rewrite| switch_of(rewrite) == key), value) {
            self.disabled.insert(rewrite.name);
            return Ok(());
        }
        let nearest = Self::keys().min_by_key(|known| strsim::damerau_levenshtein(known, key)).unwrap_or_default();
        Err(match value {
            _ if key.contains([',', ' ']) => format!("unknown option `{key}`; options are separated by `;`"),
            _ if nearest != key => format!("unknown option `{key}`; the nearest is `{nearest}`"),
            Some(_) => format!("option `{key}` takes no value; write `{key}`"),
            None => format!("option `{key}` needs a value; write `{key}=...`"),
        })
    }

    fn enables(&self, rewrite: Rewrite) -> bool {
        let pass = match rewrite.pass {
            Pass::Promote => self.gc2stack,
            Pass::Simplify => self.simplify,
            Pass::Either => true,
        };
        pass && !self.disabled.contains(rewrite.name)
    }

    pub(super) fn config(&self) -> Config {
        Config {
            enabled: table::rewrites().filter(|&rewrite| self.enables(rewrite)).map(|rewrite| rewrite.name).collect(),
            budgets: Budgets { frame: self.frame_budget, chain: self.chain_budget, recursive: self.recursive_budget },
            work_budget: self.work_budget,
            closes_sets: self.enables(DEVIRTUALIZE),
            check: self.check,
            verify_each: self.verify_each,
        }
    }

    /// Leaves only the rewrites that do not grow the code.
    pub fn for_size(mut self) -> Self {
        self.disabled.extend(table::rewrites().filter(|rewrite| rewrite.grows_code).map(|rewrite| rewrite.name));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn parse(text: &str) -> Result<Options, String> {
        let mut options = Options::default();
        options.apply(text).map(|()| options)
    }

    #[test]
    fn reads_flags_and_values() {
        let options = parse(" check; frame-budget = 512;;no-cast;limit=3;limit=4@a@b.d;off-phase=2+5-7,9").unwrap();
        let enabled = options.config().enabled;
        assert!(options.check && !enabled.contains("cast") && enabled.contains("fixed"));
        assert_eq!((options.frame_budget, options.limit, options.module_limits["a@b.d"]), (512, Some(3), 4));
        assert_eq!(options.off_phases, [2..=2, 5..=7, 9..=9]);
    }

    #[test]
    fn errors_name_the_option() {
        for (text, message) in [
            ("frame-buget=1", "unknown option `frame-buget`; the nearest is `frame-budget`"),
            ("frame-budget=-1", "option `frame-budget`: `-1` is not a whole number"),
            ("frame-budget", "option `frame-budget` needs a value; write `frame-budget=...`"),
            ("no-cast=1", "option `no-cast` takes no value; write `no-cast`"),
            ("check,stats", "unknown option `check,stats`; options are separated by `;`"),
            ("off-phase=7-3", "option `off-phase`: the range `7-3` is empty"),
        ] {
            assert_eq!(parse(text).unwrap_err(), message);
        }
    }

    proptest! {
        #[test]
        fn any_text_is_read_or_blamed(text in "([a-z-]{0,12}|limit|off-phase|check|\\PC|[;=@,+ 0-9]){0,8}") {
            if let Err(message) = parse(&text) {
                prop_assert!(text.contains(message.split('`').nth(1).unwrap()));
            }
        }

        #[test]
        fn the_last_value_wins(first in 0..budget::LARGEST, second in 0..budget::LARGEST) {
            prop_assert_eq!(parse(&format!("chain-budget={first};chain-budget={second}")).unwrap().chain_budget, second);
        }

        #[test]
        fn a_doubled_letter_finds_its_key(key in prop::sample::select(Options::keys().collect::<Vec<_>>()), at in 0..99usize) {
            let at = at % key.len();
            let message = parse(&format!("{}{}", &key[..=at], &key[at..])).unwrap_err();
            let suggestion = format!("the nearest is `{key}`");
            prop_assert!(message.ends_with(&suggestion));
        }
    }
}
