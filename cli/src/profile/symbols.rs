//! Addresses in the run become functions and lines.

use super::project::Project;
use super::runtime::{self, Layer};
use crate::demangle::original_name;
use crate::experiment::Entry;
use crate::report::model::{Frame, Owner, Place};
use addr2line::Loader;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

/// The functions that are active at one address, innermost first. There are several where one was inlined.
pub type Frames = Rc<[(Frame, Layer)]>;

struct Object<'a> {
    bias: u64,
    end: u64,
    path: &'a Path,
    /// `None` if there is no such file, as for the vDSO.
    loader: OnceCell<Option<Loader>>,
}

pub struct Symbols<'a> {
    /// By first address.
    objects: BTreeMap<u64, Object<'a>>,
    project: &'a mut Project,
    known: HashMap<u64, Frames>,
}

fn place(location: addr2line::Location) -> Option<Place> {
    let line = location.line.unwrap_or(0) as usize;
    Some(Place { file: location.file?.into(), line, column: location.column.unwrap_or(0) as usize })
}

/// Line tables name an inlined function without its module, which its path usually tells.
fn qualified(name: String, place: Option<&Place>) -> String {
    const IMPORT_FOLDERS: &[&str] = &["source", "src", "import", "d"];
    let path = place.and_then(|place| place.outside_mixins().0.strip_suffix(".d"));
    let Some(path) = path.filter(|_| !name.starts_with("_D") && !name.starts_with("drtopt")) else { return name };
    let parts = Vec::from_iter(path.trim_end_matches("/package").split('/'));
    let folders = parts[..parts.len() - 1].iter().rposition(|part| IMPORT_FOLDERS.contains(part));
    format!("{}.{name}", parts[folders.map_or(parts.len() - 1, |at| at + 1)..].join("."))
}

impl Object<'_> {
    /// Never empty.
    fn functions(&self, address: u64) -> Vec<(String, Option<Place>)> {
        let unnamed = format!("[{}]", self.path.file_name().unwrap_or_default().display());
        let Some(loader) = self.loader.get_or_init(|| Loader::new(self.path).ok()) else {
            return vec![(unnamed, None)];
        };
        let (address, mut functions) = (address.wrapping_sub(self.bias), Vec::new());
        if let Ok(mut frames) = loader.find_frames(address) {
            while let Ok(Some(frame)) = frames.next() {
                let name = frame.function.as_ref().and_then(|name| name.raw_name().ok());
                functions.push((name.map_or(unnamed.clone(), String::from), frame.location.and_then(place)));
            }
        }
        // Line tables have only short names.
        let (name, place) = functions.pop().unwrap_or((unnamed, None));
        functions.push((loader.find_symbol(address).map_or(name, String::from), place));
        functions
    }
}

impl<'a> Symbols<'a> {
    pub fn new(entries: &'a [Entry], program: &'a Path, project: &'a mut Project) -> Self {
        let objects = entries.iter().filter_map(|entry| {
            let Entry::Object { bias, start, end, path } = entry else { return None };
            let path = if path.as_os_str().is_empty() { program } else { path };
            Some((*start, Object { bias: *bias, end: *end, path, loader: OnceCell::new() }))
        });
        Self { objects: objects.collect(), project, known: HashMap::new() }
    }

    fn object(&self, address: u64) -> Option<&Object<'a>> {
        self.objects.range(..=address).next_back().map(|(_, object)| object).filter(|object| address < object.end)
    }

    pub fn is_in_libc(&self, address: u64) -> bool {
        let name = self.object(address).and_then(|object| object.path.file_name());
        name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"libc."))
    }

    pub fn at(&mut self, address: u64) -> Frames {
        if let Some(known) = self.known.get(&address) {
            return known.clone();
        }
        let functions = self.object(address).map_or(vec![("[unknown]".into(), None)], |it| it.functions(address));
        let inlined = functions.len() - 1;
        let frames = Frames::from_iter(functions.into_iter().enumerate().map(|(depth, (symbol, mut place))| {
            let function = original_name(&symbol);
            let is_users = place.as_mut().is_some_and(|place| self.project.rename(place));
            let file = place.as_ref().map_or("", |place| &place.file);
            let layer = if is_users { Layer::Program } else { runtime::layer(&function, file) };
            let owner = match layer {
                // Line 0 is code that the optimiser merged from several lines, so its caller has to pay.
                Layer::Program if is_users && place.as_ref().is_some_and(|place| place.line != 0) => Owner::User,
                Layer::Program => Owner::Library,
                _ => Owner::Runtime,
            };
            let function = if depth < inlined { qualified(function, place.as_ref()) } else { function };
            (Frame { function, place, owner }, layer)
        }));
        self.known.insert(address, frames.clone());
        frames
    }

    /// A return address is just after its call.
    pub fn at_call(&mut self, return_address: u64) -> Frames {
        self.at(return_address.wrapping_sub(1))
    }
}
