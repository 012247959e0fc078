//! `plain_punctuation` and `remove_emoji`.

use foldhash::HashMap;
use icu_properties::props::{BinaryProperty, Emoji};

use super::{BuildError, Clue, Context, MapOp, MendOp, Op, Spec};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    Ok(Some(match spec.kind.as_str() {
        "plain_punctuation" => {
            let fancy = spec.text("fancy").unwrap_or_default().chars();
            Op::map(PlainPunctuation(fancy.zip(spec.texts("plain")?.iter().map(String::from)).collect()))
        }
        "remove_emoji" => Op::mend(RemoveEmoji),
        _ => return Ok(None),
    }))
}

struct PlainPunctuation(HashMap<char, String>);

impl MapOp for PlainPunctuation {
    fn map(&self, text: &str, out: &mut String) {
        for c in text.chars() {
            match self.0.get(&c) {
                Some(plain) => out.push_str(plain),
                None => out.push(c),
            }
        }
    }

    fn context(&self, _: char) -> Context {
        Context::None
    }

    fn composes(&self) -> bool {
        false
    }
}

const AS_TEXT: char = '\u{FE0E}';
const AS_EMOJI: char = '\u{FE0F}';
const KEYCAP: char = '\u{20E3}';
const JOINER: char = '\u{200D}';

struct RemoveEmoji;

/// What follows the emoji that `text` starts with. A skin tone and half a flag are emoji themselves.
fn after_emoji(text: &str) -> Option<&str> {
    let mut chars = text.chars();
    let is_emoji = match chars.next()? {
        '0'..='9' | '#' | '*' => chars.as_str().starts_with([AS_EMOJI, KEYCAP]),
        '©' | '®' | '™' => chars.as_str().starts_with(AS_EMOJI),
        c => c > '\u{2000}' && Emoji::for_char(c),
    };
    let is_attached = |c| matches!(c, AS_TEXT | AS_EMOJI | KEYCAP | '\u{E0020}'..='\u{E007F}');
    is_emoji.then(|| chars.as_str().trim_start_matches(is_attached))
}

impl MendOp for RemoveEmoji {
    fn clue(&self) -> Clue {
        Clue::Emoji
    }

    fn mend(&self, text: &str, out: &mut String) -> bool {
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            let Some(after) = after_emoji(rest) else {
                out.push(c);
                rest = &rest[c.len_utf8()..];
                continue;
            };
            rest = after;
            while let Some(after) = rest.strip_prefix(JOINER).and_then(after_emoji) {
                rest = after;
            }
        }
        true
    }
}
