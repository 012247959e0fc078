//! `regex_replace` on a tile, by the quickest of three ways that the pattern allows.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

use super::Scratch;
use super::masks::{Forward, IDEOGRAPHS, Text};
use super::sorter::Sorter;
use crate::ops::Texts;
use crate::ops::patterns::{Pattern, Piece, Search};
use crate::simd::{BLOCK, Level, Simd, bits, dispatch, first_bits};
use crate::tile::window;
use crate::{End, Tile};

pub struct PatternPass {
    op: Pattern,
    way: Way,
    literals: Texts,
}

enum Way {
    /// The pattern is a class of characters, or a run of them, and masks find those.
    Masks {
        members: Box<Sorter>,
        are_runs: bool,
    },
    /// A match is never empty and ignores its surroundings. It cannot hold a row end, which is not UTF-8.
    WholeTile,
    RowByRow,
}

/// The class that `syntax` is, and whether it takes a whole run of it.
fn as_class(syntax: &Hir) -> Option<(ClassUnicode, bool)> {
    match syntax.kind() {
        HirKind::Class(Class::Unicode(class)) => Some((class.clone(), false)),
        HirKind::Literal(literal) => {
            let mut chars = str::from_utf8(&literal.0).ok()?.chars();
            let c = chars.next().filter(|_| chars.next().is_none())?;
            Some((ClassUnicode::new([regex_syntax::hir::ClassUnicodeRange::new(c, c)]), false))
        }
        HirKind::Repetition(run) if run.min == 1 && run.max.is_none() && run.greedy => {
            Some((as_class(&run.sub)?.0, true))
        }
        _ => None,
    }
}

fn members(class: ClassUnicode) -> Sorter {
    // Members and others alternate between these.
    let edges: Vec<_> = class.iter().flat_map(|range| [u32::from(range.start()), u32::from(range.end()) + 1]).collect();
    let edges_up_to = move |c: char| edges.partition_point(|&edge| edge <= u32::from(c));
    let [chinese, korean] = IDEOGRAPHS.map(|range| [*range.start(), *range.end()].map(&edges_up_to));
    let are_alike = chinese[0] == chinese[1] && korean[0] == korean[1] && chinese[0] % 2 == korean[0] % 2;
    Sorter::new(move |c| (edges_up_to(c) % 2) as u8, are_alike)
}

impl PatternPass {
    pub fn new(op: Pattern) -> Self {
        let properties = op.syntax.properties();
        let way = match as_class(&op.syntax) {
            Some((class, are_runs)) if op.literals.len() == 1 => {
                Way::Masks { members: members(class).into(), are_runs }
            }
            _ if properties.look_set().is_empty() && properties.minimum_len() > Some(0) => Way::WholeTile,
            _ => Way::RowByRow,
        };
        Self { literals: op.literals.iter().collect::<Texts>().padded(), op, way }
    }

    /// It stops soon after the output passes `limit` bytes.
    pub(super) fn run(&self, level: Level, input: &Tile, out: &mut Tile, limit: usize, scratch: &mut Scratch) {
        match &self.way {
            Way::Masks { members, are_runs } => {
                dispatch!(level, simd => self.replace_members(simd, members, *are_runs, input, out, limit));
            }
            way => {
                // The last row end closes the tile as one text.
                let ends = match way {
                    Way::WholeTile => &[input.len() as u32 - 1],
                    _ => input.row_ends(level, &mut scratch.ends),
                };
                let (search, is_one_text) = (scratch.searches.of(&self.op), matches!(way, Way::WholeTile));
                dispatch!(level, simd => self.replace_matches(simd, search, (input, ends, is_one_text), out, limit));
            }
        }
    }

    #[inline(always)]
    fn replace_matches<S: Simd>(
        &self,
        simd: S,
        search: &mut Search,
        (input, ends, is_one_text): (&Tile, &[u32], bool),
        out: &mut Tile,
        limit: usize,
    ) {
        let mut start = 0;
        for &end in ends {
            let (padded, len) = (&input.padded()[start..], end as usize - start);
            let mut done = 0;
            if is_one_text || padded[len] == End::Text as u8 {
                done = self.op.replace(
                    &padded[..len],
                    search,
                    #[inline(always)]
                    |piece| {
                        let (bytes, len) = match piece {
                            Piece::Given(range) => (&padded[range.start..], range.len()),
                            Piece::Literal(index) => self.literals.onwards(index),
                        };
                        out.push_padded(simd, bytes, len);
                        out.len() <= limit
                    },
                );
            }
            out.push_padded(simd, &padded[done..], len + 1 - done);
            start = end as usize + 1;
        }
    }

    #[inline(always)]
    fn replace_members<S: Simd>(
        &self,
        simd: S,
        members: &Sorter,
        are_runs: bool,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
    ) {
        let ((literal, literal_len), mut from_member) = (self.literals.onwards(0), Forward::default());
        for at in (0..input.len()).step_by(BLOCK) {
            let text = Text::at(simd, input.padded(), at);
            let [firsts] = members.find(&text, [1]);
            let after = from_member.after(firsts, text.tails);
            let (gone, starts) = (firsts | after & text.tails, if are_runs { firsts & !after } else { firsts });
            let written = match literal_len {
                0 => text.block.compress(!gone, window(out.room(0), 0)),
                1 => text.block.set(starts, literal[0]).compress(!gone | starts, window(out.room(0), 0)),
                _ => {
                    let (mut kept, mut done) = ([0; 2 * BLOCK], 0);
                    let count = text.block.compress(!gone, window(&mut kept, 0));
                    for rank in bits(starts).map(|offset| (!gone & first_bits(offset)).count_ones() as usize) {
                        out.push_padded(simd, &kept[done..], rank - done);
                        out.push_padded(simd, literal, literal_len);
                        done = rank;
                        if out.len() > limit + BLOCK {
                            return;
                        }
                    }
                    out.push_padded(simd, &kept[done..], count - done);
                    0
                }
            };
            out.advance(written);
        }
        out.truncate(out.len() - input.filling());
    }
}
