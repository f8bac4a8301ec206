//! Statements that write a table, and which of its columns each of a query's goes to.

use std::collections::BTreeSet;
use std::sync::Arc;

use sqlparser::ast::{
    CreateTable, Expr, HiveDistributionStyle, Insert, OutputClause, Query, SetExpr, Statement,
    TableFactor, TableObject, Use,
};

use crate::catalog::{Access, Catalog};
use crate::cause::{Cause, excerpt};
use crate::harmless::{moves_no_data, writes_its_output};
use crate::relation::{Relation, Scope, Source, identifier, parts, same};
use crate::resolver::Resolver;
use crate::{ColumnEdge, Doubt, Name, Outcome, Schema, Script, Write, parse};

pub fn follow(script: &Script<'_>, catalog: &Catalog) -> Outcome {
    let statements = parse::statements(script);
    let selects = statements
        .iter()
        .filter(|parsed| matches!(parsed.statement, Ok(Statement::Query(_))))
        .count();
    let mut resolver = Resolver::new(script, catalog);
    let mut outcome = Outcome::default();
    for parsed in statements {
        match parsed.statement {
            Ok(statement) => {
                let may_be_the_output = selects == 1 && outcome.writes.is_empty();
                let writes = resolver.statement(&statement, may_be_the_output);
                outcome.writes.extend(writes);
            }
            Err(cause) => resolver.doubt(cause),
        }
        for cause in resolver.end_statement() {
            outcome.doubts.push(Doubt::new(parsed.line, &cause));
        }
    }
    outcome.looked_up = resolver.looked_up;
    outcome
}

