//! The `parquet` crate always declares the newest column orders, and older readers refuse a footer with those.
//! They are the last thing that it writes, so the input's can be put in their place.

use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataWriter};

use super::{MAGIC, invalid};

/// The fields of the union `ColumnOrder`.
#[derive(Clone, Copy)]
pub enum Order {
    TypeDefined = 1,
    Ieee754 = 2,
    Int96 = 3,
}

/// In Thrift's compact protocol: the type of a field that is a struct, and the byte that ends a struct.
const STRUCT: u8 = 0x0C;
const STOP: u8 = 0;

pub fn encode(metadata: &ParquetMetaData, orders: Option<Vec<Order>>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ParquetMetaDataWriter::new(&mut bytes, metadata).finish()?;
    let count = metadata.file_metadata().schema_descr().num_columns();
    // After the orders stand the end of the struct, the footer's length and the magic number.
    bytes.truncate(bytes.len() - 1 - 4 - MAGIC.len());
    let written = bytes.split_off(bytes.len() - 3 * count);
    if !written.chunks(3).all(|order| order[0] & 0x0F == STRUCT && order[1..] == [STOP; 2]) {
        return Err(invalid("the footer does not end in its column orders"));
    }
    match orders {
        Some(orders) => bytes.extend(orders.iter().flat_map(|&order| [(order as u8) << 4 | STRUCT, STOP, STOP])),
        None => bytes.truncate(bytes.len() - list_header_len(count)),
    }
    bytes.push(STOP);
    bytes.extend(u32::try_from(bytes.len())?.to_le_bytes());
    bytes.extend(MAGIC);
    Ok(bytes)
}

/// A byte for the field and one for the list, whose length follows in groups of seven bits if it is 15 or more.
fn list_header_len(count: usize) -> usize {
    2 + if count < 15 { 0 } else { (count.ilog2() / 7 + 1) as usize }
}
