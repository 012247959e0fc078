//! What is measured about a value and a candidate, and what each measure weighs. `benches/fit.py` fits the weights.

use std::ops::{Index, IndexMut};

macro_rules! traits {
    ($($(#[$meaning:meta])* $name:ident: $matching:literal, $clustering:literal;)*) => {
        #[derive(Clone, Copy)]
        pub enum Trait { $($(#[$meaning])* $name,)* }

        const COUNT: usize = [$(Trait::$name),*].len();
        pub const MATCHING: Traits = Traits([$($matching),*]);
        pub const CLUSTERING: Traits = Traits([$($clustering),*]);
    };
}

// The value is the left side. A "loose" word is paired with none. The weights are for matching, and for clustering.
traits! {
    /// Always 1.
    Base: -2.41, -2.28;
    /// The weighted share of the side's words that are paired.
    LeftShare: 0.35, 0.57;
    RightShare: 0.32, 0.48;
    /// The same for the left, before any bracket or comma.
    LeftMainShare: 1.43, 1.65;
    /// Whether neither has a loose word.
    BothWhole: 0.05, 0.39;
    /// The same before any bracket or comma.
    BothMainWhole: 1.23, 1.33;
    /// The weight of the side's rarest loose word.
    LeftLoose: -0.70, -1.41;
    RightLoose: -0.25, -0.89;
    /// The lesser of those two: one word has taken another's place.
    Replaced: 0.00, -0.37;
    /// The share of letter triples that the two have in common.
    Overlap: 0.44, 0.39;
    /// The paired weight, up to that of three rare words.
    Evidence: 3.33, 3.16;
    /// The weight of the rarest word that both have.
    RarestShared: 0.78, 1.53;
    /// A half for each side whose first word is paired; and the same for the last.
    First: 0.00, 0.00;
    Last: 0.62, 0.27;
    /// Whether paired words come in another order.
    Reordered: -0.35, -0.01;
    /// The letters that typos change.
    Edits: -0.27, -0.88;
    /// Whether a typo changes a word's first letter.
    FirstLetterTypo: -0.97, -1.65;
    /// Whether a supposed typo is a word of another name.
    RealWord: -0.79, -0.91;
    /// The words that are paired with a shorter form.
    Abbreviations: -0.71, -0.01;
    /// Whether a loose word on the right is all that tells the candidate from other names, and from how many.
    LooseSiblings: -1.51, -1.28;
    /// The same where the left has a loose word too.
    ReplacedSiblings: -0.93, -0.80;
    /// The same for a word that is paired with another spelling.
    RespeltSiblings: -0.74, -1.03;
    /// Whether the side has a loose number, and there is no conflict.
    LeftNumber: -1.00, -1.00;
    RightNumber: -1.00, -1.00;
    /// Whether a side has a loose word such as `north` or `women`.
    LooseContrast: -0.84, -0.94;
    /// The weight of the side's loose words before any bracket or comma, up to that of two rare words.
    LeftLooseMain: -0.44, -0.64;
    RightLooseMain: -1.35, -1.16;
    /// Whether both have a loose word after a bracket or comma.
    AsideReplaced: -1.02, -1.18;
    /// Whether the right has a loose word between two paired ones.
    RightInserted: -0.40, -0.35;
    /// Whether the side's first word is loose.
    LeftFirstLoose: -0.47, -0.39;
    RightFirstLoose: -0.66, -0.31;
    /// Whether the two have a word that no other name holds.
    UniqueShared: 1.23, 1.18;
    /// Whether the side is one word.
    LeftOneWord: -0.24, 0.00;
    RightOneWord: -1.95, -1.44;
    /// Whether the side has loose words, but only small ones such as `the` and `Ltd`, and the other side has none.
    LeftLooseSmall: 0.74, 0.79;
    RightLooseSmall: 0.47, 0.43;
    /// Whether the value is the candidate, word for word, with the start or the end cut off.
    CutShort: 0.49, 0.00;
    /// The weight of the rarest word on the right that is paired with a typo of it.
    RarestMistyped: 1.46, 1.92;
    /// Whether a typo changes the consonants that are heard, as from `Ireland` to `Iceland`.
    SoundChanged: -0.85, -0.48;
    /// Whether a typo is in a word of five letters at most.
    ShortTypo: -0.53, -0.70;
    /// How often the side's loose words alone tell names apart; and the lesser of the two.
    LeftTelling: -1.44, -1.25;
    RightTelling: -1.35, -0.87;
    BothTelling: -0.54, -0.29;
    /// The weight of the side's rarest loose word, less so far as names use it as an ending.
    LeftLeading: -0.46, -1.11;
    RightLeading: -0.17, -0.69;
    /// Where the left has a loose word, how many names are the candidate with one more word.
    Extended: -0.91, -1.01;
    /// From 0 to 1, the shorter the reference is. A short one cannot show which words tell names apart.
    ShortList: 0.57, 0.62;
    /// That, times `Replaced`; and times the weight of the rarest loose word.
    ReplacedInShortList: -1.50, -1.53;
    LooseInShortList: -0.12, -0.22;
    /// Whether the first word, which mostly names the thing, is paired with a shorter or longer form.
    FirstShortened: -0.61, -0.53;
    /// That, so far as the two have no rare word in common.
    ShortenedAlone: -1.50, -1.50;
    /// Whether they name other numbers, single letters or opposites. It is set, not fitted: such pairs must not match.
    Conflict: -7.00, -7.00;
    /// Whether an ideograph stands in another's place, as in 北京 and 南京. It is set too, for want of labelled data.
    IdeographReplaced: -2.00, -2.00;
    /// In a cluster, the logarithm of the value's count. Few typos are made twice.
    Repeated: 0.00, -0.91;
}

#[derive(Clone, Copy)]
pub struct Traits(pub [f32; COUNT]);

impl Traits {
    pub(crate) const NONE: Self = Self([0.0; COUNT]);

    /// The odds that the two are one thing.
    pub(crate) fn odds(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(measure, weight)| measure * weight).sum::<f32>().exp()
    }
}

impl Index<Trait> for Traits {
    type Output = f32;

    fn index(&self, which: Trait) -> &f32 {
        &self.0[which as usize]
    }
}

impl IndexMut<Trait> for Traits {
    fn index_mut(&mut self, which: Trait) -> &mut f32 {
        &mut self.0[which as usize]
    }
}
