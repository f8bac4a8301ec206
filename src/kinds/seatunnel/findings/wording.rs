//! A finding from rates as the report lists it.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::{LostTime, RateContrast, RateFinding, Subject};
use crate::analysis::Evidence;
use crate::analysis::findings::figures::{task_and_worker_keys, task_keys, time_keys};
use crate::kinds::seatunnel::account::Account;
use crate::language::{Message, message};
use crate::model::{KeptRecord, overlap};
use crate::report::{
    Exhibit, Finding, Limit, Order, OverTime, RateLine, Selection, Throughput, Upstream, Window,
    rounded,
};

const EXAMPLES: usize = 3;

impl RateFinding {
    pub fn describe(
        &self,
        account: &Account<'_>,
        throughput: &Throughput,
        job: &Evidence<'_, '_>,
    ) -> Finding {
        let component = match self.subject {
            Subject::Time { .. } => self.component,
            _ => self
                .component
                .or(account.budget.limit.and_then(Limit::component)),
        };
        let saved_ns = self.what_if.as_ref().and_then(|what_if| what_if.saved_ns);
        let selection = self.subject.selection();
        Finding {
            kind: self.subject.kind(),
            title: self.subject.title(),
            clause: self.clause.clone(),
            evidence: vec![self.evidence.clone()],
            advice: self.advice.text.clone(),
            stage: component.and_then(|component| job.pipeline.heaviest_of(component)),
            share: saved_ns.unwrap_or(0) as f64 / account.ns.max(1) as f64,
            figures: self.figures(),
            exhibit: self.exhibit_over_time(&throughput.over_time),
            chart: match self.subject {
                Subject::SlowTable { .. } => "tables",
                Subject::SlowSink { .. } => "tasks",
                _ => "rates",
            },
            incident_ns: match &self.subject {
                Subject::Time { time_ns, .. } => Some(time_ns.clone()),
                _ => None,
            },
            examples: self.examples(job),
            upstream: selection.table.clone().map(Upstream::Table),
            downstream: Vec::new(),
            selection,
        }
    }

    /// For a stall whose bars are rates, with the course of the lane that it slowed the most.
    fn exhibit_over_time(&self, over_time: &OverTime) -> Exhibit {
        let exhibit = self.exhibit.clone();
        let (Subject::Time { time_ns, .. }, Some(_)) = (&self.subject, self.contrast) else {
            return exhibit;
        };
        let course_of = |line: &RateLine| -> Vec<Window<f64>> {
            let columns = line.rows_per_s.iter().enumerate();
            let windows = columns.filter_map(|(index, rate)| {
                Some(Window {
                    time_ns: over_time.column(index),
                    value: (*rate)?,
                })
            });
            windows.collect()
        };
        let rate_meanwhile = |course: &[Window<f64>]| {
            let during = course
                .iter()
                .filter(|window| overlap(&window.time_ns, time_ns));
            during
                .map(|window| window.value)
                .fold(f64::INFINITY, f64::min)
        };
        let courses = over_time.lines.iter().map(course_of);
        let slowest =
            courses.min_by(|one, other| rate_meanwhile(one).total_cmp(&rate_meanwhile(other)));
        exhibit.with_course(slowest.unwrap_or_default(), Some(time_ns.clone()))
    }

    fn examples(&self, job: &Evidence<'_, '_>) -> Vec<KeptRecord> {
        let mut covered = job
            .summary
            .kept_records_where(|record| self.subject.covers(record));
        covered
            .sort_by_key(|record| (Reverse(record.latency_ns()), record.as_record().tie_break()));
        covered.into_iter().take(EXAMPLES).cloned().collect()
    }

    fn figures(&self) -> Value {
        let mut keys = match &self.subject {
            Subject::Straggler { tasks, worker } => task_and_worker_keys(tasks, worker.as_deref()),
            Subject::Skew {
                task,
                lane,
                share_of_rows,
            } => {
                json!({"task": task.to_string(), "lane": lane.to_string(), "share_of_rows": rounded(*share_of_rows)})
            }
            Subject::IdleLanes { used, lanes } => json!({"lanes_used": used, "lanes": lanes}),
            Subject::SlowTable { table } => json!({"table": table}),
            Subject::SlowSink { tasks } => task_keys(tasks),
            Subject::Time {
                time_ns,
                is_ongoing,
                ..
            } => time_keys(time_ns, *is_ongoing),
            Subject::Drift => json!({}),
        };
        if let Some(RateContrast {
            slow_rows_per_s,
            usual_rows_per_s,
            records,
        }) = self.contrast
        {
            keys["rows_per_s"] = json!(rounded(slow_rows_per_s));
            keys["usual_rows_per_s"] = json!(rounded(usual_rows_per_s));
            keys["records"] = json!(records);
        }
        keys
    }
}

impl Subject {
    fn title(&self) -> Message {
        match self {
            Self::Straggler { .. } => message!("title-straggler"),
            Self::Skew { .. } => message!("title-skew"),
            Self::IdleLanes { .. } => message!("title-idle-lanes"),
            Self::SlowTable { .. } => message!("title-slow-table"),
            Self::SlowSink { .. } => message!("title-slow-sink"),
            Self::Time { kind, .. } => match kind {
                LostTime::SlowStart => message!("title-slow-start"),
                LostTime::Stall => message!("title-incident"),
                LostTime::Outage => message!("title-outage"),
                LostTime::IdleEnd => message!("title-idle-end"),
            },
            Self::Drift => message!("title-drift"),
        }
    }

    fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        match self {
            Self::Straggler { tasks, .. } | Self::SlowSink { tasks } => {
                selection.tasks.clone_from(tasks);
            }
            Self::Skew { task, .. } => selection.tasks.push(*task),
            Self::IdleLanes { .. }
            | Self::Time {
                kind: LostTime::SlowStart,
                ..
            } => selection.order = Order::Earliest,
            // No record lies in these times, so it is those at their edge.
            Self::Drift
            | Self::Time {
                kind: LostTime::IdleEnd,
                ..
            }
            | Self::Time {
                is_ongoing: true, ..
            } => selection.order = Order::Latest,
            Self::SlowTable { table } => selection.table = Some(table.clone()),
            Self::Time { time_ns, .. } => selection.in_flight_ns = Some(time_ns.clone()),
        }
        selection
    }
}
