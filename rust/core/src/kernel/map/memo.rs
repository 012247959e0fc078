//! Remembers a word for each of a few thousand keys. It takes no lock, so a `fork` cannot catch it half-built.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use once_cell::race::OnceBox;

const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;
const PROBES: usize = 8;

/// Neither keys nor words may be zero.
#[derive(Default)]
pub struct Memo(OnceBox<[[AtomicU64; 2]; SLOTS]>);

impl Memo {
    #[inline(always)]
    fn first_slot(key: u64) -> usize {
        (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize
    }

    /// The key's word if it is quick to find, or zero.
    #[inline(always)]
    pub fn peek(&self, key: u64) -> u64 {
        let Some([stored, word]) = self.0.get().map(|slots| &slots[Self::first_slot(key)]) else { return 0 };
        select_unpredictable(stored.load(Relaxed) == key, word.load(Relaxed), 0)
    }

    /// `None` if there is no room for the key.
    #[inline(always)]
    pub fn get(&self, key: u64, derive: impl FnOnce() -> u64) -> Option<u64> {
        match self.peek(key) {
            0 => self.find_or_add(Self::first_slot(key), key, derive),
            word => Some(word),
        }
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
