//! Numbers as text: no exponent, and no zeros at the end of a fraction.

use std::iter::repeat_n;

/// Appends the shortest digits that read back as `value`, which is not NaN.
pub fn push_float(value: impl ryu::Float, out: &mut String) {
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format(value);
    let Some(at) = text.bytes().position(|byte| byte == b'e') else {
        return out.push_str(if text == "-0.0" { "0" } else { text.strip_suffix(".0").unwrap_or(text) });
    };
    let (number, exponent) = (&text[..at], text[at + 1..].parse().unwrap_or(0));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    push_scaled(&[whole, fraction].concat(), fraction.len() as i32 - exponent, out);
}

/// Appends the whole number `digits` divided by ten to the power of `scale`.
pub fn push_scaled(digits: &str, scale: i32, out: &mut String) {
    let unsigned = digits.trim_start_matches(['-', '0']);
    let significant = unsigned.trim_end_matches('0');
    if significant.is_empty() {
        return out.push('0');
    }
    if digits.starts_with('-') {
        out.push('-');
    }
    let point = unsigned.len() as isize - scale as isize;
    if point <= 0 {
        out.push_str("0.");
        out.extend(repeat_n('0', point.unsigned_abs()));
        out.push_str(significant);
    } else if let Some(zeros) = point.unsigned_abs().checked_sub(significant.len()) {
        out.push_str(significant);
        out.extend(repeat_n('0', zeros));
    } else {
        let (whole, fraction) = significant.split_at(point.unsigned_abs());
        out.extend([whole, ".", fraction]);
    }
}
