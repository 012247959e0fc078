//! A run of character-by-character operations, composed into tables.
//!
//! Every entry comes from running the operations' own definitions on that character, on first use.

use std::mem::swap;

use once_cell::race::OnceBox;

use super::map::{DROP, LOOK_UP, Mapping};
use super::pairs::Pages;
use crate::MAX_VALUE_BYTES;
use crate::chars::{CharTable, Class, decode_first, decode_last};
use crate::ops::{Context, MapOp, compose};
use crate::simd::{AsciiTable, Block, Simd};

/// What a character becomes: up to seven bytes, and in the eighth their number and some flags.
#[derive(Clone, Copy)]
pub struct Entry(u64);

impl Entry {
    /// It holds the character's result.
    const READY: u64 = 1 << 63;
    /// The result depends on the character on each side.
    const NEEDS_NEIGHBOURS: u64 = 1 << 62;
    /// The character is ready, and every operation finds it where it looks for a neighbour.
    const SOLID: u64 = 1 << 61;
    /// The character stays as it is.
    const SAME: u64 = 1 << 59;
    /// The row must go through the operations one by one.
    const NEEDS_ROW: Self = Self(1 << 60);

    fn of(text: &[u8]) -> Self {
        if text.len() > 7 {
            return Self::NEEDS_ROW;
        }
        let mut bytes = [0, 0, 0, 0, 0, 0, 0, text.len() as u8];
        bytes[..text.len()].copy_from_slice(text);
        Self(u64::from_le_bytes(bytes) | Self::READY)
    }

    #[inline(always)]
    pub fn is_ready(self) -> bool {
        self.0 & Self::READY != 0
    }

    #[inline(always)]
    pub fn is_same(self) -> bool {
        self.0 & Self::SAME != 0
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0 >> 56 & 7) as usize
    }
}

/// A character between its neighbours; `None` is the edge of the row.
type Window = (Option<char>, char, Option<char>);

/// Real text has a few thousand windows. Once the slots are taken, further ones cost a slow row.
const WINDOW_SLOTS: usize = 1 << 14;
const WINDOW_PROBES: usize = 8;

pub struct CharMap {
    ops: Vec<Box<dyn MapOp>>,
    ascii: AsciiTable,
    drops_ascii: bool,
    entries: CharTable,
    pairs: Pages<[AsciiTable; 2]>,
    windows: OnceBox<Vec<OnceBox<(Window, Entry)>>>,
}

impl CharMap {
    pub fn new(ops: Vec<Box<dyn MapOp>>) -> Self {
        let mut texts = Default::default();
        let ascii = AsciiTable::new(std::array::from_fn(|byte| {
            let entry = derive(&ops, char::from(byte as u8), &mut texts);
            match entry.len() {
                0 if entry.is_ready() => DROP,
                1 => entry.bytes()[0],
                _ => LOOK_UP,
            }
        }));
        let drops_ascii = (0..128).any(|byte| ascii.get(byte) == DROP);
        Self { ops, ascii, drops_ascii, entries: CharTable::new(), pairs: Pages::new(), windows: OnceBox::new() }
    }

    fn entry(&self, c: char) -> Entry {
        Entry(self.entries.get(c, |c| derive(&self.ops, c, &mut Default::default()).0))
    }

    fn entry_in(&self, window: Window) -> Entry {
        let slots = self.windows.get_or_init(|| Box::new((0..WINDOW_SLOTS).map(|_| OnceBox::new()).collect()));
        let code = |c: Option<char>| c.map_or(0, u64::from);
        let key = code(window.0) << 42 | u64::from(window.1) << 21 | code(window.2);
        let first = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize;
        (first..first + WINDOW_PROBES)
            .map(|slot| slots[slot % WINDOW_SLOTS].get_or_init(|| Box::new((window, self.derive_in(window)))))
            .find(|(stored, _)| *stored == window)
            .map_or(Entry::NEEDS_ROW, |&(_, entry)| entry)
    }

    /// The window's result, less what the neighbours become.
    fn derive_in(&self, (before, c, after): Window) -> Entry {
        let sides = [before, after].map(|side| side.map(|c| self.entry(c)));
        if sides.iter().flatten().any(|side| side.0 & Entry::SOLID == 0) {
            return Entry::NEEDS_ROW;
        }
        // What `c` becomes here may call for more context in a later operation, so each step is checked.
        let mut parts = [before, Some(c), after].map(String::from_iter);
        for op in &self.ops {
            if context(op.as_ref(), &parts[1]) == Context::Row {
                return Entry::NEEDS_ROW;
            }
            let [before, whole, after] = [&parts[0], &parts.concat(), &parts[2]].map(|text| {
                let mut out = String::new();
                op.apply(text, &mut out);
                out
            });
            let middle = whole[before.len()..whole.len() - after.len()].to_owned();
            if middle.len() > LONGEST_STEP {
                return Entry::NEEDS_ROW;
            }
            parts = [before, middle, after];
        }
        Entry::of(parts[1].as_bytes())
    }
}

