//! The passes by name, and the pipeline elements that each extension point gets.

use llvm::pipeline::{Level, PassName, Point};
use passes::{Options, Task};

/// Reports a mistake in the options.
pub const COMPLAINT: &str = "drt-bad-options";
/// Plays the host's [`Role`](crate::role::Role).
pub const ROLE: &str = "drt-role";

const fn optional(name: &'static str) -> PassName {
    PassName { name, required: false }
}

const fn required(name: &'static str) -> PassName {
    PassName { name, required: true }
}

pub const NAMES: &[PassName] = &[
    optional("drtopt"),
    optional("dgc2stack"),
    optional("simplify-drtcalls"),
    optional("strip-externals"),
    optional("drt-prepare"),
    optional("drt-lower"),
    // So that `-opt-bisect-limit` cannot leave a hook held.
    required("drt-release"),
    required("print<drt-escape>"),
    required("require<drt-escape>"),
    required("invalidate<drt-escape>"),
    required(COMPLAINT),
    required(ROLE),
];

/// One element of a textual pipeline, such as `dgc2stack<frame-budget=512>`.
pub struct Element<'a> {
    pub name: &'a str,
    /// It is one step of our sequence, so other passes prepare and release for it.
    pub is_staged: bool,
    at_link: bool,
    for_size: bool,
    options: Vec<&'a str>,
}

impl<'a> Element<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_known = |name: &str| NAMES.iter().any(|pass| pass.name == name);
        let split = || text.strip_suffix('>')?.split_once('<').filter(|(name, _)| is_known(name));
        let (name, parameters) = if is_known(text) { (text, "") } else { split()? };
        let mut options: Vec<_> = parameters.split(';').collect();
        let mut take = |flag: &str| options.extract_if(.., |option| *option == flag).count() > 0;
        let (is_staged, at_link, for_size) = (take("staged"), take("at-link"), take("for-size"));
        Some(Element { name, is_staged, at_link, for_size, options })
    }

    /// The options of the element on top of `base`; `None` if it has none of its own.
    pub fn options(&self, base: &Options) -> Result<Option<Options>, String> {
        let mut options = if self.for_size { base.clone().for_size() } else { base.clone() };
        options.apply(&self.options.join(";"))?;
        // On its own, a pass leaves nothing to the other one.
        options.simplify &= self.is_staged || !matches!(self.name, "dgc2stack" | "print<drt-escape>");
        options.gc2stack &= self.is_staged || self.name != "simplify-drtcalls";
        Ok((options != *base).then_some(options))
    }

    pub fn tasks(&self) -> Vec<Task> {
        use Task::*;
        let prepare = Prepare { at_link: self.at_link };
        let alone = |task| if self.is_staged { vec![task] } else { vec![prepare, task, Release] };
        match self.name {
            "drtopt" => vec![prepare, Promote, Simplify, Release, Strip],
            "dgc2stack" => alone(Promote),
            "simplify-drtcalls" => alone(Simplify),
            "strip-externals" => vec![Strip],
            "drt-prepare" => vec![prepare],
            "drt-lower" => vec![Lower],
            "drt-release" => vec![Release],
            "print<drt-escape>" => vec![Analyze { print: true }],
            "require<drt-escape>" => vec![Analyze { print: false }],
            "invalidate<drt-escape>" => vec![Invalidate],
            _ => Vec::new(),
        }
    }
}

/// `has_started` says that the pipeline had a `PipelineStart`, which those of a link lack. `lowers` is the option
/// `collector`.
pub fn elements_at(point: Point, level: Level, has_started: bool, lowers: bool) -> Vec<String> {
    let optimizing = ["dgc2stack<staged", "simplify-drtcalls<staged", "drt-release<staged"];
    let openings: &[&str] = match point {
        _ if matches!(level, Level::O0 | Level::O1) => &[],
        Point::PipelineStart => &["drt-prepare<staged"],
        Point::EarlySimplification if !has_started => &["drt-prepare<staged;at-link"],
        Point::FullLTOEarly => &["drt-prepare<staged;at-link"],
        Point::OptimizerEarly | Point::FullLTOLast => &optimizing,
        _ => &[],
    };
    let closing = if matches!(level, Level::Os | Level::Oz) { ";for-size>" } else { ">" };
    let stripping = match point {
        _ if level == Level::O0 => None,
        Point::OptimizerLast => Some("strip-externals<staged>"),
        Point::FullLTOLast => Some("strip-externals"),
        _ => None,
    };
    let lowering = match point {
        _ if !lowers || !matches!(level, Level::O2 | Level::O3) => None,
        Point::OptimizerLast => Some("drt-lower<staged>"),
        Point::FullLTOLast => Some("drt-lower"),
        _ => None,
    };
    let closers = lowering.into_iter().chain(stripping).map(String::from);
    openings.iter().map(|opening| format!("{opening}{closing}")).chain(closers).collect()
}
