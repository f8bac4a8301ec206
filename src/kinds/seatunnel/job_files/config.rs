//! A job's config, cut down to the numbers and switches that the diagnosis uses.
//!
//! No text of the file is kept but the plugins' names and that of one misspelt parameter, so no password, token or URL can reach an output.

use super::hocon::{self, SyntaxError, VARIABLE, Value};
use crate::kinds::seatunnel::connectors;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("it has no env, source or sink, so it is not a job's config")]
    NotAJob,
}

impl ConfigError {
    pub fn line(&self) -> Option<u64> {
        match self {
            Self::Syntax(error) => Some(error.line as u64),
            Self::NotAJob => None,
        }
    }
}

/// A number in the config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting {
    #[default]
    Unset,
    /// Set to a variable, or to anything else that is not a whole number.
    Unknown,
    Is(u64),
}

impl Setting {
    /// Of a plugin.
    fn of(block: &Value, key: &str) -> Self {
        match Self::at(block, key) {
            Self::Unset if block.has_include() => Self::Unknown,
            setting => setting,
        }
    }

    fn at(block: &Value, path: &str) -> Self {
        match block.text(path) {
            None => Self::Unset,
            Some(text) => text.trim().parse().map_or(Self::Unknown, Self::Is),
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

#[derive(Clone, Debug, Default)]
pub struct JobConfig {
    /// `None` where `job.mode` is a variable, or the file has no `env` and may include it.
    pub is_streaming: Option<bool>,
    pub parallelism: Setting,
    /// Both are for each lane.
    pub rows_per_second: Setting,
    pub bytes_per_second: Setting,
    pub checkpoint_interval_ms: Setting,
    pub checkpoint_timeout_ms: Setting,
    pub sources: Vec<Plugin>,
    pub transforms: Vec<Plugin>,
    pub sinks: Vec<Plugin>,
}

#[derive(Clone, Debug, Default)]
pub struct Plugin {
    pub name: String,
    pub parallelism: Setting,
    /// Of the keys in [`connectors`], by key.
    sizes: Vec<(&'static str, Setting)>,
    pub jdbc: Option<Jdbc>,
    /// The name of a parameter of its URL that is nearly that of the driver's rewriting.
    pub misspelt_rewriting: Option<String>,
    /// As a source. Only a CDC source's snapshot is read by several.
    pub takes_several_readers: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Jdbc {
    /// A source with `table_path` or `table_list`, which the engine splits by the table's key.
    pub reads_tables: bool,
    pub has_partition_column: bool,
    pub partition_num: Setting,
    pub rewriting: Option<Rewriting>,
}

/// A driver's option to send a batch of inserts as one statement.
#[derive(Clone, Copy, Debug)]
pub struct Rewriting {
    pub key: &'static str,
    /// `None` where the URL does not set it. Under `properties` it has no effect.
    pub is_on: Option<bool>,
}

pub const MYSQL_REWRITING: &str = "rewriteBatchedStatements";
const POSTGRESQL_REWRITING: &str = "reWriteBatchedInserts";

impl JobConfig {
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let root = hocon::parse(text)?;
        let has_env = root
            .fields()
            .iter()
            .any(|(key, _)| key.split('.').next() == Some("env"));
        if !has_env && root.get("source").or(root.get("sink")).is_none() {
            return Err(ConfigError::NotAJob);
        }
        let is_streaming = match root.text("env.job.mode") {
            Some(mode) if mode.contains(VARIABLE) => None,
            Some(mode) => Some(mode.eq_ignore_ascii_case("STREAMING")),
            None => has_env.then_some(false),
        };
        // `execution.parallelism` is Flink's key, which Zeta does not read.
        let parallelism = match Setting::at(&root, "env.parallelism") {
            Setting::Unset if !has_env => Setting::Unknown,
            setting => setting,
        };
        Ok(Self {
            is_streaming,
            parallelism,
            rows_per_second: Setting::at(&root, "env.read_limit.rows_per_second"),
            bytes_per_second: Setting::at(&root, "env.read_limit.bytes_per_second"),
            checkpoint_interval_ms: Setting::at(&root, "env.checkpoint.interval"),
            checkpoint_timeout_ms: Setting::at(&root, "env.checkpoint.timeout"),
            sources: plugins(&root, "source"),
            transforms: plugins(&root, "transform"),
            sinks: plugins(&root, "sink"),
        })
    }

    /// The lanes of each source. `None` where they differ, or are not known.
    pub fn lanes(&self) -> Option<usize> {
        let of_job = self.parallelism.or_default_of(1);
        let mut of_sources = self.sources.iter().map(|source| match source.parallelism {
            Setting::Unset => of_job,
            own => own.value(),
        });
        let lanes = of_sources
            .next()
            .unwrap_or(of_job)
            .filter(|&lanes| of_sources.all(|other| other == Some(lanes)))?;
        // A task id has four digits for its lane.
        (1..10_000).contains(&lanes).then_some(lanes as usize)
    }

    /// Whether two configs cannot be of one run.
    pub fn contradicts(&self, other: &Self) -> bool {
        let differ = |one: Setting, other: Setting| {
            one != other && one != Setting::Unknown && other != Setting::Unknown
        };
        let lanes_differ = self
            .lanes()
            .zip(other.lanes())
            .is_some_and(|(one, other)| one != other);
        lanes_differ
            || differ(self.rows_per_second, other.rows_per_second)
            || differ(self.bytes_per_second, other.bytes_per_second)
    }

    pub fn limits_its_rate(&self) -> bool {
        self.rows_per_second != Setting::Unset || self.bytes_per_second != Setting::Unset
    }

    /// A batch job takes none unless it asks for them. `None` where its mode is not known.
    pub fn has_checkpoints(&self) -> Option<bool> {
        Some(self.is_streaming? || self.checkpoint_interval_ms != Setting::Unset)
    }

    pub fn only_source(&self) -> Option<&Plugin> {
        self.sources.first().filter(|_| self.sources.len() == 1)
    }
}

/// HOCON has a block for each plugin, and JSON a list of objects with a `plugin_name`.
fn plugins(root: &Value, section: &str) -> Vec<Plugin> {
    let mut plugins = Vec::new();
    for (_, value) in root.fields().iter().filter(|(key, _)| key == section) {
        let blocks: Vec<(&str, &Value)> = match value {
            Value::List(blocks) => blocks.iter().map(|block| ("", block)).collect(),
            _ if value.text("plugin_name").is_some() => vec![("", value)],
            _ => value
                .fields()
                .iter()
                .map(|(name, block)| (name.as_str(), block))
                .collect(),
        };
        let blocks = blocks
            .into_iter()
            .filter(|(_, block)| matches!(block, Value::Block(_)));
        plugins.extend(
            blocks
                .map(|(name, block)| Plugin::of(block.text("plugin_name").unwrap_or(name), block)),
        );
    }
    plugins
}

impl Plugin {
    fn of(name: &str, block: &Value) -> Self {
        let startup = block.text("startup.mode");
        let skips_snapshot = startup.is_some_and(|mode| !mode.eq_ignore_ascii_case("initial"));
        let is_a_name = name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
        Self {
            name: if is_a_name && (1..=40).contains(&name.len()) {
                name.to_owned()
            } else {
                "?".to_owned()
            },
            parallelism: Setting::at(block, "parallelism"),
            misspelt_rewriting: block.text("url").and_then(misspelt_rewriting),
            takes_several_readers: connectors::takes_several_readers(name) && !skips_snapshot,
            sizes: connectors::keys_of(name)
                .map(|key| (key, Setting::of(block, key)))
                .collect(),
            jdbc: (name.eq_ignore_ascii_case("Jdbc") && !block.has_include())
                .then(|| Jdbc::of(block)),
        }
    }

    pub fn setting(&self, key: &str) -> Setting {
        self.sizes
            .iter()
            .find(|(known, _)| *known == key)
            .map_or(Setting::Unset, |&(_, setting)| setting)
    }
}

impl Jdbc {
    fn of(block: &Value) -> Self {
        let has_column = |block: &Value| block.get("partition_column").is_some();
        let has_partition_column = match block.get("table_list") {
            // Beside a list, one at the top is ignored.
            Some(Value::List(tables)) => tables.iter().any(has_column),
            _ => has_column(block),
        };
        Self {
            reads_tables: block
                .get("table_list")
                .or(block.get("table_path"))
                .is_some(),
            has_partition_column,
            partition_num: Setting::of(block, "partition_num"),
            rewriting: Rewriting::of(block),
        }
    }
}

/// Either driver's name is a misspelling to the other. Only a word so close to one is kept, so it is no secret.
fn misspelt_rewriting(url: &str) -> Option<String> {
    const MOST_EDITS: usize = 3;
    let names = url
        .split_once('?')?
        .1
        .split('&')
        .filter_map(|parameter| parameter.split('=').next());
    let is_close = |name: &&str| {
        let edits = |key: &str| {
            strsim::damerau_levenshtein(&name.to_ascii_lowercase(), &key.to_ascii_lowercase())
        };
        name.len() < 40
            && name.bytes().all(|byte| byte.is_ascii_alphabetic())
            && edits(MYSQL_REWRITING).min(edits(POSTGRESQL_REWRITING)) <= MOST_EDITS
    };
    names.filter(is_close).map(String::from).next()
}

impl Rewriting {
    /// `None` for other databases, where a variable hides the URL's parameters, and where it could fail the job:
    /// PostgreSQL refuses a joined upsert that has one key twice.
    fn of(block: &Value) -> Option<Self> {
        let url = block.text("url")?;
        let is_own_upsert = |query: &str| query.to_ascii_lowercase().contains("conflict");
        let key = match url.split(':').nth(1)? {
            "mysql" => MYSQL_REWRITING,
            "postgresql" if !block.text("query").is_some_and(is_own_upsert) => POSTGRESQL_REWRITING,
            _ => return None,
        };
        let parameters = url.split_once('?').map_or("", |(_, parameters)| parameters);
        let in_url = parameters
            .split('&')
            .find_map(|parameter| parameter.strip_prefix(key)?.strip_prefix('='));
        match in_url {
            Some(value) if value.contains(VARIABLE) => None,
            Some(value) => Some(Self {
                key,
                is_on: Some(value.eq_ignore_ascii_case("true")),
            }),
            None => Some(Self { key, is_on: None }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hocon_and_json_give_the_same_job() {
        let hocon = r#"
            include "missing.conf"
            env { job.mode = STREAMING, parallelism = "4", read_limit { rows_per_second = 400 } }
            source { MySQL-CDC { password = ${PASSWORD}, snapshot.fetch.size = "${size:50}" } }
            sink {
              jdbc { url = "jdbc:mysql://"${host}"/db?rewriteBatchedStatements=false", batch_size = 10 }
              jdbc { url = "jdbc:postgresql://db/x?reWriteBatchedInserts=true" }
            }"#;
        let json = r#"{
            "env": {"job.mode": "streaming", "parallelism": 4, "read_limit.rows_per_second": 400},
            "source": [{"plugin_name": "MySQL-CDC", "snapshot.fetch.size": "${size:50}"}],
            "sink": [
              {"plugin_name": "jdbc", "url": "jdbc:mysql://h/db?a=b&rewriteBatchedStatements=false", "batch_size": 10},
              {"plugin_name": "jdbc", "url": "jdbc:postgresql://db/x?reWriteBatchedInserts=true"}]}"#;
        for text in [hocon, json] {
            let config = JobConfig::parse(text).unwrap();
            assert_eq!((config.is_streaming, config.lanes()), (Some(true), Some(4)));
            assert_eq!(config.rows_per_second, Setting::Is(400));
            assert_eq!(
                config.sources[0].setting("snapshot.fetch.size"),
                Setting::Is(50)
            );
            let batch_sizes: Vec<_> = config
                .sinks
                .iter()
                .map(|sink| sink.setting("batch_size"))
                .collect();
            assert_eq!(batch_sizes, [Setting::Is(10), Setting::Unset]);
            let rewriting: Vec<_> = config
                .sinks
                .iter()
                .map(|sink| sink.jdbc.unwrap().rewriting.unwrap().is_on)
                .collect();
            assert_eq!(rewriting, [Some(false), Some(true)]);
        }
    }

    #[test]
    fn a_default_counts_and_a_key_may_begin_with_include() {
        let text = "env { parallelism = ${lanes:3} }\nsource { MySQL-CDC { debezium { include.schema.changes = false } } }\n\
                    sink { Jdbc { batch_size = \"${batch:10}\", url = \"jdbc:mysql://h/d?a=b&rewriteBatchStatements=true\" } }";
        let config = JobConfig::parse(text).unwrap();
        assert_eq!(config.lanes(), Some(3));
        assert_eq!(config.sinks[0].setting("batch_size"), Setting::Is(10));
        assert_eq!(
            config.sinks[0].misspelt_rewriting.as_deref(),
            Some("rewriteBatchStatements")
        );
    }

    #[test]
    fn a_source_overrides_the_lanes_and_a_variable_hides_them() {
        let lanes = |text| JobConfig::parse(text).unwrap().lanes();
        assert_eq!(lanes("env {}, source { Jdbc {} }"), Some(1));
        assert_eq!(
            lanes("env { parallelism = 2 }, source { Jdbc { parallelism = 6 } }"),
            Some(6)
        );
        assert_eq!(
            lanes("env { parallelism = 2 }, source { Jdbc { parallelism = 6 }, Kafka {} }"),
            None
        );
        assert_eq!(
            lanes("env { parallelism = ${lanes} }, source { Jdbc {} }"),
            None
        );
        assert_eq!(
            lanes("env { execution.parallelism = 12 }, source { Jdbc {} }"),
            Some(1)
        );
        assert_eq!(lanes("include \"env.conf\"\nsource { Jdbc {} }"), None);
    }

    #[test]
    fn no_error_quotes_the_file_wherever_it_is_damaged() {
        let text = "env { a = 1 }\nsink { Jdbc { password = hunter2\n url = \"x?hunter2\", hunter2.b = ${hunter2} } }";
        for at in 0..text.len() {
            for damage in [
                "", "\"", "$", "${", "+", "}", "[", ":", "\\", "@", ".", "include ",
            ] {
                let damaged = format!("{}{damage}{}", &text[..at], &text[at + 1..]);
                let error = JobConfig::parse(&damaged)
                    .err()
                    .map(|error| error.to_string())
                    .unwrap_or_default();
                assert!(
                    !error.contains("hunt") && !error.contains("ter2"),
                    "{error}"
                );
            }
        }
    }
}
