//! Measures the traits of an aligned pair.

use crate::align::{Alignment, Bond, Link};
use crate::traits::{Trait, Traits};
use crate::word::{Kind, Word};

/// In letters.
const SMALL_WORD: u16 = 3;

/// A bit for each triple of bytes in a text's words.
#[derive(Clone, Copy)]
pub struct Sketch([u64; 4]);

impl Sketch {
    pub fn of(words: &[Word]) -> Self {
        let mut bits = [0; 4];
        for word in words {
            let mut triple = 0_u32;
            for byte in word.text.bytes().chain([0]) {
                triple = (triple << 8 | u32::from(byte)) & 0xFF_FFFF;
                let bit = triple.wrapping_mul(0x9E37_79B1) >> 24;
                bits[bit as usize / 64] |= 1 << (bit % 64);
            }
        }
        Self(bits)
    }

    /// From 0 to 1.
    pub fn overlap(&self, other: &Self) -> f32 {
        let count = |combine: fn(u64, u64) -> u64| -> u32 {
            self.0.iter().zip(other.0).map(|(&ours, theirs)| combine(ours, theirs).count_ones()).sum()
        };
        count(|ours, theirs| ours & theirs) as f32 / count(|ours, theirs| ours | theirs).max(1) as f32
    }
}

pub struct Compared {
    /// The candidate's place in the reference list.
    pub entry: usize,
    pub traits: Traits,
}

/// What is known of a pair beside its words.
pub struct Setting {
    pub overlap: f32,
    /// How many names are the candidate with one more word.
    pub extensions: u8,
    /// How many names the reference has.
    pub names: usize,
}

/// How much of one side is paired.
#[derive(Default)]
struct Coverage {
    weight: f32,
    paired: f32,
    main_weight: f32,
    main_paired: f32,
    rarest_loose: f32,
    loose_main: f32,
    has_loose_aside: bool,
    has_loose_large: bool,
    has_loose_number: bool,
    has_loose_letter: bool,
    has_loose_contrast: bool,
    loose_ideographs: usize,
    loose_siblings: u8,
    loose_telling: f32,
    loose_leading: f32,
}

impl Coverage {
    fn of(words: &[Word], links: &[Option<Link>]) -> Self {
        let mut side = Self::default();
        for (word, link) in words.iter().zip(links) {
            let paired = link.map_or(0.0, |link| link.likeness * word.usage.weight);
            side.weight += word.usage.weight;
            side.paired += paired;
            if !word.is_aside {
                side.main_weight += word.usage.weight;
                side.main_paired += paired;
            }
            if link.is_none() {
                side.rarest_loose = side.rarest_loose.max(word.usage.weight);
                side.loose_main += if word.is_aside { 0.0 } else { word.usage.weight };
                side.has_loose_aside |= word.is_aside;
                side.has_loose_large |= word.shape.length > SMALL_WORD;
                side.has_loose_number |= word.shape.kind == Kind::Number;
                side.has_loose_letter |= word.shape.kind == Kind::Letter;
                side.has_loose_contrast |= matches!(word.shape.kind, Kind::Contrast { .. });
                side.loose_telling = side.loose_telling.max(word.usage.telling);
                side.loose_leading = side.loose_leading.max(word.usage.weight * (1.0 - word.usage.trailing));
                side.loose_ideographs += usize::from(word.shape.kind == Kind::Ideographs);
                side.loose_siblings = side.loose_siblings.max(word.siblings);
            }
        }
        side
    }

    fn is_whole(&self) -> bool {
        self.rarest_loose == 0.0
    }

    fn adds_small_words_to(&self, other: &Self) -> bool {
        other.is_whole() && !self.is_whole() && !self.has_loose_large
    }
}

/// From 0 for none to 1 for very many.
fn how_many(siblings: u8) -> f32 {
    f32::from(siblings) / (f32::from(siblings) + 3.0)
}

