//! `regex_replace`.

use std::sync::{Arc, Weak};

use regex::{CaptureLocations, Regex};

use super::{BuildError, Op, RowOp, RowScratch, Spec};
use crate::{End, MAX_VALUE_BYTES};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "regex_replace" {
        return Ok(None);
    }
    let regex = Regex::new(spec.text("pattern").unwrap_or_default()).map_err(|error| {
        // Its message draws the pattern above the line that says what is wrong.
        BuildError::Pattern(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").into())
    })?;
    let group = |name: &str| {
        let by_name = || regex.capture_names().position(|known| known == Some(name));
        let found = name.parse().ok().or_else(by_name).filter(|&number| number < regex.captures_len());
        found.ok_or_else(|| BuildError::Group(name.into()))
    };
    let groups = spec.texts("groups")?.iter().map(group).collect::<Result<_, _>>()?;
    let literals = spec.texts("literals")?.iter().map(String::from).collect();
    Ok(Some(Op::Row(Box::new(RegexReplace { regex: regex.into(), literals, groups }))))
}

/// One thread's copies of patterns. On a shared one, all threads but the first take a lock for each search.
#[derive(Default)]
pub struct Copies(Vec<(Weak<Regex>, Regex, CaptureLocations)>);

impl Copies {
    fn of(&mut self, shared: &Arc<Regex>) -> (&Regex, &mut CaptureLocations) {
        let at =
            self.0.iter().position(|(original, ..)| original.as_ptr() == Arc::as_ptr(shared)).unwrap_or_else(|| {
                self.0.retain(|(original, ..)| original.strong_count() > 0);
                self.0.push((Arc::downgrade(shared), Regex::clone(shared), shared.capture_locations()));
                self.0.len() - 1
            });
        let (_, regex, locations) = &mut self.0[at];
        (regex, locations)
    }
}

struct RegexReplace {
    regex: Arc<Regex>,
    /// The replacement: these, with a group between each two.
    literals: Vec<String>,
    groups: Vec<usize>,
}

impl RowOp for RegexReplace {
    fn apply(&self, text: &str, out: &mut String, scratch: &mut RowScratch) -> End {
        let ((regex, locations), mut done) = (scratch.patterns.of(&self.regex), 0);
        for found in regex.find_iter(text) {
            out.extend([&text[done..found.start()], &self.literals[0]]);
            done = found.end();
            if !self.groups.is_empty() {
                regex.captures_read_at(locations, text, found.start());
                for (&group, literal) in self.groups.iter().zip(&self.literals[1..]) {
                    if out.len() <= MAX_VALUE_BYTES {
                        out.extend([locations.get(group).map_or("", |(start, end)| &text[start..end]), literal]);
                    }
                }
            }
            if out.len() > MAX_VALUE_BYTES {
                return End::Text;
            }
        }
        out.push_str(&text[done..]);
        End::Text
    }
}
