//! `staintrace summarize`

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::input::InputOptions;
use super::job_files::{JobFileOptions, Run};
use super::output::{self, Output, Replaces};
use crate::compare::Snapshot;
use crate::ingest::{Reading, save_slim, save_summary};
use crate::kinds::{Dossier, analyze, new_summary};
use crate::render::{text, units};
use crate::scan::FileIdentity;
use crate::summary::Summary;

const MOST_SLIM_BYTES: usize = 30_000;
const MOST_LABEL_BYTES: usize = 200;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Trace files, directories or summaries, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The summary, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Save a summary even of no records, as one part of many may be
    #[arg(long)]
    allow_empty: bool,

    /// What to call the run in a history, such as its commit
    #[arg(long, value_name = "TEXT", value_parser = label)]
    label: Option<String>,

    /// Keep only what --baseline, --history and `history` need, in under 30 kB
    #[arg(long, conflicts_with = "allow_empty")]
    slim: bool,

    #[command(flatten)]
    input: InputOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut input = arguments.input.find(arguments.paths)?;
    input
        .discovery
        .leave_out(FileIdentity::of(&arguments.output).as_slice());
    let files = JobFileOptions::default().read(&mut input, arguments.input.strict)?;
    let output = Output::prepare(&arguments.output, &input.files(), Replaces::Summary)?;
    if output.is_stdout() && io::stdout().is_terminal() {
        bail!("a summary is compressed; send it to a file or a pipe");
    }
    let (mut summary, reading) = input.fold(new_summary)?;
    let mut reading = if arguments.allow_empty {
        arguments.input.accept_damage(reading)?
    } else {
        ensure!(
            reading.records + reading.filtered + reading.damage.count() > 0 || !files.has_counts(),
            "a summary needs traces, and there are only a job's counts; keep these files, and give them to --baseline as they are"
        );
        arguments.input.accept(&input, reading)?
    };
    if arguments.allow_empty {
        reading.empty_directories.clear();
    }
    let filter = arguments.input.filter();
    let mut dossier = Dossier {
        filter: filter.clone(),
        ..Dossier::default()
    };
    if summary.records() > 0 {
        let mut run = Run {
            input: &input,
            filter: &filter,
            summary: &mut summary,
            reading: &mut reading,
        };
        run.assign(&files, &mut dossier);
        summary.drop_jobs_without_records();
        dossier.save_logs_in(&mut summary);
    }
    // Freeing every example record would only delay the end of the process.
    let summary = ManuallyDrop::new(summary);
    if let Some(label) = arguments.label {
        reading.labels = [label].into();
    }
    let staged = if arguments.slim {
        output.write(&slim(&summary, &dossier, &reading)?)?
    } else {
        output.write_with(|out| save_summary(&summary, &reading, &filter, out))?
    };
    staged.commit()?;
    if !output.is_stdout() {
        let name = text::printable(&output.name.to_string_lossy());
        let records = units::counted(reading.records, "record");
        output::print(&format!("Wrote a summary of {records} to {name}\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn label(text: &str) -> Result<String> {
    ensure!(
        text.len() <= MOST_LABEL_BYTES,
        "a label has at most {MOST_LABEL_BYTES} bytes"
    );
    Ok(text.to_owned())
}

fn slim(summary: &Summary, dossier: &Dossier, reading: &Reading) -> io::Result<Vec<u8>> {
    let no_job_files = Dossier::default();
    let mut snapshot =
        Snapshot::for_keeping(&analyze(summary, &no_job_files)).with_counts_of(summary, dossier);
    loop {
        let mut bytes = Vec::new();
        save_slim(&snapshot, reading, &dossier.filter, &mut bytes)?;
        if bytes.len() < MOST_SLIM_BYTES || !snapshot.shrink() {
            return Ok(bytes);
        }
    }
}
