//! `require`, which changes nothing.

use foldhash::HashSet;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, Look};

use super::{BuildError, Op, RowOp, RowScratch, Spec, compose, patterns};
use crate::{Complaint, End};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "require" {
        return Ok(None);
    }
    let whole = |pattern| {
        let anchored = vec![Hir::look(Look::Start), patterns::parse(pattern)?, Hir::look(Look::End)];
        patterns::compile(&Hir::concat(anchored))
    };
    Ok(Some(Op::Row(Box::new(Require {
        pattern: spec.text("pattern").map(whole).transpose()?,
        values: spec.texts("values")?.iter().map(|value| compose(value).into()).collect(),
        requirement: spec.text("requirement").map(String::from),
    }))))
}

struct Require {
    pattern: Option<Regex>,
    values: HashSet<Box<str>>,
    /// In words, for the error. `None` if a value that fails becomes null.
    requirement: Option<String>,
}

impl RowOp for Require {
    fn apply(&self, text: &str, _: &mut String, scratch: &mut RowScratch) -> Option<End> {
        if self.values.contains(text) || self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(text)) {
            return None;
        }
        let Some(requirement) = &self.requirement else { return Some(End::Null) };
        scratch.complaint = Some(Complaint { value: text.into(), requirement: requirement.clone() });
        Some(End::Invalid)
    }
}
