//! Decides the commonest conditions without CEL's interpreter, which allocates for every value and call.
//!
//! It never fails: a row in which anything is unusual is left undecided, and the interpreter has the last word.

use std::cmp::Ordering;

use cel::common::ast::operators as op;
use cel::common::ast::{CallExpr, Expr, LiteralValue};

use crate::fields;
use crate::functions::{IS_EQUAL, IS_IN, IS_UNEQUAL, TRIM_IF_TEXT};

/// A field's value in one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Boolean(bool),
    Whole(i64),
    Float(f64),
    Text(&'a str),
    /// One that only the interpreter knows.
    Other,
}

/// The values of up to `Block::MOST_ROWS` rows: all those of the first read, then those of the next.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub values: &'a [Scalar<'a>],
    pub rows: usize,
}

/// A bit for each row of a block. A row that is in neither mask is undecided.
#[derive(Clone, Copy, Default)]
pub struct Decided {
    pub holds: u64,
    pub fails: u64,
}

pub enum Test {
    Not(Box<Test>),
    Both(Box<Test>, Box<Test>),
    Either(Box<Test>, Box<Test>),
    /// The term is itself true or false.
    Flag(Term),
    Pair(Relation, Term, Term),
    Among(Term, Vec<Term>),
}

#[derive(Clone, Copy)]
pub enum Relation {
    Equal,
    Ordered(Ordering),
    StartsWith,
    EndsWith,
    Contains,
}

pub enum Term {
    Read(usize),
    Text(String),
    Constant(Scalar<'static>),
    Call(for<'a> fn(Scalar<'a>) -> Scalar<'a>, Box<Term>),
}

impl Block<'_> {
    pub const MOST_ROWS: usize = u64::BITS as usize;

    #[inline(always)]
    fn decide(self, verdict: impl Fn(usize) -> Option<bool>) -> Decided {
        let mut decided = Decided::default();
        for row in 0..self.rows {
            let verdict = verdict(row);
            decided.holds |= u64::from(verdict == Some(true)) << row;
            decided.fails |= u64::from(verdict == Some(false)) << row;
        }
        decided
    }
}

/// A call's target, if it has one, and its arguments.
fn operands(call: &CallExpr) -> Vec<&Expr> {
    call.target.as_deref().into_iter().chain(&call.args).map(|operand| &operand.expr).collect()
}

