//! The flags that `check` and `report` share for comparing with earlier runs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::input::InputOptions;
use crate::analysis::Analysis;
use crate::compare::{self, Check, Metric, NotAMetric, Stat};
use crate::ingest::Input;
use crate::summary::Summary;

#[derive(Args)]
#[command(next_help_heading = "Comparison")]
pub struct BaselineOptions {
    /// An earlier run, as traces or a summary (repeat for several runs, which also gives the noise between runs)
    #[arg(long = "baseline", id = "baseline", value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// What to compare, as [STAGE.]STAT (repeat for several)
    #[arg(long = "metric", value_name = "METRIC", requires = "baseline", value_parser = comparable, default_values = ["p50", "p95", "p99"])]
    pub metrics: Vec<Metric>,

    /// How much worse a metric may be
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = compare::parse_share, default_value = "10%")]
    pub tolerance: f64,
}

#[derive(Debug, thiserror::Error)]
enum NotComparable {
    #[error(transparent)]
    NotAMetric(#[from] NotAMetric),
    #[error("one record decides it, so it has no confidence interval; limit it with --max")]
    OneRecordDecides,
}

fn comparable(text: &str) -> Result<Metric, NotComparable> {
    let metric: Metric = text.parse()?;
    match metric.stat {
        Stat::Min | Stat::Max => Err(NotComparable::OneRecordDecides),
        Stat::Mean | Stat::PerMille(_) => Ok(metric),
    }
}

impl BaselineOptions {
    pub fn find(&self, options: &InputOptions) -> Result<Vec<Input>> {
        self.paths
            .iter()
            .map(|path| Input::find(vec![path.clone()], options.filter().for_another_run()))
            .collect()
    }

    pub fn read(inputs: &[Input], options: &InputOptions) -> Result<Vec<Summary>> {
        let mut summaries = Vec::new();
        for input in inputs {
            let (summary, _) = options
                .read(input, Summary::default)
                .context("in the baseline")?;
            summaries.push(summary);
        }
        Ok(summaries)
    }

    pub fn compare(&self, run: &Analysis<'_>, baselines: &[Analysis<'_>]) -> Result<Vec<Check>> {
        Ok(compare::judge_changes(
            run,
            baselines,
            &self.metrics,
            self.tolerance,
        )?)
    }
}
