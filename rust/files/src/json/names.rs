//! The members that a dotted name stands for. It crosses arrays, and an object may hold a key twice.
//!
//! A key that itself holds the dots wins; then the longest parent that has the field.

use std::ops::Range;

use jiter::Jiter;

use super::{Layout, Member, Value, key, read_members, tolerant, value, wide};

/// What a name met in one record.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub members: usize,
    /// Whether the way to them led through an array.
    pub is_list: bool,
    /// Whether a parent is an array of nothing, or of nulls. No object in it lacks the field.
    pub is_hollow: bool,
}

/// Where a field is, or would go.
pub(super) enum Place<'a> {
    /// The members of its object, and which of them it is.
    At(&'a [Member], usize),
    /// Where the object that lacks it opens, that object's members, and the rest of the name.
    Missing(usize, &'a [Member], &'a str),
}

impl Layout {
    /// Shows `visit` each value that `name` has in a record.
    #[inline(always)]
    pub fn values(&self, bytes: &[u8], row: usize, name: &str, mut visit: impl FnMut(Value)) -> Reach {
        self.find(bytes, row, name, |members, index| visit(value(bytes, wide(&members[index].value))))
    }

    /// Whether a parent that `name` needs is there as something that can hold no field.
    pub fn is_blocked(&self, bytes: &[u8], row: usize, name: &str) -> bool {
        let mut is_blocked = false;
        self.places(bytes, row, name, &mut |place| {
            if let Place::Missing(_, members, rest) = place
                && let Some((parent, _)) = rest.split_once('.')
            {
                is_blocked |= named(bytes, members, parent).any(|at| bytes[members[at].value.start as usize] != b'n');
            }
        });
        is_blocked
    }

    #[inline(always)]
    pub(super) fn find(&self, bytes: &[u8], row: usize, name: &str, mut visit: impl FnMut(&[Member], usize)) -> Reach {
        let members = self.members(row);
        let mut reach = Reach::default();
        if self.plain_keys {
            for (index, member) in members.iter().enumerate() {
                let key = wide(&member.key);
                if key.end - key.start == name.len() + 2 && starts_with(&bytes[key.start + 1..], name.as_bytes()) {
                    visit(members, index);
                    reach.members += 1;
                }
            }
        }
        let is_settled = reach.members > 0 || (self.plain_keys && name.is_ascii() && !name.contains('.'));
        if is_settled { reach } else { find(bytes, members, name, &mut visit) }
    }

    /// Shows `visit` each place where a value for `name` belongs.
    pub(super) fn places(&self, bytes: &[u8], row: usize, name: &str, visit: &mut dyn FnMut(Place)) {
        places(bytes, self.record(row).start, self.members(row), name, visit);
    }
}

/// Whether `bytes` start with `name`. For keys, which are short, this beats a call of `memcmp`.
#[inline(always)]
fn starts_with(bytes: &[u8], name: &[u8]) -> bool {
    bytes.iter().zip(name).all(|(one, other)| one == other)
}

/// The positions of the members that have this key.
pub(super) fn named(bytes: &[u8], members: &[Member], name: &str) -> impl Iterator<Item = usize> {
    (0..members.len()).filter(move |&index| *key(bytes, &members[index]) == *name.as_bytes())
}

/// Each way to read a name as a parent and the rest, the longest parent first.
fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    name.rmatch_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]))
}

fn find(bytes: &[u8], members: &[Member], name: &str, visit: &mut dyn FnMut(&[Member], usize)) -> Reach {
    let count = named(bytes, members, name).inspect(|&index| visit(members, index)).count();
    let mut reach = Reach { members: count, ..Reach::default() };
    for (parent, rest) in splits(name) {
        if reach.members > 0 {
            break;
        }
        reach.is_list = false;
        for index in named(bytes, members, parent) {
            let child = wide(&members[index].value);
            reach.is_list |= bytes[child.start] == b'[';
            let is_hollow = objects_in(bytes, child, &mut |_, inner| {
                let found = find(bytes, inner, rest, visit);
                reach.members += found.members;
                reach.is_list |= found.is_list;
                reach.is_hollow |= found.is_hollow;
            });
            reach.is_hollow |= is_hollow;
        }
    }
    reach
}

