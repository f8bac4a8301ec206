//! The parts of an expression. sqlparser's own visitor would find them too, but it doubles the time of our build.

use sqlparser::ast::{AccessExpr, Expr, FunctionArg, FunctionArgExpr, InTarget, Subscript};

/// `None` for `*`.
pub fn argument(argument: &FunctionArg) -> Option<&Expr> {
    let (FunctionArg::Named { arg, .. }
    | FunctionArg::ExprNamed { arg, .. }
    | FunctionArg::Unnamed(arg)) = argument;
    if let FunctionArgExpr::Expr(expr) = arg {
        Some(expr)
    } else {
        None
    }
}

/// `None` for a form that is not known here. Of a field access, only its subscripts.
pub fn operands(expr: &Expr) -> Option<Vec<&Expr>> {
    use Expr as E;
    Some(match expr {
        E::Value(_) | E::TypedString(_) | E::Wildcard(_) | E::QualifiedWildcard(..) => Vec::new(),
        E::IsFalse(it)
        | E::IsNotFalse(it)
        | E::IsTrue(it)
        | E::IsNotTrue(it)
        | E::IsNull(it)
        | E::IsNotNull(it)
        | E::IsUnknown(it)
        | E::IsNotUnknown(it)
        | E::OuterJoin(it)
        | E::Prior(it)
        | E::IsJson { expr: it, .. }
        | E::IsNormalized { expr: it, .. }
        | E::UnaryOp { expr: it, .. }
        | E::Convert { expr: it, .. }
        | E::Cast { expr: it, .. }
        | E::Extract { expr: it, .. }
        | E::Ceil { expr: it, .. }
        | E::Floor { expr: it, .. }
        | E::Collate { expr: it, .. }
        | E::Named { expr: it, .. }
        | E::JsonAccess { value: it, .. }
        | E::Prefixed { value: it, .. } => vec![it],
        E::IsDistinctFrom(left, right)
        | E::IsNotDistinctFrom(left, right)
        | E::BinaryOp { left, right, .. }
        | E::AnyOp { left, right, .. }
        | E::AllOp { left, right, .. }
        | E::Like {
            expr: left,
            pattern: right,
            ..
        }
        | E::ILike {
            expr: left,
            pattern: right,
            ..
        }
        | E::SimilarTo {
            expr: left,
            pattern: right,
            ..
        }
        | E::RLike {
            expr: left,
            pattern: right,
            ..
        }
        | E::AtTimeZone {
            timestamp: left,
            time_zone: right,
        }
        | E::Position {
            expr: left,
            r#in: right,
        }
        | E::In {
            expr: left,
            target: InTarget::Unnest(right),
            ..
        } => vec![left, right],
        E::In {
            expr,
            target: InTarget::List(list),
            ..
        } => list.iter().chain([&**expr]).collect(),
        E::Between {
            expr, low, high, ..
        } => vec![expr, low, high],
        E::Substring {
            expr,
            substring_from,
            substring_for,
            ..
        } => [
            Some(&**expr),
            substring_from.as_deref(),
            substring_for.as_deref(),
        ]
        .into_iter()
        .flatten()
        .collect(),
        E::Trim {
            expr,
            trim_what,
            trim_characters,
            ..
        } => trim_characters
            .iter()
            .flatten()
            .chain(trim_what.as_deref())
            .chain([&**expr])
            .collect(),
        E::Overlay {
            expr,
            overlay_what,
            overlay_from,
            overlay_for,
        } => [&**expr, overlay_what, overlay_from]
            .into_iter()
            .chain(overlay_for.as_deref())
            .collect(),
        E::Case {
            operand,
            conditions,
            else_result,
            ..
        } => conditions
            .iter()
            .flat_map(|case| [&case.condition, &case.result])
            .chain(operand.as_deref())
            .chain(else_result.as_deref())
            .collect(),
        E::GroupingSets(sets) | E::Cube(sets) | E::Rollup(sets) => sets.iter().flatten().collect(),
        E::Tuple(values) | E::Struct { values, .. } => values.iter().collect(),
        E::Array(array) => array.elem.iter().collect(),
        E::Dictionary(fields) => fields.iter().map(|field| &*field.value).collect(),
        E::Map(map) => map
            .entries
            .iter()
            .flat_map(|entry| [&*entry.key, &entry.value])
            .collect(),
        E::Interval(interval) => vec![&interval.value],
        E::MemberOf(member) => vec![&member.value, &member.array],
        E::CompoundFieldAccess { access_chain, .. } => {
            access_chain.iter().flat_map(subscripts).collect()
        }
        _ => return None,
    })
}

fn subscripts(access: &AccessExpr) -> Vec<&Expr> {
    match access {
        AccessExpr::Subscript(Subscript::Index { index }) => vec![index],
        AccessExpr::Subscript(Subscript::Slice {
            lower_bound,
            upper_bound,
            stride,
        }) => [lower_bound, upper_bound, stride]
            .into_iter()
            .flatten()
            .collect(),
        AccessExpr::Dot(_) => Vec::new(),
    }
}
