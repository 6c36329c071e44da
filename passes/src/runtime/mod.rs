//! What the functions of a garbage-collected runtime mean.

mod allocation;
pub mod arrays;
pub mod classes;
pub mod description;
pub mod mangle;
pub mod outside;
pub mod spare;
pub mod tables;
pub mod templates;
pub mod typeinfo;

pub use allocation::{Allocation, Obstacle};
pub use templates::{Plain, Template};

use description::{Allocator, Description};
use llvm::{Call, Function, Location, Module, Type, Value};
use rustc_hash::FxHashMap;
use spare::Spare;
use std::cell::RefCell;

/// Attributes of a block in druntime.
pub const FINALIZE: u64 = 0x1;
pub const NO_SCAN: u64 = 0x2;
pub const APPENDABLE: u64 = 0x8;

/// On a function: the [`Primitive`] that it is. Bitcode keeps it, so the value starts with a version.
const PRIMITIVE: &str = "drtopt-primitive";
/// On a call: it is the slow path of a rewrite, or otherwise ours, and no site to look at again.
const SETTLED: &str = "drtopt-settled";

pub fn slice_type(module: Module) -> Type {
    module.structure(&[module.word(), module.pointer()])
}

pub fn is_for_gpu(module: Module) -> bool {
    let triple = module.triple();
    module.stack_address_space() != 0
        || ["nvptx", "amdgcn", "r600", "spir", "dxil"].iter().any(|gpu| triple.starts_with(gpu))
}

pub fn settle(call: Call) {
    call.set_note(SETTLED, "");
}

pub fn is_settled(call: Call) -> bool {
    call.note(SETTLED).is_some()
}

/// Whether the symbol is a part of a hook: its allocations count as those of the code that calls it.
pub fn is_runtime_code(name: &str) -> bool {
    ["_D4core8internal", "_D4core8lifetime__T11_d_newitemT", "_D6object__T", "drtopt."]
        .iter()
        .any(|start| name.starts_with(start))
}

/// Where the instruction is in the user's source, outside any hook that was inlined.
pub fn source_location(instruction: Value) -> Option<Location> {
    let mut frames = std::iter::successors(instruction.location(), |inner| inner.inlined_at());
    frames.find(|frame| !is_runtime_code(frame.function()) && frame.line() != 0).or(instruction.location())
}

/// A function of ours that stands for a hook, in a form that LLVM can optimise around.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Primitive {
    /// `ptr (length, ptr, n)`: where the slice is once it has room for `n` more elements.
    Grow(Plain),
    /// `ptr (length, ptr, n)`: where the slice is once its length is `n`, which is more. A built-in element comes with the byte that it starts as.
    Resize(Option<(Plain, u8)>),
    /// `ptr (length, ptr, n)`: where the slice is once `reserve` has made room for `n` elements in all.
    Reserve(Plain),
    /// `ptr (length, ptr, 0)`: `assumeSafeAppend`, which leaves the slice where it is.
    Shrink(Plain),
    /// `i1 (ClassInfo, ClassInfo)`: whether the first class is the second or derives from it.
    Derives,
    Spare(Spare),
}

impl Primitive {
    pub fn signature(self, module: Module) -> Type {
        let (pointer, word) = (module.pointer(), module.word());
        match self {
            Primitive::Derives => Type::function(module.integer(1), &[pointer; 2], false),
            Primitive::Spare(kind) => kind.signature(module),
            _ => Type::function(pointer, &[word, pointer, word], false),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Primitive::Grow(_) => "grow",
            Primitive::Resize(_) => "resize",
            Primitive::Reserve(_) => "reserve",
            Primitive::Shrink(_) => "shrink",
            Primitive::Derives => "derives",
            Primitive::Spare(Spare::Offer) => "spare-offer",
            Primitive::Spare(Spare::Allocate) => "spare-allocate",
            Primitive::Spare(Spare::Extend) => "spare-extend",
        }
    }

    pub fn mark(self, function: Function) {
        let note = match self {
            Primitive::Grow(it) | Primitive::Reserve(it) | Primitive::Shrink(it) => {
                format!("1 {} {} {}", self.name(), it.size, it.scanned)
            }
            Primitive::Resize(Some((Plain { size, scanned }, byte))) => format!("1 resize {size} {scanned} {byte}"),
            _ => format!("1 {}", self.name()),
        };
        function.set_note(PRIMITIVE, &note);
    }

    pub fn unmark(function: Function) {
        function.remove_note(PRIMITIVE);
    }

    fn of(function: Function) -> Option<Primitive> {
        let plain = |size: &str, scanned: &str| {
            Some(Plain { size: size.parse().ok().filter(|&size| size > 0)?, scanned: scanned.parse().ok()? })
        };
        let primitive = match function.note(PRIMITIVE)?.split(' ').collect::<Vec<_>>()[..] {
            ["1", name, size, scanned] => [Primitive::Grow, Primitive::Reserve, Primitive::Shrink]
                .map(|kind| Some(kind(plain(size, scanned)?)))
                .into_iter()
                .flatten()
                .find(|it| it.name() == name)?,
            ["1", "resize", size, scanned, byte] => {
                Primitive::Resize(Some((plain(size, scanned)?, byte.parse().ok()?)))
            }
            ["1", name] => {
                let spares = [Spare::Offer, Spare::Allocate, Spare::Extend].map(Primitive::Spare);
                [Primitive::Resize(None), Primitive::Derives].into_iter().chain(spares).find(|it| it.name() == name)?
            }
            _ => return None,
        };
        (function.signature() == primitive.signature(function.module())).then_some(primitive)
    }
}

