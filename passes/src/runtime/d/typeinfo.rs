//! Facts read from D's `ClassInfo` and `TypeInfo` objects, and from LDC's metadata about them.

use super::mangle::{Kind, Mangled};
use crate::limits::runtime::{DEEPEST_TYPE, LONGEST_LINEAGE};
use crate::runtime::{Fill, Obstacle};
use llvm::{Module, Type, Value};

/// Fields of `TypeInfo_Class`, in words.
mod class {
    pub const SIZE: u64 = 2;
    pub const NAME: u64 = 4;
    pub const INTERFACES: u64 = 8;
    pub const BASE: u64 = 10;
    pub const FLAGS: u64 = 13;
    pub const SIGNATURE: u64 = 19;
}

/// Fields of the other `TypeInfo` classes, in words.
mod info {
    pub const INNER: u64 = 2;
    pub const STRUCT_SIZE: u64 = 4;
    pub const STRUCT_INITIALIZER: u64 = 5;
    pub const STRUCT_FLAGS: u64 = 10;
    pub const STRUCT_DESTRUCTOR: u64 = 11;
    pub const ENUM_SIZE: u64 = 5;
    pub const ENUM_INITIALIZER: u64 = 6;
}

const COM_CLASS: u64 = 0x1;
const NO_POINTERS: u64 = 0x2;
const HAS_DESTRUCTOR: u64 = 0x100;
const STRUCT_HAS_POINTERS: u64 = 0x1;
/// The flags of a class whose instances must come from the runtime.
pub const NOT_PLAIN: u64 = COM_CLASS | HAS_DESTRUCTOR;

fn field(module: Module, object: Value, word: u64, ty: Type) -> Option<Value> {
    module.read_constant(object.initializer()?, (word * module.pointer_bytes()) as i64, ty)
}

fn pointer(module: Module, object: Value, word: u64) -> Option<Value> {
    field(module, object, word, module.pointer())
}

fn integer(module: Module, object: Value, word: u64) -> Option<u64> {
    field(module, object, word, module.word())?.as_integer()
}

fn size_in_metadata(module: Module, list: &str, object: Value, node: usize) -> Option<u64> {
    let nodes = module.named_metadata(&format!("llvm.ldc.{list}.{}", object.name()));
    module.size_of((*nodes.get(node)?.first()?)?.ty())
}

/// The size of an instance, and whether its flags are unknown and so must be tested when the program runs.
pub fn instance(module: Module, class_info: Value) -> Result<(u64, bool), Obstacle> {
    if !class_info.is_global_variable() {
        return Err(Obstacle::UnknownType);
    }
    let flags = field(module, class_info, class::FLAGS, module.integer(16)).and_then(Value::as_integer);
    match (flags, integer(module, class_info, class::SIZE)) {
        (Some(flags), _) if flags & COM_CLASS != 0 => Err(Obstacle::ComObject),
        (Some(flags), _) if flags & HAS_DESTRUCTOR != 0 => Err(Obstacle::Finalizer),
        (Some(_), Some(size)) => Ok((size, false)),
        _ => {
            let nodes = module.named_metadata(&format!("llvm.ldc.classinfo.{}", class_info.name()));
            // The metadata overlooks inherited destructors, so it can only say yes.
            if nodes.iter().any(|node| node.get(1).copied().flatten().and_then(Value::as_integer) == Some(1)) {
                return Err(Obstacle::Finalizer);
            }
            size_in_metadata(module, "classinfo", class_info, 0).map(|size| (size, true)).ok_or(Obstacle::UnknownType)
        }
    }
}

/// The fields of a `ClassInfo` that inline code reads.
#[derive(Clone, Copy)]
pub enum ClassField {
    Size,
    Flags,
    Base,
    /// 1 for `Object`; 0 if it is not recorded.
    Depth,
    /// The start of the hash of the name. Classes that differ in it are not copies of one another.
    Signature,
}

