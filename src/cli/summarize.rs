//! `staintrace summarize`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::input::InputOptions;
use super::output::{self, Output};
use crate::ingest::save_summary;
use crate::render::{text, units};
use crate::summary::Summary;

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

    #[command(flatten)]
    input: InputOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let input = arguments.input.find(arguments.paths)?;
    let output = Output::prepare(&arguments.output, &input.files())?;
    if output.is_stdout() && io::stdout().is_terminal() {
        bail!("a summary is compressed; send it to a file or a pipe");
    }
    let (summary, reading) = input.fold(Summary::default)?;
    let reading = if arguments.allow_empty {
        arguments.input.accept_damage(reading)?
    } else {
        arguments.input.accept(&input, reading)?
    };
    let filter = arguments.input.filter();
    let staged = output.write_with(|out| save_summary(&summary, &reading, &filter, out))?;
    staged.commit()?;
    if !output.is_stdout() {
        let name = text::printable(&output.name.to_string_lossy());
        let records = units::counted(reading.records, "record");
        output::print(&format!("Wrote a summary of {records} to {name}\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}
