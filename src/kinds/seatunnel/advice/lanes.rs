//! Lanes, and the splits that feed them.
//!
//! A config shows neither a topic's partitions nor a folder's files, so for those the advice says how many it needs.

use serde_json::Value;

use super::database::{Question, asking};
use super::situation::{Cost, Situation};
use super::{Candidate, memory};
use crate::diagnosis::{Advice, Change, Limit, Subject};
use crate::kinds::seatunnel::JobConfig;
use crate::kinds::seatunnel::config::{Jdbc, Plugin, Setting};
use crate::kinds::seatunnel::connectors::{Role, Splits};
use crate::kinds::seatunnel::threads::Doing;
use crate::language::{Message, message};

const PARALLELISM: &str = "parallelism";
const PARTITION_COLUMN: &str = "partition_column";
const PARTITION_NUM: &str = "partition_num";
/// Of what the cores could take to what they do.
pub const LEAST_ROOM: f64 = 1.5;
/// Lanes share the databases at both ends, and multiply whatever is wrong there. A transform is each lane's own.
const ODDS_AT_AN_END: f64 = 0.6;
const ODDS_IN_A_TRANSFORM: f64 = 0.85;
/// Splits are dealt by the hash of their number. Up to this many go to the lanes in turn, and more unevenly.
const MOST_SPLITS_DEALT_IN_TURN: usize = 10;
const SPLITS_FOR_EACH_LANE: usize = 4;

/// Nothing while some of today's have too little to do, or a filter may hide them.
pub fn more(situation: &Situation<'_, '_>) -> Option<Candidate> {
    let config = situation.config()?;
    let account = situation.account;
    let is_uneven = situation.has_finding(|subject| {
        matches!(
            subject,
            Subject::IdleLanes { .. } | Subject::Skew { .. } | Subject::Straggler { .. }
        )
    });
    let log_alone = account.logged.as_ref().filter(|_| account.lanes.is_none());
    let has_lanes_with_room =
        log_alone.is_some_and(|log| log.lanes_with_room(Some(config)).is_some());
    let room = situation.room_on_cores();
    let has_shuffle = situation.share_where(|paced| paced.doing == Doing::Shuffle) > Some(0.0);
    if is_uneven
        || has_lanes_with_room
        || has_shuffle
        || situation.files.is_filtered
        || account.limit().is_none()
        || room < LEAST_ROOM
        || !situation.has_heap_to_spare()
    {
        return None;
    }
    let (lanes, working) = (config.lanes()?, config.working_lanes()?);
    let wanted = match working < lanes {
        true => lanes,
        false => (2 * lanes)
            .max(4)
            .min((lanes as f64 * room).ceil() as usize),
    };
    let odds = match config.sources.first()?.splits()? {
        Splits::Snapshot if account.sampled.is_some() => {
            f64::from(account.sampled.as_ref()?.is_in_a_snapshot())
        }
        Splits::Query if config.has_splits_or_a_key() => 1.0,
        _ => 0.6,
    };
    // They would only spread what is wrong with that table.
    let odds = if situation.has_finding(|subject| matches!(subject, Subject::SlowTable { .. })) {
        odds / 2.0
    } else {
        odds
    };
    let advice = spread(config, wanted, wanted).ok()?;
    let gain = room.min(wanted as f64 / working as f64);
    Some(
        Candidate::new(advice, 1.0 - 1.0 / gain)
            .at_odds(
                odds * if account.limit() == Some(Limit::Transform) {
                    ODDS_IN_A_TRANSFORM
                } else {
                    ODDS_AT_AN_END
                },
            )
            .estimated(account.has_rate()),
    )
}

/// So that this many lanes all get rows.
pub fn for_idle_lanes(config: Option<&JobConfig>, lanes: usize) -> Advice {
    match config {
        Some(config) => spread(config, lanes, lanes).unwrap_or_else(Advice::from),
        None => Advice::for_key(
            PARTITION_COLUMN,
            message!("advice-splits-of-any-source", lanes = lanes),
        ),
    }
}

pub fn against_skew(config: Option<&JobConfig>) -> Advice {
    let known = config.and_then(|config| Some((config, config.lanes()?, config.splits()?)));
    match known {
        Some((config, lanes, splits)) => {
            let more = (SPLITS_FOR_EACH_LANE * splits)
                .max(SPLITS_FOR_EACH_LANE * SPLITS_FOR_EACH_LANE * lanes);
            spread(config, lanes, more).map_or_else(Advice::from, |advice| Advice {
                text: Message::paragraph([message!("reason-skew"), advice.text.clone()]),
                ..advice
            })
        }
        None => message!("advice-skew-of-any-source").into(),
    }
}

