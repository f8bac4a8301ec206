//! One block of a config, cut down to the keys that the table of connectors knows.

use super::jdbc::{self, Jdbc};
use super::strays::{self, Stray};
use super::tree::{VARIABLE, Value};
use crate::diagnosis::Block;
use crate::kinds::seatunnel::connectors::{Connector, Database, Key, Role, Splits};

/// A number in the config. A switch is 1 or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting {
    #[default]
    Unset,
    /// Set to a variable, or to anything else that is not a whole number.
    Unknown,
    Is(u64),
}

impl Setting {
    pub(super) fn of(text: Option<&str>) -> Self {
        match text.map(|text| text.trim().to_ascii_lowercase()).as_deref() {
            None => Self::Unset,
            Some("true") => Self::Is(1),
            Some("false") => Self::Is(0),
            Some(text) => text.parse().map_or(Self::Unknown, Self::Is),
        }
    }

    pub fn value(self) -> Option<u64> {
        match self {
            Self::Is(value) => Some(value),
            Self::Unset | Self::Unknown => None,
        }
    }

    pub fn or_default_of(self, default: u64) -> Option<u64> {
        if self == Self::Unset {
            Some(default)
        } else {
            self.value()
        }
    }
}

/// A key that counts for a plugin, as that has it.
#[derive(Clone, Copy, Debug)]
pub struct Knob {
    pub key: &'static Key,
    pub setting: Setting,
    /// Of the key that has to rise with it.
    pub companion: Setting,
}

impl Knob {
    /// Its default, where it is unset.
    pub fn value(self) -> Option<u64> {
        match self.setting {
            Setting::Unset => self.key.default,
            setting => setting.value(),
        }
    }
}

/// A source, a transform, a sink, or the job's env.
#[derive(Clone, Debug)]
pub struct Plugin {
    pub name: String,
    pub block: Block,
    /// Among those of its block.
    pub index: usize,
    pub connector: Option<&'static Connector>,
    pub database: Option<&'static Database>,
    pub knobs: Vec<Knob>,
    pub strays: Vec<Stray>,
    /// `None` also where an include may hide what it reads.
    pub jdbc: Option<Jdbc>,
    pub has_several_tables: bool,
    /// A CDC source that reads only the changes.
    pub skips_snapshot: bool,
    /// Each lane of a MySQL-CDC source takes one of the ids in its `server-id`.
    pub most_lanes: Option<usize>,
    /// Of the rows that agree in these columns, a sink keeps one, so their order counts. `None` where it keeps all, or goes
    /// by the source's own key.
    pub replaces_by: Option<Vec<String>>,
}

