//! The inside of a record that is not a row.

use serde::{Deserialize, Serialize};

use super::{Batch, Kind, Span, Trace};

/// The names are keys of saved summaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Anatomy {
    Batch(Batch),
    Trace(Trace),
    Run(Trace),
}

impl Kind {
    /// What a span's stage is called.
    pub fn span_label(self, span: &Span) -> String {
        self.label(span.service.as_str(), span.name.as_str())
    }

    pub fn label(self, service: &str, name: &str) -> String {
        if self == Self::Openlineage {
            name.to_owned()
        } else {
            format!("{service}: {name}")
        }
    }
}