/// Why that many working lanes could fail the job, or alter its rows.
pub fn objection(config: &JobConfig, lanes: usize) -> Option<Message> {
    let of_source = config.sources.iter().find_map(|source| match &source.jdbc {
        _ if source.splits().is_none() => Some(message!(
            "advice-one-reader",
            plugin = source.noun(Some(config))
        )),
        _ if source.most_lanes.is_some_and(|most| most < lanes) => {
            Some(message!("advice-server-ids", lanes = lanes))
        }
        // One that is split already takes that risk today.
        Some(jdbc)
            if jdbc.must_run_once
                && (!jdbc.has_partition_column
                    || source.setting(PARTITION_NUM) == Setting::Is(1)) =>
        {
            Some(message!("advice-one-query"))
        }
        Some(jdbc) if config.working_lanes() == Some(1) && !keeps_order(jdbc, config) => {
            Some(message!("advice-one-order"))
        }
        Some(jdbc) if !jdbc.has_partition_column => trimmed_query(source).err(),
        _ => None,
    });
    let sink = config
        .sinks
        .iter()
        .find(|sink| sink.may_have(Role::OneLane));
    of_source.or(sink.map(|sink| message!("advice-one-file", plugin = sink.noun(Some(config)))))
}

/// A query with no column yet is given one of the sink's key.
fn keeps_order(source: &Jdbc, config: &JobConfig) -> bool {
    match source.has_partition_column {
        true => config.keeps_order_by(source.partition_column.as_deref()),
        false => !source.reads_tables || config.keeps_order_by(config.key_column()),
    }
}

/// What the query needs before the engine can put it inside another.
pub fn trimmed_query(source: &Plugin) -> Result<Option<Change>, Message> {
    let Some(jdbc) = source.jdbc.as_ref().filter(|jdbc| jdbc.cannot_be_wrapped) else {
        return Ok(None);
    };
    let query = jdbc
        .query
        .as_deref()
        .ok_or_else(|| message!("advice-query-ending"))?;
    Ok(Some(Change {
        present: Some(format!("{query};").into()),
        ..source.change("query", query)
    }))
}

/// All that has to change for that many lanes to read, from at least that many splits.
pub fn spread(config: &JobConfig, lanes: usize, splits: usize) -> Result<Advice, Message> {
    if let Some(objection) = objection(config, lanes) {
        return Err(objection);
    }
    let (mut changes, mut sentences) = (Vec::new(), Vec::new());
    let is_query = |source: &&Plugin| source.jdbc.as_ref().is_some_and(|jdbc| !jdbc.reads_tables);
    for source in config.sources.iter().filter(is_query) {
        add_splits(source, splits, config, &mut changes, &mut sentences);
    }
    let is_by_its_own_key = |source: &&Plugin| {
        source
            .jdbc
            .as_ref()
            .is_some_and(|jdbc| jdbc.reads_tables && !jdbc.has_partition_column)
    };
    if let Some((source, column)) = config
        .only_source()
        .filter(is_by_its_own_key)
        .zip(config.key_column())
    {
        changes.push(source.change(PARTITION_COLUMN, column));
        sentences.push(message!("advice-split-table-by-key", column = column));
    }
    let adds_lanes = config.lanes().is_some_and(|present| present < lanes);
    if adds_lanes {
        let own = config
            .sources
            .iter()
            .filter(|source| source.setting(PARALLELISM) != Setting::Unset);
        let of_job = config
            .sources
            .iter()
            .any(|source| source.setting(PARALLELISM) == Setting::Unset)
            .then_some(&config.env);
        let owners = Vec::from_iter(own.chain(of_job));
        let place = usize::from(
            changes
                .first()
                .is_some_and(|change| change.key == PARTITION_COLUMN),
        );
        let present = owners.first().map_or_else(
            || message!("now-unknown"),
            |owner| owner.present(PARALLELISM),
        );
        changes.splice(
            place..place,
            owners.iter().map(|owner| owner.change(PARALLELISM, lanes)),
        );
        sentences.insert(
            place,
            message!("advice-parallelism", present = present, suggested = lanes),
        );
    }
    for source in config.sources.iter().filter(|source| !is_query(source)) {
        let plugin = source.noun(Some(config));
        sentences.push(match source.splits() {
            Some(Splits::Query) => message!("splits-need-a-key"),
            Some(Splits::Snapshot) => message!("splits-need-a-snapshot"),
            _ => message!("splits-need-data", plugin = plugin, lanes = lanes),
        });
    }
    let has_other_source = config.sources.iter().any(|source| source.jdbc.is_none());
    sentences.extend(
        (has_other_source && !config.keeps_order_by(None)).then(|| message!("key-in-one-split")),
    );
    if changes.is_empty() {
        sentences.extend(
            sentences
                .is_empty()
                .then(|| message!("splits-need-values", lanes = lanes)),
        );
        return Err(Message::paragraph(sentences));
    }
    for change in memory::leaner_for_more_lanes(config) {
        sentences.push(message!(
            "advice-leaner",
            key = change.key,
            suggested = change.value.to_string()
        ));
        changes.push(change);
    }
    sentences.extend((config.working_lanes() < Some(lanes)).then(|| message!("cost-lanes")));
    let advice = Advice::changing(changes, Message::paragraph(sentences));
    Ok(
        match advice.changes.iter().find(|change| change.value.is_null()) {
            Some(open) => asking(
                advice.clone(),
                Question::Columns,
                &config.sources[open.index],
            ),
            None => advice,
        },
    )
}

