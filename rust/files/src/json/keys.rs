//! The top-level keys of some records, and where each stands. With it, work on all keys takes one pass.

use std::borrow::Cow;
use std::collections::HashMap;

use super::names::strings_in;
use super::{Layout, Value, key, value, wide};

/// One member of one record. They sort as in the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub row: u32,
    member: u32,
}

pub struct Key {
    pub name: String,
    /// In the order of the file.
    pub uses: Vec<Use>,
}

pub(super) struct KeyIndex {
    keys: Vec<Key>,
    /// Each member's place among the keys.
    pub(super) of_member: Vec<u32>,
}

impl Layout {
    /// In the order in which they first appear.
    pub fn keys(&self, bytes: &[u8]) -> &[Key] {
        &self.key_index(bytes).keys
    }

    #[inline(always)]
    pub fn value_of(&self, bytes: &[u8], one: Use) -> Value {
        value(bytes, wide(&self.members[one.member as usize].value))
    }

    /// Shows `visit` each string at any depth in a member's value.
    pub fn strings_of(&self, bytes: &[u8], one: Use, mut visit: impl FnMut(Value)) {
        strings_in(bytes, wide(&self.members[one.member as usize].value), &mut |string| visit(value(bytes, string)));
    }

    pub(super) fn key_index(&self, bytes: &[u8]) -> &KeyIndex {
        self.key_index.get_or_init(|| self.index_keys(bytes))
    }

    fn index_keys(&self, bytes: &[u8]) -> KeyIndex {
        let mut index = KeyIndex { keys: Vec::new(), of_member: Vec::with_capacity(self.members.len()) };
        let mut place_of = HashMap::<Cow<[u8]>, u32>::new();
        // Most records have the keys of the one before, in the same order, and then nothing is hashed.
        let mut before = 0..0;
        for (row, record) in (0..).zip(&self.records) {
            for at in wide(&record.members) {
                let member = &self.members[at];
                let is_same = |&other: &usize| bytes[wide(&self.members[other].key)] == bytes[wide(&member.key)];
                let place = match before.next().filter(is_same) {
                    Some(other) => index.of_member[other],
                    None => *place_of.entry(key(bytes, member)).or_insert_with_key(|name| {
                        index.keys.push(Key { name: String::from_utf8_lossy(name).into_owned(), uses: Vec::new() });
                        index.keys.len() as u32 - 1
                    }),
                };
                index.keys[place as usize].uses.push(Use { row, member: at as u32 });
                index.of_member.push(place);
            }
            before = wide(&record.members);
        }
        index
    }
}
