//! A reading of the user's arguments. The host gets the originals.

use std::ffi::OsString;
use std::fs;

pub struct Given(Vec<String>);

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
        // What follows ldc2's `-run` is a file and the arguments of its program.
        let words = arguments.iter().flat_map(|argument| expand(argument.to_string_lossy().into_owned(), 0));
        Self(words.take_while(|word| undashed(word) != Some("run")).collect())
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// The flags, without their dashes.
    pub fn flags(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|word| undashed(word))
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.flags().any(|flag| names.contains(&flag))
    }

    /// The last of `-name=VALUE` and `-name VALUE`.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().enumerate().rev().find_map(|(index, word)| match undashed(word)?.strip_prefix(name)? {
            "" => self.0.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }

    /// `thin` or `full`.
    pub fn lto(&self) -> Option<&'static str> {
        match self.flags().rfind(|flag| matches!(flag.split('=').next(), Some("flto" | "fno-lto")))? {
            "fno-lto" => None,
            "flto=thin" => Some("thin"),
            _ => Some("full"),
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
        assert_eq!(given("-flto --flto=thin -flto-jobs=2").lto(), Some("thin"));
        assert_eq!(given("-flto=auto").lto(), Some("full"));
        assert_eq!(given("-flto -fno-lto").lto(), None);
        assert_eq!(given("-O3 -run a.d -flto").lto(), None);
    }

    #[test]
    fn values_come_joined_or_apart() {
        assert_eq!(given("-o a -O2 -objc").value("o"), Some("a"));
        assert_eq!(given("-of a --of=b").value("of"), Some("b"));
    }

    #[test]
    fn a_response_file_may_name_itself() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let word = format!("@{}", file.path().display());
        fs::write(&file, format!("\"-of=a b\"\n{word}")).unwrap();
        assert_eq!(given(&word).value("of"), Some("a b"));
    }
}
