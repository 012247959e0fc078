//! `join_initials`, `collapse_spaces`, the trims and `remove_spaces`.

use super::slices::Sides;
use super::{BuildError, Context, Cut, MapOp, Op, Spec, base_class};
use crate::chars::Class;

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    let trim = |start, end| match spec.text("chars") {
        Some(_) => Op::Cut(Cut::TrimChars(Sides { start, end }, spec.chars("chars").into())),
        None => Op::Spaces(SpaceOp::Trim(Sides { start, end })),
    };
    Ok(Some(match spec.kind.as_str() {
        "join_initials" => Op::Spaces(SpaceOp::JoinInitials),
        "collapse_spaces" => Op::Spaces(SpaceOp::Collapse),
        "trim" => trim(true, true),
        "trim_start" => trim(true, false),
        "trim_end" => trim(false, true),
        "remove_spaces" if spec.flag("separate_digits") => Op::Spaces(SpaceOp::SeparateDigits),
        "remove_spaces" => Op::map(RemoveSpaces),
        _ => return Ok(None),
    }))
}

/// The operations that change only whitespace. Their order does not matter, so any run of them is one pass.
#[derive(Clone, Copy)]
pub enum SpaceOp {
    JoinInitials,
    Collapse,
    Trim(Sides),
    SeparateDigits,
}

impl SpaceOp {
    pub(super) fn apply(self, text: &str, out: &mut String) {
        match self {
            Self::JoinInitials => replace_runs(text, Class::SPACE, out, |before, run, after| {
                if is_initial(before.chars().rev()) && is_initial(after.chars()) && !starts_with_mark(after) {
                    ""
                } else {
                    run
                }
            }),
            Self::Collapse => replace_runs(text, Class::SPACE, out, |_, _, _| " "),
            Self::Trim(sides) => out.push_str(&text[Cut::Trim(sides).range(text.as_bytes())]),
            Self::SeparateDigits => replace_runs(text, Class::BLANK, out, |before, _, after| {
                let between = base_class(before.chars().rev()).is(Class::DIGIT)
                    && after.starts_with(|c| Class::of(c).is(Class::DIGIT));
                if between { " " } else { "" }
            }),
        }
    }
}

/// Replaces each run of `class` by what `replacement` makes of the text before it, the run and the text after.
fn replace_runs<'a>(
    text: &'a str,
    class: Class,
    out: &mut String,
    replacement: impl Fn(&'a str, &'a str, &'a str) -> &'a str,
) {
    let mut done = 0;
    while let Some(start) = text[done..].find(|c| Class::of(c).is(class)).map(|at| done + at) {
        let end = text[start..].find(|c| !Class::of(c).is(class)).map_or(text.len(), |at| start + at);
        out.push_str(&text[done..start]);
        out.push_str(replacement(&text[..start], &text[start..end], &text[end..]));
        done = end;
    }
    out.push_str(&text[done..]);
}

fn starts_with_mark(text: &str) -> bool {
    text.starts_with(|c| Class::of(c).is(Class::MARK))
}

/// Whether the word that `chars` walks into begins with a cased letter and holds no other word character.
fn is_initial(chars: impl Iterator<Item = char>) -> bool {
    let mut word = chars.map(Class::of).take_while(|class| !class.is(Class::SPACE));
    word.find(|class| !class.is(Class::MARK)).is_some_and(|first| first.is(Class::CASED_LETTER))
        && !word.any(|class| class.is(Class::LETTER | Class::DIGIT | Class::UNDERSCORE))
}

struct RemoveSpaces;

impl MapOp for RemoveSpaces {
    fn map(&self, text: &str, out: &mut String) {
        out.extend(text.chars().filter(|&c| !Class::of(c).is(Class::BLANK)));
    }

    fn context(&self, _: char) -> Context {
        Context::None
    }

    fn composes(&self) -> bool {
        false
    }
}
