//! Dictionaries against a search that shares none of their code: every key is tried at every place.

use fastrand::Rng;
use textcleanse_core::ops::{Op, Spec, Value};

const PIECES: &[&str] = &["a", "a", "A", "b", "é", "É", "ж", "東", "7", " ", " ", "-", "_", "'", "abcdefghijklmnopq"];

fn is_in_word(text: &[char], at: usize) -> bool {
    let is_letter = |at: usize| text.get(at).is_some_and(|c| c.is_alphabetic());
    match text.get(at) {
        Some('\'') => at > 0 && is_letter(at - 1) && is_letter(at + 1),
        other => other.is_some_and(|&c| c.is_alphanumeric() || c == '_'),
    }
}

/// The text with each match in the place of `<its key's number>`.
fn replace_naively(text: &str, keys: &[String], whole_words: bool) -> String {
    let given: Vec<_> = text.chars().collect();
    let folded: Vec<_> = text.to_lowercase().chars().collect();
    let breaks_word = |at: usize| whole_words && at > 0 && is_in_word(&given, at - 1) && is_in_word(&given, at);
    let (mut result, mut at) = (String::new(), 0);
    while at < given.len() {
        let length_of_match = |key: &String| {
            let key: Vec<_> = key.chars().collect();
            let is_allowed =
                !(breaks_word(at) || breaks_word(at + key.len())) || !key.iter().any(|c| c.is_alphanumeric());
            (folded[at..].starts_with(&key) && is_allowed).then_some(key.len())
        };
        match keys.iter().enumerate().filter_map(|(number, key)| Some((length_of_match(key)?, number))).max() {
            Some((length, number)) => {
                result += &format!("<{number}>");
                at += length;
            }
            None => {
                result.push(given[at]);
                at += 1;
            }
        }
    }
    result
}

#[test]
fn the_leftmost_and_then_the_longest_key_is_replaced() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let whole_words = rng.u8(..4) > 0;
        let mut text = |most| (0..rng.usize(1..=most)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>();
        let mut keys: Vec<_> = (0..8).map(|_| text(3).to_lowercase()).collect();
        keys.sort();
        keys.dedup();
        let options = [
            ("keys", Value::Texts(keys.iter().collect())),
            ("results", Value::Texts((0..keys.len()).map(|number| format!("<{number}>")).collect())),
            ("entries", Value::Count(keys.len())),
            ("whole_words", Value::Flag(whole_words)),
        ];
        let op =
            Op::new(&Spec::new("replace_values", options.map(|(name, value)| (name.into(), value)).into())).unwrap();
        for row in (0..20).map(|_| text(60)) {
            let mut result = String::new();
            op.apply(&row, &mut result);
            assert_eq!(result, replace_naively(&row, &keys, whole_words), "{row:?} with {keys:?}");
        }
    }
}

#[test]
fn an_option_that_nothing_reads_is_refused() {
    let spec = Spec::new("sort_words", vec![("uniq".into(), Value::Flag(true))]);
    assert!(Op::new(&spec).is_ok() && spec.check_all_read().is_err());
}
