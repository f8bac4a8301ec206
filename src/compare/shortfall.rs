//! What the earlier runs had and this one lacks. A run that did less of the work may well look faster.

use super::Hole;
use super::snapshot::{Counts, Pool, Snapshot};

/// With more unfinished than this share, and than twice the earlier share, the tail is not known.
const MOST_UNFINISHED: f64 = 0.01;
/// A table that the run should have had this many records of was not just missed by the sampling.
const EXPECTED_RECORDS: f64 = 20.0;

pub fn holes(run: &Snapshot, before: &Pool<'_>) -> Vec<Hole> {
    let holes = [
        unfinished(run.counts, before.whole.counts),
        gone_table(run, before),
        gone_sinks(run, before),
    ];
    holes.into_iter().flatten().collect()
}

fn unfinished(now: Counts, before: Counts) -> Option<Hole> {
    let share = |counts: Counts| counts.unfinished as f64 / counts.records.max(1) as f64;
    (share(now) > MOST_UNFINISHED.max(2.0 * share(before))).then_some(Hole::Unfinished {
        count: now.unfinished,
    })
}

/// One that every earlier run had. Where the run has a new table, that may be the same one under a new name or date.
fn gone_table(run: &Snapshot, before: &Pool<'_>) -> Option<Hole> {
    let tables = run.tables();
    let usual = before.whole.tables();
    if tables.is_empty() || tables.keys().any(|name| !usual.contains_key(name)) {
        return None;
    }
    let of_each_run = Vec::from_iter(before.runs.iter().map(|earlier| earlier.tables()));
    let scale = run.counts.records as f64 / before.whole.counts.records.max(1) as f64;
    let (name, _) = usual.into_iter().find(|&(name, records)| {
        !tables.contains_key(name)
            && records as f64 * scale.min(1.0) >= EXPECTED_RECORDS
            && of_each_run.iter().all(|known| known.contains_key(name))
    })?;
    Some(Hole::GoneTable {
        name: name.to_owned(),
    })
}

fn gone_sinks(run: &Snapshot, before: &Pool<'_>) -> Option<Hole> {
    let now = run.pace.as_ref()?;
    let latest = before.whole.pace.as_ref()?;
    (now.lanes == latest.lanes && now.sink_tasks < latest.sink_tasks).then_some(Hole::GoneSinks {
        now: now.sink_tasks,
        before: latest.sink_tasks,
    })
}

/// No more than half of even the smallest earlier run; or under nine tenths, with damage such as the torn line that a kill
/// leaves. Rows are the better measure, since the sampling may differ.
pub fn cut_short(run: &Snapshot, before: &Pool<'_>, is_damaged: bool) -> Option<Hole> {
    // The first slim summaries have a pace, and no rows.
    let has_rows = |run: &Snapshot| run.pace.as_ref().is_some_and(|pace| pace.rows > 0);
    let all_have_rows = has_rows(run) && before.runs.iter().all(|run| has_rows(run));
    let size = |run: &Snapshot| match &run.pace {
        Some(pace) if all_have_rows => pace.rows,
        _ => run.counts.records,
    };
    let smallest = before.runs.iter().map(|earlier| size(earlier)).min()?;
    let share = size(run) as f64 / smallest as f64;
    (share <= 0.5 || is_damaged && share < 0.9).then_some(Hole::CutShort { share })
}
