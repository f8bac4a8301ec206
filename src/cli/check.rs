//! `staintrace check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;

use super::baseline::BaselineOptions;
use super::earlier_runs::Current;
use super::input::InputOptions;
use super::job_files::{JobFileOptions, Run};
use super::output::{self, Outputs};
use crate::analysis::Analysis;
use crate::compare::{self, Every, Gate, Hole, Limit, Rule, Status};
use crate::ingest::Filter;
use crate::kinds::{Dossier, analyze};
use crate::render::gate as render;
use crate::report::Checks;
use crate::scan::FileIdentity;

const EXIT_FAILED: u8 = 1;
const EXIT_INCONCLUSIVE: u8 = 3;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Trace files, summaries, a SeaTunnel job's log or job-info reply, directories of any of those, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// A limit, as [STAGE.]STAT=DURATION: p99=250ms, queue.p95=50ms (repeat for several)
    #[arg(long, value_name = "RULE")]
    max: Vec<Limit>,

    /// A least rate for each job, as rows_per_s=5000
    #[arg(long, value_name = "RULE", value_parser = compare::parse_least_rate)]
    min: Vec<Limit>,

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
    job_files: JobFileOptions,

    #[command(flatten)]
    baseline: BaselineOptions,

    #[command(flatten)]
    options: InputOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let options = &arguments.options;
    let rules = arguments.rules()?;
    let mut input = options.find(arguments.paths.clone())?;
    let earlier = arguments.baseline.find(options)?;
    input.discovery.leave_out(&earlier.files());
    let job_files = arguments.job_files.read(&mut input, options.strict)?;
    let mut read_files = [input.files(), earlier.files()].concat();
    read_files.extend(
        arguments
            .rules
            .iter()
            .filter_map(|path| FileIdentity::of(path)),
    );
    let names = [&arguments.json, &arguments.junit, &arguments.markdown];
    let outputs = Outputs::prepare(names.map(Option::as_deref), &read_files)?;

    let (mut gate, mut reading) = input.fold(|| Gate::new(&rules))?;
    let filter = options.filter();
    let mut dossier = Dossier::default();
    let run = Run {
        input: &input,
        filter: &filter,
        summary: &mut gate.summary,
        reading: &mut reading,
    };
    run.add(&job_files, &mut dossier)?;
    let reading = options.accept_damage(reading)?;
    if arguments.baseline.is_given() && reading.summaries > 0 && arguments.paths.len() > 1 {
        output::warn(
            "note: a summary is part of the run being checked; each baseline needs a --baseline of its own\n",
        );
    }
    gate.add_loose_ends();
    let analysis = analyze(&gate.summary, &dossier);
    refuse_missing_names(&filter, &analysis)?;
    let asked_ns = filter
        .since_ns
        .zip(filter.until_ns)
        .map(|(since_ns, until_ns)| since_ns..until_ns);
    let mut checks = compare::judge_limits(&gate, &analysis, asked_ns)?;
    let mut holes = Hole::in_run(&reading, &analysis);
    let current = Current {
        input: &input,
        summary: &gate.summary,
        dossier: &dossier,
    };
    let comparison = earlier.compare(current, &analysis, holes.clone())?;
    let compared = comparison
        .iter()
        .flat_map(|comparison| &comparison.checks.results);
    checks.extend(compared.map(|result| result.figures.clone()));
    holes.retain(|hole| hole.could_change(&checks) && !hole.is_among(&checks));
    let holes = holes.into_iter();
    checks.extend(holes.map(|hole| hole.into_check(reading.records, analysis.run.clock)));
    let checks = Checks::of(checks);
    let change = comparison.as_ref().map(|comparison| &comparison.change);

    outputs.write([
        &|out| {
            out.write_all(&render::json(
                &checks,
                change,
                reading.records,
                reading.damage.count(),
            )?)
        },
        &|out| render::junit(&checks, arguments.allow_inconclusive, out),
        &|out| {
            out.write_all(
                &(arguments.markdown.as_deref().map(step_summary_so_far)).unwrap_or_default(),
            )?;
            out.write_all(render::markdown(&checks, change).as_bytes())
        },
    ])?;
    let mut text = change
        .map(|change| render::what_changed(change, render::voice_of(change)))
        .unwrap_or_default();
    text += &render::text(&checks, render::CI_VOICE);
    if outputs.takes_stdout() {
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

/// The others would be checked, and the one that never ran would pass with them.
fn refuse_missing_names(filter: &Filter, analysis: &Analysis<'_>) -> Result<()> {
    let jobs = &analysis.jobs;
    for name in &filter.jobs {
        if !jobs
            .iter()
            .any(|job| job.id == name || job.given_name == name)
        {
            bail!("--job {name} has no records");
        }
    }
    for name in &filter.tables {
        let mut tables = jobs.iter().flat_map(|job| &job.tables);
        if !tables.any(|table| table.key == name) {
            bail!("--table {name} has no records");
        }
    }
    Ok(())
}

impl Arguments {
    fn rules(&self) -> Result<Vec<Rule>> {
        let mut rules = self.rules_in_flags()?;
        if rules.is_empty() && self.every.is_some() {
            bail!("--every applies to the limits given as flags, and there are none");
        }
        if let Some(path) = &self.rules {
            rules.extend(rules_in_file(path)?);
        }
        if rules.is_empty() && !self.baseline.is_given() {
            bail!(
                "there is nothing to check; give --max p99=250ms, --min rows_per_s=N, --rules FILE, --baseline PATH or --history DIR"
            );
        }
        Ok(rules)
    }

    fn rules_in_flags(&self) -> Result<Vec<Rule>> {
        let mut limits = [&self.max[..], &self.min].concat();
        limits.extend(self.min_records.map(Limit::FewestRecords));
        limits.extend(self.max_records.map(Limit::MostRecords));
        limits.extend(self.max_error_rate.map(Limit::ErrorRate));
        let rules = limits.into_iter().map(|limit| Rule::new(limit, self.every));
        Ok(rules.collect::<Result<_, _>>()?)
    }
}

fn rules_in_file(path: &Path) -> Result<Vec<Rule>> {
    let name = path.display();
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    compare::parse_rules(&text).map_err(|error| anyhow!("{name}:{error}"))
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
