//! CEL's patterns are RE2's. The `regex` crate reads nearly the same syntax.

/// The pattern that means the same to the `regex` crate.
pub fn translate(pattern: &str) -> String {
    let mut translated = String::new();
    let mut rest = pattern;
    while !rest.is_empty() {
        let (piece, after) = translate_first(rest);
        translated += &piece;
        rest = after;
    }
    translated
}

/// The translation of what `pattern` starts with, and the rest.
fn translate_first(pattern: &str) -> (String, &str) {
    if let Some(quoted) = pattern.strip_prefix(r"\Q") {
        let (literal, rest) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
        return (regex_syntax::escape(literal), rest);
    }
    let end_of_chars = |count| pattern.chars().take(count).map(char::len_utf8).sum();
    let length = match pattern.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => pattern.find('}').map_or(pattern.len(), |end| end + 1),
        [b'\\', ..] => end_of_chars(2),
        _ => end_of_chars(1),
    };
    let (first, rest) = pattern.split_at(length);
    let translation = match first {
        // In RE2 these know only ASCII.
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r\x20]",
        r"\S" => r"[^\t\n\f\r\x20]",
        r"\b" => r"(?-u:\b)",
        r"\B" => r"(?-u:\B)",
        // And these are plain characters.
        r"\<" => "<",
        r"\>" => ">",
        "{" if !ends_repetition(rest) => r"\{",
        _ => first,
    };
    (translation.into(), rest)
}

/// Whether `text` starts like `2}`, `2,}` or `2,5}`.
fn ends_repetition(text: &str) -> bool {
    let after_counts = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    text.starts_with(|c: char| c.is_ascii_digit()) && after_counts.starts_with('}')
}

#[cfg(test)]
mod tests {
    use regex_automata::meta::Regex;

    #[test]
    fn patterns_mean_what_they_mean_in_re2() {
        for (pattern, text, is_match) in [
            (r"^\w+$", "é", false),
            (r"^[\W]", "é", true),
            (r"^\Qa.b\E+$", "a.bb", true),
            (r"\Qa.b", "axb", false),
            (r"^{id}$", "{id}", true),
            (r"^a{2,}\p{Greek}\x{e9}$", "aaαé", true),
            (r"^\<b\>", "<b>", true),
        ] {
            assert_eq!(Regex::new(&super::translate(pattern)).unwrap().is_match(text), is_match, "{pattern}");
        }
    }
}
