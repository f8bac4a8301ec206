//! Table and column lineage from SQL. What cannot be resolved is said, and gives no edge.
//!
//! **This crate is internal to `staintrace`, and has no stable interface.** It stands apart so that it can be built
//! beside the analyzer, and with less optimization. What it follows is in staintrace's `docs/other-inputs.md`.

mod alter;
mod catalog;
mod cause;
mod expression;
mod from;
mod harmless;
mod keywords;
mod movable;
mod name;
mod operands;
mod parse;
mod query;
mod relation;
mod resolver;
mod select_list;
mod split;
mod statement;
mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use catalog::Catalog;
use cause::Cause;
pub use movable::movable_condition;
pub use name::{Name, name_distance};
pub use parse::DIALECTS;
pub use usage::Usage;

/// Each round carries schemas one table further.
const MOST_ROUNDS: usize = 50;
/// A syntax tree is walked and freed by recursion, and `a + b + …` is as deep as it is long. So the stack has room for
/// the deepest nesting, and more for each byte of the longest script. Only what is used is backed by memory.
const LEAST_STACK_BYTES: usize = 64 << 20;
const STACK_BYTES_FOR_A_BYTE: usize = 10 << 10;
const MOST_STACK_BYTES: usize = 512 << 20;

#[derive(Debug, thiserror::Error)]
#[error("cannot start a thread with {stack_mib} MiB of address space, to parse the SQL: {cause}")]
pub struct NoThread {
    stack_mib: usize,
    cause: rayon::ThreadPoolBuildError,
}

/// A table's columns, in their order.
pub type Schema = Vec<Arc<str>>;

/// The SQL of a job or a file, and the datasets that it is declared to read and write.
pub struct Script<'a> {
    pub text: &'a str,
    pub dialect: Option<&'a str>,
    pub job: Name,
    pub inputs: BTreeSet<Name>,
    pub outputs: BTreeSet<Name>,
}

/// What is known before any SQL is read.
#[derive(Default)]
pub struct Known {
    /// A dataset whose columns are unknown has an empty schema.
    pub datasets: BTreeMap<Name, Schema>,
    /// Further columns that events name, each with its dataset. Edges keep their spelling.
    pub columns: Vec<(Name, Arc<str>)>,
}

/// What one script does.
#[derive(Default)]
pub struct Outcome {
    pub writes: Vec<Write>,
    pub doubts: Vec<Doubt>,
    /// The tables whose schemas it asked for.
    looked_up: BTreeSet<Name>,
}

/// What one statement does to a table.
pub struct Write {
    pub table: Name,
    /// Where the statement defines the table, and all its columns are known.
    pub schema: Option<Schema>,
    pub reads: BTreeSet<Name>,
    pub columns: Vec<ColumnEdge>,
}

/// A column that feeds the table of a [`Write`].
pub struct ColumnEdge {
    pub from: Name,
    pub from_column: Arc<str>,
    /// `None` where it decides the rows, and so every column.
    pub to_column: Option<Arc<str>>,
    pub usage: Usage,
}

/// Something that could not be resolved.
pub struct Doubt {
    /// That of its statement.
    pub line: u64,
    pub cause: String,
    /// Otherwise the script's writes still have every table that it reads.
    pub may_hide_a_table: bool,
    /// The names of a table and of a column, where the doubt is that the table's schema lacks that column.
    pub missing_column: Option<(Arc<str>, Arc<str>)>,
}

impl Doubt {
    fn new(line: u64, cause: &Cause) -> Self {
        Self {
            line,
            cause: cause.to_string(),
            may_hide_a_table: cause.may_hide_a_table(),
            missing_column: match cause {
                Cause::NotInSchema { table, column } => Some((table.clone(), column.clone())),
                _ => None,
            },
        }
    }
}

/// An outcome for each script. One script may define a table that another selects `*` from, in any order.
pub fn derive(scripts: &[Script<'_>], known: Known) -> Result<Vec<Outcome>, NoThread> {
    let longest = scripts.iter().map(|script| script.text.len()).max();
    let stack_bytes = longest
        .unwrap_or(0)
        .saturating_mul(STACK_BYTES_FOR_A_BYTE)
        .clamp(LEAST_STACK_BYTES, MOST_STACK_BYTES);
    let pool_of = |threads| {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
        builder.stack_size(stack_bytes).build()
    };
    // Under `ulimit -v`, there may be room for one such stack and not for several.
    let pool = pool_of(scripts.len().clamp(1, rayon::current_num_threads()))
        .or_else(|_| pool_of(1))
        .map_err(|cause| NoThread {
            stack_mib: stack_bytes >> 20,
            cause,
        })?;
    Ok(pool.install(|| settle(scripts, Catalog::of(known))))
}

/// Works a script out again whenever a table that it looked up has since gained columns.
fn settle(scripts: &[Script<'_>], mut catalog: Catalog) -> Vec<Outcome> {
    let mut outcomes: Vec<Outcome> = scripts
        .par_iter()
        .map(|script| statement::follow(script, &catalog))
        .collect();
    for _ in 0..MOST_ROUNDS {
        let learned = catalog.learn(&outcomes);
        if learned.is_empty() {
            break;
        }
        outcomes
            .par_iter_mut()
            .zip(scripts)
            .filter(|(outcome, _)| !outcome.looked_up.is_disjoint(&learned))
            .for_each(|(outcome, script)| *outcome = statement::follow(script, &catalog));
    }
    outcomes
}
