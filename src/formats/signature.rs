//! How one format is told from another.

use super::otlp;
use crate::model::Kind;

pub struct Signature {
    /// What messages call the format.
    pub name: &'static str,
    /// Keys of the outermost object that no other JSON has.
    pub keys: &'static [&'static str],
    /// Other JSON has such keys too, so a value that has one and fails to parse is a broken one only if it has a mark.
    pub weak_keys: &'static [&'static str],
    /// Text that shows the format wherever it stands near the start of a file.
    pub marks: &'static [&'static str],
    /// Keys of what its producer writes among its values, and that is of no use here.
    pub companion_keys: &'static [&'static str],
}

impl Signature {
    pub fn has_mark_in(&self, text: &[u8]) -> bool {
        let is_in_text = |mark: &&str| memchr::memmem::find(text, mark.as_bytes()).is_some();
        self.marks.iter().any(is_in_text)
    }
}

/// Of the JSON that a kind has besides OTLP's.
pub static OF_KINDS: [(Kind, Signature); 3] = [
    (
        Kind::Spark,
        Signature {
            name: "Spark progress",
            keys: &["stateOperators", "processedRowsPerSecond"],
            weak_keys: &["Event", "durationMs", "runId", "progress"],
            marks: &["\"triggerExecution\"", "\"SparkListener"],
            // Any listener can add events of its own to the log, as Databricks does.
            companion_keys: &["Event"],
        },
    ),
    (
        Kind::Otlp,
        Signature {
            name: "Jaeger",
            keys: &[],
            weak_keys: &["data", "processes"],
            marks: &["\"processID\""],
            companion_keys: &[],
        },
    ),
    (
        Kind::OpenLineage,
        Signature {
            name: "OpenLineage",
            keys: &["schemaURL"],
            weak_keys: &["eventType", "job", "dataset"],
            marks: &["\"schemaURL\""],
            companion_keys: &[],
        },
    ),
];

pub fn all() -> impl Iterator<Item = &'static Signature> {
    let of_kinds = OF_KINDS.iter().map(|(_, signature)| signature);
    std::iter::once(&otlp::SIGNATURE).chain(of_kinds)
}

/// Whether the start of a file shows that it holds traces.
pub fn looks_like_traces(start: &[u8]) -> bool {
    !start.starts_with(b"<") && all().any(|signature| signature.has_mark_in(start))
}
