//! The cells of one sheet, by column. Only those that hold something take memory.

use std::collections::HashMap;

use chrono::NaiveTime;

use crate::workbook::area::{MAX_COLUMNS, MAX_ROWS};
use crate::workbook::cell::Value;
use crate::workbook::{Error, Result};

pub struct Sheet {
    pub name: String,
    /// Each column's rows and values, in order.
    columns: Vec<Vec<(u32, Value)>>,
    rows: Vec<u32>,
    formulas: HashMap<(u32, u32), String>,
}

impl Sheet {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), columns: Vec::new(), rows: Vec::new(), formulas: HashMap::new() }
    }

    pub(super) fn put(&mut self, (row, column): (u32, u32), value: Value, formula: Option<String>) -> Result<()> {
        let value = match (value, &formula) {
            (Value::Empty, None) => return Ok(()),
            (Value::Empty, Some(_)) => Value::Uncalculated,
            (value, _) => value,
        };
        if row >= MAX_ROWS || column >= MAX_COLUMNS {
            return Err(Error::Damaged("a cell lies outside the sheet".into()));
        }
        self.formulas.extend(formula.map(|formula| ((row, column), formula)));
        if self.rows.last() != Some(&row) {
            self.rows.push(row);
        }
        if self.columns.len() <= column as usize {
            self.columns.resize_with(column as usize + 1, Vec::new);
        }
        self.columns[column as usize].push((row, value));
        Ok(())
    }

    /// Also makes days of the moments in a column that has no time but midnight. A workbook has no type for a day.
    pub(super) fn sort(&mut self) {
        self.rows.sort_unstable();
        self.rows.dedup();
        for column in &mut self.columns {
            column.sort_by_key(|&(row, _)| row);
            column.dedup_by_key(|&mut (row, _)| row);
            let has_times =
                column.iter().any(|(_, value)| matches!(value, Value::Moment(at) if at.time() != NaiveTime::MIN));
            for (_, value) in column.iter_mut().filter(|_| !has_times) {
                if let Value::Moment(moment) = value {
                    *value = Value::Day(moment.date());
                }
            }
        }
    }

    /// Those that are not blank, in order.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// Up to the last column that holds something.
    pub fn width(&self) -> u32 {
        self.columns.len() as u32
    }

    pub fn column(&self, column: u32) -> &[(u32, Value)] {
        self.columns.get(column as usize).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, row: u32, column: u32) -> &Value {
        let cells = self.column(column);
        cells.binary_search_by_key(&row, |&(row, _)| row).map_or(&Value::Empty, |at| &cells[at].1)
    }

    pub(super) fn get_mut(&mut self, row: u32, column: u32) -> Option<&mut Value> {
        let cells = self.columns.get_mut(column as usize)?;
        cells.binary_search_by_key(&row, |&(row, _)| row).ok().map(|at| &mut cells[at].1)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Value> {
        self.columns.iter().flatten().map(|(_, value)| value)
    }

    /// Without its `=`.
    pub fn formula(&self, row: u32, column: u32) -> Option<&str> {
        self.formulas.get(&(row, column)).map(String::as_str)
    }
}
