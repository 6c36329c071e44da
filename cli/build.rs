//! With the feature `embed`: builds the plugin, and lists its libraries for `include_bytes!`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !cfg!(feature = "embed") {
        return Ok(());
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for input in ["Cargo.lock", "collector", "llvm", "loader", "passes", "plugin", "scripts/build"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    println!("cargo::rerun-if-env-changed=DRTOPT_LLVM");

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let dist = out.join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    let status = Command::new(root.join("scripts/build"))
        .arg("--plugin-only")
        .args(env::var("DRTOPT_LLVM").unwrap_or_default().split_whitespace())
        .env("DRTOPT_DIST", &dist)
        // The cargo that runs this script has locked its own folders.
        .env("CARGO_TARGET_DIR", out.join("target"))
        .env("CARGO_BUILD_BUILD_DIR", out.join("target"))
        .status()?;
    if !status.success() {
        std::process::exit(1);
    }

    let mut rows = String::new();
    for library in fs::read_dir(dist.join("lib"))? {
        let library = library?;
        rows += &format!("({:?}, include_bytes!({:?})),", library.file_name(), library.path());
    }
    fs::write(out.join("libraries.rs"), format!("&[{rows}]"))
}
