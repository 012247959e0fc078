//! A workbook's zip file: its parts, and the relationships that lead from one to another.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read, Write};

use bytes::Bytes;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xml::{self, Patch};
use super::{Error, Result};

/// A workbook is held in memory, and a small one can unpack to any size.
const MAX_UNPACKED_BYTES: u128 = 1 << 30;
pub const CONTENT_TYPES: &str = "[Content_Types].xml";

/// A part's content type, by whether the workbook may hold macros.
pub fn workbook_type(has_macros: bool) -> &'static str {
    if has_macros {
        "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
    } else {
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
    }
}

/// A low level, since packing is much of the time that writing a sheet takes.
pub fn packing() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(2))
}

pub struct Relationship {
    pub id: String,
    /// The last word of its type, which is the same in Strict Open XML.
    pub kind: String,
    /// A part's name, or an address outside the file.
    pub target: String,
}

pub struct Package {
    archive: ZipArchive<Cursor<Bytes>>,
    /// Each part's place in the archive, by `key`.
    places: HashMap<String, usize>,
    /// By place. `None` is a part to leave out.
    changed: HashMap<usize, Option<String>>,
}

fn key(name: &str) -> String {
    name.trim_start_matches('/').replace('\\', "/").to_lowercase()
}

/// The part that holds the relationships of another.
pub fn relationships_part(part: &str) -> String {
    let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
    format!("{folder}/_rels/{name}.rels")
}

impl Package {
    pub fn open(bytes: Bytes) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let (mut places, mut size) = (HashMap::new(), 0);
        for place in 0..archive.len() {
            let part = archive.by_index_raw(place)?;
            size += u128::from(part.size());
            places.insert(key(&part.name()?), place);
        }
        if size > MAX_UNPACKED_BYTES {
            return Err(Error::Refused(
                "the workbook unpacks to more than the limit of 1 GiB; save the sheet as CSV".into(),
            ));
        }
        Ok(Self { archive, places, changed: HashMap::new() })
    }

    pub fn has(&self, name: &str) -> bool {
        self.places.contains_key(&key(name))
    }

    /// In lower case.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.places.keys().map(String::as_str)
    }

    fn place(&self, name: &str) -> Result<usize> {
        self.places.get(&key(name)).copied().ok_or_else(|| Error::Damaged(format!("it lacks {name}")))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let part = self.archive.by_index(self.place(name)?)?;
        let size = part.size();
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // One byte more, so that the reader comes to the end and compares the checksum.
        part.take(size + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A part as it now is.
    pub fn text(&mut self, name: &str) -> Result<String> {
        if let Some(Some(text)) = self.changed.get(&self.place(name)?) {
            return Ok(text.clone());
        }
        let text = String::from_utf8(self.bytes(name)?).ok().filter(|text| declares_utf8(text));
        let refusal = || Error::Refused(format!("its part {name} is not stored as UTF-8; open it and save it again"));
        // Positions would not count a byte order mark.
        text.map(|text| text.strip_prefix('\u{FEFF}').map(String::from).unwrap_or(text)).ok_or_else(refusal)
    }

    pub fn set(&mut self, name: &str, text: String) -> Result<()> {
        self.changed.insert(self.place(name)?, Some(text));
        Ok(())
    }

    /// Applies the patches that `edit` gives for a part's text.
    pub fn patch(&mut self, name: &str, edit: impl FnOnce(&str) -> Result<Vec<Patch>>) -> Result<()> {
        let text = self.text(name)?;
        let patches = edit(&text)?;
        if patches.is_empty() { Ok(()) } else { self.set(name, xml::patched(&text, patches)) }
    }

    /// The name of the part that lists the sheets.
    pub fn main_part(&mut self) -> Result<String> {
        let found = self.related("", "officeDocument")?.into_iter().next();
        Ok(found.unwrap_or_else(|| "xl/workbook.xml".into()))
    }

    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        let name = relationships_part(part);
        let text = if self.has(&name) { self.text(&name)? } else { String::new() };
        let read = |element: &xml::Element| {
            let target = element.attribute("Target")?;
            Some(Relationship {
                id: element.attribute("Id")?.into(),
                kind: element.attribute("Type")?.rsplit('/').next()?.into(),
                target: if element.attribute("TargetMode").is_some() { target.into() } else { resolve(part, &target) },
            })
        };
        Ok(xml::find(&text, "Relationship")?.iter().filter_map(read).collect())
    }

    /// The parts of one kind that `part` leads to.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<Vec<String>> {
        let all = self.relationships(part)?.into_iter();
        Ok(all.filter(|one| one.kind == kind && self.has(&one.target)).map(|one| one.target).collect())
    }

    pub fn remove_relationships(&mut self, part: &str, ids: &HashSet<String>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        self.patch(&relationships_part(part), |text| {
            let is_named = |one: &&xml::Element| one.attribute("Id").is_some_and(|id| ids.contains(id.as_ref()));
            Ok(xml::find(text, "Relationship")?.iter().filter(is_named).map(xml::Element::removed).collect())
        })
    }

    /// Removes the parts of one kind that `part` leads to.
    pub fn remove_related(&mut self, part: &str, kind: &str) -> Result<()> {
        for Relationship { id, target, .. } in self.relationships(part)?.into_iter().filter(|one| one.kind == kind) {
            self.remove_relationships(part, &HashSet::from([id]))?;
            self.patch(CONTENT_TYPES, |text| {
                Ok(overrides(text, &target)?.iter().map(xml::Element::removed).collect())
            })?;
            if let Ok(place) = self.place(&target) {
                self.changed.insert(place, None);
            }
        }
        Ok(())
    }

    pub fn set_content_type(&mut self, part: &str, content_type: &str) -> Result<()> {
        self.patch(CONTENT_TYPES, |text| {
            let given = overrides(text, part)?;
            let wrong =
                given.iter().filter(|one| one.attribute("ContentType").is_some_and(|found| found != content_type));
            Ok(wrong.map(|one| one.with_attributes(&[("ContentType", Some(content_type))])).collect())
        })
    }

    /// Parts that have not changed are copied as they are packed.
    pub fn finish(mut self) -> Result<Bytes> {
        if self.changed.is_empty() {
            return Ok(self.archive.into_inner().into_inner());
        }
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        for place in 0..self.archive.len() {
            let part = self.archive.by_index_raw(place)?;
            match self.changed.remove(&place) {
                None => out.raw_copy_file(part)?,
                Some(None) => {}
                Some(Some(text)) => {
                    out.start_file(part.name()?, packing())?;
                    out.write_all(text.as_bytes())?;
                }
            }
        }
        Ok(out.finish()?.into_inner().into())
    }
}

