//! A reading of the user's arguments. The host gets the originals.

use std::ffi::OsString;
use std::fs;

pub struct Given {
    words: Vec<String>,
    /// ldc2's `-run`, whose file and program's arguments are not among the words.
    pub runs: bool,
    /// As all of dub's own steps do, unlike the commands of a recipe that use `$DC`.
    pub ends_in_response_file: bool,
}

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
pub enum Lto {
    Thin,
    Full,
}

impl Lto {
    pub fn flag(self) -> &'static str {
        if self == Lto::Thin { "-flto=thin" } else { "-flto=full" }
    }
}

/// Response files may name each other, even in a circle.
const DEEPEST_RESPONSE_FILE: u32 = 4;

fn expand(word: String, depth: u32) -> Vec<String> {
    let path = word.strip_prefix('@').filter(|_| depth < DEEPEST_RESPONSE_FILE);
    // A pipe can be read only once, and that is for the host.
    let path = path.filter(|path| fs::metadata(path).is_ok_and(|it| it.is_file()));
    match path.and_then(|path| shlex::split(&String::from_utf8_lossy(&fs::read(path).ok()?))) {
        Some(words) => words.into_iter().flat_map(|word| expand(word, depth + 1)).collect(),
        None => vec![word],
    }
}

/// LLVM's tools take one dash or two.
fn undashed(word: &str) -> Option<&str> {
    word.strip_prefix("--").or(word.strip_prefix('-'))
}

impl Given {
    pub fn new(arguments: &[OsString]) -> Self {
        let words = arguments.iter().flat_map(|argument| expand(argument.to_string_lossy().into_owned(), 0));
        let mut words: Vec<_> = words.collect();
        let run = words.iter().position(|word| undashed(word) == Some("run"));
        words.truncate(run.unwrap_or(words.len()));
        let ends_in_response_file = arguments.last().is_some_and(|last| last.as_encoded_bytes().starts_with(b"@"));
        Self { words, runs: run.is_some(), ends_in_response_file }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The flags, without their dashes.
    pub fn flags(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.words.iter().filter_map(|word| undashed(word))
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.flags().any(|flag| names.contains(&flag))
    }

    /// The last of `-name=VALUE` and `-name VALUE`.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.words.iter().enumerate().rev().find_map(|(index, word)| match undashed(word)?.strip_prefix(name)? {
            "" => self.words.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }

    /// Those of the flags `names` that have a value, as `-name=VALUE`.
    pub fn with_values(&self, names: &[&str]) -> impl Iterator<Item = String> {
        names.iter().filter_map(|name| Some(format!("-{name}={}", self.value(name)?)))
    }

    /// The flags that start with one of `prefixes`.
    pub fn starting_with(&self, prefixes: &[&str]) -> impl Iterator<Item = String> {
        let chosen = self.flags().filter(|flag| prefixes.iter().any(|prefix| flag.starts_with(prefix)));
        chosen.map(|flag| format!("-{flag}"))
    }

    /// The flags that choose ldc2's target, and so its libraries.
    pub fn target_flags(&self) -> Vec<String> {
        self.with_values(&["conf", "march", "mtriple"]).chain(self.starting_with(&["m32", "m64"])).collect()
    }

    pub fn lto(&self) -> Option<Lto> {
        match self.flags().rfind(|flag| matches!(flag.split('=').next(), Some("flto" | "fno-lto")))? {
            "fno-lto" => None,
            _ if self.value("flto") == Some("thin") => Some(Lto::Thin),
            _ => Some(Lto::Full),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(line: &str) -> Given {
        Given::new(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_last_lto_flag_counts() {
        assert_eq!(given("-flto --flto=thin -flto-jobs=2").lto(), Some(Lto::Thin));
        assert_eq!(given("-flto thin a.d").lto(), Some(Lto::Thin));
        assert_eq!(given("-flto=auto").lto(), Some(Lto::Full));
        assert_eq!(given("-flto -fno-lto").lto(), None);
        assert_eq!(given("-O3 -run a.d -flto").lto(), None);
    }

    #[test]
    fn values_come_joined_or_apart() {
        assert_eq!(given("-o a -O2 -objc").value("o"), Some("a"));
        assert_eq!(given("-of a --of=b").value("of"), Some("b"));
        assert_eq!(given("--mtriple i686-linux -O3 -m32 -mcpu k8").target_flags(), ["-mtriple=i686-linux", "-m32"]);
    }

    #[test]
    fn a_response_file_may_name_itself() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let word = format!("@{}", file.path().display());
        fs::write(&file, format!("\"-of=a b\"\n{word}")).unwrap();
        assert_eq!(given(&word).value("of"), Some("a b"));
    }
}
