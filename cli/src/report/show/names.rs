//! Shortens demangled names, whose template arguments can hold whole strings of code.

/// Parentheses that hold more than this become `(…)`.
const LONGEST_ARGUMENTS: usize = 32;
const LONGEST_NAME: usize = 100;

/// The name's text and its outermost parenthesised parts, in order.
fn pieces(name: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in name.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != character),
            '"' | '\'' => quote = Some(character),
            '(' if depth > 0 => depth += 1,
            ')' if depth > 1 => depth -= 1,
            '(' | ')' => {
                let end = at + usize::from(character == ')');
                pieces.push(&name[start..end]);
                (start, depth) = (end, usize::from(character == '('));
            }
            _ => {}
        }
    }
    pieces.push(&name[start..]);
    pieces
}

/// The identifiers at the start of a D symbol that c++filt could not read.
fn leading_identifiers(symbol: &str) -> Option<String> {
    let (mut rest, mut identifiers) = (symbol.strip_prefix("_D")?, Vec::new());
    loop {
        rest = rest.trim_start_matches("__T");
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let Some((identifier, after)) = rest[..digits].parse().ok().and_then(|it| rest[digits..].split_at_checked(it))
        else {
            return (!identifiers.is_empty()).then(|| identifiers.join("."));
        };
        identifiers.push(identifier);
        rest = after;
    }
}

/// At most `width` characters, the last of which shows that there were more.
pub fn cut(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        return text.into();
    }
    text.chars().take(width.saturating_sub(1)).chain(['…']).collect()
}

/// Keeps the arguments that are short.
pub fn short(name: &str) -> String {
    let abridge = |piece: &'_ str| {
        if piece.starts_with('(') && piece.len() > LONGEST_ARGUMENTS { "(…)".into() } else { piece.to_owned() }
    };
    let name = leading_identifiers(name).unwrap_or_else(|| pieces(name).into_iter().map(abridge).collect());
    cut(&name, LONGEST_NAME)
}

/// No arguments at all, and an eponymous template's name only once.
pub fn bare(name: &str) -> String {
    let outside = || pieces(name).into_iter().filter(|piece| !piece.starts_with('(')).collect();
    let name = leading_identifiers(name).unwrap_or_else(outside);
    let mut parts = Vec::from_iter(name.split('.').map(|part| part.split('!').next().unwrap_or(part)));
    // The module of `std.array.array!(R).array` is not the template.
    let is_template = Vec::from_iter(name.split('.').map(|part| part.contains('!')));
    for at in (1..parts.len()).rev() {
        if is_template[at - 1] && parts[at].split(' ').next() == Some(parts[at - 1]) {
            parts.remove(at);
        }
    }
    cut(parts.join(".").trim_end_matches(" const"), LONGEST_NAME)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_arguments_go_even_with_parentheses_in_strings() {
        let name = r#"a.mix!("if (x) { return \")\"; } else return 1;", ')').mix(int)"#;
        assert_eq!(short(name), "a.mix!(…).mix(int)");
        assert_eq!(bare(name), "a.mix");
        assert_eq!(bare("std.array.array!(R).array(R)"), "std.array.array");
    }

    #[test]
    fn a_mangled_name_keeps_its_first_identifiers() {
        assert_eq!(short("_D3std5array__T8AppenderTAyaZQo3putMFNkZv"), "std.array.Appender");
        assert_eq!(bare("_Dx"), "_Dx");
    }
}
