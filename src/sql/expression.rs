//! The columns that an expression uses, and how.

use std::sync::Arc;

use sqlparser::ast::{
    AccessExpr, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, Ident, InTarget, NamedWindowExpr, OrderByExpr, Query, WindowSpec,
    WindowType,
};

use super::operands::{argument, operands};
use super::query::Resolver;
use super::relation::{Relation, Scope, Source, Sources, find_column, identifier, parts, used_as};
use crate::model::Usage;

/// SQL does not mark an aggregate, so it is known by its name, or by how its name starts.
const AGGREGATES: &str = "any any_value arbitrary arg_max arg_min argmax argmin array_agg avg bit_and bit_or bit_xor \
    bitmap_union bool_and bool_or collect_list collect_set corr count count_if countif every first group_concat \
    grouparray histogram hll_union json_agg json_arrayagg jsonb_agg kurtosis last list listagg map_agg max max_by mean \
    median min min_by mode ndv skewness string_agg sum sumif variance";
const CONSTANTS: &str = "default sysdate systimestamp rownum current_user current_schema current_date current_timestamp";
const AGGREGATE_STARTS: [&str; 8] = [
    "approx_",
    "covar_",
    "percentile",
    "quantile",
    "regr_",
    "stddev",
    "uniq",
    "var_",
];
/// `DATEADD(day, 1, d)` has a word that is no column: in the first place of some functions, and the last of others.
const DATE_PARTS: &str = "year quarter month week day hour minute second millisecond microsecond nanosecond dayofweek \
    dayofyear isoweek epoch yy mm dd hh mi ss";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl Resolver<'_> {
    /// What its subqueries read, and what decides their rows, is added to `result`.
    pub fn sources(&mut self, expr: &Expr, scope: &Scope<'_>, result: &mut Relation) -> Sources {
        let mut walk = Walk {
            resolver: self,
            scope,
            result,
            found: Sources::new(),
            parameters: Vec::new(),
        };
        walk.expression(expr, Usage::Identity);
        walk.found
    }
}

/// Each `usage` is what is done to any column that is found further in.
struct Walk<'w, 'r> {
    resolver: &'w mut Resolver<'r>,
    scope: &'w Scope<'w>,
    result: &'w mut Relation,
    found: Sources,
    /// Of the lambdas around the expression.
    parameters: Vec<Arc<str>>,
}

impl Walk<'_, '_> {
    fn expression(&mut self, expr: &Expr, usage: Usage) {
        let computed = Usage::Transformation.then(usage);
        match expr {
            Expr::Identifier(name) => self.column(std::slice::from_ref(name), usage),
            Expr::CompoundIdentifier(names) => self.column(names, usage),
            Expr::Nested(inner) => self.expression(inner, usage),
            Expr::Function(function) => self.function(function, usage),
            Expr::Subquery(query) => self.subquery(query, Some(usage)),
            Expr::Exists { subquery, .. } => self.subquery(subquery, None),
            Expr::In {
                expr,
                target: InTarget::Subquery(query),
                ..
            } => {
                self.expression(expr, computed);
                self.subquery(query, Some(computed));
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                // The parser leaves `t.items[0]` as `t`, `.items` and `[0]`.
                let dotted = access_chain.iter().map_while(|it| {
                    if let AccessExpr::Dot(Expr::Identifier(name)) = it {
                        Some(name)
                    } else {
                        None
                    }
                });
                match &**root {
                    Expr::Identifier(first) => self.column(
                        &Vec::from_iter([first].into_iter().chain(dotted).cloned()),
                        computed,
                    ),
                    root => self.expression(root, computed),
                }
                self.all(operands(expr).unwrap_or_default(), computed);
            }
            Expr::Lambda(lambda) => {
                let around = self.parameters.len();
                self.parameters
                    .extend(lambda.params.iter().map(|it| identifier(&it.name)));
                self.expression(&lambda.body, computed);
                self.parameters.truncate(around);
            }
            _ => match operands(expr) {
                Some(operands) => self.all(operands, computed),
                None => self.resolver.doubt(format!(
                    "this form of expression is not followed: {:.60}",
                    expr.to_string()
                )),
            },
        }
    }

