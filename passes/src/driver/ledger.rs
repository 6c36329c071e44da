//! Counts the rewrites of one module over all passes: for `limit`, `log` and `stats`.

use super::{Options, table};
use crate::runtime::d::names::original_name;
use crate::runtime::source_location;
use crate::transform::Rewrite;
use llvm::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;

#[derive(Default)]
pub struct Ledger {
    counts: RefCell<BTreeMap<&'static str, u64>>,
    unwritten: RefCell<String>,
}

impl Ledger {
    /// Records a rewrite at `instruction`, unless the limit is reached.
    pub(crate) fn admit(&self, rewrite: Rewrite, instruction: Value, options: &Options) -> bool {
        let function = instruction.basic_block().function();
        let module = function.module();
        let mut counts = self.counts.borrow_mut();
        let index = counts.values().sum::<u64>() + 1;
        if options.module_limits.get(module.name()).or(options.limit.as_ref()).is_some_and(|&limit| index > limit) {
            return false;
        }
        *counts.entry(rewrite.name).or_default() += 1;
        if options.log.is_some() {
            let place = source_location(instruction).map_or("?".into(), |location| location.to_string());
            let line =
                format!("{index}\t{}\t{}\t{place}\t{}\n", module.name(), rewrite.name, original_name(function.name()));
            self.unwritten.borrow_mut().push_str(&line);
        }
        true
    }

    /// One write, so that the lines of several compilers do not mix.
    pub(crate) fn write_log(&self, options: &Options) -> Result<(), String> {
        let Some(path) = &options.log else { return Ok(()) };
        let file = std::fs::OpenOptions::new().append(true).create(true).open(path);
        file.and_then(|mut file| file.write_all(self.unwritten.take().as_bytes()))
            .map_err(|error| format!("option `log`: cannot write {}: {error}", path.display()))
    }

    /// The lines of `stats`. Counting starts again afterwards.
    pub fn take_statistics(&self) -> String {
        let counts = self.counts.take();
        table::rewrites()
            .filter_map(|Rewrite { name, .. }| Some(format!("drtopt: {} {name}\n", counts.get(name)?)))
            .collect()
    }
}
