//! The `if` of a rule: a CEL expression over a row's fields. It knows nothing of Python or Arrow.
//!
//! | Step | Where |
//! |---|---|
//! | Names that CEL's grammar forbids are hidden from its parser | `names` |
//! | Each field in the syntax tree becomes a variable, which tells what the condition reads | `fields` |
//! | Text that is compared with a number is found before any row is read, where the types are known | `kinds` |
//! | Otherwise the comparison fails in its row | `functions` |
//! | Plain comparisons of plain values are decided without the interpreter | `shortcut` |

mod fields;
mod functions;
mod kinds;
mod names;
mod re2;
mod shortcut;

use cel::common::ast::Expr;
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;
use cel::{Context, IdedExpr};

pub use cel::common::types;
pub use fields::Read;
pub use kinds::Kind;
pub use shortcut::{Block, Decided, Scalar};

/// A field's value in one row.
pub type Value<'a> = Box<dyn Val + 'a>;

/// Why a condition is refused.
#[derive(Debug, PartialEq)]
pub enum Mistake {
    Syntax(String),
    UnknownFunction(String),
    /// It has `ctx` without a field.
    WholeContext,
    NotBoolean,
    /// It compares text with a number or a boolean.
    Mismatch,
}

pub struct Condition {
    tree: IdedExpr,
    reads: Vec<Read>,
    shortcut: Option<shortcut::Test>,
}

impl Condition {
    pub fn new(source: &str) -> Result<Self, Mistake> {
        let parsed = functions::environment().parser().parse(&names::hide(source));
        let mut tree = parsed.map_err(|errors| {
            Mistake::Syntax(errors.errors.first().map_or_else(String::new, |error| names::reveal(&error.msg)))
        })?;
        let reads = fields::replace(&mut tree)?;
        let condition = Self { shortcut: shortcut::Test::of(&tree.expr), tree, reads };
        match condition.kind(&[])? {
            Kind::Boolean | Kind::Unknown => Ok(condition),
            _ => Err(Mistake::NotBoolean),
        }
    }

    pub fn reads(&self) -> &[Read] {
        &self.reads
    }

    /// The kind of its result, if the first of its reads have these kinds.
    pub fn kind(&self, of_reads: &[Kind]) -> Result<Kind, Mistake> {
        kinds::infer(&self.tree, of_reads)
    }

    /// Whether `decide` can decide any row.
    pub fn has_shortcut(&self) -> bool {
        self.shortcut.is_some()
    }

    /// What `holds` would say, for the rows where that is quick to tell.
    pub fn decide(&self, block: Block) -> Decided {
        self.shortcut.as_ref().map_or_else(Decided::default, |test| test.decide(block))
    }

    /// Whether it holds, or why that cannot be said. There is one of `values` for each of its reads.
    pub fn holds(&self, values: &[Value]) -> Result<bool, String> {
        let row = Row(values);
        let mut context = Context::with_env(functions::environment().clone());
        context.set_variable_resolver(&row);
        let result = cel::Value::resolve_val(&self.tree, &context).map_err(|error| error.to_string())?;
        let verdict = result.downcast_ref::<types::CelBool>().map(|verdict| *verdict.inner());
        verdict.ok_or_else(|| "it does not give true or false".into())
    }
}

struct Row<'a>(&'a [Value<'a>]);

impl VariableResolver for Row<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        Some(CowVal::Borrowed(self.0.get(fields::read_called(variable)?)?.as_ref()))
    }
}

/// The expressions directly inside one.
fn children(expr: &Expr) -> Vec<&IdedExpr> {
    match expr {
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Expr::Comprehension(each) => vec![&each.iter_range, &each.loop_step],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Select(select) => vec![&select.operand],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::types::{CelInt, CelString};
    use super::*;

    fn reads(source: &str) -> Vec<String> {
        let show = |read: &Read| format!("{}{}", read.path.join("/"), if read.is_test { "?" } else { "" });
        Condition::new(source).unwrap().reads().iter().map(show).collect()
    }

    fn on_text(source: &str, text: &str) -> Result<bool, String> {
        Condition::new(source).unwrap().holds(&[Box::new(CelString::from(text))])
    }

    #[test]
    fn a_field_is_one_read_however_it_is_written() {
        assert_eq!(reads("a.b == ctx.a.b && ctx['a']['b'].size() > c[0]"), ["a/b", "c"]);
    }

    #[test]
    fn tests_of_presence_are_reads_of_their_own() {
        assert_eq!(reads("has(a) && has(ctx['b c']) && 'd' in ctx && a == 1"), ["a?", "b c?", "d?", "a"]);
    }

    #[test]
    fn a_loop_variable_is_a_field_only_outside_its_loop() {
        assert_eq!(reads("tags.exists(t, has(t.x) && t.x == u) && t == 1"), ["tags", "u", "t"]);
    }

    #[test]
    fn a_field_may_have_any_name() {
        assert_eq!(reads("namespace == 'if' && größe > 1 && type(list) == string"), ["namespace", "größe", "list"]);
    }

    #[test]
    fn text_that_looks_like_a_hidden_name_stays_as_it_is() {
        assert_eq!(on_text(r"a == 'has größe\tas'", "has größe\tas"), Ok(true));
    }

    #[test]
    fn text_is_never_just_unequal_to_a_number() {
        for source in ["a == 5", "a != 5.0", "a in [5, 6]"] {
            assert!(on_text(source, "5").is_err(), "{source}");
        }
    }

    #[test]
    fn a_list_may_hold_both_kinds() {
        assert_eq!(Condition::new("a in ['5', 6]").unwrap().holds(&[Box::new(CelInt::from(5))]), Ok(false));
    }

    #[test]
    fn a_number_may_be_padded() {
        assert_eq!(on_text("int(a) == 12 && double(a) > 11.5 && int(2.5) == 2", " 12\t"), Ok(true));
    }

    #[test]
    fn mistakes_are_found_without_any_row() {
        let mistake = |source| Condition::new(source).err().unwrap();
        assert_eq!(mistake("a.lower() == 'x'"), Mistake::UnknownFunction("lower".into()));
        assert_eq!(mistake("size(a) == 'x'"), Mistake::Mismatch);
        assert_eq!(mistake("size(a) + 1"), Mistake::NotBoolean);
        assert_eq!(mistake("size(ctx) > 1"), Mistake::WholeContext);
    }
}
