//! The JSON layout and splicer against `serde_json`, with names that cross arrays and keys that repeat.
#![no_main]

use serde_json::Value as Json;
use textcleanse_files::json::{Change, Edit, Layout, Target, Value};

fn parse(bytes: &[u8], by_line: bool) -> Option<Layout> {
    if by_line { Some(Layout::of_lines(bytes)) } else { Layout::of_document(bytes).ok() }
}

/// That reader refuses NaN, lone surrogates and bytes that are not UTF-8.
fn record(bytes: &[u8], layout: &Layout, row: usize) -> Option<Json> {
    serde_json::from_slice(&bytes[layout.record(row)]).ok()
}

/// The text of each value that `name` has, or `None` for one that is not a string.
fn texts(bytes: &[u8], layout: &Layout, row: usize, name: &str) -> Vec<Option<Vec<u8>>> {
    let mut found = Vec::new();
    layout.values(bytes, row, name, |value| {
        found.push(if let Value::Text(text) = value { Some(text.of(bytes).to_vec()) } else { None });
    });
    found
}

/// Sets `b` in each object under `value` that has it.
fn set_b(value: &mut Json, text: &str) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| set_b(item, text)),
        Json::Object(members) => members.get_mut("b").into_iter().for_each(|b| *b = text.into()),
        _ => {}
    }
}

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str, &[u8])| {
    let (style, dropped, text, bytes) = input;
    let by_line = style & 1 == 0;
    let name = ["a", "a.b", "b.a.a"][usize::from(style >> 1) % 3];
    let targets = [Target::Found, Target::Made, Target::Beside("_new"), Target::Sibling("c")];
    let target = targets[usize::from(style >> 4) % 4];
    let removes = style & 128 != 0 && matches!(target, Target::Found);
    let Some(layout) = parse(bytes, by_line) else { return };

    let is_skipped = |row| matches!(target, Target::Made) && layout.is_blocked(bytes, row, name);
    let change = |row, _| match () {
        _ if removes => Change::Remove,
        _ if is_skipped(row) => Change::Keep,
        _ => Change::Text(text.as_bytes()),
    };
    let mut out = Vec::new();
    layout.splice(bytes, &[Edit { name, target, change }], &mut out);
    let after = parse(&out, by_line).expect("an edit leaves valid JSON");
    assert_eq!((after.len(), after.broken.len()), (layout.len(), layout.broken.len()));
    for row in (0..layout.len()).filter(|&row| !is_skipped(row)) {
        let (old, new) = (texts(bytes, &layout, row, name), texts(&out, &after, row, name));
        match target {
            Target::Found if removes => assert!(name != "a" || new.is_empty()),
            Target::Found => assert_eq!(new, vec![Some(text.as_bytes().to_vec()); old.len()]),
            Target::Made => {
                assert!(new.len() >= old.len() && new.iter().all(|new| new.as_deref() == Some(text.as_bytes())))
            }
            Target::Beside(_) | Target::Sibling(_) => assert_eq!(new, old),
        }
        if let (Some(mut expected), Target::Found, "a.b", false) = (record(bytes, &layout, row), target, name, removes)
        {
            match expected.get_mut("a.b") {
                Some(value) => *value = text.into(),
                None => expected.get_mut("a").into_iter().for_each(|parent| set_b(parent, text)),
            }
            assert_eq!(record(&out, &after, row), Some(expected));
        }
    }

    let rejected: Vec<_> = (0..layout.len()).filter(|row| dropped >> (row % 8) & 1 == 1).collect();
    out.clear();
    layout.leave_out(bytes, &rejected, &mut out);
    let kept = parse(&out, by_line).expect("leaving records out leaves valid JSON");
    let expected = (0..layout.len()).filter(|row| !rejected.contains(row)).map(|row| &bytes[layout.record(row)]);
    assert!(kept.broken.is_empty() && (0..kept.len()).map(|row| &out[kept.record(row)]).eq(expected));
});
