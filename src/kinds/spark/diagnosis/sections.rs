//! A query's own charts and tables: its batches, its rates, its state operators and its runs.

use super::query::{KeptBatch, OperatorFigures, Query};
use crate::analysis::Evidence;
use crate::diagnosis::{
    ChartGroup, ChartSeries, Colour, Column, ColumnChart, Finding, Section, SectionTable, ShownIn,
    Unit,
};
use crate::kinds::spark::batch::{Batch, Operator, OperatorTime};
use crate::language::{Message, message, text, units};
use crate::model::{Clock, zone};

const WIDE_COLUMNS: usize = 160;
const NARROW_COLUMNS: usize = 60;
const CHARTED_OPERATORS: usize = 6;
const LISTED: usize = 30;

pub fn of_query(job: &Evidence<'_, '_>, query: &Query<'_>, findings: &[Finding]) -> Vec<Section> {
    let wide = |section| Batches::at_most(WIDE_COLUMNS, query, findings, section);
    let is_behind = findings
        .iter()
        .any(|finding| finding.kind() == "falling_behind");
    let sections = [
        Some(phases(job, query, &wide("batches"))),
        rates(&wide("rates"), is_behind),
        operators(query, findings),
        Some(runs(query)),
    ];
    sections.into_iter().flatten().collect()
}

/// The batches that a chart has room for.
struct Batches<'a> {
    kept: Vec<KeptBatch<'a>>,
    columns: Vec<Column>,
}

impl<'a> Batches<'a> {
    /// Where neighbours share a column the slowest stands for them, so that no spike is lost.
    fn at_most(
        most: usize,
        query: &Query<'a>,
        findings: &[Finding],
        section: &'static str,
    ) -> Self {
        let chunks = query
            .batches
            .chunks(query.batches.len().div_ceil(most).max(1));
        let kept: Vec<KeptBatch<'a>> = chunks
            .filter_map(|chunk| chunk.iter().copied().max_by_key(KeptBatch::duration_ns))
            .collect();
        let shown = findings
            .iter()
            .filter(|finding| finding.shown_in() == Some(ShownIn::Section(section)));
        let is_marked = |kept: &KeptBatch<'_>| {
            shown.clone().any(|Finding { selection, .. }| {
                selection
                    .numbers
                    .as_ref()
                    .is_some_and(|numbers| numbers.contains(&kept.batch.id))
                    && selection
                        .table
                        .as_ref()
                        .is_none_or(|run| run == kept.run_id())
            })
        };
        let columns = kept.iter().enumerate().map(|(position, batch)| Column {
            number: batch.batch.id,
            start_ns: batch.record.timeline.start_ns(),
            total: batch.duration_ns(),
            follows_break: position > 0 && kept[position - 1].run_id() != batch.run_id(),
            is_marked: is_marked(batch),
            record: batch.record.trace_id,
        });
        Self {
            columns: columns.collect(),
            kept,
        }
    }

    fn series(
        &self,
        name: Message,
        colour: Colour,
        value: impl Fn(&KeptBatch<'_>) -> Option<f64>,
    ) -> ChartSeries {
        ChartSeries {
            name,
            colour,
            values: self.kept.iter().map(value).collect(),
        }
    }

    /// `None` where no batch has a value.
    fn lines(&self, title: Message, unit: Unit, series: Vec<ChartSeries>) -> Option<ColumnChart> {
        let has_values = series
            .iter()
            .any(|series| series.values.iter().any(Option::is_some));
        has_values.then(|| ColumnChart {
            title,
            unit,
            columns: self.columns.clone(),
            series,
            is_stacked: false,
        })
    }
}

fn phases(job: &Evidence<'_, '_>, query: &Query<'_>, batches: &Batches<'_>) -> Section {
    let phases = job
        .scope
        .ranking
        .in_pipeline_order()
        .into_iter()
        .take(LISTED);
    let series = phases.map(|phase| {
        batches.series(
            Message::stage(phase.id),
            Colour::OfStage(phase.id),
            |kept| Some(kept.phase_ns(phase.id) as f64),
        )
    });
    let title = message!("heading-batches-by-phase");
    let chart = ColumnChart {
        title: title.clone(),
        unit: Unit::Nanoseconds,
        columns: batches.columns.clone(),
        series: series.collect(),
        is_stacked: true,
    };
    let shown = batches.kept.len();
    let all = job.scope.outcomes.records;
    Section {
        subtitle: Some(if query.runs.len() > 1 {
            message!("zone-with-restarts", zone = zone::name())
        } else {
            Message::verbatim(zone::name())
        }),
        caption: ((shown as u64) < all)
            .then(|| message!("batches-shown", shown = shown, all = units::count(all))),
        chart: Some(chart),
        ..Section::new("batches", title)
    }
}

fn rates(batches: &Batches<'_>, is_behind: bool) -> Option<Section> {
    let line = |name, colour, rate: fn(&Batch) -> Option<f64>| {
        batches.series(name, colour, |kept| rate(kept.batch))
    };
    let series = vec![
        line(message!("series-input"), Colour::Second, |batch| {
            batch.input_rows_per_s
        }),
        line(message!("series-processed"), Colour::First, |batch| {
            batch.processed_rows_per_s
        }),
    ];
    let title = message!("heading-input-and-processing");
    Some(Section {
        subtitle: Some(message!("rows-a-second")),
        warning: is_behind.then(|| message!("input-outran-processing")),
        chart: Some(batches.lines(title.clone(), Unit::Count, series)?),
        ..Section::new("rates", title)
    })
}

