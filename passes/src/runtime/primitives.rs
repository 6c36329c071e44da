//! Functions of ours that stand for hooks, in a form that LLVM can optimise around. Bitcode keeps them until the link.

use super::d::appender::ArenaHook;
use super::d::arrays::Plain;
use llvm::{Function, Module, Type};

/// The attribute that says which primitive a function is. Its value starts with a version.
pub const ATTRIBUTE: &str = "drtopt-primitive";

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
    Appender(ArenaHook),
}

impl Primitive {
    pub fn signature(self, module: Module) -> Type {
        let (pointer, word) = (module.pointer(), module.word());
        match self {
            Primitive::Derives => Type::function(module.integer(1), &[pointer; 2], false),
            Primitive::Appender(kind) => kind.signature(module),
            _ => Type::function(pointer, &[word, pointer, word], false),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Primitive::Grow(_) => "grow",
            Primitive::Resize(_) => "resize",
            Primitive::Reserve(_) => "reserve",
            Primitive::Shrink(_) => "shrink",
            Primitive::Derives => "derives",
            Primitive::Appender(ArenaHook::Offer) => "spare-offer",
            Primitive::Appender(ArenaHook::Allocate) => "spare-allocate",
            Primitive::Appender(ArenaHook::Extend) => "spare-extend",
        }
    }

    pub fn symbol(self, hook: Function) -> String {
        format!("drtopt.v1.{}.{}", self.name(), hook.name())
    }

    /// The value of its [`ATTRIBUTE`].
    pub fn description(self) -> String {
        match self {
            Primitive::Grow(it) | Primitive::Reserve(it) | Primitive::Shrink(it) => {
                format!("1 {} {} {}", self.name(), it.size, it.scanned)
            }
            Primitive::Resize(Some((Plain { size, scanned }, byte))) => format!("1 resize {size} {scanned} {byte}"),
            _ => format!("1 {}", self.name()),
        }
    }

    pub(super) fn of(function: Function) -> Option<Primitive> {
        let plain = |size: &str, scanned: &str| {
            Some(Plain { size: size.parse().ok().filter(|&size| size > 0)?, scanned: scanned.parse().ok()? })
        };
        let primitive = match function.note(ATTRIBUTE)?.split(' ').collect::<Vec<_>>()[..] {
            ["1", name, size, scanned] => [Primitive::Grow, Primitive::Reserve, Primitive::Shrink]
                .map(|kind| Some(kind(plain(size, scanned)?)))
                .into_iter()
                .flatten()
                .find(|it| it.name() == name)?,
            ["1", "resize", size, scanned, byte] => {
                Primitive::Resize(Some((plain(size, scanned)?, byte.parse().ok()?)))
            }
            ["1", name] => {
                let arena_hooks = [ArenaHook::Offer, ArenaHook::Allocate, ArenaHook::Extend].map(Primitive::Appender);
                [Primitive::Resize(None), Primitive::Derives]
                    .into_iter()
                    .chain(arena_hooks)
                    .find(|it| it.name() == name)?
            }
            _ => return None,
        };
        (function.signature() == primitive.signature(function.module())).then_some(primitive)
    }
}
