//! Random operations and text, and the check of the kernel against the definitions. The fuzzer uses it too.

use std::ops::Range;

use fastrand::Rng;
use textcleanse_core::ops::{Op, Spec, Value};
use textcleanse_core::simd::{BLOCK, dispatch, levels};
use textcleanse_core::{End, Plan, RowFault, Short, Source, Tile, Workspace};

type Outcome = (String, End);

/// Pieces of text that some operation treats specially.
#[rustfmt::skip]
pub const PIECES: &[&str] = &[
    " ", " ", " ", "  ", "\t", "\r\n", "\u{a0}", "\u{2003}", "\u{3000}", "\u{85}", "\u{1680}", "\u{200b}", "\u{feff}", "\u{2060}",
    "a", "b", "J", "R", "o", "O", "d", "L", "X", "smith", "NORTH", "0", "7", "42", "_", "-", ".", ". ", "!", "?", ",", "&", "#", "(", "'", "'", "’", "´", "ʼ", "I", "\u{307}",
    "é", "É", "ß", "ẞ", "Æ", "æ", "İ", "ı", "ǅ", "ǆ", "ŉ", "ﬁ", "ł", "ª", "ǃ", "K", "Å", "ệ", "Ａ", "Ⱥ",
    "\u{301}", "\u{323}", "\u{308}", "\u{345}", "\u{200c}", "\u{200d}", "\u{fe0f}", "\u{20e3}", "\u{ad}", "\u{e0067}", "\0",
    "Ж", "ж", "Щ", "У", "к", "ь", "Ъ", "й", "Σ", "σ", "ς", "Α", "α", "ο", "Ο", "ε", "υ", "Υ", "ύ", "ϋ", "Θ", "ᾳ", "Ժ",
    "東", "か", "\u{3099}", "ｶﾞ", "한", "\u{1112}", "\u{1161}", "\u{11ab}", "क", "ि", "्", "़", "ং", "ே", "ா", "ก", "ิ", "่", "東京都港区", "٤", "２", "½", "²", "€", "™", "ﷺ", "\u{600}",
    "❤", "👩", "🏽", "🇫", "🇷", "𐐀", "𝟗", "\x1b", "\x1b[31m", "\x1b]0;t\x07", "[", "m",
    "Ã©", "Ã", "â\u{80}\u{99}", "\u{92}", "<b>", "<p>", "<", "&amp;", "&#233;", " Ltd", "mc", "ii", "‼", "〰",
    "pwd=", "Token :", "a@b.io", "1.2.3.4", "::1", "1:2:3:4:5:6:7:8", "4111 1111 1111 1111", "NO9386011117947", "+4420794609", "202-555-0143", "://a:b@", "bearer a1b2c3", "eyJa.b.c",
];

pub const KINDS: &[&str] = &[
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
    "join_key",
    "keep_bytes",
    "remove_emoji",
    "snake_case",
];

/// Those that need options which `plain` lacks.
const KINDS_WITH_OPTIONS: &[&str] = &[
    "extract_id",
    "remove_values",
    "replace_values",
    "regex_replace",
    "null_if",
    "sort_words",
    "fix_encoding",
    "decode_entities",
    "strip_html",
    "plain_punctuation",
    "remove_legal_form",
    "redact",
    "require",
];

#[rustfmt::skip]
const PATTERNS: &[&str] = &[
    r"\s+", r"\W", r"[^a-z]+", r"(?i)[ж東é]", r"\p{Han}+", r"\pL+?", " +", "é", r"(?s).", r"(?s)a.+", "a+ |Ж", r"\ba", r"\b\w+?\B|(é )\b", "^ ", "a*", "$",
];

pub fn plain(kind: &str) -> Spec {
    Spec::new(kind, vec![("count".into(), Value::Count(2))])
}

