//! The flags and the checks that every command that reads records shares.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{output, values};
use crate::ingest::{Filter, Input, Reading};
use crate::language::{text, units};
use crate::model::zone::{self, WrittenTime};
use crate::model::{Kind, TaskId, parse_duration_ns, secrets};
use crate::render::terminal;
use crate::summary::Fold;
use crate::{kinds, report};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// Only this job, query or service (repeat for several)
    #[arg(short, long, value_name = "ID")]
    job: Vec<String>,

    /// Only this date: the date directory where there is one, else the record's date in --tz
    #[arg(short, long, value_parser = values::date)]
    date: Vec<Date>,

    /// Only this sink table, root span or namespace
    #[arg(long, value_name = "NAME")]
    table: Vec<String>,

    /// Only this sink task
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    task: Vec<i64>,

    /// Only records that start at or after this time, or at most this long ago, such as 1h
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    since: Option<WrittenTime>,

    /// Only records that start before this time
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    until: Option<WrittenTime>,

    #[command(flatten)]
    pub zone: ZoneOption,

    /// The kind of record to time [default: the first kind that is present]
    #[arg(long, value_parser = values::kind())]
    kind: Option<Kind>,

    /// Leave out this long from each job's first record, such as 30s
    #[arg(long, value_name = "DURATION", value_parser = parse_duration_ns)]
    skip_warmup: Option<u64>,

    /// Fail on damaged input instead of skipping it, and name the files that are passed over
    #[arg(long)]
    pub strict: bool,

    /// How many threads read [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1_024))]
    threads: Option<u16>,
}

#[derive(Args)]
pub struct ZoneOption {
    /// The zone of the times that are shown, and of those given without one: Asia/Shanghai, +08:00 or local [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = values::zone, allow_hyphen_values = true)]
    tz: Option<TimeZone>,
}

impl ZoneOption {
    /// The flag again, if it was given.
    pub fn word(&self) -> Option<String> {
        let name = || zone::name().replace("UTC+", "+").replace("UTC-", "-");
        self.tz.is_some().then(|| format!("--tz={}", name()))
    }

    /// Call it before any time is read or shown.
    pub fn apply(&self) {
        if let Some(chosen) = &self.tz {
            zone::choose(chosen.clone());
        }
    }
}

impl InputOptions {
    /// Sets the zone, starts the threads and lists the files. Call it once, before anything else.
    pub fn find(&self, paths: Vec<PathBuf>) -> Result<Input> {
        self.zone.apply();
        start_threads(self.threads)?;
        Input::find(paths, self.filter(), kinds::PRODUCERS)
    }

    pub fn filter(&self) -> Filter {
        // As the names in the input are.
        let masked = |names: &[String]| {
            Vec::from_iter(names.iter().map(|name| secrets::mask(name).into_owned()))
        };
        Filter {
            jobs: masked(&self.job),
            dates: self.date.clone(),
            tables: masked(&self.table),
            tasks: self.task.iter().copied().map(TaskId).collect(),
            since_ns: self.since.map(values::time_ns),
            until_ns: self.until.map(values::time_ns),
            kind: self.kind,
            warmup_ns: self.skip_warmup,
            excluded: Vec::new(),
        }
    }

    pub fn read<F: Fold>(
        &self,
        input: &Input,
        new_fold: impl Fn() -> F + Sync,
    ) -> Result<(F, Reading)> {
        let (fold, reading) = input.fold(new_fold)?;
        Ok((fold, self.accept(input, reading)?))
    }

    /// Warns of the damage that a pass met. No records is an error, and so is damage under `--strict`.
    pub fn accept(&self, input: &Input, reading: Reading) -> Result<Reading> {
        if reading.records == 0 {
            output::warn(&terminal::warnings(&report::Input::of(&reading)));
            bail!(input.explain_no_records(reading));
        }
        self.accept_damage(reading)
    }

    pub fn accept_damage(&self, reading: Reading) -> Result<Reading> {
        accept_damage(&reading, self.strict)?;
        Ok(reading)
    }
}

pub fn accept_damage(reading: &Reading, is_strict: bool) -> Result<()> {
    output::warn(&terminal::warnings(&report::Input::of(reading)));
    let passed_over = &reading.passed_over;
    if is_strict && passed_over.count > 0 {
        let files = units::counted(passed_over.count, "file");
        let names = text::printable(&passed_over.names.joined());
        output::warn(&format!(
            "note: passed over {files} with no traces: {names}\n"
        ));
    }
    if is_strict && reading.damage.count() > 0 {
        bail!("the input is damaged, and --strict is set");
    }
    Ok(())
}

pub fn start_threads(count: Option<u16>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, usize::from));
    pool.build_global()
        .context("cannot start the threads; try a smaller --threads")
}
