//! The operations on whole values and words: dictionaries, `sort_words` and `null_if`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{BuildError, Op, RowOp, RowScratch, Spec, Texts, compose};
use crate::dictionary::{Bounds, Dictionary, Match, Rules, Scope, Subject};
use crate::simd::BLOCK;
use crate::{End, MAX_VALUE_BYTES};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    let rules = |whole_words| {
        Rules::new(spec.flag("case_sensitive"), whole_words, spec.text("delimiters").map(compose).as_deref())
    };
    let scope = match spec.text("scope") {
        Some("start") => Scope::Start,
        Some("end") => Scope::End,
        Some("whole") => Scope::Whole,
        _ => Scope::Anywhere,
    };
    let repeats_allowed = |rules| Dictionary::new(rules, spec.texts("keys")?, |_, _| Ok::<(), BuildError>(()));
    Ok(Some(Op::Row(match spec.kind.as_str() {
        "replace_values" if scope == Scope::Anywhere => {
            return Ok(Some(Op::Replace(Box::new(Replace::new(spec, rules(spec.flag("whole_words")), scope)?))));
        }
        "replace_values" => Box::new(Replace::new(spec, rules(spec.flag("whole_words")), scope)?),
        "remove_values" => Box::new(Remove { dictionary: repeats_allowed(rules(spec.flag("whole_words")))?, scope }),
        "null_if" => Box::new(NullIf {
            longest: spec.texts("keys")?.iter().map(|key| compose(key).chars().count()).max().unwrap_or(0),
            dictionary: repeats_allowed(rules(true))?,
        }),
        "sort_words" => Box::new(SortWords { unique: spec.flag("unique") }),
        _ => return Ok(None),
    })))
}

pub struct Replace {
    dictionary: Dictionary,
    scope: Scope,
    /// One for each key, or one for all; then a block of padding.
    pub(crate) results: Texts,
    last_result: usize,
    /// The keys that stand for several valid values, such as `St` and `ST`. Their matches stay as they are.
    undecided: BTreeSet<usize>,
}

impl Replace {
    /// The first `entries` keys must not contradict each other. The others are valid values, which yield to them.
    fn new(spec: &Spec, rules: Rules, scope: Scope) -> Result<Self, BuildError> {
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
        let mut results = results.clone();
        let last_result = results.len().saturating_sub(1);
        results.push(&" ".repeat(BLOCK));
        Ok(Self { dictionary, scope, results, last_result, undecided })
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.dictionary.rules
    }

    /// Shows `replace` each match and the number of its result, for as long as it returns true.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        subject: &Subject,
        bounds: &Bounds,
        mut replace: impl FnMut(Range<usize>, usize) -> bool,
    ) {
        self.dictionary.find(
            subject,
            bounds,
            #[inline(always)]
            |Match { range, entry }| {
                let stays = !self.undecided.is_empty() && self.undecided.contains(&entry);
                (stays || replace(range.clone(), entry.min(self.last_result))).then_some(range.end)
            },
        );
    }
}

impl RowOp for Replace {
    fn apply(&self, text: &str, out: &mut String, scratch: &mut RowScratch) -> End {
        let mut done = 0;
        scratch.subject.prepare(self.rules(), text, scratch.level);
        self.find(&scratch.subject, &self.scope.bounds(text), |range, entry| {
            out.extend([&text[done..range.start], self.results.get(entry)]);
            done = range.end;
            out.len() <= MAX_VALUE_BYTES
        });
        out.push_str(&text[done..]);
        End::Text
    }
}

struct Remove {
    dictionary: Dictionary,
    scope: Scope,
}

impl RowOp for Remove {
    fn apply(&self, text: &str, out: &mut String, scratch: &mut RowScratch) -> End {
        let rules = &self.dictionary.rules;
        // `solid` is where the whitespace at the end of `out` begins.
        let (start, mut solid, mut done) = (out.len(), out.len(), 0);
        scratch.subject.prepare(rules, text, scratch.level);
        self.dictionary.find(&scratch.subject, &self.scope.bounds(text), |found| {
            let kept = &text[done..found.range.start];
            if let len @ 1.. = kept.trim_end().len() {
                solid = out.len() + len;
            }
            out.push_str(kept);
            done = found.range.end;
            let has_space_before = out.len() > solid;
            let rest = if has_space_before { &text[done..] } else { text[done..].trim_start() };
            let would_join = out[start..solid].ends_with(|c| rules.is_word(c))
                && rest.starts_with(|c| rules.is_word(c) && !c.is_whitespace());
            if rules.whole_words() && !would_join {
                out.truncate(solid);
                done = text.len() - rest.len();
            }
            Some(done)
        });
        out.push_str(&text[done..]);
        End::Text
    }
}

struct NullIf {
    dictionary: Dictionary,
    /// In characters.
    longest: usize,
}

impl RowOp for NullIf {
    fn apply(&self, text: &str, out: &mut String, scratch: &mut RowScratch) -> End {
        if text.len() <= self.longest || text.len() <= 4 * self.longest && text.chars().count() <= self.longest {
            scratch.subject.prepare(&self.dictionary.rules, text, scratch.level);
            if self.dictionary.holds(&scratch.subject) {
                return End::Null;
            }
        }
        out.push_str(text);
        End::Text
    }
}

struct SortWords {
    unique: bool,
}

impl RowOp for SortWords {
    fn apply(&self, text: &str, out: &mut String, _: &mut RowScratch) -> End {
        let mut words: Vec<_> = text.split_whitespace().collect();
        words.sort_unstable();
        if self.unique {
            words.dedup();
        }
        for (index, word) in words.into_iter().enumerate() {
            out.extend([if index > 0 { " " } else { "" }, word]);
        }
        End::Text
    }
}
