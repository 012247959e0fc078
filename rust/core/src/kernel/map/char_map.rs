//! A run of character-by-character operations, composed into tables that are filled on first use.

use std::mem::swap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::entry::Entry;
use super::memo::Memo;
use super::{DROP, LOOK_UP, Mapping};
use crate::MAX_VALUE_BYTES;
use crate::chars::{CharTable, decode_first, decode_last};
use crate::ops::MapOp;
use crate::scan::pairs::Pages;
use crate::scan::triples::Groups;
use crate::simd::{AsciiTable, Block, Simd};

/// The vector tables for wider characters take as long to make as this many blocks take without them.
const WARM_BLOCKS: usize = 32;

pub struct CharMap {
    ops: Vec<Box<dyn MapOp>>,
    ascii: AsciiTable,
    drops_ascii: bool,
    keeps_ascii: bool,
    entries: CharTable,
    wide_blocks: AtomicUsize,
    pairs: Pages<[AsciiTable; 2]>,
    triples: Pages<AsciiTable>,
    /// The groups that stay as they are, those that go, and all that have been examined.
    groups: [Groups; 3],
    /// Characters in their context. Real text has a few thousand; once it is full, further ones cost a slow row.
    windows: Memo,
}

impl CharMap {
    pub fn new(ops: Vec<Box<dyn MapOp>>) -> Self {
        let mut texts = Default::default();
        let ascii = AsciiTable::new(std::array::from_fn(|byte| {
            let entry = Entry::alone(&ops, char::from(byte as u8), &mut texts);
            match entry.len() {
                0 if entry.is_ready() => DROP,
                1 => entry.bytes()[0],
                _ => LOOK_UP,
            }
        }));
        Self {
            drops_ascii: (0..128).any(|byte| ascii.get(byte) == DROP),
            keeps_ascii: (0..128).all(|byte| ascii.get(byte) == byte),
            ops,
            ascii,
            entries: CharTable::new(),
            wide_blocks: AtomicUsize::new(0),
            pairs: Pages::new(),
            triples: Pages::new(),
            groups: Default::default(),
            windows: Memo::default(),
        }
    }

    /// Whether it leaves all ASCII text as it is.
    #[inline(always)]
    pub fn keeps_ascii(&self) -> bool {
        self.keeps_ascii
    }

    #[inline(always)]
    fn entry(&self, c: char) -> Entry {
        Entry(self.entries.get(c, |c| Entry::alone(&self.ops, c, &mut Default::default()).0))
    }

    /// The entry for three characters in a row. `kind` tells apart what is asked about them.
    #[inline(always)]
    fn window(&self, kind: bool, chars: [Option<char>; 3], derive: impl FnOnce() -> Entry) -> Entry {
        self.windows.get(key(kind, chars.map(|c| c.map(u32::from))), || derive().0).map_or(Entry::NEEDS_ROW, Entry)
    }

    /// The entry of `mark`, as the first or second that follows its base at the end of `before`.
    #[inline(always)]
    fn attached(&self, before: &[u8], mark: char) -> Option<Entry> {
        let last = decode_last(before)?;
        let entry = self.window(true, [None, Some(last), Some(mark)], || Entry::attached(&self.ops, &[last, mark]));
        if entry != Entry::NEEDS_BASE {
            return Some(entry);
        }
        let cluster = [decode_last(&before[..before.len() - last.len_utf8()])?, last, mark];
        Some(self.window(true, cluster.map(Some), || Entry::attached(&self.ops, &cluster)))
    }

    #[inline(never)]
    fn between(&self, before: &[u8], c: char, rest: &[u8]) -> Option<Entry> {
        let (before, after) = (decode_last(before), decode_first(rest));
        // A mark could make another character of the neighbour.
        let beyond = after.and_then(|after| decode_first(&rest[after.len_utf8()..]));
        beyond
            .is_none_or(|beyond| self.entry(beyond) != Entry::NEEDS_BASE)
            .then(|| self.window(false, [before, Some(c), after], || Entry::between(&self.ops, before, c, after)))
    }
}

#[inline(always)]
fn key(kind: bool, codes: [Option<u32>; 3]) -> u64 {
    codes.into_iter().fold(u64::from(kind), |key, code| key << 21 | code.map_or(0, |code| u64::from(code) + 1))
}

impl Mapping for CharMap {
    #[inline(always)]
    fn map_ascii<S: Simd>(&self, block: Block<S>, _: usize) -> Block<S> {
        block.look_up(&self.ascii)
    }

    #[inline(always)]
    fn is_warm(&self) -> bool {
        let seen = self.wide_blocks.load(Relaxed);
        if seen < WARM_BLOCKS {
            self.wide_blocks.store(seen + 1, Relaxed);
        }
        seen >= WARM_BLOCKS
    }

    #[inline(always)]
    fn map_pairs<S: Simd>(&self, page: usize, index: Block<S>, _: usize) -> [Block<S>; 2] {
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
    fn triple_verdicts<S: Simd>(&self, page: usize, index: Block<S>) -> [u64; 3] {
        let verdict =
            |entry: Entry| [entry.is_same(), entry.is_gone(), entry == Entry::NEEDS_BASE].iter().position(|&is| is);
        let verdicts = index.look_up(self.triples.get(page, |char_at| {
            AsciiTable::new(std::array::from_fn(|index| verdict(self.entry(char_at(index))).unwrap_or(3) as u8))
        }));
        [verdicts.is(0), verdicts.is(1), verdicts.is(2)]
    }

    #[inline(always)]
    fn peek_attached(&self, base: u32, mark: u32) -> Entry {
        Entry(self.windows.peek(key(true, [None, Some(base), Some(mark)])))
    }

    fn groups(&self) -> [[u64; 16]; 3] {
        self.groups.each_ref().map(Groups::words)
    }

    fn examine_group(&self, c: char) {
        let [same, dropped, examined] = &self.groups;
        let entries = || Groups::members(c).map(|c| self.entry(c));
        if entries().all(Entry::is_same) {
            same.insert(c);
        } else if entries().all(Entry::is_gone) {
            dropped.insert(c);
        }
        examined.insert(c);
    }

    #[inline(always)]
    fn drops_ascii(&self) -> bool {
        self.drops_ascii
    }

    #[inline(always)]
    fn peek(&self, code: u32, _: usize) -> Entry {
        Entry(self.entries.peek(code))
    }

    #[inline(always)]
    fn resolve(&self, text: &[u8], at: usize, c: char) -> Entry {
        match self.entry(c) {
            Entry::NEEDS_BASE => self.attached(&text[..at], c),
            Entry::NEEDS_NEIGHBOURS => self.between(&text[..at], c, &text[at + c.len_utf8()..]),
            entry => Some(entry),
        }
        .unwrap_or(Entry::NEEDS_ROW)
    }

    fn map_row(&self, row: &str, [text, next]: &mut [String; 2]) {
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
