//! How unlike real text some characters are. Each one outside ASCII is judged beside its neighbours.

use icu_properties::props::{EnumeratedProperty, GeneralCategory as Category, Script};

use crate::chars::{CharTable, Class};
use crate::ops::Spec;

/// What is known of a character, as a set of bits.
#[derive(Clone, Copy)]
struct Kind(u32);

impl Kind {
    const UPPER: u32 = 1;
    const LOWER: u32 = 1 << 1;
    const CASELESS: u32 = 1 << 2;
    const MARK: u32 = 1 << 3;
    /// ASCII, a space, or a sign that no code page has.
    const PLAIN: u32 = 1 << 4;
    const OPENING: u32 = 1 << 5;
    const CLOSING: u32 = 1 << 6;
    const QUOTE: u32 = 1 << 7;
    const JOINING: u32 = 1 << 8;
    const BOX: u32 = 1 << 9;
    const OTHER_SIGN: u32 = 1 << 10;
    /// A control, or unassigned, or for private use.
    const BROKEN: u32 = 1 << 11;
    const LATIN: u32 = 1 << 12;
    const GREEK: u32 = 1 << 13;
    const CYRILLIC: u32 = 1 << 14;
    const UNSPACED: u32 = 1 << 15;
    const OTHER_SCRIPT: u32 = 1 << 16;
    const ASCII: u32 = 1 << 17;
    const RARE: u32 = 1 << 18;
    const GARBLING: u32 = 1 << 19;
    const MOST_GARBLING: u32 = 1 << 20;

    const LETTER: u32 = Self::UPPER | Self::LOWER | Self::CASELESS;
    const PUNCTUATION: u32 = Self::OPENING | Self::CLOSING | Self::QUOTE | Self::JOINING;
    const SIGN: u32 = Self::PUNCTUATION | Self::BOX | Self::OTHER_SIGN;
    const SCRIPT: u32 = Self::LATIN | Self::GREEK | Self::CYRILLIC | Self::UNSPACED | Self::OTHER_SCRIPT;
}

#[derive(Clone, Copy)]
struct Char {
    c: char,
    kind: Kind,
}

impl Char {
    fn is(self, any: u32) -> bool {
        self.kind.0 & any != 0
    }

    fn is_ascii(self, any: u32) -> bool {
        self.is(Kind::ASCII) & self.is(any)
    }

    fn is_wide(self, any: u32) -> bool {
        !self.is(Kind::ASCII) & self.is(any)
    }

    fn garbling(self) -> i64 {
        cost(1, self.is(Kind::GARBLING)) + cost(2, self.is(Kind::MOST_GARBLING))
    }
}

fn cost(amount: i64, applies: bool) -> i64 {
    amount * i64::from(applies)
}

/// The two characters before some text, and the one after.
pub struct Around {
    earlier: Char,
    previous: Char,
    following: Char,
}

impl Around {
    /// Whether a garbled stretch can begin and end here. Beside a letter that is not garbled it is chance.
    pub fn parts_words(&self) -> bool {
        let parts = Kind::ASCII | Kind::PLAIN | Kind::PUNCTUATION | Kind::BROKEN;
        self.previous.is(parts) && self.following.is(parts)
    }
}

pub struct Oddness {
    /// From `data/garbled.toml`.
    roles: [(String, u32); 5],
    garbling: [(String, u32); 2],
    rare_ranges: Vec<char>,
    kinds: CharTable,
}

impl Oddness {
    pub fn new(spec: &Spec) -> Self {
        let listed = |(name, kind)| (spec.text(name).unwrap_or_default().to_owned(), kind);
        let roles = [
            ("opening", Kind::OPENING),
            ("closing", Kind::CLOSING),
            ("quotes", Kind::QUOTE),
            ("joining", Kind::JOINING),
            ("signs", Kind::OTHER_SIGN),
        ];
        Self {
            roles: roles.map(listed),
            garbling: [("garbling", Kind::GARBLING), ("most_garbling", Kind::MOST_GARBLING)].map(listed),
            rare_ranges: spec.text("rare").unwrap_or_default().chars().collect(),
            kinds: CharTable::new(),
        }
    }

    #[inline(always)]
    fn describe(&self, c: char) -> Char {
        Char { c, kind: Kind(self.kinds.get(c, |c| self.derive(c).into()) as u32) }
    }

    fn derive(&self, c: char) -> u32 {
        let find = |lists: &[(String, u32)]| lists.iter().find(|(chars, _)| chars.contains(c)).map(|&(_, kind)| kind);
        if let Some(role) = find(&self.roles) {
            return role;
        }
        let role = role_of(c);
        let script = if role & (Kind::LETTER | Kind::MARK) == 0 { 0 } else { script_of(c) };
        let is_rare = self.rare_ranges.as_chunks().0.iter().any(|&[first, last]| (first..=last).contains(&c));
        let rare = if is_rare { Kind::RARE } else { 0 };
        let ascii = if c.is_ascii() { Kind::ASCII } else { 0 };
        role | script | rare | ascii | find(&self.garbling).unwrap_or(0)
    }

    pub fn around(&self, before: &str, after: &str) -> Around {
        let mut before = before.chars();
        let previous = self.describe(before.next_back().unwrap_or(' '));
        let earlier = self.describe(before.next_back().unwrap_or(' '));
        Around { earlier, previous, following: self.describe(after.chars().next().unwrap_or(' ')) }
    }

