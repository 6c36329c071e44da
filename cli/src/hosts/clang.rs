//! clang's flags.

use super::{Given, OUR_PASSES, Switches, joined, lld};
use crate::tools;
use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;

pub fn flags(clang: &Path, plugin: &Path, given: &Given, switches: &Switches) -> Result<Vec<OsString>> {
    // `-fplugin` loads it early enough for `-mllvm -drtopt=`.
    let mut flags = vec![joined("-fpass-plugin=", plugin), joined("-fplugin=", plugin)];
    if switches.remarks {
        flags.extend(["-gline-tables-only".into(), format!("-foptimization-record-passes={OUR_PASSES}").into()]);
    }
    let links = !given.has_any(&["c", "S", "E", "M", "MM", "fsyntax-only"]);
    let (path, flavour) = (given.value("ld-path"), given.value("fuse-ld"));
    if given.lto().is_some() && links && lld::is_usable(path.or(flavour)) {
        if path.is_none() {
            flags.extend(["-fuse-ld=lld".into(), joined("--ld-path=", tools::matching_lld(clang)?)]);
        }
        let remarks_for = switches.remarks.then(|| given.value("o").unwrap_or("a.out"));
        flags.extend(lld::flags(plugin, remarks_for).into_iter().flat_map(|flag| ["-Xlinker".into(), flag]));
    }
    // A step that needs only some of them must not fail under -Werror.
    Ok([vec!["--start-no-unused-arguments".into()], flags, vec!["--end-no-unused-arguments".into()]].concat())
}
