//! Sorts rows into groups with equal values, for conditions.

use std::hash::{BuildHasher, Hash};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{ArrowData, texts};

pub struct Groups {
    /// Each row's group.
    codes: Vec<u32>,
    /// Each group's first row.
    pub firsts: Vec<usize>,
}

impl Groups {
    /// So many rows that are all alike.
    pub fn one(rows: usize) -> Self {
        Self { codes: vec![0; rows], firsts: (0..rows.min(1)).collect() }
    }

    /// Rows are in one group only if they are so in both.
    pub fn with(self, other: Self) -> Self {
        let pairs = self.codes.iter().zip(&other.codes);
        Self::by(self.codes.len(), pairs.map(|(&ours, &theirs)| u64::from(ours) << 32 | u64::from(theirs)))
    }

    #[inline]
    pub fn of_row(&self, row: usize) -> usize {
        self.codes[row] as usize
    }

    fn with_capacity(rows: usize) -> Self {
        Self { codes: Vec::with_capacity(rows), firsts: Vec::new() }
    }

    pub fn by<K: Hash + Eq>(rows: usize, keys: impl Iterator<Item = K>) -> Self {
        let (mut groups, mut distinct) = (Self::with_capacity(rows), Vec::new());
        // Half of each hash and a code: the table stays small, and grows without reading any text again.
        let (mut table, hasher) = (HashTable::<(u32, u32)>::new(), RandomState::default());
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        keys.for_each(|key| {
            let hash = hasher.hash_one(&key) as u32;
            let is_same = |&(known, code): &(u32, u32)| known == hash && distinct[code as usize] == key;
            let entry = table.entry(widened(hash), is_same, |&(known, _)| widened(known));
            let (_, code) = *entry
                .or_insert_with(|| {
                    distinct.push(key);
                    (hash, groups.open())
                })
                .get();
            groups.codes.push(code);
        });
        groups
    }

    /// A new group, which the next row starts.
    #[cold]
    fn open(&mut self) -> u32 {
        self.firsts.push(self.codes.len());
        self.firsts.len() as u32 - 1
    }

    pub fn of(column: &ArrowData) -> Self {
        let (rows, chunks) = (column.__len__(), column.chunks.iter());
        let kind = match column.field.data_type() {
            // Chunks may differ in their categories.
            DataType::Dictionary(keys, _) if column.chunks.len() == 1 => keys,
            other => other,
        };
        match (kind, kind.primitive_width()) {
            (DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View, _) => {
                Self::by(rows, chunks.filter_map(|chunk| texts(chunk).ok()).flatten())
            }
            (DataType::Boolean, _) => Self::by(rows, chunks.flat_map(|chunk| chunk.as_boolean())),
            (DataType::Dictionary(..), _) => {
                Self::by(rows, chunks.enumerate().flat_map(|(index, chunk)| keys(chunk).map(move |key| (index, key))))
            }
            (_, Some(1)) => Self::by_bits::<u8>(column),
            (_, Some(2)) => Self::by_bits::<u16>(column),
            (_, Some(4)) => Self::by_bits::<u32>(column),
            (_, Some(8)) => Self::by_bits::<u64>(column),
            _ => Self { codes: (0..rows as u32).collect(), firsts: (0..rows).collect() },
        }
    }

    /// Small numbers, which conditions mostly read, need no hashing.
    fn by_bits<T: ArrowNativeType + Into<u64>>(column: &ArrowData) -> Self {
        const NONE: u32 = u32::MAX;
        let (mut groups, mut small, mut large, mut null) =
            (Self::with_capacity(column.__len__()), [NONE; 4096], HashMap::default(), NONE);
        for chunk in &column.chunks {
            let data = chunk.to_data();
            for (row, &bits) in data.buffer::<T>(0)[..data.len()].iter().enumerate() {
                let code = match bits.into() {
                    _ if data.is_null(row) => &mut null,
                    bits @ ..4096 => &mut small[bits as usize],
                    bits => large.entry(bits).or_insert(NONE),
                };
                if *code == NONE {
                    *code = groups.open();
                }
                groups.codes.push(*code);
            }
        }
        groups
    }
}

fn keys(chunk: &ArrayRef) -> impl Iterator<Item = Option<usize>> {
    let dictionary = chunk.as_any_dictionary();
    let keys = if dictionary.values().is_empty() { vec![0; chunk.len()] } else { dictionary.normalized_keys() };
    keys.into_iter().enumerate().map(|(row, key)| chunk.is_valid(row).then_some(key))
}
