//! The operations that change case.

use icu_casemap::CaseMapper;
use icu_casemap::options::{LeadingAdjustment, TitlecaseOptions};
use icu_locale_core::LanguageIdentifier;
use writeable::Writeable;

use super::{BuildError, Context, MapOp, Op, Spec, base_class};
use crate::chars::Class;

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    Ok(Some(match spec.kind.as_str() {
        "lower" => Op::map(Case::Lower),
        "upper" => Op::map(Case::Upper),
        "casefold" => Op::map(Case::Fold),
        "toggle" => Op::map(Case::Toggle),
        "snake_case" => Op::Row(Box::new(super::snake::SnakeCase)),
        "capitalize" => Op::Capitals(Capitals::First),
        "sentence" => Op::Capitals(Capitals::Sentences),
        "title" if spec.flag("names") => Op::Names,
        "title" => Op::Capitals(Capitals::Words),
        _ => return Ok(None),
    }))
}

/// The mark of a decomposed `İ`.
pub const DOT_ABOVE: char = '\u{307}';

/// A case for every character.
#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
    Title,
    Fold,
    Toggle,
}

impl Case {
    /// Appends the character `c`, which stands at `at` in `text`, in this case.
    fn push(self, text: &str, at: usize, c: char, out: &mut String) {
        let alone = &text[at..at + c.len_utf8()];
        let (mapper, root) = (CaseMapper::new(), LanguageIdentifier::UNKNOWN);
        let written = match self {
            Self::Toggle if Class::of(c).is(Class::UPPERCASE) => return Self::Lower.push(text, at, c, out),
            Self::Toggle if Class::of(c).is(Class::LOWERCASE) => return Self::Upper.push(text, at, c, out),
            Self::Lower | Self::Fold if c.is_ascii() => return out.push(c.to_ascii_lowercase()),
            Self::Upper | Self::Title if c.is_ascii() => return out.push(c.to_ascii_uppercase()),
            Self::Lower if c == 'Σ' && is_final_sigma(text, at) => return out.push('ς'),
            // Unicode would keep the dot as a mark, above the one that `i` has.
            Self::Lower if c == 'İ' => return out.push('i'),
            Self::Lower | Self::Toggle if c == DOT_ABOVE && text[..at].ends_with('I') => return,
            Self::Toggle => return out.push(c),
            _ if !Class::of(c).is(Class::CASED) => return out.push(c),
            Self::Lower => mapper.lowercase(alone, &root).write_to(out),
            Self::Upper => mapper.uppercase(alone, &root).write_to(out),
            Self::Fold => mapper.fold(alone).write_to(out),
            Self::Title => {
                let mut options = TitlecaseOptions::default();
                options.leading_adjustment = Some(LeadingAdjustment::None);
                mapper.titlecase_segment_with_only_case_data(alone, &root, options).write_to(out)
            }
        };
        written.expect("a String takes all that is written to it");
    }
}

fn is_final_sigma(text: &str, at: usize) -> bool {
    fn reaches_cased(chars: impl Iterator<Item = char>) -> bool {
        chars.map(Class::of).find(|class| !class.is(Class::CASE_IGNORABLE)).is_some_and(|class| class.is(Class::CASED))
    }
    reaches_cased(text[..at].chars().rev()) && !reaches_cased(text[at..].chars().skip(1))
}

pub(super) fn push_upper(text: &str, out: &mut String) {
    Case::Upper.map(text, out);
}

impl MapOp for Case {
    fn map(&self, text: &str, out: &mut String) {
        for (at, c) in text.char_indices() {
            self.push(text, at, c, out);
        }
    }

    fn context(&self, c: char) -> Context {
        match (self, c) {
            (Self::Lower | Self::Toggle, 'Σ') => Context::Neighbours,
            (Self::Lower | Self::Toggle, DOT_ABOVE) => Context::Base,
            _ => Context::None,
        }
    }

    fn composes(&self) -> bool {
        false
    }

    fn looks_past(&self, c: char) -> bool {
        Class::of(c).is(Class::CASE_IGNORABLE)
    }

    fn commutes_with_trimming(&self) -> bool {
        true
    }
}

/// Lower case, except for the characters that start these.
#[derive(Clone, Copy, PartialEq)]
pub enum Capitals {
    First,
    Sentences,
    Words,
}

impl Capitals {
    pub(crate) fn apply(self, text: &str, out: &mut String) {
        let mut starts = Starts { awaits_first: true, ..Starts::default() };
        let mut was_start = false;
        for (at, c) in text.char_indices() {
            let is_start = match self {
                Self::Words => starts.word(c, &text[at..]),
                _ => starts.sentence(c, self == Self::Sentences),
            };
            let is_capital = is_start || was_start && c == DOT_ABOVE;
            (if is_capital { Case::Title } else { Case::Lower }).push(text, at, c, out);
            was_start = is_start;
        }
    }
}

/// What the characters read so far mean for the next one.
#[derive(Default)]
struct Starts {
    awaits_first: bool,
    after_stop: bool,
    in_word: bool,
    after_inner_apostrophe: bool,
    /// After a word-initial O, D or L, and perhaps its apostrophe.
    after_particle: bool,
}

impl Starts {
    fn sentence(&mut self, c: char, restarts: bool) -> bool {
        let class = Class::of(c);
        self.awaits_first |= restarts && self.after_stop && class.is(Class::SPACE);
        self.after_stop = matches!(c, '.' | '!' | '?');
        let is_start = self.awaits_first && class.is(Class::LETTER | Class::DIGIT);
        self.awaits_first &= !is_start;
        is_start
    }

    fn word(&mut self, c: char, from_here: &str) -> bool {
        let class = Class::of(c);
        // Unicode calls `ʼ` a letter.
        let is_apostrophe = class.is(Class::APOSTROPHE);
        let is_plain_start = class.is(Class::LETTER) && !is_apostrophe && !self.in_word && !self.after_inner_apostrophe;
        let is_name_start = self.after_particle && self.after_inner_apostrophe && two_letters(from_here.chars());
        self.after_inner_apostrophe = self.in_word && is_apostrophe;
        self.after_particle = is_plain_start && matches!(c, 'o' | 'O' | 'd' | 'D' | 'l' | 'L')
            || self.after_particle && self.after_inner_apostrophe;
        self.in_word = class.is(Class::LETTER | Class::DIGIT | Class::MARK) && !is_apostrophe;
        is_plain_start || is_name_start
    }
}

/// Whether `chars` begins with two letters; the first may carry marks.
pub(crate) fn two_letters(mut chars: impl Iterator<Item = char>) -> bool {
    let is_letter = |class: Class| class.is(Class::LETTER) && !class.is(Class::APOSTROPHE);
    chars.next().is_some_and(|c| is_letter(Class::of(c))) && is_letter(base_class(chars))
}
