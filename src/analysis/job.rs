//! One job's figures, and its diagnosis.

use std::cmp::Reverse;
use std::fmt::Display;
use std::hash::Hash;

use compact_str::CompactString;
use foldhash::HashSet;

use super::graph::Graph;
use super::{Latency, Pipeline, Scope};
use crate::diagnosis::{Diagnosis, Upstream};
use crate::language::{Message, message, text};
use crate::model::{Component, Context, KeptRecord, Kind, Namesakes, StageId, TaskId, Workers};
use crate::summary::{Group, Groups, JobSummary};

pub struct Job<'a> {
    pub id: &'a str,
    /// The id, unless the input names the job.
    pub given_name: &'a str,
    /// The same, told apart from other jobs of that name.
    pub name: String,
    pub kind: Kind,
    workers: &'a Workers,
    pub summary: &'a JobSummary,
    pub scope: Scope<'a>,
    /// The highest p99 first.
    pub tables: Vec<GroupFigures<'a, CompactString>>,
    pub tasks: Vec<GroupFigures<'a, TaskId>>,
    /// The summary has no figures by task and table together, so these are the pairs that its records show.
    pub(super) tasks_of_tables: HashSet<(TaskId, &'a str)>,
    pub pipeline: Pipeline,
    pub diagnosis: Diagnosis,
}

pub struct GroupFigures<'a, K> {
    pub key: &'a K,
    pub group: &'a Group,
    pub latency: Option<Latency>,
}

/// The kind's own, which is handed down.
pub type Diagnose<'a> = &'a (dyn Fn(&Evidence<'_, '_>) -> Diagnosis + Sync);

/// What a diagnosis looks at.
pub struct Evidence<'a, 'b> {
    pub id: &'a str,
    pub summary: &'a JobSummary,
    pub context: &'a Context,
    pub workers: &'a Workers,
    pub scope: &'b Scope<'a>,
    pub pipeline: &'b Pipeline,
    pub sample: &'b [&'a KeptRecord],
}

impl<'a> Evidence<'a, '_> {
    pub fn worker_of(&self, task: TaskId) -> Option<&'a str> {
        self.workers.get(self.id, task)
    }
}

impl<'a> Job<'a> {
    pub(super) fn of(
        id: &'a str,
        summary: &'a JobSummary,
        context: &'a Context,
        workers: &'a Workers,
        diagnose: Diagnose<'_>,
    ) -> Self {
        let tables = rank_groups(&summary.by_group);
        let tasks = rank_groups(&summary.by_task);
        let scope = Scope::of(&[summary]);
        let sample: Vec<&KeptRecord> = summary.sample.records().collect();
        let pipeline = Pipeline::of(summary, &scope.ranking, &sample);
        let evidence = Evidence {
            id,
            summary,
            context,
            workers,
            scope: &scope,
            pipeline: &pipeline,
            sample: &sample,
        };
        let diagnosis = diagnose(&evidence);

        let groups = tables
            .iter()
            .map(|table| table.group)
            .chain(tasks.iter().map(|task| task.group));
        let shown = groups
            .flat_map(|group| group.slowest.in_any_order())
            .chain(sample);
        let mut tasks_of_tables = HashSet::default();
        if !tasks.is_empty() {
            tasks_of_tables.extend(shown.map(|record| (record.task, &*record.group)));
            tasks_of_tables.shrink_to_fit();
        }
        let given_name = context.name_of(id).unwrap_or(id);
        Self {
            id,
            given_name,
            name: (diagnosis
                .name
                .as_deref()
                .unwrap_or(Namesakes::label(id, given_name)))
            .to_owned(),
            kind: context.kind,
            workers,
            summary,
            scope,
            tables,
            tasks,
            tasks_of_tables,
            pipeline,
            diagnosis,
        }
    }

    /// Each list has at most `most` datasets.
    pub(super) fn find_what_is_downstream(&mut self, graph: &Graph<'_>, most: usize) {
        let downstream_of = |upstream: &Option<Upstream>| -> Vec<String> {
            let datasets = upstream
                .iter()
                .flat_map(|upstream| graph.datasets_downstream(upstream));
            datasets
                .take(most)
                .map(|dataset| dataset.name.to_string())
                .collect()
        };
        let verdict = &mut self.diagnosis.verdict;
        let of_verdict = downstream_sentence(&downstream_of(&verdict.upstream), most);
        verdict.evidence.splice(..0, of_verdict);
        for finding in &mut self.diagnosis.findings {
            finding.downstream = downstream_of(&finding.upstream);
            finding
                .evidence
                .extend(downstream_sentence(&finding.downstream, most));
        }
    }

    /// Who does a stage's work, or whom its wait is for.
    /// `None` where records pass no such parts.
    pub fn component_behind(&self, stage: StageId) -> Option<Component> {
        if !self.kind.is_rows() {
            return None;
        }
        let pipeline = &self.pipeline;
        let stage = pipeline.stage(stage)?;
        let Some(queue) = pipeline
            .queue_before(stage.segment)
            .filter(|_| stage.is_wait)
        else {
            return Some(stage.owner);
        };
        let suspect = self
            .diagnosis
            .verdict
            .stage
            .and_then(|suspect| pipeline.stage(suspect));
        let culprit = pipeline.culprit(pipeline.pressure_source(queue).consumer, suspect)?;
        Some(culprit.owner)
    }

    pub fn worker(&self, task: TaskId) -> Option<&'a str> {
        self.workers.get(self.id, task)
    }
}

fn downstream_sentence(datasets: &[String], most: usize) -> Option<Message> {
    let names = Message::first_few(
        datasets
            .iter()
            .map(|name| Message::verbatim(text::name(name))),
    );
    match datasets.len() {
        0 => None,
        count if count < most => Some(message!("downstream-of-it", names = names)),
        _ => Some(message!("downstream-of-it-at-least", names = names)),
    }
}

fn rank_groups<K: Hash + Ord + Display + Clone>(groups: &Groups<K>) -> Vec<GroupFigures<'_, K>> {
    let figures = |(key, group)| GroupFigures {
        key,
        group,
        latency: Latency::of(&group.end_to_end),
    };
    let mut ranked: Vec<GroupFigures<'_, K>> = groups.sorted().into_iter().map(figures).collect();
    ranked.sort_by_key(|group| Reverse(group.latency.map(|latency| latency.p99_ns)));
    ranked
}