fn overrides<'a>(content_types: &'a str, part: &str) -> Result<Vec<xml::Element<'a>>> {
    let mut all = xml::find(content_types, "Override")?;
    all.retain(|one| one.attribute("PartName").is_some_and(|name| key(&name) == key(part)));
    Ok(all)
}

fn declares_utf8(xml: &str) -> bool {
    let declaration = xml.split_once("?>").filter(|(start, _)| start.len() < 100).map_or("", |(start, _)| start);
    !xml.starts_with("<\0") && (!declaration.contains("encoding") || declaration.to_lowercase().contains("utf-8"))
}

/// The name of the part that `target` leads to from `part`.
fn resolve(part: &str, target: &str) -> String {
    let mut path: Vec<_> = if target.starts_with('/') { Vec::new() } else { part.split('/').collect() };
    path.pop();
    for step in target.split('/') {
        match step {
            ".." => drop(path.pop()),
            "" | "." => {}
            _ => path.push(step),
        }
    }
    path.join("/")
}

/// Each sheet's name and part, in the order of the xlsx workbook.
pub fn sheet_parts(package: &mut Package) -> Result<Vec<(String, String)>> {
    let main = package.main_part()?;
    let (text, relationships) = (package.text(&main)?, package.relationships(&main)?);
    let part_of = |sheet: &xml::Element| {
        let id = sheet.attribute("id")?;
        Some((sheet.attribute("name")?.into(), relationships.iter().find(|one| one.id == id)?.target.clone()))
    };
    Ok(xml::find(&text, "sheet")?.iter().filter_map(part_of).collect())
}
