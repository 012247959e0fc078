//! The passes that take one row at a time.

use super::{Scratch, as_text, within};
use crate::ops::{Cut, RowOp};
use crate::simd::{Level, dispatch};
use crate::{End, Fault, Tile};

pub fn cut(level: Level, cut: &Cut, input: &Tile, out: &mut Tile, scratch: &mut Scratch) {
    let rows = input.rows(level, &mut scratch.ends);
    let kept = rows.ranges().enumerate().map(|(row, range)| {
        let from_row = &input.padded()[range.start..];
        let kept = cut.range(&from_row[..range.len()]);
        (&from_row[kept.start..], kept.len(), rows.end(row))
    });
    dispatch!(level, simd => out.fill(simd, input.len(), input.len() / rows.ends.len().max(1), kept));
}

pub fn apply(
    level: Level,
    op: &dyn RowOp,
    input: &Tile,
    out: &mut Tile,
    limit: usize,
    scratch: &mut Scratch,
) -> Result<(), Fault> {
    let rows = input.rows(level, &mut scratch.ends);
    let result = &mut scratch.texts[0];
    scratch.row.level = level;
    for (row, mut end) in rows.iter_with_ascii() {
        result.clear();
        if end == End::Text {
            // SAFETY: ASCII is UTF-8.
            let text = if row.is_ascii { unsafe { std::str::from_utf8_unchecked(row.text()) } } else { as_text(row.text())? };
            end = op.apply(text, result, &mut scratch.row);
        }
        within(out.len() + result.len(), limit)?;
        out.push_row(result.as_bytes(), end);
    }
    Ok(())
}
