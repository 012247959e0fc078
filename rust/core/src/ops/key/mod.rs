//! `join_key`, in two steps. `fold` forgives spelling one character at a time, and leaves letters, digits and a few
//! ASCII signs. Then all but the letters and digits goes, except the signs in which `signs` finds a meaning.

mod fold;
pub(crate) mod signs;

pub(crate) use fold::steps as folding_steps;
use signs::Verdict;

use super::{BuildError, Op, Spec};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    Ok((spec.kind == "join_key").then_some(Op::JoinKey))
}

pub(super) fn apply(text: &str, out: &mut String) {
    let folded = folding_steps().iter().fold(text.to_owned(), |text, step| {
        let mut next = String::new();
        step.apply(&text, &mut next);
        next
    });
    keep(&folded, out, |_, _| {});
}

/// The first step, as operations for a plan.
pub fn folding() -> impl Iterator<Item = Op> {
    folding_steps().into_iter().map(Op::Map)
}

/// The second step. `at_gap` is shown what is dropped before each kept stretch, and may mark the place.
#[inline]
pub fn keep(folded: &str, out: &mut String, mut at_gap: impl FnMut(&str, &mut String)) {
    let is_part_of_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',');
    let (mut at, mut gap_start, mut is_after_number) = (0, 0, false);
    while let Some(c) = folded[at..].chars().next() {
        let usual = if signs::is_alphanumeric(c) { Verdict::Keep } else { Verdict::Drop };
        match signs::verdict(folded.as_bytes(), at).unwrap_or(usual(c.len_utf8())) {
            Verdict::Drop(len) => at += len,
            Verdict::Keep(len) => {
                if gap_start < at {
                    at_gap(&folded[gap_start..at], out);
                    out.extend((is_after_number && is_part_of_number(c)).then_some(' '));
                }
                out.extend(folded[at..at + len].chars().map(as_written));
                is_after_number = is_part_of_number(c);
                at += len;
                gap_start = at;
            }
        }
    }
}

fn as_written(kept: char) -> char {
    signs::RESPELT.iter().find(|&&(sign, _)| char::from(sign) == kept).map_or(kept, |&(_, written)| written.into())
}
