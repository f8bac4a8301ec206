//! `staintrace history`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::earlier_runs::{Reader, summaries_in};
use super::input::ZoneOption;
use super::output::{self, Output, Staged};
use super::report::wrote;
use crate::compare::{self, CheckError, Measure, Terms};
use crate::ingest::Filter;
use crate::language::{Lang, Voice};
use crate::render::{html, json, terminal, text};
use crate::report::history::History;
use crate::scan::FileIdentity;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// A directory with a summary of each run
    #[arg(value_name = "DIR")]
    directory: PathBuf,

    /// Draw the trends in a page, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write the runs and their changes as JSON, to a file or - for standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// What to follow, as [STAGE.]STAT or rows_per_s (repeat for several) [default: errors, rows_per_s, p50, p95 and p99]
    #[arg(long = "metric", value_name = "METRIC")]
    measures: Vec<Measure>,

    /// The smallest change that is reported
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_share, default_value = "5%")]
    tolerance: f64,

    /// The language of the page and of the sentences
    #[arg(long, value_enum, default_value_t)]
    lang: Lang,

    #[command(flatten)]
    zone: ZoneOption,

    /// Fail on a damaged summary instead of leaving it out
    #[arg(long)]
    strict: bool,

    /// How many threads work [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1_024))]
    threads: Option<u16>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    arguments.zone.apply();
    super::input::start_threads(arguments.threads)?;
    let files = summaries_in(&arguments.directory)?;
    let read_files = Vec::from_iter(files.iter().filter_map(|path| FileIdentity::of(path)));
    let prepare = |path: &Option<PathBuf>| {
        path.as_deref()
            .map(|path| Output::prepare(path, &read_files))
            .transpose()
    };
    let page_output = prepare(&arguments.output)?;
    let json_output = prepare(&arguments.json)?;
    let outputs = || page_output.iter().chain(&json_output);
    output::refuse_shared_targets(outputs())?;

    let history = read(&files, &arguments)?;
    let voice = Voice {
        lang: arguments.lang,
        kind: history.kind,
    };
    let mut staged = Vec::new();
    if let Some(output) = &page_output {
        staged.push(output.write(html::history::page(&history, voice)?.as_bytes())?);
    }
    if let Some(output) = &json_output {
        staged.push(output.write(&json::change::history(&history, voice)?)?);
    }
    staged.into_iter().try_for_each(Staged::commit)?;

    if !outputs().any(Output::is_stdout) {
        let mut shown = terminal::history(&history, voice);
        let written =
            Vec::from_iter(outputs().map(|output| text::printable(&output.name.to_string_lossy())));
        if !written.is_empty() {
            shown += &format!("\n{}\n", wrote(&written).text(voice));
        }
        output::print(&shown)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read(files: &[PathBuf], arguments: &Arguments) -> Result<History> {
    let reader = Reader {
        filter: Filter::default(),
        is_strict: arguments.strict,
        measures: Terms::measures(&arguments.measures),
    };
    let runs = reader.history(files, None)?;
    let Some(latest) = runs.last() else {
        bail!(
            "{} holds no summaries; add one for each run with `staintrace summarize TRACES --slim -o FILE`",
            arguments.directory.display()
        );
    };
    let is_unknown = |&&measure: &&Measure| runs.iter().all(|run| run.figure(measure).is_none());
    if let Some(&measure) = arguments.measures.iter().find(is_unknown) {
        bail!(CheckError::for_missing(
            measure,
            compare::Side::Baseline,
            latest
        ));
    }
    Ok(History::of(&compare::History::of(
        &runs,
        &arguments.measures,
        arguments.tolerance,
    )))
}
