//! One thing to do about a job, whole: every key that has to change, or the statement that shows what has to.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::rounded;
use crate::language::Message;

#[derive(Clone, Debug)]
pub struct Advice {
    /// The main one. `None` where no setting applies.
    pub key: Option<&'static str>,
    /// `None` where it is unset, or not known.
    pub present: Option<String>,
    /// `None` where only the user can choose one, as for a column.
    pub suggested: Option<String>,
    pub text: Message,
    /// Empty where the fix lies outside the config, or the config is not known.
    pub changes: Vec<Change>,
    pub statement: Option<Statement>,
    /// How many times as fast the changes could make the job.
    pub gain: Option<f64>,
}

/// For the user to run in their database.
#[derive(Clone, Debug)]
pub struct Statement {
    /// A sentence that leads up to it.
    pub purpose: Message,
    pub sql: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Env,
    Source,
    Transform,
    Sink,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub block: Block,
    /// Among the plugins of that block.
    pub index: usize,
    #[serde(skip)]
    pub plugin: String,
    pub key: &'static str,
    /// Where the key is a URL or a block, the part of it that changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameter: Option<&'static str>,
    /// The URL has parameters already.
    #[serde(skip)]
    pub follows_others: bool,
    /// `None` where it is unset.
    #[serde(skip)]
    pub present: Option<Value>,
    /// Null where only the user can choose it.
    pub value: Value,
}

impl Block {
    pub fn name(self) -> &'static str {
        match self {
            Self::Env => "env",
            Self::Source => "source",
            Self::Transform => "transform",
            Self::Sink => "sink",
        }
    }
}

/// Where no setting applies.
impl From<Message> for Advice {
    fn from(text: Message) -> Self {
        Self {
            key: None,
            present: None,
            suggested: None,
            text,
            changes: Vec::new(),
            statement: None,
            gain: None,
        }
    }
}

impl Advice {
    /// Where its value is not known, so that none can be advised.
    pub fn for_key(key: &'static str, text: Message) -> Self {
        Self {
            key: Some(key),
            ..text.into()
        }
    }

    /// The first is the main one.
    pub fn changing(changes: Vec<Change>, text: Message) -> Self {
        let shown = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        let main = changes.first();
        Self {
            key: main.map(|main| main.parameter.unwrap_or(main.key)),
            present: main.and_then(|main| main.present.as_ref()).map(shown),
            suggested: main
                .map(|main| &main.value)
                .filter(|value| !value.is_null())
                .map(shown),
            changes,
            ..text.into()
        }
    }

    pub fn adding(self, sentence: Message) -> Self {
        Self {
            text: Message::paragraph([self.text, sentence]),
            ..self
        }
    }

    /// All that is said before its statement.
    pub fn words(&self) -> Message {
        let purpose = self
            .statement
            .iter()
            .map(|statement| statement.purpose.clone());
        Message::paragraph([self.text.clone()].into_iter().chain(purpose))
    }

    pub fn sql(&self) -> Option<&str> {
        Some(&self.statement.as_ref()?.sql)
    }

    pub fn in_full(&self) -> Message {
        Message::paragraph(
            [self.words()]
                .into_iter()
                .chain(self.sql().map(Message::verbatim)),
        )
    }
}

impl Serialize for Advice {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let keys = json!({
            "key": self.key,
            "value": self.present,
            "try": self.suggested,
            "text": self.in_full(),
            "changes": self.changes,
            "statement": self.sql(),
            "gain": self.gain.map(rounded),
        });
        keys.serialize(out)
    }
}
