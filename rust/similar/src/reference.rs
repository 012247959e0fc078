//! The list that values are matched against. Its texts with one key are one name.

use std::cmp::Reverse;
use std::convert::Infallible;
use std::ops::Range;

use foldhash::HashMap;

use crate::index::{Index, IndexBuilder};
use crate::measure::Sketch;
use crate::split::Split;
use crate::word::{self, Shape, Usage, Word};

/// About 50 ms of work.
const ENTRIES_BETWEEN_CHECKS: u32 = 1 << 15;

/// A distinct word.
struct Term {
    text: Box<str>,
    shape: Shape,
    usage: Usage,
}

/// A word in a name.
#[derive(Clone, Copy)]
struct Slot {
    term: u32,
    is_aside: bool,
    siblings: u8,
}

pub(crate) struct Name {
    /// The place of its first text in the list.
    pub entry: u32,
    pub sketch: Sketch,
    /// How many names are this one with one more word.
    pub extensions: u8,
    slots: Range<u32>,
    block: u32,
}

#[derive(Default)]
struct Vocabulary {
    terms: Vec<Term>,
    by_hash: HashMap<u64, u32>,
}

pub struct Reference {
    pub(crate) names: Vec<Name>,
    pub(crate) index: Index,
    /// The name of each text in the list, unless its key is empty.
    pub(crate) name_of_entry: Vec<Option<u32>>,
    by_key: HashMap<(u32, String), u32>,
    slots: Vec<Slot>,
    vocabulary: Vocabulary,
}

impl Reference {
    /// Where all else is equal the earlier text wins, so the caller gives them in an order of its own.
    pub fn new(entries: &[Split]) -> Self {
        let Ok(reference) = Self::interruptible(entries, || Ok::<(), Infallible>(()));
        reference
    }

    /// As `new`. It calls `go_on` now and then, and stops at its first error.
    pub fn interruptible<E>(entries: &[Split], go_on: impl Fn() -> Result<(), E>) -> Result<Self, E> {
        let mut names = Vec::new();
        let mut name_of_entry = Vec::with_capacity(entries.len());
        let mut by_key = HashMap::with_capacity_and_hasher(entries.len(), Default::default());
        let mut slots = Vec::new();
        let mut vocabulary = Vocabulary::default();
        let mut index = IndexBuilder::default();
        let mut words = Vec::new();
        for (entry, split) in (0..).zip(entries) {
            if entry % ENTRIES_BETWEEN_CHECKS == ENTRIES_BETWEEN_CHECKS - 1 {
                go_on()?;
            }
            let key = split.key();
            let next = names.len() as u32;
            let name = (!key.is_empty()).then(|| *by_key.entry((split.block, key)).or_insert(next));
            name_of_entry.push(name);
            if name == Some(next) {
                word::cut(split, &mut words);
                index.add_name(next, split.block, &words);
                let start = slots.len() as u32;
                slots.extend(words.iter().map(|word| Slot {
                    term: vocabulary.add(word),
                    is_aside: word.is_aside,
                    siblings: 0,
                }));
                names.push(Name {
                    entry,
                    sketch: Sketch::of(&words),
                    extensions: 0,
                    slots: start..slots.len() as u32,
                    block: split.block,
                });
            }
        }
        vocabulary.put_commonest_first(&mut slots);
        for (number, term) in (0..).zip(&vocabulary.terms) {
            index.add_term(number, &term.word());
        }
        go_on()?;
        let index = index.finish(names.len());
        go_on()?;
        count_siblings(&mut names, &vocabulary.terms, &mut slots);
        vocabulary.note_usage(&names, &slots);
        Ok(Self { index, names, name_of_entry, by_key, slots, vocabulary })
    }

    pub(crate) fn with_key_of(&self, split: &Split) -> Option<u32> {
        self.by_key.get(&(split.block, split.key())).copied()
    }

    /// The place of the first text that has the same key as the one at `entry`.
    pub fn first_like(&self, entry: usize) -> Option<usize> {
        self.name_of_entry[entry].map(|name| self.names[name as usize].entry as usize)
    }

