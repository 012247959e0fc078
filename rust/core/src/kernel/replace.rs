//! Dictionaries on many rows at once: no entry holds a row end, so they can be searched as one text.

use super::{Scratch, as_text, within};
use crate::ops::replace::Replace;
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
    let (subject, mut at) = (&mut scratch.row.subject, 0);
    while at < input.len() {
        let rest = input.row(at..input.len());
        let mut len = subject.prepare_rows(op.rules(), rest, level);
        if len == 0 {
            // Folding changes the length of this row.
            len = 1 + rest.text().iter().position(|&byte| byte >= End::LEAST).ok_or(Fault::NotUtf8)?;
            subject.prepare_any(op.rules(), as_text(&rest.text()[..len - 1])?);
        }
        dispatch!(level, simd => op.edit(simd, subject, input.row(at..at + len), out, limit));
        within(out.len(), limit)?;
        at += len;
    }
    Ok(())
}
