//! Pairs the words of a value with those of a candidate: equal ones, then run-together ones, then the likest.

use rapidfuzz::distance::osa;

use crate::word::{Kind, Word};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Bond {
    Same,
    Typo {
        edits: u8,
    },
    /// One is the start of the other.
    Prefix,
    /// One has the first and some other letters of the other, as `mfg` has.
    Contraction,
    Initial,
}

#[derive(Clone, Copy)]
pub struct Link {
    /// The place of the word on the other side.
    pub to: usize,
    pub bond: Bond,
    /// From 0 to 1.
    pub likeness: f32,
}

/// For each word of the two sides, what it is paired with.
#[derive(Default)]
pub struct Alignment {
    pub left: Vec<Option<Link>>,
    pub right: Vec<Option<Link>>,
    offers: Vec<(usize, Link)>,
}

impl Alignment {
    pub fn pair(&mut self, left: &[Word], right: &[Word]) {
        for (links, words) in [(&mut self.left, left), (&mut self.right, right)] {
            links.clear();
            links.resize(words.len(), None);
        }
        for (at, word) in left.iter().enumerate() {
            if let Some(to) = (0..right.len()).find(|&to| self.right[to].is_none() && word.is_same(&right[to])) {
                self.link(at, same(to));
            }
        }
        pair_run_together((left, &mut self.left), (right, &mut self.right));
        pair_run_together((right, &mut self.right), (left, &mut self.left));

        // One shared character says nothing by itself, so pairs of characters are mistyped only beside equal ones.
        let has_equal = self.left.iter().any(Option::is_some);
        let may_differ = |at: usize| has_equal || left[at].shape.kind != Kind::Gram;
        for at in (0..left.len()).filter(|&at| self.left[at].is_none() && may_differ(at)) {
            for to in (0..right.len()).filter(|&to| self.right[to].is_none()) {
                if let Some((bond, likeness)) = bond(&left[at], &right[to]) {
                    self.offers.push((at, Link { to, bond, likeness }));
                }
            }
        }
        self.offers.sort_by(|(_, one), (_, other)| one.likeness.total_cmp(&other.likeness));
        while let Some((at, link)) = self.offers.pop() {
            if self.left[at].is_none() && self.right[link.to].is_none() {
                self.link(at, link);
            }
        }
    }

    fn link(&mut self, at: usize, link: Link) {
        self.left[at] = Some(link);
        self.right[link.to] = Some(Link { to: at, ..link });
    }
}

fn same(to: usize) -> Link {
    Link { to, bond: Bond::Same, likeness: 1.0 }
}

type Side<'a> = (&'a [Word<'a>], &'a mut [Option<Link>]);

/// Pairs a word such as `northwest` with the several words that spell it.
fn pair_run_together((wholes, whole_links): Side, (parts, part_links): Side) {
    for (at, whole) in wholes.iter().enumerate().filter(|(_, whole)| whole.is_spelt()) {
        for first in 0..parts.len() {
            if whole_links[at].is_some() {
                break;
            }
            let mut rest = whole.text;
            for last in first..parts.len() {
                let may_be_part = part_links[last].is_none() && parts[last].shape.letters & !whole.shape.letters == 0;
                let Some(after) = may_be_part.then(|| rest.strip_prefix(parts[last].text)).flatten() else { break };
                rest = after;
                if rest.is_empty() {
                    whole_links[at] = Some(same(first));
                    part_links[first..=last].fill(Some(same(at)));
                    break;
                }
            }
        }
    }
}

/// How two different words can be spellings of one, and how alike they then are.
fn bond(one: &Word, other: &Word) -> Option<(Bond, f32)> {
    let (short, long) = if one.shape.length <= other.shape.length { (one, other) } else { (other, one) };
    match (short.shape.kind, long.shape.kind) {
        (Kind::Gram, Kind::Gram) => {
            let shares_a_character = short.text.chars().zip(long.text.chars()).any(|(ours, theirs)| ours == theirs);
            shares_a_character.then_some((Bond::Typo { edits: 0 }, 0.7))
        }
        (Kind::Letter, _) if long.is_spelt() => long.text.starts_with(short.text).then_some((Bond::Initial, 0.6)),
        _ if short.is_spelt() && long.is_spelt() && !short.contrasts_with(long) => {
            typo(short, long).or_else(|| abbreviation(short, long))
        }
        _ => None,
    }
}

fn typo(short: &Word, long: &Word) -> Option<(Bond, f32)> {
    let most_edits = usize::from(long.shape.length / 3).min(4);
    let lacking = |one: &Word, other: &Word| (one.shape.letters & !other.shape.letters).count_ones() as usize;
    let least_edits =
        lacking(short, long).max(lacking(long, short)).max((long.shape.length - short.shape.length).into());
    if least_edits > most_edits {
        return None;
    }
    let edits = osa::distance(short.text.chars(), long.text.chars());
    (edits <= most_edits)
        .then(|| (Bond::Typo { edits: edits as u8 }, 1.0 - edits as f32 / f32::from(long.shape.length)))
}

fn abbreviation(short: &Word, long: &Word) -> Option<(Bond, f32)> {
    if short.shape.letters & !long.shape.letters != 0 || short.text.chars().next() != long.text.chars().next() {
        return None;
    }
    if long.text.starts_with(short.text) {
        return Some((Bond::Prefix, 0.8));
    }
    let mut letters = long.text.chars();
    short.text.chars().all(|c| letters.any(|letter| letter == c)).then_some((Bond::Contraction, 0.7))
}
