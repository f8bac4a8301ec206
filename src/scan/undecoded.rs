//! Protobuf reaches the readers as lines of JSON. A message that could not be decoded becomes a line too, which no kind
//! reads: so it is counted like any such line, and the messages after it still count.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Undecoded {
    undecoded_protobuf: String,
}

impl Undecoded {
    pub fn because(cause: impl Display) -> Self {
        Self {
            undecoded_protobuf: cause.to_string(),
        }
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// If the text starts with one.
    pub fn in_json(text: &[u8]) -> Option<Self> {
        Self::deserialize(&mut serde_json::Deserializer::from_slice(text)).ok()
    }
}

impl Display for Undecoded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "not OTLP traces in protobuf: {:.200}",
            self.undecoded_protobuf
        )
    }
}
