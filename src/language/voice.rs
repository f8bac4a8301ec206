//! Who is being spoken to.

use std::cell::Cell;

use serde::{Serialize, Serializer};

use super::{Lang, Message, text};
use crate::model::StageId;

/// A language, in the nouns of one kind of input: a Spark user has queries and batches, where others have jobs and
/// records. A message has an attribute, named after the kind, for each kind that words it differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voice {
    pub lang: Lang,
    pub kind: &'static str,
}

impl Voice {
    /// A message that has no arguments.
    pub fn say(self, id: &'static str) -> String {
        Message::new(id, Vec::new()).text(self)
    }

    /// The stages that a kind defines are translated. Names from the input stay as they are.
    pub fn stage_name(self, stage: StageId) -> String {
        let id = format!("stage-name-{}", stage.base_name());
        match (super::message::own_wording(&id, self), stage.occurrence()) {
            (Some(name), 1) => name,
            (Some(name), occurrence) => format!("{name}#{occurrence}"),
            (None, _) => text::name(&stage.to_string()),
        }
    }
}

/// With no kind's nouns.
impl From<Lang> for Voice {
    fn from(lang: Lang) -> Self {
        Self { lang, kind: "" }
    }
}

thread_local! {
    /// Derived serializers can pass no state along.
    static OF_SERIALIZER: Cell<Voice> = const { Cell::new(Voice { lang: Lang::English, kind: "" }) };
}

impl Voice {
    /// The messages that `serialize` serializes on this thread are in this voice.
    pub fn serializing<T>(self, serialize: impl FnOnce() -> T) -> T {
        let earlier = OF_SERIALIZER.replace(self);
        let result = serialize();
        OF_SERIALIZER.set(earlier);
        result
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.text(OF_SERIALIZER.get()))
    }
}