#[derive(Clone, Copy)]
pub enum Hook<'a> {
    Allocator(&'a Description, &'a Allocator),
    Free,
    Finalizer,
    Inspect,
    Read,
    Template(Template),
    Primitive(Primitive),
}

#[derive(Clone, Copy)]
enum Entry {
    /// The numbers of a description, and of an allocator in it.
    Allocator(usize, usize),
    Other(Hook<'static>),
}

/// The hooks that one module has.
pub struct Runtime<'a> {
    module: Module,
    descriptions: &'a [Description],
    hooks: RefCell<FxHashMap<Function, Entry>>,
}

impl<'a> Runtime<'a> {
    pub fn find(module: Module, descriptions: &'a [Description]) -> Self {
        let runtime = Self { module, descriptions, hooks: RefCell::default() };
        runtime.refresh();
        runtime
    }

    /// Finds the hooks again, after some have been declared or made.
    pub fn refresh(&self) {
        let mut hooks = self.hooks.borrow_mut();
        hooks.clear();
        for function in self.module.functions() {
            let primitive = function.name().starts_with("drtopt.").then(|| Primitive::of(function)).flatten();
            let hook = primitive.map(Hook::Primitive).or_else(|| templates::recognize(function).map(Hook::Template));
            hooks.extend(hook.map(|hook| (function, Entry::Other(hook))));
        }
        let declared = |name: &String| self.module.function(name).filter(|function| function.is_declaration());
        for (description, runtime) in self.descriptions.iter().enumerate() {
            let calls = &runtime.calls;
            for (names, hook) in [
                (&calls.read[..], Hook::Read),
                (&calls.inspect, Hook::Inspect),
                (&calls.finalizer, Hook::Finalizer),
                (runtime.free.as_slice(), Hook::Free),
            ] {
                hooks.extend(names.iter().filter_map(declared).map(|function| (function, Entry::Other(hook))));
            }
            for (number, allocator) in runtime.allocators.iter().enumerate() {
                let allocator = allocator.get_ref();
                let function =
                    declared(&allocator.name).filter(|it| it.signature() == allocator.signature.in_module(self.module));
                hooks.extend(function.map(|function| (function, Entry::Allocator(description, number))));
            }
        }
    }

    pub fn is_absent(&self) -> bool {
        self.hooks.borrow().is_empty()
    }

    pub fn hook_of(&self, function: Function) -> Option<Hook<'a>> {
        Some(match *self.hooks.borrow().get(&function)? {
            Entry::Allocator(description, number) => {
                let runtime = &self.descriptions[description];
                Hook::Allocator(runtime, runtime.allocators[number].get_ref())
            }
            Entry::Other(hook) => hook,
        })
    }

    pub fn hook(&self, call: Call) -> Option<Hook<'a>> {
        self.hook_of(call.callee()?).filter(|_| !call.has_bundles() && !call.is_must_tail())
    }

    pub fn template(&self, call: Call) -> Option<Template> {
        if let Hook::Template(template) = self.hook(call)? { Some(template) } else { None }
    }

    pub fn primitive(&self, call: Call) -> Option<Primitive> {
        if let Hook::Primitive(primitive) = self.hook(call)? { Some(primitive) } else { None }
    }

    /// The hooks that `wanted` accepts, in the module's order.
    pub fn functions(&self, wanted: impl Fn(Hook) -> bool) -> Vec<Function> {
        self.module.functions().filter(|&function| self.hook_of(function).is_some_and(&wanted)).collect()
    }

    /// `None` unless the call is one of an allocator.
    pub fn allocation(&self, call: Call) -> Option<Result<Allocation<'a>, Obstacle>> {
        let Hook::Allocator(runtime, allocator) = self.hook(call)? else { return None };
        Some(Allocation::read(self.module, call, runtime, allocator))
    }

    /// Whether the source has an allocation here.
    pub fn is_site(&self, call: Call) -> bool {
        use Template::*;
        match call.callee().and_then(|callee| self.hook_of(callee)) {
            Some(
                Hook::Allocator(..)
                | Hook::Primitive(Primitive::Grow(_) | Primitive::Resize(_) | Primitive::Reserve(_)),
            ) => true,
            Some(Hook::Primitive(Primitive::Spare(kind))) => kind != Spare::Extend,
            Some(Hook::Template(template)) => matches!(
                template,
                Extend
                    | ExtendWorker
                    | Append
                    | Concatenate
                    | SetLength
                    | SetLengthWorker
                    | Allocating
                    | Duplicate
                    | AppendCharacter
                    | Matrix
                    | QueryingMalloc
                    | Insert
                    | TableLiteral
            ),
            _ => false,
        }
    }

    fn in_use(&self) -> Vec<&'a Description> {
        let allocating = |entry: &Entry| {
            if let Entry::Allocator(number, _) = *entry { Some(&self.descriptions[number]) } else { None }
        };
        self.hooks.borrow().values().filter_map(allocating).collect()
    }

    /// The alignment that every slot gets. Below a word, the collector would miss the pointers in it.
    pub fn alignment(&self) -> u64 {
        self.in_use().iter().map(|runtime| runtime.alignment.0).fold(16, u64::max)
    }

    /// Whether it is harmless if code that we cannot see frees a promoted block.
    pub fn ignores_foreign_free(&self) -> bool {
        self.in_use().iter().all(|runtime| runtime.ignores_foreign_free)
    }

    /// A function of the runtime that a rewrite wants to call, unless the module uses its name for something else.
    pub fn declare(&self, name: &str, result: Type, parameters: &[Type]) -> Option<Function> {
        let is_new = self.module.function(name).is_none();
        let function = self.module.declare(name, Type::function(result, parameters, false))?;
        if is_new {
            self.refresh();
        }
        Some(function)
    }
}
