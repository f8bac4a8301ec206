//! Advice on lanes, and on the splits that feed them.

use super::source::LARGE_FETCH_ROWS;
use super::{Advice, Situation, described};
use crate::kinds::seatunnel::connectors::{self, JDBC_PARTITION_NUM, JDBC_SPLIT_SIZE};
use crate::kinds::seatunnel::job_files::{Plugin, Setting};
use crate::kinds::seatunnel::{JobConfig, Subject};
use crate::language::message;

const PARTITION_COLUMN: &str = "partition_column";
const PARTITION_NUM: &str = "partition_num";
const PARALLELISM: &str = "parallelism";
/// Splits are dealt out in turn, so with this many for each lane, a dense range of keys reaches all of them.
const SPLITS_FOR_EACH_LANE: usize = 16;
/// Each lane holds a whole fetch in the heap, and from here on a few of them can fill it.
const HEAVY_FETCH_ROWS: u64 = 20_000;

/// More lanes, and what the source needs to use them. Nothing while some of today's have too little to do, or a
/// filter may hide them.
pub fn more(situation: &Situation<'_>) -> Vec<Advice> {
    let is_uneven = |subject: &Subject| {
        matches!(
            subject,
            Subject::IdleLanes { .. } | Subject::Skew { .. } | Subject::Straggler { .. }
        )
    };
    if situation.has_finding(is_uneven)
        || situation.has_lanes_with_room
        || situation.files.is_filtered
    {
        return Vec::new();
    }
    let Some(config) = situation
        .files
        .config
        .filter(|config| !config.sources.is_empty())
    else {
        return without_config(situation);
    };
    if let Some(refusal) = against_more_lanes(config) {
        return vec![refusal];
    }
    let jdbc = config
        .only_source()
        .and_then(|source| source.jdbc)
        .filter(|jdbc| !jdbc.reads_tables);
    let mut advice = Vec::new();
    if jdbc.is_some_and(|jdbc| !jdbc.has_partition_column) {
        advice.push(Advice::for_key(
            PARTITION_COLUMN,
            message!("advice-partition-column-first"),
        ));
    }
    // Any number could be below a value that is not known.
    let Some(lanes) = config.lanes() else {
        advice.push(Advice::for_key(
            PARALLELISM,
            message!("advice-double-parallelism"),
        ));
        return advice;
    };
    let suggested = (2 * lanes).max(4);
    let text = message!("advice-parallelism", present = lanes, suggested = suggested);
    advice.push(Advice::for_key(PARALLELISM, text).changing(Some(lanes), suggested));
    let splits = jdbc
        .filter(|jdbc| jdbc.has_partition_column)
        .and_then(|jdbc| jdbc.partition_num.value());
    if splits.is_some_and(|splits| splits < suggested as u64) {
        advice.push(for_more_splits(Some(config), suggested));
    }
    advice
}

fn without_config(situation: &Situation<'_>) -> Vec<Advice> {
    let has_one_lane = situation
        .throughput
        .is_some_and(|throughput| throughput.lanes.len() == 1);
    let one_lane =
        has_one_lane.then(|| Advice::for_key(PARTITION_COLUMN, message!("advice-one-lane")));
    let parallelism = Advice::for_key(PARALLELISM, message!("advice-parallelism-of-any-source"));
    one_lane.into_iter().chain([parallelism]).collect()
}

/// What to say in their place, where more working lanes could fail the job.
fn against_more_lanes(config: &JobConfig) -> Option<Advice> {
    config.sources.iter().find_map(|source| {
        let name = source.name.as_str();
        if !source.takes_several_readers {
            return Some(Advice::from(message!("advice-one-reader", source = name)));
        }
        heavy_fetch(source)
    })
}

pub fn heavy_fetch(source: &Plugin) -> Option<Advice> {
    let key = connectors::fetch_key(&source.name)?.key;
    let rows = source
        .setting(key)
        .value()
        .filter(|&rows| rows >= HEAVY_FETCH_ROWS)?;
    let text = message!(
        "advice-heavy-fetch",
        key = key,
        source = source.name.as_str(),
        present = rows.to_string(),
        suggested = LARGE_FETCH_ROWS.to_string()
    );
    Some(Advice::for_key(key, text).changing(Some(rows), LARGE_FETCH_ROWS))
}

/// So that this many lanes all get rows.
pub fn for_more_splits(config: Option<&JobConfig>, lanes: usize) -> Advice {
    if let Some(refusal) = config.and_then(against_more_lanes) {
        return refusal;
    }
    let Some(source) = config.and_then(JobConfig::only_source) else {
        return Advice::for_key(
            PARTITION_COLUMN,
            message!("advice-splits-of-any-source", lanes = lanes),
        );
    };
    match source.jdbc {
        Some(jdbc) if !jdbc.has_partition_column && jdbc.reads_tables => Advice::for_key(
            PARTITION_COLUMN,
            message!("advice-partition-column-of-tables"),
        ),
        Some(jdbc) if !jdbc.has_partition_column => Advice::for_key(
            PARTITION_COLUMN,
            message!("advice-partition-column", lanes = lanes),
        ),
        Some(jdbc) if jdbc.reads_tables => smaller_jdbc_splits(source.setting(JDBC_SPLIT_SIZE.key)),
        Some(jdbc) => {
            let present = described(Some(jdbc.partition_num), Some(JDBC_PARTITION_NUM));
            let text = message!("advice-partition-num", present = present, suggested = lanes);
            Advice::for_key(PARTITION_NUM, text).changing(jdbc.partition_num.value(), lanes)
        }
        None => more_splits_of(&source.name, lanes),
    }
}

pub fn against_skew(config: Option<&JobConfig>) -> Advice {
    let Some(source) = config.and_then(JobConfig::only_source) else {
        return Advice::for_key(PARTITION_COLUMN, message!("advice-skew-of-any-source"));
    };
    let lanes = config.and_then(JobConfig::lanes).unwrap_or(1);
    match source.jdbc {
        Some(jdbc) if jdbc.has_partition_column && !jdbc.reads_tables => {
            let splits = jdbc
                .partition_num
                .or_default_of(JDBC_PARTITION_NUM)
                .unwrap_or(0);
            let suggested = splits
                .saturating_mul(4)
                .max((SPLITS_FOR_EACH_LANE * lanes) as u64);
            let present = described(Some(jdbc.partition_num), Some(JDBC_PARTITION_NUM));
            let text = message!(
                "advice-skew",
                present = present,
                suggested = suggested.to_string()
            );
            Advice::for_key(PARTITION_NUM, text).changing(jdbc.partition_num.value(), suggested)
        }
        _ => for_more_splits(config, lanes),
    }
}

fn smaller_jdbc_splits(setting: Setting) -> Advice {
    let present = setting.or_default_of(JDBC_SPLIT_SIZE.default);
    let suggested = (present.unwrap_or(JDBC_SPLIT_SIZE.default) / 4).max(1);
    let text = message!(
        "advice-split-size",
        present = described(Some(setting), Some(JDBC_SPLIT_SIZE.default)),
        suggested = suggested.to_string(),
    );
    Advice::for_key(JDBC_SPLIT_SIZE.key, text).changing(setting.value(), suggested)
}

fn more_splits_of(source: &str, lanes: usize) -> Advice {
    match connectors::split_key(source) {
        Some(key) => Advice::for_key(
            key,
            message!("advice-split-key", source = source, key = key),
        ),
        None => Advice::from(message!(
            "advice-splits-in-the-data",
            source = source,
            lanes = lanes
        )),
    }
}
