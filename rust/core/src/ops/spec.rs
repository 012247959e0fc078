//! An operation as Python hands it over: already checked, with every default filled in.

use std::cell::Cell;

use super::compose;
use crate::chars::CharSet;
use crate::simd::BLOCK;

#[derive(Clone, Debug)]
pub struct Spec {
    pub kind: String,
    options: Vec<(String, Value)>,
    /// A bit for each option that has been asked for.
    read: Cell<u64>,
}

#[derive(Clone, Debug)]
pub enum Value {
    Flag(bool),
    Count(usize),
    Text(String),
    Texts(Texts),
}

/// The mistakes that only building an operation brings out.
#[derive(Debug)]
pub enum BuildError {
    /// Two keys, by number, that match the same text and have different results.
    Conflict(usize, usize),
    /// What is wrong with a pattern.
    Pattern(String),
    /// A group that a replacement names and its pattern lacks.
    Group(String),
    Other(String),
}

/// Many strings in one allocation: a dictionary can have millions.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    /// With a block behind the last, so that `onwards` is padded.
    pub(crate) fn padded(&self) -> Self {
        Self { joined: [&self.joined, " ".repeat(BLOCK).as_str()].concat(), ends: self.ends.clone() }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.joined.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The bytes from a text's start onwards, and its length.
    #[inline(always)]
    pub(crate) fn onwards(&self, index: usize) -> (&[u8], usize) {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        (&self.joined.as_bytes()[start..], self.ends[index] - start)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

impl Spec {
    pub fn new(kind: impl Into<String>, options: Vec<(String, Value)>) -> Self {
        Self { kind: kind.into(), options, read: Cell::new(0) }
    }

    /// For after `Op::new`. An option that nothing asked for is misspelt, and would be ignored without a word.
    pub fn check_all_read(&self) -> Result<(), BuildError> {
        match self.options.get(self.read.get().trailing_ones() as usize) {
            Some((name, _)) => Err(BuildError::Other(format!("{} has no option {name}", self.kind))),
            None => Ok(()),
        }
    }

    fn get(&self, name: &str) -> Option<&Value> {
        let at = self.options.iter().position(|(key, _)| key == name)?;
        self.read.set(self.read.get() | 1 << at);
        Some(&self.options[at].1)
    }

    fn lacks(&self, name: &str) -> BuildError {
        BuildError::Other(format!("{} needs {name}", self.kind))
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Value::Flag(true)))
    }

    pub(super) fn count(&self) -> Result<usize, BuildError> {
        self.count_of("count")
    }

    pub(super) fn count_of(&self, name: &str) -> Result<usize, BuildError> {
        match self.get(name) {
            Some(&Value::Count(count)) => Ok(count),
            _ => Err(self.lacks(name)),
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        match self.get(name) {
            Some(Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// The option's characters, composed like the text that they are looked for in.
    pub(super) fn chars(&self, name: &str) -> CharSet {
        compose(self.text(name).unwrap_or_default()).chars().collect()
    }

    pub(super) fn texts(&self, name: &str) -> Result<&Texts, BuildError> {
        match self.get(name) {
            Some(Value::Texts(texts)) => Ok(texts),
            _ => Err(self.lacks(name)),
        }
    }
}
