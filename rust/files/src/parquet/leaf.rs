//! Encodes a leaf again from its physical values, so that no conversion can change one.

use std::sync::Arc;

use parquet::basic::{Compression, Repetition, Type};
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type, Int96Type,
};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::chunk::Chunk;
use super::invalid;

/// Evaluates `$body` with `$T` as the crate's type for a physical one.
macro_rules! with_type {
    ($physical:expr, $T:ident => $body:expr) => {
        with_type!($physical, $T, $body, BOOLEAN BoolType, INT32 Int32Type, INT64 Int64Type, INT96 Int96Type,
            FLOAT FloatType, DOUBLE DoubleType, BYTE_ARRAY ByteArrayType, FIXED_LEN_BYTE_ARRAY FixedLenByteArrayType)
    };
    ($physical:expr, $T:ident, $body:expr, $($name:ident $type:ty),*) => {
        match $physical { $(Type::$name => { type $T = $type; $body })* }
    };
}

#[derive(Clone, Copy)]
pub struct Settings {
    codec: Compression,
    has_dictionary: bool,
}

impl Settings {
    pub fn like(column: &ColumnChunkMetaData) -> Self {
        use parquet::basic::Encoding::{PLAIN_DICTIONARY, RLE_DICTIONARY};
        let has_dictionary = column.encodings().any(|encoding| matches!(encoding, PLAIN_DICTIONARY | RLE_DICTIONARY));
        Self { codec: column.compression(), has_dictionary }
    }

    pub fn has_codec_of(self, column: &ColumnChunkMetaData) -> bool {
        self.codec == column.compression()
    }
}

/// The same nodes on the way to a leaf, with two sets of repetitions. In a patch all may be optional.
#[derive(Clone, Copy)]
pub struct Reshape<'a> {
    pub from: &'a [Repetition],
    pub to: &'a [Repetition],
}

impl Reshape<'_> {
    /// A definition level counts the nodes that are there, of those that need not be.
    fn apply(self, definitions: &mut [i16]) -> Result<()> {
        let (mut new_levels, mut level) = (Vec::new(), 0);
        for (&from, &to) in self.from.iter().zip(self.to) {
            if from != Repetition::REQUIRED {
                new_levels.push((to != Repetition::REQUIRED).then_some(level));
            }
            level += i16::from(to != Repetition::REQUIRED);
        }
        new_levels.push(Some(level));
        for definition in definitions {
            *definition = new_levels[*definition as usize].ok_or_else(|| invalid("a required column has a null"))?;
        }
        Ok(())
    }
}

/// Where the values and nulls of a leaf stand. Each has an entry in both lists, and a row starts at repetition 0.
struct Levels {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    /// The definition of an entry that has a value.
    of_value: i16,
}

impl Levels {
    fn rows(&self) -> impl Iterator<Item = usize> {
        self.repetitions.iter().scan(0, |started, &repetition| {
            *started += usize::from(repetition == 0);
            Some(started.saturating_sub(1))
        })
    }

    fn rows_of_values(&self) -> impl Iterator<Item = usize> {
        self.rows().zip(&self.definitions).filter(|(_, definition)| **definition == self.of_value).map(|(row, _)| row)
    }
}

fn decode<T: DataType>(chunk: &Chunk) -> Result<(Levels, Vec<T::T>)> {
    let column = chunk.metadata.column_descr_ptr();
    let mut reader = ColumnReaderImpl::<T>::new(column.clone(), Box::new(chunk.pages()?));
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (_, _, count) = reader.read_records(usize::MAX, Some(&mut definitions), Some(&mut repetitions), &mut values)?;
    if count as i64 != chunk.metadata.num_values() {
        return Err(invalid("a column has another number of values than it says"));
    }
    // Levels that can only be 0 are not stored.
    definitions.resize(count, 0);
    repetitions.resize(count, 0);
    Ok((Levels { definitions, repetitions, of_value: column.max_def_level() }, values))
}

fn encode<T: DataType>(levels: &Levels, values: &[T::T], column: &ColumnDescPtr, settings: Settings) -> Result<Chunk> {
    // Readers do not agree on the order of INT96.
    let has_statistics = column.physical_type() != Type::INT96;
    let properties = WriterProperties::builder()
        .set_compression(settings.codec)
        .set_dictionary_enabled(settings.has_dictionary)
        .set_statistics_enabled(if has_statistics { EnabledStatistics::Chunk } else { EnabledStatistics::None });
    let mut out = TrackedWrite::new(Vec::new());
    let pages = Box::new(SerializedPageWriter::new(&mut out));
    let mut writer = ColumnWriterImpl::<T>::new(column.clone(), Arc::new(properties.build()), pages);
    let definitions = (column.max_def_level() > 0).then_some(levels.definitions.as_slice());
    let repetitions = (column.max_rep_level() > 0).then_some(levels.repetitions.as_slice());
    writer.write_batch(values, definitions, repetitions)?;
    let metadata = writer.close()?.metadata;
    Ok(Chunk { bytes: out.into_inner()?.into(), metadata })
}

fn retain<V>(items: &mut Vec<V>, mut keeps: impl Iterator<Item = bool>) {
    items.retain(|_| keeps.next() == Some(true));
}

fn drop_rows<V>(levels: &mut Levels, values: &mut Vec<V>, rejected: &[usize]) {
    let mut is_kept = vec![true; levels.definitions.len()];
    for (entry, row) in levels.rows().enumerate() {
        is_kept[entry] = rejected.binary_search(&row).is_err();
    }
    let of_values = is_kept.iter().zip(&levels.definitions).filter(|(_, definition)| **definition == levels.of_value);
    retain(values, of_values.map(|(is_kept, _)| *is_kept));
    retain(&mut levels.definitions, is_kept.iter().copied());
    retain(&mut levels.repetitions, is_kept.iter().copied());
}

pub fn without_rows(old: &Chunk, rejected: &[usize], column: &ColumnDescPtr, settings: Settings) -> Result<Chunk> {
    with_type!(column.physical_type(), T => {
        let (mut levels, mut values) = decode::<T>(old)?;
        drop_rows(&mut levels, &mut values, rejected);
        encode::<T>(&levels, &values, column, settings)
    })
}

pub fn reshaped(new: &Chunk, reshape: Reshape, column: &ColumnDescPtr, settings: Settings) -> Result<Chunk> {
    with_type!(column.physical_type(), T => {
        let (mut levels, values) = decode::<T>(new)?;
        reshape.apply(&mut levels.definitions)?;
        encode::<T>(&levels, &values, column, settings)
    })
}

/// The values of `old` in the places that `new` has for values. A rule may have made all those of a row null.
pub fn with_old_values(
    new: &Chunk,
    reshape: Reshape,
    old: &Chunk,
    rejected: &[usize],
    column: &ColumnDescPtr,
    settings: Settings,
) -> Result<Chunk> {
    let mut levels = with_type!(new.metadata.column_type(), T => decode::<T>(new)?.0);
    let places: Vec<_> = levels.rows_of_values().collect();
    reshape.apply(&mut levels.definitions)?;
    with_type!(column.physical_type(), T => {
        let (mut old_levels, mut values) = decode::<T>(old)?;
        drop_rows(&mut old_levels, &mut values, rejected);
        retain(&mut values, old_levels.rows_of_values().map(|row| places.binary_search(&row).is_ok()));
        if values.len() != places.len() {
            return Err(invalid("a column's values do not fit its new shape"));
        }
        encode::<T>(&levels, &values, column, settings)
    })
}
