//! The operations on whole values and words: dictionaries, `sort_words` and `null_if`.

use super::replace::{Replace, with_results};
use super::{BuildError, Op, RowOp, RowScratch, Sides, Spec, compose};
use crate::End;
use crate::dictionary::{Dictionary, Rules};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    let rules = |whole_words| {
        let delimiters = spec.text("delimiters").map(compose);
        Ok(Rules::new(spec.flag("case_sensitive"), whole_words, delimiters.as_deref(), spec.texts("keys")?))
    };
    let scope = match spec.text("scope") {
        Some("start") => Some(Sides::START),
        Some("end") => Some(Sides::END),
        Some("whole") => Some(Sides::BOTH),
        _ => None,
    };
    let repeats_allowed = |rules| Dictionary::new(rules, spec.texts("keys")?, |_, _| Ok::<(), BuildError>(()));
    Ok(Some(match spec.kind.as_str() {
        "replace_values" => {
            let (dictionary, results) = with_results(spec, rules(spec.flag("whole_words"))?)?;
            Op::Replace(Box::new(Replace { dictionary, scope, results: Some(results) }))
        }
        "remove_values" => {
            let dictionary = repeats_allowed(rules(spec.flag("whole_words"))?)?;
            Op::Replace(Box::new(Replace { dictionary, scope, results: None }))
        }
        "null_if" => Op::Row(Box::new(NullIf {
            longest: spec.texts("keys")?.iter().map(|key| compose(key).chars().count()).max().unwrap_or(0),
            dictionary: repeats_allowed(rules(true)?)?,
        })),
        "sort_words" => Op::SortWords { unique: spec.flag("unique") },
        _ => return Ok(None),
    }))
}

struct NullIf {
    dictionary: Dictionary,
    /// In characters.
    longest: usize,
}

impl RowOp for NullIf {
    fn apply(&self, text: &str, _: &mut String, scratch: &mut RowScratch) -> Option<End> {
        if text.len() > 4 * self.longest || text.chars().nth(self.longest).is_some() {
            return None;
        }
        scratch.subject.prepare(&self.dictionary.rules, text, scratch.level);
        self.dictionary.holds(&scratch.subject).then_some(End::Null)
    }
}

pub(super) fn sort_words(text: &str, unique: bool, out: &mut String) {
    let mut words: Vec<_> = text.split_whitespace().collect();
    words.sort_unstable();
    if unique {
        words.dedup();
    }
    out.push_str(&words.join(" "));
}
