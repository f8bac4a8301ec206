//! A state operator as a row of a table, on the page and on the terminal.

use crate::language::{text, units};
use crate::model::{Operator, OperatorTime};

/// Its name, its four counts of rows, its three times and its memory. What the input does not report is blank.
pub fn cells(operator: &Operator) -> Vec<String> {
    let rows = [
        operator.rows_total,
        operator.rows_updated,
        operator.rows_removed,
        operator.rows_dropped_by_watermark,
    ];
    let mut cells = vec![Some(text::name(&operator.name))];
    cells.extend(rows.map(|count| count.map(units::count)));
    cells.extend(OperatorTime::ALL.map(|time| operator.time_ns(time).map(units::duration)));
    cells.push(operator.memory_bytes.map(units::bytes));
    cells.into_iter().map(Option::unwrap_or_default).collect()
}
