//! As much of a type checker as it takes to see that text is compared with something else.

use cel::IdedExpr;
use cel::common::ast::operators as op;
use cel::common::ast::{CallExpr, Expr, LiteralValue};
use cel::common::types::Kind as CelKind;
use cel::common::value::Val;

use crate::functions::{IS_EQUAL, IS_IN, IS_UNEQUAL};
use crate::{Mistake, children, fields};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Boolean,
    /// A list, a map, a null or a time.
    Other,
    Unknown,
}

impl Kind {
    pub fn of(value: &dyn Val) -> Self {
        match value.get_type().kind() {
            CelKind::String => Self::Text,
            CelKind::Int | CelKind::UInt | CelKind::Double => Self::Number,
            CelKind::Boolean => Self::Boolean,
            _ => Self::Other,
        }
    }

    fn clashes_with(self, other: Self) -> bool {
        matches!((self, other), (Self::Text, Self::Number | Self::Boolean) | (Self::Number | Self::Boolean, Self::Text))
    }
}

pub fn infer(tree: &IdedExpr, of_reads: &[Kind]) -> Result<Kind, Mistake> {
    let inner = children(&tree.expr).into_iter().map(|child| infer(child, of_reads)).collect::<Result<Vec<_>, _>>()?;
    Ok(match &tree.expr {
        Expr::Literal(LiteralValue::Null) => Kind::Unknown,
        Expr::Literal(literal) => Kind::of(literal.to_val().as_ref()),
        Expr::Ident(name) => {
            fields::read_called(name).and_then(|read| of_reads.get(read)).map_or(Kind::Unknown, |&kind| kind)
        }
        Expr::List(_) | Expr::Map(_) => Kind::Other,
        Expr::Call(call) if is_mismatch(call, &inner, of_reads)? => return Err(Mistake::Mismatch),
        Expr::Call(call) => result_of(&call.func_name, &inner),
        _ => Kind::Unknown,
    })
}

/// `operands` are the kinds of the call's target and arguments.
fn is_mismatch(call: &CallExpr, operands: &[Kind], of_reads: &[Kind]) -> Result<bool, Mistake> {
    Ok(match (call.func_name.as_str(), operands) {
        (IS_EQUAL | IS_UNEQUAL | op::ADD, [left, right]) => left.clashes_with(*right),
        (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, [left, right]) => left.clashes_with(*right),
        (op::SUBSTRACT | op::MULTIPLY | op::DIVIDE | op::MODULO | op::NEGATE, _) => operands.contains(&Kind::Text),
        (op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT, _) => operands.contains(&Kind::Text),
        ("contains" | "startsWith" | "endsWith" | "matches", _) => {
            operands.iter().any(|kind| kind.clashes_with(Kind::Text))
        }
        (IS_IN, [item, _]) => {
            let Expr::List(list) = &call.args[1].expr else { return Ok(false) };
            let members = list.elements.iter().map(|member| infer(member, of_reads)).collect::<Result<Vec<_>, _>>()?;
            !members.is_empty() && members.iter().all(|member| member.clashes_with(*item))
        }
        _ => false,
    })
}

fn result_of(function: &str, operands: &[Kind]) -> Kind {
    match function {
        "size" | "int" | "uint" | "double" | "indexOf" | "lastIndexOf" => Kind::Number,
        op::MULTIPLY | op::DIVIDE | op::MODULO => Kind::Number,
        "string" | "trim" | "lowerAscii" | "upperAscii" | "substring" | "replace" | "charAt" | "join" => Kind::Text,
        op::ADD | op::SUBSTRACT => {
            operands.iter().copied().find(|kind| matches!(kind, Kind::Text | Kind::Number)).unwrap_or(Kind::Unknown)
        }
        _ => Kind::Unknown,
    }
}
