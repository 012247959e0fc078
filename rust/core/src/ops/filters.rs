//! The operations that keep some characters and drop or blank the rest.

use once_cell::race::OnceBox;
use regex_automata::meta::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{BuildError, Context, MapOp, Op, Spec, attached};
use crate::chars::{CharSet, Class};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    let keep = |wanted| Op::map(Keep { wanted, also: spec.chars("keep") });
    Ok(Some(match spec.kind.as_str() {
        "replace_punctuation" => Op::map(ReplacePunctuation { keep: spec.chars("keep") }),
        "ascii_alphanumeric" => keep(Wanted::AsciiWords),
        "remove_special" => keep(Wanted::LettersAndDigits),
        "keep_letters" if spec.flag("ascii") => keep(Wanted::AsciiLetters),
        "keep_letters" => keep(Wanted::Letters),
        "keep_digits" => keep(Wanted::Digits),
        "remove_chars" => Op::map(RemoveChars { chars: spec.chars("chars") }),
        "remove_invisible" => Op::map(RemoveInvisible),
        _ => return Ok(None),
    }))
}

struct ReplacePunctuation {
    keep: CharSet,
}

impl MapOp for ReplacePunctuation {
    fn map(&self, text: &str, out: &mut String) {
        let mut replaced = false;
        for c in text.chars() {
            let class = Class::of(c);
            if !(replaced && class.is(Class::MARK | Class::SHAPER)) {
                replaced = class.is(Class::PUNCTUATION) && !self.keep.contains(c);
                out.push(if replaced { ' ' } else { c });
            }
        }
    }

    fn context(&self, c: char) -> Context {
        attached(c, Class::MARK | Class::SHAPER)
    }
}

#[derive(Clone, Copy)]
enum Wanted {
    AsciiWords,
    AsciiLetters,
    Letters,
    LettersAndDigits,
    Digits,
}

struct Keep {
    wanted: Wanted,
    also: CharSet,
}

impl Keep {
    /// What a character other than a mark becomes, and whether its marks stay.
    fn verdict(&self, c: char, class: Class) -> Option<(char, bool)> {
        match self.wanted {
            Wanted::AsciiWords if c.is_ascii_alphanumeric() || c == '_' => Some((c, false)),
            Wanted::AsciiWords if class.is(Class::SPACE) => Some((if c.is_ascii() { c } else { ' ' }, false)),
            Wanted::AsciiLetters if c.is_ascii_alphabetic() => Some((c, false)),
            Wanted::Letters | Wanted::LettersAndDigits if class.is(Class::LETTER) => Some((c, true)),
            Wanted::LettersAndDigits if class.is(Class::DIGIT) => Some((c, false)),
            Wanted::Digits if class.is(Class::DIGIT) => Some((ascii_digit(c), false)),
            _ if self.also.contains(c) => Some((c, true)),
            Wanted::Digits => narrow_form(c).filter(|&narrow| self.also.contains(narrow)).map(|narrow| (narrow, true)),
            _ => None,
        }
    }
}

/// The character that `c` is the full-width form of.
fn narrow_form(c: char) -> Option<char> {
    let is_wide = matches!(c, '\u{3000}' | '！'..='｠' | '￠'..='￢' | '￤'..='￦');
    [c].into_iter().nfkc().next().filter(|_| is_wide)
}

/// Unicode encodes digits in unbroken runs of ten, each from zero.
pub(super) fn ascii_digit(digit: char) -> char {
    let earlier = ('\0'..digit).rev().take_while(|&c| Class::of(c).is(Class::DIGIT)).count();
    char::from(b'0' + (earlier % 10) as u8)
}

impl MapOp for Keep {
    fn map(&self, text: &str, out: &mut String) {
        let mut keeps_marks = false;
        for c in text.chars() {
            let class = Class::of(c);
            if class.is(Class::MARK | Class::SHAPER) {
                // A joiner does not part a letter from its marks, as in Bengali and Sinhala.
                if keeps_marks && class.is(Class::MARK) || self.also.contains(c) {
                    out.push(c);
                }
            } else {
                let verdict = self.verdict(c, class);
                keeps_marks = verdict.is_some_and(|(_, marks)| marks);
                out.extend(verdict.map(|(kept, _)| kept));
            }
        }
    }

    fn context(&self, c: char) -> Context {
        attached(c, Class::MARK)
    }

    fn looks_past(&self, c: char) -> bool {
        Class::of(c).is(Class::SHAPER)
    }
}

struct RemoveChars {
    chars: CharSet,
}

impl MapOp for RemoveChars {
    fn map(&self, text: &str, out: &mut String) {
        let mut base_removed = false;
        for c in text.chars() {
            let listed = self.chars.contains(c);
            if !Class::of(c).is(Class::MARK | Class::SHAPER) {
                base_removed = listed;
            }
            if !(listed || base_removed && Class::of(c).is(Class::MARK)) {
                out.push(c);
            }
        }
    }

    fn context(&self, c: char) -> Context {
        attached(c, Class::MARK)
    }

    fn looks_past(&self, c: char) -> bool {
        Class::of(c).is(Class::SHAPER)
    }
}

pub(crate) struct RemoveInvisible;

const ESCAPE: char = '\x1B';
const KEYCAP: char = '\u{20E3}';

/// The length of the ECMA-48 sequence that `text` starts with. Of an unfinished one only the escape
/// character counts, so that no text is lost with it.
fn escape_length(text: &str) -> usize {
    const SEQUENCE: &str = r"(?x) ^\x1B (?:
        \[ [0-?]* [\x20-/]* [@-~]                    # a control sequence, such as a colour
      | [\]PX^_] [^\x07\x1B]* (?: \x07 | \x1B\\ )    # a control string, such as a title or link
      | [\x20-/]+ [0-~] | [0-OQ-WYZ\\`-~]            # a short escape
    )";
    static PATTERN: OnceBox<Regex> = OnceBox::new();
    let pattern = PATTERN.get_or_init(|| Box::new(Regex::new(SEQUENCE).expect("the pattern is valid")));
    pattern.find(text).map_or(1, |found| found.end())
}

impl MapOp for RemoveInvisible {
    fn map(&self, text: &str, out: &mut String) {
        let mut rest = text;
        let mut last_kept = '\0';
        while let Some(c) = rest.chars().next() {
            rest = &rest[if c == ESCAPE { escape_length(rest) } else { c.len_utf8() }..];
            let class = Class::of(c);
            let keycap = c == '\u{FE0F}' && matches!(last_kept, '0'..='9' | '#' | '*') && rest.starts_with(KEYCAP);
            if !class.is(Class::INVISIBLE) || class.is(Class::SHAPER) && !last_kept.is_ascii() || keycap {
                out.push(c);
                last_kept = c;
            }
        }
    }

    fn context(&self, c: char) -> Context {
        match c {
            ESCAPE => Context::Row,
            KEYCAP => Context::Base,
            _ => attached(c, Class::SHAPER),
        }
    }

    fn looks_past(&self, c: char) -> bool {
        Class::of(c).is(Class::INVISIBLE)
    }
}