impl Plugin {
    pub(super) fn of(name: &str, block: Block, index: usize, value: &Value) -> Self {
        let is_a_name = (1..=40).contains(&name.len())
            && name
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
        let is_jdbc = name.eq_ignore_ascii_case("Jdbc");
        let database = is_jdbc.then(|| jdbc::database(value)).flatten();
        let setting =
            |within: Option<&str>, name: &str| match Setting::of(text_of(value, within, name)) {
                Setting::Unset
                    if value.has_include() && block != Block::Env && name != "parallelism" =>
                {
                    Setting::Unknown
                }
                Setting::Unset if within == Some("url") && jdbc::may_hide_parameters(value) => {
                    Setting::Unknown
                }
                setting => setting,
            };
        let knob = |key: &'static Key| Knob {
            key,
            setting: setting(key.within.as_deref(), &key.name),
            companion: key
                .with
                .as_ref()
                .map_or(Setting::Unset, |with| setting(None, &with.name)),
        };
        let is_set =
            |key: &str| value.get(key).is_some() && Setting::of(value.text(key)) != Setting::Is(0);
        let knobs = Vec::from_iter(keys_that_count(name, block, database, is_set).map(knob));
        let tables = value.get("table_list").or(value.get("table-names"));
        Self {
            name: if is_a_name { name } else { "?" }.to_owned(),
            block,
            index,
            connector: Connector::named(name),
            database,
            strays: strays::find(value, &knobs, Key::all_of(name, block)),
            knobs,
            jdbc: (is_jdbc && !value.has_include()).then(|| Jdbc::of(value)),
            most_lanes: value.text("server-id").map(ids_in),
            replaces_by: (block == Block::Sink).then(|| replaces_by(value)).flatten(),
            has_several_tables: tables.is_some_and(|tables| tables.items().len() > 1),
            skips_snapshot: value.text("startup.mode").is_some_and(|mode| {
                !mode.eq_ignore_ascii_case("initial") && !mode.contains(VARIABLE)
            }),
        }
    }

    /// One that only a stack shows, so that none of its keys is known.
    pub fn seen(name: &str, block: Block, database: Option<&'static Database>) -> Self {
        let knob = |key| Knob {
            key,
            setting: Setting::Unknown,
            companion: Setting::Unknown,
        };
        Self {
            name: name.trim_start_matches(['*', '-']).to_owned(),
            block,
            index: 0,
            connector: Connector::named(name),
            database,
            knobs: keys_that_count(name, block, database, |key| key == "query")
                .map(knob)
                .collect(),
            strays: Vec::new(),
            jdbc: None,
            has_several_tables: false,
            skips_snapshot: false,
            most_lanes: None,
            replaces_by: None,
        }
    }

    pub fn knob(&self, name: &str) -> Option<Knob> {
        self.knobs
            .iter()
            .copied()
            .find(|knob| knob.key.name == name && knob.key.role != Role::Ignored)
    }

    pub fn setting(&self, name: &str) -> Setting {
        self.knob(name).map_or(Setting::Unset, |knob| knob.setting)
    }

    /// Whether a switch of that role is on, or may be.
    pub fn may_have(&self, role: Role) -> bool {
        self.knobs
            .iter()
            .any(|knob| knob.key.role == role && knob.setting.or_default_of(0) != Some(0))
    }

    /// As a source. `None` where a second lane would get nothing, or fail the job.
    pub fn splits(&self) -> Option<Splits> {
        self.connector?.splits.filter(|_| !self.skips_snapshot)
    }
}

fn ids_in(range: &str) -> usize {
    let ends = range.split_once('-').and_then(|(first, last)| {
        first
            .trim()
            .parse::<usize>()
            .ok()
            .zip(last.trim().parse::<usize>().ok())
    });
    ends.map_or(1, |(first, last)| {
        last.saturating_sub(first).saturating_add(1)
    })
}

fn replaces_by(sink: &Value) -> Option<Vec<String>> {
    const NAMES: [&str; 5] = [
        "primary_keys",
        "primary_key",
        "primary-key",
        "paimon.table.primary-keys",
        "iceberg.table.primary-keys",
    ];
    if let Some(key) = sink.text("query").and_then(jdbc::key_in) {
        return Some(key);
    }
    let key = NAMES.iter().find_map(|name| sink.get(name))?;
    let columns = Vec::from_iter(
        key.items()
            .iter()
            .filter_map(Value::as_text)
            .flat_map(|list| list.split(',')),
    );
    let is_the_sources = columns
        .iter()
        .all(|column| column.contains("${primary_key}"));
    (!is_the_sources).then(|| columns.into_iter().filter_map(jdbc::bare_table).collect())
}

fn keys_that_count(
    plugin: &str,
    block: Block,
    database: Option<&Database>,
    is_set: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'static Key> {
    let mut keys: Vec<&Key> = Vec::new();
    for key in Key::all_of(plugin, block) {
        if key.counts(database, &is_set) && keys.iter().all(|earlier| earlier.name != key.name) {
            keys.push(key);
        }
    }
    keys.into_iter()
}

fn text_of<'a>(plugin: &'a Value, within: Option<&str>, name: &str) -> Option<&'a str> {
    match within {
        None => plugin.text(name),
        Some("url") => jdbc::parameters(plugin)
            .filter(|&(other, _)| other == name)
            .last()
            .map(|(_, text)| text),
        Some(block) => plugin.get(block)?.text(name),
    }
}
