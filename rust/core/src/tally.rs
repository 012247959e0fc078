//! Counts what is untidy in a column, for profiles.

use std::collections::BTreeMap;

use icu_properties::PropertyNamesLong;
use icu_properties::props::{EnumeratedProperty, Script};

use crate::chars::Class;
use crate::ops::{Op, Spec, compose};

/// What a value can have. `Tally::counts` is in this order.
pub const TRAITS: [&str; 11] = [
    "empty",
    "stray_whitespace",
    "repeated_whitespace",
    "unusual_whitespace",
    "line_breaks",
    "invisible",
    "accents",
    "decomposed",
    "upper_case",
    "lower_case",
    "both_cases",
];

/// The words that stand for "no value", in lower case.
pub const NULL_WORDS: [&str; 12] =
    ["-", "--", "?", "#n/a", "n/a", "na", "nan", "nil", "none", "null", "unknown", "undefined"];

#[derive(Default)]
pub struct Tally {
    pub counts: [u64; TRAITS.len()],
    pub null_words: [u64; NULL_WORDS.len()],
    latin: u64,
    scripts: BTreeMap<Script, u64>,
    pub most_bytes: usize,
}

/// What one value was seen to have.
#[derive(Default)]
struct Seen {
    stray: bool,
    repeated: bool,
    unusual: bool,
    line_break: bool,
    invisible: bool,
    accent: bool,
    decomposed: bool,
    upper: bool,
    lower: bool,
}

impl Tally {
    pub fn add(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let has = |is: fn(&u8) -> bool| bytes.iter().fold(false, |any, byte| any | is(byte));
        let seen = if has(|byte| !matches!(byte, b' '..=b'~')) {
            self.look_closely(text)
        } else {
            let (upper, lower) = (has(u8::is_ascii_uppercase), has(u8::is_ascii_lowercase));
            self.latin += u64::from(upper | lower);
            let repeated =
                bytes.iter().zip(bytes.iter().skip(1)).fold(false, |any, (&a, &b)| any | ((a == b' ') & (b == b' ')));
            Seen { stray: text.starts_with(' ') | text.ends_with(' '), repeated, upper, lower, ..Seen::default() }
        };
        let Seen { stray, repeated, unusual, line_break, invisible, accent, decomposed, upper, lower } = seen;
        let traits = [
            text.is_empty(),
            stray,
            repeated,
            unusual,
            line_break,
            invisible,
            accent,
            decomposed,
            upper & !lower,
            lower & !upper,
            upper & lower,
        ];
        self.counts.iter_mut().zip(traits).for_each(|(count, has)| *count += u64::from(has));
        self.most_bytes = self.most_bytes.max(text.len());
        if let Some(word) = NULL_WORDS.iter().position(|word| word.as_bytes().eq_ignore_ascii_case(bytes.trim_ascii()))
        {
            self.null_words[word] += 1;
        }
    }

    fn look_closely(&mut self, text: &str) -> Seen {
        let is_blank = |c| Class::of(c).is(Class::BLANK);
        let mut seen = Seen { stray: text.starts_with(is_blank) || text.ends_with(is_blank), ..Seen::default() };
        let (mut before, mut after_gap, mut latin, mut scripts) = (Class::NONE, false, false, Vec::new());
        for c in text.chars() {
            let (class, is_break) = (Class::of(c), matches!(c, '\n' | '\r'));
            let is_gap = class.is(Class::SPACE) && !is_break;
            seen.repeated |= is_gap && after_gap;
            seen.unusual |= is_gap && c != ' ';
            seen.line_break |= is_break;
            seen.invisible |= class.is(Class::INVISIBLE);
            seen.accent |= class.is(Class::LATIN_LETTER) && !c.is_ascii()
                || class.is(Class::MARK) && before.is(Class::LATIN_LETTER);
            seen.upper |= class.is(Class::CAPITAL);
            // It has no capital of its own in everyday use.
            seen.lower |= class.is(Class::LETTER) && class.is(Class::LOWERCASE) && c != 'ß';
            latin |= class.is(Class::LATIN_LETTER);
            if class.is(Class::LETTER) && !class.is(Class::LATIN_LETTER) && !scripts.contains(&Script::for_char(c)) {
                scripts.push(Script::for_char(c));
            }
            (before, after_gap) = (class, is_gap);
        }
        let composed = compose(text);
        seen.decomposed = composed != text;
        // Joiners are invisible too, but some scripts need them: the operation knows.
        if seen.invisible
            && let Ok(op) = Op::new(&Spec::new("remove_invisible", Vec::new()))
        {
            let mut visible = String::new();
            op.apply(text, &mut visible);
            seen.invisible = visible != composed;
        }
        self.latin += u64::from(latin);
        scripts
            .into_iter()
            .filter(|&script| script != Script::Common)
            .for_each(|script| *self.scripts.entry(script).or_default() += 1);
        seen
    }

    /// For each script, the number of values with letters of it.
    pub fn scripts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let all = self.scripts.iter().map(|(&script, &count)| (script, count)).chain([(Script::Latin, self.latin)]);
        all.filter(|&(_, count)| count > 0)
            .map(|(script, count)| (PropertyNamesLong::new().get(script).unwrap_or("Unknown"), count))
    }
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
