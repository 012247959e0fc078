//! The pass that hands an operation one row at a time.

use super::{Scratch, as_text, within};
use crate::ops::RowOp;
use crate::simd::{BLOCK, Block, Level, dispatch};
use crate::tile::window;
use crate::{End, Fault, Tile};

pub fn apply(
    level: Level,
    op: &dyn RowOp,
    input: &Tile,
    out: &mut Tile,
    limit: usize,
    scratch: &mut Scratch,
) -> Result<(), Fault> {
    // With line feeds for row ends the tile is one text, and checking that once costs far less than checking each row.
    let lines = scratch.lines.room(input.len());
    dispatch!(level, simd => for (index, block) in input.blocks().iter().enumerate() {
        let block = Block::load(simd, block);
        block.set(block.at_least(End::LEAST), b'\n').store(window(lines, index * BLOCK));
    });
    let (lines, rows) = (as_text(&lines[..input.len()])?, input.rows(level, &mut scratch.ends));
    let (result, mut done) = (&mut scratch.texts[0], 0);
    scratch.row.level = level;
    for (row, range) in rows.ranges().enumerate() {
        result.clear();
        if rows.end(row) == End::Text
            && let Some(end) = op.apply(&lines[range.clone()], result, &mut scratch.row)
        {
            if done < range.start {
                out.push(&input.text()[done..range.start]);
            }
            scratch.complaints.extend(scratch.row.complaint.take().map(|complaint| (row, complaint)));
            out.push_row(result.as_bytes(), end);
            within(out.len(), limit)?;
            done = range.end + 1;
        }
    }
    out.push(&input.text()[done..]);
    Ok(())
}
