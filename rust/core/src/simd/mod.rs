//! The few things that the kernel does to 64 bytes at once, on `fearless_simd`'s instruction sets.
//!
//! Everything here is inlined into a caller that `dispatch!` has compiled for one instruction set.

mod block;
#[allow(unsafe_code)]
mod intrinsics;
mod units;

use fearless_simd::Fallback;

pub use crate::dispatch;
pub use block::{AsciiTable, Block, signed_below, store_positions};
pub use fearless_simd::Level;
pub use intrinsics::{copy_exactly, nth_bit, prefetch};
pub use units::{Decoded, ENCODED_UNITS, decode, encode};

pub const BLOCK: usize = 64;

/// An instruction set. Its traits are constants, so that the compiler never looks at the code for the others.
pub trait Simd: fearless_simd::Simd {
    /// Whether one register holds a block, and so one instruction permutes or compresses it.
    const IS_WIDE: bool = false;
    const IS_SCALAR: bool = false;
}

impl Simd for Fallback {
    const IS_SCALAR: bool = true;
}
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl Simd for fearless_simd::Avx512 {
    const IS_WIDE: bool = true;
}
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl Simd for fearless_simd::Avx2 {}
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl Simd for fearless_simd::Sse4_2 {}
#[cfg(target_arch = "aarch64")]
impl Simd for fearless_simd::Neon {}

/// Runs `$body` compiled for `$level`, with `$simd` as its token.
///
/// The library's own macro adds a copy for SSE2, which is no faster than scalar code, and inlines that
/// code into the caller. With `else`, the CPUs before AVX2 run that instead, and get no copy.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {
        $crate::dispatch!(@among [Avx512 Avx2 Sse4_2] $level, $simd => $body, $crate::simd::out_of_line(
            #[inline(always)]
            |$simd| $body
        ))
    };
    ($level:expr, $simd:pat => $body:expr, else $otherwise:expr) => {
        $crate::dispatch!(@among [Avx512 Avx2] $level, $simd => $body, $otherwise)
    };
    (@among [$($x86:ident)*] $level:expr, $simd:pat => $body:expr, $otherwise:expr) => {
        match $level {
            $(#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::simd::Level::$x86(token) => $crate::simd::vectorized(token, #[inline(always)] |$simd| $body),)*
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon(token) => $crate::simd::vectorized(token, #[inline(always)] |$simd| $body),
            _ => $otherwise,
        }
    };
}

#[doc(hidden)]
#[inline(always)]
pub fn vectorized<S: Simd, T>(simd: S, body: impl FnOnce(S) -> T) -> T {
    simd.vectorize(
        #[inline(always)]
        || body(simd),
    )
}

/// Runs `body` as scalar code.
#[inline(never)]
pub fn out_of_line<T>(body: impl FnOnce(Fallback) -> T) -> T {
    body(Fallback::new())
}

/// The code path called `name`, or with `None` the fastest that this CPU has.
pub fn level(name: Option<&str>) -> Result<Level, String> {
    let Some(name) = name else { return Ok(Level::new()) };
    let known = levels();
    known.iter().find(|(known, _)| *known == name).map(|&(_, level)| level).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|&(name, _)| name).collect();
        format!("this CPU has no code path {name:?}; it has {}", names.join(", "))
    })
}

/// The named code paths that this CPU can run, slowest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let mut levels = vec![("scalar", Level::fallback())];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(Level::new().as_avx2().map(|token| ("avx2", Level::Avx2(token))));
        levels.extend(Level::new().as_avx512().map(|token| ("avx512", Level::Avx512(token))));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(Level::new().as_neon().map(|token| ("neon", Level::Neon(token))));
    levels
}

/// A mask of the first `count` bytes of a block.
#[inline(always)]
pub fn first_bits(count: usize) -> u64 {
    if count < BLOCK { (1 << count) - 1 } else { u64::MAX }
}

/// The positions of a mask's bits, lowest first.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        at
    })
}