/// Neither side is empty.
pub fn traits(left: &[Word], right: &[Word], links: &Alignment, setting: Setting) -> Traits {
    let ours = Coverage::of(left, &links.left);
    let theirs = Coverage::of(right, &links.right);
    let paired_ends = |end: fn(&[Option<Link>]) -> Option<&Option<Link>>| {
        [&links.left, &links.right].iter().filter(|side| matches!(end(side), Some(Some(_)))).count() as f32 / 2.0
    };
    let is_conflict = ours.has_loose_number && theirs.has_loose_number
        || ours.has_loose_letter && theirs.has_loose_letter
        || ours.has_loose_contrast && theirs.has_loose_contrast && has_opposites(left, right, links)
        || !is_in_order(left, links, |word| word.shape.kind == Kind::Number);

    let mut traits = Traits::NONE;
    traits[Trait::Base] = 1.0;
    traits[Trait::LeftShare] = ours.paired / ours.weight;
    traits[Trait::RightShare] = theirs.paired / theirs.weight;
    traits[Trait::LeftMainShare] = ours.main_paired / ours.main_weight;
    traits[Trait::BothWhole] = (ours.is_whole() && theirs.is_whole()).into();
    traits[Trait::BothMainWhole] = (ours.loose_main + theirs.loose_main == 0.0).into();
    traits[Trait::LeftLoose] = ours.rarest_loose;
    traits[Trait::RightLoose] = theirs.rarest_loose;
    traits[Trait::Replaced] = ours.rarest_loose.min(theirs.rarest_loose);
    traits[Trait::Overlap] = setting.overlap;
    traits[Trait::Evidence] = (ours.paired.min(theirs.paired) / 3.0).min(1.0);
    traits[Trait::First] = paired_ends(<[_]>::first);
    traits[Trait::Last] = paired_ends(<[_]>::last);
    traits[Trait::Reordered] = (!is_in_order(left, links, |_| true)).into();
    traits[Trait::LooseSiblings] = how_many(theirs.loose_siblings);
    traits[Trait::ReplacedSiblings] = if ours.is_whole() { 0.0 } else { how_many(theirs.loose_siblings) };
    traits[Trait::LeftNumber] = (ours.has_loose_number && !is_conflict).into();
    traits[Trait::RightNumber] = (theirs.has_loose_number && !is_conflict).into();
    traits[Trait::LooseContrast] = (ours.has_loose_contrast || theirs.has_loose_contrast).into();
    traits[Trait::LeftLooseMain] = (ours.loose_main / 2.0).min(1.0);
    traits[Trait::RightLooseMain] = (theirs.loose_main / 2.0).min(1.0);
    traits[Trait::AsideReplaced] = (ours.has_loose_aside && theirs.has_loose_aside).into();
    traits[Trait::RightInserted] = has_insertion(&links.right).into();
    traits[Trait::RightFirstLoose] = links.right[0].is_none().into();
    traits[Trait::LeftFirstLoose] = links.left[0].is_none().into();
    traits[Trait::LeftOneWord] = (left.len() == 1).into();
    traits[Trait::RightOneWord] = (right.len() == 1).into();
    traits[Trait::LeftLooseSmall] = ours.adds_small_words_to(&theirs).into();
    traits[Trait::RightLooseSmall] = theirs.adds_small_words_to(&ours).into();
    traits[Trait::CutShort] = (ours.is_whole() && is_loose_at_one_end(&links.right)).into();
    traits[Trait::LeftTelling] = ours.loose_telling;
    traits[Trait::RightTelling] = theirs.loose_telling;
    traits[Trait::BothTelling] = ours.loose_telling.min(theirs.loose_telling);
    traits[Trait::LeftLeading] = ours.loose_leading;
    traits[Trait::RightLeading] = theirs.loose_leading;
    traits[Trait::Extended] = if ours.is_whole() { 0.0 } else { how_many(setting.extensions) };
    traits[Trait::IdeographReplaced] =
        (ours.loose_ideographs > 0 && ours.loose_ideographs == theirs.loose_ideographs).into();
    let shortness = 300.0 / (300 + setting.names) as f32;
    traits[Trait::ReplacedInShortList] = shortness * traits[Trait::Replaced];
    traits[Trait::LooseInShortList] = shortness * ours.rarest_loose.max(theirs.rarest_loose);
    traits[Trait::ShortList] = shortness;
    traits[Trait::FirstShortened] =
        links.left[0].is_some_and(|link| !matches!(link.bond, Bond::Same | Bond::Typo { .. })).into();
    traits[Trait::Conflict] = is_conflict.into();
    for (word, link) in left.iter().zip(&links.left) {
        if let Some(link) = link {
            add_link(&mut traits, word, &right[link.to], link);
        }
    }
    traits[Trait::ShortenedAlone] = traits[Trait::FirstShortened] * (1.0 - traits[Trait::RarestShared]);
    traits
}

fn add_link(traits: &mut Traits, word: &Word, other: &Word, link: &Link) {
    let mut raise = |which, measure: f32| traits[which] = traits[which].max(measure);
    if link.bond == Bond::Same {
        raise(Trait::UniqueShared, (other.usage.count == 1 && other.is_spelt()).into());
        return raise(Trait::RarestShared, word.usage.weight.min(other.usage.weight));
    }
    raise(Trait::RespeltSiblings, how_many(other.siblings));
    if let Bond::Typo { edits } = link.bond {
        if word.is_spelt() {
            raise(Trait::FirstLetterTypo, (word.text.chars().next() != other.text.chars().next()).into());
            raise(Trait::ShortTypo, (word.shape.length.max(other.shape.length) <= 5).into());
            raise(Trait::RarestMistyped, other.usage.weight * link.likeness);
            raise(Trait::SoundChanged, (!word.sounds_like(other)).into());
            raise(Trait::RealWord, (word.usage.count > 0).into());
        }
        traits[Trait::Edits] += f32::from(edits);
    } else {
        traits[Trait::Abbreviations] += 1.0;
    }
}

fn is_loose_at_one_end(links: &[Option<Link>]) -> bool {
    let runs = links.chunk_by(|one, next| one.is_some() == next.is_some());
    runs.count() == 2 && links.iter().flatten().all(|link| link.bond == Bond::Same)
}

fn has_insertion(links: &[Option<Link>]) -> bool {
    links.iter().skip_while(|link| link.is_none()).skip_while(|link| link.is_some()).any(Option::is_some)
}

fn is_in_order(left: &[Word], links: &Alignment, counts: impl Fn(&Word) -> bool) -> bool {
    left.iter()
        .zip(&links.left)
        .filter(|(word, _)| counts(word))
        .filter_map(|(_, link)| *link)
        .is_sorted_by_key(|link| link.to)
}

fn has_opposites(left: &[Word], right: &[Word], links: &Alignment) -> bool {
    loose(left, &links.left).any(|word| loose(right, &links.right).any(|other| word.contrasts_with(other)))
}

fn loose<'a>(words: &'a [Word], links: &'a [Option<Link>]) -> impl Iterator<Item = &'a Word<'a>> {
    words.iter().zip(links).filter(|(_, link)| link.is_none()).map(|(word, _)| word)
}
