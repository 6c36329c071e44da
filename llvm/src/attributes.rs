//! Attributes of functions and of calls. A call also has those of the function that it calls.

use crate::bridge::Text;
use crate::{Call, Function, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

#[derive(Clone, Copy)]
pub enum Place {
    Whole,
    Result,
    Parameter(u32),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Place::Whole => u32::MAX,
            Place::Result => 0,
            Place::Parameter(index) => index + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0, "this LLVM has no attribute `{name}`");
    kind
}

fn context(value: Value) -> LLVMContextRef {
    unsafe { LLVMGetTypeContext(value.ty().0) }
}

macro_rules! attributes {
    ($owner:ty, $get:ident, $get_text:ident, $add:ident, $remove:ident, $remove_text:ident) => {
        impl $owner {
            fn own(self, place: Place, name: &str) -> Option<LLVMAttributeRef> {
                Some(unsafe { $get(self.0.0, place.index(), kind(name)) }).filter(|found| !found.is_null())
            }

            /// `number` is 0 for an attribute that takes none.
            pub fn add_attribute(self, place: Place, name: &str, number: u64) {
                unsafe { $add(self.0.0, place.index(), LLVMCreateEnumAttribute(context(self.0), kind(name), number)) }
            }

            pub fn remove_attribute(self, place: Place, name: &str) {
                unsafe { $remove(self.0.0, place.index(), kind(name)) }
            }

            /// The value of a string attribute.
            pub fn note(self, key: &str) -> Option<String> {
                let found = unsafe { $get_text(self.0.0, u32::MAX, key.as_ptr().cast(), key.len() as u32) };
                (!found.is_null()).then(|| unsafe {
                    let mut size = 0;
                    let data = LLVMGetStringAttributeValue(found, &mut size).cast();
                    Text { data, size: size as usize }.read().to_owned()
                })
            }

            pub fn set_note(self, key: &str, value: &str) {
                let (key_size, size) = (key.len() as u32, value.len() as u32);
                let (key, value) = (key.as_ptr().cast(), value.as_ptr().cast());
                unsafe {
                    $add(self.0.0, u32::MAX, LLVMCreateStringAttribute(context(self.0), key, key_size, value, size))
                }
            }

            pub fn remove_note(self, key: &str) {
                unsafe { $remove_text(self.0.0, u32::MAX, key.as_ptr().cast(), key.len() as u32) }
            }
        }
    };
}

attributes!(
    Function,
    LLVMGetEnumAttributeAtIndex,
    LLVMGetStringAttributeAtIndex,
    LLVMAddAttributeAtIndex,
    LLVMRemoveEnumAttributeAtIndex,
    LLVMRemoveStringAttributeAtIndex
);
attributes!(
    Call,
    LLVMGetCallSiteEnumAttribute,
    LLVMGetCallSiteStringAttribute,
    LLVMAddCallSiteAttribute,
    LLVMRemoveCallSiteEnumAttribute,
    LLVMRemoveCallSiteStringAttribute
);

impl Function {
    pub fn has_attribute(self, place: Place, name: &str) -> bool {
        self.own(place, name).is_some()
    }

    pub fn dereferenceable_bytes(self, parameter: u32) -> Option<u64> {
        let found = self.own(Place::Parameter(parameter), "dereferenceable")?;
        Some(unsafe { LLVMGetEnumAttributeValue(found) })
    }
}

impl Call {
    /// The type of the result, if the argument is the place for it (`sret`).
    pub fn result_place_type(self, argument: u32) -> Option<crate::Type> {
        self.own(Place::Parameter(argument), "sret")
            .map(|found| crate::Type(unsafe { LLVMGetTypeAttributeValue(found) }))
    }

    pub fn has_attribute(self, place: Place, name: &str) -> bool {
        self.own(place, name).is_some() || self.callee().is_some_and(|callee| callee.has_attribute(place, name))
    }
}
