//! The data buffers of a view column. Threads take exact stretches of them in any order, so none is wasted.

use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use arrow_buffer::Buffer;

use super::shared_buffer::SharedBuffer;
use crate::errors::Stop;

/// A view's offset has 31 bits.
const MOST_BYTES: usize = 1 << 30;

pub struct Segments {
    /// Each buffer, and how much of it is taken.
    taken: Mutex<Vec<(SharedBuffer<u8>, usize)>>,
    first_number: usize,
    expected_bytes: usize,
}

/// A stretch that must be filled before the column is finished.
pub struct Place<'a> {
    pub bytes: &'a mut [MaybeUninit<u8>],
    pub number: u32,
    pub start: usize,
}

impl Segments {
    pub fn new(first_number: usize, expected_bytes: usize) -> Self {
        Self { taken: Mutex::default(), first_number, expected_bytes }
    }

    pub fn take(&self, len: usize) -> Result<Place<'_>, Stop> {
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        if taken.last().is_none_or(|(buffer, used)| buffer.len() - used < len) {
            // Pages that are never written cost nothing, so the guess is generous.
            let so_far: usize = taken.iter().map(|(_, used)| used).sum();
            let guess = self.expected_bytes.saturating_sub(so_far).max(so_far / 4);
            taken.push((SharedBuffer::new((guess + guess / 8).min(MOST_BYTES).max(len))?, 0));
        }
        let number = (self.first_number + taken.len() - 1) as u32;
        let (buffer, used) = taken.last_mut().expect("there is one with room");
        let start = std::mem::replace(used, *used + len);
        // SAFETY: this stretch is given out once, and a buffer's memory neither moves nor goes while `self` lives.
        let bytes = unsafe { &mut *std::ptr::from_mut(buffer.part(start..start + len)) };
        Ok(Place { bytes, number, start })
    }

    /// # Safety
    /// Every place has been filled.
    pub unsafe fn finish(self) -> impl Iterator<Item = Buffer> {
        self.taken.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().map(|(buffer, used)| {
            // SAFETY: the places cover the first `used` bytes.
            Buffer::from_vec(unsafe { buffer.into_vec(used) })
        })
    }
}
