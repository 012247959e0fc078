//! `replace_values` on many rows at once: no entry holds a row end, so they can be searched as one text.

use super::{Scratch, as_text, within};
use crate::dictionary::Bounds;
use crate::ops::values::Replace;
use crate::ops::{RowOp, compose};
use crate::simd::{Level, dispatch};
use crate::{End, Fault, Tile};

pub fn run(
    level: Level,
    op: &Replace,
    input: &Tile,
    out: &mut Tile,
    limit: usize,
    scratch: &mut Scratch,
) -> Result<(), Fault> {
    let mut at = 0;
    scratch.row.level = level;
    while at < input.len() {
        let (text, padded) = (&input.text()[at..], &input.padded()[at..]);
        let ready = scratch.row.subject.prepare_rows(op.rules(), text, level);
        dispatch!(level, simd => {
            let mut done = 0;
            op.find(&scratch.row.subject, &Bounds::NONE, #[inline(always)] |range, entry| {
                out.push_padded(simd, &padded[done..], range.start - done);
                let (result, len) = op.results.onwards(entry);
                out.push_padded(simd, result, len);
                done = range.end;
                out.len() <= limit
            });
            out.push(&text[done..ready]);
        });
        at += ready;
        // The row that stopped it needs composing, or changes its length when it is folded.
        if let Some(len) = text[ready..].iter().position(|&byte| byte >= End::LEAST) {
            let result = &mut scratch.texts[0];
            result.clear();
            let end = op.apply(&compose(as_text(&text[ready..ready + len])?), result, &mut scratch.row);
            out.push_row(result.as_bytes(), end);
            at += len + 1;
        }
        within(out.len(), limit)?;
    }
    Ok(())
}
