//! Compiles the C++ bridge here rather than in its own crate, so that each further LLVM rebuilds only this one.

use std::env;
use std::process::Command;

fn main() {
    let Some(major) = env::vars().find_map(|(key, _)| key.strip_prefix("CARGO_FEATURE_LLVM").map(str::to_owned)) else {
        return;
    };
    let variable = format!("LLVM_CONFIG_{major}");
    println!("cargo::rerun-if-env-changed={variable}");
    println!("cargo::rerun-if-changed=../llvm/bridge");
    let config = env::var(&variable).unwrap_or_else(|_| format!("llvm-config-{major}"));
    let ask = |question: &str| {
        let answer = Command::new(&config).arg(question).output();
        let answer = answer.unwrap_or_else(|error| panic!("cannot run {config} ({error}); set {variable}"));
        String::from_utf8_lossy(&answer.stdout).trim().to_owned()
    };
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(1)
        .debug(false)
        .define("NDEBUG", None)
        .flags(["-isystem", &ask("--includedir"), "-fno-exceptions", "-fno-rtti", "-fvisibility-inlines-hidden"])
        .files(
            ["ir", "analyses", "diagnostics", "linking", "pipeline"].map(|name| format!("../llvm/bridge/{name}.cpp")),
        )
        .compile("bridge");
}
