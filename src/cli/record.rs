//! `staintrace record`

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{output, report};
use crate::language::{text, units};
use crate::record::{self, Jvm, Target};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The process of SeaTunnel's server [default: the only one]
    #[arg(long, value_parser = clap::value_parser!(i32).range(1..))]
    pid: Option<i32>,
    /// How long to sample; Ctrl-C ends it sooner
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3_600))]
    seconds: u64,
    /// Where to keep the dumps. The job's other files in it are used too [default: a new folder, staintrace-TIME]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    options: report::Options,
}

pub fn run(arguments: Arguments, list_gaps: bool) -> Result<ExitCode> {
    let target = Target::find(arguments.pid)?;
    let now = jiff::Timestamp::now()
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%Y%m%d-%H%M%S")
        .to_string();
    let folder = arguments
        .dir
        .unwrap_or_else(|| format!("staintrace-{now}").into());
    let path = folder.join(format!("threads-{}-{now}.txt", target.pid()));
    let shown = text::path(&path.to_string_lossy());

    let is_stopped = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // The first ends the sampling, and any later one the process.
        flag::register_conditional_default(signal, is_stopped.clone())?;
        flag::register(signal, is_stopped.clone())?;
    }
    let what = target.to_string();
    let is_new_folder = !folder.exists();
    let mut file = fs::create_dir_all(&folder)
        .and_then(|()| File::create_new(&path))
        .with_context(|| format!("cannot write {shown}"))?;
    let leave_nothing = || {
        _ = fs::remove_file(&path);
        _ = is_new_folder.then(|| fs::remove_dir(&folder));
    };
    let jvm = Jvm::attach(target, &is_stopped).inspect_err(|_| leave_nothing())?;
    output::warn(&format!(
        "Sampling process {what} for {} s. Ctrl-C reports on what there is by then.\n",
        arguments.seconds
    ));
    let bar = ProgressBar::new(arguments.seconds).with_style(ProgressStyle::with_template(
        "{bar:30} {pos} of {len} s, {msg}",
    )?);
    let show = |time: Duration, dumps: usize| {
        bar.set_position(time.as_secs());
        bar.set_message(units::counted(dumps as u64, "dump"));
    };
    let recording = record::record(
        &jvm,
        Duration::from_secs(arguments.seconds),
        &mut file,
        &is_stopped,
        show,
    );
    is_stopped.store(true, Ordering::Relaxed);
    bar.finish_and_clear();

    if recording.dumps.is_empty() {
        leave_nothing();
        return Err(recording
            .failure
            .unwrap_or_else(|| anyhow!("stopped before the first dump")));
    } else if let Some(failure) = recording.failure {
        output::warn(&format!("warning: the sampling ended early: {failure:#}\n"));
    }
    let waited = units::rough_duration(recording.dumps.iter().sum::<Duration>().as_nanos() as u64);
    output::warn(&format!(
        "Kept {} in {shown}. The JVM took {waited} in all to make them.\n",
        units::counted(recording.dumps.len() as u64, "dump")
    ));
    report::run(
        report::Arguments {
            paths: vec![folder],
            options: arguments.options,
        },
        list_gaps,
    )
}
