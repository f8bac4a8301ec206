//! `staintrace history`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::earlier_runs::{PastRuns, Reader, summaries_in};
use super::input::ZoneOption;
use super::output::{self, Outputs};
use crate::compare::{self, CheckError, Measure, Terms};
use crate::ingest::Filter;
use crate::language::{Lang, Voice};
use crate::render::{html, json, terminal};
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
    let names = [arguments.output.as_deref(), arguments.json.as_deref()];
    let outputs = Outputs::prepare(names, &read_files)?;

    let history = read(&files, &arguments)?;
    let voice = Voice {
        lang: arguments.lang,
        kind: history.kind,
    };
    outputs.write([&|out| html::history::page(&history, voice, out), &|out| {
        out.write_all(&json::change::history(&history, voice)?)
    }])?;
    if !outputs.takes_stdout() {
        output::print(&(terminal::history(&history, voice) + &outputs.wrote(voice)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read(files: &[PathBuf], arguments: &Arguments) -> Result<History> {
    let reader = Reader {
        filter: Filter::default(),
        is_strict: arguments.strict,
        measures: Terms::measures(&arguments.measures),
    };
    let PastRuns {
        kept: mut runs,
        left_out,
    } = reader.history(files, None)?;
    compare::Snapshot::prefer_counts(&mut runs);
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
    Ok(History::of(
        &compare::History::of(&runs, &arguments.measures, arguments.tolerance),
        &left_out,
    ))
}
