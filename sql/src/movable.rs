//! The part of a `WHERE` that a database can apply in place of SeaTunnel's own engine for SQL.
//!
//! The two differ on NULL, collations, dates and functions. So only what is true in the database for every row that the
//! engine passes is moved: a column against a whole number, or equal to a word.

use sqlparser::ast::{BinaryOperator, Expr, InTarget, SetExpr, Statement, Value};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

use crate::{LEAST_STACK_BYTES, STACK_BYTES_FOR_A_BYTE};

/// The engine compares numbers as doubles.
const MOST_DIGITS: usize = 15;
const LONGEST_WORD: usize = 24;

/// `quote` goes around each column's name.
pub fn movable_condition(query: &str, quote: char) -> Option<String> {
    if query.len() > LEAST_STACK_BYTES / STACK_BYTES_FOR_A_BYTE {
        return None;
    }
    let find = || {
        let statements = Parser::parse_sql(&GenericDialect, query).ok()?;
        let [Statement::Query(query)] = &statements[..] else {
            return None;
        };
        let SetExpr::Select(select) = &*query.body else {
            return None;
        };
        condition(
            select
                .selection
                .as_ref()
                .filter(|_| select.lateral_views.is_empty())?,
            quote,
        )
    };
    let thread = std::thread::Builder::new().stack_size(LEAST_STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, find).ok()?.join().ok()?)
}

fn condition(expression: &Expr, quote: char) -> Option<String> {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, Or};
    match expression {
        Expr::Nested(inner) => condition(inner, quote),
        Expr::BinaryOp { left, op, right } => match op {
            And => [left, right]
                .into_iter()
                .filter_map(|side| condition(side, quote))
                .reduce(|left, right| format!("{left} and {right}")),
            Or => Some(format!(
                "({} or {})",
                condition(left, quote)?,
                condition(right, quote)?
            )),
            Eq => Some(format!(
                "{} = {}",
                operand(left, quote)?,
                number(right).or_else(|| word(right))?
            )),
            Lt | LtEq | Gt | GtEq => {
                Some(format!("{} {op} {}", operand(left, quote)?, number(right)?))
            }
            _ => None,
        },
        Expr::In {
            expr,
            target: InTarget::List(list),
            negated: false,
            ..
        } => {
            let values = Option::<Vec<_>>::from_iter(
                list.iter().map(|item| number(item).or_else(|| word(item))),
            )?;
            Some(format!(
                "{} in ({})",
                operand(expr, quote)?,
                values.join(", ")
            ))
        }
        _ => None,
    }
}

/// A column, or its remainder.
fn operand(expression: &Expr, quote: char) -> Option<String> {
    match expression {
        Expr::Identifier(name)
            if name
                .value
                .chars()
                .all(|character| character.is_alphanumeric() || character == '_') =>
        {
            Some(format!("{quote}{}{quote}", name.value))
        }
        Expr::BinaryOp {
            left,
            op: BinaryOperator::Modulo,
            right,
        } => Some(format!("{} % {}", operand(left, quote)?, number(right)?)),
        _ => None,
    }
}

fn number(expression: &Expr) -> Option<String> {
    let Expr::Value(value) = expression else {
        return None;
    };
    let Value::Number(digits, _) = &value.value else {
        return None;
    };
    (digits.len() <= MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| digits.clone())
}

fn word(expression: &Expr) -> Option<String> {
    let Expr::Value(value) = expression else {
        return None;
    };
    let Value::SingleQuotedString(word) = &value.value else {
        return None;
    };
    let is_plain = word
        .chars()
        .all(|character| character.is_alphanumeric() || "_-".contains(character));
    (is_plain && (1..=LONGEST_WORD).contains(&word.len())).then(|| format!("'{word}'"))
}
