//! `staintrace slowest`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::input::InputOptions;
use super::output;
use super::task_names::TaskNames;
use crate::render::terminal;
use crate::summary::{Examples, Slowest};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Trace files or directories, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How many records to list
    #[arg(short = 'n', long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,

    #[command(flatten)]
    task_names: TaskNames,

    #[command(flatten)]
    input: InputOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (input, workers) = (
        arguments.input.find(arguments.paths)?,
        arguments.task_names.load()?,
    );
    let (Slowest(slowest), reading) = arguments.input.read(&input, || {
        Slowest(Examples::limited_to(arguments.count as usize))
    })?;
    output::print(&terminal::slowest(
        slowest.records(),
        reading.kind,
        &workers,
    ))?;
    Ok(ExitCode::SUCCESS)
}
