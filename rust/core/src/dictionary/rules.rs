//! What counts as the same character, and as a word.

use icu_casemap::CaseMapper;

use crate::chars::{CharSet, CharTable, Class, decode_first, decode_last};
use crate::ops::{Texts, compose};
use crate::scan::classifier::Classifier;
use crate::scan::masks::IDEOGRAPHS;
use crate::simd::AsciiTable;

/// The character is part of a word wherever it stands.
pub(super) const WORD: u8 = 1;
/// It is part of a word between letters.
pub(super) const APOSTROPHE: u8 = 2;
/// It folds to another.
pub(super) const FOLDS: u8 = 4;
/// It is in a key that matches inside words, so the text is cut on both its sides even there.
pub(super) const LOOSE: u8 = 8;

/// Simple case folding.
#[inline]
fn fold(c: char) -> char {
    static FOLDED: CharTable = CharTable::new();
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    char::from_u32(FOLDED.get(c, |c| CaseMapper::new().simple_fold(c).into()) as u32).unwrap_or(c)
}

/// Whether a key has no letter or digit.
pub(super) fn matches_anywhere(key: &str) -> bool {
    !key.contains(|c| Class::of(c).is(Class::LETTER | Class::DIGIT) && !Class::of(c).is(Class::APOSTROPHE))
}

pub struct Rules {
    case_sensitive: bool,
    whole_words: bool,
    /// Whether any character is `LOOSE`. Not every cut is then between words.
    pub(super) cuts_words: bool,
    pub(super) chars: Classifier,
    /// For the bytes below 128 and then the others: zero if no folded entry starts with it.
    pub(super) firsts: [AsciiTable; 2],
}

impl Rules {
    pub fn new(case_sensitive: bool, whole_words: bool, delimiters: Option<&str>, keys: &Texts) -> Self {
        let key = move |c| if case_sensitive { c } else { fold(c) };
        let is_ideograph = |c| IDEOGRAPHS.iter().any(|range| range.contains(&c));
        let ideographs_alike = !delimiters.unwrap_or_default().contains(is_ideograph);
        let delimiters: Option<CharSet> = delimiters.map(|chars| chars.chars().map(key).collect());
        let part_of_word = move |given| {
            let (c, class) = (key(given), Class::of(key(given)));
            match &delimiters {
                _ if !whole_words => 0,
                Some(delimiters) if delimiters.contains(c) => 0,
                Some(_) => WORD,
                None if class.is(Class::LETTER | Class::DIGIT | Class::MARK | Class::UNDERSCORE) => WORD,
                None if class.is(Class::APOSTROPHE) => APOSTROPHE,
                None => 0,
            }
        };
        let signs = keys.iter().filter(|text| matches_anywhere(text)).map(compose);
        let loose: Vec<_> = signs
            .flat_map(|text| text.chars().map(key).collect::<Vec<_>>())
            .filter(|&c| part_of_word(c) != 0)
            .collect();
        let cuts_words = !loose.is_empty();
        let loose: CharSet = loose.into_iter().collect();
        let flags = move |given| {
            let folds = if key(given) == given { 0 } else { FOLDS };
            part_of_word(given) | folds | if loose.contains(key(given)) { LOOSE } else { 0 }
        };
        let firsts = [0; 2].map(|_| AsciiTable::new([1; 128]));
        Self { case_sensitive, whole_words, cuts_words, chars: Classifier::new(flags, ideographs_alike), firsts }
    }

    #[inline]
    pub(super) fn key(&self, c: char) -> char {
        if self.case_sensitive { c } else { fold(c) }
    }

    pub fn whole_words(&self) -> bool {
        self.whole_words
    }

    /// Whether `c` is part of a word wherever it stands.
    #[inline]
    pub fn is_word(&self, c: char) -> bool {
        self.chars.flags(c) & WORD != 0
    }

    /// Whether there is part of a word on both sides of position `at`.
    pub(super) fn is_inside_word(&self, text: &[u8], at: usize) -> bool {
        let is_part = |c, at| self.is_word(c) || self.is_inner_apostrophe(c, text, at);
        decode_last(&text[..at]).is_some_and(|c| is_part(c, at - c.len_utf8()))
            && decode_first(&text[at..]).is_some_and(|c| is_part(c, at))
    }

    /// Whether the character `c` at `at` is an apostrophe between letters, and so part of their word.
    #[inline]
    pub(super) fn is_inner_apostrophe(&self, c: char, text: &[u8], at: usize) -> bool {
        let class = |c| Class::of(self.key(c));
        let mut before = &text[..at];
        let mut earlier = std::iter::from_fn(|| {
            decode_last(before).inspect(|c| before = &before[..before.len() - c.len_utf8()]).map(class)
        });
        self.chars.flags(c) & APOSTROPHE != 0
            && decode_first(&text[at + c.len_utf8()..]).is_some_and(|next| class(next).is(Class::LETTER))
            && earlier.find(|class| !class.is(Class::MARK)).is_some_and(|class| class.is(Class::LETTER))
    }
}
