//! Statements that write a table, and which of its columns each of a query's goes to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sqlparser::ast::{
    AlterTableOperation, CreateTable, Delete, Expr, HiveDistributionStyle, Insert, ObjectName,
    RenameTableNameKind, SetExpr, Statement, TableFactor, TableObject, Use,
};

use super::catalog::Catalog;
use super::query::Resolver;
use super::relation::{Relation, Scope, Sources, identifier, parts, same};
use super::{Outcome, Script, parse};
use crate::model::{ColumnEdge, Name, Schema};

pub struct Write {
    pub table: Name,
    /// Where the statement defines the table, and all its columns are known.
    pub schema: Option<Schema>,
    pub reads: BTreeSet<Name>,
    pub columns: Vec<ColumnEdge>,
}

/// Also returns the tables whose schemas it lacked.
pub fn follow(script: &Script, catalog: &Catalog) -> (Outcome, BTreeSet<Name>) {
    let mut resolver = Resolver {
        script,
        catalog,
        defined: BTreeMap::new(),
        temporary: BTreeSet::new(),
        database: None,
        lacked: BTreeSet::new(),
        ctes: Vec::new(),
        doubts: BTreeSet::new(),
        steps: 0,
    };
    let (mut outcome, statements) = (Outcome::default(), parse::statements(&script.sql));
    let selects = statements
        .iter()
        .filter(|(_, it)| matches!(it, Ok(Statement::Query(_))))
        .count();
    for (line, statement) in statements {
        (resolver.ctes, resolver.steps) = (Vec::new(), 0);
        match statement {
            Ok(statement) => outcome
                .writes
                .extend(resolver.statement(&statement, selects == 1 && outcome.writes.is_empty())),
            Err(cause) => resolver.doubt(cause),
        }
        outcome.doubts.extend(
            std::mem::take(&mut resolver.doubts)
                .into_iter()
                .map(|cause| (line, cause)),
        );
    }
    (outcome, resolver.lacked)
}

