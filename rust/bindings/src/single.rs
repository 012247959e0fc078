//! Cleanses one `str`. Where the result says the same, it is the caller's own object.

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::PyString;
use textcleanse_core::simd::{Simd, dispatch};
use textcleanse_core::{End, Plan, Row, Tile};

use crate::strings::{self, Ascii, Units};
use crate::threads::{Memory, with_memory};

type Text<'py> = Bound<'py, PyString>;

/// `None` if the value fails, or memory does.
#[inline(never)]
pub fn cleanse<'py>(plan: &Plan, text: &Text<'py>) -> Option<Bound<'py, PyAny>> {
    let quick = dispatch!(plan.level(), simd => {
        match Units::of(text)? {
            Units::Ascii(given) if only_cuts(plan, given) => cut_directly(simd, plan, text, given),
            units if plan.takes_short_rows() => in_one_block(simd, plan, text, units),
            _ => None,
        }
    }, else None);
    quick.map(Bound::into_any).or_else(|| in_a_tile(plan, text))
}

#[inline(always)]
pub fn only_cuts(plan: &Plan, given: Ascii) -> bool {
    plan.cuts_only_up_to().is_some_and(|most| given.bytes().len() <= most)
}

/// The result with no copy in between, where there are `only_cuts`.
#[inline(always)]
pub fn cut_directly<'py, S: Simd>(simd: S, plan: &Plan, text: &Text<'py>, given: Ascii) -> Option<Text<'py>> {
    let kept = plan.cut(simd, given.bytes(), given.bytes().len());
    if kept.len() == given.bytes().len() && is_plain(text) {
        Some(text.clone())
    } else {
        strings::slice(text.py(), simd, given, kept)
    }
}

#[inline(always)]
fn in_one_block<'py, S: Simd>(simd: S, plan: &Plan, text: &Text<'py>, units: Units) -> Option<Text<'py>> {
    let given = units.short(simd)?;
    let result = plan.run_short(if plan.has_cuts() {
        given.narrowed(
            #[inline(always)]
            |row, len| plan.cut(simd, row, len),
        )?
    } else {
        given
    })?;
    if result.block().differs(given.block()) == 0 && is_plain(text) {
        Some(text.clone())
    } else {
        strings::make_short(text.py(), result.block(), result.len())
    }
}

#[inline(never)]
fn in_a_tile<'py>(plan: &Plan, text: &Text<'py>) -> Option<Bound<'py, PyAny>> {
    with_memory(|Memory { work, staged }| {
        dispatch!(plan.level(), simd => {
            staged.truncate(0);
            let (place, is_whole) = stage(simd, plan, Units::of(text)?, staged);
            let given = Staged::new(text.clone(), place, is_whole);
            match plan.run_one(work, staged.text()) {
                Ok((row, End::Text)) => given.reuse_or_make(simd, staged, row).map(Bound::into_any),
                Ok((_, End::Null)) => Some(text.py().None().into_bound(text.py())),
                _ => None,
            }
        })
    })
}

/// An instance of a subclass is never a result.
#[inline(always)]
fn is_plain(text: &Text) -> bool {
    text.is_exact_instance_of::<PyString>()
}

/// Appends a row of UTF-8, narrowed by the plan's cuts. Returns its place, and whether that is exactly the text.
#[inline(always)]
pub fn stage<S: Simd>(simd: S, plan: &Plan, units: Units, staged: &mut Tile) -> (Range<usize>, bool) {
    let start = staged.len();
    let mut is_whole = units.push_to(simd, staged);
    if plan.has_cuts() {
        let kept = plan.cut(simd, &staged.padded()[start..], staged.len() - start);
        is_whole &= kept.len() == staged.len() - start;
        staged.narrow_tail(start, kept);
    }
    let place = start..staged.len();
    staged.push_row(b"", End::Text);
    (place, is_whole)
}

/// A `str` whose text is in a tile.
pub struct Staged<'py> {
    text: Text<'py>,
    pub place: Range<usize>,
    is_reusable: bool,
}

impl<'py> Staged<'py> {
    #[inline(always)]
    pub fn new(text: Text<'py>, place: Range<usize>, is_whole: bool) -> Self {
        Self { is_reusable: is_whole && is_plain(&text), text, place }
    }

    #[inline(always)]
    pub fn reuse_or_make<S: Simd>(&self, simd: S, staged: &Tile, result: Row) -> Option<Text<'py>> {
        if self.is_reusable & result.equals(simd, staged.row(self.place.clone())) {
            Some(self.text.clone())
        } else {
            strings::make(self.text.py(), simd, result)
        }
    }
}
