//! `decode_entities` and `strip_html`.

mod entities;
mod tags;

use super::{BuildError, Clue, MendOp, Op, Spec};
use crate::chars::Class;
use entities::Entities;
use tags::Markup;

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    Ok(Some(match spec.kind.as_str() {
        "decode_entities" => Op::mend(Entities::new(spec)?),
        "strip_html" => Op::mend(StripHtml { entities: Entities::new(spec)?, markup: Markup::new(spec)? }),
        _ => return Ok(None),
    }))
}

impl MendOp for Entities {
    fn clue(&self) -> Clue {
        Clue::Reference
    }

    fn mend(&self, text: &str, out: &mut String) -> bool {
        self.decode(text, out);
        true
    }
}

struct StripHtml {
    entities: Entities,
    markup: Markup,
}

impl MendOp for StripHtml {
    fn clue(&self) -> Clue {
        Clue::Markup
    }

    fn mend(&self, text: &str, out: &mut String) -> bool {
        let is_word = |c: char| !Class::of(c).is(Class::SPACE);
        let start = out.len();
        let mut is_parted = false;
        self.markup.split(text, |piece, before_block| {
            if !piece.is_empty() {
                if is_parted && out[start..].ends_with(is_word) && piece.starts_with(is_word) {
                    out.push(' ');
                }
                self.entities.decode(piece, out);
                is_parted = false;
            }
            is_parted |= before_block;
        });
        true
    }
}
