//! What the records' own times show, with one file for each rule.
//!
//! A difference has to be more than chance, and has to matter beside a usual record's work. Each rule's file says what it
//! cannot see.

pub mod clock_skew;
mod drift;
pub mod errors;
mod incident;
mod periodic;
mod same_cause;
mod slow_group;
mod stretches;
mod track;
mod wording;

use std::cmp::Reverse;

use super::{Evidence, Stage};
use crate::diagnosis::{Contrast, Finding, Order, Subject};
use crate::language::{message, units};
use crate::model::{KeptRecord, Map, StageId, TaskId};
use crate::summary::Peak;

/// A finding that explains this much of the latency decides the verdict.
pub const LEADING_SHARE: f64 = 0.2;
pub const MOST_OF_A_KIND: usize = 5;
const EXAMPLES: usize = 3;

/// What a stage's times can show.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Shows {
    Nothing,
    Stalls,
    Everything,
}

pub type Sight<'a> = &'a dyn Fn(&Stage) -> Shows;

/// For records that pass tasks and queues. Each rule is told what the earlier ones found, so that it does not report
/// their consequences. `found` are the errors and the clocks' offsets.
pub fn in_rows(
    evidence: &Evidence<'_, '_>,
    sight: Sight<'_>,
    mut found: Vec<Finding>,
) -> Vec<Finding> {
    found.extend(slow_group::stragglers(evidence, sight, &found));
    found.extend(slow_group::slow_tables(evidence, sight));
    found.extend(periodic::find(evidence, sight, &found));
    add_changes_over_time(&mut found, evidence, sight);
    weightiest(found, evidence)
}

/// For records that are trees of spans.
pub fn in_spans(evidence: &Evidence<'_, '_>) -> Vec<Finding> {
    let mut found = Vec::from_iter(errors::failures(evidence));
    add_changes_over_time(&mut found, evidence, &|_| Shows::Everything);
    weightiest(found, evidence)
}

/// One for each cause, and a few of each kind. The one that explains the most latency first.
fn weightiest(mut found: Vec<Finding>, evidence: &Evidence<'_, '_>) -> Vec<Finding> {
    same_cause::keep_one_for_each_cause(&mut found, evidence.sample);
    found.sort_by(|one, other| other.share.total_cmp(&one.share));
    let mut counts = Map::<&str, usize>::default();
    found.retain(|finding| {
        let count = counts.entry(finding.kind()).or_default();
        *count += 1;
        *count <= MOST_OF_A_KIND
    });
    for finding in &mut found {
        if finding.share > 0.0 {
            let share = units::percent(finding.share);
            finding
                .evidence
                .push(message!("explains-latency", share = share));
        }
        evidence.add_examples(finding);
    }
    found
}

fn add_changes_over_time(found: &mut Vec<Finding>, evidence: &Evidence<'_, '_>, sight: Sight<'_>) {
    let tracks = track::Tracks::of(evidence);
    for stage in evidence.stages_showing(Shows::Stalls, sight) {
        let explains_waits = |finding: &Finding| {
            matches!(finding.subject, Subject::Straggler { .. } | Subject::Drift)
        };
        if stage.is_wait && found.iter().any(explains_waits) {
            continue;
        }
        let mut incidents = incident::find(evidence, &tracks, stage, found);
        let drift = drift::find(evidence, &tracks, stage, &mut incidents, found);
        found.extend(incidents);
        found.extend(drift.filter(|_| sight(stage) == Shows::Everything));
    }
}

impl Evidence<'_, '_> {
    /// The work that takes any time worth looking at. Then the waits from the last back, since each follows from the
    /// one before, without those that only pass on the pressure of a later queue.
    fn stages_showing(&self, least: Shows, sight: Sight<'_>) -> Vec<&Stage> {
        let pipeline = self.pipeline;
        let work_ns: f64 = pipeline.work().map(|stage| stage.sum_ns).sum();
        let work = pipeline
            .work()
            .filter(|stage| stage.sum_ns > work_ns / 200.0);
        let queues = pipeline.queues.iter().rev();
        let queues =
            queues.filter(|queue| pipeline.pressure_source(queue).consumer == queue.consumer);
        let stages = work.chain(queues.map(|queue| &queue.stage));
        stages.filter(|stage| sight(stage) >= least).collect()
    }

    /// Whether a record that takes this much longer is noticeably slower.
    fn matters(&self, contrast: &Contrast) -> bool {
        contrast.slow_ns - contrast.usual_ns >= self.pipeline.usual_work_ns() / 2.0
    }

    pub fn share_of_latency(&self, latency_ns: f64) -> f64 {
        (latency_ns / self.pipeline.total_ns.max(1.0)).clamp(0.0, 1.0)
    }

    fn peaks(&self, stage: StageId) -> Vec<Peak> {
        let extremes = self.summary.extremes.get(stage);
        extremes
            .map(|extremes| extremes.peaks())
            .unwrap_or_default()
    }

    /// Unless its rule has chosen some: the first of its selection, where the slowest are those slowest in its stage.
    pub fn add_examples(&self, finding: &mut Finding) {
        if !finding.examples.is_empty() {
            return;
        }
        let selection = &finding.selection;
        let weight = |record: &KeptRecord| match (selection.order, finding.stage) {
            (Order::Earliest, _) => u64::MAX - record.timeline.start_ns(),
            (Order::Latest, _) => record.timeline.start_ns(),
            (Order::Slowest, Some(stage)) => record.timeline.duration_ns(stage).unwrap_or(0),
            (Order::Slowest, None) => record.latency_ns(),
        };
        let mut selected = self
            .summary
            .kept_records_where(|record| selection.accepts(record));
        selected
            .sort_by_cached_key(|record| (Reverse(weight(record)), record.as_record().tie_break()));
        finding.examples = selected.into_iter().take(EXAMPLES).cloned().collect();
    }

    /// Slow tasks that share a worker have one cause. Each group is in the order of `members`.
    pub fn by_worker<'m, M>(
        &self,
        members: &'m [M],
        task_of: fn(&M) -> TaskId,
    ) -> Vec<(Option<&str>, Vec<&'m M>)> {
        let mut groups: Vec<(Option<&str>, Vec<&M>)> = Vec::new();
        for member in members {
            let worker = self.worker_of(task_of(member));
            match groups
                .iter_mut()
                .find(|(other, _)| worker.is_some() && *other == worker)
            {
                Some((_, group)) => group.push(member),
                None => groups.push((worker, vec![member])),
            }
        }
        groups.truncate(MOST_OF_A_KIND);
        groups
    }
}
