//! `staintrace report`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::baseline::BaselineOptions;
use super::earlier_runs::Current;
use super::input::InputOptions;
use super::job_files::{JobFileOptions, Run};
use super::new_config::NewConfig;
use super::output::{self, Outputs};
use super::task_names::{TaskNames, warn_of_unused};
use crate::compare::Hole;
use crate::kinds::{analyze, new_summary};
use crate::language::{Lang, Voice, message};
use crate::model::secrets;
use crate::render::{gate, html, json, terminal, text};
use crate::report::{Contents, Report};
use crate::scan::FileIdentity;

const DEFAULT_HTML: &str = "trace-report.html";

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Trace files, a SeaTunnel job's config, thread dumps, log or job-info reply, directories of any of those, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Options {
    /// The HTML report, or - for standard output [default: trace-report.html, unless --json is given]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write the figures as JSON, to a file or - for standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Print every finding, piece of advice and table, and not only one screen
    #[arg(short, long)]
    verbose: bool,

    /// The language of the page and of the diagnosis
    #[arg(long, value_enum, default_value_t)]
    lang: Lang,

    #[command(flatten)]
    job_files: JobFileOptions,

    #[command(flatten)]
    new_config: NewConfig,

    #[command(flatten)]
    task_names: TaskNames,

    #[command(flatten)]
    baseline: BaselineOptions,

    #[command(flatten)]
    input: InputOptions,
}

fn commands(paths: &[PathBuf], options: &Options) -> html::Commands {
    const MOST_CHARS: usize = 20_000;
    let paths = paths.iter().map(|path| {
        let path = secrets::mask(&path.to_string_lossy()).into_owned();
        if path.len() > 1 && path.starts_with('-') {
            quoted(&format!("./{path}"))
        } else {
            quoted(&path)
        }
    });
    let paths = Vec::from_iter(paths);
    let flags = flags(options).map(|flag| match flag.split_once('=') {
        Some((name, value)) => format!("{name}={}", quoted(value)),
        None => flag,
    });
    let words = Vec::from_iter(paths.iter().cloned().chain(flags));
    html::Commands {
        report: text::clipped(
            &format!("staintrace report {}", words.join(" ")),
            MOST_CHARS,
        ),
        paths: text::clipped(&paths.join(" "), MOST_CHARS),
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// Those that decide what the report says, each as `--name=value`.
fn flags(options: &Options) -> impl Iterator<Item = String> {
    let task_names = options
        .task_names
        .files
        .iter()
        .map(|path| format!("--task-names={}", path.display()));
    let config = options
        .job_files
        .config
        .iter()
        .map(|path| format!("--job-config={}", path.display()));
    let logs = options
        .job_files
        .logs
        .iter()
        .map(|path| format!("--job-log={}", path.display()));
    let lang = (options.lang == Lang::Chinese).then(|| "--lang=zh".to_owned());
    let filters = options.input.filter().words();
    Vec::from_iter(filters)
        .into_iter()
        .chain(options.input.zone.word())
        .chain(options.baseline.words())
        .chain(config)
        .chain(logs)
        .chain(task_names)
        .chain(lang)
}

pub fn run(Arguments { paths, options }: Arguments, list_gaps: bool) -> Result<ExitCode> {
    let lang = options.lang;
    let mut input = options.input.find(paths)?;
    let commands = commands(&input.paths, &options);
    let mut dossier = options.task_names.load()?;
    let earlier = options.baseline.find(&options.input)?;
    input.discovery.leave_out(&earlier.files());
    let job_files = options.job_files.read(&mut input, options.input.strict)?;
    let mut read_files = [input.files(), earlier.files()].concat();
    read_files.extend(
        options
            .task_names
            .files
            .iter()
            .filter_map(|path| FileIdentity::of(path)),
    );
    let html_path = options
        .output
        .or_else(|| options.json.is_none().then(|| DEFAULT_HTML.into()));
    let outputs = Outputs::prepare([html_path.as_deref(), options.json.as_deref()], &read_files)?;

    let new_config = options.new_config.prepare(&outputs, &read_files)?;

    let (mut summary, mut reading) = input.fold(new_summary)?;
    if reading.files == 0 {
        job_files.take_configs_as_jobs(&mut summary, &options.input.filter(), &mut dossier);
    }
    let run = Run {
        input: &input,
        filter: &options.input.filter(),
        summary: &mut summary,
        reading: &mut reading,
    };
    run.add(&job_files, &mut dossier)?;
    let reading = options.input.accept_damage(reading)?;
    // They live until the process ends, and freeing every example record first would add 1% to the time.
    let summary = ManuallyDrop::new(summary);
    let analysis = ManuallyDrop::new(analyze(&summary, &dossier));
    warn_of_unused(&dossier.workers, |id| {
        analysis.jobs.iter().any(|job| job.id == id)
    });

    let current = Current {
        input: &input,
        summary: &summary,
        dossier: &dossier,
    };
    let comparison = earlier.compare(current, &analysis, Hole::in_run(&reading, &analysis))?;

    let contents = Contents {
        has_page: html_path.is_some(),
        has_json: options.json.is_some(),
        has_gaps: list_gaps,
    };
    let report = ManuallyDrop::new(Report::of(&analysis, &reading, comparison, contents));
    let voice = Voice {
        lang,
        kind: report.kind.name(),
    };
    let write_files = || {
        outputs.write(
            [&|out| html::write(&report, &commands, voice, out), &|out| {
                json::write(&report, voice, out)
            }],
        )
    };
    let (written, on_terminal) = rayon::join(write_files, || match options.verbose {
        true => terminal::summary(&report, voice),
        false => terminal::one_screen(&report, voice),
    });
    written?;

    let gaps = if list_gaps {
        terminal::longest_gaps(&report, voice)
    } else {
        String::new()
    };
    if outputs.takes_stdout() {
        output::warn(&gaps);
    } else {
        let comparison = report.comparison.as_ref();
        let change = comparison
            .map(|comparison| gate::what_changed(&comparison.change, voice))
            .unwrap_or_default();
        let comparison = comparison
            .map(|comparison| format!("\n{}", gate::text(&comparison.checks, voice)))
            .unwrap_or_default();
        let wrote = outputs.wrote(voice);
        output::print(&format!("{change}{on_terminal}{comparison}{gaps}{wrote}"))?;
    }
    if let Some(new_config) = new_config {
        options.new_config.write(&new_config, &report, &dossier)?;
        if !outputs.takes_stdout() {
            output::print(
                &(message!(
                    "wrote-config",
                    file = text::printable(&new_config.name.to_string_lossy())
                )
                .text(voice)
                    + "\n"),
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
