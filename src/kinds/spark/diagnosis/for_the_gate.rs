//! What the gate needs to know of a query beyond its batches' phases.

use crate::analysis::{Ending, Job, LooseEnd, Member, Shares};
use crate::language::{Message, message, text};
use crate::model::Context;
use crate::summary::Moments;

/// The phase in which the state operators run.
const OPERATORS_PHASE: &str = "addBatch";

pub fn shares(job: &Job<'_>) -> Shares {
    let mut shares = Shares::by_stage(job);
    if let Some(work) = shares.work.get_mut(OPERATORS_PHASE) {
        let measures = job.summary.profile.measures.iter();
        for (measure, durations) in measures.filter(|(_, durations)| durations.count() > 0) {
            let times = Moments::of_histogram(durations, job.summary.clock);
            work.members
                .insert(Member::Operator(measure.to_string()), times);
        }
    }
    shares
}

/// The batch in which a query dies is never reported.
pub fn crashes(context: &Context) -> Vec<LooseEnd> {
    let queries = context.job_runs.chunk_by(|one, other| one.job == other.job);
    let named_runs = queries.flat_map(|runs| {
        let name = context.name_of(&runs[0].job).unwrap_or(&runs[0].job);
        runs.iter().map(move |run| (name, run))
    });
    let crashes = named_runs.filter_map(|(name, run)| {
        let error = Message::quoting(run.failure.as_deref()?);
        Some(LooseEnd {
            job: run.job.clone(),
            job_name: name.to_owned(),
            group: run.id.clone(),
            start_ns: run.end_ns.or(run.start_ns).unwrap_or(0),
            stage: None,
            at_least_ns: 0,
            ending: Ending::Failed,
            description: message!(
                "loose-query-failed",
                query = text::name(name),
                error = error
            ),
        })
    });
    crashes.collect()
}
