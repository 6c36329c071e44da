//! A garbage-collected runtime, as data. The format is versioned: users keep these files.

use llvm::{Module, Type};
use serde::Deserialize;
use std::path::Path;
use toml::Spanned;

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Description {
    #[serde(rename = "version")]
    _version: Version,
    pub alignment: Alignment,
    /// `void(ptr)`: frees a block at once.
    pub free: Option<String>,
    /// `ptr(ptr)`: finds the pointer that `free` needs, if an allocator's result is not that.
    pub base: Option<String>,
    /// Whether freeing memory that is not the collector's does nothing.
    #[serde(default)]
    pub ignores_foreign_free: bool,
    /// Whether an allocator fails by throwing or aborting. A request for 0 bytes may still give null.
    #[serde(default)]
    pub never_returns_null: bool,
    #[serde(rename = "allocator")]
    pub allocators: Vec<Spanned<Allocator>>,
    #[serde(default)]
    pub calls: Calls,
    #[serde(skip)]
    pub(super) is_druntime: bool,
}

#[derive(Deserialize, Debug)]
#[serde(try_from = "u64")]
struct Version;

impl TryFrom<u64> for Version {
    type Error = String;
    fn try_from(version: u64) -> Result<Self, String> {
        if version == 1 { Ok(Version) } else { Err(format!("this drtopt reads version 1, not {version}")) }
    }
}

#[derive(Deserialize, Debug, Clone, Copy)]
#[serde(try_from = "u64")]
pub struct Alignment(pub u64);

impl TryFrom<u64> for Alignment {
    type Error = &'static str;
    fn try_from(bytes: u64) -> Result<Self, Self::Error> {
        let valid = bytes.is_power_of_two() && bytes <= 256;
        valid.then_some(Alignment(bytes)).ok_or("an alignment is a power of two, at most 256")
    }
}

#[derive(Deserialize, Debug, Default)]
#[serde(deny_unknown_fields, default)]
pub struct Calls {
    /// They tie a finaliser or a weak reference to a block.
    pub finalizer: Vec<String>,
    /// They answer differently for memory that is not the collector's.
    pub inspect: Vec<String>,
    /// They read the blocks that they are given, keep nothing, return no pointer and call no user code.
    pub read: Vec<String>,
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Allocator {
    pub name: String,
    pub signature: Signature,
    pub size: Size,
    #[serde(default)]
    pub contents: Contents,
    /// Whether the collector looks for pointers in the block.
    #[serde(default = "yes")]
    pub scanned: bool,
    pub finalizer_flag: Option<Flag>,
    pub no_scan_flag: Option<Flag>,
    /// An allocator that differs only in leaving the contents undefined.
    pub unzeroed: Option<String>,
}

fn yes() -> bool {
    true
}

impl Allocator {
    /// Whether its fields agree with one another.
    fn check(&self) -> Result<(), String> {
        let allocator @ Allocator { name, signature, size, .. } = self;
        if name.is_empty() {
            return Err("an allocator needs a name".into());
        }
        let (integers, pointers) = match size.unit {
            Unit::Bytes(_) => (None, None),
            Unit::Argument(index) => (Some(index), None),
            Unit::ClassInfo(index) | Unit::TypeInfo(index) | Unit::ArrayInfo(index) => (None, Some(index)),
        };
        let flags = [allocator.finalizer_flag, allocator.no_scan_flag].map(|flag| flag.map(|flag| flag.argument));
        let integers = [integers, size.count, flags[0], flags[1]];
        for (index, wants_pointer) in
            integers.iter().flatten().map(|&at| (at, false)).chain(pointers.map(|at| (at, true)))
        {
            match signature.parameters.get(index as usize) {
                None => return Err(format!("`{name}` has no argument {index}; arguments count from 0")),
                Some(Scalar::Pointer) if wants_pointer => {}
                Some(Scalar::Size | Scalar::Integer(_)) if !wants_pointer => {}
                Some(_) if wants_pointer => return Err(format!("argument {index} of `{name}` must be a pointer")),
                Some(_) => return Err(format!("argument {index} of `{name}` must be an integer")),
            }
        }
        if !matches!(signature.result, Scalar::Pointer | Scalar::Slice) {
            return Err(format!("`{name}` must return `ptr` or `slice`"));
        }
        if allocator.contents == Contents::TypeInitializer && !matches!(size.unit, Unit::ArrayInfo(_)) {
            return Err(format!("`{name}` needs an `array-info` to find the type's initializer"));
        }
        Ok(())
    }
}

#[derive(Deserialize, Debug, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Contents {
    #[default]
    Undefined,
    Zero,
    TypeInitializer,
}

#[derive(Deserialize, Debug, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    pub argument: u32,
    pub mask: u64,
}

