//! `staintrace show`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::input::InputOptions;
use super::output;
use super::task_names::{TaskNames, warn_of_unused};
use crate::render::{terminal, units};
use crate::summary::{TraceQuery, TraceSearch};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The id in hexadecimal, its first digits, or the decimal form that SeaTunnel's page prints
    #[arg(value_name = "TRACE_ID", allow_negative_numbers = true, value_parser = trace_query)]
    trace: TraceQuery,

    /// Trace files or directories, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    task_names: TaskNames,

    #[command(flatten)]
    input: InputOptions,
}

fn trace_query(text: &str) -> Result<TraceQuery, &'static str> {
    TraceQuery::parse(text).ok_or("expected up to 32 hexadecimal digits, or a decimal number")
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (input, workers) = (
        arguments.input.find(arguments.paths)?,
        arguments.task_names.load()?,
    );
    let (search, reading) = arguments
        .input
        .read(&input, || TraceSearch::new(&arguments.trace))?;
    warn_of_unused(&workers, |job| search.peers.contains_key(job));
    let (matches, query) = (search.matches(), &arguments.trace.text);
    if matches.count == 0 && reading.summaries > 0 {
        bail!("no trace {query} among the few records that a summary holds; use the traces");
    }
    if matches.count == 0 {
        bail!(
            "no trace {query} among {}; `staintrace slowest` lists some ids",
            units::counted(reading.records, "record")
        );
    }
    if matches.ids.len() > 1 {
        let ids: Vec<String> = matches.ids.iter().map(|id| format!("  {id}")).collect();
        bail!(
            "{query} fits several traces; give more of the id. Among them:\n{}",
            ids.join("\n")
        );
    }
    let records = matches.slowest.records();
    let mut parts: Vec<String> = records
        .map(|it| terminal::waterfall(it, &search.peers[&*it.job], &workers))
        .collect();
    if matches.count > 1 {
        let shown = if matches.count > parts.len() as u64 {
            format!("The slowest {} follow.", parts.len())
        } else {
            "The slowest is first.".to_owned()
        };
        parts.insert(
            0,
            format!(
                "{} records share this id, one for each sink or split. {shown}\n",
                units::count(matches.count)
            ),
        );
    }
    output::print(&parts.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
