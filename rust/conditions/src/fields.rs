//! Finds the fields in a syntax tree, and puts a numbered variable in the place of each.

use cel::IdedExpr;
use cel::common::ast::operators::{EQUALS, IN, INDEX, NOT_EQUALS};
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue};

use crate::names::reveal;
use crate::{Mistake, functions};

const TYPE_NAMES: [&str; 10] = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];
/// No name in a condition can start with it.
const VARIABLE: char = '#';

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// The field's name, with those of the objects that it is in.
    pub path: Vec<String>,
    /// Whether it asks only if the field is there.
    pub is_test: bool,
}

/// Returns what each variable stands for.
pub fn replace(tree: &mut IdedExpr) -> Result<Vec<Read>, Mistake> {
    let mut finder = Finder::default();
    finder.visit(&mut tree.expr)?;
    Ok(finder.reads)
}

/// The number of the read that a variable stands for.
pub fn read_called(variable: &str) -> Option<usize> {
    variable.strip_prefix(VARIABLE)?.parse().ok()
}

#[derive(Default)]
struct Finder {
    reads: Vec<Read>,
    /// The variables of the loops that the visit is in.
    locals: Vec<String>,
}

impl Finder {
    fn visit(&mut self, expr: &mut Expr) -> Result<(), Mistake> {
        if let Some(read) = self.as_read(expr) {
            *expr = self.variable(read)?;
            return Ok(());
        }
        match expr {
            Expr::Call(call) if reveal(&call.func_name) == "has" => {
                let [IdedExpr { expr: Expr::Select(select), .. }] = &mut call.args[..] else {
                    return Err(Mistake::Syntax("has() takes the name of a field".into()));
                };
                select.test = true;
                *expr = Expr::Select(std::mem::take(select));
                self.visit(expr)?;
            }
            Expr::Call(call) => self.visit_call(call)?,
            Expr::Comprehension(each) => {
                self.visit(&mut each.iter_range.expr)?;
                let outer = self.locals.len();
                self.locals.extend([each.iter_var.clone(), each.accu_var.clone()]);
                self.visit(&mut each.loop_step.expr)?;
                self.locals.truncate(outer);
            }
            Expr::Select(select) => {
                select.field = reveal(&select.field);
                self.visit(&mut select.operand.expr)?;
            }
            Expr::List(list) => list.elements.iter_mut().try_for_each(|item| self.visit(&mut item.expr))?,
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        self.visit(&mut entry.key.expr)?;
                        self.visit(&mut entry.value.expr)?;
                    }
                }
            }
            Expr::Literal(LiteralValue::String(text)) => *text = reveal(text.inner()).into(),
            Expr::Literal(LiteralValue::Bytes(bytes)) => {
                if let Ok(text) = str::from_utf8(bytes.inner()) {
                    *bytes = reveal(text).into_bytes().into();
                }
            }
            Expr::Struct(message) => return Err(Mistake::UnknownFunction(reveal(&message.type_name))),
            Expr::Literal(_) | Expr::Ident(_) | Expr::Unspecified => {}
        }
        Ok(())
    }

    fn visit_call(&mut self, call: &mut CallExpr) -> Result<(), Mistake> {
        let compares_types = [EQUALS, NOT_EQUALS, IN].contains(&call.func_name.as_str())
            && call.args.iter().any(|arg| matches!(&arg.expr, Expr::Call(inner) if inner.func_name == "type"));
        functions::bind(call)?;
        for inner in call.target.as_deref_mut().into_iter().chain(&mut call.args) {
            // Anywhere else `list` or `string` is a field.
            if !(compares_types && names_types(&inner.expr)) {
                self.visit(&mut inner.expr)?;
            }
        }
        Ok(())
    }

    fn as_read(&self, expr: &Expr) -> Option<Read> {
        let test = |path| Read { path, is_test: true };
        match expr {
            Expr::Call(CallExpr { func_name, target: None, args }) if reveal(func_name) == "has" && args.len() == 1 => {
                self.path(&args[0].expr).map(test)
            }
            Expr::Call(CallExpr { func_name, args, .. }) if func_name == IN => {
                self.path(&args[1].expr).filter(Vec::is_empty)?;
                Some(test(vec![as_text(&args[0].expr)?]))
            }
            _ => Some(Read { path: self.path(expr)?, is_test: false }),
        }
    }

    /// The names in `a.b['c']`. That of `ctx` alone is empty.
    fn path(&self, expr: &Expr) -> Option<Vec<String>> {
        let (parent, name) = match expr {
            Expr::Ident(name) if self.locals.contains(name) => return None,
            Expr::Ident(name) if name == "ctx" => return Some(Vec::new()),
            Expr::Ident(name) => return Some(vec![reveal(name.trim_start_matches('.'))]),
            Expr::Select(select) if !select.test => (&select.operand.expr, reveal(&select.field)),
            Expr::Call(call) if call.func_name == INDEX => (&call.args[0].expr, as_text(&call.args[1].expr)?),
            _ => return None,
        };
        let mut path = self.path(parent)?;
        path.push(name);
        Some(path)
    }

    fn variable(&mut self, read: Read) -> Result<Expr, Mistake> {
        if read.path.is_empty() {
            return Err(Mistake::WholeContext);
        }
        let number = self.reads.iter().position(|known| *known == read).unwrap_or_else(|| {
            self.reads.push(read);
            self.reads.len() - 1
        });
        Ok(Expr::Ident(format!("{VARIABLE}{number}")))
    }
}

fn as_text(expr: &Expr) -> Option<String> {
    if let Expr::Literal(LiteralValue::String(text)) = expr { Some(reveal(text.inner())) } else { None }
}

fn names_types(expr: &Expr) -> bool {
    match expr {
        Expr::Ident(name) => TYPE_NAMES.contains(&name.as_str()),
        Expr::List(list) => list.elements.iter().all(|item| names_types(&item.expr)),
        _ => false,
    }
}
