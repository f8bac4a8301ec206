//! Advice for a job whose sink is the limit.

use super::{Advice, Situation, described};
use crate::kinds::seatunnel::connectors::{self, CONSOLE_DELAY};
use crate::kinds::seatunnel::job_files::{MYSQL_REWRITING, Plugin};
use crate::language::{Message, message, units};
use crate::model::{Component, SECOND_NS};

/// From here on, a batch's fixed cost is a small part of its time.
const LARGE_BATCH_ROWS: u64 = 1_000;
const SMALL_BATCH_ROWS: u64 = 200;
const FAST_LANE_ROWS_PER_S: f64 = 10_000.0;

/// Settings that make each row cost the destination less. `enable_upsert = false` is never one: the sink then loses a
/// row that is inserted and updated within one batch, and fails on a key that exists.
#[derive(Default)]
pub struct CheaperWrites {
    /// What they save is most of a row's time.
    pub likely: Vec<Advice>,
    /// They may help, but more lanes are the surer gain.
    pub possible: Vec<Advice>,
}

impl CheaperWrites {
    fn add(&mut self, advice: Option<Advice>, is_likely: bool) {
        let list = if is_likely {
            &mut self.likely
        } else {
            &mut self.possible
        };
        list.extend(advice.filter(|advice| list.iter().all(|known| known.text != advice.text)));
    }
}

pub fn cheaper_writes(situation: &Situation<'_>) -> CheaperWrites {
    let mut writes = CheaperWrites::default();
    let seen = seen_writes(situation);
    let Some(config) = situation.files.config else {
        writes.add(seen.map(batch_of_any_sink), true);
        return writes;
    };
    let job_rows_per_s = situation
        .throughput
        .map_or(0.0, |throughput| throughput.moving_rows_per_s);
    let is_fast = job_rows_per_s / config.lanes().unwrap_or(1) as f64 >= FAST_LANE_ROWS_PER_S;
    for sink in &config.sinks {
        writes.add(console_delay(sink), true);
        let batch_rows = connectors::batch_key(&sink.name)
            .and_then(|key| sink.setting(key.key).or_default_of(key.default));
        writes.add(
            small_batch(sink, seen.clone()),
            batch_rows.is_none_or(|rows| rows <= SMALL_BATCH_ROWS),
        );
    }
    for sink in &config.sinks {
        // MySQL's driver otherwise waits for each row's reply. PostgreSQL's does not, so it saves only microseconds a row.
        let is_mysql = sink
            .jdbc
            .and_then(|jdbc| jdbc.rewriting)
            .is_some_and(|rewriting| rewriting.key == MYSQL_REWRITING);
        writes.add(rewriting(sink), is_mysql || is_fast);
    }
    writes
}

fn batch_of_any_sink(seen: Message) -> Advice {
    let text = message!(
        "advice-batch-of-any-sink",
        evidence = seen,
        suggested = LARGE_BATCH_ROWS.to_string()
    );
    Advice::for_key("batch_size", text).changing(None::<u64>, LARGE_BATCH_ROWS)
}

/// Small batches fill the hidden queue so often that sampled rows wait for whole writes, which gives their size.
fn seen_writes(situation: &Situation<'_>) -> Option<Message> {
    let load = situation.load?;
    let write_ns = load
        .part(Component::Sink)
        .filter(|sink| sink.busy.is_some())?
        .write_ns?;
    let rows = (load.lane_rows_per_s * write_ns / SECOND_NS as f64)
        .round()
        .max(1.0) as u64;
    let time = units::rough_duration(write_ns as u64);
    (rows <= SMALL_BATCH_ROWS).then(|| message!("seen-writes", rows = rows as usize, time = time))
}

fn console_delay(sink: &Plugin) -> Option<Advice> {
    let delay_ms = sink
        .setting(CONSOLE_DELAY.key)
        .value()
        .filter(|&delay_ms| delay_ms > 0)?;
    let text = message!("advice-console-delay", present = delay_ms.to_string());
    Some(Advice::for_key(CONSOLE_DELAY.key, text).changing(Some(delay_ms), 0))
}

fn small_batch(sink: &Plugin, seen: Option<Message>) -> Option<Advice> {
    let key = connectors::batch_key(&sink.name)?;
    let setting = sink.setting(key.key);
    let suggested = key.default.max(LARGE_BATCH_ROWS);
    let evidence = match setting.or_default_of(key.default) {
        Some(rows) if (1..=suggested / 2).contains(&rows) => {
            seen.unwrap_or_else(|| message!("small-batches", rows = rows as usize))
        }
        None => seen?,
        Some(_) => return None,
    };
    let text = message!(
        "advice-batch",
        key = key.key,
        sink = sink.name.as_str(),
        present = described(Some(setting), Some(key.default)),
        suggested = suggested.to_string(),
        evidence = evidence,
    );
    Some(Advice::for_key(key.key, text).changing(setting.value(), suggested))
}

fn rewriting(sink: &Plugin) -> Option<Advice> {
    let rewriting = sink
        .jdbc?
        .rewriting
        .filter(|rewriting| rewriting.is_on != Some(true))?;
    let key = rewriting.key;
    let present = match (rewriting.is_on, &sink.misspelt_rewriting) {
        (Some(_), _) => message!("now-value", value = "false"),
        (None, Some(name)) => message!("now-misspelt", name = name.as_str()),
        (None, None) => message!("now-unset"),
    };
    let text = message!("advice-rewriting", key = key, present = present);
    Some(Advice::for_key(key, text).changing(rewriting.is_on, true))
}
