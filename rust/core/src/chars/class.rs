use std::ops::BitOr;

use icu_properties::props::{
    BinaryProperty, CaseIgnorable, Cased, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory as Category,
    GeneralCategoryGroup as Group, Lowercase, Script, Uppercase, VariationSelector, WhiteSpace,
};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::CharTable;
use super::blanks::BLANKS;

/// The Unicode properties of a character that the operations ask about, as a set of bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Class(u64);

static CLASSES: CharTable = CharTable::new();

impl Class {
    pub const NONE: Self = Self(0);
    pub const LETTER: Self = Self(1);
    pub const DIGIT: Self = Self(1 << 1);
    pub const MARK: Self = Self(1 << 2);
    pub const SPACE: Self = Self(1 << 3);
    /// Whitespace or a zero-width space.
    pub const BLANK: Self = Self(1 << 4);
    /// Punctuation or a symbol.
    pub const PUNCTUATION: Self = Self(1 << 5);
    pub const CAPITAL: Self = Self(1 << 6);
    /// A letter in upper, lower or title case.
    pub const CASED_LETTER: Self = Self(1 << 7);
    pub const CASED: Self = Self(1 << 8);
    pub const CASE_IGNORABLE: Self = Self(1 << 9);
    pub const UPPERCASE: Self = Self(1 << 10);
    pub const LOWERCASE: Self = Self(1 << 11);
    pub const LATIN_LETTER: Self = Self(1 << 12);
    pub const CYRILLIC_OR_GREEK_LETTER: Self = Self(1 << 13);
    /// A control that is not whitespace, or a default-ignorable character.
    pub const INVISIBLE: Self = Self(1 << 14);
    /// A joiner, variation selector or tag: invisible, but it shapes what it follows.
    pub const SHAPER: Self = Self(1 << 15);
    /// Any text made of such characters is in NFC.
    pub const COMPOSED: Self = Self(1 << 16);
    pub const APOSTROPHE: Self = Self(1 << 17);
    pub const UNDERSCORE: Self = Self(1 << 18);
    pub const CURRENCY: Self = Self(1 << 19);
    /// A letter or mark of a script that has no spaces between words, or in Korean, before their endings.
    pub const UNSPACED: Self = Self(1 << 20);
    const KNOWN: Self = Self(1 << 63);

    #[inline(always)]
    pub fn of(c: char) -> Self {
        Self(CLASSES.get(c, |c| Self::derive(c).0))
    }

    /// Whether it has any of these properties.
    #[inline(always)]
    pub fn is(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    /// The kernel's tables hold the first eight, and so it asks about no others.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    fn derive(c: char) -> Self {
        let category = Category::for_char(c);
        let script = Script::for_char(c);
        let letter = Group::Letter.contains(category);
        let space = WhiteSpace::for_char(c);
        let composed = canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) == IsNormalized::Yes;
        [
            (Self::LETTER, letter),
            (Self::DIGIT, category == Category::DecimalNumber),
            (Self::MARK, Group::Mark.contains(category)),
            (Self::SPACE, space),
            (Self::BLANK, BLANKS.contains(&c)),
            (Self::PUNCTUATION, Group::Punctuation.union(Group::Symbol).contains(category)),
            (Self::CAPITAL, matches!(category, Category::UppercaseLetter | Category::TitlecaseLetter)),
            (Self::CASED_LETTER, Group::CasedLetter.contains(category)),
            (Self::CASED, Cased::for_char(c)),
            (Self::CASE_IGNORABLE, CaseIgnorable::for_char(c)),
            (Self::UPPERCASE, Uppercase::for_char(c)),
            (Self::LOWERCASE, Lowercase::for_char(c)),
            (Self::LATIN_LETTER, letter && script == Script::Latin),
            (Self::CYRILLIC_OR_GREEK_LETTER, letter && matches!(script, Script::Cyrillic | Script::Greek)),
            (Self::INVISIBLE, category == Category::Control && !space || DefaultIgnorableCodePoint::for_char(c)),
            (Self::SHAPER, matches!(c, '\u{200C}' | '\u{200D}' | '\u{E0020}'..='\u{E007F}')),
            (Self::SHAPER, VariationSelector::for_char(c)),
            (Self::COMPOSED, composed),
            (Self::APOSTROPHE, matches!(c, '\'' | '’' | '´' | 'ʼ')),
            (Self::UNDERSCORE, c == '_'),
            (Self::CURRENCY, category == Category::CurrencySymbol),
            (Self::UNSPACED, category != Category::DecimalNumber && is_unspaced(c, script)),
        ]
        .into_iter()
        .filter(|&(_, holds)| holds)
        .fold(Self::KNOWN, |all, (class, _)| all | class)
    }
}

fn is_unspaced(c: char, script: Script) -> bool {
    const SCRIPTS: [Script; 9] = [
        Script::Han,
        Script::Hiragana,
        Script::Katakana,
        Script::Hangul,
        Script::Thai,
        Script::Lao,
        Script::Khmer,
        Script::Myanmar,
        Script::Tibetan,
    ];
    // Both kinds of kana share the signs for length and voice, so those have no script.
    SCRIPTS.contains(&script) || matches!(c, 'ー' | 'ｰ' | 'ﾞ' | 'ﾟ')
}

impl BitOr for Class {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