impl ClassField {
    /// Its offset and its type.
    pub fn place(self, module: Module) -> (u64, Type) {
        let word = module.pointer_bytes();
        match self {
            ClassField::Size => (class::SIZE * word, module.word()),
            ClassField::Flags => (class::FLAGS * word, module.integer(16)),
            ClassField::Base => (class::BASE * word, module.pointer()),
            ClassField::Depth => (class::FLAGS * word + 2, module.integer(16)),
            ClassField::Signature => (class::SIGNATURE * word, module.integer(32)),
        }
    }
}

pub fn size_of_type(module: Module, type_info: Value) -> Option<u64> {
    size_in_metadata(module, "typeinfo", type_info, 0)
        .or_else(|| Mangled::of_type_info(type_info.name())?.size(module.pointer_bytes()))
}

pub struct Element {
    pub size: u64,
    /// `T.init`, if it is known.
    pub initial: Option<Fill>,
    pub is_number: bool,
}

/// The element type of an array that has no finaliser.
pub fn element(module: Module, array_info: Value) -> Result<Element, Obstacle> {
    let named =
        Mangled::of_type_info(array_info.name()).filter(|ty| ty.kind() == Kind::Slice).and_then(Mangled::element);
    let size = size_in_metadata(module, "typeinfo", array_info, 1).or_else(|| named?.size(module.pointer_bytes()));
    let initial = match named.filter(|&named| is_built_in(named)) {
        Some(named) => built_in_initial(named),
        None => described_initial(module, array_info)?,
    };
    Ok(Element { size: size.ok_or(Obstacle::UnknownType)?, initial, is_number: named.is_some_and(Mangled::is_number) })
}

fn is_built_in(ty: Mangled) -> bool {
    ty.kind() != Kind::Other || ty.letter().is_ascii_lowercase()
}

pub fn built_in_initial(ty: Mangled) -> Option<Fill> {
    Some(match (ty.letter(), ty.kind()) {
        (b'a', _) => Fill::Byte(0xFF),
        (b'u', _) => Fill::Byte(0xFF),
        (b'w', _) => Fill::Number { bits: 0xFFFF, bytes: 4 },
        (b'f', _) => Fill::Number { bits: f32::NAN.to_bits().into(), bytes: 4 },
        (b'd', _) => Fill::Number { bits: f64::NAN.to_bits(), bytes: 8 },
        (_, Kind::Other) => return None,
        _ => Fill::Byte(0),
    })
}

/// Which subclass of `TypeInfo` the object is, by the name of its vtable.
fn subclass(module: Module, object: Value) -> Option<String> {
    let vtable = pointer(module, object, 0)?;
    Some(vtable.name().split_once("TypeInfo_")?.1.strip_suffix("6__vtblZ")?.to_owned())
}

/// Follows qualifiers, enums and static arrays to the type that decides about a finaliser.
fn described_initial(module: Module, array_info: Value) -> Result<Option<Fill>, Obstacle> {
    let copy_of = |object, size, source| {
        let (bytes, source) = (integer(module, object, size)?, pointer(module, object, source)?);
        Some(if source.is_zero() { Fill::Byte(0) } else { Fill::Copy { source, bytes } }).filter(|_| bytes > 0)
    };
    let (mut object, mut in_array) = (array_info, false);
    // An enum's own initial value, or the lack of a known one, overrides that of its base.
    let mut of_enum = None;
    for _ in 0..DEEPEST_TYPE {
        if let Some(named) = Mangled::of_type_info(object.name()).filter(|&named| in_array && is_built_in(named)) {
            return Ok(of_enum.unwrap_or(built_in_initial(named)));
        }
        match subclass(module, object).ok_or(Obstacle::UnknownType)?.as_str() {
            "Array" if !in_array => in_array = true,
            "Const" | "Invariant" | "Shared" | "Inout" | "StaticArray" => {}
            "Enum" => of_enum = of_enum.or(Some(copy_of(object, info::ENUM_SIZE, info::ENUM_INITIALIZER))),
            "Struct" if in_array => {
                let destructor = pointer(module, object, info::STRUCT_DESTRUCTOR).ok_or(Obstacle::UnknownType)?;
                let initial = of_enum.unwrap_or(copy_of(object, info::STRUCT_SIZE, info::STRUCT_INITIALIZER));
                return if destructor.is_zero() { Ok(initial) } else { Err(Obstacle::Finalizer) };
            }
            "Vector" => return Ok(None),
            _ => break,
        }
        object = pointer(module, object, info::INNER).ok_or(Obstacle::UnknownType)?;
    }
    Err(Obstacle::UnknownType)
}

