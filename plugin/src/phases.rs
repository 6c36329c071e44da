//! The options `phases`, `off-phase`, `debug-phase` and `dump-dir`.
//!
//! A phase is a position in the host's pipeline, however often it runs. LLVM shows a plugin only the runs, so the
//! positions are rebuilt from how the runs nest, and numbered in the order in which they are first reached.

use crate::catalog::NAMES;
use llvm::{Function, Module};
use passes::Options;
use std::collections::HashMap;
use std::fs::{File, create_dir_all};
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// These run their one child many times.
const REPEATERS: [&str; 2] = ["PassAdaptor", "RepeatedPass"];
/// These run a list of children once.
const LISTS: [&str; 3] = ["PassManager", "ModuleInlinerWrapperPass", "CoroConditionalWrapper"];
/// LLVM lets these be skipped, but its loop passes are wrong without them.
const LOOP_FORMS: [&str; 2] = ["LoopSimplifyPass", "LCSSAPass"];

fn is_one_of(kinds: &[&str], pass: &str) -> bool {
    let class = pass.split('<').next().unwrap_or(pass);
    kinds.iter().any(|kind| class.ends_with(kind))
}

fn contains(ranges: &[RangeInclusive<u64>], number: u64) -> bool {
    ranges.iter().any(|range| range.contains(&number))
}

struct Position {
    name: String,
    /// What only holds other passes has none.
    number: Option<u64>,
    is_announced: bool,
    is_dumped: bool,
}

/// A pass that has started and not ended.
#[derive(Default)]
struct Frame {
    /// `None` for the whole pipeline, and for LLVM's clean-up inside our passes.
    position: Option<usize>,
    children: usize,
    repeats: bool,
    hides_children: bool,
}

#[derive(Default)]
pub struct Phases {
    lists: bool,
    off: Vec<RangeInclusive<u64>>,
    debug: Vec<RangeInclusive<u64>>,
    dump_dir: Option<PathBuf>,
    module: Option<Module>,
    positions: Vec<Position>,
    /// By parent, index among the siblings, and name.
    known: HashMap<(Option<usize>, usize, String), usize>,
    numbered: u64,
    pipeline: Frame,
    running: Vec<Frame>,
}

impl Phases {
    pub fn are_wanted(options: &Options) -> bool {
        options.phases || !options.off_phases.is_empty() || !options.debug_phases.is_empty()
    }

    pub fn include(&mut self, options: &Options) {
        self.lists |= options.phases;
        self.off.extend_from_slice(&options.off_phases);
        self.debug.extend_from_slice(&options.debug_phases);
        self.dump_dir = options.dump_dir.clone().or(self.dump_dir.take());
    }

    fn innermost(&mut self) -> &mut Frame {
        self.running.last_mut().unwrap_or(&mut self.pipeline)
    }

    /// The position of the pass that is about to start.
    fn locate(&mut self, pass: &str) -> Option<usize> {
        let parent = self.innermost();
        if parent.hides_children {
            return None;
        }
        let key = (parent.position, if parent.repeats { 0 } else { parent.children }, pass.to_owned());
        Some(*self.known.entry(key).or_insert_with(|| {
            let is_phase = !is_one_of(&REPEATERS, pass) && !is_one_of(&LISTS, pass);
            self.numbered += u64::from(is_phase);
            let (name, number) = (pass.into(), is_phase.then_some(self.numbered));
            self.positions.push(Position { name, number, is_announced: false, is_dumped: false });
            self.positions.len() - 1
        }))
    }

    pub fn should_run(&mut self, pass: &str) -> bool {
        let Some(index) = self.locate(pass).filter(|_| !LOOP_FORMS.contains(&pass)) else { return true };
        !self.positions[index].number.is_some_and(|number| contains(&self.off, number))
    }

    pub fn before_pass(&mut self, pass: &str, module: Option<Module>, skipped: bool) {
        self.module = module.or(self.module);
        let position = self.locate(pass);
        self.innermost().children += 1;
        position.into_iter().for_each(|index| self.announce(index, skipped));
        if !skipped {
            let hides_children = position.is_none() || NAMES.iter().any(|ours| ours.name == pass);
            self.running.push(Frame { position, children: 0, repeats: is_one_of(&REPEATERS, pass), hides_children });
        }
    }

    fn announce(&mut self, index: usize, skipped: bool) {
        let position = &mut self.positions[index];
        let (Some(number), Some(module), false) = (position.number, self.module, position.is_announced) else { return };
        position.is_announced = true;
        let is_off = contains(&self.off, number);
        if self.lists || (is_off && !skipped) {
            let note = match (is_off, skipped) {
                (true, true) => " (off)",
                (true, false) => " (required, so it runs)",
                (false, _) => "",
            };
            eprintln!("drtopt: {}: phase {number} {}{note}", module.name(), position.name);
        }
    }

    pub fn after_pass(&mut self, whole: Option<Module>, functions: &[Function]) {
        let Some(index) = self.running.pop().and_then(|frame| frame.position) else { return };
        let position = &mut self.positions[index];
        let wanted = position.number.filter(|&number| contains(&self.debug, number));
        let Some((number, module)) = wanted.zip(self.module) else { return };
        let heading = format!("; drtopt: {}: after phase {number} {}\n", module.name(), position.name);
        let units = whole.iter().map(Module::to_string).chain(functions.iter().map(|function| function.to_string()));
        let text: String = units.map(|unit| format!("{heading}{unit}\n")).collect();
        let Some(folder) = &self.dump_dir else { return eprint!("{text}") };
        let class = position.name.split('<').next().unwrap_or_default().replace("::", ".");
        let path = folder.join(file_stem(module.name())).join(format!("{number:03}-{class}.ll"));
        if let Err(error) = write(&path, &text, std::mem::replace(&mut position.is_dumped, true)) {
            self.debug.clear();
            module.report_error(&format!("drtopt: option `dump-dir`: cannot write {}: {error}", path.display()));
        }
    }
}

/// One component of a path. It keeps the end of a long name, which tells modules apart.
fn file_stem(module: &str) -> String {
    const LONGEST: usize = 200;
    let name = module.trim_start_matches(['.', '/']).replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
    name[name.len().saturating_sub(LONGEST)..].to_owned()
}

fn write(path: &Path, text: &str, append: bool) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), create_dir_all)?;
    File::options().create(true).write(true).append(append).truncate(!append).open(path)?.write_all(text.as_bytes())
}
