//! From a summary to figures and rankings. Pure: no I/O, and no records but the examples that the summary kept.

mod findings;
pub mod graph;
mod latency;
mod notes;
mod parts;
mod pipeline;
mod query;
mod ranking;
mod scope;
mod suggest;
mod verdict;
mod what_if;

#[cfg(test)]
mod tests;

use compact_str::CompactString;
use foldhash::HashSet;
use rayon::prelude::*;

pub use findings::{Cause, Contrast, Finding, Reason, SlowBatch, Trouble};
pub use latency::Latency;
pub use notes::Note;
pub use pipeline::{Pipeline, Pressure};
pub use query::{KeptBatch, OperatorFigures, Query};
pub use ranking::{Ranking, StageFigures};
pub use scope::Scope;
pub use suggest::nothing_matches;
pub use verdict::Verdict;
pub use what_if::WhatIf;

use crate::kinds::seatunnel::{self, Diagnosis, Dossier, Evidence, JobConfig};
use crate::model::{Component, Context, KeptRecord, Kind, Merge, StageId, TaskId, Workers};
use crate::summary::{Group, Groups, JobSummary, StampCounts, Summary};

pub struct Analysis<'a> {
    pub kind: Kind,
    pub context: &'a Context,
    pub run: Scope<'a>,
    pub graph: graph::Graph<'a>,
    /// By id.
    pub jobs: Vec<Job<'a>>,
}

pub struct Job<'a> {
    pub id: &'a str,
    /// The id, unless it is a query with a name.
    pub name: String,
    pub kind: Kind,
    pub query: Option<Query<'a>>,
    workers: &'a Workers,
    pub summary: &'a JobSummary,
    pub scope: Scope<'a>,
    /// The highest p99 first.
    pub tables: Vec<GroupFigures<'a, CompactString>>,
    pub tasks: Vec<GroupFigures<'a, TaskId>>,
    /// The summary has no figures by task and table together, so these are the pairs that its records show.
    tasks_of_tables: HashSet<(TaskId, &'a str)>,
    pub pipeline: Pipeline,
    pub verdict: Verdict,
    /// The one that explains the most latency first.
    pub findings: Vec<Finding<'a>>,
    /// The datasets that depend on the verdict's stage, where that is a job.
    pub downstream: Vec<String>,
    /// Of the latency. Where the rates are known, those in `rates` stand in their place.
    pub what_ifs: Vec<WhatIf>,
    pub rates: Diagnosis,
    pub config: Option<&'a JobConfig>,
    pub notes: Vec<Note>,
}

pub struct GroupFigures<'a, K> {
    pub key: &'a K,
    pub group: &'a Group,
    pub latency: Option<Latency>,
}

/// One stage of one record.
pub struct Gap<'a> {
    pub duration_ns: u64,
    pub stage: StageId,
    pub record: &'a KeptRecord,
}

impl<'a> Analysis<'a> {
    pub fn of(summary: &'a Summary, dossier: &'a Dossier) -> Self {
        let jobs = summary.jobs();
        let summaries: Vec<&JobSummary> = jobs.iter().map(|&(_, job)| job).collect();
        let context = &summary.context;
        let (run, mut jobs): (_, Vec<Job<'a>>) = rayon::join(
            || Scope::of(&summaries),
            || {
                jobs.par_iter()
                    .map(|&(id, job)| Job::of(id, job, context, dossier))
                    .collect()
            },
        );
        let mut names = crate::model::Map::<String, usize>::default();
        jobs.iter()
            .for_each(|job| *names.entry(job.name.clone()).or_default() += 1);
        for job in jobs.iter_mut().filter(|job| names[&job.name] > 1) {
            job.name = format!("{} ({:.8})", job.name, job.id);
        }
        if let [job] = &mut jobs[..] {
            job.notes.extend(notes::of_context(context));
        }
        let graph = graph::Graph::of(&context.lineage, &jobs);
        if !context.lineage.is_empty() {
            jobs.iter_mut()
                .for_each(|job| job.find_what_is_downstream(&graph));
        }
        Self {
            kind: context.kind,
            context,
            run,
            graph,
            jobs,
        }
    }

    /// As [`Job::caused_share`], over all jobs.
    pub fn caused_share(&self, stage: StageId) -> f64 {
        if self.kind != Kind::Staintrace {
            return self
                .run
                .ranking
                .stages
                .iter()
                .find(|it| it.id == stage)
                .map_or(0.0, |it| it.share);
        }
        let time_ns = |scope: &Scope<'_>| scope.profile.end_to_end.sum_ns() as f64;
        self.jobs
            .iter()
            .map(|job| job.caused_share(stage) * time_ns(&job.scope))
            .sum::<f64>()
            / time_ns(&self.run).max(1.0)
    }

