//! The linker's flags under LTO. A compiler does not pass its plugins on.

use super::{OUR_PASSES, joined};
use std::ffi::OsString;
use std::path::Path;

/// Whether the user's choice of linker, if any, can load the plugin. Warns if not.
pub fn is_usable(chosen: Option<&str>) -> bool {
    let other = chosen.filter(|linker| !linker.contains("lld"));
    if let Some(other) = other {
        eprintln!(
            "drtopt: warning: only lld loads the plugin, so with the linker `{other}` it does not run at link time"
        );
    }
    other.is_none()
}

/// `remarks_for` is the output whose remarks are to be saved.
pub fn flags(plugin: &Path, remarks_for: Option<&str>) -> Vec<OsString> {
    // The second puts the plugin's path in the key of the ThinLTO cache, and lets `-mllvm -drtopt=` parse.
    let mut flags = vec![joined("--load-pass-plugin=", plugin), joined("--mllvm=-load=", plugin)];
    if let Some(output) = remarks_for {
        flags.push(format!("--plugin-opt=opt-remarks-filename={output}.opt.ld.yaml").into());
        flags.push(format!("--plugin-opt=opt-remarks-passes={OUR_PASSES}").into());
        flags.push("--plugin-opt=opt-remarks-format=yaml".into());
    }
    flags
}
