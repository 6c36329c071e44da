//! What one run of ldc2 is asked to do.

use super::Given;
use clap::ValueEnum;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Output {
    /// It only checks or prints, or has no input.
    Nothing,
    /// Objects, a static library, assembly or IR.
    Objects,
    SharedLibrary,
    Executable,
}

/// The levels at which the plugin rewrites, and the others.
#[derive(Clone, Copy, PartialEq, Debug, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Level {
    Low,
    O2,
    O3,
    Os,
    Oz,
}

impl Level {
    /// The last one among the flags.
    pub fn of(given: &Given) -> Option<Level> {
        given.flags().rev().find_map(|flag| match flag {
            "O0" | "O1" => Some(Level::Low),
            "O" | "O4" | "O5" => Some(Level::O3),
            _ => Level::from_str(flag, false).ok().filter(|&level| level != Level::Low),
        })
    }
}

pub struct Step {
    /// Whether there is a source file.
    pub compiles: bool,
    pub output: Output,
}

/// ldc2 takes `app` for `app.d`.
fn is_source(word: &str) -> bool {
    let has_suffix = [".d", ".di", ".c", ".i"].iter().any(|suffix| word.ends_with(suffix));
    word == "-" || (!word.starts_with('-') && (has_suffix || Path::new(&format!("{word}.d")).is_file()))
}

pub fn sources(given: &Given) -> impl Iterator<Item = &str> {
    let words = given.words();
    let is_output = |index: usize| index > 0 && words[index - 1].trim_start_matches('-') == "of";
    (0..words.len()).filter(move |&index| is_source(&words[index]) && !is_output(index)).map(|index| &*words[index])
}

impl Step {
    pub fn of(given: &Given) -> Step {
        let compiles = given.runs || given.has_any(&["main"]) || sources(given).next().is_some();
        let has_input = compiles || given.words().iter().any(|word| !word.starts_with('-'));
        let stops_early = given.has_any(&["output-ll", "output-bc", "output-s"]) && !given.has_any(&["output-o"]);
        let output = if !has_input || given.has_any(&["o-", "version", "help", "h"]) {
            Output::Nothing
        } else if stops_early || given.has_any(&["c", "lib"]) {
            Output::Objects
        } else if given.has_any(&["shared"]) {
            Output::SharedLibrary
        } else {
            Output::Executable
        };
        Step { compiles: compiles && output != Output::Nothing, output }
    }

    pub fn links(&self) -> bool {
        matches!(self.output, Output::SharedLibrary | Output::Executable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(line: &str) -> Given {
        Given::new(&line.split(' ').map(Into::into).collect::<Vec<_>>())
    }

    #[test]
    fn tells_the_steps_apart() {
        for (line, compiles, output) in [
            ("-O3 a.d", true, Output::Executable),
            ("-O3 -run a.d -c", true, Output::Executable),
            ("a.o -of b.d", false, Output::Executable),
            ("-shared a.d", true, Output::SharedLibrary),
            ("-lib a.d", true, Output::Objects),
            ("--output-ll a.d", true, Output::Objects),
            ("-o- a.d", false, Output::Nothing),
            ("-O3 -flto=thin", false, Output::Nothing),
        ] {
            let step = Step::of(&given(line));
            assert_eq!((step.compiles, step.output), (compiles, output), "{line}");
        }
    }

    #[test]
    fn the_last_level_counts() {
        assert_eq!(Level::of(&given("-O3 --Os -of=x")), Some(Level::Os));
        assert_eq!(Level::of(&given("-O -O1")), Some(Level::Low));
        assert_eq!(Level::of(&given("-O0 -O")), Some(Level::O3));
        assert_eq!(Level::of(&given("-Low -oq")), None);
    }
}
