//! Keys that do nothing: the engine ignores them, they are misspelt, or they stand in the wrong place.

use super::tree::Value;
use super::{Knob, Setting, jdbc};
use crate::kinds::seatunnel::connectors::{Key, Role};

/// Of a longer name, two letters may be wrong. Shorter ones that differ in two are often both keys.
const LONGEST_SHORT_NAME: usize = 10;

#[derive(Clone, Debug)]
pub struct Stray {
    /// It is nearly a key's name, and so no secret.
    pub written: String,
    pub meant: Option<&'static str>,
    pub setting: Setting,
}

/// `known` are all keys of the plugin, also those that do not count in this config.
pub fn find(
    plugin: &Value,
    knobs: &[Knob],
    known: impl Iterator<Item = &'static Key>,
) -> Vec<Stray> {
    let known = Vec::from_iter(known);
    let ignored = knobs.iter().filter(|knob| {
        knob.key.role == Role::Ignored && knob.setting != Setting::Unset && !plugin.has_include()
    });
    let ignored = ignored
        .filter(|knob| knob.key.within.is_none() || knob.setting != Setting::Unknown)
        .map(|knob| Stray {
            written: knob.key.name.clone(),
            meant: knob.key.instead.as_deref(),
            setting: knob.setting,
        });
    let misspelt = written(plugin).filter_map(|(within, name, text)| {
        let is_known = known
            .iter()
            .any(|key| key.name == name && key.within.as_deref() == within);
        // What stands in a URL or a block is for a driver, which has many keys of its own.
        let is_meant = |key: &&Key| {
            key.role != Role::Ignored
                && (within.is_none() || key.within.is_some())
                && is_near(name, &key.name)
        };
        let meant = knobs
            .iter()
            .map(|knob| knob.key)
            .find(is_meant)
            .filter(|_| !is_known)?;
        Some(Stray {
            written: match within {
                None | Some("url") => name.to_owned(),
                Some(block) => format!("{block}.{name}"),
            },
            meant: Some(&meant.name),
            setting: Setting::of(text),
        })
    });
    ignored.chain(misspelt).collect()
}

/// Each key: what it stands within, its name, and its text.
fn written(plugin: &Value) -> impl Iterator<Item = (Option<&'static str>, &str, Option<&str>)> {
    let blocks = [None, Some("properties"), Some("kafka.config")]
        .into_iter()
        .flat_map(move |within| {
            let fields = within
                .map_or(Some(plugin), |block| plugin.get(block))
                .map_or(&[][..], Value::fields);
            fields
                .iter()
                .map(move |field| (within, field.key.as_str(), field.value.as_text()))
        });
    blocks.chain(jdbc::parameters(plugin).map(|(name, text)| (Some("url"), name, Some(text))))
}

fn is_near(written: &str, key: &str) -> bool {
    let letters = |name: &str| name.replace(['.', '_', '-'], "").to_ascii_lowercase();
    let most_edits = if letters(key).len() > LONGEST_SHORT_NAME {
        2
    } else {
        1
    };
    written.len().abs_diff(key.len()) <= 4
        && written.bytes().all(|byte| byte.is_ascii_graphic())
        && strsim::damerau_levenshtein(&letters(written), &letters(key)) <= most_edits
}