/// Whether the collector scans an instance of the class, if the module tells.
pub fn is_instance_scanned(module: Module, class_info: Value) -> Option<bool> {
    Some(field(module, class_info, class::FLAGS, module.integer(16))?.as_integer()? & NO_POINTERS == 0)
}

fn is_kind_scanned(ty: Mangled) -> Option<bool> {
    (ty.kind() != Kind::Other).then(|| !ty.is_number())
}

/// Whether the collector scans a value of the type, if the module tells.
pub fn is_scanned(module: Module, mut type_info: Value) -> Option<bool> {
    for _ in 0..DEEPEST_TYPE {
        if let Some(is_scanned) = Mangled::of_type_info(type_info.name()).and_then(is_kind_scanned) {
            return Some(is_scanned);
        }
        match subclass(module, type_info)?.as_str() {
            "Const" | "Invariant" | "Shared" | "Inout" | "StaticArray" | "Enum" => {}
            "Struct" => {
                let flags = field(module, type_info, info::STRUCT_FLAGS, module.integer(32))?.as_integer()?;
                return Some(flags & STRUCT_HAS_POINTERS != 0);
            }
            _ => return None,
        }
        type_info = pointer(module, type_info, info::INNER)?;
    }
    None
}

/// [`is_scanned`] for the elements of an array type.
pub fn is_element_scanned(module: Module, array_info: Value) -> Option<bool> {
    let named = Mangled::of_type_info(array_info.name()).filter(|ty| ty.kind() == Kind::Slice)?.element()?;
    is_kind_scanned(named).or_else(|| {
        (subclass(module, array_info)? == "Array")
            .then(|| is_scanned(module, pointer(module, array_info, info::INNER)?))?
    })
}

/// A `ClassInfo` with a depth and a name signature, which druntime has from 2.108 on.
#[derive(Clone, Copy)]
pub struct Class(pub Value);

impl Class {
    pub fn has_signature_layout(module: Module) -> bool {
        let size = module.named_type("object.TypeInfo_Class").and_then(|ty| module.size_of(ty));
        size == Some(class::SIGNATURE * module.pointer_bytes() + 16)
    }

    pub fn holds_no_pointers(self, module: Module) -> bool {
        field(module, self.0, class::FLAGS, module.integer(16))
            .and_then(Value::as_integer)
            .is_some_and(|flags| flags & NO_POINTERS != 0)
    }

    /// Whether it is known, or named, as an exception. Of a base that is only declared, the name is all that we have.
    pub fn is_throwable(self, module: Module) -> bool {
        let lineage = std::iter::successors(Some(self.0), |&class| pointer(module, class, class::BASE));
        let root = lineage
            .take(LONGEST_LINEAGE)
            .filter(|class| class.is_global_variable() && !Class(*class).is_object())
            .last();
        root.is_some_and(|root| {
            ["Exception7__ClassZ", "Error7__ClassZ", "Throwable7__ClassZ"].iter().any(|end| root.name().ends_with(end))
        })
    }

    /// Whether both are the same class, if the module can tell.
    pub fn is_same(self, module: Module, other: Class) -> Option<bool> {
        let signature = |class: Class| field(module, class.0, class::SIGNATURE, module.integer(32))?.as_integer();
        match () {
            () if self.0 == other.0 => Some(true),
            () if self.is_object() || other.is_object() => {
                (self.0.is_global_variable() && other.0.is_global_variable()).then_some(false)
            }
            () => (signature(self)? != signature(other)?).then_some(false),
        }
    }