/// A block has `count` units, or one.
#[derive(Deserialize, Debug, Clone, Copy)]
#[serde(try_from = "SizeFields")]
pub struct Size {
    pub count: Option<u32>,
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy)]
pub enum Unit {
    Bytes(u64),
    Argument(u32),
    ClassInfo(u32),
    TypeInfo(u32),
    ArrayInfo(u32),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct SizeFields {
    count: Option<u32>,
    bytes: Option<u64>,
    argument: Option<u32>,
    class_info: Option<u32>,
    type_info: Option<u32>,
    array_info: Option<u32>,
}

impl TryFrom<SizeFields> for Size {
    type Error = &'static str;
    fn try_from(fields: SizeFields) -> Result<Self, Self::Error> {
        let units = [
            fields.bytes.map(Unit::Bytes),
            fields.argument.map(Unit::Argument),
            fields.class_info.map(Unit::ClassInfo),
            fields.type_info.map(Unit::TypeInfo),
            fields.array_info.map(Unit::ArrayInfo),
        ];
        match units.into_iter().flatten().collect::<Vec<_>>()[..] {
            [unit] => Ok(Size { count: fields.count, unit }),
            _ => Err("a size has exactly one of `bytes`, `argument`, `class-info`, `type-info` and `array-info`"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scalar {
    Void,
    Pointer,
    Size,
    Slice,
    Integer(u32),
}

/// Such as `ptr(size, i32)`.
#[derive(Deserialize, Debug)]
#[serde(try_from = "String")]
pub struct Signature {
    result: Scalar,
    parameters: Vec<Scalar>,
}

impl TryFrom<String> for Signature {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let scalar = |name: &str| match name.trim() {
            "ptr" => Ok(Scalar::Pointer),
            "size" => Ok(Scalar::Size),
            "slice" => Ok(Scalar::Slice),
            "i1" => Ok(Scalar::Integer(1)),
            "i8" => Ok(Scalar::Integer(8)),
            "i16" => Ok(Scalar::Integer(16)),
            "i32" => Ok(Scalar::Integer(32)),
            "i64" => Ok(Scalar::Integer(64)),
            other => Err(format!("unknown type `{other}`; use ptr, size, slice, i1, i8, i16, i32 or i64")),
        };
        let parts = text.trim().strip_suffix(')').and_then(|rest| rest.split_once('('));
        let (result, parameters) = parts.ok_or("a signature looks like `ptr(size, i32)`")?;
        let result = if result.trim() == "void" { Scalar::Void } else { scalar(result)? };
        Ok(Signature {
            result,
            parameters: parameters.trim().split_terminator(',').map(scalar).collect::<Result<_, _>>()?,
        })
    }
}

impl Signature {
    pub fn in_module(&self, module: Module) -> Type {
        let lower = |scalar: &Scalar| match *scalar {
            Scalar::Void => module.void(),
            Scalar::Pointer => module.pointer(),
            Scalar::Size => module.word(),
            Scalar::Slice => super::slice_type(module),
            Scalar::Integer(bits) => module.integer(bits),
        };
        Type::function(lower(&self.result), &self.parameters.iter().map(lower).collect::<Vec<_>>(), false)
    }
}

impl Description {
    pub fn built_in() -> [Description; 2] {
        let [d, boehm] = [super::d::DESCRIPTION, super::boehm::DESCRIPTION]
            .map(|text| Self::parse(text).expect("a valid description"));
        [Description { is_druntime: true, ..d }, boehm]
    }

    /// An error starts with the line.
    fn parse(text: &str) -> Result<Description, String> {
        let blame = |offset: usize, message: &str| {
            format!("{}: {message}", text.as_bytes()[..offset].split(|&byte| byte == b'\n').count())
        };
        let description: Description =
            toml::from_str(text).map_err(|error| blame(error.span().map_or(0, |span| span.start), error.message()))?;
        for allocator in &description.allocators {
            allocator.get_ref().check().map_err(|message| blame(allocator.span().start, &message))?;
        }
        Ok(description)
    }

    pub fn read(path: &Path) -> Result<Description, String> {
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Self::parse(&text).map_err(|message| format!("{}:{message}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALID: &str = "version = 1\nalignment = 8\n\n[[allocator]]\nname = \"make\"\n\
                         signature = \"ptr(ptr, size)\"\nsize = { argument = 1 }\n";

    #[test]
    fn built_in_descriptions_list_their_allocators() {
        let [d, boehm] = Description::built_in();
        assert_eq!(
            (&*d.allocators[0].get_ref().name, &*boehm.allocators[0].get_ref().name),
            ("_d_allocclass", "GC_malloc")
        );
    }

    #[test]
    fn a_file_reads_the_same_as_editors_save_it() {
        let saved = format!("\u{feff}{}", VALID.replace('\n', "\r\n"));
        assert_eq!(
            format!("{:?}", Description::parse(&saved).unwrap().allocators[0].get_ref()),
            format!("{:?}", Description::parse(VALID).unwrap().allocators[0].get_ref())
        );
    }

    #[test]
    fn a_mistake_gets_its_line_and_cause() {
        for (right, wrong, start) in [
            ("version = 1", "version = 2", "1: this drtopt reads version 1, not 2"),
            ("= 8", "= 12", "2: an alignment is a power of two"),
            ("name =", "nmae =", "5: unknown field `nmae`"),
            ("size)", "long)", "6: unknown type `long`"),
            ("argument = 1", "argument = 2", "4: `make` has no argument 2"),
            ("argument = 1", "argument = 0", "4: argument 0 of `make` must be an integer"),
            ("argument = 1", "count = 1", "7: a size has exactly one of"),
        ] {
            let message = Description::parse(&VALID.replace(right, wrong)).unwrap_err();
            assert!(message.starts_with(start), "{message}");
        }
    }
}
