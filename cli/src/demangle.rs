//! Readable names for D and C++ symbols, from the `c++filt` of GNU binutils.

use crate::tools;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::process::Command;

fn filter(style: &str, names: impl Iterator<Item = String>) -> Result<Vec<String>> {
    let mut input = tempfile::tempfile()?;
    input.write_all(names.map(|name| name + "\n").collect::<String>().as_bytes())?;
    input.rewind()?;
    let output = tools::output(Command::new("c++filt").args(["-s", style]).stdin(input));
    Ok(output.context("names are demangled by GNU binutils")?.lines().map(String::from).collect())
}

/// The symbol that a copy of a function was made from. A copy is `NAME.suffix`, or has zeros after `_D`.
pub fn original_name(symbol: &str) -> String {
    let symbol = symbol.split_once('.').filter(|_| symbol.starts_with('_')).map_or(symbol, |(name, _)| name);
    symbol.strip_prefix("_D0").map_or(symbol.into(), |rest| format!("_D{}", rest.trim_start_matches('0')))
}

/// Demangles in place. A copy of a function gets the name of its original.
pub fn demangle<'a>(names: impl IntoIterator<Item = &'a mut String>) -> Result<()> {
    let mut names: Vec<_> = names.into_iter().filter(|name| !name.contains('\n')).collect();
    names.iter_mut().for_each(|name| **name = original_name(name));
    // c++filt knows `scope return` parameters only in that order.
    for (prefix, style, reorder) in [("_D", "dlang", false), ("_D", "dlang", true), ("_Z", "gnu-v3", false)] {
        let left: BTreeSet<_> = names.iter().filter(|name| name.starts_with(prefix)).map(|it| it.to_string()).collect();
        let asked = left.iter().map(|name| if reorder { name.replace("NkM", "MNk") } else { name.clone() });
        let answers: BTreeMap<_, _> = left.iter().zip(filter(style, asked)?).collect();
        for name in &mut names {
            if let Some(answer) = answers.get(&**name).filter(|answer| !answer.starts_with(prefix)) {
                name.clone_from(answer);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_d_and_cpp_and_leaves_the_rest() {
        let query = "_D4core6memory2GC5queryFNaNbNkMPvZSQBhQBf8BlkInfo_";
        let mut names = ["_D001k3sumFiZi.private", "_Z3sumi", "_Dmain", "GC_free", "_D9NkM", query].map(String::from);
        super::demangle(&mut names).unwrap();
        assert_eq!(
            names,
            ["k.sum(int)", "sum(int)", "D main", "GC_free", "_D9NkM", "core.memory.GC.query(scope return void*)"]
        );
    }
}
