//! Single characters out of bytes that came from outside, and so may not be UTF-8.

/// The character that `bytes` starts with.
#[inline(always)]
pub fn decode_first(bytes: &[u8]) -> Option<char> {
    let tail = |byte: u8| u32::from(byte & 0x3F);
    let (code, least) = match *bytes {
        [a @ ..0x80, ..] => return Some(char::from(a)),
        [a @ 0xC0..0xE0, b @ 0x80..0xC0, ..] => (u32::from(a & 0x1F) << 6 | tail(b), 0x80),
        [a @ 0xE0..0xF0, b @ 0x80..0xC0, c @ 0x80..0xC0, ..] => {
            (u32::from(a & 0x0F) << 12 | tail(b) << 6 | tail(c), 0x800)
        }
        [a @ 0xF0..0xF8, b @ 0x80..0xC0, c @ 0x80..0xC0, d @ 0x80..0xC0, ..] => {
            (u32::from(a & 0x07) << 18 | tail(b) << 12 | tail(c) << 6 | tail(d), 0x1_0000)
        }
        _ => return None,
    };
    char::from_u32(code).filter(|_| code >= least)
}

/// The character that `bytes` ends with.
#[inline(always)]
pub fn decode_last(bytes: &[u8]) -> Option<char> {
    let width = 1 + bytes.iter().rev().take(4).position(|&byte| byte & 0xC0 != 0x80)?;
    decode_first(&bytes[bytes.len() - width..]).filter(|c| c.len_utf8() == width)
}

/// The characters that `bytes` starts with, up to the first byte that is not UTF-8, such as a row end.
pub fn chars(mut bytes: &[u8]) -> impl Iterator<Item = char> {
    std::iter::from_fn(move || decode_first(bytes).inspect(|c| bytes = &bytes[c.len_utf8()..]))
}

pub fn code_points(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}
