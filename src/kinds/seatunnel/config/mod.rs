//! A job's config, in HOCON, JSON or SQL: what the diagnosis keeps of it, and a copy with changes.
//!
//! Of its text, only names are kept, and a query or a filter that is plain enough to hold no secret. No password, token
//! or URL is, so none can reach an output.

mod editing;
mod hocon;
mod jdbc;
mod plugin;
mod sql_form;
mod strays;
mod tree;

pub use editing::apply;
pub use jdbc::{Jdbc, bare_table};
pub use plugin::{Knob, Plugin, Setting};

use super::connectors::{Role, Splits};
use crate::diagnosis::{Block, Change};
use crate::kinds::seatunnel::job_files::own_name;
use crate::model::secrets;
use hocon::SyntaxError;
use tree::{Form, VARIABLE, Value};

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

#[derive(Clone, Debug)]
pub struct JobConfig {
    pub name: Option<String>,
    /// `None` where `job.mode` is a variable, or the file has no `env` and may include it.
    pub is_streaming: Option<bool>,
    /// Both are for each lane.
    pub rows_per_second: Setting,
    pub bytes_per_second: Setting,
    pub env: Plugin,
    pub sources: Vec<Plugin>,
    pub transforms: Vec<Plugin>,
    pub sinks: Vec<Plugin>,
    /// In the dialect of the only source's database. Every row that the transforms pass on meets it.
    pub movable_filter: Option<String>,
}

impl JobConfig {
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self, ConfigError> {
        let root = Value::with_defaults(file.as_ref())?;
        let env = root.get("env");
        if env.or(root.get("source")).or(root.get("sink")).is_none() {
            return Err(ConfigError::NotAJob);
        }
        let is_streaming = match root.text("env.job.mode") {
            Some(mode) if mode.contains(VARIABLE) => None,
            Some(mode) => Some(mode.eq_ignore_ascii_case("STREAMING")),
            None => env.map(|_| false),
        };
        let plugins = |block| {
            Vec::from_iter(
                root.plugins(block)
                    .into_iter()
                    .enumerate()
                    .map(|(index, (name, value))| Plugin::of(name, block, index, value)),
            )
        };
        let empty = Value {
            at: 0,
            form: Form::Block(Vec::new()),
        };
        let mut env_plugin = Plugin::of("env", Block::Env, 0, env.unwrap_or(&empty));
        for knob in env_plugin
            .knobs
            .iter_mut()
            .filter(|knob| env.is_none() && knob.key.name == "parallelism")
        {
            knob.setting = Setting::Unknown;
        }
        let sources = plugins(Block::Source);
        Ok(Self {
            name: root
                .text("env.job.name")
                .filter(|name| !name.contains(VARIABLE))
                .and_then(own_name),
            is_streaming,
            rows_per_second: env_plugin.setting("read_limit.rows_per_second"),
            bytes_per_second: env_plugin.setting("read_limit.bytes_per_second"),
            env: env_plugin,
            movable_filter: sources
                .first()
                .and_then(|source| movable_filter(&root, source.database?.quote?)),
            sources,
            transforms: plugins(Block::Transform),
            sinks: plugins(Block::Sink),
        })
    }

