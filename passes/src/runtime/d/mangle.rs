//! Reads types out of D's mangled names. What it does not understand it answers with `None`.

use crate::limits::runtime::DEEPEST_TYPE;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Integers, characters and `bool`, with their size.
    Integral(u64),
    Floating(u64),
    /// A pointer or a function pointer.
    Pointer,
    /// A class or an interface.
    Class,
    Table,
    Slice,
    Delegate,
    Void,
    /// Structs, enums, static arrays and all else: the name does not tell their size.
    Other,
}

/// A type at some position in a name.
#[derive(Clone, Copy, Debug)]
pub struct Mangled<'a> {
    name: &'a [u8],
    /// Where it is written, which may be a back reference.
    start: usize,
    /// Its letter, after qualifiers and back references.
    head: usize,
    pub immutable: bool,
    pub shared: bool,
}

/// The target of the back reference at `at`, and the position after it.
fn back_reference(name: &[u8], at: usize) -> Option<(usize, usize)> {
    let mut distance = 0usize;
    for (index, &letter) in name.iter().enumerate().skip(at + 1) {
        let digit = letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() - b'a')?;
        distance = distance.checked_mul(26)?.checked_add(digit.into())?;
        if letter.is_ascii_lowercase() {
            return Some((at.checked_sub(distance)?, index + 1));
        }
    }
    None
}

fn skip_digits(name: &[u8], at: usize) -> usize {
    at + name.iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count()
}

fn skip_identifier(name: &[u8], at: usize) -> Option<usize> {
    if name.get(at) == Some(&b'Q') {
        let (target, next) = back_reference(name, at)?;
        return name[target].is_ascii_digit().then_some(next);
    }
    let end = skip_digits(name, at);
    let length: usize = std::str::from_utf8(name.get(at..end)?).ok()?.parse().ok()?;
    end.checked_add(length).filter(|&next| next <= name.len())
}

/// The position of the type, if a template argument that is a type starts at `at`.
fn type_argument(name: &[u8], at: usize) -> Option<usize> {
    let at = at + usize::from(name.get(at) == Some(&b'H'));
    (name.get(at) == Some(&b'T')).then_some(at + 1)
}

fn skip_qualified_name(name: &[u8], mut at: usize, depth: u32) -> Option<usize> {
    loop {
        if name.get(at..)?.starts_with(b"__T") {
            at = skip_identifier(name, at + 3)?;
            while *name.get(at)? != b'Z' {
                at = skip_type(name, type_argument(name, at)?, depth)?;
            }
            at += 1;
        } else if let Some(next) = skip_identifier(name, at) {
            at = next;
        } else {
            // A type that is local to a function has that function's signature in its name.
            return (!matches!(name.get(at), Some(b'F' | b'M' | b'U'))).then_some(at);
        }
    }
}

fn skip_type(name: &[u8], at: usize, depth: u32) -> Option<usize> {
    let depth = depth.checked_sub(1)?;
    match *name.get(at)? {
        b'x' | b'y' | b'O' | b'A' | b'P' => skip_type(name, at + 1, depth),
        b'N' if name.get(at + 1) == Some(&b'g') => skip_type(name, at + 2, depth),
        b'G' => skip_type(name, skip_digits(name, at + 1), depth),
        b'H' => skip_type(name, skip_type(name, at + 1, depth)?, depth),
        b'C' | b'S' | b'E' => skip_qualified_name(name, at + 1, depth),
        b'Q' => back_reference(name, at).map(|(_, next)| next),
        b'a'..=b'w' => Some(at + 1),
        _ => None,
    }
}

