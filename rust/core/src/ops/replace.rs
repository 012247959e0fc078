//! What `replace_values` and `remove_values` do with the matches of their dictionary.

use std::collections::BTreeSet;
use std::ops::Range;

use super::slices::{Sides, trim};
use super::{BuildError, Spec, Texts};
use crate::chars::{decode_first, decode_last};
use crate::dictionary::{Dictionary, Match, Rules, Subject};
use crate::simd::{Simd, out_of_line};
use crate::{End, MAX_VALUE_BYTES, Row, Tile};

pub struct Replace {
    pub(super) dictionary: Dictionary,
    /// The ends of its row that a match must reach, whitespace aside. Such a row has one match at most.
    pub(super) scope: Option<Sides>,
    /// With none, matches are removed.
    pub(super) results: Option<Results>,
}

pub(super) struct Results {
    /// One for each key, or one for all.
    texts: Texts,
    /// The keys that stand for several valid values, such as `St` and `ST`. Their matches stay as they are.
    undecided: BTreeSet<usize>,
}

/// The first `entries` keys must not contradict each other. The others are valid values, which yield to them.
pub(super) fn with_results(spec: &Spec, rules: Rules) -> Result<(Dictionary, Results), BuildError> {
    let (results, entries, mut undecided) = (spec.texts("results")?, spec.count_of("entries")?, BTreeSet::new());
    let dictionary = Dictionary::new(rules, spec.texts("keys")?, |first, later| {
        if results.len() > 1 && results.get(first) != results.get(later) {
            if later < entries {
                return Err(BuildError::Conflict(first, later));
            }
            undecided.extend((first >= entries).then_some(first));
        }
        Ok(())
    })?;
    Ok((dictionary, Results { texts: results.padded(), undecided }))
}

impl Replace {
    pub(crate) fn rules(&self) -> &Rules {
        &self.dictionary.rules
    }

    /// Appends the result of one row or several, which `subject` has prepared. It stops soon after `limit` bytes.
    #[inline(always)]
    pub(crate) fn edit<S: Simd>(&self, simd: S, subject: &Subject, given: Row, out: &mut Tile, limit: usize) {
        // `solid` is where the whitespace at the end of `out` begins.
        let (mut done, mut solid, mut row) = (0, out.len(), RowEdges::default());
        self.dictionary.find(
            subject,
            #[inline(always)]
            |Match { range, entry }| {
                // The full stop that `scope: end` looks past, if there is one.
                let mut stop = 0;
                if let Some(scope) = self.scope {
                    row.move_to(given.text(), range.start);
                    stop =
                        usize::from(!scope.start && range.end + 1 == row.solid.end && given.text()[range.end] == b'.');
                    if scope.start && range.start > row.solid.start {
                        return Some(row.end);
                    } else if scope.end && range.end + stop < row.solid.end {
                        return Some(range.start + 1);
                    }
                }
                let (kept, kept_len) = (&given.padded[done..], range.start - done);
                match &self.results {
                    Some(results) if !results.undecided.is_empty() && results.undecided.contains(&entry) => {}
                    Some(results) => {
                        out.push_padded(simd, kept, kept_len);
                        let (result, len) = results.texts.onwards(entry.min(results.texts.len() - 1));
                        out.push_padded(simd, result, len);
                        done = range.end + if stop > 0 && result[..len].ends_with(b".") { stop } else { 0 };
                    }
                    None => {
                        if let len @ 1.. = trim(&kept[..kept_len], Sides::END, char::is_whitespace).end {
                            solid = out.len() + len;
                        }
                        out.push_padded(simd, kept, kept_len);
                        done = range.end + stop + self.close_gap(out, solid, &given.text()[range.end + stop..]);
                    }
                }
                (out.len() <= limit).then(|| if self.scope.is_some() { row.end } else { done.max(range.end) })
            },
        );
        out.push(&given.text()[done..]);
    }

    /// Removes the whitespace on one side of a removed word, unless that would join its neighbours.
    /// Returns how many bytes of `rest` go.
    #[inline(always)]
    fn close_gap(&self, out: &mut Tile, solid: usize, rest: &[u8]) -> usize {
        let rules = self.rules();
        if !rules.whole_words() {
            return 0;
        }
        let skipped = if out.len() > solid { 0 } else { trim(rest, Sides::START, char::is_whitespace).start };
        let would_join = decode_last(&out.text()[..solid]).is_some_and(|c| rules.is_word(c))
            && decode_first(&rest[skipped..]).is_some_and(|c| rules.is_word(c) && !c.is_whitespace());
        if would_join {
            return 0;
        }
        out.truncate(solid);
        skipped
    }

    pub(super) fn apply(&self, text: &str, out: &mut String) {
        let (mut subject, mut given, mut result) = (Subject::default(), Tile::default(), Tile::default());
        subject.prepare_any(self.rules(), text);
        given.push(text.as_bytes());
        out_of_line(|simd| self.edit(simd, &subject, given.row(0..text.len()), &mut result, MAX_VALUE_BYTES));
        out.push_str(&String::from_utf8_lossy(result.text()));
    }
}

/// Where the row of the latest match ends, and where its text lies between whitespace.
#[derive(Default)]
struct RowEdges {
    end: usize,
    solid: Range<usize>,
}

impl RowEdges {
    fn move_to(&mut self, rows: &[u8], at: usize) {
        if at >= self.end {
            let is_end = |byte: &u8| *byte >= End::LEAST;
            let start = rows[..at].iter().rposition(is_end).map_or(0, |end| end + 1);
            self.end = rows[at..].iter().position(is_end).map_or(rows.len(), |len| at + len);
            let [from, to] =
                [Sides::START, Sides::END].map(|side| trim(&rows[start..self.end], side, char::is_whitespace));
            self.solid = start + from.start..start + to.end;
        }
    }
}
