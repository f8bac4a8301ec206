//! `staintrace export`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::input::InputOptions;
use super::job_files::JobFileOptions;
use super::output::{Output, Replaces};
use crate::ingest::{Input, Reading};
use crate::kinds::{Dossier, analyze, new_summary};
use crate::model::JOB_NAMESPACE;
use crate::render::export::{
    Csv, Exporter, JsonLines, Perfetto, folded, interval_log, openlineage,
};
use crate::report::{IntervalLog, TracedRun};
use crate::summary::Intervals;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A row for each record
    Csv,
    /// A JSON object for each record, with every stamp
    Jsonl,
    /// A timeline for ui.perfetto.dev
    Perfetto,
    /// An HdrHistogram interval log
    Hlog,
    /// Run events for each job, to post to a catalog
    Openlineage,
    /// The sampled stacks of SeaTunnel jobs, for a flame graph
    Folded,
}

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Trace files or directories, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[arg(long)]
    format: Format,

    /// Where to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// For openlineage: the namespace of the jobs
    #[arg(long, value_name = "NAME", default_value = JOB_NAMESPACE)]
    namespace: String,
    /// For openlineage: the namespace of the tables, such as mysql://host:3306 [default: that of the jobs]
    #[arg(long, value_name = "NAME")]
    dataset_namespace: Option<String>,
    #[command(flatten)]
    input: InputOptions,
}

type NewExporter = for<'a> fn(&'a mut (dyn Write + Send)) -> Box<dyn Exporter + 'a>;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let options = &arguments.input;
    let mut input = options.find(arguments.paths)?;
    let own = match arguments.format {
        Format::Openlineage => Replaces::ExportedEvents,
        _ => Replaces::NoData,
    };
    let files = match arguments.format {
        Format::Folded => JobFileOptions::default().read(&mut input, options.strict)?,
        _ => Default::default(),
    };
    let output = Output::prepare(&arguments.output, &input.files(), own)?;
    match arguments.format {
        Format::Csv => stream(options, &input, &output, |out| Box::new(Csv::new(out)))?,
        Format::Jsonl => stream(options, &input, &output, |out| {
            Box::new(JsonLines::new(out))
        })?,
        Format::Perfetto => stream(options, &input, &output, |out| Box::new(Perfetto::new(out)))?,
        Format::Openlineage => {
            let (summary, _) = options.read(&input, new_summary)?;
            let dossier = Dossier::default();
            let analysis = analyze(&summary, &dossier);
            let jobs = &arguments.namespace;
            let datasets = arguments.dataset_namespace.as_ref().unwrap_or(jobs);
            let namespaces = openlineage::Namespaces { jobs, datasets };
            let runs = analysis
                .jobs
                .iter()
                .map(|job| TracedRun::of(job, analysis.context));
            output
                .write_with(|out| openlineage::write(runs, &namespaces, out))?
                .commit()?;
        }
        Format::Folded => {
            // The traces would only add to the time.
            let (mut summary, mut dossier) = (new_summary(), Dossier::default());
            files.assign(&mut summary, &options.filter(), &mut dossier);
            let analysis = analyze(&summary, &dossier);
            let jobs = analysis
                .jobs
                .iter()
                .map(|job| (job.id, &job.diagnosis.flames[..]));
            if jobs.clone().all(|(_, flames)| flames.is_empty()) {
                bail!("no thread of a job was sampled at work; `staintrace record` takes samples");
            }
            output
                .write_with(|out| folded::write(jobs, out))?
                .commit()?;
        }
        Format::Hlog => {
            let (intervals, _) = options.read(&input, Intervals::default)?;
            output
                .write_with(|out| interval_log::write(&IntervalLog::of(&intervals), out))?
                .commit()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn stream(
    options: &InputOptions,
    input: &Input,
    output: &Output,
    new_exporter: NewExporter,
) -> Result<()> {
    // It stays `None` if the reader of the output leaves early.
    let mut reading: Option<Result<Reading>> = None;
    let staged = output.write_with(|out| {
        let mut exporter = new_exporter(out);
        let mut written = Ok(());
        let read = input.for_each(|record| {
            written = exporter.write(record);
            written.is_ok()
        });
        written?;
        reading = Some(read);
        exporter.finish()
    })?;
    if let Some(reading) = reading {
        options.accept(input, reading?)?;
    }
    staged.commit()
}
