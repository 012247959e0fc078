//! Workbooks. `read` takes the values of any kind through calamine. `edit` changes an xlsx file by splicing its XML,
//! and `create` makes a new one.

mod area;
mod cell;
mod create;
mod edit;
mod package;
mod read;
mod rows;
mod xml;

use std::fmt;

pub use area::{MAX_COLUMNS, MAX_ROWS};
pub use cell::{Value, fits_a_cell};
pub use create::NewWorkbook;
pub use edit::{AddedColumn, Changes, Edited, edit};
pub use read::{Kind, Sheet, Workbook};

#[derive(Debug)]
pub enum Error {
    Damaged(String),
    /// The file is sound. The text is a whole message.
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Damaged(why) => write!(out, "not a workbook, or a damaged one: {why}"),
            Self::Refused(message) => out.write_str(message),
        }
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Damaged(error.to_string())
    }
}
