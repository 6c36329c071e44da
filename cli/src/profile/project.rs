//! Which source files are the user's own, and one name for each file.

use crate::experiment::Subject;
use crate::hosts::{Given, Host};
use crate::report::model::Place;
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::env;
use std::path::{Path, PathBuf};

/// A build may name it among its own sources.
const COLLECTOR_SOURCE: &str = "drtopt_gc.d";

pub struct Project {
    here: PathBuf,
    root: PathBuf,
    /// The sources that ldc2 or dub was given by name, wherever they are.
    named: BTreeSet<PathBuf>,
    /// Where druntime and Phobos may be, which can be under the root.
    imports: Vec<PathBuf>,
    resolved: HashMap<String, PathBuf>,
}

impl Project {
    pub fn new(subject: &Subject, compiler: &Path) -> Result<Self> {
        let (here, given) = (env::current_dir()?.canonicalize()?, Given::new(&subject.build_arguments));
        let root = given.value("root").filter(|_| subject.host == Host::Dub).unwrap_or(".");
        let sources = given.words().iter().filter(|word| word.ends_with(".d"));
        let installation = compiler.canonicalize()?.with_file_name("..").canonicalize()?;
        Ok(Self {
            root: here.join(root).canonicalize()?,
            named: sources.filter_map(|source| here.join(source).canonicalize().ok()).collect(),
            imports: ["import", "include", "lib/ldc"].map(|folder| installation.join(folder)).into(),
            resolved: HashMap::new(),
            here,
        })
    }

    /// Remarks and debug information spell paths differently. This makes one relative if it is in the current folder,
    /// and absolute otherwise. Returns whether the file is the user's.
    pub fn rename(&mut self, place: &mut Place) -> bool {
        let file = place.outside_mixins().0;
        let path = &*self.resolved.entry(file.into()).or_insert_with(|| {
            [&self.here, &self.root].iter().find_map(|base| base.join(file).canonicalize().ok()).unwrap_or(file.into())
        });
        place.file =
            format!("{}{}", path.strip_prefix(&self.here).unwrap_or(path).display(), &place.file[file.len()..]);
        // Hidden folders hold what dub fetched or generated.
        let is_shown = |inside: &Path| !inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_imported = self.imports.iter().any(|folder| path.starts_with(folder));
        let is_inside = path.strip_prefix(&self.root).is_ok_and(is_shown) && !is_imported;
        (is_inside || self.named.contains(path)) && !path.ends_with(COLLECTOR_SOURCE)
    }
}
