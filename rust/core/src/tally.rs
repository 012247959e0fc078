//! Counts what is untidy in a column, for profiles.

use std::collections::BTreeMap;

use icu_properties::PropertyNamesLong;
use icu_properties::props::{EnumeratedProperty, Script};

use crate::chars::Class;
use crate::ops::filters::RemoveInvisible;
use crate::ops::{MapOp, compose};
use crate::simd::bits;

macro_rules! traits {
    ($($(#[$meaning:meta])* $name:ident = $key:literal,)*) => {
        /// What a value can have.
        #[derive(Clone, Copy)]
        enum Trait { $($(#[$meaning])* $name,)* }
        const KEYS: &[&str] = &[$($key),*];
    };
}

traits! {
    /// Every value has it.
    Value = "values",
    Empty = "empty",
    Stray = "stray_whitespace",
    Repeated = "repeated_whitespace",
    Unusual = "unusual_whitespace",
    LineBreak = "line_breaks",
    Invisible = "invisible",
    /// A C1 control, which is mostly a byte of a letter.
    Control = "controls",
    Replacement = "replacement_characters",
    MixedScripts = "mixed_scripts",
    NotAscii = "not_ascii",
    /// `&` or `<`.
    MarkupSign = "markup_signs",
    Accent = "accents",
    Decomposed = "decomposed",
    NullLike = "null_like",
    UpperCase = "upper_case",
    LowerCase = "lower_case",
    BothCases = "both_cases",
}

/// The traits of one value.
#[derive(Default)]
struct Seen(u32);

impl Seen {
    #[inline(always)]
    fn note(&mut self, which: Trait, holds: bool) {
        self.0 |= u32::from(holds) << which as u32;
    }

    fn note_cases(&mut self, upper: bool, lower: bool) {
        self.note(Trait::UpperCase, upper & !lower);
        self.note(Trait::LowerCase, lower & !upper);
        self.note(Trait::BothCases, upper & lower);
    }
}

/// What the bytes of a value show without being decoded.
#[derive(Clone, Copy)]
struct Kinds(u8);

impl Kinds {
    const SPACE: u8 = 1;
    const REPEATED: u8 = 1 << 1;
    const STRAY: u8 = 1 << 2;
    const UPPER: u8 = 1 << 3;
    const LOWER: u8 = 1 << 4;
    const MARKUP: u8 = 1 << 5;
    const UNPRINTABLE: u8 = 1 << 6;

    const OF_BYTE: [u8; 256] = {
        let mut kinds = [0; 256];
        let mut byte = 0;
        while byte < kinds.len() {
            kinds[byte] = match byte as u8 {
                b' ' => Self::SPACE,
                b'A'..=b'Z' => Self::UPPER,
                b'a'..=b'z' => Self::LOWER,
                b'&' | b'<' => Self::MARKUP,
                ..b' ' | 0x7F.. => Self::UNPRINTABLE,
                _ => 0,
            };
            byte += 1;
        }
        kinds
    };

    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let (mut any, mut twice, mut before) = (0, 0, 0);
        for &byte in text {
            let kind = Self::OF_BYTE[usize::from(byte)];
            any |= kind;
            twice |= kind & before;
            before = kind;
        }
        let repeated = if twice & Self::SPACE != 0 { Self::REPEATED } else { 0 };
        let stray = if text.starts_with(b" ") | text.ends_with(b" ") { Self::STRAY } else { 0 };
        Self(any | repeated | stray)
    }

    #[inline(always)]
    fn has(self, any: u8) -> bool {
        self.0 & any != 0
    }
}

#[derive(Default)]
pub struct Tally {
    counts: [u64; KEYS.len()],
    first_rows: [usize; KEYS.len()],
    /// The traits that some value has had.
    ever: Seen,
    pub null_words: Vec<(String, u64)>,
    /// For each first byte, a bit for each length that such a null word has. The last is for all longer ones too.
    null_starts: Vec<u16>,
    latin: u64,
    scripts: BTreeMap<Script, u64>,
    pub most_bytes: usize,
}

impl Tally {
    /// `null_words` stand for "no value".
    pub fn new(null_words: Vec<String>) -> Self {
        let mut null_starts = vec![0; 256];
        for word in &null_words {
            word.bytes().take(1).for_each(|first| null_starts[usize::from(first)] |= 1 << word.len().min(15));
        }
        Self { null_words: null_words.into_iter().map(|word| (word, 0)).collect(), null_starts, ..Self::default() }
    }

    /// Counts a value only if it is plain: printable ASCII that has no trait but its case.
    #[inline]
    pub fn add_if_plain(&mut self, row: usize, text: &[u8]) -> bool {
        let kinds = Kinds::of(text);
        let is_plain = !kinds.has(Kinds::UNPRINTABLE | Kinds::MARKUP | Kinds::REPEATED | Kinds::STRAY)
            && !text.is_empty()
            && self.null_word(text).is_none();
        if is_plain {
            let mut seen = Seen::default();
            self.note_ascii(kinds, &mut seen);
            self.count(row, seen, text.len());
        }
        is_plain
    }

    pub fn add(&mut self, row: usize, text: &str) {
        let kinds = Kinds::of(text.as_bytes());
        let mut seen = Seen::default();
        if kinds.has(Kinds::UNPRINTABLE) {
            self.look_closely(text, &mut seen);
        } else {
            self.note_ascii(kinds, &mut seen);
        }
        seen.note(Trait::Empty, text.is_empty());
        seen.note(Trait::MarkupSign, kinds.has(Kinds::MARKUP));
        if let Some(at) = self.null_word(text.as_bytes().trim_ascii()) {
            self.null_words[at].1 += 1;
            seen.note(Trait::NullLike, true);
        }
        self.count(row, seen, text.len());
    }

    #[inline(always)]
    fn null_word(&self, text: &[u8]) -> Option<usize> {
        let first = text.first()?.to_ascii_lowercase();
        if self.null_starts.get(usize::from(first))? >> text.len().min(15) & 1 == 0 {
            return None;
        }
        self.null_words.iter().position(|(word, _)| word.as_bytes().eq_ignore_ascii_case(text))
    }

    #[inline(always)]
    fn note_ascii(&mut self, kinds: Kinds, seen: &mut Seen) {
        self.latin += u64::from(kinds.has(Kinds::UPPER | Kinds::LOWER));
        seen.note(Trait::Repeated, kinds.has(Kinds::REPEATED));
        seen.note(Trait::Stray, kinds.has(Kinds::STRAY));
        seen.note_cases(kinds.has(Kinds::UPPER), kinds.has(Kinds::LOWER));
    }

    #[inline(always)]
    fn count(&mut self, row: usize, mut seen: Seen, bytes: usize) {
        seen.note(Trait::Value, true);
        bits(seen.0.into()).for_each(|bit| self.counts[bit] += 1);
        bits((seen.0 & !self.ever.0).into()).for_each(|bit| self.first_rows[bit] = row);
        self.ever.0 |= seen.0;
        self.most_bytes = self.most_bytes.max(bytes);
    }

    fn look_closely(&mut self, text: &str, seen: &mut Seen) {
        let is_blank = |c| Class::of(c).is(Class::BLANK);
        seen.note(Trait::Stray, text.starts_with(is_blank) || text.ends_with(is_blank));
        let mut before = Class::NONE;
        let mut after_gap = false;
        let (mut upper, mut lower, mut latin, mut invisible) = (false, false, false, false);
        let mut scripts = Vec::new();
        let mut is_composed = true;
        for c in text.chars() {
            // Most characters of most values, and they need no look at their class.
            if c.is_ascii_alphanumeric() && !before.is(Class::CYRILLIC_OR_GREEK_LETTER) {
                upper |= c.is_ascii_uppercase();
                lower |= c.is_ascii_lowercase();
                latin |= c.is_ascii_alphabetic();
                before = if c.is_ascii_digit() { Class::DIGIT } else { Class::LATIN_LETTER };
                after_gap = false;
                continue;
            }
            let class = Class::of(c);
            let is_break = matches!(c, '\n' | '\r');
            let is_gap = class.is(Class::SPACE) && !is_break;
            let is_latin = class.is(Class::LATIN_LETTER);
            let after_latin = before.is(Class::LATIN_LETTER);
            seen.note(Trait::Repeated, is_gap && after_gap);
            seen.note(Trait::Unusual, is_gap && c != ' ');
            seen.note(Trait::LineBreak, is_break);
            seen.note(Trait::NotAscii, !c.is_ascii());
            seen.note(Trait::Control, ('\u{80}'..'\u{A0}').contains(&c));
            seen.note(Trait::Replacement, c == char::REPLACEMENT_CHARACTER);
            seen.note(Trait::Accent, is_latin && !c.is_ascii() || class.is(Class::MARK) && after_latin);
            // These alphabets have letters that look alike. `μg` is a unit.
            let is_other = class.is(Class::CYRILLIC_OR_GREEK_LETTER) && c != 'μ';
            seen.note(
                Trait::MixedScripts,
                is_other && after_latin || is_latin && before.is(Class::CYRILLIC_OR_GREEK_LETTER),
            );
            is_composed &= class.is(Class::COMPOSED);
            invisible |= class.is(Class::INVISIBLE);
            upper |= class.is(Class::CAPITAL);
            // It has no capital of its own in everyday use.
            lower |= class.is(Class::LETTER) && class.is(Class::LOWERCASE) && c != 'ß';
            latin |= is_latin;
            if class.is(Class::LETTER) && !is_latin && !scripts.contains(&Script::for_char(c)) {
                scripts.push(Script::for_char(c));
            }
            before = if c == 'μ' { Class::NONE } else { class };
            after_gap = is_gap;
        }
        seen.note_cases(upper, lower);
        if !is_composed || invisible {
            let composed = compose(text);
            seen.note(Trait::Decomposed, composed != text);
            // Joiners are invisible too, but some scripts need them: the operation knows.
            seen.note(Trait::Invisible, invisible && without_invisible(text) != composed);
        }
        self.latin += u64::from(latin);
        for script in scripts.into_iter().filter(|&script| script != Script::Common) {
            *self.scripts.entry(script).or_default() += 1;
        }
    }

    /// Those that some value has, each with its count and its first row.
    pub fn traits(&self) -> impl Iterator<Item = (&'static str, u64, usize)> {
        bits(self.ever.0.into()).map(|bit| (KEYS[bit], self.counts[bit], self.first_rows[bit]))
    }

    /// For each script, the number of values with letters of it.
    pub fn scripts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let all = self.scripts.iter().map(|(&script, &count)| (script, count)).chain([(Script::Latin, self.latin)]);
        all.filter(|&(_, count)| count > 0)
            .map(|(script, count)| (PropertyNamesLong::new().get(script).unwrap_or("Unknown"), count))
    }
}

fn without_invisible(text: &str) -> String {
    let mut visible = String::new();
    RemoveInvisible.apply(text, &mut visible);
    visible
}

const ASCII_SHAPES: [u8; 128] = {
    let mut shapes = [0; 128];
    let mut byte = 0;
    while byte < shapes.len() {
        shapes[byte] = match byte as u8 {
            b'A'..=b'Z' => b'A',
            b'a'..=b'z' => b'a',
            b'0'..=b'9' => b'0',
            other => other,
        };
        byte += 1;
    }
    shapes
};

/// `Aaaa 00a` for "Flat 12b": capitals, other letters and digits, in the first characters of `text`.
pub fn shape(text: &str, shape: &mut String) {
    const LONGEST: usize = 24;
    shape.clear();
    // In ASCII a character is a byte, and none is left out.
    if let Some(head) = text.get(..text.len().min(LONGEST + 1)).filter(|head| head.is_ascii()) {
        shape.extend(head.bytes().take(LONGEST).map(|byte| char::from(ASCII_SHAPES[usize::from(byte)])));
        shape.extend((head.len() > LONGEST).then_some('…'));
        return;
    }
    let mut kinds = text.chars().filter_map(|c| match Class::of(c) {
        class if class.is(Class::MARK) => None,
        class if class.is(Class::CAPITAL) => Some('A'),
        class if class.is(Class::LETTER) => Some('a'),
        class if class.is(Class::DIGIT) => Some('0'),
        _ => Some(c),
    });
    shape.extend(kinds.by_ref().take(LONGEST));
    shape.extend(kinds.next().map(|_| '…'));
}
