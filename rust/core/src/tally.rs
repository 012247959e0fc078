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

    fn has(&self, which: Trait) -> bool {
        self.0 >> which as u32 & 1 == 1
    }

    fn note_cases(&mut self, upper: bool, lower: bool) {
        self.note(Trait::UpperCase, upper & !lower);
        self.note(Trait::LowerCase, lower & !upper);
        self.note(Trait::BothCases, upper & lower);
    }
}

#[derive(Default)]
pub struct Tally {
    counts: [u64; KEYS.len()],
    first_rows: [usize; KEYS.len()],
    /// The traits that some value has had.
    ever: Seen,
    pub null_words: Vec<(String, u64)>,
    latin: u64,
    scripts: BTreeMap<Script, u64>,
    pub most_bytes: usize,
}

impl Tally {
    /// `null_words` stand for "no value".
    pub fn new(null_words: Vec<String>) -> Self {
        Self { null_words: null_words.into_iter().map(|word| (word, 0)).collect(), ..Self::default() }
    }

    pub fn add(&mut self, row: usize, text: &str) {
        let bytes = text.as_bytes();
        let has = |is: fn(&u8) -> bool| bytes.iter().fold(false, |any, byte| any | is(byte));
        let mut seen = Seen::default();
        if has(|byte| !matches!(byte, b' '..=b'~')) {
            self.look_closely(text, &mut seen);
        } else {
            let (upper, lower) = (has(u8::is_ascii_uppercase), has(u8::is_ascii_lowercase));
            self.latin += u64::from(upper | lower);
            let pairs = bytes.iter().zip(bytes.iter().skip(1));
            seen.note(Trait::Repeated, pairs.fold(false, |any, (&a, &b)| any | ((a == b' ') & (b == b' '))));
            seen.note(Trait::Stray, text.starts_with(' ') | text.ends_with(' '));
            seen.note_cases(upper, lower);
        }
        seen.note(Trait::Value, true);
        seen.note(Trait::Empty, text.is_empty());
        seen.note(Trait::MarkupSign, has(|byte| matches!(byte, b'&' | b'<')));
        let trimmed = bytes.trim_ascii();
        if let Some((_, count)) =
            self.null_words.iter_mut().find(|(word, _)| word.as_bytes().eq_ignore_ascii_case(trimmed))
        {
            *count += 1;
            seen.note(Trait::NullLike, true);
        }

        for (bit, count) in self.counts.iter_mut().enumerate() {
            *count += u64::from(seen.0 >> bit & 1);
        }
        bits((seen.0 & !self.ever.0).into()).for_each(|bit| self.first_rows[bit] = row);
        self.ever.0 |= seen.0;
        self.most_bytes = self.most_bytes.max(text.len());
    }

    fn look_closely(&mut self, text: &str, seen: &mut Seen) {
        let is_blank = |c| Class::of(c).is(Class::BLANK);
        seen.note(Trait::Stray, text.starts_with(is_blank) || text.ends_with(is_blank));
        let mut before = Class::NONE;
        let mut after_gap = false;
        let (mut upper, mut lower, mut latin, mut invisible) = (false, false, false, false);
        let mut scripts = Vec::new();
        for c in text.chars() {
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
        if seen.has(Trait::NotAscii) || invisible {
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

/// `Aaaa 00a` for "Flat 12b": capitals, other letters and digits, in the first characters of `text`.
pub fn shape(text: &str) -> String {
    const LONGEST: usize = 24;
    let mut kinds = text.chars().filter_map(|c| match Class::of(c) {
        class if class.is(Class::MARK) => None,
        class if class.is(Class::CAPITAL) => Some('A'),
        class if class.is(Class::LETTER) => Some('a'),
        class if class.is(Class::DIGIT) => Some('0'),
        _ => Some(c),
    });
    let mut shape: String = kinds.by_ref().take(LONGEST).collect();
    shape.extend(kinds.next().map(|_| '…'));
    shape
}
