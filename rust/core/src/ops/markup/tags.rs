//! Tells HTML's tags from what only looks like one, such as `a<b and c>d` or `List<Object>`.

use foldhash::{HashMap, HashSet};

use crate::ops::{BuildError, Spec};

/// With a limit, tags that start inside one another's values take linear time.
const MOST_ATTRIBUTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Block,
    Inline,
    /// Its content goes too. Each has a number from 1.
    Hidden(usize),
}

struct Tag<'a> {
    name: &'a [u8],
    element: Element,
    closes: bool,
    end: usize,
}

pub struct Markup {
    elements: HashMap<u128, Element>,
    switches: HashSet<u128>,
}

/// A name in lower case, as one number. No known name is too long for that.
fn key(name: &[u8]) -> u128 {
    let packed = name.iter().fold(0, |key, byte| key << 8 | u128::from(byte.to_ascii_lowercase()));
    if name.len() <= 16 { packed } else { 0 }
}

fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}

/// Where the bytes that pass `test` end.
fn skip(text: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| test(byte)).count()
}

impl Markup {
    pub fn new(spec: &Spec) -> Result<Self, BuildError> {
        let keys = |list| Ok(spec.texts(list)?.iter().map(|name| key(name.as_bytes())));
        let mut elements = HashMap::default();
        elements.extend(keys("blocks")?.map(|key| (key, Element::Block)));
        elements.extend(keys("inline")?.map(|key| (key, Element::Inline)));
        elements.extend(keys("hidden")?.zip((1..u64::BITS as usize).map(Element::Hidden)));
        Ok(Self { elements, switches: keys("switches")?.collect() })
    }

    /// Shows `visit` each stretch between markup, and whether a block tag follows it.
    pub fn split(&self, text: &str, mut visit: impl FnMut(&str, bool)) {
        let bytes = text.as_bytes();
        // A bit for comments and for each hidden element. Looking again for an ending that is not there would take
        // quadratic time.
        let mut endless = 0_u64;
        let mut ending = |number: usize, find: &dyn Fn() -> Option<usize>| {
            let found = if endless >> number & 1 == 0 { find() } else { None };
            endless |= u64::from(found.is_none()) << number;
            found
        };
        let (mut done, mut searched) = (0, 0);
        while let Some(at) = memchr::memchr(b'<', &bytes[searched..]).map(|at| searched + at) {
            let mut is_block = false;
            let end = if bytes[at..].starts_with(b"<!--") {
                ending(0, &|| Some(at + 4 + text[at + 4..].find("-->")? + 3))
            } else if let Some(tag) = self.tag(bytes, at) {
                is_block = tag.element == Element::Block;
                match tag.element {
                    Element::Hidden(number) if !tag.closes => ending(number, &|| closing_tag(bytes, &tag)),
                    _ => None,
                }
                .or(Some(tag.end))
            } else {
                doctype(bytes, at)
            };
            searched = end.unwrap_or(at + 1);
            if end.is_some() {
                visit(&text[done..at], is_block);
                done = searched;
            }
        }
        visit(&text[done..], false);
    }

    fn tag<'a>(&self, text: &'a [u8], start: usize) -> Option<Tag<'a>> {
        let closes = text.get(start + 1) == Some(&b'/');
        let name_start = start + 1 + usize::from(closes);
        let name_end = skip(text, name_start, |byte| byte.is_ascii_alphanumeric() || byte == b':');
        let name = &text[name_start..name_end];
        let element = *self.elements.get(&key(name))?;

        let mut at = name_end;
        let (mut has_quotes, mut has_bare_word) = (false, false);
        for _ in 0..MOST_ATTRIBUTES {
            let Some(attribute) = attribute(text, at) else { break };
            at = attribute.end;
            has_quotes |= attribute.is_quoted;
            has_bare_word |=
                attribute.bare.is_some_and(|word| !word.contains(&b'-') && !self.switches.contains(&key(word)));
        }
        let is_prose = has_bare_word && !has_quotes;
        let is_type = at == name_end
            && !closes
            && is_capitalised(name)
            && text[..start].last().is_some_and(u8::is_ascii_alphanumeric);

        at = skip(text, at, is_gap);
        at += usize::from(text.get(at) == Some(&b'/'));
        (text.get(at) == Some(&b'>') && !is_prose && !is_type).then_some(Tag { name, element, closes, end: at + 1 })
    }
}

/// People do type `<Br>`.
fn is_capitalised(name: &[u8]) -> bool {
    name.iter().any(u8::is_ascii_uppercase) && name.iter().any(u8::is_ascii_lowercase) && key(name) != key(b"br")
}

struct Attribute<'a> {
    /// Its name, if it has no value.
    bare: Option<&'a [u8]>,
    is_quoted: bool,
    end: usize,
}

fn attribute(text: &[u8], after: usize) -> Option<Attribute<'_>> {
    let start = skip(text, after, is_gap);
    let is_apart = start > after || matches!(text[after - 1], b'"' | b'\'');
    if !is_apart || !matches!(text.get(start)?, b'a'..=b'z' | b'A'..=b'Z' | b'_' | b':' | b'@') {
        return None;
    }
    let name_end = skip(text, start + 1, |byte| byte.is_ascii_alphanumeric() || b"-_:.".contains(&byte));
    let bare = Attribute { bare: Some(&text[start..name_end]), is_quoted: false, end: name_end };
    let equals = skip(text, name_end, is_gap);
    if text.get(equals) != Some(&b'=') {
        return Some(bare);
    }
    let value = skip(text, equals + 1, is_gap);
    let is_quoted = matches!(text.get(value)?, b'"' | b'\'');
    let end = if is_quoted {
        value + 1 + memchr::memchr(text[value], &text[value + 1..])? + 1
    } else {
        skip(text, value, |byte| !is_gap(byte) && !b"\"'<>".contains(&byte))
    };
    (end > value).then_some(Attribute { bare: None, is_quoted, end })
}

/// Where the one that closes `tag` ends.
fn closing_tag(text: &[u8], tag: &Tag) -> Option<usize> {
    memchr::memmem::find_iter(&text[tag.end..], b"</").find_map(|at| {
        let name = tag.end + at + 2..tag.end + at + 2 + tag.name.len();
        text.get(name.clone()).filter(|name| name.eq_ignore_ascii_case(tag.name))?;
        let last = skip(text, name.end, is_gap);
        (text.get(last) == Some(&b'>')).then_some(last + 1)
    })
}

fn doctype(text: &[u8], start: usize) -> Option<usize> {
    const OPENING: &[u8] = b"<!doctype html";
    text[start..].get(..OPENING.len()).filter(|opening| opening.eq_ignore_ascii_case(OPENING))?;
    let last = skip(text, start + 1, |byte| byte != b'<' && byte != b'>');
    (text.get(last) == Some(&b'>')).then_some(last + 1)
}
