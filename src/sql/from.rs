//! The `FROM` clause: tables, subqueries, table functions and joins.

use std::sync::Arc;

use sqlparser::ast::{
    Expr, Ident, JoinConstraint, JoinOperator, ObjectName, Select, TableAlias, TableFactor,
    TableWithJoins,
};

use super::operands::argument;
use super::query::Resolver;
use super::relation::{
    Column, Relation, Scope, Source, Sources, Unlisted, find_column, identifier, parts, same,
    used_as,
};
use crate::model::{Name, Schema, Usage};

impl Resolver<'_> {
    pub fn read_from_clause(
        &mut self,
        select: &Select,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        select
            .from
            .iter()
            .for_each(|tables| self.add_joined(tables, scope, result));
        for view in &select.lateral_views {
            let mut relation = self.computed([&view.lateral_view], scope, result);
            relation.rename(&view.lateral_col_alias);
            scope
                .relations
                .push((parts(&view.lateral_view_name), relation));
        }
    }

    fn add_joined(
        &mut self,
        tables: &TableWithJoins,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        use JoinOperator as Op;
        let first = scope.relations.len();
        self.add_table(&tables.relation, scope, result);
        for join in &tables.joins {
            let right = scope.relations.len();
            if matches!(
                join.join_operator,
                Op::ArrayJoin | Op::LeftArrayJoin | Op::InnerArrayJoin
            ) {
                self.doubt("ARRAY JOIN is not followed".to_owned());
                scope.relations.push((Vec::new(), opaque()));
                continue;
            }
            self.add_table(&join.relation, scope, result);
            let (constraint, is_only_tested) = match &join.join_operator {
                Op::Semi(it) | Op::LeftSemi(it) | Op::Anti(it) | Op::LeftAnti(it) => (it, true),
                Op::Join(it)
                | Op::Inner(it)
                | Op::Left(it)
                | Op::LeftOuter(it)
                | Op::Right(it)
                | Op::RightOuter(it) => (it, false),
                Op::FullOuter(it)
                | Op::CrossJoin(it)
                | Op::StraightJoin(it)
                | Op::RightSemi(it)
                | Op::RightAnti(it) => (it, false),
                Op::AsOf {
                    match_condition,
                    constraint,
                } => {
                    let sources = self.sources(match_condition, scope, result);
                    result.deciding.extend(used_as(sources, Usage::Join));
                    (constraint, false)
                }
                _ => continue,
            };
            let keys = match constraint {
                JoinConstraint::On(condition) => {
                    let sources = self.sources(condition, scope, result);
                    result.deciding.extend(used_as(sources, Usage::Join));
                    Vec::new()
                }
                JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                    names.iter().filter_map(|it| parts(it).pop()).collect()
                }
                JoinConstraint::Natural => {
                    self.common_columns(&scope.relations[first..], right - first)
                }
                JoinConstraint::None => Vec::new(),
            };
            for name in keys {
                let (before, after) = scope.relations[first..].split_at(right - first);
                let find = |side: &[(_, Relation)]| {
                    find_column(side.iter().map(|(_, it)| it), &name)
                        .unwrap_or_else(|| Err(format!("no table has a column {name}")))
                };
                let shared = scope
                    .shared
                    .iter()
                    .rfind(|it| it.is(&name))
                    .map(|it| Ok(it.sources.clone()));
                let (left, right) = (
                    self.or_doubt(shared.unwrap_or_else(|| find(before))),
                    self.or_doubt(find(after)),
                );
                result
                    .deciding
                    .extend(used_as(left.iter().chain(&right).cloned(), Usage::Join));
                // The shared column has the value of the side that is kept whole.
                let sources = match join.join_operator {
                    Op::Right(_) | Op::RightOuter(_) => right,
                    Op::FullOuter(_) => left.into_iter().chain(right).collect(),
                    _ => left,
                };
                scope.shared.push(Column {
                    name: Some(name),
                    sources,
                });
            }
            if is_only_tested {
                scope.relations.truncate(right);
            }
        }
    }

    fn common_columns(
        &mut self,
        relations: &[(Vec<Arc<str>>, Relation)],
        right: usize,
    ) -> Vec<Arc<str>> {
        if relations
            .iter()
            .any(|(_, relation)| !relation.unlisted.is_empty())
        {
            self.doubt("the columns of a NATURAL JOIN are unknown without both schemas".to_owned());
        }
        let names = |side: &[(_, Relation)]| {
            Vec::from_iter(
                side.iter()
                    .flat_map(|(_, it)| &it.columns)
                    .filter_map(|it| it.name.clone()),
            )
        };
        let (mut common, others) = (names(&relations[..right]), names(&relations[right..]));
        common.retain(|name| others.iter().any(|other| same(name, other)));
        common
    }

    pub fn add_table(
        &mut self,
        factor: &TableFactor,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        let (name, alias, mut relation): (_, &Option<TableAlias>, _) = match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => (parts(name), alias, self.table(name)),
            TableFactor::Table {
                name,
                alias,
                args: Some(arguments),
                ..
            } => (
                parts(name),
                alias,
                self.computed(arguments.args.iter().filter_map(argument), scope, result),
            ),
            TableFactor::Function {
                name, alias, args, ..
            } => (
                parts(name),
                alias,
                self.computed(args.iter().filter_map(argument), scope, result),
            ),
            TableFactor::TableFunction { expr, alias } => {
                (Vec::new(), alias, self.computed([expr], scope, result))
            }
            TableFactor::UNNEST {
                alias, array_exprs, ..
            } => {
                let mut relation = self.computed(array_exprs, scope, result);
                relation.rename(
                    alias
                        .iter()
                        .filter(|it| it.columns.is_empty())
                        .map(|it| &it.name),
                );
                (Vec::new(), alias, relation)
            }
            TableFactor::Derived {
                lateral,
                subquery,
                alias,
                ..
            } => (
                Vec::new(),
                alias,
                self.query(subquery, if *lateral { Some(scope) } else { scope.outer }),
            ),
            TableFactor::NestedJoin {
                table_with_joins, ..
            } => {
                return self.add_joined(table_with_joins, scope, result);
            }
            TableFactor::Pivot { table, alias, .. }
            | TableFactor::Unpivot { table, alias, .. }
            | TableFactor::MatchRecognize { table, alias, .. } => {
                self.doubt(
                    "the columns of PIVOT, UNPIVOT and MATCH_RECOGNIZE are not followed".to_owned(),
                );
                self.add_table(table, &mut Scope::default(), result);
                (Vec::new(), alias, opaque())
            }
            other => {
                self.doubt(format!(
                    "this form of table is not followed: {:.60}",
                    other.to_string()
                ));
                (Vec::new(), &None, opaque())
            }
        };
        if name.last().is_some_and(|function| &**function == "flatten")
            && matches!(relation.unlisted[..], [Unlisted::Computed(_)])
        {
            relation.rename(&["seq", "key", "path", "index", "value", "this"].map(Ident::new));
        }
        let renamed = alias
            .iter()
            .flat_map(|alias| &alias.columns)
            .map(|column| &column.name);
        if renamed.clone().count() > relation.placed {
            self.doubt_stars(
                relation
                    .unlisted
                    .iter()
                    .filter(|it| matches!(it, Unlisted::Of(_))),
            );
        }
        relation.rename(renamed);
        result.depend_on(&relation);
        scope.relations.push((
            alias
                .as_ref()
                .map_or(name, |alias| vec![identifier(&alias.name)]),
            relation,
        ));
    }

    fn computed<'e>(
        &mut self,
        arguments: impl IntoIterator<Item = &'e Expr>,
        scope: &Scope<'_>,
        result: &mut Relation,
    ) -> Relation {
        let sources = used_as(
            arguments
                .into_iter()
                .flat_map(|it| self.sources(it, scope, result)),
            Usage::Transformation,
        )
        .collect();
        Relation {
            unlisted: vec![Unlisted::Computed(sources)],
            ..Relation::default()
        }
    }

    pub fn table(&mut self, name: &ObjectName) -> Relation {
        if let [only] = &parts(name)[..]
            && let Some(index) = self.ctes.iter().rposition(|(cte, _)| same(cte, only))
        {
            let size = self.ctes[index].1.columns.len();
            return if self.can_afford(size) {
                self.ctes[index].1.clone()
            } else {
                opaque()
            };
        }
        let Some(table) = self.dataset(name, false) else {
            return opaque();
        };
        let mut relation = Relation {
            reads: [table.clone()].into(),
            ..Relation::default()
        };
        let Some(Schema(columns)) = self.schema(&table) else {
            return Relation {
                unlisted: vec![Unlisted::Of(table)],
                ..relation
            };
        };
        relation.table = Some(table.clone());
        for column in columns {
            let source = Source {
                table: table.clone(),
                column: column.clone(),
                usage: Usage::Identity,
            };
            relation.push(Column {
                name: Some(column),
                sources: [source].into(),
            });
        }
        relation
    }

    pub fn dataset(&mut self, name: &ObjectName, is_target: bool) -> Option<Name> {
        if name.0.iter().any(|part| part.as_ident().is_none()) {
            self.doubt(format!(
                "a table's name is computed: {:.60}",
                name.to_string()
            ));
            return None;
        }
        let mut written = parts(name).join(".");
        if self.temporary.contains(&written.to_lowercase()) {
            return Some(Name::new(
                &format!("temporary in {}", self.script.job.name),
                &written.to_lowercase(),
            ));
        }
        if let Some(database) = self.database.as_ref().filter(|_| name.0.len() == 1) {
            written = format!("{database}.{written}");
        }
        self.catalog
            .dataset(&written, self.script, is_target)
            .map_err(|cause| self.doubt(cause))
            .ok()
    }

    /// A temporary table is its job's own, unless an event names it.
    pub fn new_table(&mut self, name: &ObjectName, is_temporary: bool) -> Option<Name> {
        let written = parts(name).join(".").to_lowercase();
        if is_temporary && Name::closest(&written, &self.script.outputs).is_empty() {
            self.temporary.insert(written);
        }
        self.dataset(name, true)
    }

    pub fn schema(&mut self, table: &Name) -> Option<Schema> {
        let schema = self
            .defined
            .get(table)
            .or_else(|| self.catalog.schema(table))
            .cloned();
        self.lacked.extend(schema.is_none().then(|| table.clone()));
        schema
    }
}

/// It has any column, from nowhere that is known.
fn opaque() -> Relation {
    Relation {
        unlisted: vec![Unlisted::Computed(Sources::new())],
        ..Relation::default()
    }
}
