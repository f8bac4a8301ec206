//! A batch is shown with its progress: its rows, its rates and its state operators.

use super::Spark;
use super::batch::{Batch, Operator, OperatorTime, PHASES, REMAINDER};
use crate::kinds::record::{DescribesRecords, Details, OwnColumn, OwnTable};
use crate::language::{Message, message, text, units};
use crate::model::Timeline;
use crate::summary::stored;

const PHASE_COLOURS: [usize; PHASES.len()] = [0, 1, 2, 3, 4, 5];
const REMAINDER_COLOUR: usize = 10;

impl DescribesRecords for Spark {
    fn details(&self, timeline: &Timeline) -> Details {
        let Some(batch) = timeline.body::<Batch>() else {
            return Details::default();
        };
        Details {
            input_rows: Some(batch.input_rows),
            table: (!batch.operators.is_empty()).then(|| Box::new(table_of(&batch.operators))),
            progress: Some(stored::to_json(batch)),
            ..Details::default()
        }
    }

    fn colour_of(&self, stage: &str) -> Option<usize> {
        if stage == REMAINDER {
            return Some(REMAINDER_COLOUR);
        }
        let position = PHASES.iter().position(|&phase| phase == stage)?;
        Some(PHASE_COLOURS[position])
    }
}

fn table_of(operators: &[Operator]) -> OwnTable {
    let everywhere = |on_terminal, on_page| OwnColumn {
        on_terminal,
        on_page: Some(on_page),
    };
    let on_terminal_only = |on_terminal: Message| OwnColumn {
        on_terminal,
        on_page: None,
    };
    OwnTable {
        title: message!("page-operators"),
        footnote: message!("show-operator-times"),
        columns: vec![
            everywhere(message!("show-operator"), message!("page-operator")),
            everywhere(
                message!("show-operator-rows"),
                message!("page-operator-rows"),
            ),
            everywhere(
                message!("show-operator-updated"),
                message!("page-operator-updated"),
            ),
            everywhere(
                message!("show-operator-removed"),
                message!("page-operator-removed"),
            ),
            everywhere(
                message!("show-operator-dropped"),
                message!("page-operator-dropped"),
            ),
            everywhere(
                message!("show-operator-update"),
                message!("page-operator-update"),
            ),
            everywhere(
                message!("show-operator-removal"),
                message!("page-operator-removal"),
            ),
            everywhere(
                message!("show-operator-commit"),
                message!("page-operator-commit"),
            ),
            everywhere(
                message!("show-operator-memory"),
                message!("page-operator-memory"),
            ),
            on_terminal_only(message!("show-operator-partitions")),
            on_terminal_only(message!("show-operator-stores")),
        ],
        rows: operators.iter().map(row_of).collect(),
    }
}

/// What the input does not report is blank.
fn row_of(operator: &Operator) -> Vec<String> {
    let count = |count: Option<u64>| count.map(units::count);
    let time = |time| operator.time_ns(time).map(units::duration);
    let cells = [
        Some(text::name(&operator.name)),
        count(operator.rows_total),
        count(operator.rows_updated),
        count(operator.rows_removed),
        count(operator.rows_dropped_by_watermark),
        time(OperatorTime::Update),
        time(OperatorTime::Removal),
        time(OperatorTime::Commit),
        operator.memory_bytes.map(units::bytes),
        count(operator.shuffle_partitions),
        count(operator.state_store_instances),
    ];
    cells.into_iter().map(Option::unwrap_or_default).collect()
}
