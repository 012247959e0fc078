/// The literal characters of a `keep` or `chars` option.
#[derive(Clone, Debug, Default)]
pub struct CharSet {
    ascii: u128,
    others: Vec<char>,
}

impl CharSet {
    #[inline]
    pub fn contains(&self, c: char) -> bool {
        if c.is_ascii() { self.ascii >> c as u32 & 1 == 1 } else { self.others.binary_search(&c).is_ok() }
    }
}

impl FromIterator<char> for CharSet {
    fn from_iter<I: IntoIterator<Item = char>>(chars: I) -> Self {
        let (ascii, mut others): (Vec<char>, Vec<char>) = chars.into_iter().partition(char::is_ascii);
        others.sort_unstable();
        Self { ascii: ascii.into_iter().fold(0, |bits, c| bits | 1 << c as u32), others }
    }
}
