//! `fix_encoding`: undoes UTF-8 that was read in a code page.
//!
//! `JosÃ©` is what Windows-1252 makes of the bytes of `José`. But `CAFÉ™` is UTF-8 in that code page too, by chance,
//! so a text is only changed if the result is more like real text:
//!
//! 1. Find the sequences of characters whose bytes in a code page are one character of UTF-8 (`code_page`).
//! 2. For each run of them, work out the gain: how much less odd the text is with it decoded (`oddness`), and one more
//!    for each byte that fits.
//! 3. If every character outside ASCII is in a sequence, all are taken. Otherwise the text is garbled in part, and only
//!    runs that gain by themselves are.
//! 4. The result may be garbled again, and only then make sense, so what a second and third round gain is added.
//! 5. The code page with the most gain wins, if that is more than `DOUBT`.

mod code_page;
mod oddness;

use std::borrow::Cow;

use super::{BuildError, Clue, MendOp, Op, Spec};
use crate::chars::Class;
use code_page::{CodePages, Sequence};
use oddness::Oddness;

const ROUNDS: usize = 3;
/// Real text gains this much at most: `IRMÃ…`, `Chrášťany`.
const DOUBT: i64 = 2;
const DOUBT_IN_PART: i64 = 1;

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "fix_encoding" {
        return Ok(None);
    }
    let upper_halves = spec.texts("code_pages")?;
    let is_punctuation = |c: &char| Class::of(*c).is(Class::PUNCTUATION);
    Ok(Some(Op::mend(FixEncoding {
        pages: CodePages::new(upper_halves),
        oddness: Oddness::new(spec),
        for_controls: upper_halves.get(0).chars().take(32).map(|c| Some(c).filter(is_punctuation)).collect(),
    })))
}

struct FixEncoding {
    pages: CodePages,
    oddness: Oddness,
    /// The punctuation that Windows-1252 has in the place of each C1 control.
    for_controls: Vec<Option<char>>,
}

struct Reading {
    gain: i64,
    text: String,
    rounds: usize,
}

impl MendOp for FixEncoding {
    fn clue(&self) -> Clue {
        Clue::Garbling
    }

    fn mend(&self, given: &str, out: &mut String) -> bool {
        let mut text = Cow::Borrowed(given);
        let mut rounds = ROUNDS;
        while rounds > 0
            && let Some(reading) = self.best_reading(&text, rounds)
        {
            text = Cow::Owned(reading.text);
            rounds -= reading.rounds;
        }
        if text.as_bytes().windows(2).any(|pair| matches!(pair, [0xC2, ..0xA0])) {
            let for_control = |c: char| *self.for_controls.get((c as usize).wrapping_sub(0x80))?;
            out.extend(text.chars().map(|c| for_control(c).unwrap_or(c)));
            return true;
        }
        if let Cow::Owned(text) = &text {
            out.push_str(text);
        }
        rounds < ROUNDS
    }
}

impl FixEncoding {
    fn best_reading(&self, text: &str, rounds: usize) -> Option<Reading> {
        let mut best: Option<Reading> = None;
        for page in self.pages.distinct_for(text) {
            let to_beat = best.as_ref().map_or(DOUBT, |best| best.gain);
            best = self.read(text, page, rounds).filter(|reading| reading.gain > to_beat).or(best);
        }
        best
    }

    /// `None` if the text has no sign of having been read in this code page.
    fn read(&self, text: &str, page: usize, rounds: usize) -> Option<Reading> {
        let (sequences, is_whole) = self.pages.sequences(text, page);
        if !sequences.iter().any(|sequence| sequence.is_evidence) {
            return None;
        }
        let mut gain = if is_whole { 0 } else { -DOUBT_IN_PART };
        let mut result = String::with_capacity(text.len());
        let mut done = 0;
        for run in sequences.chunk_by(|one, next| one.end == next.start) {
            let (start, end) = (run[0].start, run[run.len() - 1].end);
            if let Some(run_gain) = self.gain(&text[..start], run, text, is_whole) {
                result.push_str(&text[done..start]);
                result.extend(run.iter().flat_map(Sequence::decoded));
                done = end;
                gain += if run.iter().any(|sequence| sequence.is_evidence) { run_gain } else { 0 };
            }
        }
        if done == 0 {
            return None;
        }
        result.push_str(&text[done..]);
        let may_go_on = rounds > 1 && self.pages.may_fit(&result, page);
        Some(match may_go_on.then(|| self.read(&result, page, rounds - 1)).flatten() {
            Some(deeper) if deeper.gain > DOUBT => {
                Reading { gain: gain + deeper.gain, text: deeper.text, rounds: deeper.rounds + 1 }
            }
            _ => Reading { gain, text: result, rounds: 1 },
        })
    }

    /// `None` if the run is to stay as it is.
    fn gain(&self, before: &str, run: &[Sequence], text: &str, is_whole: bool) -> Option<i64> {
        let (garbled, after) = text[before.len()..].split_at(run[run.len() - 1].end - before.len());
        let around = self.oddness.around(before, after);
        let fitting_bytes: i64 = run.iter().filter(|one| one.is_evidence).map(|one| one.wide_chars - 1).sum();
        let gain = self.oddness.of(&around, garbled.chars())
            - self.oddness.of(&around, run.iter().flat_map(Sequence::decoded))
            + fitting_bytes;
        // A lone capital before a space or a question mark is often just that.
        let is_several = run.iter().map(|one| one.wide_chars).sum::<i64>() > 1;
        let is_taken =
            if is_whole { is_several || gain >= 0 } else { gain > i64::from(is_several) && around.parts_words() };
        is_taken.then_some(gain)
    }
}
