//! `regex_replace` on a tile, by the quickest way that the pattern allows.

use std::ops::Range;
use std::sync::Arc;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use super::Scratch;
use crate::ops::Texts;
use crate::ops::patterns::{Pattern, Piece, Searches};
use crate::scan::classifier::Classifier;
use crate::scan::masks::{Forward, IDEOGRAPHS, TextBlock};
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
        members: Box<Classifier>,
        are_runs: bool,
    },
    /// A match is never empty and ignores its surroundings. It cannot hold a row end, which is not UTF-8.
    WholeTile,
    /// This finds in the whole tile what would match but for word boundaries, and only those rows are searched.
    Screened(Arc<Regex>),
    RowByRow,
}

/// The class that `syntax` is, and whether it takes a whole run of it.
fn as_class(syntax: &Hir) -> Option<(ClassUnicode, bool)> {
    match syntax.kind() {
        HirKind::Class(Class::Unicode(class)) => Some((class.clone(), false)),
        HirKind::Literal(literal) => {
            let mut chars = str::from_utf8(&literal.0).ok()?.chars();
            let c = chars.next().filter(|_| chars.next().is_none())?;
            Some((ClassUnicode::new([ClassUnicodeRange::new(c, c)]), false))
        }
        HirKind::Repetition(run) if run.min == 1 && run.max.is_none() && run.greedy => {
            Some((as_class(&run.sub)?.0, true))
        }
        _ => None,
    }
}

fn without_boundaries(syntax: &Hir) -> Hir {
    match syntax.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Capture(group) => without_boundaries(&group.sub),
        HirKind::Repetition(run) => Hir::repetition(Repetition { sub: without_boundaries(&run.sub).into(), ..*run }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_boundaries).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(without_boundaries).collect()),
        _ => syntax.clone(),
    }
}

fn members(class: ClassUnicode) -> Classifier {
    // Members and others alternate between these.
    let edges: Vec<_> = class.iter().flat_map(|range| [u32::from(range.start()), u32::from(range.end()) + 1]).collect();
    let edges_up_to = move |c: char| edges.partition_point(|&edge| edge <= u32::from(c));
    let [chinese, korean] = IDEOGRAPHS.map(|range| [*range.start(), *range.end()].map(&edges_up_to));
    let are_alike = chinese[0] == chinese[1] && korean[0] == korean[1] && chinese[0] % 2 == korean[0] % 2;
    Classifier::new(move |c| (edges_up_to(c) % 2) as u8, are_alike)
}

impl PatternPass {
    pub fn new(op: Pattern) -> Self {
        let properties = op.syntax.properties();
        let way = match as_class(&op.syntax) {
            Some((class, are_runs)) if op.literals.len() == 1 => {
                Way::Masks { members: members(class).into(), are_runs }
            }
            _ if properties.minimum_len() <= Some(0) || properties.look_set().contains_anchor() => Way::RowByRow,
            _ if properties.look_set().is_empty() => Way::WholeTile,
            _ => Regex::builder()
                .build_from_hir(&without_boundaries(&op.syntax))
                .map_or(Way::RowByRow, |screen| Way::Screened(screen.into())),
        };
        Self { literals: op.literals.iter().collect::<Texts>().padded(), op, way }
    }

    /// It stops soon after the output passes `limit` bytes.
    pub(super) fn run(&self, level: Level, input: &Tile, out: &mut Tile, limit: usize, scratch: &mut Scratch) {
        let Scratch { ends, searches, .. } = scratch;
        match &self.way {
            Way::Masks { members, are_runs } => {
                dispatch!(level, simd => self.replace_members(simd, members, *are_runs, input, out, limit));
            }
            Way::WholeTile => self.replace_in(level, std::iter::once(0..input.len() - 1), input, out, limit, searches),
            Way::Screened(screen) => {
                let (cache, mut from) = (&mut searches.of(screen).0, 0);
                let mut rows = input.rows(level, ends).ranges();
                let suspects: Vec<_> = std::iter::from_fn(|| {
                    let found =
                        screen.search_half_with(cache, &Input::new(input.text()).range(from..).earliest(true))?;
                    rows.find(|row| row.end >= found.offset()).inspect(|row| from = row.end + 1)
                })
                .collect();
                self.replace_in(level, suspects.into_iter(), input, out, limit, searches);
            }
            Way::RowByRow => {
                let rows = input.rows(level, ends).ranges().filter(|row| input.text()[row.end] == End::Text as u8);
                self.replace_in(level, rows, input, out, limit, searches);
            }
        }
    }

    /// Searches each of `parts` as one text, and copies what lies between them.
    fn replace_in(
        &self,
        level: Level,
        parts: impl Iterator<Item = Range<usize>>,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        searches: &mut Searches,
    ) {
        let (search, padded, mut done) = (searches.of(&self.op.regex), input.padded(), 0);
        dispatch!(level, simd => for part in parts {
            // What came before the part is copied with its first piece, if it has one.
            let mut earlier = part.start - done;
            let last_end = self.op.replace(&padded[part.clone()], search, #[inline(always)] |piece| {
                let (bytes, len) = match piece {
                    Piece::Given(range) => (&padded[part.start + range.start - earlier..], earlier + range.len()),
                    Piece::Literal(index) => self.literals.onwards(index),
                };
                earlier = 0;
                out.push_padded(simd, bytes, len);
                out.len() <= limit
            });
            done = part.start + last_end - earlier;
        });
        out.push(&input.text()[done..]);
    }

    #[inline(always)]
    fn replace_members<S: Simd>(
        &self,
        simd: S,
        members: &Classifier,
        are_runs: bool,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
    ) {
        let ((literal, literal_len), mut from_member) = (self.literals.onwards(0), Forward::default());
        for at in (0..input.len()).step_by(BLOCK) {
            let text = TextBlock::at(simd, input.padded(), at);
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
