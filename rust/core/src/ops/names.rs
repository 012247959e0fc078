//! `title` with `names`.

use super::MapOp;
use super::case::{Capitals, Case};
use crate::chars::Class;

/// As `title` writes them.
const NUMERALS: [&str; 5] = ["Ii", "Iii", "Iv", "Vii", "Viii"];

pub(super) fn apply(text: &str, out: &mut String) {
    if is_mixed_case(text) {
        return out.push_str(text);
    }
    let mut titled = String::new();
    Capitals::Words.apply(text, &mut titled);
    respell(&titled, out);
}

/// Someone has then chosen the case. `ß` stands among capitals too.
pub(crate) fn is_mixed_case(text: &str) -> bool {
    let is_lower = |c: char| c != 'ß' && Class::of(c).is(Class::CASED_LETTER) && !Class::of(c).is(Class::CAPITAL);
    text.contains(is_lower) && text.contains(|c| Class::of(c).is(Class::CAPITAL))
}

/// Appends text in title case, with the capitals that names have beyond that.
pub(crate) fn respell(titled: &str, out: &mut String) {
    let is_in_word = |c: char| {
        let class = Class::of(c);
        class.is(Class::LETTER | Class::DIGIT | Class::MARK) && !class.is(Class::APOSTROPHE)
    };
    let mut is_first = true;
    for piece in titled.split_inclusive(|c| !is_in_word(c)) {
        let (word, gap) = piece.split_at(piece.trim_end_matches(|c| !is_in_word(c)).len());
        if !is_first && NUMERALS.contains(&word) {
            Case::Upper.map(word, out);
        } else if let Some(name) =
            word.strip_prefix("Mc").filter(|name| name.starts_with(|c| Class::of(c).is(Class::LETTER)))
        {
            let (initial, rest) = name.split_at(name.chars().next().map_or(0, char::len_utf8));
            out.push_str("Mc");
            Case::Title.map(initial, out);
            out.push_str(rest);
        } else {
            out.push_str(word);
        }
        out.push_str(gap);
        is_first &= word.is_empty();
    }
}
