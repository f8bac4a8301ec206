//! Values that records share, each written once and referred to by position.

use std::hash::Hash;

use serde_json::Value;

use crate::model::Map;
use crate::render::html::assets::embedded_json;

pub struct Dictionary<K> {
    /// The JSON of each.
    entries: Map<K, String>,
    pub bytes: usize,
}

impl<K: Hash + Eq> Dictionary<K> {
    pub fn new() -> Self {
        Self {
            entries: Map::default(),
            bytes: 0,
        }
    }

    /// `describe` is called only for a new key.
    pub fn position(&mut self, key: K, describe: impl FnOnce() -> Value) -> usize {
        if let Some(position) = self.entries.get_index_of(&key) {
            return position;
        }
        let json = embedded_json(&describe());
        self.bytes += json.len() + 1;
        self.entries.insert(key, json);
        self.entries.len() - 1
    }

    pub fn json(&self) -> String {
        let entries: Vec<&str> = self.entries.values().map(String::as_str).collect();
        format!("[{}]", entries.join(","))
    }
}
