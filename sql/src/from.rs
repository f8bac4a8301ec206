//! The `FROM` clause: tables, subqueries, table functions and joins.

use std::sync::Arc;

use sqlparser::ast::{
    Expr, Ident, JoinConstraint, JoinOperator, ObjectName, Select, TableAlias, TableFactor,
    TableWithJoins,
};

use crate::Usage;
use crate::catalog::Access;
use crate::cause::{Cause, excerpt};
use crate::operands::argument;
use crate::relation::{
    Column, NamedRelation, Relation, Scope, Sources, Unlisted, find_column, identifier, parts,
    unchanged, used_as,
};
use crate::resolver::Resolver;

/// What Snowflake's `FLATTEN` returns.
const FLATTEN_COLUMNS: [&str; 6] = ["seq", "key", "path", "index", "value", "this"];

/// Where the two sides of a join start among the relations of a scope. The right side runs to the end.
#[derive(Clone, Copy)]
struct Sides {
    left: usize,
    right: usize,
}

impl Sides {
    fn of_left<'s>(self, scope: &'s Scope<'_>) -> &'s [NamedRelation] {
        &scope.relations[self.left..self.right]
    }

    fn of_right<'s>(self, scope: &'s Scope<'_>) -> &'s [NamedRelation] {
        &scope.relations[self.right..]
    }
}