    pub(crate) fn term(&self, number: u32) -> Word<'_> {
        self.vocabulary.terms[number as usize].word()
    }

    /// Replaces `words` by those of a name.
    pub(crate) fn words_of<'a>(&'a self, name: u32, words: &mut Vec<Word<'a>>) {
        let slots = &self.slots[self.names[name as usize].slots()];
        words.clear();
        words.extend(slots.iter().map(|slot| Word {
            is_aside: slot.is_aside,
            siblings: slot.siblings,
            ..self.term(slot.term)
        }));
    }

    /// Fills in how common a value's word is.
    pub(crate) fn weigh(&self, word: &mut Word) {
        if let Some(&term) = self.vocabulary.by_hash.get(&word.shape.hash) {
            word.usage = self.vocabulary.terms[term as usize].usage;
        }
    }
}

impl Name {
    fn slots(&self) -> Range<usize> {
        self.slots.start as usize..self.slots.end as usize
    }
}

impl Term {
    fn word(&self) -> Word<'_> {
        Word { text: &self.text, shape: self.shape, is_aside: false, usage: self.usage, siblings: 0 }
    }
}

impl Vocabulary {
    fn add(&mut self, word: &Word) -> u32 {
        let number = *self.by_hash.entry(word.shape.hash).or_insert(self.terms.len() as u32);
        if number as usize == self.terms.len() {
            self.terms.push(Term { text: word.text.into(), shape: word.shape, usage: Usage::default() });
        }
        self.terms[number as usize].usage.count += 1;
        number
    }

    fn note_usage(&mut self, names: &[Name], slots: &[Slot]) {
        for slots in names.iter().map(|name| &slots[name.slots()]) {
            for (at, slot) in slots.iter().enumerate() {
                let usage = &mut self.terms[slot.term as usize].usage;
                // With one more use counted, a word that is seen once is not taken to be always so.
                let share = 1.0 / (usage.count + 1) as f32;
                usage.telling += if slot.siblings > 0 { share } else { 0.0 };
                usage.trailing += if slot.is_aside || at + 1 == slots.len() { share } else { 0.0 };
            }
        }
        for term in &mut self.terms {
            term.usage.weight = weight(term.usage.count, names.len());
        }
    }

    fn put_commonest_first(&mut self, slots: &mut [Slot]) {
        let mut numbered: Vec<(usize, Term)> = self.terms.drain(..).enumerate().collect();
        numbered.sort_by_key(|(_, term)| Reverse(term.usage.count));
        let mut new_numbers = vec![0; numbered.len()];
        for (new, (old, term)) in (0..).zip(numbered) {
            new_numbers[old] = new;
            self.terms.push(term);
        }
        for term in slots.iter_mut().map(|slot| &mut slot.term).chain(self.by_hash.values_mut()) {
            *term = new_numbers[*term as usize];
        }
    }
}

/// With a hundred more names counted, no word of a very short list seems common.
fn weight(count: u32, names: usize) -> f32 {
    let names = (names + 100) as f32;
    (1.0 + names / count as f32).ln() / (1.0 + names).ln()
}

/// Two names are siblings in a word if the sums of the hashes of their other words are equal.
fn count_siblings(names: &mut [Name], terms: &[Term], slots: &mut [Slot]) {
    let hash = |slot: &Slot| terms[slot.term as usize].shape.hash.rotate_left(23).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut rests = Vec::with_capacity(slots.len());
    let mut wholes = Vec::with_capacity(names.len());
    for (number, name) in names.iter().enumerate() {
        let whole = slots[name.slots()].iter().map(hash).fold(u64::from(name.block), u64::wrapping_add);
        wholes.push((whole, number));
        if name.slots.len() > 1 {
            rests.extend(name.slots().map(|at| (whole.wrapping_sub(hash(&slots[at])), at)));
        }
    }
    rests.sort_unstable_by_key(|&(rest, _)| rest);
    wholes.sort_unstable_by_key(|&(whole, _)| whole);
    let mut wholes = wholes.into_iter().peekable();
    let as_byte = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
    for family in rests.chunk_by(|one, other| one.0 == other.0) {
        let (rest, _) = family[0];
        for &(_, at) in family {
            slots[at].siblings = as_byte(family.len() - 1);
        }
        while let Some((whole, name)) = wholes.next_if(|&(whole, _)| whole <= rest) {
            if whole == rest {
                names[name].extensions = as_byte(family.len());
            }
        }
    }
}
