//! What was read.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::ingest::Reading;
use crate::model::Origin;

const DAMAGE_EXAMPLES: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub files: u64,
    pub summaries: u64,
    /// After decompression.
    pub bytes: u64,
    pub lines: u64,
    pub fast_path_lines: u64,
    pub other_lines: u64,
    /// The values usually lie in a log, so its other lines are not worth a mention.
    #[serde(skip)]
    pub is_mostly_other_text: bool,
    /// Files that hold no traces, and were not expected to.
    pub passed_over: u64,
    /// Files that were listed, and gone when they were to be read.
    #[serde(skip)]
    pub vanished: u64,
    #[serde(skip)]
    pub records: u64,
    pub filtered: u64,
    /// Records that were read again, and count once.
    pub repeats: u64,
    pub pruned_directories: u64,
    /// The values of the kinds that are not timed.
    pub left_out: BTreeMap<&'static str, u64>,
    /// How many lines, values and files were skipped, and the first few.
    #[serde(skip)]
    pub damaged: u64,
    pub damage: Vec<Damage>,
}

#[derive(Clone, Debug)]
pub struct Damage {
    pub origin: Origin,
    pub cause: String,
}

impl Input {
    pub fn of(reading: &Reading) -> Self {
        let damage = reading.damage.examples(DAMAGE_EXAMPLES).into_iter();
        let damage = damage.map(|(origin, cause)| Damage {
            origin: origin.clone(),
            cause: cause.to_owned(),
        });
        Self {
            files: reading.files,
            summaries: reading.summaries,
            bytes: reading.bytes,
            lines: reading.lines,
            fast_path_lines: reading.engine_layout_lines,
            other_lines: reading.other_lines,
            is_mostly_other_text: reading.kind.has_queries(),
            passed_over: reading.passed_over.count,
            vanished: reading.vanished,
            records: reading.records,
            filtered: reading.filtered,
            repeats: reading.repeats,
            pruned_directories: reading.pruned_directories,
            left_out: reading
                .left_out
                .iter()
                .map(|(kind, &count)| (kind.name(), count))
                .collect(),
            damaged: reading.damage.count(),
            damage: damage.collect(),
        }
    }
}

impl Serialize for Damage {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { origin, cause } = self;
        json!({"file": origin.file(), "line": origin.line(), "cause": cause}).serialize(out)
    }
}
