//! The passes that take one row at a time.

use super::masks::Text;
use super::{Scratch, as_text, within};
use crate::chars::{Class, decode_first};
use crate::ops::{Cut, RowOp, compose};
use crate::simd::{BLOCK, Level, bits, dispatch};
use crate::tile::window;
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
    // With line feeds for row ends the tile is one text, and checking that once costs far less than checking each row.
    let (lines, unsettled) = (scratch.lines.room(input.len()), &mut scratch.masks);
    unsettled.clear();
    dispatch!(level, simd => for at in (0..input.len()).step_by(BLOCK) {
        let text = Text::at(simd, input.padded(), at);
        text.block.set(text.ends, b'\n').store(window(lines, at));
        // The letters of the commonest scripts never combine, going by their first byte alone.
        let plain = text.block.within(0xC2, 0xCB) | text.block.within(0xCF, 0xD1) | text.block.within(0xE4, 0xE9);
        for at in bits(text.leads & !plain).map(|offset| at + offset) {
            if !decode_first(&input.padded()[at..]).is_some_and(|c| Class::of(c).is(Class::COMPOSED)) {
                unsettled.push(at as u64);
            }
        }
    });
    let (lines, rows) = (as_text(&lines[..input.len()])?, input.rows(level, &mut scratch.ends));
    let (result, mut unsettled) =
        (&mut scratch.texts[0], &unsettled[..if op.composes() { unsettled.len() } else { 0 }]);
    scratch.row.level = level;
    result.clear();
    // The results gather with line feeds too, which become row ends once they are in the tile.
    let mut ends = Vec::with_capacity(rows.ends.len());
    for (row, range) in rows.ranges().enumerate() {
        let end = match rows.end(row) {
            End::Text if unsettled.first().is_some_and(|&at| at < range.end as u64) => {
                unsettled = &unsettled[unsettled.partition_point(|&at| at < range.end as u64)..];
                op.apply(&compose(&lines[range]), result, &mut scratch.row)
            }
            End::Text => op.apply(&lines[range], result, &mut scratch.row),
            other => other,
        };
        ends.push((result.len(), end));
        result.push('\n');
        within(result.len(), limit)?;
    }
    out.push(result.as_bytes());
    ends.into_iter().for_each(|(at, end)| out.set_end(at, end));
    Ok(())
}
