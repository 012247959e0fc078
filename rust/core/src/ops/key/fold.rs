//! The part of `join_key` that tables can do.

use icu_properties::props::{EnumeratedProperty, GeneralCategory as Category, Script};
use unicode_normalization::UnicodeNormalization;

use super::signs::{self, OPENER, TIE};
use crate::chars::Class;
use crate::ops::case::Case;
use crate::ops::filters::{RemoveInvisible, ascii_digit};
use crate::ops::letters::{COMPATIBLE, Respell};
use crate::ops::{Context, MapOp, attached};

pub fn steps() -> Vec<Box<dyn MapOp>> {
    vec![
        Box::new(BeforeNormalizing),
        Box::new(COMPATIBLE),
        Box::new(RemoveInvisible),
        Box::new(Respell::fold_latin()),
        Box::new(Case::Fold),
        Box::new(Variants),
    ]
}

/// NFKC would spell `™` as letters, and `10²` as `102`.
struct BeforeNormalizing;

fn is_other_number(c: char) -> bool {
    Category::for_char(c) == Category::OtherNumber || matches!(c, '⁺' | '⁻' | '₊' | '₋')
}

impl MapOp for BeforeNormalizing {
    fn map(&self, text: &str, out: &mut String) {
        let is_digit = |c| Class::of(c).is(Class::DIGIT);
        for (at, c) in text.char_indices() {
            if !c.is_ascii() && is_other_number(c) {
                out.extend(text[..at].ends_with(is_digit).then_some(' '));
                out.push(c);
                out.extend(text[at + c.len_utf8()..].starts_with(is_digit).then_some(' '));
            } else if c.is_ascii() || !(Class::of(c).is(Class::INVISIBLE) || matches!(c, '™' | '℠')) {
                out.push(c);
            }
        }
    }

    fn context(&self, c: char) -> Context {
        if is_other_number(c) { Context::Neighbours } else { Context::None }
    }

    fn composes(&self) -> bool {
        false
    }
}

/// Gives one spelling to what people write in several ways, in text whose case is folded.
struct Variants;

/// Arabic, Hebrew and Syriac vowel points. Madda and hamza make other letters.
fn is_vowel_point(mark: char) -> bool {
    matches!(mark, '\u{591}'..='\u{652}' | '\u{656}'..='\u{74A}' | '\u{898}'..='\u{8FF}')
}

fn is_stress_mark(mark: char) -> bool {
    matches!(mark, '\u{300}' | '\u{301}' | '\u{30F}' | '\u{311}')
}

/// Unicode calls these letters, and people type them for an apostrophe.
fn is_apostrophe_letter(c: char) -> bool {
    matches!(c, 'ʹ'..='ʿ' | 'ˈ' | 'ˊ' | 'ˋ' | 'Ꞌ' | 'ꞌ')
}

fn keeps_mark(base: char, mark: char) -> bool {
    let is_on_letter = Class::of(base).is(Class::LETTER) && !is_apostrophe_letter(base);
    match Script::for_char(base) {
        _ if !is_on_letter || is_vowel_point(mark) => false,
        Script::Greek => false,
        Script::Cyrillic => !is_stress_mark(mark),
        _ => true,
    }
}

fn push_letter(c: char, out: &mut String) {
    match c {
        'ё' | 'ѐ' => out.push('е'),
        'ѝ' => out.push('и'),
        // Persian yeh, the dotless one that it looks like, and Persian kaf.
        '\u{6CC}' | '\u{649}' => out.push('\u{64A}'),
        '\u{6A9}' => out.push('\u{643}'),
        // Tatweel only stretches a word.
        '\u{640}' | '\u{7FA}' => {}
        _ if is_apostrophe_letter(c) => out.push(TIE),
        _ if Script::for_char(c) == Script::Greek => out.extend([c].into_iter().nfd().next()),
        _ => out.push(c),
    }
}

fn push_sign(c: char, out: &mut String) {
    match c {
        '+' | '#' | '-' | '.' | ',' | '(' | ')' | '<' | '>' | '=' | ':' => out.push(c),
        '≤' | '≦' | '⩽' => out.push_str("<="),
        '≥' | '≧' | '⩾' => out.push_str(">="),
        '−' | '‐'..='―' => out.push('-'),
        '♯' => out.push('#'),
        // Arabic.
        '\u{66A}' => out.push('%'),
        '\u{66B}' => out.push('.'),
        '\u{60C}' => out.push(','),
        ';' | '|' | '~' | '*' | '^' => out.push(OPENER),
        _ if signs::is_unit(c) => out.push(c),
        _ if Category::for_char(c) == Category::OpenPunctuation => out.push(OPENER),
        _ => out.push(TIE),
    }
}

impl MapOp for Variants {
    fn map(&self, text: &str, out: &mut String) {
        let mut base = ' ';
        for c in text.chars() {
            let class = Class::of(c);
            if class.is(Class::MARK) {
                out.extend(keeps_mark(base, c).then_some(c));
                continue;
            }
            base = c;
            if class.is(Class::DIGIT) {
                out.push(ascii_digit(c));
            } else if class.is(Class::SPACE) {
                out.push(' ');
            } else if class.is(Class::PUNCTUATION) {
                push_sign(c, out);
            } else {
                push_letter(c, out);
            }
        }
    }

    fn context(&self, c: char) -> Context {
        attached(c, Class::MARK)
    }
}
