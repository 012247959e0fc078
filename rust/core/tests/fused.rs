//! The fused kernel, on every code path, against the operations run one by one.

mod oracle;

use fastrand::Rng;
use oracle::{KINDS, PIECES, check, fused, in_one_block, ops, pick, plain, random_spec, text};
use textcleanse_core::ops::{Spec, Value};
use textcleanse_core::simd::levels;
use textcleanse_core::{End, Fault, Plan, RowFault};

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
        let rows: Vec<_> = (0..[40, 300][usize::from(seed % 4 == 0)])
            .map(|_| (rng.u8(..20) > 0).then(|| text(rng, &pieces, most)))
            .collect();
        check(&specs, &rows);
    }
}

#[test]
fn whitespace_operations_commute() {
    let rng = &mut Rng::with_seed(1);
    let pieces = [" ", " ", "\t", "\u{a0}", "\u{200b}", "a", "É", "Σ", "ß", "1", "٤", ".", "\u{301}", "東", "_"];
    let digits = Spec::new("remove_spaces", vec![("separate_digits".into(), Value::Flag(true))]);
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
    let digits = Spec::new("remove_spaces", vec![("separate_digits".into(), Value::Flag(true))]);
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
    let ranges = [
        '\0'..'\u{3400}',
        '\u{4D00}'..'\u{4F00}',
        '\u{9F00}'..'\u{AD00}',
        '\u{D700}'..'\u{E100}',
        '\u{F900}'..'\u{11000}',
    ];
    let assigned = ranges.into_iter().flatten();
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
fn long_runs_of_three_byte_characters() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..150 {
        let starts = [0x900, 0xE00, 0x1E00, 0x3000, 0x3080, 0x4DA0, 0x6771, 0xABE0, 0xD780, 0xFF00];
        let starts = [0; 2].map(|_| starts[rng.usize(..starts.len())]);
        let letter = |rng: &mut Rng| char::from_u32(starts[rng.usize(..2)] + rng.u32(..96)).unwrap();
        let row = |rng: &mut Rng| (0..rng.usize(..40)).map(|_| letter(rng)).collect::<String>() + pick(rng, PIECES);
        let specs: Vec<_> = (0..2).map(|_| random_spec(rng, &["東", "か", "ก"])).collect();
        check(&specs, &(0..150).map(|_| Some(row(rng))).collect::<Vec<_>>());
    }
}

#[test]
fn a_short_row_needs_no_tile() {
    let specs = ["trim", "fold_latin", "join_initials", "title"].map(plain);
    for (name, level) in levels().into_iter().skip(1) {
        let result = in_one_block(&Plan::new(ops(&specs), End::Null, None, level), " j r cafe\u{301} ".as_bytes());
        assert_eq!(result, Some(("Jr Cafe".into(), End::Text)), "{name}");
    }
}

#[test]
fn a_typical_chain_is_two_passes() {
    let specs = ["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"].map(plain);
    assert_eq!(Plan::new(ops(&specs), End::Null, None, levels()[0].1).pass_count(), 2);
}

#[test]
fn the_join_key_is_two_passes() {
    assert_eq!(Plan::new(ops(&[plain("join_key")]), End::Null, None, levels()[0].1).pass_count(), 2);
}

#[test]
fn the_screen_of_the_join_key_misses_no_sign() {
    #[rustfmt::skip]
    let signs = [
        "-", ".", ",", "(", ")", "+", "#", "$", "€", "%", "<", "≥", "=", ":", "/", " ", " ", "and", "t", "c", "é", "ж", "utc",
        "inf", "pt", "0", "5", "05", "00", "120", "1200", "12:00", "-05:00", "²", "½",
    ];
    let rng = &mut Rng::with_seed(4);
    for _ in 0..400 {
        let pieces: Vec<_> = (0..rng.usize(3..12)).map(|_| pick(rng, &signs)).collect();
        check(&[plain("join_key")], &(0..200).map(|_| Some(text(rng, &pieces, 8))).collect::<Vec<_>>());
    }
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
                Err(RowFault { row, fault, .. }) => assert_eq!((row, fault), (1, Fault::NotUtf8)),
            }
        }
    }
}
