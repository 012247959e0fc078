//! Looks up a block's two-byte characters all at once.
//!
//! Two neighbouring first bytes cover 128 characters, such as Cyrillic or Latin Extended-A. That is the
//! size of the ASCII table, so the same vector look-up serves, with seven bits of the code point as index.

use once_cell::race::OnceBox;

use super::masks::TextBlock;
use crate::simd::{Block, Simd};

/// Something for each 128 characters of two or three bytes, made on first use.
pub struct Pages<T>([OnceBox<T>; PAGES]);

const PAGES: usize = 512;

impl<T> Pages<T> {
    pub const fn new() -> Self {
        Self([const { OnceBox::new() }; PAGES])
    }

    /// `derive` is given the page's characters by their index.
    #[inline(always)]
    pub fn get(&self, page: usize, derive: impl FnOnce(&dyn Fn(usize) -> char) -> T) -> &T {
        let slot = &self.0[page % PAGES];
        slot.get().unwrap_or_else(|| Self::fill(slot, page, derive))
    }

    #[cold]
    #[inline(never)]
    fn fill(slot: &OnceBox<T>, page: usize, derive: impl FnOnce(&dyn Fn(usize) -> char) -> T) -> &T {
        slot.get_or_init(|| Box::new(derive(&|index| char::from_u32((page << 7 | index) as u32).unwrap_or_default())))
    }
}

/// The two-byte characters of a block.
pub struct Pairs<'a, S: Simd> {
    text: &'a TextBlock<'a, S>,
    /// Their first bytes. The last may have its second in the next block.
    pub leads: u64,
    /// At each first byte, the character's index in its page.
    pub index: Block<S>,
}

impl<'a, S: Simd> Pairs<'a, S> {
    /// `None` where there are too few to pay for the look-up.
    #[inline(always)]
    pub fn of(text: &'a TextBlock<'a, S>) -> Option<Self> {
        let next = text.bytes_after(1);
        let leads = text.block.within(0xC2, 0xDF) & next.within(0x80, 0xBF);
        (leads.count_ones() >= if S::IS_WIDE { 1 } else { 5 }).then(|| Self {
            text,
            leads,
            index: text.block.index_with(next),
        })
    }

    /// Each page that occurs, with its characters' first bytes.
    #[inline(always)]
    pub fn each_page(&self, mut visit: impl FnMut(usize, u64)) {
        let mut left = self.leads;
        while left != 0 {
            let first = self.text.from(left.trailing_zeros() as usize)[0] & !1;
            let leads = left & self.text.block.within(first, first | 1);
            visit(usize::from(first >> 1 & 15), leads);
            left &= !leads;
        }
    }
}
