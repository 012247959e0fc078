//! In Shift JIS, Big5 and GBK a character's second byte can be that of `\` or `|`, which a parser would obey.
//! `shield` writes such a byte as two that are not ASCII, and `unshield` gives back exactly the file's bytes.

/// None of these encodings has a character with this byte.
const MARK: u8 = 0xFF;

/// Appends to `out`, and returns how many bytes it took. Unless `is_last`, it leaves a first byte at the very end.
pub fn shield(bytes: &[u8], is_shift_jis: bool, is_last: bool, out: &mut Vec<u8>) -> usize {
    let is_first_byte = |byte: u8| match byte {
        // Half-width katakana, and codes past the last character.
        0xA0..=0xDF | 0xFD..=0xFE => !is_shift_jis,
        _ => (0x81..MARK).contains(&byte),
    };
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match (is_first_byte(byte), bytes.get(at)) {
            (true, None) if !is_last => return at - 1,
            (true, Some(&second @ (0x40..=0x7E | 0x80..=0xFE))) => {
                at += 1;
                out.push(byte);
                out.extend(second.is_ascii().then_some(MARK));
                out.push(second | 0x80);
            }
            _ if byte == MARK => out.extend([MARK; 2]),
            _ => out.push(byte),
        }
    }
    at
}

pub fn unshield(mut bytes: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(MARK, bytes).filter(|at| at + 1 < bytes.len()) {
        out.extend_from_slice(&bytes[..at]);
        out.push(if bytes[at + 1] == MARK { MARK } else { bytes[at + 1] & 0x7F });
        bytes = &bytes[at + 2..];
    }
    out.extend_from_slice(bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_byte_is_hidden_and_a_separator_is_not() {
        let mut out = Vec::new();
        // ポ, a bar, ｱ, a bar.
        shield(b"\x83||\xb1|", true, true, &mut out);
        assert_eq!(out, b"\x83\xff\xfc|\xb1|");
    }

    #[test]
    fn any_bytes_come_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let bytes: Vec<u8> =
                (0..rng.usize(..12)).map(|_| b"\x7f\x80\x83\xb1\xfe\xff|\\,"[rng.usize(..9)]).collect();
            let (is_shift_jis, cut) = (rng.bool(), rng.usize(..=bytes.len()));
            let (mut shielded, mut back) = (Vec::new(), Vec::new());
            let taken = shield(&bytes[..cut], is_shift_jis, false, &mut shielded);
            shield(&bytes[taken..], is_shift_jis, true, &mut shielded);
            unshield(&shielded, &mut back);
            assert_eq!(back, bytes);
        }
    }
}
