//! `remove_legal_form`. It reads a name from one end inwards, letter by letter, through a trie of the forms.

use std::hint::select_unpredictable;
use std::ops::Range;

use foldhash::HashMap;
use icu_properties::props::{EnumeratedProperty, GeneralCategory};

use super::{BuildError, Cut, Op, Spec, Texts};
use crate::chars::{Class, decode_first, decode_last};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "remove_legal_form" {
        return Ok(None);
    }
    let last = Side::new(spec.texts("last")?, spec.texts("last_if_marked")?);
    let first = Side::new(spec.texts("first")?, spec.texts("first_if_marked")?);
    Ok(Some(Op::Cut(Cut::LegalForms(Box::new(LegalForms { last, first })))))
}

pub struct LegalForms {
    last: Side<true>,
    first: Side<false>,
}

impl LegalForms {
    pub fn range(&self, text: &[u8]) -> Range<usize> {
        let end = self.last.strip(text).len();
        end - self.first.strip(&text[..end]).len()..end
    }
}

/// What a form may be typed with, beside its letters.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// Whitespace or a comma.
    Gap,
    Dot,
    Opening,
    Closing,
}

const fn ascii_sign(byte: u8) -> Option<Sign> {
    match byte {
        b' ' | b',' | b'\t'..=b'\r' => Some(Sign::Gap),
        b'.' => Some(Sign::Dot),
        b'(' | b'[' => Some(Sign::Opening),
        b')' | b']' => Some(Sign::Closing),
        _ => None,
    }
}

#[inline(always)]
fn sign_of(c: char) -> Option<Sign> {
    match c {
        '\0'..='\x7F' => ASCII_SIGNS[c as usize],
        '，' => Some(Sign::Gap),
        '（' => Some(Sign::Opening),
        '）' => Some(Sign::Closing),
        _ => Class::of(c).is(Class::SPACE).then_some(Sign::Gap),
    }
}

/// A table, since a branch on each character could not be predicted.
const ASCII_SIGNS: [Option<Sign>; 128] = {
    let mut signs = [None; 128];
    let mut byte = 0;
    while byte < 128 {
        signs[byte as usize] = ascii_sign(byte);
        byte += 1;
    }
    signs
};

/// The columns of a node: one for each letter of ASCII from 1, and one for the signs.
const WIDTH: usize = 32;
const SIGN: u8 = 27;
/// A character that is looked up by itself.
const NO_COLUMN: u8 = 0;
const COLUMNS: [u8; 256] = {
    let mut columns = [NO_COLUMN; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        columns[byte as usize] = match ascii_sign(byte) {
            Some(_) => SIGN,
            None if byte.is_ascii_alphabetic() => byte % 32,
            None => NO_COLUMN,
        };
        byte += 1;
    }
    columns
};

#[inline(always)]
fn is_lower(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_lowercase() } else { GeneralCategory::for_char(c) == GeneralCategory::LowercaseLetter }
}

