//! A column can be called `größe` or `namespace`, and CEL's grammar allows neither as a name.
//!
//! So such words are respelt wherever they stand, which needs no knowledge of the grammar, and every name and
//! literal in the syntax tree is spelt back.

/// `has` is among them since CEL's own takes only `has(a.b)`, and a field may also be `has(a)` or `has(a['b'])`.
const RESERVED: [&str; 18] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "has",
    "if",
    "import",
    "let",
    "loop",
    "namespace",
    "package",
    "return",
    "var",
    "void",
    "while",
];
/// It stands before the six hex digits of a character.
const MARK: &str = "_tc9z_";

pub fn hide(source: &str) -> String {
    // With its backslash, the `as` in the literal `\as` is no reserved word.
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '\\');
    let mut hidden = String::new();
    for piece in source.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let is_hidden_whole = RESERVED.contains(&word) || word.contains(MARK);
        for c in word.chars() {
            if c.is_ascii() && !(is_hidden_whole && c != '\\') {
                hidden.push(c);
            } else {
                hidden += &format!("{MARK}{:06X}", u32::from(c));
            }
        }
        hidden += &piece[word.len()..];
    }
    hidden
}

pub fn reveal(text: &str) -> String {
    let mut pieces = text.split(MARK);
    let mut revealed = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..6).and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(c) => revealed.extend([c].into_iter().chain(piece[6..].chars())),
            None => revealed.extend([MARK, piece]),
        }
    }
    revealed
}
