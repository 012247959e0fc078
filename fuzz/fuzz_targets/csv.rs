//! The CSV layout against the `csv` crate, and the splicer against its own input.
#![no_main]

use textcleanse_files::Text;
use textcleanse_files::csv::{Layout, Output};

const WIDTH: usize = 3;

fn cells(bytes: &[u8], layout: &Layout) -> Vec<Vec<Vec<u8>>> {
    let cell = |text| match text {
        Text::At(range) => bytes[range].to_vec(),
        Text::Unescaped(text) => text,
    };
    (0..layout.len()).map(|row| (0..).map_while(|column| layout.text(bytes, row, column)).map(cell).collect()).collect()
}

/// The bytes with these values in the second column, less the broken lines.
fn spliced<'a>(bytes: &[u8], layout: &Layout, value: impl Fn(usize) -> &'a [u8] + Copy) -> Vec<u8> {
    let outputs = [0, 1, 2].map(|column| Output { source: Some(column), values: (column == 1).then_some(value) });
    let (gaps, mut out): (Vec<_>, _) = (layout.broken.iter().map(|broken| broken.bytes.clone()).collect(), Vec::new());
    layout.splice(bytes, WIDTH, &outputs, &gaps, &mut out);
    out
}

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8], &[u8])| {
    let (cut, value, bytes) = input;
    let layout = Layout::parse(bytes, b',', WIDTH, true);
    let rows = cells(bytes, &layout);
    assert_eq!(layout.consumed, bytes.len());

    // Reading in two parts finds the same rows.
    let first = Layout::parse(&bytes[..usize::from(cut).min(bytes.len())], b',', WIDTH, false);
    let rest = &bytes[first.consumed..];
    assert_eq!([cells(bytes, &first), cells(rest, &Layout::parse(rest, b',', WIDTH, true))].concat(), rows);

    if layout.broken.is_empty() {
        // The blank line keeps that reader from dropping a byte order mark, which here is a cell's text.
        let text = [b"\n", bytes].concat();
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_slice());
        let theirs: Vec<Vec<_>> =
            reader.byte_records().map(|row| row.unwrap().iter().map(<[u8]>::to_vec).collect()).collect();
        // To that reader a line of spaces is a row.
        let is_filled = |row: &&Vec<Vec<u8>>| row.len() > 1 || !row[0].trim_ascii().is_empty();
        assert!(rows.iter().filter(is_filled).eq(theirs.iter().filter(is_filled)));
        assert_eq!(spliced(bytes, &layout, |row| rows[row].get(1).map_or(&[][..], Vec::as_slice)), bytes);
    }

    let changed = spliced(bytes, &layout, |_| value);
    let mut expected = rows;
    for row in expected.iter_mut().filter(|row| row.len() > 1 || !value.is_empty()) {
        row.resize(row.len().max(2), Vec::new());
        row[1] = value.to_vec();
    }
    assert_eq!(cells(&changed, &Layout::parse(&changed, b',', WIDTH, true)), expected);
});