fn operators(query: &Query<'_>, findings: &[Finding]) -> Option<Section> {
    if query.operators.is_empty() {
        return None;
    }
    let headings = vec![
        message!("heading-operator"),
        message!("heading-state-rows"),
        message!("heading-updated"),
        message!("heading-removed"),
        message!("heading-dropped"),
        message!("heading-update-time"),
        message!("heading-removal-time"),
        message!("heading-commit-time"),
        message!("heading-memory"),
        message!("heading-partitions"),
        message!("heading-stores"),
    ];
    let rows = query
        .operators
        .iter()
        .take(LISTED)
        .map(operator_row)
        .collect();
    let narrow = Batches::at_most(NARROW_COLUMNS, query, findings, "operators");
    let charted = query.operators.iter().take(CHARTED_OPERATORS);
    Some(Section {
        caption: Some(message!("state-operators-caption")),
        table: Some(SectionTable {
            headings,
            rows,
            ends_in_text: false,
        }),
        small_charts: charted
            .map(|figures| operator_charts(&figures.latest.name, &narrow))
            .collect(),
        ..Section::new("operators", message!("heading-state-operators"))
    })
}

fn operator_row(figures: &OperatorFigures<'_>) -> Vec<Message> {
    let latest = figures.latest;
    let totals = figures.totals;
    let mean = |ns: f64| units::mean(ns, Clock::Millisecond);
    let time_cell = |time| {
        let over_all_tasks = mean(figures.times(time)?.mean_ns);
        Some(match figures.mean_for_each_task_ns(time) {
            Some(for_each_ns) => format!("{over_all_tasks} ({})", mean(for_each_ns)),
            None => over_all_tasks,
        })
    };
    let cells = [
        Some(text::name(&latest.name)),
        latest.rows_total.map(units::count),
        totals.rows_updated.map(units::count),
        totals.rows_removed.map(units::count),
        totals.rows_dropped_by_watermark.map(units::count),
        time_cell(OperatorTime::Update),
        time_cell(OperatorTime::Removal),
        time_cell(OperatorTime::Commit),
        latest.memory_bytes.map(units::bytes),
        latest.shuffle_partitions.map(units::count),
        latest.state_store_instances.map(units::count),
    ];
    cells
        .into_iter()
        .map(|cell| Message::verbatim(cell.unwrap_or_else(|| "–".to_owned())))
        .collect()
}

fn operator_charts(operator: &str, batches: &Batches<'_>) -> ChartGroup {
    let line = |name, colour, value: &dyn Fn(&Operator) -> Option<u64>| {
        batches.series(name, colour, |kept| {
            Some(value(kept.batch.operator(operator)?)? as f64)
        })
    };
    let times = |time_ns: fn(&Operator, OperatorTime) -> Option<u64>| {
        vec![
            line(message!("series-update"), Colour::First, &|state| {
                time_ns(state, OperatorTime::Update)
            }),
            line(message!("series-removal"), Colour::Second, &|state| {
                time_ns(state, OperatorTime::Removal)
            }),
            line(message!("series-commit"), Colour::Third, &|state| {
                time_ns(state, OperatorTime::Commit)
            }),
        ]
    };
    let rows = vec![line(message!("series-rows"), Colour::First, &|state| {
        state.rows_total
    })];
    let changes = vec![
        line(message!("series-updated"), Colour::First, &|state| {
            state.rows_updated
        }),
        line(message!("series-removed"), Colour::Second, &|state| {
            state.rows_removed
        }),
        line(message!("series-dropped"), Colour::Third, &|state| {
            state.rows_dropped_by_watermark
        }),
    ];
    let memory = vec![line(message!("series-memory"), Colour::First, &|state| {
        state.memory_bytes
    })];
    let stores = vec![
        line(message!("series-partitions"), Colour::First, &|state| {
            state.shuffle_partitions
        }),
        line(message!("series-stores"), Colour::SecondDashed, &|state| {
            state.state_store_instances
        }),
    ];
    let charts = [
        batches.lines(message!("heading-rows-in-total"), Unit::Count, rows),
        batches.lines(message!("heading-rows-changed"), Unit::Count, changes),
        batches.lines(message!("heading-memory"), Unit::Bytes, memory),
        batches.lines(
            message!("heading-time-over-tasks"),
            Unit::Nanoseconds,
            times(Operator::time_ns),
        ),
        batches.lines(
            message!("heading-time-for-each-task"),
            Unit::Nanoseconds,
            times(Operator::time_for_each_task_ns),
        ),
        batches.lines(
            message!("heading-partitions-and-stores"),
            Unit::Count,
            stores,
        ),
    ];
    ChartGroup {
        name: text::name(operator),
        charts: charts.into_iter().flatten().collect(),
    }
}

fn runs(query: &Query<'_>) -> Section {
    let latest = &query.runs[query.runs.len().saturating_sub(LISTED)..];
    let rows = latest.iter().map(|run| {
        let batches = run.numbers.map(|(first, last)| format!("{first} – {last}"));
        vec![
            Message::verbatim(text::name(&run.id)),
            Message::verbatim(run.start_ns.map(units::time).unwrap_or_default()),
            Message::verbatim(batches.unwrap_or_default()),
            run.failure
                .as_deref()
                .map_or_else(|| Message::verbatim(""), Message::quoting),
        ]
    });
    let headings = vec![
        message!("heading-run"),
        message!("heading-start"),
        message!("heading-batches"),
        message!("heading-failure"),
    ];
    Section {
        table: Some(SectionTable {
            headings,
            rows: rows.collect(),
            ends_in_text: true,
        }),
        ..Section::new("runs", message!("heading-runs"))
    }
}
