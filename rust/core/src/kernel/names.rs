//! `title` with `names`: the whole tile is put in title case, and each row then takes that or stays.

use super::{CapitalsPass, Scratch, as_text, within};
use crate::ops::case::Capitals;
use crate::ops::names::{is_mixed_case, respell};
use crate::scan::masks::TextBlock;
use crate::simd::{BLOCK, Level, Simd, dispatch, first_bits};
use crate::{Fault, Row, Tile};

pub fn run(level: Level, input: &Tile, out: &mut Tile, limit: usize, scratch: &mut Scratch) -> Result<(), Fault> {
    let mut titled = std::mem::take(&mut scratch.lines);
    titled.truncate(0);
    CapitalsPass(Capitals::Words).run(level, input, &mut titled, limit, scratch)?;
    titled.seal();
    let rows = input.rows(level, &mut scratch.ends).padded();
    let titled_rows = titled.rows(level, &mut scratch.other_ends).padded();
    let respelt = &mut scratch.texts[0];
    dispatch!(level, simd => rows.zip(titled_rows).try_for_each(#[inline(always)] |((given, end), (titled, _))| {
        let has_both = has(simd, given, #[inline(always)] |text| text.block.within(b'a', b'z'))
            & has(simd, given, #[inline(always)] |text| text.block.within(b'A', b'Z'));
        if has_both || (!given.is_ascii(simd) && is_mixed_case(as_text(given.text())?)) {
            out.push_padded(simd, given.padded, given.len);
        } else if has(simd, titled, may_need_respelling) {
            respelt.clear();
            respell(as_text(titled.text())?, respelt);
            out.push(respelt.as_bytes());
        } else {
            out.push_padded(simd, titled.padded, titled.len);
        }
        out.push(&[end as u8]);
        within(out.len(), limit)
    }))?;
    scratch.lines = titled;
    Ok(())
}

#[inline(always)]
fn has<S: Simd>(simd: S, row: Row, find: impl Fn(&TextBlock<S>) -> u64) -> bool {
    let mut found = 0;
    for at in (0..row.len).step_by(BLOCK) {
        found |= find(&TextBlock::at(simd, row.padded, at)) & first_bits(row.len - at);
    }
    found != 0
}

#[inline(always)]
fn may_need_respelling<S: Simd>(text: &TextBlock<S>) -> u64 {
    let (first, second) = (text.block, text.bytes_after(1));
    first.is(b'M') & second.is(b'c')
        | first.is(b'I') & (second.is(b'i') | second.is(b'v'))
        | first.is(b'V') & second.is(b'i') & text.bytes_after(2).is(b'i')
}
