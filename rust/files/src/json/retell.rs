//! JSON values as another format gets them. The JSON is known to be valid.

use super::names::string_end;
use super::{push_string, unescaped};

/// Appends `json` without its spaces, and with only the escapes that are needed.
pub fn push_compact(json: &[u8], out: &mut Vec<u8>) {
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let end = if byte == b'"' { string_end(json, at) } else { at + 1 };
        match &json[at..end] {
            [b' ' | b'\t' | b'\r' | b'\n'] => {}
            string if string.contains(&b'\\') => push_string(&lossy_text(string), out),
            token => out.extend_from_slice(token),
        }
        at = end;
    }
}

/// Appends `json` without its line breaks, which are never inside a string, and the indents after them.
pub fn push_on_one_line(mut json: &[u8], out: &mut Vec<u8>) {
    while let Some(end) = memchr::memchr2(b'\n', b'\r', json) {
        out.extend_from_slice(&json[..end]);
        json = json[end..].trim_ascii_start();
    }
    out.extend_from_slice(json);
}

/// The text of a string with its quotes. Half a surrogate pair becomes U+FFFD.
pub fn lossy_text(string: &[u8]) -> Vec<u8> {
    unescaped(string).or_else(|| unescaped(&without_lone_surrogates(string))).unwrap_or_else(|| string.to_vec())
}

fn without_lone_surrogates(string: &[u8]) -> Vec<u8> {
    const ESCAPE: usize = r"\u0000".len();
    let unit_at = |at: usize| {
        let digits = string.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut at) = (string.to_vec(), 0);
    while let Some(gap) = memchr::memchr(b'\\', &string[at..]) {
        at += gap;
        at += match (unit_at(at), unit_at(at + ESCAPE)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 2 * ESCAPE,
            (Some(0xD800..0xE000), _) => {
                mended[at..at + ESCAPE].copy_from_slice(br"\uFFFD");
                ESCAPE
            }
            _ => 2,
        };
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compact_json_keeps_digits_and_the_spaces_in_strings() {
        let mut out = Vec::new();
        push_compact(br#"{ "a b": [1.10, "\u00e9 \" \\", "\ud83d\ude00\ud83d"] }"#, &mut out);
        assert_eq!(String::from_utf8(out).unwrap(), "{\"a b\":[1.10,\"é \\\" \\\\\",\"😀\u{fffd}\"]}");
    }
}
