//! One leaf of one row group, as it is encoded.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Type};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::{ReadAt, invalid};

#[derive(Clone)]
pub struct Chunk {
    pub bytes: Bytes,
    /// Its offsets are into `bytes`.
    pub metadata: ColumnChunkMetaData,
}

impl Chunk {
    pub fn read(metadata: &ColumnChunkMetaData, read: ReadAt) -> Result<Self> {
        // Some writers say 0 for "no dictionary page".
        let dictionary = metadata.dictionary_page_offset().filter(|&offset| offset > 0);
        let start = dictionary.unwrap_or(metadata.data_page_offset());
        let len = usize::try_from(metadata.compressed_size())?;
        let bytes = read(u64::try_from(start)?, len)?;
        if bytes.len() != len || metadata.data_page_offset() < start || metadata.file_path().is_some() {
            return Err(invalid("a column lies outside the file"));
        }
        let moved = metadata.clone().into_builder().set_data_page_offset(metadata.data_page_offset() - start);
        Ok(Self { bytes, metadata: moved.set_dictionary_page_offset(dictionary.map(|_| 0)).build()? })
    }

    pub fn has_type_of(&self, column: &ColumnDescPtr) -> bool {
        let own = self.metadata.column_descr();
        own.physical_type() == column.physical_type()
            && (own.physical_type() != Type::FIXED_LEN_BYTE_ARRAY || own.type_length() == column.type_length())
    }

    pub fn pages(&self) -> Result<SerializedPageReader<Bytes>> {
        // The number of rows matters only with a page index.
        SerializedPageReader::new(Arc::new(self.bytes.clone()), &self.metadata, 0, None)
    }

    /// Checks the pages' checksums. These are of the compressed bytes, so the reader is told not to unpack them.
    pub fn verified(self) -> Result<Self> {
        let metadata = self.metadata.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Self { bytes: self.bytes.clone(), metadata }.pages()?.try_for_each(|page| page.map(drop))?;
        Ok(self)
    }

    /// Its metadata as `column`, at `offset` in a file that has no page index and no Bloom filter.
    pub fn metadata_at(&self, offset: usize, column: ColumnDescPtr) -> Result<ColumnChunkMetaData> {
        let (own, offset) = (&self.metadata, offset as i64);
        let mut moved = ColumnChunkMetaData::builder(column)
            .set_compression_codec(own.compression_codec())
            .set_encodings_mask(*own.encodings_mask())
            .set_total_compressed_size(own.compressed_size())
            .set_total_uncompressed_size(own.uncompressed_size())
            .set_num_values(own.num_values())
            .set_data_page_offset(offset + own.data_page_offset())
            .set_dictionary_page_offset(own.dictionary_page_offset().map(|start| offset + start));
        if let Some(statistics) = own.statistics() {
            moved = moved.set_statistics(statistics.clone());
        }
        if let Some(statistics) = own.geo_statistics() {
            moved = moved.set_geo_statistics(Box::new(statistics.clone()));
        }
        moved.build()
    }
}
