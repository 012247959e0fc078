//! What a run of character-by-character operations makes of one character, by running their definitions.

use std::mem::swap;

use crate::chars::Class;
use crate::ops::{Context, MapOp, compose};

/// What a character becomes: up to six bytes, then how many earlier bytes they replace, then their number and some flags.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry(pub u64);

impl Entry {
    /// It holds the character's result.
    const READY: u64 = 1 << 63;
    /// The character is ready, and every operation finds it where it looks for a neighbour.
    const SOLID: u64 = 1 << 62;
    /// The character stays as it is.
    const SAME: u64 = 1 << 61;
    /// The result depends on the character on each side.
    pub const NEEDS_NEIGHBOURS: Self = Self(1);
    /// It is a mark or the like, and is looked up with what it is attached to.
    pub const NEEDS_BASE: Self = Self(2);
    /// The row must go through the operations one by one.
    pub const NEEDS_ROW: Self = Self(3);
    pub const MOST_UNDONE: usize = 8;

    fn of(text: &[u8], undone: usize) -> Self {
        if text.len() > 6 || undone > Self::MOST_UNDONE {
            return Self::NEEDS_ROW;
        }
        let mut bytes = [0, 0, 0, 0, 0, 0, undone as u8, text.len() as u8];
        bytes[..text.len()].copy_from_slice(text);
        Self(u64::from_le_bytes(bytes) | Self::READY)
    }

    fn with(self, flag: u64, holds: bool) -> Self {
        if holds && self.is_ready() { Self(self.0 | flag) } else { self }
    }

    #[inline(always)]
    pub fn is_ready(self) -> bool {
        self.0 & Self::READY != 0
    }

    #[inline(always)]
    pub fn is_same(self) -> bool {
        self.0 & Self::SAME != 0
    }

    /// Whether the character goes, and that is all.
    #[inline(always)]
    pub fn is_gone(self) -> bool {
        self.0 & !Self::SOLID == Self::READY
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0 >> 56 & 7) as usize
    }

    /// How many of the bytes written so far it takes back.
    #[inline(always)]
    pub fn undone(self) -> usize {
        usize::from((self.0 >> 48) as u8)
    }

    /// The entry of `c` wherever it stands.
    pub fn alone(ops: &[Box<dyn MapOp>], c: char, texts: &mut [String; 2]) -> Self {
        match follow(ops, &[c], texts) {
            Ok(is_solid) => {
                Self::of(texts[0].as_bytes(), 0).with(Self::SOLID, is_solid).with(Self::SAME, texts[0].chars().eq([c]))
            }
            Err(needs) => needs,
        }
    }

    /// The entry of the last of `cluster`: what it changes about the result of the others.
    pub fn attached(ops: &[Box<dyn MapOp>], cluster: &[char]) -> Self {
        let [mut without, mut with]: [[String; 2]; 2] = Default::default();
        let (last, others) = cluster.split_last().expect("there is a mark");
        match follow(ops, others, &mut without) {
            Ok(_) if follow(ops, cluster, &mut with).is_ok() => {
                let (without, with) = (without[0].as_bytes(), with[0].as_bytes());
                let shared = without.iter().zip(with).take_while(|(a, b)| a == b).count();
                let is_same = shared == without.len() && &with[shared..] == last.to_string().as_bytes();
                Self::of(&with[shared..], without.len() - shared).with(Self::SAME, is_same)
            }
            Err(Self::NEEDS_BASE) => Self::NEEDS_BASE,
            _ => Self::NEEDS_ROW,
        }
    }

    /// The entry of `c` between its neighbours; `None` is the edge of the row.
    pub fn between(ops: &[Box<dyn MapOp>], before: Option<char>, c: char, after: Option<char>) -> Self {
        let is_solid = |side| Self::alone(ops, side, &mut Default::default()).0 & Self::SOLID != 0;
        if ![before, after].into_iter().flatten().all(is_solid) {
            return Self::NEEDS_ROW;
        }
        // What `c` becomes here may call for more context in a later operation, so each step is checked.
        let mut parts = [before, Some(c), after].map(String::from_iter);
        for op in ops {
            if parts[1].chars().any(|c| context(op.as_ref(), c) > Context::Neighbours) {
                return Self::NEEDS_ROW;
            }
            let [before, whole, after] = [&parts[0], &parts.concat(), &parts[2]].map(|text| {
                let mut out = String::new();
                op.apply(text, &mut out);
                out
            });
            let middle = whole[before.len()..whole.len() - after.len()].to_owned();
            if middle.len() > LONGEST_STEP {
                return Self::NEEDS_ROW;
            }
            parts = [before, middle, after];
        }
        Self::of(parts[1].as_bytes(), 0)
    }
}

/// A character that grows past this between operations is not worth following.
const LONGEST_STEP: usize = 64;

fn context(op: &dyn MapOp, c: char) -> Context {
    match op.context(c) {
        Context::None if op.composes() && !Class::of(c).is(Class::COMPOSED) => Context::Base,
        Context::Neighbours if op.composes() && !Class::of(c).is(Class::COMPOSED) => Context::Row,
        context => context,
    }
}

/// Leaves the result of `chars` in the first of `texts` if no text around them can change it, and
/// returns whether they are solid. The error says what else they need.
fn follow(ops: &[Box<dyn MapOp>], chars: &[char], [text, next]: &mut [String; 2]) -> Result<bool, Entry> {
    text.clear();
    text.extend(chars);
    let mut is_solid = true;
    for op in ops.iter().map(Box::as_ref) {
        let (has_marks, is_elusive) = (needs_base(op, text)?, text.chars().any(|c| op.looks_past(c)));
        if has_marks && op.composes() {
            *text = compose(text).into_owned();
            needs_base(op, text).or(Err(Entry::NEEDS_ROW))?;
        }
        if text.len() > LONGEST_STEP || has_marks && text.starts_with(|c| op.looks_past(c)) {
            return Err(Entry::NEEDS_ROW);
        }
        is_solid &= !(text.is_empty() || has_marks || is_elusive);
        next.clear();
        op.map(text, next);
        swap(text, next);
    }
    Ok(is_solid)
}

/// Whether a character of `text` is attached to an earlier one. The error is for what lies outside `text`.
fn needs_base(op: &dyn MapOp, text: &str) -> Result<bool, Entry> {
    let contexts = text.chars().map(|c| context(op, c));
    match contexts.clone().max().unwrap_or(Context::None) {
        Context::None => Ok(false),
        Context::Neighbours => Err(Entry::NEEDS_NEIGHBOURS),
        Context::Row => Err(Entry::NEEDS_ROW),
        Context::Base if contexts.clone().any(|found| found == Context::Neighbours) => Err(Entry::NEEDS_ROW),
        Context::Base if contexts.clone().next() == Some(Context::Base) => Err(Entry::NEEDS_BASE),
        Context::Base => Ok(true),
    }
}
