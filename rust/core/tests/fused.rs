//! The fused kernel, on every code path, against the operations run one by one.

use std::ops::Range;

use fastrand::Rng;
use textcleanse_core::ops::{Op, Spec, Value};
use textcleanse_core::simd::levels;
use textcleanse_core::{End, Fault, Plan, RowFault, Source, Tile, Workspace};

type Outcome = (String, End);

/// Pieces of text that some operation treats specially.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", " ", "  ", "\t", "\r\n", "\u{a0}", "\u{2003}", "\u{3000}", "\u{85}", "\u{1680}", "\u{200b}", "\u{feff}", "\u{2060}",
    "a", "b", "J", "R", "o", "O", "d", "L", "X", "smith", "NORTH", "0", "7", "42", "_", "-", ".", ". ", "!", "?", ",", "&", "#", "(", "'", "'", "’",
    "é", "É", "ß", "ẞ", "Æ", "æ", "İ", "ı", "ǅ", "ǆ", "ŉ", "ﬁ", "ł", "ª", "ǃ", "K", "Å", "ệ", "Ａ", "Ⱥ",
    "\u{301}", "\u{323}", "\u{308}", "\u{345}", "\u{200c}", "\u{200d}", "\u{fe0f}", "\u{20e3}", "\u{ad}", "\u{e0067}", "\0",
    "Ж", "ж", "Щ", "У", "к", "ь", "Ъ", "й", "Σ", "σ", "ς", "Α", "α", "ο", "Ο", "ε", "υ", "Υ", "ύ", "ϋ", "Θ", "ᾳ", "Ժ",
    "東", "か", "\u{3099}", "ｶﾞ", "한", "\u{1112}", "\u{1161}", "\u{11ab}", "क", "ि", "्", "٤", "２", "½", "²", "€", "™", "ﷺ", "\u{600}",
    "❤", "👩", "🏽", "🇫", "🇷", "𐐀", "𝟗", "\x1b", "\x1b[31m", "\x1b]0;t\x07", "[", "m",
];

const KINDS: &[&str] = &[
    "fold_latin",
    "transliterate",
    "to_ascii",
    "normalize",
    "replace_punctuation",
    "ascii_alphanumeric",
    "remove_special",
    "keep_letters",
    "keep_digits",
    "remove_chars",
    "remove_invisible",
    "join_initials",
    "collapse_spaces",
    "trim",
    "trim_start",
    "trim_end",
    "remove_spaces",
    "lower",
    "upper",
    "casefold",
    "toggle",
    "capitalize",
    "sentence",
    "title",
    "keep_start",
    "keep_end",
    "drop_start",
    "drop_end",
    "before_space",
    "pad_start",
];

fn plain(kind: &str) -> Spec {
    Spec { kind: kind.into(), options: vec![("count".into(), Value::Count(2))] }
}

