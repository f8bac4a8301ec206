//! `staintrace lineage`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::input::InputOptions;
use super::output::{self, Outputs};
use crate::analysis::graph::{Direction, Graph, Selection};
use crate::ingest::{Input, Reading};
use crate::kinds::{Dossier, analyze, new_summary};
use crate::language::Lang;
use crate::model::{Name, Sql};
use crate::render::{dot, json, terminal};
use crate::report::lineage::{self as report, Answer, Catalog, Outline, Subgraph};
use crate::sql::{self, Script};
use crate::summary::Summary;

/// Of the jobs and tables that only a `.sql` file names.
const SQL_NAMESPACE: &str = "sql";
const LISTED_UNRESOLVED: usize = 50;
/// The command has no `--lang`.
const LANG: Lang = Lang::English;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// OpenLineage events, .sql files, StainTrace files, directories of them, or - for events on standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only what this table or column is made from
    #[arg(long, value_name = "TABLE[.COLUMN]")]
    upstream: Option<String>,
    /// Only what depends on this table or column
    #[arg(long, value_name = "TABLE[.COLUMN]")]
    downstream: Option<String>,
    /// The namespace of that table, where several have its name
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
    /// Leave out the columns that only join, filter, group or sort
    #[arg(long)]
    direct: bool,
    /// The dialect to try first on .sql files
    #[arg(long, value_parser = sql::DIALECTS)]
    dialect: Option<String>,
    /// Write it as JSON, to a file or - for standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write it for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut input = arguments.input.find(arguments.paths.clone())?;
    let names = [arguments.json.as_deref(), arguments.dot.as_deref()];
    let files = Outputs::prepare(names, &input.files())?;
    let (summary, reading) = read(&arguments, &mut input)?;

    let lineage = &summary.context.lineage;
    let has_tasks = summary.jobs().iter().any(|(_, job)| job.by_task.len() > 0);
    if lineage.is_empty() && !has_tasks {
        let hint = if reading.filtered > 0 {
            " that passes the filters"
        } else {
            ""
        };
        bail!(
            "there is no lineage in the input{hint}: it takes OpenLineage events, SQL that writes a table, or StainTrace files"
        );
    }
    // Only jobs with tasks add to the graph, so the others are not worth an analysis.
    let dossier = Dossier::default();
    let graph = if has_tasks {
        analyze(&summary, &dossier).graph
    } else {
        Graph::of(lineage, &[])
    };

    let mut selection = Selection::default();
    let mut answers = Vec::new();
    for (written, direction) in arguments.questions() {
        let subject = graph.find(written, arguments.namespace.as_deref())?;
        let reached = graph.follow(subject, direction, &mut selection);
        if !files.takes_stdout() {
            let answer = Answer::of(&graph, subject, direction, &reached);
            answers.push(terminal::lineage::answer(&answer, LANG));
        }
    }
    let is_whole = arguments.questions().is_empty();
    if is_whole && names != [None; 2] {
        selection = graph.everything();
    }
    files.write([
        &|out| {
            out.write_all(&json::lineage::report(
                &Catalog::of(&graph, &selection),
                reading.damage.count(),
            )?)
        },
        &|out| out.write_all(dot::graph(&Subgraph::of(&graph, &selection), LANG).as_bytes()),
    ])?;

    let unresolved = report::unresolved(lineage, LISTED_UNRESOLVED);
    let unresolved = terminal::lineage::unresolved(&unresolved, LANG);
    if files.takes_stdout() {
        output::warn(unresolved.trim_start());
    } else if is_whole {
        let outline = terminal::lineage::outline(&Outline::of(&graph), LANG);
        output::print(&(outline + &unresolved))?;
    } else {
        output::print(&(answers.join("\n") + &unresolved))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    /// Each table or column as it was written, with the way to go from it.
    fn questions(&self) -> Vec<(&str, Direction)> {
        let mut questions = Vec::new();
        if let Some(written) = &self.upstream {
            questions.push((written.as_str(), Direction::Upstream));
        }
        if let Some(written) = &self.downstream {
            questions.push((written.as_str(), Direction::Downstream));
        }
        questions
    }
}

/// The summary's lineage has that of the `.sql` files too.
fn read(arguments: &Arguments, input: &mut Input) -> Result<(Summary, Reading)> {
    let filter = arguments.input.filter();
    let scripts: Vec<Script> = input
        .take_sql()?
        .into_iter()
        .map(|(path, text)| script(&path, text, arguments.dialect.as_deref()))
        .filter(|script| filter.accepts_job(&script.job.name))
        .collect();
    let (mut summary, mut reading) = input.fold(new_summary)?;
    // Events add their lineage whichever kind has the records, and that is all that this command wants of them.
    reading.left_out.retain(|kind, _| !kind.holds_lineage());
    let lineage = &mut summary.context.lineage;
    sql::derive(&scripts, lineage)?;
    lineage.join_aliases();
    if arguments.direct {
        lineage.columns.retain(|edge, _| edge.usage.is_direct());
    }
    Ok((summary, arguments.input.accept_damage(reading)?))
}

/// The file is its job.
fn script(path: &Path, text: String, dialect: Option<&str>) -> Script {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    Script {
        sql: Sql {
            text: text.into(),
            dialect: dialect.map(Into::into),
        },
        job: Name::new(SQL_NAMESPACE, &stem),
        inputs: [].into(),
        outputs: [].into(),
        file: path.to_string_lossy().into_owned(),
        line: None,
        has_stated_columns: false,
    }
}
