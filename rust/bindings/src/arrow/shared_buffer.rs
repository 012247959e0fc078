//! Memory that several threads fill at once, each its own part, so that no step has to join their results.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::errors::Stop;

pub struct SharedBuffer<T>(Box<[UnsafeCell<MaybeUninit<T>>]>);

// SAFETY: the only access through a shared reference is `part`, whose callers keep to separate ranges.
unsafe impl<T: Send> Sync for SharedBuffer<T> {}

impl<T: Copy> SharedBuffer<T> {
    pub fn new(len: usize) -> Result<Self, Stop> {
        let mut cells = Vec::new();
        cells.try_reserve_exact(len)?;
        // SAFETY: there is room for `len`, and a `MaybeUninit` needs no initialising.
        unsafe { cells.set_len(len) };
        Ok(Self(cells.into_boxed_slice()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// # Safety
    /// Nobody else uses any of `range` while the slice lives.
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn part(&self, range: Range<usize>) -> &mut [MaybeUninit<T>] {
        let cells = &self.0[range];
        // SAFETY: the cells permit writing, and the caller has them to itself.
        unsafe { std::slice::from_raw_parts_mut(UnsafeCell::raw_get(cells.as_ptr()), cells.len()) }
    }

    /// Moves the first `used` items into a buffer of `len`.
    pub fn grow(&mut self, len: usize, used: usize) -> Result<(), Stop> {
        let grown = Self::new(len)?;
        // SAFETY: both buffers are ours alone.
        unsafe { grown.part(0..used).copy_from_slice(self.part(0..used)) };
        *self = grown;
        Ok(())
    }

    /// # Safety
    /// The first `len` items have been written.
    pub unsafe fn into_vec(self, len: usize) -> Vec<T> {
        let capacity = self.len();
        assert!(len <= capacity);
        // SAFETY: the cells have the layout of `T`, and the box holds exactly `capacity` of them.
        let mut items = unsafe { Vec::from_raw_parts(Box::into_raw(self.0).cast::<T>(), len, capacity) };
        // Shrinking copies. For a large result that costs more memory than the pages that were never written.
        if len < capacity / 2 && size_of_val(items.as_slice()) <= 4 << 20 {
            items.shrink_to_fit();
        }
        items
    }
}

pub fn fill(part: &mut [MaybeUninit<u8>], bytes: &[u8]) {
    assert_eq!(part.len(), bytes.len());
    // SAFETY: the lengths are equal, and a mutable slice overlaps no other.
    unsafe { part.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
}
