//! The passes that a plan is made of. Each reads one tile and writes the next.

mod capitals;
mod cuts;
mod ids;
mod key;
mod map;
mod mend;
mod names;
mod pad;
mod patterns;
mod redact;
mod replace;
mod rows;
mod short;
mod sorting;
mod spaces;

pub use capitals::CapitalsPass;
pub use map::CharMap;
pub use pad::PadPass;
pub use patterns::PatternPass;
pub use redact::RedactPass;
pub use short::Short;
pub use spaces::SpacesPass;

use crate::ops::ids::IdRule;
use crate::ops::patterns::Searches;
use crate::ops::redact::Search;
use crate::ops::replace::Replace;
use crate::ops::{Cut, MendOp, RowOp, RowScratch};
use crate::simd::Level;
use crate::{Complaint, End, Fault, Tile};

pub enum Pass {
    Map(Box<CharMap>),
    Spaces(SpacesPass),
    Capitals(CapitalsPass),
    Cut(Cut),
    Pad(PadPass),
    Id(Box<IdRule>),
    Replace(Box<Replace>),
    Pattern(Box<PatternPass>),
    SortWords { unique: bool },
    Key,
    Names,
    Redact(Box<RedactPass>),
    Mend(Box<dyn MendOp>),
    Row(Box<dyn RowOp>),
}

/// Working memory that the passes reuse.
#[derive(Default)]
pub struct Scratch {
    pub ends: Vec<u32>,
    /// Each with its row.
    pub complaints: Vec<(usize, Complaint)>,
    other_ends: Vec<u32>,
    masks: Vec<u64>,
    places: Vec<[u64; Search::COUNT]>,
    words: Vec<spaces::WordMasks>,
    texts: [String; 2],
    lines: Tile,
    row: RowScratch,
    searches: Searches,
    sorted: Vec<sorting::Word>,
}

impl Pass {
    /// Whether it can end a row of text as something else.
    pub fn can_reject(&self) -> bool {
        match self {
            Self::Id(rule) => rule.missing != End::Text,
            pass => matches!(pass, Self::Row(_)),
        }
    }

    /// Whether it is plain that it would leave a sealed tile as it is.
    #[inline(always)]
    pub fn skips(&self, level: Level, input: &Tile) -> bool {
        matches!(self, Self::Map(chars) if chars.keeps_ascii() && input.is_ascii(level))
    }

    /// Reads a sealed tile and writes one. It stops with `Fault::TooLarge` soon after the output passes `limit` bytes.
    pub fn run(
        &self,
        level: Level,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        out.truncate(0);
        match self {
            Self::Map(chars) => map::run(level, chars.as_ref(), input, out, limit, &mut scratch.texts)?,
            Self::Spaces(pass) => pass.run(level, input, out, &mut scratch.masks, &mut scratch.words),
            Self::Capitals(pass) => pass.run(level, input, out, limit, scratch)?,
            Self::Cut(cut) => cuts::run(level, cut, input, out, scratch),
            Self::Pad(pass) => pass.run(level, input, out, limit, scratch)?,
            Self::Id(rule) => ids::run(level, rule, input, out, scratch),
            Self::Pattern(pass) => pass.run(level, input, out, limit, scratch),
            Self::Replace(op) => replace::run(level, op, input, out, limit, scratch)?,
            Self::SortWords { unique } => sorting::run(level, *unique, input, out, &mut scratch.sorted),
            Self::Key => key::run(level, input, out, &mut scratch.masks),
            Self::Names => names::run(level, input, out, limit, scratch)?,
            Self::Redact(pass) => pass.run(level, input, out, limit, scratch)?,
            Self::Mend(op) => mend::run(level, op.as_ref(), input, out, limit, scratch)?,
            Self::Row(op) => rows::apply(level, op.as_ref(), input, out, limit, scratch)?,
        }
        out.seal();
        within(out.len(), limit)
    }
}

fn within(len: usize, limit: usize) -> Result<(), Fault> {
    if len > limit { Err(Fault::TooLarge) } else { Ok(()) }
}

fn as_text(row: &[u8]) -> Result<&str, Fault> {
    simdutf8::basic::from_utf8(row).map_err(|_| Fault::NotUtf8)
}