    #[inline(always)]
    pub fn of(&self, around: &Around, mut text: impl Iterator<Item = char>) -> i64 {
        let Around { mut earlier, mut previous, .. } = *around;
        let mut total = 0;
        let mut next = text.next().map(|c| self.describe(c));
        while let Some(this) = next {
            next = text.next().map(|c| self.describe(c));
            total += of_char(earlier, previous, this, next.unwrap_or(around.following));
            (earlier, previous) = (previous, this);
        }
        total
    }
}

fn role_of(c: char) -> u32 {
    let class = Class::of(c);
    match Category::for_char(c) {
        Category::UppercaseLetter | Category::TitlecaseLetter => Kind::UPPER,
        Category::LowercaseLetter => Kind::LOWER,
        _ if c.is_ascii() => Kind::PLAIN,
        _ if class.is(Class::LETTER | Class::DIGIT) => Kind::CASELESS,
        _ if class.is(Class::MARK) => Kind::MARK,
        Category::Control | Category::Unassigned | Category::PrivateUse => Kind::BROKEN,
        _ if class.is(Class::SPACE) || c >= '\u{2600}' => Kind::PLAIN,
        _ if ('\u{2500}'..='\u{259F}').contains(&c) => Kind::BOX,
        _ => Kind::OTHER_SIGN,
    }
}

fn script_of(c: char) -> u32 {
    match Script::for_char(c) {
        Script::Inherited => 0,
        Script::Latin => Kind::LATIN,
        Script::Greek => Kind::GREEK,
        Script::Cyrillic => Kind::CYRILLIC,
        _ if Class::of(c).is(Class::UNSPACED) => Kind::UNSPACED,
        _ => Kind::OTHER_SCRIPT,
    }
}

#[inline(always)]
fn of_char(earlier: Char, previous: Char, this: Char, following: Char) -> i64 {
    if this.is(Kind::ASCII) {
        return 0;
    }
    let rarity = 3 + cost(2, previous.is_ascii(Kind::LETTER)) + cost(2, following.is_ascii(Kind::LETTER));
    cost(rarity, this.is(Kind::RARE))
        + cost(of_letter(earlier, previous, this, following), this.is(Kind::SCRIPT))
        + cost(of_sign(previous, this, following), this.is(Kind::SIGN))
        + cost(3, this.is(Kind::MARK) & !previous.is(Kind::SCRIPT | Kind::MARK))
        + cost(6, this.is(Kind::BROKEN))
}

/// A neighbour that follows and is outside ASCII answers for the pair itself.
#[inline(always)]
fn of_letter(earlier: Char, previous: Char, this: Char, following: Char) -> i64 {
    let is_upper = this.is(Kind::UPPER);
    // It stands among capitals too.
    let is_lower = this.is(Kind::LOWER) & (this.c != 'ß');
    let of_case = cost(3, is_upper & previous.is(Kind::LOWER))
        + cost(2, is_upper & previous.is(Kind::UPPER) & following.is(Kind::LOWER))
        + cost(2, is_lower & following.is_ascii(Kind::UPPER))
        + cost(2, is_lower & previous.is(Kind::UPPER) & earlier.is(Kind::UPPER));

    let is_latin = this.is(Kind::LATIN);
    let of_script =
        cost(3, previous.is(Kind::SCRIPT & !this.kind.0)) + cost(3, following.is_ascii(Kind::LETTER) & !is_latin);

    let two_accents = if previous.is(Kind::UPPER) & this.is(Kind::LOWER) { 2 } else { previous.garbling() };
    let is_alone = !previous.is(Kind::SCRIPT) & !following.is(Kind::SCRIPT);
    let of_spelling = cost(this.garbling(), !following.is_ascii(Kind::LETTER))
        + cost(two_accents, is_latin & previous.is_wide(Kind::LATIN))
        // The words of one accented letter are all in Latin-1.
        + cost(2, is_latin & is_alone & (this.c > 'ÿ'));
    of_case + of_script + of_spelling
}

#[inline(always)]
fn of_sign(previous: Char, this: Char, following: Char) -> i64 {
    // Scripts without spaces set any sign beside a letter, and Greek letters stand in formulas.
    let after_letter = previous.is(Kind::SCRIPT & !Kind::UNSPACED);
    let before_letter = following.is(Kind::SCRIPT & !Kind::UNSPACED & !Kind::GREEK);
    let is_drawing = previous.is(Kind::BOX) & this.is(Kind::BOX);
    let is_crowded = previous.is(Kind::SIGN) & (previous.c != this.c) & !is_drawing;
    // `Ã–zgen`, but not a possessive.
    let splits_word = previous.is_wide(Kind::UPPER) & following.is_ascii(Kind::LOWER) & (this.c != '’');
    let is_spare_space = (this.c == '\u{A0}') & (following.c == ' ') & (previous.garbling() > 0);
    let is_free = this.is(Kind::BOX | Kind::OTHER_SIGN);
    cost(1, is_crowded)
        + cost(3, this.is(Kind::OPENING) & after_letter)
        + cost(3, this.is(Kind::CLOSING) & before_letter)
        + cost(3, this.is(Kind::QUOTE) & after_letter & before_letter)
        + cost(2, this.is(Kind::JOINING) & splits_word)
        + cost(1, is_spare_space)
        + cost(2, is_free & after_letter)
        + cost(2, is_free & before_letter)
}
