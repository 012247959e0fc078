//! The kernel on every code path against the operations run one by one.
#![no_main]

#[allow(dead_code)]
#[path = "../../rust/core/tests/oracle/mod.rs"]
mod oracle;

use oracle::{PIECES, check, fused, ops, random_spec};
use textcleanse_core::simd::levels;
use textcleanse_core::{End, Plan};

libfuzzer_sys::fuzz_target!(|input: (u32, u8, &[u8])| {
    let (seed, style, bytes) = input;
    let rng = &mut fastrand::Rng::with_seed(seed.into());
    let specs: Vec<_> = (0..rng.usize(1..5)).map(|_| random_spec(rng, PIECES)).collect();
    // A byte is a row end, a piece that some operation treats specially, or itself.
    let row = |bytes: &[u8]| match style % 3 {
        0 => String::from_utf8_lossy(bytes).into_owned(),
        _ => bytes.iter().map(|&byte| PIECES[usize::from(byte) % PIECES.len()]).collect(),
    };
    let mut rows: Vec<_> = bytes.split(|&byte| byte == 0xFF).map(|bytes| (bytes != [0]).then(|| row(bytes))).collect();
    if style >= 192 {
        // A plan uses its tables of wider characters only once it has met enough of them.
        rows.insert(0, Some("é".repeat(1200)));
    }
    check(&specs, &rows);
    // Bytes that are not UTF-8 may be refused, but must do no harm.
    let level = levels()[usize::from(style) % levels().len()].1;
    let _ = fused(&Plan::new(ops(&specs), End::Null, Some(9), level), &[Some(bytes), Some(&[b'x'; 2048])]);
});
