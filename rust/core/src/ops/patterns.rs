//! `regex_replace`.

use std::sync::{Arc, Weak};

use regex_automata::meta::{Cache, Regex};
use regex_automata::util::captures::Captures;
use regex_automata::util::iter::Searcher;
use regex_automata::{Anchored, Input, PatternID};
use regex_syntax::hir::Hir;

use super::{BuildError, Op, Spec};
use crate::MAX_VALUE_BYTES;

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "regex_replace" {
        return Ok(None);
    }
    let syntax = parse(spec.text("pattern").unwrap_or_default())?;
    let regex = compile(&syntax)?;
    let group = |name: &str| {
        let by_name = || regex.group_info().to_index(PatternID::ZERO, name);
        let found = name.parse().ok().or_else(by_name).filter(|&number| number < regex.captures_len());
        found.ok_or_else(|| BuildError::Group(name.into()))
    };
    let groups = spec.texts("groups")?.iter().map(group).collect::<Result<_, _>>()?;
    let literals = spec.texts("literals")?.iter().map(String::from).collect();
    Ok(Some(Op::Pattern(Box::new(Pattern { syntax, regex: regex.into(), literals, groups }))))
}

pub(super) fn parse(pattern: &str) -> Result<Hir, BuildError> {
    regex_syntax::parse(pattern).map_err(|error| {
        // Its message draws the pattern above the line that says what is wrong.
        BuildError::Pattern(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").into())
    })
}

pub(super) fn compile(syntax: &Hir) -> Result<Regex, BuildError> {
    Regex::builder().build_from_hir(syntax).map_err(|_| BuildError::Pattern("it is too large".into()))
}

/// The working memory of one pattern.
pub struct Search(pub Cache, Captures);

/// One thread's searches. With the pattern's own, all threads but the first take a lock each time.
#[derive(Default)]
pub struct Searches(Vec<(Weak<Regex>, Search)>);

impl Searches {
    pub fn of(&mut self, regex: &Arc<Regex>) -> &mut Search {
        let at = self.0.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(regex)).unwrap_or_else(|| {
            self.0.retain(|(known, _)| known.strong_count() > 0);
            self.0.push((Arc::downgrade(regex), Search(regex.create_cache(), regex.create_captures())));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }
}

pub struct Pattern {
    pub(crate) syntax: Hir,
    pub(crate) regex: Arc<Regex>,
    /// The replacement: these, with a group between each two.
    pub(crate) literals: Vec<String>,
    groups: Vec<usize>,
}

/// A part of a result.
pub enum Piece {
    Given(std::ops::Range<usize>),
    Literal(usize),
}

impl Pattern {
    /// Shows `push` the result of `text` up to the end of the last match, for as long as it returns true.
    /// Returns where that match ends.
    #[inline(always)]
    pub(crate) fn replace(
        &self,
        text: &[u8],
        Search(cache, captures): &mut Search,
        mut push: impl FnMut(Piece) -> bool,
    ) -> usize {
        let (mut matches, mut done) = (Searcher::new(Input::new(text)), 0);
        while let Some(found) = matches.advance(|input| Ok(self.regex.search_with(cache, input))) {
            let mut has_room = push(Piece::Given(done..found.start())) && push(Piece::Literal(0));
            done = found.end();
            if !self.groups.is_empty() {
                let input = Input::new(text).span(found.span()).anchored(Anchored::Yes);
                self.regex.search_captures_with(cache, &input, captures);
                has_room &= self.groups.iter().enumerate().all(|(index, &group)| {
                    push(Piece::Given(captures.get_group(group).map_or(0..0, |span| span.range())))
                        && push(Piece::Literal(index + 1))
                });
            }
            if !has_room {
                break;
            }
        }
        done
    }

    pub(super) fn apply(&self, text: &str, out: &mut String) {
        let done = self.replace(text.as_bytes(), Searches::default().of(&self.regex), |piece| {
            out.push_str(match piece {
                Piece::Given(range) => &text[range],
                Piece::Literal(index) => &self.literals[index],
            });
            out.len() <= MAX_VALUE_BYTES
        });
        out.push_str(&text[done..]);
    }
}
