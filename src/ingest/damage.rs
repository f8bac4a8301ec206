//! What could not be read: all of it counted, and enough of it named to act on.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::model::Origin;

const NAMED_FILES: usize = 20;
/// So that one ruined file does not hide the others.
const NAMED_IN_EACH_FILE: usize = 5;

#[derive(Debug, Default)]
pub struct DamageLog {
    count: u64,
    /// The first files by name, each with its first lines.
    named: BTreeMap<String, BTreeMap<Origin, String>>,
}

impl DamageLog {
    pub fn note(&mut self, origin: &Origin, cause: &dyn Display) {
        self.count += 1;
        self.name(origin, cause);
    }

    fn name(&mut self, origin: &Origin, cause: &dyn Display) {
        let lines = self.named.entry(origin.file().to_owned()).or_default();
        if lines.len() < NAMED_IN_EACH_FILE || lines.last_key_value().is_some_and(|(last, _)| origin < last) {
            lines.entry(origin.clone()).or_insert_with(|| cause.to_string());
        }
        if lines.len() > NAMED_IN_EACH_FILE {
            lines.pop_last();
        }
        if self.named.len() > NAMED_FILES {
            self.named.pop_last();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        for (origin, cause) in other.named.values().flatten() {
            self.name(origin, cause);
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// At most `limit` places and their causes, by file and line, from as many files as possible.
    pub fn examples(&self, limit: usize) -> Vec<(&Origin, &str)> {
        let mut examples: Vec<_> = self.named.values().flat_map(|lines| lines.iter().enumerate()).collect();
        examples.sort_by_key(|&(nth_in_file, _)| nth_in_file);
        examples.truncate(limit);
        examples.sort_by_key(|&(_, (origin, _))| origin);
        examples.into_iter().map(|(_, (origin, cause))| (origin, cause.as_str())).collect()
    }
}
