use super::compose;
use crate::chars::CharSet;

/// An operation as Python hands it over: already checked, with every default filled in.
#[derive(Clone, Debug)]
pub struct Spec {
    pub kind: String,
    pub options: Vec<(String, Value)>,
}

#[derive(Clone, Debug)]
pub enum Value {
    Flag(bool),
    Count(usize),
    Text(String),
    Pairs(Vec<(String, String)>),
}

impl Spec {
    fn get(&self, name: &str) -> Option<&Value> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Value::Flag(true)))
    }

    pub(super) fn count(&self) -> Result<usize, String> {
        match self.get("count") {
            Some(&Value::Count(count)) => Ok(count),
            _ => Err(format!("{} needs a count", self.kind)),
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        match self.get(name) {
            Some(Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// The option's characters, composed like the text that they are looked for in.
    pub(super) fn chars(&self, name: &str) -> CharSet {
        compose(self.text(name).unwrap_or_default()).chars().collect()
    }

    pub(super) fn pairs(&self, name: &str) -> &[(String, String)] {
        match self.get(name) {
            Some(Value::Pairs(pairs)) => pairs,
            _ => &[],
        }
    }
}
