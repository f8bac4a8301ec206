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
use crate::ingest::Input;
use crate::kinds::seatunnel::Dossier;
use crate::render::gate::{self as render, Line};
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

impl Arguments {
    fn rules(&self) -> Result<Vec<Rule>> {
        let counts = [
            self.min_records.map(Limit::FewestRecords),
            self.max_records.map(Limit::MostRecords),
            self.max_error_rate.map(Limit::ErrorRate),
        ];
        let limits = self.max.iter().copied().chain(counts.into_iter().flatten());
        let mut rules: Vec<Rule> = limits
            .map(|limit| Rule {
                limit,
                job: None,
                table: None,
                every: self.every,
            })
            .collect();
        if rules.is_empty() && self.every.is_some() {
            bail!("--every applies to the limits given as flags, and there are none");
        }
        if let Some(path) = &self.rules {
            let toml = std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            rules.extend(
                compare::parse_rules(&toml)
                    .map_err(|(line, cause)| anyhow!("{}:{line}: {cause}", path.display()))?,
            );
        }
        if rules.is_empty() && self.baseline.paths.is_empty() {
            bail!(
                "there is nothing to check; give --max p99=250ms, --rules FILE or --baseline PATH"
            );
        }
        Ok(rules)
    }
}

/// GitHub's step summary is shared by all the commands of a step, so it is added to.
fn step_summary_so_far(markdown: Option<&Path>) -> Vec<u8> {
    let is_step_summary = |path: &&Path| {
        std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|it| it == path.as_os_str())
    };
    let so_far = markdown
        .filter(is_step_summary)
        .and_then(|path| std::fs::read(path).ok())
        .filter(|it| !it.is_empty());
    so_far
        .map(|text| [text, b"\n".to_vec()].concat())
        .unwrap_or_default()
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (rules, options) = (arguments.rules()?, &arguments.options);
    let (input, earlier) = (
        options.find(arguments.paths.clone())?,
        arguments.baseline.find(options)?,
    );
    let mut read_files: Vec<_> = earlier
        .iter()
        .chain([&input])
        .flat_map(Input::files)
        .collect();
    read_files.extend(arguments.rules.as_deref().and_then(FileIdentity::of));
    let prepare = |path: &Option<PathBuf>| {
        path.as_ref()
            .map(|path| Output::prepare(path, &read_files))
            .transpose()
    };
    let outputs = [
        prepare(&arguments.json)?,
        prepare(&arguments.junit)?,
        prepare(&arguments.markdown)?,
    ];
    output::refuse_shared_targets(outputs.iter().flatten())?;

    let ((gate, reading), dossier) = (
        options.read(&input, || Gate::new(&rules))?,
        Dossier::default(),
    );
    if !earlier.is_empty() && reading.summaries > 0 && arguments.paths.len() > 1 {
        output::warn(
            "note: a summary is part of the run being checked; each baseline needs a --baseline of its own\n",
        );
    }
    let summaries = BaselineOptions::read(&earlier, options)?;
    let baselines: Vec<_> = summaries
        .iter()
        .map(|summary| Analysis::of(summary, &dossier))
        .collect();
    let analysis = Analysis::of(&gate.summary, &dossier);
    let mut checks = compare::judge_limits(&gate, &analysis).map_err(|cause| anyhow!(cause))?;
    checks.extend(arguments.baseline.compare(&analysis, &baselines)?);

    let lines: Vec<Line> = checks.iter().map(Line::of).collect();
    let contents = [
        render::json(&checks, reading.records, reading.damage.count())?,
        render::junit(&lines, arguments.allow_inconclusive)?.into_bytes(),
        [
            step_summary_so_far(arguments.markdown.as_deref()),
            render::markdown(&lines).into_bytes(),
        ]
        .concat(),
    ];
    let staged = outputs
        .iter()
        .zip(&contents)
        .filter_map(|(output, contents)| Some(output.as_ref()?.write(contents)));
    staged
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .try_for_each(Staged::commit)?;
    if outputs.iter().flatten().any(Output::is_stdout) {
        output::warn(&render::text(&lines));
    } else {
        output::print(&render::text(&lines))?;
    }
    Ok(match render::overall(&checks) {
        Status::Fail => ExitCode::from(EXIT_FAILED),
        Status::Inconclusive if !arguments.allow_inconclusive => ExitCode::from(EXIT_INCONCLUSIVE),
        _ => ExitCode::SUCCESS,
    })
}
