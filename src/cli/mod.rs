//! The command line: flags in, an exit code out. One file for each command.

mod baseline;
mod check;
mod earlier_runs;
mod export;
mod history;
mod input;
mod job_files;
mod lineage;
mod manual;
mod new_config;
mod output;
#[cfg(target_os = "linux")]
mod record;
mod report;
mod show;
mod slowest;
mod summarize;
mod task_names;
mod temporary;
mod values;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::model::secrets;
use crate::render::text;

const EXIT_UNUSABLE: u8 = 2;
const DEFAULT_INPUT: &str = "/tmp/seatunnel/traces";
const EXAMPLES: &str = "\
Examples:
  staintrace record
  staintrace report /data/seatunnel/traces -o report.html
  staintrace report traces/ --job 1039019685871353999 --json -
  staintrace report traces/ --job-config job.conf --job-log client.log
  staintrace report client.log
  staintrace check traces/ --max p99=250ms --baseline main.summary
  staintrace check traces/ --min rows_per_s=5000 --history runs/
  staintrace history runs/ -o history.html
  staintrace slowest traces/ --table shop.orders
  staintrace show 6f6ce587 traces/
  staintrace lineage events/ --downstream shop.orders
  staintrace -i /data/seatunnel/traces -o report.html -b      (SeaTunnel's flags)";

/// Tells why a data pipeline is slow, from SeaTunnel StainTrace, Spark streaming progress, OTLP or OpenLineage.
///
/// With no command, it takes the flags of SeaTunnel's analyzer and writes a report.
#[derive(Parser)]
#[command(name = "staintrace", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// The trace directory
    #[arg(short, long, value_name = "DIR", default_value = DEFAULT_INPUT)]
    input: PathBuf,

    /// List the 20 largest single gaps over 10 ms
    #[arg(short, long, global = true)]
    bottleneck: bool,

    #[command(flatten)]
    report: report::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Sample a running SeaTunnel on this machine, and report on its jobs
    #[cfg(target_os = "linux")]
    Record(record::Arguments),
    /// Name the cause, and write an HTML report
    Report(report::Arguments),
    /// Fail if latency or rows a second pass a limit, or are worse than in earlier runs
    Check(check::Arguments),
    /// Find the runs at which a metric changed, in a directory of summaries
    History(history::Arguments),
    /// Save a small summary that stands in for the traces, such as a baseline
    Summarize(summarize::Arguments),
    /// List the slowest records
    Slowest(slowest::Arguments),
    /// Draw one trace as a waterfall
    Show(show::Arguments),
    /// Write the records in another tool's format
    Export(export::Arguments),
    /// Show which tables and columns feed which
    Lineage(lineage::Arguments),
    /// Receive OTLP traces and OpenLineage events over HTTP, into files that the other commands read
    #[cfg(feature = "collect")]
    Collect(Box<crate::collect::Options>),
    /// Print the completions for a shell
    Completions(manual::Completions),
    /// Print a man page
    Man(manual::ManPage),
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    output::screen().choose();
    dispatch(parse_arguments()).unwrap_or_else(|error| {
        let lines: Vec<String> = format!("{error:#}").lines().map(text::printable).collect();
        output::warn(&format!("error: {}\n", secrets::mask(&lines.join("\n"))));
        ExitCode::from(EXIT_UNUSABLE)
    })
}

/// Every command accepts `--bottleneck`, so that it can stand before `report`. Only a report acts on it.
fn command_line() -> clap::Command {
    let hidden = clap::Arg::new("bottleneck")
        .short('b')
        .long("bottleneck")
        .action(ArgAction::SetTrue)
        .hide(true);
    Arguments::command().mut_subcommands(|command| {
        if matches!(command.get_name(), "report" | "record") {
            command
        } else {
            command.arg(hidden.clone())
        }
    })
}

fn parse_arguments() -> Arguments {
    let mut command = command_line();
    let matches = command
        .try_get_matches_from_mut(std::env::args_os())
        .unwrap_or_else(|error| with_tip_for_a_path(error).exit());
    if let Some(name) = matches.subcommand_name()
        && let Some(flag) = misplaced_flag(&command, &matches)
    {
        let cause = format!("--{flag} cannot come before `{name}`");
        command.error(ErrorKind::ArgumentConflict, cause).exit();
    }
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// For a path that stands where a command should.
fn with_tip_for_a_path(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand)
        && Path::new(word).exists()
    {
        let path = text::printable(word);
        let tip = format!("to read that path, run `staintrace report {path}`");
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    error
}

/// clap would accept the flags of the form with no command before a command too, and then they would do nothing.
fn misplaced_flag<'a>(command: &'a clap::Command, matches: &ArgMatches) -> Option<&'a str> {
    let is_given = |flag: &clap::Arg| {
        let id = flag.get_id().as_str();
        matches.ids().any(|known| known == id)
            && matches.value_source(id) == Some(ValueSource::CommandLine)
    };
    command
        .get_arguments()
        .find(|flag| !flag.is_global_set() && is_given(flag))?
        .get_long()
}

fn dispatch(arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        #[cfg(target_os = "linux")]
        Some(Command::Record(record)) => record::run(record, arguments.bottleneck),
        Some(Command::Report(report)) => report::run(report, arguments.bottleneck),
        Some(Command::Check(check)) => check::run(check),
        Some(Command::History(history)) => history::run(history),
        Some(Command::Summarize(summarize)) => summarize::run(summarize),
        Some(Command::Slowest(slowest)) => slowest::run(slowest),
        Some(Command::Show(show)) => show::run(show),
        Some(Command::Lineage(lineage)) => lineage::run(lineage),
        #[cfg(feature = "collect")]
        Some(Command::Collect(options)) => {
            crate::collect::run(*options).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Export(export)) => export::run(export),
        Some(Command::Completions(shell)) => manual::completions(shell, command_line()),
        Some(Command::Man(page)) => manual::man_page(page, command_line()),
        None if arguments.input == Path::new(DEFAULT_INPUT) && !arguments.input.exists() => {
            bail!(
                "the default trace directory, {DEFAULT_INPUT}, does not exist; name yours: staintrace report DIR"
            )
        }
        None => {
            let report = report::Arguments {
                paths: vec![arguments.input],
                options: arguments.report,
            };
            report::run(report, arguments.bottleneck)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The script has to know which flags take a value, to tell that value from a positional argument.
    #[test]
    fn the_script_knows_every_switch_of_report() {
        let mut command = Arguments::command();
        command.build();
        let flags = command.find_subcommand("report").unwrap().get_arguments();
        let script = include_str!("../../analyze-traces.sh");
        for switch in flags
            .filter(|flag| !flag.get_action().takes_values())
            .filter_map(|flag| flag.get_long())
        {
            assert!(
                script.contains(&format!("--{switch})"))
                    || script.contains(&format!("--{switch} |")),
                "{switch}"
            );
        }
    }
}