fn pick(rng: &mut Rng, from: &[&'static str]) -> &'static str {
    from[rng.usize(..from.len())]
}

fn text(rng: &mut Rng, pieces: &[&'static str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}

fn random_spec(rng: &mut Rng, pieces: &[&'static str]) -> Spec {
    let (respelt, spellings) = (text(rng, pieces, 2), (0..4).map(|_| text(rng, pieces, 4)).collect());
    let keys: Vec<_> = (0..4).map(|_| text(rng, pieces, 3) + "a").collect();
    let steps = [0; 3].map(|_| pick(rng, &["0123456789", "abJRoOdLX", "a0123456789", "-", " ", "é"]));
    let mut options = vec![
        ("form", Value::Text(pick(rng, &["NFC", "NFD", "NFKC", "NFKD"]).into())),
        ("respelt", Value::Text(respelt)),
        ("whole_words", Value::Flag(true)),
        ("missing", Value::Text("null".into())),
        ("keep", Value::Text(text(rng, pieces, 3))),
        ("chars", Value::Text(text(rng, pieces, 4))),
        ("ascii", Value::Flag(true)),
        ("separate_digits", Value::Flag(true)),
    ];
    options.retain(|_| rng.bool());
    options.extend([
        ("count", Value::Count(rng.usize(1..12))),
        ("spellings", Value::Texts(spellings)),
        ("keys", Value::Texts(keys.iter().collect())),
        ("steps", Value::Texts(steps.iter().collect())),
        (
            "times",
            Value::Text(
                steps.map(|step| if step.is_ascii() && step.len() > 1 && rng.bool() { "+" } else { "1" }).concat(),
            ),
        ),
    ]);
    let kind = if rng.u8(..8) == 0 { pick(rng, &["extract_id", "remove_values", "null_if"]) } else { pick(rng, KINDS) };
    Spec { kind: kind.into(), options: options.into_iter().map(|(name, value)| (name.into(), value)).collect() }
}

struct Bytes<'a>(&'a [Option<&'a [u8]>]);

impl Source for Bytes<'_> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        let mut count = 0;
        while count < rows.len() && tile.len() < Tile::BYTES {
            match self.0[rows.start + count] {
                Some(row) => tile.push_row(&row[plan.cut(row)], End::Text),
                None => tile.push_row(b"", plan.null()),
            }
            count += 1;
        }
        count
    }
}

fn ops(specs: &[Spec]) -> Vec<Op> {
    specs.iter().map(|spec| Op::new(spec).unwrap()).collect()
}

fn fused(plan: &Plan, rows: &[Option<&[u8]>]) -> Result<Vec<Outcome>, RowFault> {
    let mut results = Vec::new();
    plan.run(&Bytes(rows), 0..rows.len(), &mut Workspace::default(), |_, rows| {
        results.extend(rows.iter().map(|(text, end)| (String::from_utf8_lossy(text).into_owned(), end)));
        Ok::<(), RowFault>(())
    })?;
    Ok(results)
}

fn one_by_one(ops: &[Op], row: Option<&str>) -> Outcome {
    let start = (row.unwrap_or_default().to_owned(), if row.is_some() { End::Text } else { End::Null });
    ops.iter().fold(start, |(text, end), op| {
        let mut out = String::new();
        let end = if end == End::Text { op.apply(&text, &mut out) } else { end };
        (out, end)
    })
}

fn check(specs: &[Spec], rows: &[Option<String>]) {
    let definitions = ops(specs);
    let expected: Vec<_> = rows.iter().map(|row| one_by_one(&definitions, row.as_deref())).collect();
    let bytes: Vec<_> = rows.iter().map(|row| row.as_deref().map(str::as_bytes)).collect();
    for (name, level) in levels() {
        let results = fused(&Plan::new(ops(specs), End::Null, None, level), &bytes).unwrap();
        assert_eq!(results.len(), rows.len());
        for ((result, expected), row) in results.iter().zip(&expected).zip(rows) {
            assert_eq!(result, expected, "{name}: {row:?} through {specs:?}");
        }
    }
}

#[test]
fn random_chains_on_random_rows() {
    let rounds = std::env::var("TEXTCLEANSE_TEST_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        // A small alphabet makes its pieces meet often.
        let mut pieces: Vec<_> = (0..rng.usize(2..16)).map(|_| pick(rng, PIECES)).collect();
        pieces.extend([" ", "a"]);
        let specs: Vec<_> = (0..rng.usize(1..7)).map(|_| random_spec(rng, &pieces)).collect();
        let most = [3, 10, 90][rng.usize(..3)];
        let rows: Vec<_> = (0..40).map(|_| (rng.u8(..20) > 0).then(|| text(rng, &pieces, most))).collect();
        check(&specs, &rows);
    }
}

#[test]
fn whitespace_operations_commute() {
    let rng = &mut Rng::with_seed(1);
    let pieces = [" ", " ", "\t", "\u{a0}", "\u{200b}", "a", "É", "Σ", "ß", "1", "٤", ".", "\u{301}", "東", "_"];
    let digits = Spec { kind: "remove_spaces".into(), options: vec![("separate_digits".into(), Value::Flag(true))] };
    let kinds = ["join_initials", "collapse_spaces", "trim_start", "trim_end", "lower", "upper", "toggle"];
    let choices: Vec<_> = kinds.map(plain).into_iter().chain([digits]).collect();
    for _ in 0..500 {
        let specs: Vec<_> = (0..4).map(|_| choices[rng.usize(..choices.len())].clone()).collect();
        check(&specs, &(0..60).map(|_| Some(text(rng, &pieces, 9))).collect::<Vec<_>>());
    }
}

#[test]
fn cases_slid_across_block_edges() {
    let long_gap = format!("a{}b{}", " ".repeat(140), "\u{a0}".repeat(70));
    let long_word = format!("a{} b {}c", "-".repeat(140), ".".repeat(140));
    let cases = [" J \u{a0}R  o’brien. ЖУК ΟΔΟΣ ου 1 \u{200b}2½ 👩\u{200d}🍳 e\u{301}\u{3000}", &long_gap, &long_word];
    let digits = Spec { kind: "remove_spaces".into(), options: vec![("separate_digits".into(), Value::Flag(true))] };
    for spec in KINDS.iter().map(|kind| plain(kind)).chain([digits]) {
        // The opening `toggle` keeps trims in the kernel; alone they would run as rows are gathered.
        let specs = [plain("toggle"), spec];
        for shift in 0..=70 {
            let filler = "x".repeat(shift);
            let apart = cases.iter().flat_map(|case| [filler.clone(), case.to_string(), String::new()]);
            let joined = cases.iter().map(|case| format!("{filler}{case}"));
            check(&specs, &apart.chain(joined).map(Some).collect::<Vec<_>>());
        }
    }
}

#[test]
fn every_character_between_others() {
    let assigned = ('\0'..'\u{3400}').chain('\u{A000}'..'\u{AD00}').chain('\u{F900}'..'\u{11000}');
    let rows: Vec<_> = assigned.map(|c| Some(format!("{c}A{c} e{c}Ж {c}"))).collect();
    let chains: [&[&str]; 4] = [
        &["to_ascii"],
        &["normalize", "lower", "collapse_spaces", "trim", "join_initials"],
        &["remove_invisible", "fold_latin", "replace_punctuation", "title"],
        &["upper", "remove_special", "keep_end"],
    ];
    for chain in chains {
        check(&chain.iter().map(|kind| plain(kind)).collect::<Vec<_>>(), &rows);
    }
}

#[test]
fn a_typical_chain_is_two_passes() {
    let specs = ["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"].map(plain);
    assert_eq!(Plan::new(ops(&specs), End::Null, None, levels()[0].1).pass_count(), 2);
}

#[test]
fn bytes_that_are_not_utf8_never_panic() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..1500 {
        let specs: Vec<_> = (0..3).map(|_| random_spec(rng, PIECES)).collect();
        let mut row = text(rng, PIECES, 60).into_bytes();
        row.insert(rng.usize(..=row.len()), rng.u8(0x80..));
        for (_, level) in levels() {
            match fused(&Plan::new(ops(&specs), End::Null, None, level), &[Some(b"ok"), Some(&row), Some(b"ok")]) {
                Ok(results) => assert_eq!(results.len(), 3),
                Err(fault) => assert_eq!(fault, RowFault { row: 1, fault: Fault::NotUtf8 }),
            }
        }
    }
}
