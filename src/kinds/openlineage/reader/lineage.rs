//! The lineage of all runs and job events: each job's figures, the runs that cannot be timed, and the edges.

use uuid::Uuid;

use super::edges;
use super::runs::{PlacedEvent, Run, Untimed};
use crate::model::{JobFacts, Lineage, Map, Merge, Name, UntimedRun};

/// `runs` are those of `all_runs` that count, and `others` the events that belong to no run.
pub fn gather<'a>(
    all_runs: &[Run<'_>],
    runs: impl Iterator<Item = &'a Run<'a>> + Clone,
    others: impl Iterator<Item = &'a &'a PlacedEvent>,
) -> Lineage {
    let mut lineage = of_untimed_runs(all_runs, runs.clone());
    let mut jobs = Map::<&Name, JobFacts>::default();
    // Most runs of a job say the same as each other.
    let mut distinct = Map::<Vec<u128>, &[&PlacedEvent]>::default();
    for run in runs {
        jobs.entry(run.job).or_default().merge(&job_facts(run));
        distinct.entry(digests(run.events)).or_insert(run.events);
    }
    for events in others.map(std::slice::from_ref) {
        distinct.entry(digests(events)).or_insert(events);
    }
    lineage.jobs = jobs
        .into_iter()
        .map(|(name, facts)| (name.clone(), facts))
        .collect();
    edges::add(distinct.into_values(), &mut lineage);
    lineage
}

/// With nothing else, which is all that the gate needs.
pub fn of_untimed_runs<'a>(
    all_runs: &[Run<'_>],
    runs: impl Iterator<Item = &'a Run<'a>>,
) -> Lineage {
    let mut lineage = Lineage::default();
    for run in runs {
        if let Err(reason) = run.times_ns() {
            lineage.untimed_runs += 1;
            lineage.list_untimed(untimed_run(run, &all_runs[run.root], reason));
        }
    }
    lineage
}

fn digests(events: &[&PlacedEvent]) -> Vec<u128> {
    let mut digests: Vec<u128> = events
        .iter()
        .map(|event| event.fragment.facts.digest)
        .collect();
    digests.sort_unstable();
    digests.dedup();
    digests
}

/// What one run adds to its job.
fn job_facts(run: &Run<'_>) -> JobFacts {
    let duration_ns = run
        .times_ns()
        .ok()
        .map(|times_ns| times_ns.end - times_ns.start);
    let failure = run
        .failure()
        .map(|(time_ns, message)| (time_ns, message.to_owned()));
    JobFacts {
        runs: 1,
        timed: u64::from(duration_ns.is_some()),
        sum_ns: duration_ns.unwrap_or(0),
        max_ns: duration_ns.unwrap_or(0),
        failed: u64::from(failure.is_some()),
        failure,
        ..JobFacts::default()
    }
}

fn untimed_run(run: &Run<'_>, root: &Run<'_>, reason: Untimed) -> UntimedRun {
    let first = run.first_event();
    let last = run.events[run.events.len() - 1];
    UntimedRun {
        time_ns: first.fragment.time_ns,
        job: run.job.clone(),
        run: Uuid::from_u128(run.id.0).to_string(),
        reason: reason.to_string(),
        failure: run.failure().map(|(_, message)| message.to_owned()),
        file: first.place.origin.file().to_owned(),
        line: first.place.origin.line(),
        seen_for_ns: last.fragment.time_ns - first.fragment.time_ns,
        has_end: !matches!(reason, Untimed::NoEnd | Untimed::Neither),
        root: (root.id != run.id).then(|| root.job.clone()),
    }
}
