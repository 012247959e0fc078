//! What a cell's text looks like: a number, a date, a formula, or just text.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Empty, or a word such as `n/a`.
    Nothing,
    Number,
    /// A date or a time.
    Date,
    Text,
}

const LONGEST_FIGURE: usize = 60;
const NOTHING: [&str; 7] = ["", "-", "na", "n/a", "nan", "null", "none"];
const NUMBER: &str = concat!(
    r"(?:[-+(]|−)?(?:\$|€|£|¥)? ?",
    r"(?:\d+(?:(?:[,. ']|\u{a0}|\u{202f})\d{2,3})*(?:[.,]\d*)?|[.,]\d+)",
    r"(?:e[-+]?\d+)? ?(?:[%$]|€|£)?\)?",
);
/// How the names of months begin, in English and its neighbours.
const MONTH: &str =
    "(?:jan|feb|fev|mar|mrt|mrz|apr|abr|avr|ma[yi]|mei|ju[nli]|aug|ago|se[pt]|o[cku]t|nov|de[cz]|dic|ene)[a-z]{0,6}";
const TIME: &str = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?(?:\d\d)?)?";

/// A date, then a number. The date comes first since `01.02.24` is both.
static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
    let in_digits = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-[01]\d";
    let day = format!(r"{in_digits}|\d\d?[-/. ](?:\d\d?|{MONTH})[-/. ]\d\d(?:\d\d)?|{MONTH}\.? \d\d?,? \d{{4}}");
    let patterns = [format!("^(?:(?:{day})(?:[t ]{TIME})?|{TIME})$"), format!("^{NUMBER}$")];
    let syntax = syntax::Config::new().case_insensitive(true).unicode(false);
    Regex::builder().syntax(syntax).build_many(&patterns).expect("the patterns are valid")
});

pub fn kind(text: &str) -> Kind {
    let text = text.trim();
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    if digits == 0 {
        return if NOTHING.iter().any(|word| word.eq_ignore_ascii_case(text)) { Kind::Nothing } else { Kind::Text };
    }
    // Most figures are this plain, and then a small run need not compile the patterns.
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if digits + usize::from(unsigned.contains('.')) == unsigned.len() {
        return Kind::Number;
    }
    if text.len() > LONGEST_FIGURE {
        return Kind::Text;
    }
    FIGURES.find(text).map_or(Kind::Text, |found| [Kind::Date, Kind::Number][found.pattern().as_usize()])
}

/// Whether a spreadsheet that opens a CSV file would run this cell.
#[inline]
pub fn is_formula(text: &[u8]) -> bool {
    match text {
        [b'=', next, ..] => !matches!(next, b'=' | b'>'),
        [b'+' | b'-' | b'@', rest @ ..] => is_call(&String::from_utf8_lossy(rest)),
        _ => false,
    }
}

/// A name, then the `(` of a function or the `|` of a link to another program.
fn is_call(text: &str) -> bool {
    let after_name = text.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'));
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && after_name.starts_with(['(', '|'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds() {
        let expected = [
            (Kind::Nothing, &[" ", "N/A", "-"][..]),
            (Kind::Number, &["007", "-1.5", " £28,712.00 ", "(1 200,5)", "1e-3", "12%", "1\u{a0}000"]),
            (Kind::Date, &["2024-07-01", "3/4/2024 10:00", "05-Jul-11", "01.02.24", "9:30 PM"]),
            (Kind::Text, &["x", "Ab-1", "1-", "12 Elm 10"]),
        ];
        for (wanted, texts) in expected {
            for text in texts {
                assert_eq!(kind(text), wanted, "{text}");
            }
        }
    }

    #[test]
    fn formulas() {
        for text in ["=1+1", "= A1", "+SUM(A1)", "@_xlfn.F(1)", "-cmd|x!A1", "+СУММ(A1)"] {
            assert!(is_formula(text.as_bytes()), "{text}");
        }
        for text in ["=", "==>", "=>", "-5", "+44(0)20", "@helpdesk", "- see (above)", " =1"] {
            assert!(!is_formula(text.as_bytes()), "{text}");
        }
    }
}