    /// The run's stages with their caused shares, the largest first.
    pub fn stages_by_cause(&self) -> Vec<(&StageFigures, f64)> {
        self.run.ranking.by_cause(|stage| self.caused_share(stage))
    }

    pub fn stamps(&self) -> StampCounts {
        let mut stamps = StampCounts::default();
        self.jobs
            .iter()
            .for_each(|job| stamps.merge(&job.summary.stamps));
        stamps
    }

    pub fn notes(&self) -> Vec<Note> {
        notes::of_scope(&self.run, self.kind)
            .into_iter()
            .chain(notes::of_context(self.context))
            .collect()
    }

    /// The highest p99 first. Warm-up often decides that of a query, so queries with findings come before the others.
    pub fn jobs_by_p99(&self) -> Vec<&Job<'a>> {
        let mut jobs: Vec<_> = self.jobs.iter().collect();
        jobs.sort_by_key(|job| {
            let urgency = job
                .findings
                .first()
                .filter(|_| job.query.is_some())
                .map(|it| matches!(it.cause, Cause::Streaming(Trouble::Failed(_))));
            std::cmp::Reverse((urgency, job.scope.end_to_end.map(|latency| latency.p99_ns)))
        });
        jobs
    }

    /// The longest single stages of any record, the longest first. Each job keeps 20 for each stage.
    pub fn longest_gaps(&self) -> Vec<Gap<'a>> {
        let lists = self.jobs.iter().flat_map(|job| job.summary.extremes.iter());
        let mut gaps: Vec<Gap<'a>> = lists
            .flat_map(|(stage, list)| {
                list.records
                    .ranked()
                    .into_iter()
                    .map(move |(duration_ns, record)| Gap {
                        duration_ns,
                        stage,
                        record,
                    })
            })
            .collect();
        gaps.sort_by_cached_key(|gap| {
            (
                !gap.duration_ns,
                gap.record.as_record().tie_break(),
                gap.stage.to_string(),
            )
        });
        gaps
    }
}

impl<'a> Job<'a> {
    fn of(
        id: &'a str,
        summary: &'a JobSummary,
        context: &'a Context,
        dossier: &'a Dossier,
    ) -> Self {
        let workers = &dossier.workers;
        let files = dossier.files_of(id);
        let (tables, tasks) = (rank_groups(&summary.tables), rank_groups(&summary.tasks));
        let scope = Scope::of(&[summary]);
        let sample: Vec<&KeptRecord> = summary.sample.records().collect();
        let groups = tables
            .iter()
            .map(|it| it.group)
            .chain(tasks.iter().map(|it| it.group));
        let shown = groups
            .flat_map(|group| group.slowest.in_any_order())
            .chain(sample.iter().copied());
        let tasks_of_tables = shown.map(|record| (record.task, &*record.table)).collect();
        let pipeline = Pipeline::of(summary, &scope.ranking, &sample);
        let (kind, name) = (context.kind, context.name_of(id).unwrap_or(id).to_owned());
        let query = (kind == Kind::Spark).then(|| Query::of(id, summary, context));
        let worker_of = |task| workers.get(id, task);
        let mut findings = findings::find(
            kind,
            query.as_ref(),
            summary,
            &pipeline,
            &sample,
            &worker_of,
        );
        let mut verdict = match kind {
            Kind::Staintrace => Verdict::of(&pipeline, &findings),
            _ => Verdict::without_queues(kind, &pipeline, &scope, &findings),
        };
        let mut rates = Diagnosis::default();
        let mut what_ifs = Vec::new();
        if kind == Kind::Staintrace {
            let evidence = Evidence {
                summary,
                pipeline: &pipeline,
                sample: &sample,
                files,
                worker_of: &worker_of,
            };
            rates = Diagnosis::of(&evidence, &mut findings, verdict.component());
            match rates.verdict {
                Some(_) => verdict.follow_rates(&rates, &pipeline, &findings),
                None => what_ifs = what_if::estimate(&scope, &sample),
            }
        }
        let mut notes = notes::of_job(kind, summary, &scope, &findings);
        notes.extend(
            (kind == Kind::Staintrace && rates.throughput.is_none()).then_some(Note::RatesUnknown),
        );
        notes.splice(
            ..0,
            query
                .iter()
                .flat_map(|query| notes::of_query(query, summary)),
        );
        Self {
            id,
            name,
            kind,
            query,
            workers,
            summary,
            scope,
            tables,
            tasks,
            tasks_of_tables,
            pipeline,
            verdict,
            findings,
            downstream: Vec::new(),
            what_ifs,
            rates,
            config: files.config,
            notes,
        }
    }