fn lowered(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// How some letters are spelt. The masks have a bit for each, from the name's end inwards.
#[derive(Clone, Copy, Default)]
struct Spelling {
    letters: u32,
    lower_case: u64,
    /// The letters that come after a gap.
    gaps: u64,
}

impl Spelling {
    #[inline(always)]
    fn add(&mut self, letter: char, after_gap: bool) {
        self.lower_case |= u64::from(is_lower(letter)).wrapping_shl(self.letters);
        self.gaps |= u64::from(after_gap && self.letters > 0).wrapping_shl(self.letters);
        self.letters += 1;
    }
}

#[derive(Clone, Copy, Default)]
struct Form {
    spelling: Spelling,
    /// It is also a word, and counts only in capitals, with dots or as it is spelt.
    needs_mark: bool,
    needs_brackets: bool,
}

/// Where a node's columns start, with `ENDS_FORM` if the step to it completes one. 0 leads nowhere.
type Step = u32;
const ROOT: Step = WIDTH as Step;
const ENDS_FORM: Step = 1;

#[inline(always)]
fn node_of(step: Step) -> usize {
    (step & !ENDS_FORM) as usize
}

/// The forms at one end of a name.
struct Side<const IS_LAST: bool> {
    /// By node and column. A sign leads back to its own node.
    steps: Vec<Step>,
    other_steps: HashMap<(usize, char), Step>,
    /// By node.
    forms: Vec<Form>,
}

/// A form whose letters are those at the end of a name.
#[derive(Clone, Copy)]
struct Candidate {
    step: Step,
    /// The bytes that it leaves.
    left: usize,
}

impl<const IS_LAST: bool> Side<IS_LAST> {
    const OUTER: Sign = if IS_LAST { Sign::Closing } else { Sign::Opening };
    const INNER: Sign = if IS_LAST { Sign::Opening } else { Sign::Closing };

    fn new(plain: &Texts, marked: &Texts) -> Self {
        let mut side = Self { steps: Vec::new(), other_steps: HashMap::default(), forms: Vec::new() };
        while side.add_node() < ROOT {}
        marked.iter().for_each(|form| side.add(form, true));
        plain.iter().for_each(|form| side.add(form, false));
        side
    }

    fn add_node(&mut self) -> Step {
        let node = self.steps.len();
        self.steps.resize(node + WIDTH, 0);
        self.steps[node + usize::from(SIGN)] = node as Step;
        self.forms.push(Form::default());
        node as Step
    }

    fn add(&mut self, form: &str, needs_mark: bool) {
        let mut rest = form.as_bytes();
        let mut spelling = Spelling::default();
        let mut after_gap = false;
        let mut node = node_of(ROOT);
        let mut last_step = None;
        while let Some(c) = Self::take(&mut rest) {
            if sign_of(c).is_none() {
                spelling.add(c, after_gap);
                if *self.step_mut(node, c) == 0 {
                    *self.step_mut(node, c) = self.add_node();
                }
                last_step = Some((node, c));
                node = node_of(*self.step_mut(node, c));
            }
            after_gap = sign_of(c).is_some();
        }
        if let Some((parent, letter)) = last_step {
            *self.step_mut(parent, letter) |= ENDS_FORM;
            let needs_brackets = form.starts_with(|c| sign_of(c) == Some(Sign::Opening));
            self.forms[node / WIDTH] = Form { spelling, needs_mark, needs_brackets };
        }
    }

    fn step_mut(&mut self, node: usize, letter: char) -> &mut Step {
        match lowered(letter) {
            letter @ 'a'..='z' => &mut self.steps[node + letter as usize % WIDTH],
            letter => self.other_steps.entry((node, letter)).or_default(),
        }
    }

    /// For a character that has no column. It also gives the bytes that are left of `rest`.
    #[cold]
    fn other_step(&self, from: Step, mut rest: &[u8]) -> (Step, usize) {
        let node = node_of(from);
        let step = match Self::take(&mut rest).map(lowered) {
            None => 0,
            Some(c) if sign_of(c).is_some() => node as Step,
            Some(letter @ 'a'..='z') => self.steps[node + letter as usize % WIDTH],
            Some(letter) => self.other_steps.get(&(node, letter)).copied().unwrap_or(0),
        };
        (step, rest.len())
    }

    /// Takes the outermost character off `text`.
    #[inline(always)]
    fn take(text: &mut &[u8]) -> Option<char> {
        let (&byte, rest) = if IS_LAST { text.split_last() } else { text.split_first() }?;
        if byte.is_ascii() {
            *text = rest;
            return Some(byte.into());
        }
        let c = if IS_LAST { decode_last(text) } else { decode_first(text) }?;
        *text = if IS_LAST { &text[..text.len() - c.len_utf8()] } else { &text[c.len_utf8()..] };
        Some(c)
    }

    /// What is left of `text` once its outer characters that pass `test` are gone.
    #[inline(always)]
    fn skip(mut text: &[u8], test: impl Fn(Option<Sign>) -> bool) -> &[u8] {
        let mut rest = text;
        while Self::take(&mut rest).is_some_and(|c| test(sign_of(c))) {
            text = rest;
        }
        text
    }

    #[inline(always)]
    fn strip<'a>(&self, mut name: &'a [u8]) -> &'a [u8] {
        while let Some(rest) = self.without_form(name) {
            let rest = Self::skip(rest, |sign| sign == Some(Sign::Gap));
            if rest.eq_ignore_ascii_case(b"the") || Self::skip(rest, |sign| sign.is_some()).is_empty() {
                break;
            }
            name = rest;
        }
        name
    }

    /// `text` as its outer part and the `inner` bytes that are left.
    #[inline(always)]
    fn split(text: &[u8], inner: usize) -> (&[u8], &[u8]) {
        if IS_LAST { (&text[inner..], &text[..inner]) } else { text.split_at(text.len() - inner) }
    }

    /// What the longest form at this end leaves.
    #[inline(always)]
    fn without_form<'a>(&self, name: &'a [u8]) -> Option<&'a [u8]> {
        let mut least_left = 0;
        loop {
            let Candidate { step, left } = self.longest_candidate(name, least_left)?;
            let form = &self.forms[node_of(step) / WIDTH];
            let (typed, rest) = Self::split(name, left);
            // Most are one word, perhaps with a full stop. Nothing more need then be asked.
            let other_bytes = typed.len() - form.spelling.letters as usize;
            let is_word = other_bytes == usize::from(typed.last() == Some(&b'.'));
            let is_plain = is_word & !form.needs_mark & !form.needs_brackets;
            let depth = if is_plain { Some(0) } else { Self::open_brackets(typed, form) };
            if let Some(rest) = depth.and_then(|depth| Self::past_boundary(typed, rest, depth, form)) {
                return Some(rest);
            }
            least_left = left + 1;
        }
    }

    /// Of those that leave at least `least_left` bytes.
    #[inline(always)]
    fn longest_candidate(&self, name: &[u8], least_left: usize) -> Option<Candidate> {
        let mut found = Candidate { step: 0, left: 0 };
        let mut step = ROOT;
        let mut left = name.len();
        while step != 0 && left > least_left {
            let column = COLUMNS[usize::from(name[if IS_LAST { left - 1 } else { name.len() - left }])];
            if column == NO_COLUMN {
                (step, left) = self.other_step(step, Self::split(name, left).1);
            } else {
                step = self.steps[node_of(step) + usize::from(column)];
                left -= 1;
            }
            let is_form = step & ENDS_FORM != 0 && left >= least_left;
            found.step = select_unpredictable(is_form, step, found.step);
            found.left = select_unpredictable(is_form, left, found.left);
        }
        (found.step != 0).then_some(found)
    }

    /// How many brackets are open after `typed`. `None` if it is no way to spell the form.
    fn open_brackets(mut typed: &[u8], form: &Form) -> Option<i64> {
        let mut spelling = Spelling::default();
        let (mut after_sign, mut after_dot, mut has_dots) = (false, false, false);
        let (mut has_brackets, mut depth) = (false, 0);
        while let Some(c) = Self::take(&mut typed) {
            if let Some(sign) = sign_of(c) {
                after_sign = true;
                after_dot |= sign == Sign::Dot;
                has_brackets |= sign == Self::OUTER;
                depth += i64::from(sign == Self::OUTER) - i64::from(sign == Self::INNER);
            } else {
                has_dots |= after_dot && spelling.letters > 0;
                spelling.add(c, after_sign && !after_dot);
                (after_sign, after_dot) = (false, false);
            }
        }
        let is_marked = has_dots || spelling.lower_case == 0 || spelling.lower_case == form.spelling.lower_case;
        // `Concerto in C` has no `Inc`.
        let fits = spelling.gaps & !form.spelling.gaps == 0;
        (fits && (is_marked || !form.needs_mark) && (has_brackets || !form.needs_brackets)).then_some(depth)
    }

    /// What a form leaves, whose letters and outer signs are `typed`. `None` if it ends inside a word or a bracket.
    #[inline(always)]
    fn past_boundary<'a>(typed: &[u8], rest: &'a [u8], depth: i64, form: &Form) -> Option<&'a [u8]> {
        let after_dot = rest.strip_prefix(b".").filter(|_| !IS_LAST);
        let rest = after_dot.unwrap_or(rest);
        let mut beyond = rest;
        let following = Self::take(&mut beyond);
        let sign = following.and_then(sign_of);
        if depth != 0 {
            return (depth == 1 && sign == Some(Self::INNER)).then_some(beyond);
        }
        let innermost = || if IS_LAST { decode_first(typed) } else { decode_last(typed) };
        let is_boundary = match sign {
            _ if following.is_none() || (after_dot.is_none() && innermost().is_some_and(needs_no_space)) => true,
            // `U. S. A.` has no `S. A.`
            Some(Sign::Gap) => !(IS_LAST && form.needs_mark && ends_in_initial(beyond)),
            _ if !IS_LAST => after_dot.is_some() || matches!(following, Some('"' | '«' | '“' | '„')),
            Some(Sign::Closing) => true,
            // `RES.INC.`, but not `example.co`
            Some(Sign::Dot) => {
                let is_word = beyond.last_chunk::<2>().is_some_and(|two| two.iter().all(u8::is_ascii_alphabetic));
                is_word && form.spelling.letters > 2 && !form.needs_mark
            }
            _ => false,
        };
        is_boundary.then_some(rest)
    }
}

#[inline(always)]
fn needs_no_space(c: char) -> bool {
    !c.is_ascii() && (Class::of(c).is(Class::UNSPACED) || ('\u{3200}'..='\u{32FF}').contains(&c))
}

fn ends_in_initial(text: &[u8]) -> bool {
    matches!(text, [letter, b'.'] | [.., b' ' | b'.', letter, b'.'] if letter.is_ascii_alphabetic())
}
