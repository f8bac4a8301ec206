//! What is known of SeaTunnel's connectors, and of the databases behind them. The facts are in `table.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::diagnosis::Block;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    connector: Vec<Connector>,
    key: Vec<Key>,
    database: Vec<Database>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("table.toml")).expect("the tests read the table"));

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connector {
    /// In any case. `*` stands for any start.
    names: Vec<String>,
    /// A part of its classes' names, by which it is known in a stack.
    package: Option<String>,
    /// As a source. `None` where a second lane gets nothing, or fails the job.
    pub splits: Option<Splits>,
    /// As a sink, it closes its files at each checkpoint.
    #[serde(default)]
    pub commits: bool,
    /// As a sink. The rows of several tables then reach it through a shuffle.
    #[serde(default)]
    pub takes_one_table: bool,
    #[serde(rename = "source")]
    _source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Splits {
    /// By `partition_column`, or by the key of a table that is read whole.
    Query,
    /// One for each partition, file or index, which the config does not show.
    Data,
    /// Many for the snapshot, and then one.
    Snapshot,
}

/// Of the rows with one name, the first whose conditions hold counts.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    plugins: Vec<String>,
    blocks: Vec<Block>,
    /// It counts only with one of these databases, with all the keys that it `needs`, and with none of `unless`.
    #[serde(default)]
    databases: Vec<String>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    unless: Vec<String>,
    /// The key that it is a parameter of: `url`, or a block such as `kafka.config`.
    pub within: Option<String>,
    pub name: String,
    pub role: Role,
    /// Otherwise a size is in rows.
    #[serde(default)]
    pub is_bytes: bool,
    pub default: Option<u64>,
    /// Rising. The first that is several times the present value is advised.
    #[serde(default, rename = "try")]
    pub tries: Vec<u64>,
    /// A second limit, which has to rise with it.
    pub with: Option<Companion>,
    /// The most that one round trip is taken to cost, on a slow link. What takes longer is put down to its rows.
    /// A size in rows needs it, and so does a rewriting.
    pub trip_ms: Option<f64>,
    /// How likely its default is to be what makes a job slow, for the ranking. Left out, it is a known slow default.
    pub odds: Option<f64>,
    /// For one that is ignored, the key that was probably meant.
    pub instead: Option<String>,
    /// Those in which it counts, for the reader: a job's files do not show its release. Left out, they are all.
    #[serde(rename = "releases")]
    _releases: Option<String>,
    /// The class or the docs that it was read in.
    #[serde(rename = "source")]
    _source: String,
    /// It has been tried on a running engine.
    #[serde(default, rename = "run")]
    _run: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Companion {
    pub name: String,
    pub default: u64,
    #[serde(rename = "try")]
    pub suggested: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The size of one read, one write, one split and one file.
    Fetch,
    Batch,
    Split,
    File,
    /// A driver's switch to send a batch as one statement.
    Rewriting,
    /// Milliseconds of sleep after each row.
    Pause,
    /// A switch that makes each checkpoint a commit.
    Commits,
    /// A switch with which a second lane could lose rows.
    OneLane,
    Ignored,
    /// It may be faster, but could alter which rows arrive.
    Never,
    /// A rule knows it by its name.
    Other,
}

/// In its statements, `{table}` is a table's name alone. `{schema}` and `{database}` are where that lies, or `%` where the
/// config does not show it, so a statement lists them too.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Database {
    pub name: String,
    /// A part of its URL's scheme, and of its driver's name.
    marks: Vec<String>,
    /// Around a column's name. A filter is moved only into a database that has one here.
    pub quote: Option<char>,
    /// Who waits for whom.
    pub locks: String,
    /// How `{query}` would be run.
    pub plan: String,
    /// A table's indexes and triggers.
    pub indexes: Option<String>,
    /// A table's columns that cannot be NULL.
    pub columns: String,
    #[serde(default, rename = "run")]
    _run: bool,
}

fn is_among(names: &[String], plugin: &str) -> bool {
    let plugin = plugin.to_ascii_lowercase();
    names.iter().any(|name| match name.strip_prefix('*') {
        Some(ending) => plugin.ends_with(&ending.to_ascii_lowercase()),
        None => name.eq_ignore_ascii_case(&plugin),
    })
}

impl Connector {
    pub fn named(plugin: &str) -> Option<&'static Self> {
        TABLE
            .connector
            .iter()
            .find(|connector| is_among(&connector.names, plugin))
    }

    /// A name of the one whose code this frame is.
    pub fn name_in(frame: &str) -> Option<&'static str> {
        let is_its = |connector: &&Self| {
            connector
                .package
                .as_ref()
                .is_some_and(|package| frame.contains(package))
        };
        Some(TABLE.connector.iter().find(is_its)?.names[0].as_str())
    }
}

impl Key {
    /// Whatever their conditions.
    pub fn all_of(plugin: &str, block: Block) -> impl Iterator<Item = &'static Self> {
        TABLE
            .key
            .iter()
            .filter(move |key| key.blocks.contains(&block) && is_among(&key.plugins, plugin))
    }

    pub fn counts(&self, database: Option<&Database>, is_set: impl Fn(&str) -> bool) -> bool {
        (self.databases.is_empty()
            || database.is_some_and(|database| self.databases.contains(&database.name)))
            && self.needs.iter().all(|key| is_set(key))
            && !self.unless.iter().any(|key| is_set(key))
    }
}

impl Database {
    pub fn marked_in(scheme_or_driver: &str) -> Option<&'static Self> {
        TABLE.database.iter().find(|database| {
            database
                .marks
                .iter()
                .any(|mark| scheme_or_driver.contains(mark))
        })
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.database.iter().find(|database| database.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_is_hidden_by_another_or_names_an_unknown_plugin() {
        for connector in &TABLE.connector {
            assert!(
                connector
                    .names
                    .iter()
                    .all(|name| Connector::named(name) == Some(connector)),
                "{connector:?}"
            );
        }
        let only_keys_known = ["*", "Cassandra", "Console", "Redis"];
        for plugin in TABLE.key.iter().flat_map(|key| &key.plugins) {
            assert!(
                Connector::named(plugin).is_some() || only_keys_known.contains(&&**plugin),
                "{plugin}"
            );
        }
    }

    #[test]
    fn each_row_has_what_its_role_needs() {
        for key in &TABLE.key {
            let is_a_size = matches!(
                key.role,
                Role::Fetch | Role::Batch | Role::Split | Role::File
            );
            assert_eq!(is_a_size, !key.tries.is_empty(), "{key:?}");
            assert_eq!(
                key.trip_ms.is_some(),
                is_a_size && !key.is_bytes || key.role == Role::Rewriting,
                "{key:?}"
            );
            assert!(
                key.tries.is_sorted()
                    && key
                        .databases
                        .iter()
                        .all(|name| Database::named(name).is_some()),
                "{key:?}"
            );
            let is_known = |name: &String| {
                Key::all_of(&key.plugins[0], key.blocks[0]).any(|other| other.name == *name)
            };
            assert!(key.instead.as_ref().is_none_or(is_known), "{key:?}");
        }
    }
}
