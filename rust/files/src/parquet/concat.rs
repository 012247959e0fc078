//! Makes one file of several with one schema, so that their row groups can be encoded side by side.

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::metadata::ParquetMetaDataReader;

use super::{Group, Origin, Plan, Writer, invalid, part_of, schema};

#[derive(Default)]
pub struct Concatenation {
    writer: Writer,
    first: Option<Plan>,
}

impl Concatenation {
    /// Gives `write` the row groups of a whole file.
    pub fn append(&mut self, file: &Bytes, write: &dyn Fn(&[u8]) -> Result<()>) -> Result<()> {
        let input = ParquetMetaDataReader::new().parse_and_finish(file)?;
        let schema = input.file_metadata().schema_descr_ptr();
        if self.first.as_ref().is_some_and(|first| first.schema.root_schema() != schema.root_schema()) {
            return Err(invalid("its row groups differ in their columns"));
        }
        let origins = (0..schema.num_columns()).map(Origin::Untouched).collect();
        let plan = Plan { paths: schema::paths(schema.root_schema()), input, schema, origins };
        let read = |offset, len| Ok(part_of(file, offset, len));
        for (index, group) in plan.input.row_groups().iter().enumerate().filter(|(_, group)| group.num_rows() > 0) {
            let chunks = plan.origins.iter().map(|_| None).collect();
            self.writer.append(&plan, &Group { index, rows: group.num_rows() as usize, chunks }, &read, write)?;
        }
        self.first.get_or_insert(plan);
        Ok(())
    }

    /// The last bytes, with the first file's metadata.
    pub fn footer(self) -> Result<Vec<u8>> {
        let plan = self.first.ok_or_else(|| invalid("it has no schema"))?;
        let pairs = plan.input.file_metadata().key_value_metadata().into_iter().flatten();
        let pairs = pairs.map(|pair| (pair.key.clone(), pair.value.clone().unwrap_or_default())).collect();
        self.writer.footer(&plan, pairs)
    }
}