pub fn pick(rng: &mut Rng, from: &[&'static str]) -> &'static str {
    from[rng.usize(..from.len())]
}

pub fn text(rng: &mut Rng, pieces: &[&'static str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}

pub fn random_spec(rng: &mut Rng, pieces: &[&'static str]) -> Spec {
    let (respelt, spellings) = (text(rng, pieces, 2), (0..4).map(|_| text(rng, pieces, 4)).collect());
    let keys: Vec<_> =
        (0..4).map(|_| text(rng, pieces, 3) + if rng.bool() { "a" } else { pick(rng, pieces) }).collect();
    let steps = [0; 3].map(|_| pick(rng, &["0123456789", "abJRoOdLX", "a0123456789", "-", " ", "é"]));
    let mut options = vec![
        ("form", Value::Text(pick(rng, &["NFC", "NFD", "NFKC", "NFKD"]).into())),
        ("respelt", Value::Text(respelt)),
        ("whole_words", Value::Flag(true)),
        ("missing", Value::Text("null".into())),
        ("keep", Value::Text(text(rng, pieces, 3))),
        ("chars", Value::Text(text(rng, pieces, 4))),
        ("ascii", Value::Flag(true)),
        ("case_sensitive", Value::Flag(true)),
        ("unique", Value::Flag(true)),
        ("scope", Value::Text(pick(rng, &["start", "end", "whole"]).into())),
        ("delimiters", Value::Text(text(rng, pieces, 3))),
        ("separate_digits", Value::Flag(true)),
        ("names", Value::Flag(true)),
    ];
    options.retain(|_| rng.bool());
    let (count_range, groups) = (rng.usize(..3), usize::from(rng.u8(..4) == 0));
    options.extend([
        ("count", Value::Count(rng.usize(1..[12, 12, 100][count_range]))),
        ("pattern", Value::Text(pick(rng, PATTERNS).into())),
        ("literals", Value::Texts((0..=groups).map(|_| text(rng, &["-", "é"], 2)).collect())),
        ("groups", Value::Texts(["0"].iter().take(groups).collect())),
        ("spellings", Value::Texts(spellings)),
        ("entries", Value::Count(4)),
        ("results", Value::Texts([text(rng, pieces, 3)].into_iter().collect())),
        ("keys", Value::Texts(keys.iter().collect())),
        ("steps", Value::Texts(steps.iter().collect())),
        (
            "times",
            Value::Text(
                steps.map(|step| if step.is_ascii() && step.len() > 1 && rng.bool() { "+" } else { "1" }).concat(),
            ),
        ),
    ]);
    let kind = if rng.u8(..5) == 0 { pick(rng, KINDS_WITH_OPTIONS) } else { pick(rng, KINDS) };
    options.splice(..0, lists_for(kind));
    Spec::new(kind, options.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// A little of what Python reads from `data/`.
fn lists_for(kind: &str) -> Vec<(&'static str, Value)> {
    let list = |name, items: &str| (name, Value::Texts(items.split(',').collect()));
    let latin_1: String = ('\u{80}'..='ÿ').collect();
    match kind {
        "fix_encoding" => {
            vec![list("code_pages", &latin_1.replace('\u{92}', "’")), ("garbling", Value::Text("Ã".into()))]
        }
        "decode_entities" | "strip_html" => vec![
            list("names", "amp;"),
            list("texts", "&"),
            list("blocks", "p"),
            list("inline", "a,b"),
            list("hidden", "m"),
            list("switches", "o"),
        ],
        "plain_punctuation" => vec![("fancy", Value::Text("’´".into())), list("plain", "',...")],
        "remove_legal_form" => {
            vec![
                list("last", "Ltd,東"),
                list("last_if_marked", "J.R"),
                list("first", "Ж"),
                list("first_if_marked", "X"),
            ]
        }
        "require" => vec![list("values", "a,,é"), ("requirement", Value::Text("such".into()))],
        "redact" => vec![
            list("kinds", "secret,email,iban,card,ip,phone"),
            list("masks", "<S>,<E>,<I>,<C>,,<P>"),
            list("secret_names", "pwd,token"),
            list("schemes", "bearer"),
            list("iban_lengths", "NO15"),
            list("cards", "4 4 16"),
            list("version_words", "smith"),
        ],
        _ => Vec::new(),
    }
}

struct Bytes<'a>(&'a [Option<&'a [u8]>]);

impl Source for Bytes<'_> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        let mut count = 0;
        while count < rows.len() && tile.len() < Tile::BYTES {
            match self.0[rows.start + count] {
                Some(row) => {
                    // Rows are cut both with other bytes behind them and without.
                    let source = [row, &b"\xCC\x81 \r".repeat(count % 2 * 20)].concat();
                    let kept = dispatch!(plan.level(), simd => plan.cut(simd, &source, row.len()));
                    tile.push_row(&row[kept], End::Text);
                }
                None => tile.push_row(b"", plan.null()),
            }
            count += 1;
        }
        count
    }
}

pub fn ops(specs: &[Spec]) -> Vec<Op> {
    specs.iter().map(|spec| Op::new(spec).unwrap()).collect()
}

pub fn fused(plan: &Plan, rows: &[Option<&[u8]>]) -> Result<Vec<Outcome>, RowFault> {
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

pub fn check(specs: &[Spec], rows: &[Option<String>]) {
    let definitions = ops(specs);
    let expected: Vec<_> = rows.iter().map(|row| one_by_one(&definitions, row.as_deref())).collect();
    let bytes: Vec<_> = rows.iter().map(|row| row.as_deref().map(str::as_bytes)).collect();
    for (name, level) in levels() {
        let plan = Plan::new(ops(specs), End::Null, None, level);
        let results = fused(&plan, &bytes).unwrap();
        assert_eq!(results.len(), rows.len());
        for ((result, expected), row) in results.iter().zip(&expected).zip(rows) {
            assert_eq!(result, expected, "{name}: {row:?} through {specs:?}");
            if let Some(result) = row.as_deref().and_then(|row| in_one_block(&plan, row.as_bytes())) {
                assert_eq!(&result, expected, "{name}, in one block: {row:?} through {specs:?}");
            }
        }
    }
}

pub fn in_one_block(plan: &Plan, row: &[u8]) -> Option<Outcome> {
    let mut bytes = [0; BLOCK];
    let len = dispatch!(plan.level(), simd => {
        let result = plan.run_short(Short::load(simd, row)?.narrowed(|row, len| plan.cut(simd, row, len))?)?;
        result.block().store(&mut bytes);
        Some(result.len())
    }, else None)?;
    Some((String::from_utf8_lossy(&bytes[..len]).into_owned(), End::Text))
}
