//! Writes a Parquet file again with some columns changed and some rows left out. All else keeps its exact type.
//!
//! The changed columns of a row group arrive as small Parquet files, the *patch*. A *leaf* is a column as the file
//! stores it: a struct of three fields has three. Leaves are copied as they are encoded where that is possible,
//! and otherwise pass through `leaf` as physical values.

mod chunk;
mod concat;
mod footer;
mod leaf;
mod schema;

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{ColumnOrder, Repetition};
pub use parquet::errors::ParquetError;
use parquet::errors::Result;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
    SortingColumn,
};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor};

use self::chunk::Chunk;
pub use self::concat::Concatenation;
use self::leaf::{Reshape, Settings};
pub use self::schema::Origin;

pub const MAGIC: &[u8] = b"PAR1";

/// Gives so many bytes of the input from an offset.
pub type ReadAt<'a> = &'a dyn Fn(u64, usize) -> Result<Bytes>;

/// What the output's leaves are made of.
pub struct Plan {
    input: ParquetMetaData,
    schema: SchemaDescPtr,
    origins: Vec<Origin>,
    /// For each leaf, the repetition of each node on the way to it.
    paths: Vec<Vec<Repetition>>,
}

/// The changed columns of one row group, without its rejected rows.
pub struct Patch {
    /// Several can be encoded side by side.
    pub files: Vec<Bytes>,
    /// For each leaf of the output, its place among those of all the `files`.
    pub leaves: Vec<Option<usize>>,
}

/// A row group that is ready to be written.
pub struct Group {
    index: usize,
    rows: usize,
    /// For each leaf. `None` is one to copy from the input, which is read only then.
    chunks: Vec<Option<Chunk>>,
}

fn part_of(file: &Bytes, offset: u64, len: usize) -> Bytes {
    file.slice(offset as usize..offset as usize + len)
}

fn invalid(what: &str) -> ParquetError {
    ParquetError::General(what.into())
}

impl Plan {
    /// `footer` is the input's. Each of `columns` is a top-level column of the input, or else the next one of
    /// `skeleton`, a file without rows. `origins` has an entry for each leaf of the output.
    pub fn new(
        footer: &Bytes,
        skeleton: &Bytes,
        columns: &[Option<schema::Copied>],
        origins: Vec<Origin>,
    ) -> Result<Self> {
        let input = ParquetMetaDataReader::new().parse_and_finish(footer)?;
        let skeleton = ParquetMetaDataReader::new().parse_and_finish(skeleton)?;
        let root =
            schema::build(input.file_metadata().schema_descr(), skeleton.file_metadata().schema(), columns, &origins)?;
        let paths = schema::paths(&root);
        Ok(Self { schema: Arc::new(SchemaDescriptor::new(Arc::new(root))), input, origins, paths })
    }

    /// `rejected` are rows of the group, in order. This can run on any thread.
    pub fn encode(&self, index: usize, patch: &Patch, rejected: &[usize], read: ReadAt) -> Result<Group> {
        let (mut patch_paths, mut patch_chunks) = (Vec::new(), Vec::new());
        for file in &patch.files {
            let metadata = ParquetMetaDataReader::new().parse_and_finish(file)?;
            patch_paths.extend(schema::paths(metadata.file_metadata().schema()));
            for column in metadata.row_groups().iter().flat_map(RowGroupMetaData::columns) {
                patch_chunks.push(Chunk::read(column, &|offset, len| Ok(part_of(file, offset, len)))?);
            }
        }
        let encode_leaf = |leaf: usize| {
            let (target, original) = (self.schema.column(leaf), self.original(index, leaf));
            let stored = || original.ok_or_else(|| invalid("a new column has no values"));
            let Some(place) = patch.leaves[leaf] else {
                if rejected.is_empty() {
                    return Ok(None);
                }
                let settings = Settings::like(stored()?);
                return leaf::without_rows(&Chunk::read(stored()?, read)?, rejected, &target, settings).map(Some);
            };
            let new = patch_chunks[place].clone();
            let settings =
                Settings::like(original.or(self.input.row_group(index).columns().first()).unwrap_or(&new.metadata));
            let reshape = Reshape { from: &patch_paths[place], to: &self.paths[leaf] };
            if !new.has_type_of(&target) {
                // pyarrow writes another physical type than it read, as for INT96. It has not changed these values.
                let old = Chunk::read(stored()?, read)?;
                return leaf::with_old_values(&new, reshape, &old, rejected, &target, settings).map(Some);
            }
            let is_as_wanted = reshape.from == reshape.to && settings.has_codec_of(&new.metadata);
            if is_as_wanted { Ok(Some(new)) } else { leaf::reshaped(&new, reshape, &target, settings).map(Some) }
        };
        let chunks = (0..self.origins.len()).map(encode_leaf).collect::<Result<_>>()?;
        Ok(Group { index, rows: self.input.row_group(index).num_rows() as usize - rejected.len(), chunks })
    }

