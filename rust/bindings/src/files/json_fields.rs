//! The values of JSON records, as columns.

use std::collections::HashMap;

use arrow_buffer::{BooleanBufferBuilder, Buffer};
use pyo3::prelude::*;
use textcleanse_files::Text;
use textcleanse_files::json::{Key, Layout, Reach, Use, Value, lossy_text, push_compact};

use crate::arrow::{ArrowData, FileCells};

/// A key in fewer than one of so many rows is rare.
const RARE: usize = 16;

/// The values that a name has in a chunk, each in a slot. A row that lacks it has one slot, with a null.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
pub struct JsonField {
    /// For a rare key, the rows that have it. All else is then about these alone, counted from 0.
    rare: Option<Vec<usize>>,
    strings: ArrowData,
    /// By slot, the JSON of the values that are neither string nor null.
    others: HashMap<usize, String>,
    /// Each row's first slot, and the number of slots. `None` if no row has several, or any inside an array.
    starts: Option<Vec<usize>>,
    /// The bitmap of the rows that lack it.
    absent: Vec<u8>,
    /// The rows in which the name crosses an array.
    listed: Vec<usize>,
    /// The rows that lack it because that array holds nothing.
    hollow: Vec<usize>,
    /// The rows in which a value is not UTF-8.
    undecodable: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub bytes: &'a Buffer,
    pub layout: &'a Layout,
    pub is_utf8: bool,
}

impl Records<'_> {
    pub fn field(self, name: &str) -> JsonField {
        let mut field = FieldBuilder::new(self, self.layout.len());
        for row in 0..self.layout.len() {
            let reach = self.layout.values(self.bytes, row, name, |value| field.add(value));
            field.end_row(reach);
        }
        field.finish(None)
    }

    /// The strings of a top-level key; other values count as null. With `is_deep`, the strings at any depth, and a
    /// row without any lacks the field.
    pub fn strings(self, key: &Key, is_deep: bool) -> JsonField {
        let by_row = || key.uses.chunk_by(|one, other| one.row == other.row);
        let is_rare = key.uses.len() * RARE < self.layout.len();
        let mut field = FieldBuilder::new(self, if is_rare { key.uses.len() } else { self.layout.len() });
        for uses in by_row() {
            field.lack_until(if is_rare { 0 } else { uses[0].row as usize });
            let before = field.slots.len();
            for &one in uses {
                if is_deep {
                    self.layout.strings_of(self.bytes, one, |value| field.add(value));
                } else {
                    field.add(self.string_of(one));
                }
            }
            let members = field.slots.len() - before;
            field.end_row(Reach { members, is_list: is_deep && members > 1, is_hollow: false });
        }
        field.lack_until(if is_rare { 0 } else { self.layout.len() });
        field.finish(is_rare.then(|| by_row().map(|uses| uses[0].row as usize).collect()))
    }

    fn string_of(self, one: Use) -> Value {
        match self.layout.value_of(self.bytes, one) {
            Value::Other(json) if self.bytes[json.start] != b'"' => Value::Null,
            value => value,
        }
    }

    /// A top-level key's values for another format, and the bitmap of those that are no strings, but JSON.
    /// Of a repeated key the last value counts.
    pub fn column(self, key: &Key) -> (ArrowData, Vec<u8>) {
        let rows = self.layout.len();
        let (mut cells, mut bare) = (FileCells::new(self.bytes, rows), vec![0; rows.div_ceil(8)]);
        let mut uses = key.uses.iter().peekable();
        for row in 0..rows {
            let mut last = None;
            while let Some(&one) = uses.next_if(|one| one.row as usize == row) {
                last = Some(one);
            }
            let text = match last.map_or(Value::Null, |one| self.layout.value_of(self.bytes, one)) {
                Value::Null => None,
                Value::Text(text) => Some(text),
                Value::Other(json) if self.bytes[json.start] == b'"' => {
                    Some(Text::Unescaped(lossy_text(&self.bytes[json])))
                }
                Value::Other(json) => {
                    bare[row / 8] |= 1 << (row % 8);
                    Some(self.compact(json))
                }
            };
            cells.push(if self.is_utf8 { text } else { text.map(|text| text.into_utf8(self.bytes).0) });
        }
        (cells.finish(), bare)
    }

    fn compact(self, json: std::ops::Range<usize>) -> Text {
        if !matches!(self.bytes[json.start], b'[' | b'{') {
            return Text::At(json);
        }
        let mut text = Vec::with_capacity(json.len());
        push_compact(&self.bytes[json], &mut text);
        Text::Unescaped(text)
    }
}

struct FieldBuilder<'a> {
    records: Records<'a>,
    slots: FileCells<'a>,
    /// One more than the rows that have ended.
    starts: Vec<usize>,
    absent: BooleanBufferBuilder,
    others: HashMap<usize, String>,
    listed: Vec<usize>,
    hollow: Vec<usize>,
    undecodable: Vec<usize>,
}

impl<'a> FieldBuilder<'a> {
    fn new(records: Records<'a>, rows: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self {
            records,
            slots: FileCells::new(records.bytes, rows),
            starts,
            absent: BooleanBufferBuilder::new(rows),
            others: HashMap::new(),
            listed: Vec::new(),
            hollow: Vec::new(),
            undecodable: Vec::new(),
        }
    }

    fn row(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn add(&mut self, value: Value) {
        let (bytes, row) = (self.records.bytes, self.row());
        match value {
            Value::Null => self.slots.push(None),
            Value::Text(text) if self.records.is_utf8 => self.slots.push(Some(text)),
            Value::Text(text) => {
                let (text, is_sound) = text.into_utf8(bytes);
                self.undecodable.extend((!is_sound).then_some(row));
                self.slots.push(Some(text));
            }
            Value::Other(json) => {
                let text = String::from_utf8_lossy(&bytes[json.clone()]);
                self.undecodable.extend((*text.as_bytes() != bytes[json]).then_some(row));
                self.others.insert(self.slots.len(), text.into_owned());
                self.slots.push(None);
            }
        }
    }

    #[inline(always)]
    fn end_row(&mut self, reach: Reach) {
        let row = self.row();
        self.absent.append(reach.members == 0);
        if reach.members == 0 {
            self.slots.push(None);
            self.hollow.extend(reach.is_hollow.then_some(row));
        } else if reach.is_list {
            self.listed.push(row);
        }
        self.starts.push(self.slots.len());
    }

    fn lack_until(&mut self, row: usize) {
        while self.row() < row {
            self.end_row(Reach::default());
        }
    }

    fn finish(self, rare: Option<Vec<usize>>) -> JsonField {
        let has_several = self.slots.len() > self.row() || !self.listed.is_empty();
        JsonField {
            rare,
            starts: has_several.then_some(self.starts),
            strings: self.slots.finish(),
            others: self.others,
            absent: self.absent.as_slice().to_vec(),
            listed: self.listed,
            hollow: self.hollow,
            undecodable: self.undecodable,
        }
    }
}
