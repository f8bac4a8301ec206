//! The flags that `check` and `report` share for comparing with earlier runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{ArgGroup, Args};

use super::earlier_runs::{self, Current, JobFiles, Reader};
use super::input::InputOptions;
use super::job_files::JobFileOptions;
use crate::analysis::Analysis;
use crate::compare::{self, Comparison, Hole, Measure, Snapshot, Terms};
use crate::ingest::Input;
use crate::kinds::{GatheredFiles, analyze};
use crate::render::units;
use crate::report;
use crate::scan::FileIdentity;

#[derive(Args)]
#[command(next_help_heading = "Comparison", group = ArgGroup::new("earlier").args(["baseline", "history"]))]
pub struct BaselineOptions {
    /// An earlier run, as traces or a summary (repeat for several runs)
    #[arg(long = "baseline", id = "baseline", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// A directory with a summary of each earlier run, from which the noise between runs is learned
    #[arg(long, value_name = "DIR")]
    history: Option<PathBuf>,

    /// Compare only this, as [STAGE.]STAT or rows_per_s (repeat for several) [default: rows_per_s, p50, p95, p99, each service or stage, and errors]
    #[arg(long = "metric", value_name = "METRIC", requires = "earlier")]
    measures: Vec<Measure>,

    /// How much worse a metric may be
    #[arg(long, value_name = "PERCENT", requires = "earlier", value_parser = compare::parse_share, default_value = "10%")]
    tolerance: f64,
}

/// The earlier runs, found and not yet read.
pub struct EarlierRuns<'a> {
    options: &'a BaselineOptions,
    reader: Reader<'a>,
    baselines: Vec<(Input, GatheredFiles)>,
    history: Vec<PathBuf>,
}

impl BaselineOptions {
    pub fn is_given(&self) -> bool {
        !self.paths.is_empty() || self.history.is_some()
    }

    /// The flags again, unquoted.
    pub fn words(&self) -> Vec<String> {
        let baselines = self
            .paths
            .iter()
            .map(|path| format!("--baseline={}", path.display()));
        let history = self
            .history
            .iter()
            .map(|path| format!("--history={}", path.display()));
        let measures = self
            .measures
            .iter()
            .map(|measure| format!("--metric={measure}"));
        let tolerance = self.is_given().then(|| {
            format!(
                "--tolerance={}%",
                units::significant(self.tolerance * 100.0, 6)
            )
        });
        baselines
            .chain(history)
            .chain(measures)
            .chain(tolerance)
            .collect()
    }

    pub fn find(&self, input: &InputOptions) -> Result<EarlierRuns<'_>> {
        let reader = Reader {
            filter: input.filter(),
            is_strict: input.strict,
            measures: Terms::measures(&self.measures),
        };
        Ok(EarlierRuns {
            options: self,
            baselines: self
                .paths
                .iter()
                .map(|path| {
                    let mut baseline = reader.find(path)?;
                    let files = JobFileOptions::default().read(&mut baseline, input.strict)?;
                    Ok((baseline, files))
                })
                .collect::<Result<_>>()?,
            history: self
                .history
                .as_deref()
                .map(earlier_runs::summaries_in)
                .transpose()?
                .unwrap_or_default(),
            reader,
        })
    }
}

impl EarlierRuns<'_> {
    /// Those that no output may replace.
    pub fn files(&self) -> Vec<FileIdentity> {
        let of_history = self
            .history
            .iter()
            .filter_map(|path| FileIdentity::of(path));
        self.baselines
            .iter()
            .flat_map(|(input, _)| input.files())
            .chain(of_history)
            .collect()
    }

    /// `None` where no comparison is asked for. `holes` are those of the run itself.
    pub fn compare(
        &self,
        current: Current<'_>,
        analysis: &Analysis<'_>,
        mut holes: Vec<Hole>,
    ) -> Result<Option<report::Comparison>> {
        if !self.options.is_given() {
            return Ok(None);
        }
        // A log adds the time before the first row and after the last, and a config adds findings. So they count only
        // where every run has them.
        let all_have_logs = self.history.is_empty()
            && current.dossier.has_counts()
            && self.baselines.iter().all(|(_, files)| files.has_counts());
        let has_job_files = current.dossier.logs.len()
            + current.dossier.configs.len()
            + current.dossier.samples.len()
            > 0;
        let traces_alone = current.dossier.of_traces_alone();
        let like_the_earlier =
            (has_job_files && !all_have_logs).then(|| analyze(current.summary, &traces_alone));
        let analysis = like_the_earlier.as_ref().unwrap_or(analysis);
        let mut run = Snapshot::of(analysis, self.reader.measures);
        if !all_have_logs {
            run = run.with_counts_of(current.summary, current.dossier);
        }
        let mut earlier = self.reader.history(&self.history, Some(run.kind))?.kept;
        for own in earlier.extract_if(.., |earlier| earlier.seems_to_hold(&run)) {
            earlier_runs::leave_out(Path::new(&own.file), "it holds this very run");
        }
        for (input, files) in &self.baselines {
            let files = JobFiles {
                gathered: files,
                count_in_full: all_have_logs,
            };
            let baseline = self
                .reader
                .baseline(input, files, current, &run)
                .context("in the baseline")?;
            earlier.push(baseline.snapshot);
            holes.extend(baseline.holes);
        }
        Snapshot::prefer_counts(earlier.iter_mut().chain([&mut run]));
        let terms = Terms {
            earlier: &earlier,
            is_history: self.options.history.is_some(),
            measures: &self.options.measures,
            tolerance: self.options.tolerance,
            is_excerpt: self.reader.filter.chooses_a_time(),
        };
        let comparison = Comparison::of(analysis, run, &terms, holes)?;
        Ok(Some(report::Comparison::of(&comparison)))
    }
}
