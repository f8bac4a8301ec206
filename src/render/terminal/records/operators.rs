//! A record's state operators.

use super::{Column, table};
use crate::language::{Voice, units};
use crate::model::Operator;
use crate::render::operators::cells;

/// Empty where there are none.
pub fn listed(operators: &[Operator], voice: Voice) -> String {
    if operators.is_empty() {
        return String::new();
    }
    let columns = [
        Column::Text(voice.say("show-operator")),
        Column::Figure(voice.say("show-operator-rows")),
        Column::Figure(voice.say("show-operator-updated")),
        Column::Figure(voice.say("show-operator-removed")),
        Column::Figure(voice.say("show-operator-dropped")),
        Column::Figure(voice.say("show-operator-update")),
        Column::Figure(voice.say("show-operator-removal")),
        Column::Figure(voice.say("show-operator-commit")),
        Column::Figure(voice.say("show-operator-memory")),
        Column::Figure(voice.say("show-operator-partitions")),
        Column::Figure(voice.say("show-operator-stores")),
    ];
    let listing = table(&columns, operators.iter().map(row).collect());
    format!("\n{listing}  {}\n", voice.say("show-operator-times"))
}

fn row(operator: &Operator) -> Vec<String> {
    let mut row = cells(operator);
    for count in [operator.shuffle_partitions, operator.state_store_instances] {
        row.push(count.map(units::count).unwrap_or_default());
    }
    row
}
