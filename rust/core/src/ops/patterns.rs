//! `regex_replace`.

use regex::Regex;

use super::{BuildError, Op, RowOp, RowScratch, Spec, compose};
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
    Ok(Some(Op::Row(Box::new(RegexReplace { regex, literals, groups }))))
}

struct RegexReplace {
    regex: Regex,
    /// The replacement: these, with a group between each two.
    literals: Vec<String>,
    groups: Vec<usize>,
}

impl RowOp for RegexReplace {
    fn apply(&self, text: &str, out: &mut String, _: &mut RowScratch) -> End {
        let (text, mut done, mut locations) = (&*compose(text), 0, None);
        for found in self.regex.find_iter(text) {
            out.extend([&text[done..found.start()], &self.literals[0]]);
            done = found.end();
            if !self.groups.is_empty() {
                let locations = locations.get_or_insert_with(|| self.regex.capture_locations());
                self.regex.captures_read_at(locations, text, found.start());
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
