//! What could not be read: all of it counted, and enough of it named to act on.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use crate::model::{Origin, Source};

const NAMED_FILES: usize = 100;
/// So that one ruined file does not hide the others.
const NAMED_IN_EACH_FILE: usize = 5;

/// A fault of the file comes first: it is often the cause of the faults in its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    File,
    Value,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    extent: Extent,
    origin: Origin,
}

#[derive(Debug, Default)]
pub struct DamageLog {
    count: u64,
    /// Of them, the faults of whole files.
    files: u64,
    /// The first files by name, each with its first faults.
    named: BTreeMap<String, BTreeMap<Place, String>>,
}

impl DamageLog {
    pub fn note(&mut self, extent: Extent, origin: &Origin, cause: &dyn Display) {
        self.count += 1;
        self.files += u64::from(extent == Extent::File);
        let origin = origin.clone();
        self.name(Place { extent, origin }, cause);
    }

    pub fn note_file(&mut self, path: &Path, cause: &dyn Display) {
        let origin = Origin::whole_file(Source::new(path.to_string_lossy().into_owned()));
        self.note(Extent::File, &origin, cause);
    }

    fn name(&mut self, place: Place, cause: &dyn Display) {
        let faults = self
            .named
            .entry(place.origin.file().to_owned())
            .or_default();
        if faults.len() < NAMED_IN_EACH_FILE
            || faults
                .last_key_value()
                .is_some_and(|(last, _)| place < *last)
        {
            faults.entry(place).or_insert_with(|| cause.to_string());
        }
        if faults.len() > NAMED_IN_EACH_FILE {
            faults.pop_last();
        }
        if self.named.len() > NAMED_FILES {
            self.named.pop_last();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.files += other.files;
        for (place, cause) in other.named.into_values().flatten() {
            self.name(place, &cause);
        }
    }

    pub fn count_unnamed(&mut self, count: u64) {
        self.count = self.count.saturating_add(count.min(1 << 48));
    }

    /// So many of those that are counted already were of whole files.
    pub fn count_as_files(&mut self, files: u64) {
        self.files = self.files.saturating_add(files).min(self.count);
    }

    pub fn files(&self) -> u64 {
        self.files
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// At most `limit` places and their causes, by file and line, from as many files as possible.
    pub fn examples(&self, limit: usize) -> Vec<(&Origin, &str)> {
        let mut examples: Vec<_> = self
            .named
            .values()
            .flat_map(|faults| faults.iter().enumerate())
            .collect();
        examples.sort_by_key(|&(nth_in_file, _)| nth_in_file);
        let mut examples: Vec<_> = examples
            .into_iter()
            .take(limit)
            .map(|(_, (place, cause))| (&place.origin, cause.as_str()))
            .collect();
        examples.sort();
        examples
    }
}
