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

impl Anatomy {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Batch(_) => Kind::Spark,
            Self::Trace(_) => Kind::Otlp,
            Self::Run(_) => Kind::Openlineage,
        }
    }

    pub(super) fn batch(&self) -> Option<&Batch> {
        match self {
            Self::Batch(batch) => Some(batch),
            Self::Trace(_) | Self::Run(_) => None,
        }
    }

    pub(super) fn trace(&self) -> Option<&Trace> {
        match self {
            Self::Trace(trace) | Self::Run(trace) => Some(trace),
            Self::Batch(_) => None,
        }
    }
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