impl Resolver<'_> {
    pub fn read_from_clause(
        &mut self,
        select: &Select,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        for tables in &select.from {
            self.add_joined(tables, scope, result);
        }
        for view in &select.lateral_views {
            let mut relation = self.computed([&view.lateral_view], scope, result);
            relation.rename(&view.lateral_col_alias);
            let name = parts(&view.lateral_view_name);
            scope.relations.push(NamedRelation { name, relation });
        }
    }

    fn add_joined(
        &mut self,
        tables: &TableWithJoins,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        use JoinOperator as Op;
        let left = scope.relations.len();
        self.add_table(&tables.relation, scope, result);
        for join in &tables.joins {
            let operator = &join.join_operator;
            if matches!(
                operator,
                Op::ArrayJoin | Op::LeftArrayJoin | Op::InnerArrayJoin
            ) {
                self.doubt(Cause::ArrayJoin);
                scope
                    .relations
                    .push(NamedRelation::anonymous(Relation::opaque()));
                continue;
            }
            let right = scope.relations.len();
            self.add_table(&join.relation, scope, result);
            self.add_join_conditions(operator, Sides { left, right }, scope, result);
            // These only test their right side, whose columns are then out of sight.
            if matches!(
                operator,
                Op::Semi(_) | Op::LeftSemi(_) | Op::Anti(_) | Op::LeftAnti(_)
            ) {
                scope.relations.truncate(right);
            }
        }
    }

    fn add_join_conditions(
        &mut self,
        operator: &JoinOperator,
        sides: Sides,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        if let JoinOperator::AsOf {
            match_condition, ..
        } = operator
        {
            self.add_condition(match_condition, Usage::Join, scope, result);
        }
        let keys = match constraint_of(operator) {
            Some(JoinConstraint::On(condition)) => {
                return self.add_condition(condition, Usage::Join, scope, result);
            }
            Some(JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _)) => {
                names.iter().filter_map(|name| parts(name).pop()).collect()
            }
            Some(JoinConstraint::Natural) => {
                self.common_columns(sides.of_left(scope), sides.of_right(scope))
            }
            Some(JoinConstraint::None) | None => return,
        };
        for key in keys {
            let left = match scope.shared_column(&key) {
                Some(column) => column.sources.clone(),
                None => self.key_sources(sides.of_left(scope), &key),
            };
            let right = self.key_sources(sides.of_right(scope), &key);
            let both = &left | &right;
            result.deciding.extend(used_as(both.clone(), Usage::Join));
            // The shared column has the value of the side that is kept whole.
            let sources = match operator {
                JoinOperator::Right(_) | JoinOperator::RightOuter(_) => right,
                JoinOperator::FullOuter(_) => both,
                _ => left,
            };
            scope.shared.push(Column::named(key, sources));
        }
    }

    fn key_sources(&mut self, side: &[NamedRelation], key: &Arc<str>) -> Sources {
        let found = find_column(side.iter().map(|named| &named.relation), key);
        self.or_doubt(found.unwrap_or_else(|| Err(Cause::UnknownColumn(key.clone()))))
    }

    fn common_columns(&mut self, left: &[NamedRelation], right: &[NamedRelation]) -> Vec<Arc<str>> {
        let mut both = left.iter().chain(right);
        if both.any(|named| !named.relation.unlisted.is_empty()) {
            self.doubt(Cause::NaturalJoinWithoutSchema);
        }
        left.iter()
            .flat_map(|named| &named.relation.columns)
            .filter_map(|column| column.name.clone())
            .filter(|name| right.iter().any(|named| named.relation.lists(name)))
            .collect()
    }

    pub fn add_table(
        &mut self,
        factor: &TableFactor,
        scope: &mut Scope<'_>,
        result: &mut Relation,
    ) {
        let mut name = Vec::new();
        let (alias, mut relation) = match factor {
            TableFactor::Table {
                name: written,
                alias,
                args,
                ..
            } => {
                name = parts(written);
                let relation = match args {
                    Some(list) => {
                        self.computed(list.args.iter().filter_map(argument), scope, result)
                    }
                    None => self.table(written),
                };
                (alias, relation)
            }
            TableFactor::Function {
                name: written,
                alias,
                args,
                ..
            } => {
                name = parts(written);
                let arguments = args.iter().filter_map(argument);
                (alias, self.computed(arguments, scope, result))
            }
            TableFactor::TableFunction { expr, alias } => {
                (alias, self.computed([expr], scope, result))
            }
            TableFactor::UNNEST {
                alias, array_exprs, ..
            } => {
                let mut relation = self.computed(array_exprs, scope, result);
                let bare_alias = alias.iter().filter(|alias| alias.columns.is_empty());
                relation.rename(bare_alias.map(|alias| &alias.name));
                (alias, relation)
            }
            TableFactor::Derived {
                lateral,
                subquery,
                alias,
                ..
            } => {
                let outer = if *lateral { Some(&*scope) } else { scope.outer };
                (alias, self.query(subquery, outer))
            }
            TableFactor::NestedJoin {
                table_with_joins, ..
            } => {
                return self.add_joined(table_with_joins, scope, result);
            }
            TableFactor::Pivot { table, alias, .. }
            | TableFactor::Unpivot { table, alias, .. }
            | TableFactor::MatchRecognize { table, alias, .. } => {
                self.doubt(Cause::Pivot);
                self.add_table(table, &mut Scope::default(), result);
                (alias, Relation::opaque())
            }
            other => {
                self.doubt(Cause::TableForm(excerpt(other)));
                (&None, Relation::opaque())
            }
        };
        if name.last().is_some_and(|function| &**function == "flatten")
            && matches!(relation.unlisted[..], [Unlisted::Computed(_)])
        {
            relation.rename(&FLATTEN_COLUMNS.map(Ident::new));
        }
        if let Some(alias) = alias {
            self.rename_columns(&mut relation, alias);
            name = vec![identifier(&alias.name)];
        }
        result.depend_on(&relation);
        scope.relations.push(NamedRelation { name, relation });
    }

    fn rename_columns(&mut self, relation: &mut Relation, alias: &TableAlias) {
        if alias.columns.len() > relation.placed {
            let stars = relation.unlisted.iter();
            self.doubt_stars(stars.filter(|star| matches!(star, Unlisted::Of(_))));
        }
        relation.rename(alias.columns.iter().map(|column| &column.name));
    }

    /// The result of a table function.
    fn computed<'e>(
        &mut self,
        arguments: impl IntoIterator<Item = &'e Expr>,
        scope: &Scope<'_>,
        result: &mut Relation,
    ) -> Relation {
        let mut sources = Sources::new();
        for argument in arguments {
            let found = self.sources(argument, scope, result);
            sources.extend(used_as(found, Usage::Transformation));
        }
        Relation {
            unlisted: vec![Unlisted::Computed(sources)],
            ..Relation::default()
        }
    }

    /// A common table expression, or else a dataset.
    pub fn table(&mut self, name: &ObjectName) -> Relation {
        let written = parts(name);
        if let Some(index) = self.ctes.iter().rposition(|cte| cte.answers_to(&written)) {
            if !self.can_afford(self.ctes[index].relation.columns.len()) {
                return Relation::opaque();
            }
            return self.ctes[index].relation.clone();
        }
        let Some(table) = self.dataset(name, Access::Read) else {
            return Relation::opaque();
        };
        let mut relation = Relation::default();
        relation.reads.insert(table.clone());
        let Some(schema) = self.schema(&table) else {
            relation.unlisted.push(Unlisted::Of(table));
            return relation;
        };
        for column in schema {
            let sources = unchanged(&table, &column);
            relation.push(Column::named(column, sources));
        }
        relation.table = Some(table);
        relation
    }
}

fn constraint_of(operator: &JoinOperator) -> Option<&JoinConstraint> {
    use JoinOperator as Op;
    match operator {
        Op::Join(constraint)
        | Op::Inner(constraint)
        | Op::Left(constraint)
        | Op::LeftOuter(constraint)
        | Op::Right(constraint)
        | Op::RightOuter(constraint)
        | Op::FullOuter(constraint)
        | Op::CrossJoin(constraint)
        | Op::StraightJoin(constraint)
        | Op::Semi(constraint)
        | Op::LeftSemi(constraint)
        | Op::RightSemi(constraint)
        | Op::Anti(constraint)
        | Op::LeftAnti(constraint)
        | Op::RightAnti(constraint)
        | Op::AsOf { constraint, .. } => Some(constraint),
        _ => None,
    }
}
