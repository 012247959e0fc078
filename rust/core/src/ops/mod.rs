//! The operations, one family a file. Each is defined on one whole string; the kernel derives its
//! tables from these definitions and falls back on them.

pub(crate) mod case;
pub(crate) mod filters;
mod garbled;
mod iban;
pub(crate) mod ids;
pub mod key;
mod legal_forms;
pub(crate) mod letters;
mod markup;
pub(crate) mod names;
pub(crate) mod patterns;
pub(crate) mod redact;
pub(crate) mod replace;
mod require;
pub(crate) mod slices;
mod snake;
mod spec;
mod symbols;
mod values;
pub(crate) mod whitespace;

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::chars::Class;
use crate::dictionary::Subject;
use crate::simd::Level;
use crate::{Complaint, End};
pub use slices::{Cut, Sides};
pub use spec::{BuildError, Spec, Texts, Value};

/// An operation, filed under the kind of pass that can run it.
pub enum Op {
    Map(Box<dyn MapOp>),
    Spaces(whitespace::SpaceOp),
    Capitals(case::Capitals),
    Cut(Cut),
    Pad(slices::Pad),
    Id(Box<ids::IdRule>),
    Replace(Box<replace::Replace>),
    Pattern(Box<patterns::Pattern>),
    SortWords { unique: bool },
    JoinKey,
    Names,
    Redact(Box<redact::Redact>),
    Mend(Box<dyn MendOp>),
    Row(Box<dyn RowOp>),
}

/// How much of the text around a character decides what the character becomes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Context {
    None,
    /// The character on each side.
    Neighbours,
    /// What it is attached to: the characters before it, back to one that needs no context. It may change those too.
    Base,
    /// Anything in the row; or it changes what other characters become.
    Row,
}

/// An operation that treats most characters one at a time, so that a table can stand in for it.
pub trait MapOp: Send + Sync {
    /// Appends the result. It may stop early once `out` is past `MAX_VALUE_BYTES`.
    fn map(&self, text: &str, out: &mut String);

    fn context(&self, c: char) -> Context;

    /// Whether `map` wants its input in NFC.
    fn composes(&self) -> bool {
        true
    }

    /// Whether it skips `c` when it looks for a character's neighbour or base.
    fn looks_past(&self, _c: char) -> bool {
        false
    }

    /// Whether it gives the same result before `collapse_spaces` and `trim` as after them.
    fn commutes_with_trimming(&self) -> bool {
        false
    }

    fn apply(&self, text: &str, out: &mut String) {
        if self.composes() { self.map(&compose(text), out) } else { self.map(text, out) }
    }
}

/// A repair, which few rows need. It takes them as they are, composed or not.
pub trait MendOp: Send + Sync {
    fn clue(&self) -> Clue;

    /// Appends the result, or returns false if `text` stays as it is.
    fn mend(&self, text: &str, out: &mut String) -> bool;
}

/// What the kernel looks for, to find the rows that a repair may change.
#[derive(Clone, Copy)]
pub enum Clue {
    Garbling,
    Reference,
    Markup,
    Emoji,
}

/// An operation that needs the whole row, in NFC.
pub trait RowOp: Send + Sync {
    /// Appends the result, or returns `None` if `text` stays as it is.
    fn apply(&self, text: &str, out: &mut String, scratch: &mut RowScratch) -> Option<End>;
}

/// What row operations reuse from one row to the next.
pub struct RowScratch {
    pub(crate) level: Level,
    pub(crate) subject: Subject,
    /// About the last row, if that ended in `End::Invalid`.
    pub(crate) complaint: Option<Complaint>,
}

impl Default for RowScratch {
    fn default() -> Self {
        Self { level: Level::fallback(), subject: Subject::default(), complaint: None }
    }
}

