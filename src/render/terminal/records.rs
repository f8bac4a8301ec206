//! Single records on the terminal.

use std::fmt::Write;

use super::{anatomy, table_in};
use crate::model::{KeptRecord, Kind, Workers};
use crate::render::words::{Lang, Terms, stage_name};
use crate::render::{text, units};
use crate::summary::{Histogram, Profile};

const BAR_CELLS: u128 = 32;

pub fn slowest<'a>(
    records: impl Iterator<Item = &'a KeptRecord>,
    kind: Kind,
    workers: &Workers,
) -> String {
    let rows = records.map(|record| {
        let (timeline, clock) = (&record.timeline, record.timeline.clock);
        let longest = timeline
            .stages()
            .iter()
            .max_by_key(|step| step.duration_ns)
            .filter(|step| step.duration_ns > 0);
        let task = Lang::English.task(record.task, workers.get(&record.job, record.task));
        let head = [
            units::exact(record.latency_ns(), clock),
            longest
                .map(|step| {
                    format!(
                        "{} {}",
                        stage_name(step.stage()),
                        units::exact(step.duration_ns, clock)
                    )
                })
                .unwrap_or_default(),
            units::time(timeline.start_ns()),
            text::name(record.as_record().job_name()),
            timeline
                .batch()
                .map_or_else(|| text::name(&record.table), |batch| batch.id.to_string()),
        ];
        let task = (kind == Kind::Staintrace).then_some(task);
        head.into_iter()
            .chain(task)
            .chain([record.trace_id.to_string(), text::place(&record.origin)])
    });
    let group = if kind == Kind::Spark {
        "<batch"
    } else {
        "<table"
    };
    let mut headings = vec![
        "latency",
        "<longest stage",
        "<start",
        "<job",
        group,
        "<task",
        "<trace",
        "<file",
    ];
    headings.retain(|&heading| heading != "<task" || kind == Kind::Staintrace);
    table_in(
        Terms {
            lang: Lang::English,
            kind,
        },
        &headings,
        rows,
    )
}

/// A record's waterfall. `peers` are the records of its job.
pub fn waterfall(record: &KeptRecord, peers: &Profile, workers: &Workers) -> String {
    let (timeline, clock) = (&record.timeline, record.timeline.clock);
    let terms = Terms {
        lang: Lang::English,
        kind: timeline.kind(),
    };
    let mut out = format!("trace {}\n", record.trace_id);
    let task = |task| {
        if terms.has_rows() {
            Lang::English.task(task, workers.get(&record.job, task))
        } else {
            String::new()
        }
    };
    let of_batch = timeline.batch().into_iter().flat_map(|batch| {
        [
            ("batch", batch.id.to_string()),
            ("input", units::counted(batch.input_rows, "row")),
        ]
    });
    let facts = [
        ("job", text::name(record.as_record().job_name())),
        ("table", text::name(&record.table)),
        (
            "start",
            crate::model::timestamp(timeline.start_ns()).to_string(),
        ),
        ("outcome", timeline.outcome.name().replace('_', " ")),
        ("file", text::place(&record.origin)),
    ];
    let width = if terms.has_rows() { 8 } else { 10 };
    of_batch
        .chain(facts)
        .for_each(|(name, value)| _ = writeln!(out, "  {:<width$} {value}", terms.apply(name)));
    if let Some(trace) = timeline.trace() {
        _ = write!(out, "\n{}", anatomy::spans(record, trace));
    }
    if timeline.step_back_ns > 0 {
        _ = writeln!(
            out,
            "  {:<8} stepped back by {}; that gap counts as 0",
            "clock",
            units::duration(timeline.step_back_ns)
        );
    }
    let Some(latency_ns) = timeline.latency_ns() else {
        return out + "  It has one stamp, and so no latency.\n";
    };

    let (mut elapsed_ns, mut previous_task) = (0, None);
    let stages = timeline.stages().iter().map(|step| {
        let bar = bar(elapsed_ns, step.duration_ns, latency_ns);
        elapsed_ns += step.duration_ns;
        let rank = peers
            .stages
            .get(step.stage())
            .map(|it| percentile(&it.durations, step.duration_ns));
        let task = if previous_task.replace(step.task) == Some(step.task) {
            String::new()
        } else {
            task(step.task)
        };
        [
            stage_name(step.stage()),
            units::exact(step.duration_ns, clock),
            rank.unwrap_or_default(),
            bar,
            task,
        ]
    });
    let total = [
        "end to end".to_owned(),
        units::exact(latency_ns, clock),
        percentile(&peers.end_to_end, latency_ns),
        String::new(),
        String::new(),
    ];
    let time = if timeline.trace().is_some() {
        "on the critical path"
    } else {
        "time"
    };
    let headings = [
        "<stage",
        time,
        "percentile",
        "<",
        if terms.has_rows() {
            "<ended in task"
        } else {
            "<"
        },
    ];
    let rows = table_in(terms, &headings, stages.chain([total]));
    let footnote = terms.apply(&format!(
        "Percentiles are among the {} read from its job.",
        terms.records(peers.end_to_end.count())
    ));
    format!(
        "{out}\n{rows}  {footnote}\n{}",
        timeline.batch().map(anatomy::operators).unwrap_or_default()
    )
}

/// The part of the peers that were quicker, counting ties as half: on a coarse clock most records tie.
fn percentile<const BITS: u32>(peers: &Histogram<BITS>, ns: u64) -> String {
    let (quicker, tied) = peers.below_and_at(ns);
    let per_mille = (quicker * 1_000 + tied * 500) / peers.count().max(1);
    if per_mille < 990 {
        format!("p{}", per_mille / 10)
    } else {
        format!("p99.{}", per_mille % 10)
    }
}

pub(super) fn bar(start_ns: u64, duration_ns: u64, total_ns: u64) -> String {
    let cell = |ns: u64| (u128::from(ns) * BAR_CELLS / u128::from(total_ns.max(1))) as usize;
    let (from, to) = (cell(start_ns), cell(start_ns + duration_ns));
    format!(
        "{}{}",
        " ".repeat(from),
        if to > from {
            "█".repeat(to - from)
        } else {
            "▏".to_owned()
        }
    )
}
