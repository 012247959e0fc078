use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use once_cell::race::OnceBox;

/// Every one- and two-byte character is on the first page.
const PAGE: usize = 2048;
const PAGES: usize = (char::MAX as usize + 1) / PAGE;

/// One word for each code point, worked out on first use. Zero stands for "not yet".
///
/// It takes no lock, so a `fork` cannot catch it half-built. Racing threads store the same word.
pub struct CharTable {
    pages: [OnceBox<[AtomicU64; PAGE]>; PAGES],
}

impl CharTable {
    pub const fn new() -> Self {
        Self { pages: [const { OnceBox::new() }; PAGES] }
    }

    /// The word of a code point, or zero if it has none yet.
    #[inline(always)]
    pub fn peek(&self, code: u32) -> u64 {
        let page = self.pages.get(code as usize / PAGE).and_then(OnceBox::get);
        page.map_or(0, |page| page[code as usize % PAGE].load(Relaxed))
    }

    #[inline(always)]
    pub fn get(&self, c: char, derive: impl FnOnce(char) -> u64) -> u64 {
        match self.peek(c as u32) {
            0 => self.fill(c, derive),
            word => word,
        }
    }

    #[cold]
    #[inline(never)]
    fn fill(&self, c: char, derive: impl FnOnce(char) -> u64) -> u64 {
        let word = derive(c);
        let page = self.pages[c as usize / PAGE].get_or_init(|| Box::new([const { AtomicU64::new(0) }; PAGE]));
        page[c as usize % PAGE].store(word, Relaxed);
        word
    }
}

impl Default for CharTable {
    fn default() -> Self {
        Self::new()
    }
}
