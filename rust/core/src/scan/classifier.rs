//! Masks of the characters that an operation's options single out.

use super::masks::{IDEOGRAPHS, TextBlock};
use super::pairs::Pages;
use crate::chars::CharTable;
use crate::simd::{AsciiTable, Simd};

/// A rule that gives each character up to eight flags, and the tables that spare asking it twice.
pub struct Classifier {
    rule: Box<dyn Fn(char) -> u8 + Send + Sync>,
    of_ideographs: Option<u64>,
    ascii: AsciiTable,
    pages: Pages<AsciiTable>,
    known: CharTable,
}

impl Classifier {
    /// `ideographs_alike` says that `rule` gives the same for all the `IDEOGRAPHS`.
    pub fn new(rule: impl Fn(char) -> u8 + Send + Sync + 'static, ideographs_alike: bool) -> Self {
        Self {
            of_ideographs: ideographs_alike.then(|| rule(*IDEOGRAPHS[0].start()).into()),
            ascii: AsciiTable::new(std::array::from_fn(|byte| rule(char::from(byte as u8)))),
            rule: Box::new(rule),
            pages: Pages::new(),
            known: CharTable::new(),
        }
    }

    #[inline(always)]
    pub fn flags(&self, c: char) -> u8 {
        self.known.get(c, |c| u64::from((self.rule)(c)) | 1 << 8) as u8
    }

    /// For each of `wanted`, the first bytes of the characters that have such a flag.
    #[inline(always)]
    pub fn find<S: Simd, const N: usize>(&self, text: &TextBlock<S>, wanted: [u8; N]) -> [u64; N] {
        let mut masks = text.flagged(wanted.map(u64::from), &self.pages, self.of_ideographs, |c| self.flags(c).into());
        let (flags, ascii) = (text.block.look_up(&self.ascii), !text.block.at_least(0x80));
        for (mask, wanted) in masks.iter_mut().zip(wanted) {
            *mask |= flags.has_any(wanted) & ascii;
        }
        masks
    }
}
