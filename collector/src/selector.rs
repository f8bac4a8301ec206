//! What `--drop` and `--redact` take.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::attributes::{Owner, plain};

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub enum Selector {
    Job(WildMatch),
    Namespace(WildMatch),
    Attribute {
        key: WildMatch,
        value: Option<WildMatch>,
    },
}

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" is not job=PATTERN, namespace=PATTERN or attribute=KEY[=PATTERN]")]
pub struct NotASelector(String);

impl Selector {
    pub fn selects_owner(&self, owner: &Owner) -> bool {
        match self {
            Self::Job(pattern) => owner.jobs.iter().any(|job| pattern.matches(job)),
            Self::Namespace(pattern) => owner.namespaces.iter().any(|name| pattern.matches(name)),
            Self::Attribute { .. } => false,
        }
    }

    /// A key can be the last part of a path, or its last few joined by dots: `query` and `sql.query`.
    pub fn selects_attribute(&self, path: &[&str], found: &Value) -> bool {
        let Self::Attribute { key, value } = self else {
            return false;
        };
        if !(0..path.len()).any(|from| key.matches(&path[from..].join("."))) {
            return false;
        }
        match value {
            Some(pattern) => plain(found).is_some_and(|text| pattern.matches(&text)),
            None => true,
        }
    }
}

impl FromStr for Selector {
    type Err = NotASelector;

    fn from_str(text: &str) -> Result<Self, NotASelector> {
        let parts = text.split_once('=');
        match parts.filter(|(_, pattern)| !pattern.is_empty()) {
            Some(("job", pattern)) => Ok(Self::Job(WildMatch::new(pattern))),
            Some(("namespace", pattern)) => Ok(Self::Namespace(WildMatch::new(pattern))),
            Some(("attribute", pattern)) => {
                let pair = pattern.split_once('=');
                Ok(Self::Attribute {
                    key: WildMatch::new(pair.map_or(pattern, |(key, _)| key)),
                    value: pair.map(|(_, value)| WildMatch::new(value)),
                })
            }
            _ => Err(NotASelector(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Selector {
    type Error = NotASelector;

    fn try_from(text: String) -> Result<Self, NotASelector> {
        text.parse()
    }
}
