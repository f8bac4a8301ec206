//! A table that is slow to write, among tables whose rows are mixed. Only the agent's stamps of the real write show it.

use std::collections::BTreeMap;

use super::{Finding, MOST_OF_A_KIND, RateContrast, Subject};
use crate::diagnosis::{Estimate, Exhibit, Unit};
use crate::kinds::seatunnel::agent::Writes;
use crate::kinds::seatunnel::rates::{Lane, Lanes, Pace};
use crate::language::{Message, message, text, units};
use crate::model::{Component, KeptRecord, SECOND_NS};
use crate::stats::mean;
use crate::stats::peers::Standing;

/// Of the time that the sink spends writing.
const LEAST_LOST_SHARE: f64 = 0.15;
/// Of the sampled rows. Rare tables are written in small batches, which would make the others look slow.
const LEAST_SHARE_OF_PEERS: f64 = 0.1;

/// A table that costs more is a finding only where the sink holds the rows back.
pub fn find(lanes: &Lanes<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for pipeline in lanes.pipelines() {
        if pipeline.iter().any(|lane| lanes.is_backed_up(lane)) {
            findings.extend(in_pipeline(pipeline, lanes));
        }
    }
    findings.truncate(MOST_OF_A_KIND);
    findings
}

/// The costliest first.
fn in_pipeline(pipeline: &[Lane<'_>], lanes: &Lanes<'_>) -> Vec<Finding> {
    let mut by_name = BTreeMap::<&str, Vec<&KeptRecord>>::new();
    for &record in pipeline.iter().flat_map(|lane| lanes.sample_of(lane)) {
        by_name.entry(&record.group).or_default().push(record);
    }
    let tables = by_name
        .into_iter()
        .map(|(name, records)| (name, Writes::of(records)));
    let tables = Vec::from_iter(tables.filter(|(_, writes)| writes.count() > 0));
    let all: Pace = tables.iter().map(|(_, writes)| writes.pace()).sum();
    let Standing { slow, usual, .. } =
        Pace::standing(tables.iter().map(|table| (table, table.1.pace())));
    if (usual.rows as f64) < LEAST_SHARE_OF_PEERS * all.rows as f64 {
        return Vec::new();
    }

    // The sink is always busy, so the pace of all its writes stands for the lane's rate.
    let scale = mean(pipeline.iter().filter_map(Lane::rows_per_s)) / all.rows_per_s();
    let mut findings = Vec::new();
    for ((name, writes), pace) in slow {
        let lost_share = pace.lost_ns(usual.rows_per_s()) as f64 / all.ns as f64;
        if lost_share >= LEAST_LOST_SHARE && !writes.may_be_slow_by_chance(&usual) {
            let contrast = RateContrast {
                slow_rows_per_s: scale * pace.rows_per_s(),
                usual_rows_per_s: scale * usual.rows_per_s(),
                records: pace.rows as usize,
            };
            findings.push(finding(name, contrast, lost_share, lanes));
        }
    }
    findings
}

fn finding(name: &str, contrast: RateContrast, lost_share: f64, lanes: &Lanes<'_>) -> Finding {
    let table = text::name(name);
    let slow_ns = SECOND_NS as f64 / contrast.slow_rows_per_s;
    let usual_ns = SECOND_NS as f64 / contrast.usual_rows_per_s;
    let saved_ns = lost_share * lanes.running_ns as f64;
    Finding::new(
        Subject::SlowTable {
            table: name.to_owned(),
        },
        message!(
            "slow-table",
            table = &*table,
            ratio = units::significant(contrast.ratio(), 2)
        ),
        message!(
            "costly-table-evidence",
            slow = units::rough_duration(slow_ns as u64),
            usual = units::rough_duration(usual_ns as u64),
            share = units::whole_percent(lost_share),
        ),
        Exhibit::new(message!("measure-time-to-write"), Unit::Nanoseconds)
            .with_bar(Message::verbatim(&*table), slow_ns)
            .with_bar(message!("bar-other-tables"), usual_ns),
        message!("advice-slow-table-in-sink", table = &*table),
    )
    .lying_in(Some(Component::Sink))
    .comparing(contrast)
    .saving(
        message!("if-table-as-fast", table = table),
        saved_ns as u64,
        Estimate::AtMost,
    )
}
