//! `staintrace lineage`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::Args;

use super::input::InputOptions;
use super::output::{self, Output, Staged};
use crate::analysis::Analysis;
use crate::analysis::graph::{Direction, Graph, Selection};
use crate::kinds::seatunnel::Dossier;
use crate::model::{Kind, Name, Sql};
use crate::render::terminal::lineage as words;
use crate::render::{dot, json};
use crate::sql::{self, Script};
use crate::summary::Summary;

/// Of the jobs and tables that only a `.sql` file names.
const SQL_NAMESPACE: &str = "sql";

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
    let prepare = |path: &Option<PathBuf>| {
        path.as_ref()
            .map(|path| Output::prepare(path, &input.files()))
            .transpose()
    };
    let (json_output, dot_output) = (prepare(&arguments.json)?, prepare(&arguments.dot)?);
    output::refuse_shared_targets(json_output.iter().chain(&dot_output))?;
    let scripts = input.take_sql()?.into_iter().map(|(path, text)| Script {
        sql: Sql {
            text: text.into(),
            dialect: arguments.dialect.as_deref().map(Into::into),
        },
        job: Name::new(
            SQL_NAMESPACE,
            &path.file_stem().unwrap_or_default().to_string_lossy(),
        ),
        inputs: [].into(),
        outputs: [].into(),
        file: path.to_string_lossy().into_owned(),
        line: None,
    });
    let filter = arguments.input.filter();
    let scripts: Vec<Script> = scripts
        .filter(|script| filter.accepts_job(&script.job.name))
        .collect();

    let (mut summary, mut reading) = input.fold(Summary::default)?;
    reading.left_out.remove(&Kind::Openlineage);
    sql::derive(&scripts, &mut summary.context.lineage);
    if arguments.direct {
        summary
            .context
            .lineage
            .columns
            .retain(|edge, _| edge.usage.is_direct());
    }
    let has_rows = reading.kind == Kind::Staintrace && reading.records > 0;
    let (lineage, reading, dossier) = (
        &summary.context.lineage,
        arguments.input.accept_damage(reading)?,
        Dossier::default(),
    );
    if lineage.is_empty() && !has_rows {
        let hint = if reading.filtered > 0 {
            " that passes the filters"
        } else {
            ""
        };
        bail!(
            "there is no lineage in the input{hint}: it takes OpenLineage events, SQL that writes a table, or StainTrace files"
        );
    }
    let graph = if has_rows {
        Analysis::of(&summary, &dossier).graph
    } else {
        Graph::of(lineage, &[])
    };

    let (mut selection, mut answers) = (Selection::default(), Vec::new());
    for (written, direction) in [
        (&arguments.upstream, Direction::Upstream),
        (&arguments.downstream, Direction::Downstream),
    ] {
        let Some(written) = written else { continue };
        let subject = graph
            .find(written, arguments.namespace.as_deref())
            .map_err(|cause| anyhow!(cause))?;
        answers.push(words::answer(
            &graph,
            subject,
            direction,
            &graph.follow(subject, direction, &mut selection),
        ));
    }
    let selection = if answers.is_empty() {
        graph.everything()
    } else {
        selection
    };

    let mut staged = Vec::new();
    if let Some(output) = &json_output {
        staged.push(output.write(&json::lineage::report(
            &graph,
            &selection,
            reading.damage.count(),
        )?)?);
    }
    if let Some(output) = &dot_output {
        staged.push(output.write(dot::graph(&graph, &selection).as_bytes())?);
    }
    staged.into_iter().try_for_each(Staged::commit)?;
    if json_output.iter().chain(&dot_output).any(Output::is_stdout) {
        output::warn(words::unresolved(lineage).trim_start());
    } else {
        let text = if answers.is_empty() {
            words::graph(&graph)
        } else {
            answers.join("\n")
        };
        output::print(&(text + &words::unresolved(lineage)))?;
    }
    Ok(ExitCode::SUCCESS)
}
