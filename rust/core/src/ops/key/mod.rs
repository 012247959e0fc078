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
    let is_part_of_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',');
    let (mut at, mut is_after_number, mut is_after_gap) = (0, false, false);
    while let Some(c) = folded[at..].chars().next() {
        let usual = if signs::is_alphanumeric(c) { Verdict::Keep } else { Verdict::Drop };
        match signs::verdict(folded.as_bytes(), at).unwrap_or(usual(c.len_utf8())) {
            Verdict::Drop(len) => {
                is_after_gap = true;
                at += len;
            }
            Verdict::Keep(len) => {
                if is_after_number && is_after_gap && is_part_of_number(c) {
                    out.push(' ');
                }
                out.extend(folded[at..at + len].chars().map(as_written));
                is_after_number = is_part_of_number(c);
                is_after_gap = false;
                at += len;
            }
        }
    }
}

fn as_written(kept: char) -> char {
    signs::RESPELT.iter().find(|&&(sign, _)| char::from(sign) == kept).map_or(kept, |&(_, written)| written.into())
}