impl Resolver<'_> {
    /// `may_be_the_output` is whether a bare `SELECT` here can be what fills the declared output.
    fn statement(&mut self, statement: &Statement, may_be_the_output: bool) -> Option<Write> {
        match statement {
            Statement::Insert(insert) => self.insert(insert),
            Statement::CreateTable(create) => self.create_table(create),
            Statement::CreateView(view) => {
                let (table, relation) = (
                    self.new_table(&view.name, view.temporary)?,
                    self.query(&view.query, None),
                );
                Some(self.define(
                    table,
                    relation,
                    view.columns.iter().map(|it| identifier(&it.name)).collect(),
                ))
            }
            Statement::Query(query) => {
                if let SetExpr::Insert(inner) | SetExpr::Merge(inner) | SetExpr::Update(inner) =
                    &*query.body
                {
                    self.define_ctes(query, None);
                    return self.statement(inner, false);
                }
                let outputs = Vec::from_iter(&self.script.outputs);
                let target = match (&*query.body, &outputs[..]) {
                    (SetExpr::Select(select), _) if select.into.is_some() => {
                        let written = select
                            .into
                            .as_ref()?
                            .targets
                            .first()?
                            .to_string()
                            .replace(['"', '`', '[', ']'], "");
                        self.catalog.dataset(&written, self.script, true)
                    }
                    (_, [output]) if may_be_the_output => Ok((*output).clone()),
                    _ => Err(format!(
                        "a bare SELECT needs to be alone and to have one declared output, and there are {}",
                        outputs.len()
                    )),
                };
                let table = target.map_err(|cause| self.doubt(cause)).ok()?;
                let relation = self.query(query, None);
                Some(self.define(table, relation, Vec::new()))
            }
            Statement::Merge(merge) => {
                let mut relation = Relation::default();
                self.add_table(&merge.source, &mut Scope::default(), &mut relation);
                self.doubt("the columns of MERGE are not followed".to_owned());
                let TableFactor::Table { name, .. } = &merge.table else {
                    return None;
                };
                Some(Write {
                    table: self.dataset(name, true)?,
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
                let (relation, table) =
                    (self.query(query, None), self.new_table(table_name, true)?);
                Some(self.define(table, relation, Vec::new()))
            }
            Statement::AlterTable(alter) => alter
                .operations
                .iter()
                .fold(None, |write, it| self.alter(&alter.name, it).or(write)),
            Statement::Use(Use::Object(name) | Use::Database(name) | Use::Schema(name)) => {
                self.database = Some(parts(name).join("."));
                None
            }
            Statement::Update(_)
            | Statement::Directory { .. }
            | Statement::CopyIntoSnowflake { .. }
            | Statement::RenameTable(_)
            | Statement::Delete(Delete { using: Some(_), .. }) => {
                self.doubt(format!(
                    "this form of statement is not followed: {:.60}",
                    statement.to_string()
                ));
                None
            }
            _ => None,
        }
    }

    fn alter(&mut self, name: &ObjectName, operation: &AlterTableOperation) -> Option<Write> {
        if let AlterTableOperation::RenameTable {
            table_name: RenameTableNameKind::As(new) | RenameTableNameKind::To(new),
        } = operation
        {
            let (relation, table) = (self.table(name), self.dataset(new, true)?);
            return Some(self.define(table, relation, Vec::new()));
        }
        let table = self.dataset(name, true)?;
        let Schema(mut columns) = self.schema(&table)?;
        match operation {
            AlterTableOperation::AddColumn {
                column_def,
                column_position: None,
                ..
            } => {
                let column = identifier(&column_def.name);
                columns.extend((!columns.contains(&column)).then_some(column));
            }
            AlterTableOperation::DropColumn { column_names, .. } => {
                columns.retain(|it| column_names.iter().all(|name| !same(it, &name.value)))
            }
            AlterTableOperation::AddColumn { .. }
            | AlterTableOperation::RenameColumn { .. }
            | AlterTableOperation::ChangeColumn { .. } => {
                self.doubt(format!(
                    "this change to the columns of {} is not followed: {:.60}",
                    table.name,
                    operation.to_string()
                ));
                return None;
            }
            _ => return None,
        }
        self.defined.insert(table.clone(), Schema(columns.clone()));
        Some(Write {
            table,
            schema: Some(Schema(columns)),
            reads: BTreeSet::new(),
            columns: Vec::new(),
        })
    }

    fn create_table(&mut self, create: &CreateTable) -> Option<Write> {
        let table = self.new_table(&create.name, create.temporary || create.volatile)?;
        if let Some(original) = &create.clone {
            let relation = self.table(original);
            return Some(self.define(table, relation, Vec::new()));
        }
        let partitions =
            if let HiveDistributionStyle::PARTITIONED { columns } = &create.hive_distribution {
                &columns[..]
            } else {
                &[]
            };
        let mut names: Vec<Arc<str>> = create
            .columns
            .iter()
            .map(|it| identifier(&it.name))
            .collect();
        if let Some(query) = &create.query {
            let relation = self.query(query, None);
            return Some(self.define(table, relation, names));
        }
        let more: Vec<_> = partitions
            .iter()
            .map(|it| identifier(&it.name))
            .filter(|it| !names.contains(it))
            .collect();
        names.extend(more);
        let schema = Some(Schema(names)).filter(|_| !create.columns.is_empty())?;
        self.defined.insert(table.clone(), schema.clone());
        Some(Write {
            table,
            schema: Some(schema),
            reads: BTreeSet::new(),
            columns: Vec::new(),
        })
    }

    /// The query gives the table its columns, unless `names` do.
    fn define(&mut self, table: Name, relation: Relation, names: Vec<Arc<str>>) -> Write {
        let own_names = || {
            relation
                .columns
                .iter()
                .map(|it| it.name.clone())
                .collect::<Option<Vec<_>>>()
        };
        let schema = if names.is_empty() {
            own_names().filter(|it| relation.unlisted.is_empty() && !it.is_empty())
        } else {
            Some(names.clone())
        };
        let write = Write {
            schema: schema.map(Schema),
            ..self.write(table, relation, &names)
        };
        self.defined.extend(
            write
                .schema
                .clone()
                .map(|schema| (write.table.clone(), schema)),
        );
        write
    }

    fn insert(&mut self, insert: &Insert) -> Option<Write> {
        let (TableObject::TableName(name), Some(query), None) = (
            &insert.table,
            &insert.source,
            &insert.multi_table_insert_type,
        ) else {
            self.doubt("this form of INSERT is not followed".to_owned());
            return None;
        };
        let (table, mut relation) = (self.dataset(name, true)?, self.query(query, None));
        let (mut fixed, mut dynamic) = (Vec::new(), Vec::new());
        for partition in insert.partitioned.iter().flatten() {
            match partition {
                Expr::Identifier(name) => dynamic.push(identifier(name)),
                Expr::BinaryOp { left, .. } => {
                    fixed.extend(if let Expr::Identifier(name) = &**left {
                        Some(identifier(name))
                    } else {
                        None
                    })
                }
                _ => {}
            }
        }
        let listed = insert
            .columns
            .iter()
            .filter_map(|it| parts(it).pop())
            .chain(insert.after_columns.iter().map(identifier));
        let mut names: Vec<Arc<str>> = listed.collect();
        if names.is_empty() && !insert.by_name {
            names = self.schema(&table).unwrap_or_default().0;
            names.retain(|name| !fixed.iter().chain(&dynamic).any(|it| same(it, name)));
        }
        if !names.is_empty() {
            dynamic.retain(|name| !names.contains(name));
            names.extend(dynamic);
        } else if !insert.by_name && relation.all_sources().next().is_some() {
            self.doubt(format!(
                "{} has no schema, so its columns are given the names in the SELECT",
                table.name
            ));
            relation
                .columns
                .iter_mut()
                .rev()
                .zip(dynamic.into_iter().rev())
                .for_each(|(column, name)| column.name = Some(name));
        }
        Some(self.write(table, relation, &names))
    }

    /// Columns go to `names` by position, or where there are none to their own names.
    fn write(&mut self, table: Name, mut relation: Relation, names: &[Arc<str>]) -> Write {
        self.doubt_stars(&relation.unlisted);
        if !names.is_empty() {
            if relation.columns.len() > names.len() {
                self.doubt(format!(
                    "the query has {} columns and {} has {}",
                    relation.columns.len(),
                    table.name,
                    names.len()
                ));
                relation.placed = 0;
            }
            relation.columns.truncate(relation.placed);
            relation
                .columns
                .iter_mut()
                .zip(names)
                .for_each(|(column, name)| column.name = Some(name.clone()));
        }
        let (catalog, job, mut columns) = (self.catalog, &self.script.job, Vec::new());
        let mut add = |to_column: Option<Arc<str>>, sources: Sources| {
            let to_column = to_column.map(|name| catalog.spelling(&table, name));
            columns.extend(sources.into_iter().map(|it| ColumnEdge {
                to: table.clone(),
                to_column: to_column.clone(),
                from_column: catalog.spelling(&it.table, it.column),
                from: it.table,
                usage: it.usage,
                job: job.clone(),
            }));
        };
        for (index, column) in relation
            .columns
            .into_iter()
            .enumerate()
            .filter(|(_, it)| !it.sources.is_empty())
        {
            match column.name {
                None => {
                    _ = self.doubts.insert(format!(
                        "column {} of the query for {} has no name",
                        index + 1,
                        table.name
                    ))
                }
                name => add(name, column.sources),
            }
        }
        add(None, relation.deciding);
        Write {
            table,
            schema: None,
            reads: relation.reads,
            columns,
        }
    }
}