    fn all<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>, usage: Usage) {
        expressions
            .into_iter()
            .for_each(|expr| self.expression(expr, usage));
    }

    fn keys(&mut self, keys: &[OrderByExpr], usage: Usage) {
        self.all(keys.iter().map(|key| &key.expr), usage);
    }

    /// `EXISTS` makes no use of the columns.
    fn subquery(&mut self, query: &Query, usage: Option<Usage>) {
        let subquery = self.resolver.query(query, Some(self.scope));
        self.result.depend_on(&subquery);
        self.found.extend(
            usage
                .into_iter()
                .flat_map(|usage| used_as(subquery.all_sources(), usage)),
        );
    }

    /// The longest start that names a table is the qualifier, and anything after the column is a field of it.
    fn column(&mut self, names: &[Ident], usage: Usage) {
        let is_variable = names[0].quote_style.is_none()
            && (names[0].value.starts_with(['@', '$'])
                || names.len() == 1 && is_among(CONSTANTS, &identifier(&names[0])));
        let names: Vec<Arc<str>> = names.iter().map(identifier).collect();
        if is_variable || self.parameters.contains(&names[0]) {
            return;
        }
        let qualified = (1..names.len())
            .rev()
            .find_map(|at| Some((at, self.scope.relation(&names[..at])?)));
        // An unnested element is named by its alias, and what follows is a field of it.
        let qualified = qualified.filter(|(_, it)| {
            it.table.is_some()
                || !matches!(&it.columns[..], [only] if only.is(&names[0]) && !only.is(&names[1]))
        });
        let (at, found, only) = match qualified {
            Some((at, relation)) => {
                let found = find_column([relation].into_iter(), &names[at]);
                (
                    at,
                    found.unwrap_or_else(|| {
                        Err(format!("{} has no column {}", names[at - 1], names[at]))
                    }),
                    Some(relation),
                )
            }
            None => (
                0,
                self.scope.column(&names[0]),
                if let [(_, only)] = &self.scope.relations[..] {
                    Some(only)
                } else {
                    None
                },
            ),
        };
        // The SQL leaves no doubt which table it means, whatever that table's schema says.
        let found = found.or_else(|cause| {
            let table = only.and_then(|it| it.table.clone()).ok_or(cause)?;
            self.resolver.doubt(format!(
                "the schema of {} has no column {}",
                table.name, names[at]
            ));
            Ok([Source {
                table,
                column: names[at].clone(),
                usage: Usage::Identity,
            }]
            .into())
        });
        let usage = if at + 1 < names.len() {
            Usage::Transformation.then(usage)
        } else {
            usage
        };
        self.found
            .extend(used_as(self.resolver.or_doubt(found), usage));
    }

    fn function(&mut self, function: &Function, around: Usage) {
        let name = parts(&function.name)
            .pop()
            .unwrap_or_default()
            .to_lowercase();
        let is_aggregate = is_among(AGGREGATES, &name)
            || AGGREGATE_STARTS.iter().any(|start| name.starts_with(start));
        let usage = if is_aggregate {
            Usage::Aggregation
        } else {
            Usage::Transformation
        }
        .then(around);
        let mut has_arguments = true;
        match &function.args {
            FunctionArguments::List(list) => {
                has_arguments = !list.args.is_empty() && name != "ntile";
                let arguments = list
                    .args
                    .iter()
                    .enumerate()
                    .filter_map(|(index, it)| Some((index, argument(it)?)));
                self.all(
                    arguments
                        .filter(|&(index, it)| !is_date_part(&name, index, &list.args, it))
                        .map(|(_, it)| it),
                    usage,
                );
                for clause in &list.clauses {
                    if let FunctionArgumentClause::OrderBy(keys) = clause {
                        self.keys(keys, Usage::Sort.then(around));
                    }
                }
            }
            FunctionArguments::Subquery(query) => self.subquery(query, Some(usage)),
            FunctionArguments::None => {}
        }
        let orders_its_values = name.starts_with("percentile") || name == "mode";
        self.keys(
            &function.within_group,
            if orders_its_values {
                usage
            } else {
                Usage::Sort.then(around)
            },
        );
        self.all(function.filter.as_deref(), Usage::Filter.then(around));
        // A rank has no other source than its window.
        let usage = if has_arguments {
            Usage::Window
        } else {
            Usage::Transformation
        }
        .then(around);
        let (mut spec, mut named) = match &function.over {
            Some(WindowType::WindowSpec(spec)) => (Some(spec), spec.window_name.as_ref()),
            Some(WindowType::NamedWindow(name)) => (None, Some(name)),
            None => return,
        };
        let windows = self.scope.windows;
        for _ in 0..=windows.len() {
            if let Some(WindowSpec {
                partition_by,
                order_by,
                ..
            }) = spec
            {
                self.all(partition_by, usage);
                self.keys(order_by, usage);
            }
            (spec, named) = match named
                .and_then(|name| {
                    windows
                        .iter()
                        .find(|it| identifier(&it.0) == identifier(name))
                })
                .map(|it| &it.1)
            {
                Some(NamedWindowExpr::WindowSpec(spec)) if self.resolver.can_afford(1) => {
                    (Some(spec), spec.window_name.as_ref())
                }
                Some(NamedWindowExpr::NamedWindow(name)) => (None, Some(name)),
                _ => return,
            };
        }
    }
}

fn is_date_part(function: &str, index: usize, arguments: &[FunctionArg], argument: &Expr) -> bool {
    let Expr::Identifier(
        word @ Ident {
            quote_style: None, ..
        },
    ) = argument
    else {
        return false;
    };
    let starts_with_a_literal = matches!(
        arguments[0],
        FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Value(_)))
    );
    let is_its_place = match function {
        "dateadd" | "datediff" | "timestampadd" | "timestampdiff" | "timeadd" | "timediff" => {
            index == 0 && arguments.len() == 3
        }
        "date_part" | "datepart" | "datename" | "datetrunc" => index == 0,
        "date_diff" | "timestamp_diff" | "datetime_diff" => index == 2 && !starts_with_a_literal,
        "last_day" => index == 1,
        "date_trunc" | "timestamp_trunc" | "datetime_trunc" => !starts_with_a_literal,
        _ => false,
    };
    is_its_place && is_among(DATE_PARTS, &identifier(word))
}