    fn is_object(self) -> bool {
        self.0.name() == "_D6Object7__ClassZ"
    }

    /// Whether this class is `ancestor` or derives from it, if the module can tell.
    pub fn derives_from(mut self, module: Module, ancestor: Class) -> Option<bool> {
        for _ in 0..LONGEST_LINEAGE {
            match self.is_same(module, ancestor)? {
                false if !self.is_object() => self = Class(pointer(module, self.0, class::BASE)?),
                answer => return Some(answer),
            }
        }
        None
    }

    fn name(self, module: Module) -> Option<String> {
        let (text, length) =
            (pointer(module, self.0, class::NAME + 1)?.initializer()?, integer(module, self.0, class::NAME)?);
        let byte = |at| Some(module.read_constant(text, at as i64, module.integer(8))?.as_integer()? as u8);
        String::from_utf8((0..length).map(byte).collect::<Option<_>>()?).ok()
    }

    /// The types through which a vtable is used, with their names, up to one that the module only declares: a class and its
    /// bases, or an interface and its first bases. `first` is the vtable's first entry.
    pub fn lineage_of_vtable(module: Module, first: Value) -> Option<Vec<(Class, String)>> {
        // An interface's vtable starts with the address of an entry, whose first word is the interface.
        let in_entry = |entry: Value| {
            let (list, start) = module.split_address(entry);
            pointer(module, list, start as u64 / module.pointer_bytes())
        };
        let is_interface = !first.name().contains("7__ClassZ");
        let mut class = Class(if is_interface { in_entry(first)? } else { first });
        let mut lineage = Vec::new();
        // A null in place of a type is one that was compiled without a `ClassInfo`.
        while class.0.is_global_variable() && lineage.len() < LONGEST_LINEAGE {
            if class.0.is_declaration() || class.is_object() {
                return Some(lineage);
            }
            lineage.push((class, class.name(module)?));
            class = Class(match is_interface {
                true if integer(module, class.0, class::INTERFACES)? == 0 => return Some(lineage),
                true => in_entry(pointer(module, class.0, class::INTERFACES + 1)?)?,
                false => pointer(module, class.0, class::BASE)?,
            });
        }
        None
    }

    /// The class that a `TypeInfo_Interface` describes, given the load of that field.
    pub fn loaded_by(module: Module, load: Value) -> Option<Class> {
        let (type_info, offset) =
            (load.opcode() == llvm::Opcode::Load).then(|| module.split_address(load.operand(0)))?;
        let is_field =
            offset as u64 == info::INNER * module.pointer_bytes() && subclass(module, type_info)? == "Interface";
        pointer(module, type_info, info::INNER).filter(|_| is_field).map(Class)
    }

    /// What the runtime's search would find, if the module can tell: the offset of `wanted` in this class, or that
    /// there is none.
    pub fn find_interface(mut self, module: Module, wanted: Class, depth: u32) -> Option<Option<u64>> {
        let depth = depth.checked_sub(1)?;
        for _ in 0..LONGEST_LINEAGE {
            if self.0.is_zero() || self.is_object() {
                return Some(None);
            }
            if self.is_same(module, wanted)? {
                return Some(Some(0));
            }
            let (list, start) = module.split_address(pointer(module, self.0, class::INTERFACES + 1)?);
            // An entry is a class, its vtable as a slice, and its offset.
            for entry in (0..integer(module, self.0, class::INTERFACES)?)
                .map(|index| start as u64 / module.pointer_bytes() + 4 * index)
            {
                if let Some(inner) = Class(pointer(module, list, entry)?).find_interface(module, wanted, depth)? {
                    return Some(Some(inner + integer(module, list, entry + 3)?));
                }
            }
            self = Class(pointer(module, self.0, class::BASE)?);
        }
        None
    }
}