impl Test {
    /// `None` unless all of `expr` has a shortcut.
    pub fn of(expr: &Expr) -> Option<Self> {
        let Expr::Call(call) = expr else { return Term::of(expr).map(Self::Flag) };
        let inner = |expr| Self::of(expr).map(Box::new);
        let operands = operands(call);
        let pair = |relation| match operands[..] {
            [left, right] => Some(Self::Pair(relation, Term::of(left)?, Term::of(right)?)),
            _ => None,
        };
        let unless = |relation| pair(relation).map(|test| Self::Not(test.into()));
        let is_method = call.target.is_some();
        match (call.func_name.as_str(), &operands[..]) {
            (op::LOGICAL_NOT, [only]) => Some(Self::Not(inner(only)?)),
            (op::LOGICAL_AND, [left, right]) => Some(Self::Both(inner(left)?, inner(right)?)),
            (op::LOGICAL_OR, [left, right]) => Some(Self::Either(inner(left)?, inner(right)?)),
            (IS_EQUAL, _) => pair(Relation::Equal),
            (IS_UNEQUAL, _) => unless(Relation::Equal),
            (op::LESS, _) => pair(Relation::Ordered(Ordering::Less)),
            (op::GREATER, _) => pair(Relation::Ordered(Ordering::Greater)),
            (op::LESS_EQUALS, _) => unless(Relation::Ordered(Ordering::Greater)),
            (op::GREATER_EQUALS, _) => unless(Relation::Ordered(Ordering::Less)),
            ("startsWith", _) if is_method => pair(Relation::StartsWith),
            ("endsWith", _) if is_method => pair(Relation::EndsWith),
            ("contains", _) if is_method => pair(Relation::Contains),
            (IS_IN, [item, Expr::List(list)]) if list.optional_indices.is_empty() => {
                let members = list.elements.iter().map(|member| Term::literal(&member.expr));
                Some(Self::Among(Term::of(item)?, members.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    pub fn decide(&self, block: Block) -> Decided {
        match self {
            Self::Not(test) => {
                let Decided { holds, fails } = test.decide(block);
                Decided { holds: fails, fails: holds }
            }
            // The right side counts only where the left is decided, since some errors there end the evaluation.
            Self::Both(left, right) => {
                let (left, right) = (left.decide(block), right.decide(block));
                Decided { holds: left.holds & right.holds, fails: left.fails | left.holds & right.fails }
            }
            Self::Either(left, right) => {
                let (left, right) = (left.decide(block), right.decide(block));
                Decided { holds: left.holds | left.fails & right.holds, fails: left.fails & right.fails }
            }
            Self::Flag(term) => block.decide(|row| match term.value(block, row) {
                Scalar::Boolean(flag) => Some(flag),
                _ => None,
            }),
            Self::Pair(relation, left, right) => {
                block.decide(|row| relation.between(left.value(block, row), right.value(block, row)))
            }
            Self::Among(item, members) => block.decide(|row| {
                let item = Some(item.value(block, row)).filter(|item| *item != Scalar::Other)?;
                let mut verdicts = members.iter().map(|member| are_equal(item, member.value(block, row)));
                verdicts.find(|verdict| *verdict != Some(false)).unwrap_or(Some(false))
            }),
        }
    }
}

impl Relation {
    #[inline(always)]
    fn between(self, left: Scalar, right: Scalar) -> Option<bool> {
        match (self, left, right) {
            (Self::Equal, ..) => are_equal(left, right),
            (Self::Ordered(wanted), ..) => Some(order(left, right)? == wanted),
            (Self::StartsWith, Scalar::Text(text), Scalar::Text(part)) => Some(text.starts_with(part)),
            (Self::EndsWith, Scalar::Text(text), Scalar::Text(part)) => Some(text.ends_with(part)),
            (Self::Contains, Scalar::Text(text), Scalar::Text(part)) => Some(text.contains(part)),
            _ => None,
        }
    }
}

#[inline(always)]
fn are_equal(left: Scalar, right: Scalar) -> Option<bool> {
    match (left, right) {
        (Scalar::Text(left), Scalar::Text(right)) => Some(left == right),
        (Scalar::Other, _) | (_, Scalar::Other) => None,
        (Scalar::Null, other) | (other, Scalar::Null) => Some(other == Scalar::Null),
        (Scalar::Boolean(left), Scalar::Boolean(right)) => Some(left == right),
        _ => order(left, right).map(Ordering::is_eq),
    }
}

#[inline(always)]
fn order(left: Scalar, right: Scalar) -> Option<Ordering> {
    match (left, right) {
        (Scalar::Text(left), Scalar::Text(right)) => Some(left.cmp(right)),
        (Scalar::Whole(left), Scalar::Whole(right)) => Some(left.cmp(&right)),
        (Scalar::Whole(left), Scalar::Float(right)) => (left as f64).partial_cmp(&right),
        (Scalar::Float(left), Scalar::Whole(right)) => left.partial_cmp(&(right as f64)),
        (Scalar::Float(left), Scalar::Float(right)) => left.partial_cmp(&right),
        _ => None,
    }
}

impl Term {
    fn of(expr: &Expr) -> Option<Self> {
        let call = match expr {
            Expr::Ident(name) => return fields::read_called(name).map(Self::Read),
            Expr::Call(call) => call,
            other => return Self::literal(other),
        };
        let [operand] = operands(call)[..] else { return None };
        let function = match (call.func_name.as_str(), &call.target) {
            ("size", _) => size,
            ("int", None) => int,
            ("double", None) => double,
            (TRIM_IF_TEXT, None) => trim_if_text,
            _ => return None,
        };
        Some(Self::Call(function, Self::of(operand)?.into()))
    }

    fn literal(expr: &Expr) -> Option<Self> {
        let Expr::Literal(literal) = expr else { return None };
        Some(match literal {
            LiteralValue::String(text) => Self::Text(text.inner().into()),
            LiteralValue::Null => Self::Constant(Scalar::Null),
            LiteralValue::Boolean(flag) => Self::Constant(Scalar::Boolean(*flag.inner())),
            LiteralValue::Int(whole) => Self::Constant(Scalar::Whole(*whole.inner())),
            LiteralValue::Double(number) => Self::Constant(Scalar::Float(*number.inner())),
            LiteralValue::Bytes(_) | LiteralValue::UInt(_) => return None,
        })
    }

    #[inline(always)]
    fn value<'a>(&'a self, block: Block<'a>, row: usize) -> Scalar<'a> {
        match self {
            Self::Read(read) => block.values[read * block.rows + row],
            Self::Text(text) => Scalar::Text(text),
            Self::Constant(value) => *value,
            Self::Call(function, operand) => function(operand.inner_value(block, row)),
        }
    }

    /// It keeps the recursion out of `value`, so that can be inlined.
    #[inline(never)]
    fn inner_value<'a>(&'a self, block: Block<'a>, row: usize) -> Scalar<'a> {
        self.value(block, row)
    }
}

fn size(value: Scalar) -> Scalar {
    match value {
        Scalar::Text(text) => Scalar::Whole(text.chars().count() as i64),
        _ => Scalar::Other,
    }
}

fn int(value: Scalar) -> Scalar {
    match value {
        Scalar::Whole(_) => value,
        Scalar::Text(text) => text.parse().map_or(Scalar::Other, Scalar::Whole),
        _ => Scalar::Other,
    }
}

fn double(value: Scalar) -> Scalar {
    match value {
        Scalar::Float(_) => value,
        Scalar::Whole(whole) => Scalar::Float(whole as f64),
        Scalar::Text(text) => text.parse().map_or(Scalar::Other, Scalar::Float),
        _ => Scalar::Other,
    }
}

fn trim_if_text(value: Scalar) -> Scalar {
    match value {
        Scalar::Text(text) => Scalar::Text(text.trim_ascii()),
        _ => value,
    }
}