/// The first identifier of each qualified name in a symbol: the packages that its types and aliases come from.
pub fn top_level_names(symbol: &str) -> impl Iterator<Item = &str> {
    // `letter` is the latest byte, unless that was a part of an identifier or of a back reference.
    let (name, mut at, mut letter) = (symbol.as_bytes(), 0, None);
    std::iter::from_fn(move || {
        loop {
            let (start, before) = (at, letter.take());
            at = match *name.get(at)? {
                b'Q' => back_reference(name, at).map_or(at + 1, |(_, next)| next),
                // A value, or the length of a static array.
                b'0'..=b'9' if matches!(before, Some(b'G' | b'N' | b'i')) => skip_digits(name, at),
                // A string: its length, and two hexadecimal digits for each byte.
                b'0'..=b'9' if matches!(before, Some(b'a' | b'w' | b'd')) => {
                    let digits = skip_digits(name, at);
                    digits + 1 + symbol[at..digits].parse::<usize>().map_or(0, |length| 2 * length.min(name.len()))
                }
                b'0'..=b'9' => skip_identifier(name, at).unwrap_or(name.len()),
                byte => {
                    letter = Some(byte);
                    at + 1
                }
            };
            if name[start].is_ascii_digit() && matches!(before, Some(b'D' | b'S' | b'C' | b'E' | b'I')) {
                return Some(symbol.get(skip_digits(name, start)..at).unwrap_or_default());
            }
        }
    })
}

impl<'a> Mangled<'a> {
    fn at(name: &'a [u8], start: usize) -> Option<Self> {
        let mut found = Mangled { name, start, head: start, immutable: false, shared: false };
        for _ in 0..DEEPEST_TYPE {
            match *name.get(found.head)? {
                b'x' => found.head += 1,
                b'y' => (found.immutable, found.head) = (true, found.head + 1),
                b'O' => (found.shared, found.head) = (true, found.head + 1),
                b'N' if name.get(found.head + 1) == Some(&b'g') => found.head += 2,
                b'Q' => found.head = back_reference(name, found.head)?.0,
                _ => return Some(found),
            }
        }
        None
    }

    /// The leading template arguments that are types, where `prefix` ends with the template's name.
    pub fn template_arguments(name: &'a str, prefix: &str) -> impl Iterator<Item = Mangled<'a>> + use<'a> {
        let bytes = name.as_bytes();
        let argument = move |at| Self::at(bytes, type_argument(bytes, at)?);
        let first = name.starts_with(prefix).then(|| argument(prefix.len())).flatten();
        std::iter::successors(first, move |previous| argument(skip_type(bytes, previous.start, DEEPEST_TYPE)?))
    }

    /// The type that a symbol such as `_D11TypeInfo_Ai6__initZ` describes.
    pub fn of_type_info(symbol: &'a str) -> Option<Self> {
        let counted = symbol.strip_prefix("_D")?.strip_suffix("6__initZ")?;
        Self::at(counted.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix("TypeInfo_")?.as_bytes(), 0)
    }

    /// The result of a function, if that type has no name in it.
    pub fn result_of(symbol: &'a str) -> Option<Self> {
        let start = symbol.strip_prefix("_D")?.rfind('Z')? + "_DZ".len();
        Self::at(symbol.as_bytes(), start)
            .filter(|_| skip_type(symbol.as_bytes(), start, DEEPEST_TYPE) == Some(symbol.len()))
    }

    pub fn letter(self) -> u8 {
        self.name[self.head]
    }

    pub fn kind(self) -> Kind {
        match self.letter() {
            b'a' | b'b' | b'g' | b'h' => Kind::Integral(1),
            b's' | b't' | b'u' => Kind::Integral(2),
            b'i' | b'k' | b'w' => Kind::Integral(4),
            b'l' | b'm' => Kind::Integral(8),
            b'f' => Kind::Floating(4),
            b'd' => Kind::Floating(8),
            b'P' => Kind::Pointer,
            b'C' => Kind::Class,
            b'H' => Kind::Table,
            b'A' => Kind::Slice,
            b'D' => Kind::Delegate,
            b'v' => Kind::Void,
            _ => Kind::Other,
        }
    }

