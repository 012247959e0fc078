//! `pad_start` on a tile.

use super::{Scratch, within};
use crate::ops::slices::Pad;
use crate::scan::clusters::seek;
use crate::simd::{BLOCK, Level, dispatch};
use crate::{Fault, Tile};

pub struct PadPass {
    op: Pad,
    /// The fill, `FILLS` times and for a block more.
    fills: Vec<u8>,
}

const FILLS: usize = 256;

impl PadPass {
    pub fn new(op: Pad) -> Self {
        Self { fills: op.fill.repeat(FILLS + BLOCK).into_bytes(), op }
    }

    pub(super) fn run(
        &self,
        level: Level,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        let (rows, count, width) = (input.rows(level, &mut scratch.ends), self.op.count, self.op.fill.len());
        dispatch!(level, simd => {
            for (row, _) in rows.padded() {
                let mut missing = match seek(simd, row.padded, row.len, count) {
                    Some((_, found)) => (count - found) * usize::from(row.len > 0),
                    None => self.op.missing(row.text()),
                };
                within(out.len().saturating_add(missing.saturating_mul(width)), limit)?;
                while missing > FILLS {
                    out.push(&self.fills[..FILLS * width]);
                    missing -= FILLS;
                }
                out.push_padded(simd, &self.fills, missing * width);
                out.push_padded(simd, row.padded, row.len + 1);
            }
            Ok(())
        })
    }
}
