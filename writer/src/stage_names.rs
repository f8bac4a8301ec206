//! The names that a job gives to stages of its own.

use std::collections::BTreeMap;

use crate::{Error, Stamp};

const LONGEST_NAME: usize = 64;

/// By the code of the stamp that ends the stage.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct StageNames(BTreeMap<u8, String>);

impl StageNames {
    /// In capitals, as StainTrace's own stamps are. The analyzer shows a stage in lower case.
    pub(crate) fn insert(&mut self, stamp: Stamp, name: &str) {
        self.0.insert(stamp.code(), name.to_ascii_uppercase());
    }

    pub(crate) fn of(&self, stamp: Stamp) -> Option<&str> {
        stamp
            .known_name()
            .or_else(|| self.0.get(&stamp.code()).map(String::as_str))
    }

    /// The analyzer goes by StainTrace's own codes and names first, so it would misread a stamp that has either.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        for (&code, name) in &self.0 {
            let mut known_names =
                (0..=u8::MAX).filter_map(|code| Stamp::from_code(code).known_name());
            let broken_rule = if Stamp::from_code(code).known_name().is_some() {
                "a stage of your own needs a code that StainTrace does not use, such as 7 to 100"
            } else if !(1..=LONGEST_NAME).contains(&name.len()) || !name.bytes().all(is_safe) {
                "a stage's name has to be 1 to 64 letters, digits, `_` or `-`"
            } else if known_names.any(|known| known == name) {
                "a stage of your own cannot have the name of one of StainTrace's stamps"
            } else {
                continue;
            };
            return Err(Error::InvalidSetting(broken_rule));
        }
        Ok(())
    }
}