impl Op {
    pub fn new(spec: &Spec) -> Result<Self, BuildError> {
        let families = [
            letters::build,
            filters::build,
            whitespace::build,
            case::build,
            slices::build,
            values::build,
            patterns::build,
            ids::build,
            key::build,
            garbled::build,
            markup::build,
            symbols::build,
            legal_forms::build,
            redact::build,
            require::build,
        ];
        for build in families {
            if let Some(op) = build(spec)? {
                return Ok(op);
            }
        }
        Err(BuildError::Other(format!("unknown operation {:?}", spec.kind)))
    }

    /// Whether it reads and returns its text in NFC. A `MapOp` sees to that itself.
    pub(crate) fn needs_composed(&self) -> bool {
        matches!(self, Self::Id(_) | Self::Replace(_) | Self::Pattern(_) | Self::SortWords { .. } | Self::Row(_))
    }

    /// The definition: appends what `text` becomes.
    pub fn apply(&self, text: &str, out: &mut String) -> End {
        let text = &*if self.needs_composed() { compose(text) } else { Cow::Borrowed(text) };
        match self {
            Self::Map(op) => op.apply(text, out),
            Self::Spaces(op) => op.apply(text, out),
            Self::Capitals(op) => op.apply(text, out),
            Self::Cut(cut) => out.push_str(&text[cut.range(text.as_bytes())]),
            Self::Pad(op) => op.apply(text, out),
            Self::Id(rule) => return rule.apply(text, out),
            Self::Replace(op) => op.apply(text, out),
            Self::Pattern(op) => op.apply(text, out),
            Self::SortWords { unique } => values::sort_words(text, *unique, out),
            Self::JoinKey => key::apply(text, out),
            Self::Names => names::apply(text, out),
            Self::Redact(op) => op.apply(text, out),
            Self::Mend(op) => {
                if !op.mend(text, out) {
                    out.push_str(text);
                }
            }
            Self::Row(op) => match op.apply(text, out, &mut RowScratch::default()) {
                Some(end) => return end,
                None => out.push_str(text),
            },
        }
        End::Text
    }

    fn map(op: impl MapOp + 'static) -> Self {
        Self::Map(Box::new(op))
    }

    fn mend(op: impl MendOp + 'static) -> Self {
        Self::Mend(Box::new(op))
    }
}

/// `text` in NFC.
#[inline]
pub(crate) fn compose(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { compose_wide(text) }
}

/// Only the stretches around characters that could combine are normalised.
fn compose_wide(text: &str) -> Cow<'_, str> {
    let is_settled = |c: char| c.is_ascii() || Class::of(c).is(Class::COMPOSED);
    let (mut out, mut copied, mut searched) = (String::new(), 0, 0);
    while let Some(found) = text[searched..].find(|c| !is_settled(c)).map(|at| searched + at) {
        let start = text[..found].char_indices().next_back().map_or(0, |(at, _)| at);
        searched = text[found..].find(is_settled).map_or(text.len(), |at| found + at);
        let (stretch, mut chars) = (&text[start..searched], text[start..searched].chars());
        let joined = match (chars.next(), chars.next(), chars.next()) {
            (Some(base), Some(mark), None) if base.is_ascii() => unicode_normalization::char::compose(base, mark),
            _ => None,
        };
        if joined.is_some() || is_nfc_quick(stretch.chars()) != IsNormalized::Yes {
            out.reserve(text.len() - copied);
            out.push_str(&text[std::mem::replace(&mut copied, searched)..start]);
            match joined {
                Some(c) => out.push(c),
                None => out.extend(stretch.nfc()),
            }
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(out + &text[copied..]) }
}

/// The context of an operation in which only characters of `class` follow the fate of another.
fn attached(c: char, class: Class) -> Context {
    if Class::of(c).is(class) { Context::Base } else { Context::None }
}

/// The class of the first of `chars` that is not a mark.
fn base_class(chars: impl Iterator<Item = char>) -> Class {
    chars.map(Class::of).find(|class| !class.is(Class::MARK)).unwrap_or(Class::NONE)
}
