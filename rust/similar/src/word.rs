//! Cuts a split text into words, and says what kind each is.

use std::sync::LazyLock;

use foldhash::HashMap;
use textcleanse_core::chars::Class;

use crate::split::{ASIDE, GAP, Split};

/// A longer text is no name, and matches only by its key. Pairing words takes the square of their number.
const MOST_WORDS: usize = 128;
const MOST_BYTES: usize = 1024;

/// The words of one line mean different things, however alike they look. A slash joins spellings of one word.
const CONTRASTS: [&str; 14] = [
    "north/northern south/southern east/eastern west/western northeast northwest southeast southwest central",
    "upper lower",
    "inner outer",
    "left right",
    "men/mens/male women/womens/female",
    "boys girls",
    "put call",
    "buy sell",
    "debit credit",
    "junior/jr senior/sr",
    "import/imports export/exports",
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "january february march april may june july august september october november december",
];
const ROMAN_NUMERALS: [(&str, &str); 12] = [
    ("ii", "2"),
    ("iii", "3"),
    ("iv", "4"),
    ("vi", "6"),
    ("vii", "7"),
    ("viii", "8"),
    ("ix", "9"),
    ("xi", "11"),
    ("xii", "12"),
    ("xiii", "13"),
    ("xiv", "14"),
    ("xv", "15"),
];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Plain,
    Number,
    /// One letter, perhaps with signs, as in `C++`.
    Letter,
    /// One of `CONTRASTS`.
    Contrast {
        line: u8,
        meaning: u8,
    },
    /// Two neighbouring characters of a script without spaces.
    Gram,
    /// The same where each character is a word in itself, so that another one is no typo.
    Ideographs,
}

/// What follows from a word's text alone.
#[derive(Clone, Copy)]
pub struct Shape {
    pub hash: u64,
    /// A bit for each character, by its lowest five bits.
    pub letters: u32,
    /// In characters.
    pub length: u16,
    pub kind: Kind,
}

/// How the reference uses a word.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub count: u32,
    /// From 0 to about 1, for the rarest.
    pub weight: f32,
    /// The share of its uses in which it alone tells a name from another.
    pub telling: f32,
    /// The share of its uses that are last in a name, or after a bracket or comma.
    pub trailing: f32,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub shape: Shape,
    pub is_aside: bool,
    pub usage: Usage,
    /// How many other names of the reference differ from this word's name in this word alone.
    pub siblings: u8,
}

pub const EMPTY_HASH: u64 = 0xCBF2_9CE4_8422_2325;

/// FNV-1a, since it can go on from one word's hash to that of two words run together.
pub fn hash_on(hash: u64, text: &str) -> u64 {
    text.bytes().fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Gap,
    Letters,
    Digits,
    Unspaced,
}

fn run_of(c: char, before: Run) -> Run {
    match c {
        'a'..='z' | '+' | '#' => Run::Letters,
        GAP | ASIDE | ' ' => Run::Gap,
        _ if c.is_ascii() || Class::of(c).is(Class::CURRENCY) => Run::Digits,
        _ if Class::of(c).is(Class::MARK) && before != Run::Gap => before,
        _ if Class::of(c).is(Class::UNSPACED) => Run::Unspaced,
        _ => Run::Letters,
    }
}

/// Replaces `words`. There are none if the text is too long.
pub fn cut<'a>(split: &'a Split, words: &mut Vec<Word<'a>>) {
    words.clear();
    let text = &split.marked[..];
    if text.len() > MOST_BYTES {
        return;
    }
    let (mut start, mut run, mut is_aside) = (0, Run::Gap, false);
    for (at, c) in text.char_indices().chain([(text.len(), GAP)]) {
        let next = run_of(c, run);
        if next != run {
            push_run(&text[start..at], run, |text, kind| words.push(Word::new(text, kind, is_aside)));
            (start, run) = (at, next);
        }
        is_aside |= c == ASIDE;
    }
    if words.len() > MOST_WORDS {
        words.clear();
    }
}

