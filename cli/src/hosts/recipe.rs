//! Asks dub what a command line will build. A single step of the compiler cannot tell where its output goes.

use super::{Given, joined};
use crate::tools;
use anyhow::{Context, Result};
use serde::Deserialize;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// dub's commands that build nothing, or nothing that is kept.
const OTHER_COMMANDS: &str = "init generate lint describe clean dustmite fetch add remove upgrade add-path remove-path \
    add-local remove-local list search add-override remove-override list-overrides clean-caches convert help";
/// The flags of `build`, `run` and `test` that `describe` refuses.
const ONLY_FOR_BUILDS: &str = "--temp-build --rdmd -f --force -y --yes -n --non-interactive --deep --combined \
    --print-builds --print-configs --print-platform --parallel --coverage --coverage-ctfe";
/// The flags whose value may be spelt like a command.
const TAKE_NAMES: &str = "-b --build -c --config -d --debug --d-version --root";

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Executable,
    SharedLibrary,
    /// A static library, or whatever the dependencies are.
    Other,
}

pub struct Recipe {
    pub product: Product,
    /// The root package's flags for ldc2.
    pub flags: Given,
}

/// A command line of dub that builds something.
pub struct Request {
    is_test: bool,
    for_describe: Vec<OsString>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    root_package: String,
    packages: Vec<Package>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Package {
    name: String,
    target_type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    root_package: String,
    build_settings: Settings,
}

#[derive(Deserialize)]
struct Settings {
    options: Vec<String>,
    dflags: Vec<String>,
}

fn is_among(names: &str, word: &OsString) -> bool {
    names.split(' ').any(|name| word == name)
}

fn starts(word: &OsString, prefix: &str) -> bool {
    word.as_encoded_bytes().starts_with(prefix.as_bytes())
}

impl Request {
    /// `options` are the arguments before `--`.
    pub fn read(options: &[OsString]) -> Option<Request> {
        let is_value = |at: usize| at > 0 && is_among(TAKE_NAMES, &options[at - 1]);
        let is_command = |word| is_among("build run test", word) || is_among(OTHER_COMMANDS, word);
        let command = (0..options.len()).find(|&at| is_command(&options[at]) && !is_value(at));
        let first = options.first().map(Path::new).filter(|_| command != Some(0));
        if let Some(script) = first.filter(|file| file.extension().is_some_and(|it| it == "d")) {
            return Some(Request { is_test: false, for_describe: vec!["--single".into(), script.into()] });
        }
        let mut words = options.to_vec();
        let command = command.map_or("run".into(), |at| words.remove(at));
        if is_among(OTHER_COMMANDS, &command) || words.iter().any(|word| is_among("-h --help --version", word)) {
            return None;
        }
        if let Some(at) = words.iter().position(|word| word == "--main-file") {
            words.drain(at..words.len().min(at + 2));
        }
        words.retain(|word| !is_among(ONLY_FOR_BUILDS, word) && !starts(word, "--main-file="));
        let names_type = |word: &OsString| word == "--build" || starts(word, "-b") || starts(word, "--build=");
        let is_test = command == "test";
        if is_test && !words.iter().any(names_type) {
            words.push("--build=unittest".into());
        }
        Some(Request { is_test, for_describe: words })
    }

    pub fn describe(&self, dub: &Path, ldc: &Path) -> Result<Recipe> {
        let mut command = Command::new(dub);
        let text = tools::output(command.arg("describe").args(&self.for_describe).arg(joined("--compiler=", ldc)))?;
        // A recipe's commands may print first.
        let start = text.rfind("{\n\t\"rootPackage\"").unwrap_or(0);
        let found = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Description>().next();
        let Description { root_package: root, packages, targets } = found.context("it printed nothing")??;
        let product = match packages.iter().find(|package| package.name == root).map(|it| it.target_type.as_str()) {
            _ if self.is_test => Product::Executable,
            Some("executable") => Product::Executable,
            Some("dynamicLibrary") => Product::SharedLibrary,
            _ => Product::Other,
        };
        let target = targets.into_iter().find(|target| target.root_package == root);
        let Settings { options, dflags } = target.context("the root package is no target")?.build_settings;
        let implied = options.iter().filter_map(|option| match option.as_str() {
            "optimize" => Some("-O3"),
            "betterC" => Some("-betterC"),
            _ => None,
        });
        let flags: Vec<_> = implied.map(OsString::from).chain(dflags.into_iter().map(OsString::from)).collect();
        Ok(Recipe { product, flags: Given::new(&flags) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn for_describe(line: &str) -> Option<String> {
        let options: Vec<_> = line.split_whitespace().map(OsString::from).collect();
        Request::read(&options).map(|request| request.for_describe.join(" ".as_ref()).display().to_string())
    }

    #[test]
    fn describes_what_each_command_builds() {
        for (line, expected) in [
            ("", Some("")),
            ("-c test -b release", Some("-c test -b release")),
            ("--root build build :tool --force -b release", Some("--root build :tool -b release")),
            ("test --main-file a.d --coverage", Some("--build=unittest")),
            ("test -b release", Some("-b release")),
            ("script.d build --force", Some("--single script.d")),
            ("clean", None),
            ("build --help", None),
        ] {
            assert_eq!(for_describe(line).as_deref(), expected, "{line}");
        }
    }
}
