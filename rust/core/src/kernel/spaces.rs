//! One pass for any run of whitespace operations.

use super::masks::{Backward, Forward, Text};
use super::words::{self, WordMasks};
use crate::Tile;
use crate::ops::Cut;
use crate::ops::slices::Sides;
use crate::ops::whitespace::SpaceOp;
use crate::simd::{BLOCK, Level, Simd, dispatch};
use crate::tile::window;

#[derive(Default)]
pub struct SpacesPass {
    collapse: bool,
    trim: Sides,
    join_initials: bool,
    separate_digits: bool,
}

impl SpacesPass {
    pub fn add(&mut self, op: SpaceOp) {
        match op {
            SpaceOp::JoinInitials => self.join_initials = true,
            SpaceOp::Collapse => self.collapse = true,
            SpaceOp::Trim(Sides { start, end }) => {
                self.trim.start |= start;
                self.trim.end |= end;
            }
            SpaceOp::SeparateDigits => self.separate_digits = true,
        }
    }

    /// Whether it looks at more than whitespace.
    pub fn reads_words(&self) -> bool {
        self.join_initials || self.separate_digits
    }

    pub fn as_trim(&self) -> Option<Sides> {
        (!self.collapse && !self.reads_words()).then_some(self.trim)
    }

    pub(super) fn run(&self, level: Level, input: &Tile, out: &mut Tile, words: &mut Vec<WordMasks>) {
        let words = match self.reads_words() {
            // Whitespace between initials is never between digits, so it goes anyway.
            true if self.separate_digits => words::separate_digits(level, input, words),
            true => words::join_initials(level, input, words),
            false => &[],
        };
        let room = out.room(input.len());
        let written = match words {
            [] => dispatch!(level, simd => self.write::<_, false>(simd, input, words, room)),
            _ => dispatch!(level, simd => self.write::<_, true>(simd, input, words, room)),
        };
        out.advance(written - input.filling());
    }

    #[inline(always)]
    fn write<S: Simd, const WORDS: bool>(&self, simd: S, input: &Tile, words: &[WordMasks], out: &mut [u8]) -> usize {
        let padded = input.padded();
        let all_if = |wanted: bool| if wanted { u64::MAX } else { 0 };
        let (trim_start, trim_end, collapse) = (all_if(self.trim.start), all_if(self.trim.end), all_if(self.collapse));
        let (mut from_start, mut from_space, mut from_edit) =
            (Forward::AT_ROW_START, Forward::default(), Forward::default());
        // `open_end` is true if the block before may have ended in a blank.
        let (mut written, mut open_end) = (0, false);
        for index in 0..input.blocks().len() {
            let text = Text::at(simd, padded, index * BLOCK);
            let (mut dropped, mut blanked) = if WORDS { (words[index].dropped, words[index].blanked) } else { (0, 0) };
            // Trailing blanks are found within the block. Any in the blocks before it are taken back afterwards.
            let mut to_end = Backward::default();
            let (ends, was_open) = (text.ends & trim_end, open_end);
            if text.is_ascii() {
                // The same as below, where every character is one byte.
                let spaces = text.ascii_spaces();
                dropped |= spaces & (trim_start & from_start.after(text.ends, spaces) | to_end.before(ends, spaces));
                dropped |= spaces & from_space.next(spaces & collapse);
                blanked |= spaces & collapse;
                open_end = spaces >> 63 != 0;
            } else {
                let ([spaces, blanks], tails) = (text.spaces_and_blanks(), text.tails);
                dropped |= blanks
                    & (trim_start & from_start.after(text.ends, blanks | tails) | to_end.before(ends, blanks | tails));
                dropped |= spaces & from_space.after(spaces & collapse, tails);
                blanked |= spaces & collapse;
                // A character that runs on into the next block sends that block here too.
                dropped |= tails & from_edit.after(dropped | blanked, tails);
                open_end = (blanks | tails | text.leads) >> 63 != 0;
            }
            written += text.block.set(blanked, b' ').compress(!dropped, window(out, written));
            if was_open & to_end.runs_on() {
                let from_end = (!dropped >> text.ends.trailing_zeros()).count_ones() as usize;
                written = trim_written_row(out, written - from_end, written);
            }
        }
        written
    }
}

/// Removes the blanks before the row end at `end`, and returns the new number of bytes written.
#[cold]
#[inline(never)]
fn trim_written_row(out: &mut [u8], end: usize, written: usize) -> usize {
    let kept = Cut::Trim(Sides { start: false, end: true }).range(&out[..end]).end;
    out.copy_within(end..written, kept);
    written - (end - kept)
}