fn push_run<'a>(text: &'a str, run: Run, mut push: impl FnMut(&'a str, Kind)) {
    match run {
        Run::Gap => {}
        Run::Digits => {
            push(Some(text.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0"), Kind::Number)
        }
        Run::Letters => match known_words().get(text) {
            Some(&(text, kind)) => push(text, kind),
            None if text.trim_end_matches(['+', '#']).chars().nth(1).is_none() => push(text, Kind::Letter),
            None => push(text, Kind::Plain),
        },
        Run::Unspaced => {
            let starts = || text.char_indices().map(|(at, _)| at);
            for (start, end) in starts().zip(starts().skip(2).chain([text.len()])) {
                let gram = &text[start..end];
                push(gram, if gram.contains(is_ideograph) { Kind::Ideographs } else { Kind::Gram });
            }
        }
    }
}

fn consonants(word: &str) -> impl Iterator<Item = char> {
    let mut last = None;
    let letters = word.strip_suffix('s').unwrap_or(word).chars();
    letters.filter(move |&c| !matches!(c, 'a' | 'e' | 'i' | 'o' | 'u' | 'y' | 'h') && last.replace(c) != Some(c))
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..)
}

fn known_words() -> &'static HashMap<&'static str, (&'static str, Kind)> {
    static KNOWN: LazyLock<HashMap<&str, (&str, Kind)>> = LazyLock::new(|| {
        let mut known: HashMap<_, _> =
            ROMAN_NUMERALS.iter().map(|&(numeral, digits)| (numeral, (digits, Kind::Number))).collect();
        for (line, words) in (0..).zip(CONTRASTS) {
            for (meaning, spellings) in (0..).zip(words.split(' ')) {
                known.extend(spellings.split('/').map(|word| (word, (word, Kind::Contrast { line, meaning }))));
            }
        }
        known
    });
    &KNOWN
}

impl<'a> Word<'a> {
    fn new(text: &'a str, kind: Kind, is_aside: bool) -> Self {
        let shape = Shape {
            hash: hash_on(EMPTY_HASH, text),
            letters: text.chars().fold(0, |letters, c| letters | 1 << (u32::from(c) % 32)),
            length: text.chars().count() as u16,
            kind,
        };
        Self { text, shape, is_aside, usage: Usage { weight: 1.0, ..Usage::default() }, siblings: 0 }
    }

    pub fn is_same(&self, other: &Word) -> bool {
        self.shape.hash == other.shape.hash && self.text == other.text
    }

    /// Whether it can be mistyped or shortened.
    pub fn is_spelt(&self) -> bool {
        matches!(self.shape.kind, Kind::Plain | Kind::Contrast { .. })
    }

    /// Whether the two have the same letters, or differ only in vowels, doubled letters and a final `s`.
    pub fn sounds_like(&self, other: &Word) -> bool {
        let is_shuffled = self.shape.letters == other.shape.letters && self.shape.length == other.shape.length;
        is_shuffled || consonants(self.text).eq(consonants(other.text))
    }

    pub fn contrasts_with(&self, other: &Word) -> bool {
        match (self.shape.kind, other.shape.kind) {
            (Kind::Contrast { line, meaning }, Kind::Contrast { line: other_line, meaning: other_meaning }) => {
                line == other_line && meaning != other_meaning
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Splitter;

    fn words(text: &str) -> String {
        let split = Splitter::default().split(text, 0);
        let mut words = Vec::new();
        cut(&split, &mut words);
        words
            .iter()
            .map(|word| format!("{}{}", word.text, if word.is_aside { "?" } else { "" }))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn words_are_runs_of_letters_or_of_digits() {
        assert_eq!(words("Crème-Brûlée No.007b II (C++)"), "creme brulee no 7 b 2 c++?");
    }

    #[test]
    fn a_script_without_spaces_is_cut_into_pairs() {
        assert_eq!(words("東京大学 A 京"), "東京 京大 大学 a 京");
    }
}
