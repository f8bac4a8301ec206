//! Why something in SQL gave no edge, or a doubtful one.

use std::fmt::Display;
use std::sync::Arc;

use crate::Name;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Cause {
    #[error("the SQL does not parse: {0:.200}")]
    Syntax(String),
    #[error("the statement is longer than the limit of {most_tokens} tokens")]
    TooLong { most_tokens: usize },
    #[error("the statement is too involved to be followed to its end")]
    TooInvolved,

    #[error("this form of statement is not followed: {0}")]
    StatementForm(String),
    #[error("this form of query is not followed: {0}")]
    QueryForm(String),
    #[error("this form of table is not followed: {0}")]
    TableForm(String),
    #[error("this form of expression is not followed: {0}")]
    ExpressionForm(String),
    #[error("this form of INSERT is not followed")]
    InsertForm,
    #[error("this change to the columns of {table} is not followed: {change}")]
    ColumnChange { table: Arc<str>, change: String },
    #[error("the columns of MERGE are not followed")]
    Merge,
    #[error("the columns of PIVOT, UNPIVOT and MATCH_RECOGNIZE are not followed")]
    Pivot,
    #[error("ARRAY JOIN is not followed")]
    ArrayJoin,
    #[error("pipe operators are not followed")]
    PipeOperators,
    #[error(
        "a bare SELECT needs to be alone and to have one declared output, and there are {outputs}"
    )]
    BareSelect { outputs: usize },

    #[error("a table's name is computed: {0}")]
    ComputedTableName(String),
    #[error(
        "table {written} is ambiguous: it could be {} in {} or {} in {}",
        one.name, one.namespace, other.name, other.namespace
    )]
    AmbiguousTable {
        written: String,
        one: Name,
        other: Name,
    },
    #[error("column {column} is ambiguous: it could be from {}", tables.join(" or "))]
    AmbiguousColumn {
        column: Arc<str>,
        tables: Vec<Arc<str>>,
    },
    #[error(
        "column {0} is ambiguous: a table with no schema may have it, and so does an alias or the outer query"
    )]
    ShadowedColumn(Arc<str>),
    #[error("no table has a column {0}")]
    UnknownColumn(Arc<str>),
    #[error("{relation} has no column {column}")]
    NotInRelation {
        relation: Arc<str>,
        column: Arc<str>,
    },
    #[error("the schema of {table} has no column {column}")]
    NotInSchema { table: Arc<str>, column: Arc<str> },

    #[error("* cannot be expanded: there is no schema for {0}")]
    StarWithoutSchema(Arc<str>),
    #[error("the columns of a NATURAL JOIN are unknown without both schemas")]
    NaturalJoinWithoutSchema,
    #[error("{0} has no schema, so its columns are given the names in the SELECT")]
    TargetWithoutSchema(Arc<str>),
    #[error("the query has {in_query} columns and {table} has {in_table}")]
    TooManyColumns {
        table: Arc<str>,
        in_query: usize,
        in_table: usize,
    },
    #[error("column {position} of the query for {table} has no name")]
    UnnamedColumn { table: Arc<str>, position: usize },
}

impl Cause {
    /// Whether a table may be read or written in what was not followed.
    pub fn may_hide_a_table(&self) -> bool {
        matches!(
            self,
            Self::Syntax(_)
                | Self::TooLong { .. }
                | Self::TooInvolved
                | Self::StatementForm(_)
                | Self::QueryForm(_)
                | Self::TableForm(_)
                | Self::ExpressionForm(_)
                | Self::InsertForm
                | Self::PipeOperators
                | Self::BareSelect { .. }
                | Self::ComputedTableName(_)
                | Self::AmbiguousTable { .. }
        )
    }
}

/// The start of some SQL, to quote in a cause.
pub fn excerpt(sql: &dyn Display) -> String {
    format!("{:.60}", without_literals(&sql.to_string()))
}

/// A literal may be a password, and nothing around it need say so.
pub fn without_literals(sql: &str) -> String {
    let pieces = sql.split('\'').enumerate();
    let outside = pieces.map(|(index, piece)| if index % 2 == 0 { piece } else { "…" });
    Vec::from_iter(outside).join("'")
}
