//! `snake_case`.

use super::case::Case;
use super::{MapOp, RowOp, RowScratch};
use crate::End;
use crate::chars::Class;

pub(super) struct SnakeCase;

fn is_lower(class: Class) -> bool {
    class.is(Class::CASED_LETTER) && !class.is(Class::CAPITAL)
}

/// Whether a capital starts a word after another capital, as in `XMLFile` but not in `userIDs`.
fn starts_word(after: &str) -> bool {
    let mut classes = after.chars().map(Class::of);
    classes.next().is_some_and(is_lower) && (!after.starts_with('s') || classes.next().is_some_and(is_lower))
}

impl RowOp for SnakeCase {
    fn apply(&self, text: &str, out: &mut String, _: &mut RowScratch) -> Option<End> {
        let mut words = String::with_capacity(text.len() + 4);
        let mut before = Class::NONE;
        let is_in_word = |class: Class| class.is(Class::LETTER | Class::DIGIT | Class::MARK);
        for (at, c) in text.char_indices().filter(|&(_, c)| !Class::of(c).is(Class::APOSTROPHE)) {
            let class = Class::of(c);
            if is_in_word(class) {
                let is_hump = class.is(Class::CAPITAL) && (is_lower(before) || starts_word(&text[at + c.len_utf8()..]));
                if !words.is_empty() && (!is_in_word(before) || is_hump) {
                    words.push('_');
                }
                words.push(c);
            }
            before = class;
        }
        Case::Lower.map(&words, out);
        Some(End::Text)
    }
}
