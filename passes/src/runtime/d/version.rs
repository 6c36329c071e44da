//! Which druntime a module was compiled against.

use llvm::Module;
use std::ops::RangeInclusive;

/// The minor versions of LDC whose private layouts, and whose lists of hooks, were checked: druntime 2.109 to 2.113.
const CHECKED: RangeInclusive<u32> = 39..=43;
/// The first whose collector has the calls for the used length of an array.
const WITH_ARRAY_CALLS: u32 = 42;

/// The one whose `Appender` has had the order of its fields checked.
const WITH_CHECKED_PHOBOS: u32 = 42;

/// The major and minor version of each LDC that made a part of the module.
pub struct Version(Vec<(u32, u32)>);

impl Version {
    pub fn of(module: Module) -> Version {
        let parse = |producer: String| {
            let mut numbers = producer.split_once("ldc version ")?.1.split('.').map(|it| it.parse().unwrap_or(0));
            Some((numbers.next()?, numbers.next().unwrap_or(0)))
        };
        let producers = module.named_metadata("llvm.ident").into_iter().flatten().flatten();
        Version(producers.filter_map(|producer| parse(producer.to_string())).collect())
    }

    /// The name of a compiler whose runtime may differ from those that we know.
    pub fn unchecked(&self) -> Option<String> {
        let (major, minor) = self.0.iter().find(|(major, minor)| *major != 1 || !CHECKED.contains(minor))?;
        Some(format!("LDC {major}.{minor}"))
    }

    pub fn is_checked(&self) -> bool {
        self.unchecked().is_none()
    }

    pub fn has_checked_phobos(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|&version| version == (1, WITH_CHECKED_PHOBOS))
    }

    pub fn has_array_calls(&self) -> bool {
        self.is_checked() && self.0.iter().min().is_some_and(|&(_, minor)| minor >= WITH_ARRAY_CALLS)
    }
}