    fn find_what_is_downstream(&mut self, graph: &graph::Graph<'_>) {
        let of_step = |stage: Option<StageId>| {
            stage
                .filter(|_| self.kind == Kind::Openlineage)
                .map(|it| graph.downstream_of_job(&it.to_string()))
        };
        self.downstream = of_step(self.verdict.limit.as_ref().map(|it| it.id)).unwrap_or_default();
        for finding in &mut self.findings {
            finding.downstream = match (&finding.cause, finding.cause.table()) {
                (_, Some(table)) => graph.datasets_downstream(graph.table(table).as_slice()),
                (Cause::Failures { origin, .. }, _) if self.kind == Kind::Openlineage => {
                    graph.downstream_of_job(origin.name.as_str())
                }
                _ => of_step(finding.stage).unwrap_or_default(),
            };
        }
    }

    /// For StainTrace.
    pub fn component(&self) -> Option<Component> {
        match self.rates.verdict {
            Some(_) => self.rates.component(),
            None => self.verdict.component(),
        }
    }

    /// The least that the p99 could be after a change: that of the stages which it leaves as they are.
    pub fn p99_outside_limit_ns(&self, what_if: &seatunnel::WhatIf) -> u64 {
        let is_changed = |stage: StageId| {
            self.pipeline
                .stage(stage)
                .is_some_and(|stage| stage.is_wait || Some(stage.owner) == self.component())
        };
        if what_if.adds_lanes {
            return self.scope.end_to_end.map_or(0, |latency| latency.p99_ns);
        }
        let unchanged_ns = |record: &KeptRecord| {
            let steps = record
                .timeline
                .stages()
                .iter()
                .filter(|step| !is_changed(step.stage()));
            (steps.map(|step| step.duration_ns).sum::<u64>(), 1.0)
        };
        crate::stats::weighted_quantile(
            self.summary
                .sample
                .in_any_order()
                .map(unchanged_ns)
                .collect(),
            0.99,
        )
        .unwrap_or(0)
    }

    pub fn pressure(&self) -> Pressure {
        if self.rates.is_backed_up {
            Pressure::Chronic
        } else {
            self.verdict.pressure()
        }
    }

    /// The source, the transform or the sink; or for the other kinds, a stage.
    pub fn limit_name(&self) -> Option<String> {
        match self.kind {
            Kind::Staintrace => self
                .component()
                .map(|component| component.name().to_owned()),
            _ => self
                .verdict
                .limit
                .as_ref()
                .map(|stage| stage.id.to_string()),
        }
    }

    /// Who does a stage's work, or whom its wait is for. `suspect` is a stage that is known to have slowed down.
    pub fn component_behind(&self, stage: StageId, suspect: Option<StageId>) -> Option<Component> {
        let (pipeline, stage) = (
            &self.pipeline,
            self.pipeline
                .stage(stage)
                .filter(|_| self.kind == Kind::Staintrace)?,
        );
        let Some(queue) = pipeline
            .queues
            .iter()
            .find(|queue| stage.is_wait && queue.consumer == stage.segment)
        else {
            return Some(stage.owner);
        };
        let suspect = suspect
            .and_then(|id| pipeline.stage(id))
            .or(self.verdict.limit.as_ref());
        verdict::culprit(pipeline, pipeline.pressure_source(queue).consumer, suspect)
            .map(|stage| stage.owner)
    }

    pub fn worker(&self, task: TaskId) -> Option<&'a str> {
        self.workers.get(self.id, task)
    }

    /// The stage's part of all the time, with each wait moved to the stage that was waited for.
    pub fn caused_share(&self, stage: StageId) -> f64 {
        self.verdict
            .caused_shares
            .iter()
            .find(|(other, _)| *other == stage)
            .map_or(0.0, |&(_, share)| share)
    }
}

fn rank_groups<K: std::hash::Hash + Ord + std::fmt::Display + Clone>(
    groups: &Groups<K>,
) -> Vec<GroupFigures<'_, K>> {
    let figures = |(key, group)| GroupFigures {
        key,
        group,
        latency: Latency::of(&group.end_to_end),
    };
    let mut ranked: Vec<GroupFigures<'_, K>> = groups.sorted().into_iter().map(figures).collect();
    ranked.sort_by_key(|group| std::cmp::Reverse(group.latency.map(|latency| latency.p99_ns)));
    ranked
}