    pub fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        [&self.env]
            .into_iter()
            .chain(&self.sources)
            .chain(&self.transforms)
            .chain(&self.sinks)
    }

    /// The lanes of each source. `None` where they differ, or are not known.
    pub fn lanes(&self) -> Option<usize> {
        let of_job = self.env.setting("parallelism").or_default_of(1);
        let mut of_sources =
            self.sources
                .iter()
                .map(|source| match source.setting("parallelism") {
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

    /// Of a job whose only source is a JDBC query, or gives just one.
    pub fn splits(&self) -> Option<usize> {
        let source = self.only_source()?;
        if source.connector?.splits == Some(Splits::Snapshot) {
            return source.splits().is_none().then_some(1);
        }
        match source
            .jdbc
            .as_ref()
            .filter(|jdbc| !jdbc.reads_tables)?
            .has_partition_column
        {
            true => usize::try_from(source.knob("partition_num")?.value()?).ok(),
            false => Some(1),
        }
    }

    pub fn working_lanes(&self) -> Option<usize> {
        Some(
            self.lanes()?
                .min(self.splits().unwrap_or(usize::MAX))
                .max(1),
        )
    }

    /// A column of the only source that the config shows to have no NULL, since every sink takes it for its key.
    pub fn key_column(&self) -> Option<&str> {
        let columns = Vec::from_iter(
            self.sinks
                .iter()
                .map(|sink| sink.jdbc.as_ref()?.key_column.as_deref()),
        );
        let column = (*columns.first()?).filter(|&column| {
            self.transforms.is_empty() && columns.iter().all(|&other| other == Some(column))
        })?;
        self.only_source()?
            .jdbc
            .as_ref()?
            .selects(column)
            .then_some(column)
    }

    /// Whether each sink would keep the same row of a key, were the source's rows divided among lanes by that column.
    pub fn keeps_order_by(&self, column: Option<&str>) -> bool {
        let is_in = |key: &Vec<String>| {
            column.is_some_and(|column| key.iter().any(|own| own.eq_ignore_ascii_case(column)))
        };
        self.sinks
            .iter()
            .filter_map(|sink| sink.replaces_by.as_ref())
            .all(is_in)
    }

    /// Where a sink's statement does not name its key, only the user knows.
    pub fn may_be_split_by(&self, column: &str) -> bool {
        let mut keys = self
            .sinks
            .iter()
            .filter_map(|sink| sink.replaces_by.as_ref());
        keys.any(Vec::is_empty) || self.keeps_order_by(Some(column))
    }

    /// Whether its JDBC sources can be split with no help from the user.
    pub fn has_splits_or_a_key(&self) -> bool {
        let is_split = |source: &Plugin| {
            source
                .jdbc
                .as_ref()
                .is_some_and(|jdbc| jdbc.reads_tables || jdbc.has_partition_column)
        };
        self.sources.iter().all(is_split) || self.key_column().is_some()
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

    /// Whether all that made the change safe in `other` holds here too.
    fn takes_as_safely(&self, change: &Change, other: &Self) -> bool {
        let hazards = |config: &Self| {
            let of = |plugin: &Plugin| {
                plugin.jdbc.as_ref().map(|jdbc| {
                    (
                        jdbc.must_run_once,
                        jdbc.may_upsert,
                        jdbc.cannot_be_wrapped,
                        config.keeps_order_by(jdbc.partition_column.as_deref()),
                    )
                })
            };
            let plugins = config.sources.iter().chain(&config.sinks);
            Vec::from_iter(plugins.map(|plugin| {
                (
                    of(plugin),
                    plugin.splits(),
                    plugin.most_lanes,
                    plugin.may_have(Role::OneLane),
                )
            }))
        };
        match change.parameter.unwrap_or(change.key) {
            "where_condition" => {
                self.movable_filter == other.movable_filter && hazards(self) == hazards(other)
            }
            "query" => {
                self.sources
                    .get(change.index)
                    .and_then(|source| source.jdbc.as_ref()?.query.as_deref())
                    == change.value.as_str()
            }
            "partition_column" | "partition_num" | "parallelism" | "reWriteBatchedInserts" => {
                hazards(self) == hazards(other) && self.key_column() == other.key_column()
            }
            _ => true,
        }
    }

    pub fn limits_its_rate(&self) -> bool {
        self.rows_per_second != Setting::Unset || self.bytes_per_second != Setting::Unset
    }

    /// A batch job takes none unless it asks for them. `None` where its mode is not known.
    pub fn has_checkpoints(&self) -> Option<bool> {
        Some(self.is_streaming? || self.env.setting("checkpoint.interval") != Setting::Unset)
    }

    pub fn only_source(&self) -> Option<&Plugin> {
        self.sources.first().filter(|_| self.sources.len() == 1)
    }
}

/// That of a `Sql` transform which all rows of the only source pass first.
fn movable_filter(root: &Value, quote: char) -> Option<String> {
    let (transforms, sinks) = (root.plugins(Block::Transform), root.plugins(Block::Sink));
    let (&[(_, source)], [(name, first), later @ ..]) =
        (&root.plugins(Block::Source)[..], &transforms[..])
    else {
        return None;
    };
    let output = source
        .text("plugin_output")
        .or(source.text("result_table_name"));
    // With no input named, a plugin takes the rows of the one before it.
    let takes_the_source = |plugin: &Value| {
        let inputs = plugin
            .get("plugin_input")
            .or(plugin.get("source_table_name"))?
            .items();
        Some(inputs.iter().any(|input| {
            input
                .as_text()
                .is_none_or(|input| Some(input) == output || input.contains(VARIABLE))
        }))
    };
    let is_only_taker = takes_the_source(first) != Some(false)
        && later
            .iter()
            .chain(&sinks)
            .all(|(_, other)| takes_the_source(other) != Some(true));
    let blocks = root
        .fields()
        .iter()
        .filter(|field| field.key != "env")
        .map(|field| &field.value);
    let plugins = transforms.iter().chain(&sinks).map(|&(_, plugin)| plugin);
    let may_have_more = [root]
        .into_iter()
        .chain(blocks)
        .chain(plugins)
        .any(Value::has_include);
    let query = first.text("query").filter(|query| {
        name.eq_ignore_ascii_case("Sql")
            && is_only_taker
            && !may_have_more
            && !query.contains(VARIABLE)
            && source.get("table_list").is_none()
    })?;
    staintrace_sql::movable_condition(query, quote).filter(|_| secrets::mask(query) == query)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hocon_and_json_give_the_same_job() {
        let hocon = r#"
            include "missing.conf"
            env { job.mode = STREAMING, parallelism = "4", read_limit { rows_per_second = 400 } }
            source { MySQL-CDC { password = ${PASSWORD}, snapshot.split.size = "${size:50}" } }
            sink {
              jdbc { url = "jdbc:mysql://"${host}"/db?rewriteBatchedStatements=false", batch_size = 10 }
              jdbc { url = "jdbc:postgresql://db/x?reWriteBatchedInserts=true" }
            }"#;
        let json = r#"{
            "env": {"job.mode": "streaming", "parallelism": 4, "read_limit.rows_per_second": 400},
            "source": [{"plugin_name": "MySQL-CDC", "snapshot.split.size": "${size:50}"}],
            "sink": [
              {"plugin_name": "jdbc", "url": "jdbc:mysql://h/db?a=b&rewriteBatchedStatements=false", "batch_size": 10},
              {"plugin_name": "jdbc", "url": "jdbc:postgresql://db/x?reWriteBatchedInserts=true"}]}"#;
        for text in [hocon, json] {
            let config = JobConfig::parse(text).unwrap();
            assert_eq!((config.is_streaming, config.lanes()), (Some(true), Some(4)));
            assert_eq!(config.rows_per_second, Setting::Is(400));
            assert_eq!(
                config.sources[0].setting("snapshot.split.size"),
                Setting::Is(50)
            );
            let batch_sizes: Vec<_> = config
                .sinks
                .iter()
                .map(|sink| sink.setting("batch_size"))
                .collect();
            assert_eq!(batch_sizes, [Setting::Is(10), Setting::Unset]);
            assert_eq!(
                config.sinks[0].setting("rewriteBatchedStatements"),
                Setting::Is(0)
            );
            assert_eq!(
                config.sinks[1].setting("reWriteBatchedInserts"),
                Setting::Is(1)
            );
        }
    }

    #[test]
    fn a_default_counts_and_a_key_may_begin_with_include() {
        let text = "env { parallelism = ${lanes:3} }\nsource { MySQL-CDC { debezium { include.schema.changes = false } } }\n\
                    sink { Jdbc { batch_size = \"${batch:10}\", url = \"jdbc:mysql://h/d?a=b&rewriteBatchStatements=true\" } }";
        let config = JobConfig::parse(text).unwrap();
        assert_eq!(config.lanes(), Some(3));
        assert_eq!(config.sinks[0].setting("batch_size"), Setting::Is(10));
        assert_eq!(config.sinks[0].strays[0].written, "rewriteBatchStatements");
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