fn add_splits(
    source: &Plugin,
    splits: usize,
    config: &JobConfig,
    changes: &mut Vec<Change>,
    sentences: &mut Vec<Message>,
) {
    let has_column = source
        .jdbc
        .as_ref()
        .is_some_and(|jdbc| jdbc.has_partition_column);
    if !has_column {
        let (present, column) = (source.present(PARTITION_COLUMN), config.key_column());
        changes.push(source.change(PARTITION_COLUMN, column.map_or(Value::Null, Value::from)));
        sentences.push(match column {
            Some(column) => message!(
                "advice-partition-by-key",
                present = present,
                column = column
            ),
            None => message!("advice-partition-column", present = present),
        });
        sentences.extend((!config.keeps_order_by(column)).then(|| message!("column-of-the-key")));
    }
    let present = source.knob(PARTITION_NUM).and_then(|knob| knob.value());
    // Each split may scan the whole table, so a query that is split for the first time gets no more than it needs.
    let is_first_time = !has_column && source.setting(PARTITION_NUM) == Setting::Unset;
    if is_first_time || present.is_some_and(|present| present < splits as u64) {
        let is_one_each = config
            .lanes()
            .is_none_or(|lanes| splits < SPLITS_FOR_EACH_LANE * lanes);
        let splits = if splits > MOST_SPLITS_DEALT_IN_TURN && is_one_each {
            SPLITS_FOR_EACH_LANE * splits
        } else {
            splits
        };
        changes.push(source.change(PARTITION_NUM, splits));
        sentences.extend(has_column.then(|| {
            message!(
                "advice-partition-num",
                present = source.present(PARTITION_NUM),
                suggested = splits
            )
        }));
    }
    if let Some(change) = trimmed_query(source).ok().flatten() {
        changes.push(change);
        sentences.push(message!("advice-query-ending"));
    }
}

/// Each split is a query of its own, and may scan the whole table. A checkpoint has to wait for a split's end, so with
/// checkpoints they stay short.
pub fn fewer_splits(source: &Plugin, cost: &Cost, config: Option<&JobConfig>) -> Option<Candidate> {
    let config =
        config.filter(|config| config.has_checkpoints() == Some(false) && cost.opening > 0.0)?;
    let (lanes, splits) = (config.lanes()?, config.splits()?);
    let fewer = if lanes > MOST_SPLITS_DEALT_IN_TURN {
        SPLITS_FOR_EACH_LANE * lanes
    } else {
        lanes
    };
    let text = message!(
        "advice-fewer-splits",
        present = source.present(PARTITION_NUM),
        suggested = fewer
    );
    let advice = Advice::changing(vec![source.change(PARTITION_NUM, fewer)], text);
    // A scan goes on after the split's first rows, to the table's end.
    let in_scans = cost.waiting.min(2.0 * cost.opening);
    (splits >= SPLITS_FOR_EACH_LANE * fewer).then(|| {
        Candidate::new(advice, in_scans * (1.0 - fewer as f64 / splits as f64)).estimated(true)
    })
}