/// A character that grows past this between operations is not worth following.
const LONGEST_STEP: usize = 64;

fn context(op: &dyn MapOp, text: &str) -> Context {
    let of = |c| if op.composes() && !Class::of(c).is(Class::COMPOSED) { Context::Row } else { op.context(c) };
    text.chars().map(of).max().unwrap_or(Context::None)
}

fn derive(ops: &[Box<dyn MapOp>], c: char, [text, next]: &mut [String; 2]) -> Entry {
    text.clear();
    text.push(c);
    let mut solid = true;
    for op in ops {
        match context(op.as_ref(), text) {
            Context::None if text.len() <= LONGEST_STEP => {}
            Context::Neighbours => return Entry(Entry::NEEDS_NEIGHBOURS),
            _ => return Entry::NEEDS_ROW,
        }
        solid &= !text.is_empty() && !text.chars().any(|c| op.looks_past(c));
        next.clear();
        op.map(text, next);
        swap(text, next);
    }
    let entry = Entry(Entry::of(text.as_bytes()).0 | if text.chars().eq([c]) { Entry::SAME } else { 0 });
    if solid && entry.is_ready() { Entry(entry.0 | Entry::SOLID) } else { entry }
}

impl Mapping for CharMap {
    #[inline(always)]
    fn map_ascii<S: Simd>(&self, block: Block<S>, _: usize) -> Block<S> {
        block.look_up(&self.ascii)
    }

    #[inline(always)]
    fn map_pairs<S: Simd>(&self, page: u8, index: Block<S>, _: usize) -> [Block<S>; 2] {
        let [first, second] = self.pairs.get(page, |char_at| {
            let byte = |entry: Entry, at: usize| match entry.len() {
                len @ ..=2 if entry.is_ready() => {
                    if at < len {
                        entry.bytes()[at]
                    } else {
                        DROP
                    }
                }
                _ => LOOK_UP,
            };
            [0, 1].map(|at| AsciiTable::new(std::array::from_fn(|index| byte(self.entry(char_at(index)), at))))
        });
        [index.look_up(first), index.look_up(second)]
    }

    #[inline(always)]
    fn drops_ascii(&self) -> bool {
        self.drops_ascii
    }

    #[inline(always)]
    fn peek(&self, code: u32, _: usize) -> Entry {
        Entry(self.entries.peek(code))
    }

    fn resolve(&self, text: &[u8], at: usize, c: char) -> Entry {
        let entry = self.entry(c);
        if entry.0 & Entry::NEEDS_NEIGHBOURS == 0 {
            return entry;
        }
        self.entry_in((decode_last(&text[..at]), c, decode_first(&text[at + c.len_utf8()..])))
    }

    fn accented(&self, text: &[u8], at: usize, mark: char) -> Option<(usize, Entry)> {
        let base = Some(char::from(*text[..at].last()?)).filter(|base| base.is_ascii() && self.ops[0].composes())?;
        let is_ready = |c: Option<char>| c.is_none_or(|c| self.entry(c).is_ready());
        // Nothing more may combine with it, and nothing before it may have depended on the bare letter.
        let is_apart = is_ready(Some(base))
            && is_ready(decode_first(&text[at + mark.len_utf8()..]))
            && decode_last(&text[..at - 1]).is_none_or(|c| self.entry(c).0 & Entry::NEEDS_NEIGHBOURS == 0);
        let entry = self.entry(unicode_normalization::char::compose(base, mark)?);
        (is_apart && entry.is_ready()).then(|| (self.entry(base).len(), entry))
    }

    fn map_row(&self, row: &str, [text, next]: &mut [String; 2]) {
        // Decomposed accents are the usual reason to be here, and once they are composed the table has them.
        if self.ops[0].composes() {
            let mut bytes = std::mem::take(text).into_bytes();
            bytes.clear();
            let all_ready = compose(row).chars().map(|c| self.entry(c)).all(|entry| {
                bytes.extend_from_slice(&entry.bytes());
                bytes.truncate(bytes.len() - 8 + entry.len());
                entry.is_ready()
            });
            *text = String::from_utf8(bytes).unwrap_or_default();
            if all_ready {
                return;
            }
        }
        for (index, op) in self.ops.iter().enumerate() {
            next.clear();
            op.apply(if index == 0 { row } else { text }, next);
            swap(text, next);
            if text.len() > MAX_VALUE_BYTES {
                return;
            }
        }
    }
}
