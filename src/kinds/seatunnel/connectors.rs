//! The keys of SeaTunnel's connectors that decide a job's speed, with their defaults, as the connectors' docs give them.

/// A connector's key for a number of rows.
#[derive(Clone, Copy, Debug)]
pub struct RowsKey {
    plugin: &'static str,
    pub key: &'static str,
    pub default: u64,
}

const fn key(plugin: &'static str, key: &'static str, default: u64) -> RowsKey {
    RowsKey {
        plugin,
        key,
        default,
    }
}

/// The rows in one write. The file sinks are not here: their `batch_size` is the rows in one file. Nor are Kudu and
/// Neo4j, whose keys count only in a mode that is off by default, nor DynamoDB, whose default is its maximum.
const BATCH_KEYS: [RowsKey; 11] = [
    key("Jdbc", "batch_size", 1_000),
    key("Cassandra", "batch_size", 5_000),
    key("Clickhouse", "bulk_size", 20_000),
    key("Doris", "doris.batch.size", 1_024),
    key("Elasticsearch", "max_batch_size", 10),
    key("InfluxDB", "batch_size", 1_024),
    key("IoTDB", "batch_size", 1_024),
    key("Milvus", "batch_size", 1_000),
    key("MongoDB", "buffer-flush.max-rows", 1_000),
    key("Redis", "batch_size", 10),
    key("StarRocks", "batch_max_rows", 1_024),
];

/// The rows in one read. For JDBC, 0 leaves it to the driver.
const FETCH_KEYS: [RowsKey; 8] = [
    key("Jdbc", "fetch_size", 0),
    key("Clickhouse", "batch_size", 1_024),
    key("Doris", "doris.batch.size", 1_024),
    key("Elasticsearch", "scroll_size", 100),
    key("MongoDB", "fetch.size", 2_048),
    key("MySQL-CDC", "snapshot.fetch.size", 1_024),
    key("Postgres-CDC", "snapshot.fetch.size", 1_024),
    key("StarRocks", "scan_batch_rows", 1_024),
];

/// What decides into how many splits a source divides its data, for the sources other than JDBC.
const SPLIT_KEYS: [(&str, &str); 6] = [
    ("Clickhouse", "split.size"),
    ("Doris", "doris.request.tablet.size"),
    ("MongoDB", "partition.split-size"),
    ("MySQL-CDC", "snapshot.split.size"),
    ("Postgres-CDC", "snapshot.split.size"),
    ("StarRocks", "request_tablet_size"),
];

/// The sources that take a second reader in every release from 2.3.4, beside those named `…File` and `…-CDC`. Others,
/// such as Http and Redis, throw on one.
const PARALLEL_SOURCES: [&str; 24] = [
    "AmazonDynamodb",
    "Clickhouse",
    "Doris",
    "Easysearch",
    "Elasticsearch",
    "FakeSource",
    "Hbase",
    "Hive",
    "Iceberg",
    "InfluxDB",
    "IoTDB",
    "Jdbc",
    "Kafka",
    "Kudu",
    "Maxcompute",
    "Milvus",
    "MongoDB",
    "Paimon",
    "Pulsar",
    "Rocketmq",
    "Sls",
    "StarRocks",
    "TDengine",
    "Typesense",
];

/// The Console sink sleeps this many milliseconds after each row.
pub const CONSOLE_DELAY: RowsKey = key("Console", "log.print.delay.ms", 0);
/// The rows in a split of a JDBC source that reads whole tables.
pub const JDBC_SPLIT_SIZE: RowsKey = key("Jdbc", "split.size", 8_096);
pub const JDBC_PARTITION_NUM: u64 = 10;

fn find(keys: &[RowsKey], plugin: &str) -> Option<RowsKey> {
    keys.iter()
        .copied()
        .find(|key| key.plugin.eq_ignore_ascii_case(plugin))
}

pub fn batch_key(sink: &str) -> Option<RowsKey> {
    find(&BATCH_KEYS, sink)
}

pub fn fetch_key(source: &str) -> Option<RowsKey> {
    find(&FETCH_KEYS, source)
}

pub fn split_key(source: &str) -> Option<&'static str> {
    SPLIT_KEYS
        .iter()
        .find(|(plugin, _)| plugin.eq_ignore_ascii_case(source))
        .map(|&(_, key)| key)
}

pub fn takes_several_readers(source: &str) -> bool {
    let name = source.to_ascii_lowercase();
    name.ends_with("file")
        || name.ends_with("-cdc")
        || PARALLEL_SOURCES
            .iter()
            .any(|known| known.eq_ignore_ascii_case(source))
}

/// The keys whose numbers are kept of this plugin.
pub fn keys_of(plugin: &str) -> impl Iterator<Item = &'static str> {
    let own = [CONSOLE_DELAY, JDBC_SPLIT_SIZE].map(|key| find(&[key], plugin));
    [batch_key(plugin), fetch_key(plugin)]
        .into_iter()
        .chain(own)
        .flatten()
        .map(|key| key.key)
}
