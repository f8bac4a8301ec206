//! A change of one key, and the words for its plugin and its present value.

use serde_json::Value;

use crate::diagnosis::{Block, Change};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::{Plugin, Setting};
use crate::kinds::seatunnel::connectors::Role;
use crate::language::{Message, message};

impl Plugin {
    pub(super) fn change(&self, name: &'static str, value: impl Into<Value>) -> Change {
        let knob = self.knob(name);
        debug_assert!(
            knob.is_none_or(|knob| knob.key.role != Role::Never),
            "{name}"
        );
        let within = knob.and_then(|knob| knob.key.within.as_deref());
        let present = knob.and_then(|knob| match knob.key.role {
            Role::Rewriting => Some(Value::from(knob.setting.value()? != 0)),
            _ => Some(knob.setting.value()?.into()),
        });
        Change {
            block: self.block,
            index: self.index,
            plugin: self.name.clone(),
            key: within.unwrap_or(name),
            parameter: within.map(|_| name),
            follows_others: self
                .jdbc
                .as_ref()
                .is_some_and(|jdbc| jdbc.url_has_parameters),
            present,
            value: value.into(),
        }
    }

    /// "now 10"
    pub(super) fn present(&self, name: &str) -> Message {
        let Some(knob) = self.knob(name) else {
            return message!("now-unknown");
        };
        let stray = self.strays.iter().find(|stray| stray.meant == Some(name));
        match (knob.setting, stray, knob.key.default) {
            (Setting::Unknown, ..) => message!("now-unknown"),
            (Setting::Is(0), ..) if knob.key.role == Role::Rewriting => {
                message!("now-value", value = "false")
            }
            (Setting::Is(value), ..) => message!("now-value", value = value.to_string()),
            (Setting::Unset, Some(stray), _) => {
                message!("now-misspelt", name = stray.written.as_str())
            }
            (Setting::Unset, None, Some(default)) => {
                message!("now-default", value = default.to_string())
            }
            (Setting::Unset, None, None) => message!("now-unset"),
        }
    }

    /// "the Jdbc sink"
    pub(super) fn noun(&self, config: Option<&JobConfig>) -> Message {
        let (plugin, place) = (self.name.as_str(), self.index + 1);
        let is_one_of_several = config.is_some_and(|config| {
            config
                .plugins()
                .any(|other| other.block == self.block && other.index > 0)
        });
        match (self.block, is_one_of_several) {
            (Block::Sink, true) => message!("sink-in-config", place = place, plugin = plugin),
            (Block::Sink, false) => message!("the-named-sink", plugin = plugin),
            (Block::Source, true) => message!("source-in-config", place = place, plugin = plugin),
            (Block::Source, false) => message!("the-named-source", plugin = plugin),
            (Block::Transform, _) => message!("the-named-transform", name = plugin),
            (Block::Env, _) => Message::verbatim(plugin),
        }
    }
}
