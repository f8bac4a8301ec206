//! What the findings that compare a stage's mean times have in common.

use std::ops::Range;

use super::{Evidence, Stage};
use crate::diagnosis::{
    Compared, Contrast, Exhibit, Finding, InStage, Selection, Subject, Unit, Windows,
};
use crate::language::{Message, message, text, units};
use crate::model::TaskId;

const COURSE_WINDOWS: usize = 48;

/// A stage that is slower for some records than for the others.
pub struct Slowness<'b> {
    pub job: &'b Evidence<'b, 'b>,
    pub stage: &'b Stage,
    pub contrast: Contrast,
}

impl Slowness<'_> {
    /// `17 times`, or `far` where the usual time is too short for its clock to give a ratio.
    pub fn how_much(&self) -> Message {
        let is_unseen = self.contrast.usual_ns * 100.0 < self.job.scope.clock.tick_ns() as f64;
        match self.contrast.ratio() {
            ratio if is_unseen || ratio >= 1_000.0 => message!("by-far"),
            ratio => message!("by-a-factor", ratio = units::significant(ratio, 2)),
        }
    }

    /// `bars` name the slow records and the others.
    pub fn finding(
        &self,
        subject: Subject,
        clause: Message,
        bars: [Message; 2],
        advice: Message,
        share: f64,
    ) -> Finding {
        let Self {
            job,
            stage,
            contrast,
        } = *self;
        let [slow, usual] =
            [contrast.slow_ns, contrast.usual_ns].map(|ns| units::mean(ns, job.scope.clock));
        let evidence = match subject {
            Subject::Drift => message!("mean-rose", usual = usual, slow = slow),
            _ => message!(
                "latency-contrast",
                records = Message::records(contrast.records),
                slow = slow,
                stage = stage.id,
                usual = usual
            ),
        };
        let [slow, usual] = bars;
        let measure = message!("measure-mean-in-stage", stage = stage.id);
        let exhibit = Exhibit::new(measure, Unit::Nanoseconds)
            .with_bar(slow, contrast.slow_ns)
            .with_bar(usual, contrast.usual_ns);
        Finding {
            compared: Some(Compared::Means(contrast)),
            stage: Some(stage.id),
            share,
            ..Finding::new(subject, clause, evidence, exhibit, advice)
        }
    }

    /// For a finding about the records that began the stage in this time.
    pub fn during(&self, time_ns: Range<u64>, finding: Finding) -> Finding {
        let (scope, stage) = (self.job.scope, self.stage.id);
        let means = Windows::of(
            &scope.charted(&scope.stage_windows, COURSE_WINDOWS),
            |stages| Some(stages.get(stage).filter(|times| times.count > 0)?.mean_ns()),
        );
        Finding {
            exhibit: finding
                .exhibit
                .with_course(means.windows, Some(time_ns.clone())),
            selection: Selection {
                in_stage: Some(InStage::Began { stage, time_ns }),
                count: Some(self.contrast.records),
                ..Selection::default()
            },
            ..finding
        }
    }
}

pub fn tasks_named(tasks: &[TaskId], worker: Option<&str>) -> Message {
    let ids = Message::first_few(tasks.iter().copied().map(crate::language::tasks::name));
    match worker.map(text::name) {
        Some(worker) => message!(
            "tasks-on-worker",
            count = tasks.len(),
            ids = ids,
            worker = worker
        ),
        None => ids,
    }
}
