//! The functions that a condition can call: CEL's own with its string extensions, and a few replacements.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::common::ast::operators::{EQUALS, IN, NOT_EQUALS};
use cel::common::ast::{CallExpr, Expr};
use cel::common::functions::Function;
use cel::common::types::{CelBool, CelString, DYN_TYPE};
use cel::common::value::{CowVal, Val};
use cel::{Env, ExecutionError, IdedExpr};
use regex_automata::meta::Regex;

use crate::names::reveal;
use crate::{Kind, Mistake, re2};

pub const IS_EQUAL: &str = "==";
pub const IS_UNEQUAL: &str = "!=";
pub const IS_IN: &str = "in";
const MATCHES: &str = "matches";
/// No condition can call it by this name.
pub const TRIM_IF_TEXT: &str = "trim?";
/// A pattern is mostly a literal. One that comes from a column must not fill the memory.
const MOST_PATTERNS: usize = 256;

type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

pub fn environment() -> &'static Arc<Env> {
    static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
        let mut environment = Env::stdlib();
        environment.add_extension(cel::extensions::strings).expect("the names are free");
        let ours: [(&str, Function); 4] =
            [(IS_EQUAL, is_equal), (IS_UNEQUAL, is_unequal), (IS_IN, is_in), (MATCHES, matches)];
        for (name, function) in ours {
            environment.add_overload(name, name, vec![DYN_TYPE, DYN_TYPE], function).expect("the names are free");
        }
        environment.add_overload(TRIM_IF_TEXT, TRIM_IF_TEXT, vec![DYN_TYPE], trim_if_text).expect("the name is free");
        environment.into()
    });
    &ENVIRONMENT
}

/// Points a call to the function that runs it.
pub fn bind(call: &mut CallExpr) -> Result<(), Mistake> {
    let is_operator = !call.func_name.ends_with(char::is_alphanumeric) || call.func_name == IN;
    match call.func_name.as_str() {
        EQUALS => call.func_name = IS_EQUAL.into(),
        NOT_EQUALS => call.func_name = IS_UNEQUAL.into(),
        IN => call.func_name = IS_IN.into(),
        MATCHES => call.args = call.target.take().map(|text| *text).into_iter().chain(call.args.drain(..)).collect(),
        // Files pad their numbers.
        "int" | "uint" | "double" if call.args.len() == 1 => {
            let trimmed = CallExpr { func_name: TRIM_IF_TEXT.into(), target: None, args: call.args.split_off(0) };
            call.args = vec![IdedExpr { id: 0, expr: Expr::Call(trimmed) }];
        }
        "quote" if matches!(call.target.as_deref(), Some(target) if target.expr == Expr::Ident("strings".into())) => {
            call.func_name = "strings.quote".into();
            call.target = None;
        }
        name if !is_operator && environment().function(name).is_none() => {
            return Err(Mistake::UnknownFunction(reveal(name)));
        }
        _ => {}
    }
    Ok(())
}

fn boolean<'b, 'v>(holds: bool) -> Outcome<'b, 'v> {
    Ok(CowVal::Borrowed(if holds { &CelBool::TRUE } else { &CelBool::FALSE }))
}

/// CEL calls `'5' == 5` false. Then a rule would skip every row of a CSV without a word.
fn check_kinds(left: &dyn Val, right: &dyn Val) -> Result<(), ExecutionError> {
    match (Kind::of(left), Kind::of(right)) {
        (Kind::Text, Kind::Number) | (Kind::Number, Kind::Text) => Err(ExecutionError::function_error(
            IS_EQUAL,
            "text is compared with a number; convert one with int(), double() or string()",
        )),
        _ => Ok(()),
    }
}

fn are_equal(arguments: &[CowVal]) -> Result<bool, ExecutionError> {
    check_kinds(arguments[0].as_ref(), arguments[1].as_ref())?;
    Ok(arguments[0] == arguments[1])
}

fn is_equal<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    boolean(are_equal(&arguments)?)
}

fn is_unequal<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    boolean(!are_equal(&arguments)?)
}

fn is_in<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let (item, collection) = (arguments[0].as_ref(), arguments[1].as_ref());
    let (Some(container), Some(members)) = (collection.as_container(), collection.as_iterable()) else {
        return Err(ExecutionError::function_error(IS_IN, "it needs a list or a map on its right"));
    };
    if container.contains(item)? {
        return boolean(true);
    }
    let (mut members, mut checked) = (members.iter(), Ok(()));
    while let Some(member) = members.next() {
        if Kind::of(member) == Kind::of(item) {
            return boolean(false);
        }
        checked = checked.and(check_kinds(item, member));
    }
    checked.and(boolean(false))
}

fn trim_if_text<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let value = arguments.remove(0);
    match value.downcast_ref::<CelString>().map(CelString::inner) {
        Some(text) if text.trim_ascii().len() < text.len() => {
            Ok(CowVal::Owned(Box::new(CelString::from(text.trim_ascii().to_owned()))))
        }
        _ => Ok(value),
    }
}

/// The library's own compiles the pattern for every row.
fn matches<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    thread_local!(static PATTERNS: RefCell<HashMap<String, Regex>> = RefCell::default());
    let [Some(text), Some(pattern)] = [0, 1].map(|at| arguments[at].downcast_ref::<CelString>()) else {
        return Err(ExecutionError::function_error(MATCHES, "it needs text"));
    };
    PATTERNS.with_borrow_mut(|patterns| {
        if let Some(known) = patterns.get(pattern.inner()) {
            return boolean(known.is_match(text.inner()));
        }
        let compiled = Regex::new(&re2::translate(pattern.inner()))
            .map_err(|_| ExecutionError::function_error(MATCHES, "the pattern is not valid"))?;
        if patterns.len() == MOST_PATTERNS {
            patterns.clear();
        }
        boolean(patterns.entry(pattern.inner().into()).or_insert(compiled).is_match(text.inner()))
    })
}
