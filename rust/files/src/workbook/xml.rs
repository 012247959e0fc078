//! Finds elements with their places in the text, so that an edit leaves all around them as it was.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::area::Area;
use super::{Error, Result};

#[derive(Clone)]
pub struct Element<'a> {
    xml: &'a str,
    tag: BytesStart<'a>,
    /// With its tags.
    pub outer: Range<usize>,
    /// Between its tags. For an element that closes itself, that is an empty range at its end.
    pub inner: Range<usize>,
}

/// Reads the tags in a stretch of some XML.
pub struct Tags<'a> {
    xml: &'a str,
    reader: Reader<&'a [u8]>,
    start: usize,
}

pub enum Tag<'a> {
    /// An element that is still open; it reaches only to the end of this tag.
    Open(Element<'a>),
    /// An element that closes itself.
    Whole(Element<'a>),
    Close(Range<usize>),
}

impl<'a> Tags<'a> {
    pub fn new(xml: &'a str, range: Range<usize>) -> Self {
        Self { xml, reader: Reader::from_str(&xml[range.clone()]), start: range.start }
    }

    fn position(&self) -> usize {
        self.start + self.reader.buffer_position() as usize
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Tag<'a>>> {
        loop {
            let start = self.position();
            let event = self.reader.read_event()?;
            let end = self.position();
            let element = |tag| Element { xml: self.xml, tag, outer: start..end, inner: end..end };
            return Ok(Some(match event {
                Event::Start(tag) => Tag::Open(element(tag)),
                Event::Empty(tag) => Tag::Whole(element(tag)),
                Event::End(_) => Tag::Close(start..end),
                Event::Eof => return Ok(None),
                _ => continue,
            }));
        }
    }

    /// Reads to the end of an element that has just been opened.
    #[inline]
    pub fn finish(&mut self, mut element: Element<'a>) -> Result<Element<'a>> {
        let mut depth = 0;
        loop {
            match self.next()?.ok_or_else(cut_short)? {
                Tag::Open(_) => depth += 1,
                Tag::Close(tag) if depth == 0 => {
                    element.close_at(tag);
                    return Ok(element);
                }
                Tag::Close(_) => depth -= 1,
                Tag::Whole(_) => {}
            }
        }
    }
}

pub fn cut_short() -> Error {
    Error::Damaged("an element is not closed".into())
}

/// The outermost elements in `range` whose names are wanted.
fn select(xml: &str, range: Range<usize>, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Element<'_>>> {
    let (mut tags, mut found) = (Tags::new(xml, range), Vec::new());
    while let Some(tag) = tags.next()? {
        match tag {
            Tag::Open(element) if is_wanted(element.name()) => found.push(tags.finish(element)?),
            Tag::Whole(element) if is_wanted(element.name()) => found.push(element),
            _ => {}
        }
    }
    Ok(found)
}

/// The elements with this name, at any depth.
pub fn find<'a>(xml: &'a str, name: &str) -> Result<Vec<Element<'a>>> {
    if !xml.contains(name) {
        return Ok(Vec::new());
    }
    select(xml, 0..xml.len(), |found| found == name)
}

/// A quick test, which text such as `:f ` can pass too.
pub fn may_have(xml: &str, name: &str) -> bool {
    [format!("<{name}>"), format!("<{name} "), format!(":{name}>"), format!(":{name} ")]
        .iter()
        .any(|tag| xml.contains(tag))
}

pub fn root(xml: &str) -> Result<Element<'_>> {
    select(xml, 0..xml.len(), |_| true)?.into_iter().next().ok_or_else(cut_short)
}

impl<'a> Element<'a> {
    /// Without its prefix.
    #[inline]
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    /// With its colon, or empty.
    pub fn prefix(&self) -> &str {
        let whole = self.tag.name().into_inner();
        &whole[..whole.len() - self.name().len()]
    }

    pub fn close_at(&mut self, tag: Range<usize>) {
        self.inner.end = tag.start;
        self.outer.end = tag.end;
    }

    pub fn children(&self) -> Result<Vec<Element<'a>>> {
        select(self.xml, self.inner.clone(), |_| true)
    }

    pub fn find(&self, name: &str) -> Result<Vec<Element<'a>>> {
        select(self.xml, self.inner.clone(), |found| found == name)
    }

    pub fn source(&self) -> &'a str {
        &self.xml[self.outer.clone()]
    }

    pub fn content(&self) -> &'a str {
        &self.xml[self.inner.clone()]
    }

    /// The text of an element that has no children.
    pub fn text(&self) -> Cow<'a, str> {
        let content = self.content();
        let cdata = content.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
        cdata.map_or_else(|| unescape(content).unwrap_or(content.into()), Cow::from)
    }

    /// Each attribute's name and its value, which is still escaped.
    #[inline]
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut attributes = self.tag.attributes();
        attributes.with_checks(false);
        attributes.map_while(std::result::Result::ok).map(|attribute| (attribute.key.into_inner(), attribute.value))
    }

    /// `name` may have any prefix in the file.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let is_named = |key: &str| key.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(':'));
        let (_, value) = self.attributes().find(|(key, _)| is_named(key))?;
        Some(if value.contains('&') {
            unescape(&value).map_or(value.clone(), |text| text.into_owned().into())
        } else {
            value
        })
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.attribute(name)?.trim().parse().ok()
    }

    pub fn area(&self, name: &str) -> Option<Area> {
        Area::parse(&self.attribute(name)?)
    }

    /// Appends its attributes, but for those named.
    pub fn push_attributes_but(&self, names: &[&str], out: &mut String) {
        for (name, value) in self.attributes().filter(|(name, _)| !names.contains(name)) {
            let quote = if value.contains('"') { "'" } else { "\"" };
            out.extend([" ", name, "=", quote, &value, quote]);
        }
    }

    /// Its opening tag with some attributes set, or with `None` removed. The values must need no escaping.
    pub fn with_attributes(&self, changes: &[(&str, Option<&str>)]) -> Patch {
        let mut text = format!("<{}", self.tag.name().into_inner());
        self.push_attributes_but(&changes.iter().map(|(name, _)| *name).collect::<Vec<_>>(), &mut text);
        for (name, value) in changes {
            text.extend(value.map(|value| format!(" {name}=\"{value}\"")));
        }
        text.push_str(if self.inner.start == self.outer.end { "/>" } else { ">" });
        Patch { replaced: self.outer.start..self.inner.start, text }
    }

    pub fn replaced_by(&self, text: String) -> Patch {
        Patch { replaced: self.outer.clone(), text }
    }

    pub fn emptied(&self) -> Patch {
        Patch { replaced: self.inner.clone(), text: String::new() }
    }

    pub fn removed(&self) -> Patch {
        self.replaced_by(String::new())
    }
}

pub struct Patch {
    pub replaced: Range<usize>,
    pub text: String,
}

/// A patch inside an earlier one is dropped.
pub fn patched(xml: &str, mut patches: Vec<Patch>) -> String {
    patches.sort_by_key(|patch| patch.replaced.start);
    let (mut out, mut done) = (String::with_capacity(xml.len()), 0);
    for Patch { replaced, text } in patches {
        if replaced.start >= done {
            out.extend([&xml[done..replaced.start], &text]);
            done = replaced.end;
        }
    }
    out + &xml[done..]
}
