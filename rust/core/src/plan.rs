//! Compiles a chain of operations into as few passes as they allow.

use std::ops::Range;

use crate::End;
use crate::kernel::{CapitalsPass, CharMap, PadPass, Pass, PatternPass, RedactPass, SpacesPass};
use crate::ops::letters::COMPOSE;
use crate::ops::whitespace::SpaceOp;
use crate::ops::{Cut, MapOp, Op, Sides, key};
use crate::simd::{Level, Simd};

pub struct Plan {
    /// The cuts that open the chain. They run as rows are gathered, so what they drop is never copied.
    cuts: Vec<Cut>,
    pub(crate) passes: Vec<Pass>,
    pub(crate) level: Level,
    pub(crate) max_length: Option<usize>,
    null: End,
    takes_short_rows: bool,
}

/// A pass that may still take in more operations.
enum Stage {
    Maps(Vec<Box<dyn MapOp>>),
    Done(Pass),
}

impl Plan {
    /// `null` is how a null row ends: `End::Null` or `End::Empty`.
    pub fn new(ops: impl IntoIterator<Item = Op>, null: End, max_length: Option<usize>, level: Level) -> Self {
        let mut stages = Vec::new();
        for op in ops {
            if op.needs_composed() {
                add(&mut stages, Op::Map(Box::new(COMPOSE)));
            }
            add(&mut stages, op);
        }
        let (mut cuts, mut passes) = (Vec::new(), Vec::new());
        // Beside other passes, masks trim faster than rows do.
        let only_cuts = stages.iter().all(|stage| match stage {
            Stage::Done(Pass::Spaces(pass)) => pass.as_trim().is_some(),
            stage => matches!(stage, Stage::Done(Pass::Cut(_))),
        });
        for stage in stages {
            match stage {
                Stage::Maps(ops) => passes.push(Pass::Map(Box::new(CharMap::new(ops)))),
                Stage::Done(Pass::Cut(cut)) if passes.is_empty() => cuts.push(cut),
                Stage::Done(Pass::Spaces(pass)) => match pass.as_trim().filter(|_| only_cuts) {
                    Some(sides) => cuts.push(Cut::Trim(sides)),
                    None => passes.push(Pass::Spaces(pass)),
                },
                Stage::Done(pass) => passes.push(pass),
            }
        }
        let takes_short_rows = passes.iter().all(Pass::takes_short_rows);
        Self { cuts, passes, level, max_length, null, takes_short_rows }
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// How a null row ends.
    pub fn null(&self) -> End {
        self.null
    }

    pub fn max_length(&self) -> Option<usize> {
        self.max_length
    }

    pub fn pass_count(&self) -> usize {
        self.passes.len()
    }

    /// Whether `run_short` knows all its passes.
    #[inline(always)]
    pub fn takes_short_rows(&self) -> bool {
        self.takes_short_rows
    }

    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    pub fn has_cuts(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// What the opening cuts leave of a row, the first `len` bytes of `source`. A `Source` gathers only this.
    #[inline(always)]
    pub fn cut<S: Simd>(&self, simd: S, source: &[u8], len: usize) -> Range<usize> {
        match self.cuts[..] {
            [] => 0..len,
            [ref only @ Cut::Trim(Sides::BOTH)] => {
                Cut::Trim(Sides::BOTH).by_masks(simd, source, len).unwrap_or_else(|| only.range(&source[..len]))
            }
            _ => Cut::range_of_all(simd, &self.cuts, source, len),
        }
    }

    /// If `cut` is all there is to do: the most bytes that a result can have and surely be within the limits.
    pub fn cuts_only_up_to(&self) -> Option<usize> {
        self.passes.is_empty().then(|| self.max_length.unwrap_or(usize::MAX).min(crate::MAX_VALUE_BYTES))
    }
}

fn add(stages: &mut Vec<Stage>, op: Op) {
    let pass = match (op, stages.as_mut_slice()) {
        (Op::Map(op), [.., Stage::Maps(ops)]) => return ops.push(op),
        (Op::Map(op), [.., Stage::Maps(ops), Stage::Done(Pass::Spaces(spaces))])
            if op.commutes_with_trimming() && !spaces.reads_words() =>
        {
            return ops.push(op);
        }
        (Op::Map(op), _) => return stages.push(Stage::Maps(vec![op])),
        (Op::Spaces(op), [.., Stage::Done(Pass::Spaces(spaces))]) => return spaces.add(op),
        (Op::Spaces(op), _) => {
            let mut spaces = SpacesPass::default();
            spaces.add(op);
            Pass::Spaces(spaces)
        }
        (Op::Capitals(style), _) => Pass::Capitals(CapitalsPass(style)),
        (Op::Cut(cut), _) => Pass::Cut(cut),
        (Op::Pad(op), _) => Pass::Pad(PadPass::new(op)),
        (Op::Pattern(op), _) => Pass::Pattern(Box::new(PatternPass::new(*op))),
        (Op::Id(rule), _) => Pass::Id(rule),
        (Op::Replace(op), _) => Pass::Replace(op),
        (Op::SortWords { unique }, _) => {
            add(stages, Op::Spaces(SpaceOp::Collapse));
            Pass::SortWords { unique }
        }
        (Op::JoinKey, _) => {
            key::folding_steps().into_iter().for_each(|step| add(stages, Op::Map(step)));
            Pass::Key
        }
        (Op::Names, _) => Pass::Names,
        (Op::Redact(op), _) => Pass::Redact(Box::new(RedactPass::new(*op))),
        (Op::Mend(op), _) => Pass::Mend(op),
        (Op::Row(op), _) => Pass::Row(op),
    };
    stages.push(Stage::Done(pass));
}

/// Runs `$body` on the plan's code path with `$cut` as `Plan::cut`, compiled apart for each kind of single
/// cut. Choosing the kind for each row made `keep_start` and `drop_end` 1.5 to 2.7 times slower, and Polars faster.
#[macro_export]
macro_rules! with_cut {
    ($plan:expr, $cut:ident => $body:expr) => {
        $crate::with_cut!($plan, $cut, $body,
            Trim($crate::ops::Sides::BOTH) Trim(sides)
            KeepStart(count) KeepEnd(count)
            DropStart(count) DropEnd(count)
        )
    };
    ($plan:expr, $cut:ident, $body:expr, $($kind:ident($($option:tt)*))*) => {
        match *$plan.cuts() {
            $([ref only @ $crate::ops::Cut::$kind($($option)*)] => $crate::dispatch!($plan.level(), simd => {
                let $cut = $crate::as_cut(#[inline(always)] move |source, len| {
                    $crate::ops::Cut::$kind($($option)*).by_masks(simd, source, len).unwrap_or_else(|| only.range(&source[..len]))
                });
                Some($body)
            }, else None),)*
            _ => None,
        }
        .unwrap_or_else(|| $crate::dispatch!($plan.level(), simd => {
            let $cut = $crate::as_cut(#[inline(always)] |source, len| $plan.cut(simd, source, len));
            $body
        }))
    };
}

/// Gives a closure its type, in a place where it can have attributes.
#[doc(hidden)]
#[inline(always)]
pub fn as_cut<F: Fn(&[u8], usize) -> Range<usize>>(cut: F) -> F {
    cut
}
