//! The JSON layout and splicer against `serde_json`.
#![no_main]

use serde_json::Value as Json;
use textcleanse_files::json::{Change, Edit, Layout, Value};

fn parse(bytes: &[u8], by_line: bool) -> Option<Layout> {
    if by_line { Some(Layout::of_lines(bytes)) } else { Layout::of_document(bytes).ok() }
}

fn record(bytes: &[u8], layout: &Layout, row: usize) -> Option<Json> {
    serde_json::from_slice(&bytes[layout.record(row)]).ok()
}

libfuzzer_sys::fuzz_target!(|input: (u8, &str, &str)| {
    let (style, text, bytes) = (input.0, input.1, input.2.as_bytes());
    let (by_line, name, removes) = (style & 1 == 0, ["a", "a.b", "b.a.a"][usize::from(style >> 2) % 3], style & 2 == 0);
    let Some(layout) = parse(bytes, by_line) else { return };

    let change = |row| match () {
        _ if removes => Change::Remove,
        _ if layout.is_blocked(bytes, row, name) => Change::Keep,
        _ => Change::Text(text.as_bytes()),
    };
    let mut out = Vec::new();
    layout.splice(bytes, &[Edit { name, suffix: None, change }], &mut out);
    let after = parse(&out, by_line).expect("an edit leaves valid JSON");
    assert_eq!((after.len(), after.broken.len()), (layout.len(), layout.broken.len()));
    for row in 0..layout.len() {
        assert!(
            removes || layout.is_blocked(bytes, row, name) || matches!(after.value(&out, row, name), Value::Text(_))
        );
        // That reader refuses NaN and lone surrogates.
        if let (Some(mut old), "a", false) = (record(bytes, &layout, row), name, removes) {
            old["a"] = text.into();
            assert_eq!(record(&out, &after, row), Some(old));
        }
    }

    let rejected: Vec<_> = (0..layout.len()).filter(|row| style >> (4 + row % 4) & 1 == 1).collect();
    out.clear();
    layout.leave_out(bytes, &rejected, &mut out);
    let kept = parse(&out, by_line).expect("leaving records out leaves valid JSON");
    let expected = (0..layout.len()).filter(|row| !rejected.contains(row)).map(|row| &bytes[layout.record(row)]);
    assert!(kept.broken.is_empty() && (0..kept.len()).map(|row| &out[kept.record(row)]).eq(expected));
});