pub(super) fn places(bytes: &[u8], opening: usize, members: &[Member], name: &str, visit: &mut dyn FnMut(Place)) {
    if named(bytes, members, name).inspect(|&index| visit(Place::At(members, index))).count() > 0 {
        return;
    }
    // Shows each object under a parent, and says whether that parent can hold fields.
    let under = |parent: &str, each: &mut dyn FnMut(usize, &[Member])| {
        let mut can_hold = false;
        for index in named(bytes, members, parent) {
            let is_hollow = objects_in(bytes, wide(&members[index].value), &mut |opening, inner| {
                can_hold = true;
                each(opening, inner);
            });
            can_hold |= is_hollow;
        }
        can_hold
    };
    let has_field = |&(parent, rest): &(&str, &str)| {
        let mut count = 0;
        under(parent, &mut |_, inner| count += find(bytes, inner, rest, &mut |_, _| ()).members);
        count > 0
    };
    for (parent, rest) in splits(name).find(has_field).into_iter().chain(splits(name)) {
        if under(parent, &mut |opening, inner| places(bytes, opening, inner, rest, visit)) {
            return;
        }
    }
    visit(Place::Missing(opening, members, name));
}

/// Shows `visit` the opening and members of an object, or of each one in an array. Returns whether it is hollow.
fn objects_in(bytes: &[u8], json: Range<usize>, visit: &mut dyn FnMut(usize, &[Member])) -> bool {
    match bytes[json.start] {
        b'{' => {
            let members = tolerant(&bytes[json.clone()], |text| {
                let mut members = Vec::new();
                read_members(&mut Jiter::new(text).with_allow_inf_nan(), text, json.start, &mut members)?;
                Ok(members)
            });
            visit(json.start, &members.unwrap_or_default());
            false
        }
        b'[' => {
            let mut is_hollow = true;
            for item in items(bytes, json) {
                is_hollow &= bytes[item.start] == b'n' || objects_in(bytes, item, visit);
            }
            is_hollow
        }
        _ => false,
    }
}

/// Shows `visit` the strings that are no keys, with their quotes. The JSON is known to be valid.
pub(super) fn strings_in(bytes: &[u8], json: Range<usize>, visit: &mut impl FnMut(Range<usize>)) {
    let bytes = &bytes[..json.end];
    let mut end = json.start;
    while let Some(start) = memchr::memchr(b'"', &bytes[end..]).map(|at| end + at) {
        end = string_end(bytes, start);
        if !bytes[end..].trim_ascii_start().starts_with(b":") {
            visit(start..end);
        }
    }
}

/// The position after the string that opens at `start`.
pub(super) fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut end = start + 1;
    while let Some(at) = memchr::memchr2(b'"', b'\\', &bytes[end..]).map(|at| end + at) {
        end = at + 1;
        if bytes[at] == b'"' {
            break;
        }
        end += 1;
    }
    end
}

/// Where each item of an array is. The record has been read once, so this cannot fail.
fn items(bytes: &[u8], array: Range<usize>) -> Vec<Range<usize>> {
    let read = tolerant(&bytes[array.clone()], |text| {
        let (mut reader, mut items) = (Jiter::new(text).with_allow_inf_nan(), Vec::new());
        let mut next = reader.next_array()?;
        while let Some(peek) = next {
            let start = reader.current_index();
            reader.known_skip(peek)?;
            items.push(array.start + start..array.start + reader.current_index());
            next = reader.array_step()?;
        }
        Ok(items)
    });
    read.unwrap_or_default()
}