    /// The element of a slice, or the key of an associative array. Qualifiers are transitive.
    pub fn element(self) -> Option<Self> {
        let inner = Self::at(self.name, self.head + 1).filter(|_| matches!(self.kind(), Kind::Slice | Kind::Table))?;
        Some(Mangled { immutable: inner.immutable || self.immutable, shared: inner.shared || self.shared, ..inner })
    }

    pub fn size(self, pointer_bytes: u64) -> Option<u64> {
        match self.kind() {
            Kind::Integral(size) | Kind::Floating(size) => Some(size),
            Kind::Pointer | Kind::Class | Kind::Table => Some(pointer_bytes),
            Kind::Slice | Kind::Delegate => Some(2 * pointer_bytes),
            Kind::Void => Some(1),
            Kind::Other => None,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self.kind(), Kind::Integral(_) | Kind::Floating(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const LOOKUP: &str = "_D4core8internal5newaa__T7_d_aaIn";

    #[test]
    fn follows_back_references_and_skips_qualified_names() {
        let name = format!("{LOOKUP}HTHAyaS3std4json9JSONValueTQyTQyTQBeZQBtFNaNbNiNfNgHQBxSQBxQBwQBuMKQCmZPNgQt");
        let arguments: Vec<_> = Mangled::template_arguments(&name, LOOKUP).collect();
        let kinds: Vec<_> = arguments.iter().map(|argument| argument.kind()).collect();
        assert_eq!(kinds, [Kind::Table, Kind::Slice, Kind::Other, Kind::Slice]);
        assert!(arguments[3].element().unwrap().immutable);
    }

    #[test]
    fn finds_the_packages_in_a_symbol() {
        let name = "_D3std4conv__T2toTG16hVAyaa2_5331Vi12TS3app3BoxS_D4user4mainFZ1fMFZvZQBxFC6object5ErrorZv";
        assert_eq!(top_level_names(name).collect::<Vec<_>>(), ["std", "app", "user", "object"]);
    }

    #[test]
    fn qualifiers_reach_the_element() {
        let element = Mangled::of_type_info("_D12TypeInfo_OAi6__initZ").unwrap().element().unwrap();
        assert!(element.shared && element.kind() == Kind::Integral(4));
    }

    fn mangled_type() -> impl Strategy<Value = String> {
        prop_oneof!["[abdfghiklmstuw]", "[SCE](3abc|1x|5FZQT_){1,3}"].prop_recursive(4, 16, 2, |inner| {
            prop_oneof![
                ("A|P|Ax|Ay|PO|ANg|G12", inner.clone()).prop_map(|(head, rest)| head + &rest),
                (inner.clone(), inner.clone()).prop_map(|(key, value)| format!("H{key}{value}")),
                inner.prop_map(|argument| format!("S1m__T3BoxT{argument}Z3Box")),
            ]
        })
    }

    proptest! {
        #[test]
        fn finds_each_argument(types in prop::collection::vec(mangled_type(), 1..5)) {
            let name = format!("{LOOKUP}{}Z3endFZv", types.iter().map(|ty| format!("T{ty}")).collect::<String>());
            let letters: Vec<_> = Mangled::template_arguments(&name, LOOKUP).map(Mangled::letter).collect();
            prop_assert_eq!(letters, types.iter().map(|ty| ty.as_bytes()[0]).collect::<Vec<_>>());
        }

        #[test]
        fn stays_inside_any_name(tail in "(T|H|Q[A-Z]{0,20}[a-z]|__T|[0-9]{1,25}|[ASGxyONgZi]|\\PC){0,30}") {
            let name = format!("{LOOKUP}T{tail}");
            prop_assert!(top_level_names(&name).count() >= 1);
            for argument in Mangled::template_arguments(&name, LOOKUP) {
                prop_assert!(argument.element().unwrap_or(argument).head < name.len());
            }
        }
    }
}