    fn original(&self, group: usize, leaf: usize) -> Option<&ColumnChunkMetaData> {
        self.origins[leaf].leaf().map(|original| self.input.row_group(group).column(original))
    }

    /// The rows stay sorted by the first columns of the order, up to one that may have changed.
    fn sorting(&self, group: usize) -> Option<Vec<SortingColumn>> {
        let still_sorted = self.input.row_group(group).sorting_columns()?.iter().map_while(|column| {
            let place =
                self.origins.iter().position(|&origin| origin == Origin::Untouched(column.column_idx as usize))?;
            Some(SortingColumn { column_idx: place as i32, ..column.clone() })
        });
        Some(still_sorted.collect::<Vec<_>>()).filter(|columns| !columns.is_empty())
    }

    /// The order that each leaf's statistics are in. Where the input does not say, neither does the output.
    fn orders(&self) -> Option<Vec<footer::Order>> {
        let given = self.input.file_metadata().column_orders().filter(|all| !all.contains(&ColumnOrder::UNKNOWN))?;
        let order = |origin: &Origin| match origin {
            Origin::Untouched(leaf) if given[*leaf] == ColumnOrder::IEEE_754_TOTAL_ORDER => footer::Order::Ieee754,
            Origin::Untouched(leaf) if given[*leaf] == ColumnOrder::INT96_TIMESTAMP_ORDER => footer::Order::Int96,
            _ => footer::Order::TypeDefined,
        };
        Some(self.origins.iter().map(order).collect())
    }
}

/// Keeps track of what has been written after the magic number.
#[derive(Default)]
pub struct Writer {
    written: usize,
    groups: Vec<RowGroupMetaData>,
}

impl Writer {
    pub fn append(
        &mut self,
        plan: &Plan,
        group: &Group,
        read: ReadAt,
        write: &dyn Fn(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let start = MAGIC.len() + self.written;
        let mut columns = Vec::new();
        for (leaf, chunk) in group.chunks.iter().enumerate() {
            let chunk = match (chunk, plan.original(group.index, leaf)) {
                (Some(chunk), _) => chunk,
                (None, original) => {
                    &Chunk::read(original.ok_or_else(|| invalid("a column is missing"))?, read)?.verified()?
                }
            };
            columns.push(chunk.metadata_at(MAGIC.len() + self.written, plan.schema.column(leaf))?);
            write(&chunk.bytes)?;
            self.written += chunk.bytes.len();
        }
        let metadata = RowGroupMetaData::builder(plan.schema.clone())
            .set_total_byte_size(columns.iter().map(ColumnChunkMetaData::uncompressed_size).sum())
            .set_column_metadata(columns)
            .set_num_rows(group.rows as i64)
            .set_sorting_columns(plan.sorting(group.index))
            .set_ordinal(self.groups.len() as i32)
            .set_file_offset(start as i64);
        self.groups.push(metadata.build()?);
        Ok(())
    }

    /// The last bytes of the file, which has `pairs` as its metadata.
    pub fn footer(self, plan: &Plan, pairs: Vec<(String, String)>) -> Result<Vec<u8>> {
        let input = plan.input.file_metadata();
        let rows = self.groups.iter().map(RowGroupMetaData::num_rows).sum();
        let pairs: Vec<_> = pairs.into_iter().map(|(key, value)| KeyValue::new(key, value)).collect();
        // Readers work around known faults of the program that encoded the copied columns.
        let created_by = input.created_by().map(String::from);
        let pairs = Some(pairs).filter(|pairs| !pairs.is_empty());
        let file = FileMetaData::new(input.version(), rows, created_by, pairs, plan.schema.clone(), None);
        footer::encode(&ParquetMetaData::new(file, self.groups), plan.orders())
    }
}
