//! Finds progress reports, and the events of a query's life, in JSON and in a driver's log.

mod driver_log;
mod entry;
mod join;
mod progress;

use super::Spark;
use crate::formats::{Intake, LogText, Placed, Reader, Text, WrongShape, parse_as};
use crate::ingest::reads::{Absence, JoinRequest, Readers, Reads, Shard};
use crate::ingest::{Listing, Reading};
use crate::model::{Context, JobRun, Kind};
use entry::Entry;
use progress::{Meaning, Progress, ProgressError};

impl Reads for Spark {
    fn new_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::<ProgressReader>::default())
    }

    fn join(
        &self,
        readers: Readers,
        request: &JoinRequest<'_>,
        context: &mut Context,
    ) -> Vec<Shard> {
        // With no records at all, a query's failure may be the reason.
        if request.timed.is_some_and(|kind| kind != Kind::Spark) {
            return Vec::new();
        }
        let mut reports = Vec::new();
        for reader in readers.downcast::<ProgressReader>() {
            context.add_job_runs(reader.runs);
            reports.extend(reader.reports);
        }
        let shard = join::batches(reports, context);
        context
            .job_runs
            .retain_mut(|run| join::trim_to_filter(run, request.filter));
        vec![shard]
    }

    fn explain_no_records(&self, context: &Context, _: &Reading) -> Option<String> {
        let mut failures = Listing::default();
        for run in &context.job_runs {
            if let Some(failure) = &run.failure {
                failures.add(format!("{:.80} ({failure})", run.label()));
            }
        }
        if failures.is_empty() {
            return None;
        }
        Some(format!(
            "no batch was finished{}",
            failures.line("failed queries")
        ))
    }

    fn advise(&self, absence: Absence) -> Option<String> {
        matches!(absence, Absence::NoRecordInValues)
            .then(|| "Idle progress reports are not batches".to_owned())
    }
}

#[derive(Debug, Default)]
struct ProgressReader {
    reports: Vec<Placed<Box<Progress>>>,
    /// The runs whose start or failure was seen.
    runs: Vec<JobRun>,
}

impl Reader for ProgressReader {
    fn read_value(
        &mut self,
        text: Text<'_>,
        intake: &mut Intake<'_>,
    ) -> Result<Option<usize>, WrongShape> {
        let (entry, length) = parse_as::<Entry<'_>>(text, "a Spark progress report")?;
        if !entry.is_from_spark() {
            return Ok(None);
        }
        match progress::interpret(&entry) {
            Ok(Meaning::Batch(report)) => intake.keep(report, &mut self.reports),
            Ok(Meaning::StartOrFailure(run)) => self.runs.push(*run),
            Ok(Meaning::Nothing) => {}
            Err(cause) => intake.fault(&cause),
        }
        Ok(Some(length))
    }

    fn read_log_text(&mut self, text: &LogText<'_>, intake: &mut Intake<'_>) {
        self.runs
            .extend(driver_log::failure_in_text(text.words, text.next_lines));
        if !text.precedes_object && driver_log::announces_progress(text.words) {
            intake.fault(&ProgressError::LinesDoNotFollow);
        }
    }

    fn read_log_entry(&mut self, message: &str, entry: Text<'_>) {
        self.runs
            .extend(driver_log::failure_in_entry(message, entry));
    }

    #[cfg(any(test, fuzzing))]
    fn describe_kept(&self) -> String {
        format!("{self:?}")
    }
}
