//! The CSV layout in every dialect: against itself in two parts, against the `csv` crate, and through the splicer.
#![no_main]

use textcleanse_files::csv::{Dialect, Layout, Output, Quoting, Width};
use textcleanse_files::double_byte::{shield, unshield};

const WIDTH: Width = Width { cells: 3, is_exact: false };

type Rows = Vec<Vec<Vec<u8>>>;

fn cells(bytes: &[u8], layout: &Layout) -> Rows {
    let row = |row| (0..).map_while(|column| Some(layout.text(bytes, row, column)?.of(bytes).to_vec())).collect();
    (0..layout.len()).map(row).collect()
}

fn rows(bytes: &[u8], dialect: Dialect) -> Rows {
    cells(bytes, &Layout::parse(bytes, dialect, WIDTH, true))
}

/// The bytes with these values in the second column, less the broken lines.
fn spliced<'a>(bytes: &[u8], layout: &Layout, value: impl Fn(usize) -> Option<&'a [u8]> + Copy) -> Vec<u8> {
    let outputs = [0, 1, 2].map(|column| Output { source: Some(column), values: (column == 1).then_some(value) });
    let gaps: Vec<_> = layout.broken.iter().map(|broken| broken.bytes.clone()).collect();
    let mut out = Vec::new();
    layout.splice(bytes, &outputs, &gaps, &mut out);
    out
}

/// How the `csv` crate reads a file in which every quote is where RFC 4180 allows one.
fn reference_rows(bytes: &[u8], dialect: Dialect) -> Rows {
    // The blank line keeps that reader from dropping a byte order mark, which here is a cell's text.
    let text = [b"\n", bytes].concat();
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(dialect.separator).quoting(dialect.quoting != Quoting::None);
    let mut reader = builder.from_reader(text.as_slice());
    reader.byte_records().map(|row| row.unwrap().iter().map(<[u8]>::to_vec).collect()).collect()
}

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &[u8], &[u8])| {
    let (style, cut, value, bytes) = input;
    let quoting = [Quoting::Csv, Quoting::Backslash, Quoting::None][usize::from(style) % 3];
    let dialect = Dialect { separator: b",\t| "[usize::from(style >> 2) % 4], quoting };
    let layout = Layout::parse(bytes, dialect, WIDTH, true);
    let found = cells(bytes, &layout);
    assert_eq!(layout.consumed, bytes.len());
    layout.first_quoted(bytes);

    // Reading in two parts finds the same rows.
    let first = Layout::parse(&bytes[..usize::from(cut).min(bytes.len())], dialect, WIDTH, false);
    assert_eq!([cells(bytes, &first), rows(&bytes[first.consumed..], dialect)].concat(), found);

    let has_stray_quotes = quoting != Quoting::None && layout.count_quotes(bytes).stray > 0;
    if layout.broken.is_empty() {
        assert_eq!(spliced(bytes, &layout, |row| found[row].get(1).map(Vec::as_slice)), bytes);
        let has_padding = bytes.windows(2).any(|pair| pair == b" \"" || pair == b"\" ");
        if quoting == Quoting::None || (quoting == Quoting::Csv && !has_stray_quotes && !has_padding) {
            // To that reader a line of spaces is a row.
            let is_filled = |row: &&Vec<Vec<u8>>| row.concat().trim_ascii() != b"";
            assert!(found.iter().filter(is_filled).eq(reference_rows(bytes, dialect).iter().filter(is_filled)));
        }
    }

    // A new value reads back. A stray quote in another cell could find its partner in it, so those are left out.
    let ends_in_escape =
        quoting == Quoting::Backslash && found.iter().any(|row| row.len() == 1 && row[0].ends_with(b"\\"));
    if dialect.can_hold(value, false) && !value.is_empty() && !has_stray_quotes && !ends_in_escape {
        let mut expected = found;
        for row in &mut expected {
            row.resize(row.len().max(2), Vec::new());
            row[1] = value.to_vec();
        }
        let changed = spliced(bytes, &layout, |_| Some(value));
        let after = Layout::parse(&changed, dialect, Width::ANY, true);
        let is_filled = |row: &&Vec<Vec<u8>>| row.len() > 1;
        assert!(cells(&changed, &after).iter().filter(is_filled).eq(&expected));
    }

    let (mut shielded, mut back) = (Vec::new(), Vec::new());
    shield(bytes, style & 64 == 0, true, &mut shielded);
    unshield(&shielded, &mut back);
    assert_eq!(back, bytes);
});
