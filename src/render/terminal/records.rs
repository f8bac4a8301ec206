//! Single records on the terminal.

use std::fmt::Write;

use super::table;
use crate::model::{KeptRecord, Workers};
use crate::render::words::{Lang, stage_name};
use crate::render::{text, units};
use crate::summary::{Histogram, Profile};

const BAR_CELLS: u128 = 32;

pub fn slowest<'a>(records: impl Iterator<Item = &'a KeptRecord>, workers: &Workers) -> String {
    let rows = records.map(|record| {
        let (timeline, clock) = (&record.timeline, record.timeline.clock);
        let longest = timeline.stages().iter().max_by_key(|step| step.duration_ns).filter(|step| step.duration_ns > 0);
        [
            units::exact(record.latency_ns(), clock),
            longest
                .map(|step| format!("{} {}", stage_name(step.stage()), units::exact(step.duration_ns, clock)))
                .unwrap_or_default(),
            units::time(timeline.start_ns()),
            text::name(&record.job),
            text::name(&record.table),
            Lang::English.task(record.task, workers.get(&record.job, record.task)),
            record.trace_id.to_string(),
            text::place(&record.origin),
        ]
    });
    table(&["latency", "<longest stage", "<start", "<job", "<table", "<task", "<trace", "<file"], rows)
}

/// A record's waterfall. `peers` are the records of its job.
pub fn waterfall(record: &KeptRecord, peers: &Profile, workers: &Workers) -> String {
    let (timeline, clock) = (&record.timeline, record.timeline.clock);
    let mut out = format!("trace {}\n", record.trace_id);
    let task = |task| Lang::English.task(task, workers.get(&record.job, task));
    let facts = [
        ("job", text::name(&record.job)),
        ("table", text::name(&record.table)),
        ("start", crate::model::timestamp(timeline.start_ns()).to_string()),
        ("outcome", timeline.outcome.name().replace('_', " ")),
        ("file", text::place(&record.origin)),
    ];
    facts.iter().for_each(|(name, value)| _ = writeln!(out, "  {name:<8} {value}"));
    if timeline.step_back_ns > 0 {
        _ = writeln!(
            out,
            "  {:<8} stepped back by {}; that gap counts as 0",
            "clock",
            units::duration(timeline.step_back_ns)
        );
    }
    let Some(latency_ns) = timeline.latency_ns() else { return out + "  It has one stamp, and so no latency.\n" };

    let (mut elapsed_ns, mut previous_task) = (0, None);
    let stages = timeline.stages().iter().map(|step| {
        let bar = bar(elapsed_ns, step.duration_ns, latency_ns);
        elapsed_ns += step.duration_ns;
        let rank = peers.stages.get(step.stage()).map(|it| percentile(&it.durations, step.duration_ns));
        let task = if previous_task.replace(step.task) == Some(step.task) { String::new() } else { task(step.task) };
        [stage_name(step.stage()), units::exact(step.duration_ns, clock), rank.unwrap_or_default(), bar, task]
    });
    let total = [
        "end to end".to_owned(),
        units::exact(latency_ns, clock),
        percentile(&peers.end_to_end, latency_ns),
        String::new(),
        String::new(),
    ];
    let rows = table(&["<stage", "time", "percentile", "<", "<ended in task"], stages.chain([total]));
    format!(
        "{out}\n{rows}  Percentiles are among the {} read from its job.\n",
        units::counted(peers.end_to_end.count(), "record")
    )
}

/// The part of the peers that were quicker, counting ties as half: on a coarse clock most records tie.
fn percentile<const BITS: u32>(peers: &Histogram<BITS>, ns: u64) -> String {
    let (quicker, tied) = peers.below_and_at(ns);
    let per_mille = (quicker * 1_000 + tied * 500) / peers.count().max(1);
    if per_mille < 990 { format!("p{}", per_mille / 10) } else { format!("p99.{}", per_mille % 10) }
}

fn bar(start_ns: u64, duration_ns: u64, total_ns: u64) -> String {
    let cell = |ns: u64| (u128::from(ns) * BAR_CELLS / u128::from(total_ns.max(1))) as usize;
    let (from, to) = (cell(start_ns), cell(start_ns + duration_ns));
    format!("{}{}", " ".repeat(from), if to > from { "█".repeat(to - from) } else { "▏".to_owned() })
}