impl Resolver<'_> {
    /// `may_be_the_output` is whether a bare `SELECT` here can be what fills the declared output.
    fn statement(&mut self, statement: &Statement, may_be_the_output: bool) -> Vec<Write> {
        match statement {
            Statement::AlterTable(alter) => {
                let operations = alter.operations.iter();
                operations
                    .flat_map(|operation| self.alter(&alter.name, operation))
                    .collect()
            }
            Statement::RenameTable(renames) => {
                let renames = renames.iter();
                renames
                    .filter_map(|rename| self.rename(&rename.old_name, &rename.new_name))
                    .collect()
            }
            _ => Vec::from_iter(self.single_write(statement, may_be_the_output)),
        }
    }

    fn single_write(&mut self, statement: &Statement, may_be_the_output: bool) -> Option<Write> {
        match statement {
            Statement::Insert(insert) => self.insert(insert),
            Statement::CreateTable(create) => self.create_table(create),
            Statement::CreateView(view) => {
                let table = self.new_table(&view.name, view.temporary)?;
                let relation = self.query(&view.query, None);
                let names = view.columns.iter().map(|column| identifier(&column.name));
                Some(self.define(table, relation, names.collect()))
            }
            Statement::Query(query) => self.query_statement(query, may_be_the_output),
            Statement::Merge(merge) => {
                let mut relation = Relation::default();
                self.add_table(&merge.source, &mut Scope::default(), &mut relation);
                self.doubt(Cause::Merge);
                self.doubt_output(merge.output.as_ref());
                let TableFactor::Table { name, .. } = &merge.table else {
                    return None;
                };
                Some(Write {
                    table: self.dataset(name, Access::Write)?,
                    schema: None,
                    reads: relation.reads,
                    columns: Vec::new(),
                })
            }
            Statement::Cache {
                table_name,
                query: Some(query),
                ..
            } => {
                let relation = self.query(query, None);
                let table = self.new_table(table_name, true)?;
                Some(self.define(table, relation, Vec::new()))
            }
            Statement::Use(Use::Object(name) | Use::Database(name) | Use::Schema(name)) => {
                self.database = Some(parts(name).join("."));
                None
            }
            _ => {
                if !moves_no_data(statement) {
                    self.doubt(Cause::StatementForm(excerpt(statement)));
                }
                None
            }
        }
    }

    /// A write after a `WITH`, a `SELECT … INTO`, or a bare `SELECT`.
    fn query_statement(&mut self, query: &Query, may_be_the_output: bool) -> Option<Write> {
        let outputs = &self.script.outputs;
        let target = match &*query.body {
            SetExpr::Insert(inner) | SetExpr::Merge(inner) | SetExpr::Update(inner) => {
                self.define_ctes(query, None);
                return self.single_write(inner, false);
            }
            SetExpr::Select(select) if select.into.is_some() => {
                let quoted = select.into.as_ref()?.targets.first()?.to_string();
                let written = quoted.replace(['"', '`', '[', ']'], "");
                self.catalog.dataset(&written, self.script, Access::Write)
            }
            _ if may_be_the_output && outputs.len() == 1 => Ok(outputs.first()?.clone()),
            _ => Err(Cause::BareSelect {
                outputs: outputs.len(),
            }),
        };
        let table = target.map_err(|cause| self.doubt(cause)).ok()?;
        let relation = self.query(query, None);
        Some(self.define(table, relation, Vec::new()))
    }

    fn create_table(&mut self, create: &CreateTable) -> Option<Write> {
        let table = self.new_table(&create.name, create.temporary || create.volatile)?;
        if let Some(original) = &create.clone {
            let relation = self.table(original);
            return Some(self.define(table, relation, Vec::new()));
        }
        let mut names: Schema = create
            .columns
            .iter()
            .map(|column| identifier(&column.name))
            .collect();
        if let Some(query) = &create.query {
            let relation = self.query(query, None);
            return Some(self.define(table, relation, names));
        }
        if names.is_empty() {
            return None;
        }
        if let HiveDistributionStyle::PARTITIONED { columns } = &create.hive_distribution {
            let mut partitions: Schema = columns
                .iter()
                .map(|column| identifier(&column.name))
                .collect();
            partitions.retain(|name| !names.contains(name));
            names.extend(partitions);
        }
        Some(self.declare(table, names))
    }

    /// Gives a table its columns, and no rows.
    pub fn declare(&mut self, table: Name, schema: Schema) -> Write {
        self.defined.insert(table.clone(), schema.clone());
        Write {
            table,
            schema: Some(schema),
            reads: BTreeSet::new(),
            columns: Vec::new(),
        }
    }

    /// The query gives the table its columns, unless `names` do.
    pub fn define(&mut self, table: Name, relation: Relation, names: Schema) -> Write {
        let schema = if names.is_empty() {
            schema_of(&relation)
        } else {
            Some(names.clone())
        };
        if let Some(schema) = &schema {
            self.defined.insert(table.clone(), schema.clone());
        }
        Write {
            schema,
            ..self.write(table, relation, &names)
        }
    }

    fn doubt_output(&mut self, clause: Option<&OutputClause>) {
        if let Some(clause) = clause.filter(|_| writes_its_output(clause)) {
            self.doubt(Cause::StatementForm(excerpt(clause)));
        }
    }

    fn insert(&mut self, insert: &Insert) -> Option<Write> {
        let (name, query) = match insert {
            Insert {
                table: TableObject::TableName(name),
                source: Some(query),
                multi_table_insert_type: None,
                ..
            } => (name, query),
            _ => {
                self.doubt(Cause::InsertForm);
                return None;
            }
        };
        self.doubt_output(insert.output.as_ref());
        let table = self.dataset(name, Access::Write)?;
        let mut relation = self.query(query, None);
        let Partitions { fixed, mut dynamic } = Partitions::of(insert);
        let mut names: Schema = insert
            .columns
            .iter()
            .filter_map(|column| parts(column).pop())
            .chain(insert.after_columns.iter().map(identifier))
            .collect();
        if names.is_empty() && !insert.by_name {
            names = self.schema(&table).unwrap_or_default();
            names.retain(|name| {
                !fixed
                    .iter()
                    .chain(&dynamic)
                    .any(|partition| same(partition, name))
            });
        }
        if !names.is_empty() {
            dynamic.retain(|name| !names.contains(name));
            names.extend(dynamic);
        } else if !insert.by_name && relation.all_sources().next().is_some() {
            self.doubt(Cause::TargetWithoutSchema(table.name.clone()));
            let from_last = relation.columns.iter_mut().rev();
            for (column, name) in from_last.zip(dynamic.into_iter().rev()) {
                column.name = Some(name);
            }
        }
        Some(self.write(table, relation, &names))
    }

    /// Columns go to `names` by position, or where there are none to their own names.
    fn write(&mut self, table: Name, mut relation: Relation, names: &[Arc<str>]) -> Write {
        self.doubt_stars(&relation.unlisted);
        if !names.is_empty() {
            self.name_by_position(&table, &mut relation, names);
        }
        let mut edges = Vec::new();
        for (index, column) in relation.columns.into_iter().enumerate() {
            if let Some(name) = column.name {
                let name = self.catalog.spelling(&table, name);
                for source in column.sources {
                    edges.push(self.edge(source, Some(name.clone())));
                }
            } else if !column.sources.is_empty() {
                self.doubt(Cause::UnnamedColumn {
                    table: table.name.clone(),
                    position: index + 1,
                });
            }
        }
        for source in relation.deciding {
            edges.push(self.edge(source, None));
        }
        Write {
            table,
            schema: None,
            reads: relation.reads,
            columns: edges,
        }
    }

    fn name_by_position(&mut self, table: &Name, relation: &mut Relation, names: &[Arc<str>]) {
        if relation.columns.len() > names.len() {
            self.doubt(Cause::TooManyColumns {
                table: table.name.clone(),
                in_query: relation.columns.len(),
                in_table: names.len(),
            });
            relation.placed = 0;
        }
        relation.columns.truncate(relation.placed);
        for (column, name) in relation.columns.iter_mut().zip(names) {
            column.name = Some(name.clone());
        }
    }

    fn edge(&self, source: Source, to_column: Option<Arc<str>>) -> ColumnEdge {
        ColumnEdge {
            from_column: self.catalog.spelling(&source.table, source.column),
            from: source.table,
            to_column,
            usage: source.usage,
        }
    }
}

/// Where all its columns are listed and named.
fn schema_of(relation: &Relation) -> Option<Schema> {
    if relation.columns.is_empty() || !relation.unlisted.is_empty() {
        return None;
    }
    relation
        .columns
        .iter()
        .map(|column| column.name.clone())
        .collect()
}

/// The columns in an insert's `PARTITION (…)`.
#[derive(Default)]
struct Partitions {
    /// Those that are given a value there.
    fixed: Vec<Arc<str>>,
    /// Those that take the last columns of the query.
    dynamic: Vec<Arc<str>>,
}

impl Partitions {
    fn of(insert: &Insert) -> Self {
        let mut partitions = Self::default();
        for partition in insert.partitioned.iter().flatten() {
            if let Expr::Identifier(name) = partition {
                partitions.dynamic.push(identifier(name));
            } else if let Expr::BinaryOp { left, .. } = partition
                && let Expr::Identifier(name) = &**left
            {
                partitions.fixed.push(identifier(name));
            }
        }
        partitions
    }
}
