//! What the functions of a garbage-collected runtime mean. It only reads IR, and no other layer knows a runtime's
//! names or layouts. A *hook* is a function of the runtime that the compiler calls for a feature of the language.

mod allocation;
mod boehm;
pub mod d;
pub mod description;
mod effects;
pub mod primitives;

pub use allocation::{Allocation, Fill, LEAST_ALIGNMENT, Obstacle, WIDEST_ALIGNMENT};
pub use d::arrays::Plain;
pub use d::hooks::Template;
pub use effects::{Effects, Passing};
pub use primitives::Primitive;

use d::appender::ArenaHook;
use d::names::is_runtime_code;
use d::version::Version;
use description::{Allocator, Description};
use llvm::{Analyses, Call, Function, Location, Module, Type, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

pub fn slice_type(module: Module) -> Type {
    module.structure(&[module.word(), module.pointer()])
}

pub fn is_for_gpu(module: Module) -> bool {
    let triple = module.triple();
    module.stack_address_space() != 0
        || ["nvptx", "amdgcn", "r600", "spir", "dxil"].iter().any(|gpu| triple.starts_with(gpu))
}

/// Where the instruction is in the user's source, outside any hook that was inlined.
pub fn source_location(instruction: Value) -> Option<Location> {
    let mut frames = std::iter::successors(instruction.location(), |inner| inner.inlined_at());
    frames.find(|frame| !is_runtime_code(frame.function()) && frame.line() != 0).or(instruction.location())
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
    pub module: Module,
    pub analyses: &'a Analyses,
    pub version: Version,
    descriptions: &'a [Description],
    hooks: RefCell<FxHashMap<Function, Entry>>,
    declared_effects: RefCell<FxHashMap<Function, Effects>>,
}

impl<'a> Runtime<'a> {
    pub fn find(module: Module, analyses: &'a Analyses, descriptions: &'a [Description]) -> Self {
        let (version, hooks, declared_effects) = (Version::of(module), RefCell::default(), RefCell::default());
        let runtime = Self { module, analyses, version, descriptions, hooks, declared_effects };
        runtime.refresh();
        runtime
    }

    fn recognize(&self, function: Function) -> Option<Hook<'static>> {
        let primitive = function.name().starts_with("drtopt.").then(|| Primitive::of(function)).flatten();
        let template =
            || d::hooks::recognize(function).filter(|it| self.version.is_checked() || it.is_public_interface());
        primitive.map(Hook::Primitive).or_else(|| template().map(Hook::Template))
    }

    /// Takes note of a primitive or another function of ours that is new.
    pub fn learn(&self, function: Function) {
        self.hooks.borrow_mut().extend(self.recognize(function).map(|hook| (function, Entry::Other(hook))));
    }

    /// Finds the hooks again, after one of a description has been declared.
    pub fn refresh(&self) {
        let mut hooks = self.hooks.borrow_mut();
        hooks.clear();
        hooks.extend(
            self.module.functions().filter_map(|function| Some((function, Entry::Other(self.recognize(function)?)))),
        );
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
        Some(Allocation::read(self, call, runtime, allocator))
    }

    /// Whether the source has an allocation here.
    pub fn is_site(&self, call: Call) -> bool {
        use Template::*;
        match call.callee().and_then(|callee| self.hook_of(callee)) {
            Some(
                Hook::Allocator(..)
                | Hook::Primitive(Primitive::Grow(_) | Primitive::Resize(_) | Primitive::Reserve(_)),
            ) => true,
            Some(Hook::Primitive(Primitive::Appender(kind))) => kind != ArenaHook::Extend,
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

    /// Whether it is harmless if code that we cannot see frees a promoted block.
    pub fn ignores_foreign_free(&self) -> bool {
        self.in_use().iter().all(|runtime| runtime.ignores_foreign_free)
    }

    /// Whether a rewrite may call the function: the module does not use its name for something else.
    pub fn can_declare(&self, name: &str, signature: Type) -> bool {
        self.module.global(name).is_none_or(|global| global.as_function().is_some_and(|it| it.signature() == signature))
    }

    pub fn offers_arena(&self, call: Call) -> bool {
        self.primitive(call) == Some(Primitive::Appender(ArenaHook::Offer))
    }
}
