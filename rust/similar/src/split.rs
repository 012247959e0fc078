//! A text as its join key, with the places of its gaps.

use std::sync::LazyLock;

use textcleanse_core::ops::key;
use textcleanse_core::simd::Level;
use textcleanse_core::{End, Plan, Workspace};

/// No key holds these.
pub const GAP: char = '\t';
/// A gap with a bracket or a comma. What follows mostly qualifies the name.
pub const ASIDE: char = '\n';

#[derive(Clone, Default)]
pub struct Split {
    pub(crate) marked: String,
    /// Only texts of one block can match.
    pub(crate) block: u32,
}

impl Split {
    pub(crate) fn key(&self) -> String {
        let mut key = String::with_capacity(self.marked.len());
        key.extend(self.marked.split([GAP, ASIDE]));
        key
    }
}

/// Runs plans on one text at a time.
#[derive(Default)]
pub struct Splitter {
    work: Workspace,
    row: Vec<u8>,
}

impl Splitter {
    pub fn split(&mut self, text: &str, block: u32) -> Split {
        static FOLDING: LazyLock<Plan> = LazyLock::new(|| Plan::new(key::folding(), End::Null, None, Level::new()));
        let folded = self.run(&FOLDING, text).unwrap_or_default();
        let mut marked = String::with_capacity(folded.len());
        key::keep(folded, &mut marked, |gap, marked| {
            let opens_aside = !marked.is_empty() && gap.contains(['(', ',']);
            marked.push(if opens_aside { ASIDE } else { GAP });
        });
        Split { marked, block }
    }

    /// `None` if the plan makes no text of it.
    pub(crate) fn run(&mut self, plan: &Plan, text: &str) -> Option<&str> {
        let kept = plan.cuts().iter().fold(text, |text, cut| &text[cut.range(text.as_bytes())]);
        self.row.clear();
        self.row.extend(kept.as_bytes());
        self.row.push(End::Text as u8);
        let (row, end) = plan.run_one(&mut self.work, &self.row).ok()?;
        str::from_utf8(row.text()).ok().filter(|_| end == End::Text)
    }
}
