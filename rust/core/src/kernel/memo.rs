//! Remembers a word for each of a few thousand keys. It takes no lock, so a `fork` cannot catch it half-built.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use once_cell::race::OnceBox;

const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;
const PROBES: usize = 8;

/// Neither keys nor words may be zero.
#[derive(Default)]
pub struct Memo(OnceBox<[[AtomicU64; 2]; SLOTS]>);

impl Memo {
    /// `None` if there is no room for the key.
    #[inline(always)]
    pub fn get(&self, key: u64, derive: impl FnOnce() -> u64) -> Option<u64> {
        let first = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize;
        if let Some([stored, word]) = self.0.get().map(|slots| &slots[first])
            && stored.load(Relaxed) == key
            && let word @ 1.. = word.load(Relaxed)
        {
            return Some(word);
        }
        self.find_or_add(first, key, derive)
    }

    #[inline(never)]
    fn find_or_add(&self, first: usize, key: u64, derive: impl FnOnce() -> u64) -> Option<u64> {
        let slots = self.0.get_or_init(|| {
            let slots: Box<[_]> = (0..SLOTS).map(|_| Default::default()).collect();
            slots.try_into().expect("there are that many")
        });
        let [_, word] = (first..first + PROBES).map(|slot| &slots[slot % SLOTS]).find(|[stored, _]| {
            match stored.load(Relaxed) {
                0 => stored.compare_exchange(0, key, Relaxed, Relaxed).err().is_none_or(|other| other == key),
                other => other == key,
            }
        })?;
        // Racing threads store the same word.
        if word.load(Relaxed) == 0 {
            word.store(derive(), Relaxed);
        }
        Some(word.load(Relaxed))
    }
}
