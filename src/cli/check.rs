//! `staintrace check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;

use super::baseline::BaselineOptions;
use super::input::InputOptions;
use super::output::{self, Output, Staged};
use crate::analysis::Analysis;
use crate::compare::{self, Every, Gate, Limit, Rule, Status};
use crate::ingest::{Input, Reading};
use crate::kinds::Dossier;
use crate::render::gate as render;
use crate::report::Checks;
use crate::scan::FileIdentity;

const EXIT_FAILED: u8 = 1;
const EXIT_INCONCLUSIVE: u8 = 3;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Trace files, directories or summaries, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// A limit, as [STAGE.]STAT=DURATION: p99=250ms, queue.p95=50ms (repeat for several)
    #[arg(long, value_name = "RULE")]
    max: Vec<Limit>,

    /// Fail with fewer records than this
    #[arg(long, value_name = "N")]
    min_records: Option<u64>,

    /// Fail with more records than this
    #[arg(long, value_name = "N")]
    max_records: Option<u64>,

    /// Fail if more rows than this were routed or dropped as errors, such as 0.5%
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_share)]
    max_error_rate: Option<f64>,

    /// Hold the limits above for every `job`, every `table`, or every window of time such as `5m`
    #[arg(long, value_name = "GROUP")]
    every: Option<Every>,

    /// A TOML file of further limits
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,

    /// Exit with 0 instead of 3 where a check cannot be decided
    #[arg(long)]
    allow_inconclusive: bool,

    /// Write the results as JSON, to a file or - for standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write them as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write them as Markdown, for a pull request or $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,

    #[command(flatten)]
    baseline: BaselineOptions,

    #[command(flatten)]
    options: InputOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let options = &arguments.options;
    let rules = arguments.rules()?;
    let input = options.find(arguments.paths.clone())?;
    let earlier = arguments.baseline.find(options)?;
    let outputs = Outputs::prepare(&arguments, earlier.iter().chain([&input]))?;

    let (gate, reading) = options.read(&input, || Gate::new(&rules))?;
    if !earlier.is_empty() && reading.summaries > 0 && arguments.paths.len() > 1 {
        output::warn(
            "note: a summary is part of the run being checked; each baseline needs a --baseline of its own\n",
        );
    }
    let summaries = BaselineOptions::read(&earlier, options)?;
    let no_job_files = Dossier::default();
    let baselines: Vec<_> = summaries
        .iter()
        .map(|summary| Analysis::of(summary, &no_job_files))
        .collect();
    let analysis = Analysis::of(&gate.summary, &no_job_files);
    let mut checks = compare::judge_limits(&gate, &analysis)?;
    checks.extend(arguments.baseline.compare(&analysis, &baselines)?);
    let checks = Checks::of(checks);

    outputs.write(&checks, &reading, arguments.allow_inconclusive)?;
    let text = render::text(&checks, render::CI_VOICE);
    if outputs.all().any(Output::is_stdout) {
        output::warn(&text);
    } else {
        output::print(&text)?;
    }
    Ok(match checks.status {
        Status::Fail => ExitCode::from(EXIT_FAILED),
        Status::Inconclusive if !arguments.allow_inconclusive => ExitCode::from(EXIT_INCONCLUSIVE),
        Status::Inconclusive | Status::Pass => ExitCode::SUCCESS,
    })
}

impl Arguments {
    fn rules(&self) -> Result<Vec<Rule>> {
        let mut rules = self.rules_in_flags();
        if rules.is_empty() && self.every.is_some() {
            bail!("--every applies to the limits given as flags, and there are none");
        }
        if let Some(path) = &self.rules {
            rules.extend(rules_in_file(path)?);
        }
        if rules.is_empty() && self.baseline.paths.is_empty() {
            bail!(
                "there is nothing to check; give --max p99=250ms, --rules FILE or --baseline PATH"
            );
        }
        Ok(rules)
    }

    fn rules_in_flags(&self) -> Vec<Rule> {
        let mut limits = self.max.clone();
        limits.extend(self.min_records.map(Limit::FewestRecords));
        limits.extend(self.max_records.map(Limit::MostRecords));
        limits.extend(self.max_error_rate.map(Limit::ErrorRate));
        let rules = limits.into_iter().map(|limit| Rule {
            limit,
            job: None,
            table: None,
            every: self.every,
        });
        rules.collect()
    }
}

fn rules_in_file(path: &Path) -> Result<Vec<Rule>> {
    let name = path.display();
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    compare::parse_rules(&text).map_err(|error| anyhow!("{name}:{error}"))
}

struct Outputs {
    json: Option<Output>,
    junit: Option<Output>,
    markdown: Option<Output>,
}

impl Outputs {
    fn prepare<'a>(arguments: &Arguments, inputs: impl Iterator<Item = &'a Input>) -> Result<Self> {
        let mut read_files: Vec<FileIdentity> = inputs.flat_map(Input::files).collect();
        read_files.extend(arguments.rules.as_deref().and_then(FileIdentity::of));
        let prepare = |path: Option<&Path>| {
            path.map(|path| Output::prepare(path, &read_files))
                .transpose()
        };
        let outputs = Self {
            json: prepare(arguments.json.as_deref())?,
            junit: prepare(arguments.junit.as_deref())?,
            markdown: prepare(arguments.markdown.as_deref())?,
        };
        output::refuse_shared_targets(outputs.all())?;
        Ok(outputs)
    }

    fn all(&self) -> impl Iterator<Item = &Output> {
        self.json.iter().chain(&self.junit).chain(&self.markdown)
    }

    /// No file gets its name until all are written.
    fn write(&self, checks: &Checks, reading: &Reading, allows_inconclusive: bool) -> Result<()> {
        let mut staged = Vec::new();
        if let Some(output) = &self.json {
            let json = render::json(checks, reading.records, reading.damage.count())?;
            staged.push(output.write(&json)?);
        }
        if let Some(output) = &self.junit {
            let junit = render::junit(checks, allows_inconclusive)?;
            staged.push(output.write(junit.as_bytes())?);
        }
        if let Some(output) = &self.markdown {
            let mut markdown = step_summary_so_far(&output.name);
            markdown.extend(render::markdown(checks).into_bytes());
            staged.push(output.write(&markdown)?);
        }
        staged.into_iter().try_for_each(Staged::commit)
    }
}

/// GitHub's step summary is shared by all the commands of a step, so it is added to.
fn step_summary_so_far(path: &Path) -> Vec<u8> {
    if std::env::var_os("GITHUB_STEP_SUMMARY").as_deref() != Some(path.as_os_str()) {
        return Vec::new();
    }
    let mut so_far = std::fs::read(path).unwrap_or_default();
    if !so_far.is_empty() {
        so_far.push(b'\n');
    }
    so_far
}
