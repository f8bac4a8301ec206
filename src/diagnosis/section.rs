//! Charts and tables that one kind adds to a job's view, in a form that any kind can use.

use crate::language::Message;
use crate::model::{StageId, TraceId};

#[derive(Clone, Debug)]
pub struct Section {
    /// What a finding calls it, to link to it.
    pub id: &'static str,
    pub title: Message,
    pub subtitle: Option<Message>,
    pub caption: Option<Message>,
    pub warning: Option<Message>,
    pub table: Option<SectionTable>,
    /// As wide as the page.
    pub chart: Option<ColumnChart>,
    pub small_charts: Vec<ChartGroup>,
}

impl Section {
    pub fn new(id: &'static str, title: Message) -> Self {
        Self {
            id,
            title,
            subtitle: None,
            caption: None,
            warning: None,
            table: None,
            chart: None,
            small_charts: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct SectionTable {
    /// The first is that of the rows' names.
    pub headings: Vec<Message>,
    pub rows: Vec<Vec<Message>>,
    /// The last column holds words, and not figures.
    pub ends_in_text: bool,
}

#[derive(Clone, Debug)]
pub struct ChartGroup {
    pub name: String,
    pub charts: Vec<ColumnChart>,
}

/// Values for a row of numbered things, such as batches. The time between them takes no room.
#[derive(Clone, Debug)]
pub struct ColumnChart {
    pub title: Message,
    pub unit: Unit,
    pub columns: Vec<Column>,
    pub series: Vec<ChartSeries>,
    /// As bars that add up. Otherwise each series is a line.
    pub is_stacked: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Count,
    Nanoseconds,
    Bytes,
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub number: u64,
    pub record: TraceId,
    pub start_ns: u64,
    /// What its stacked values add up to.
    pub total: u64,
    /// It is the first after a restart.
    pub follows_break: bool,
    /// A finding is about it.
    pub is_marked: bool,
}

#[derive(Clone, Debug)]
pub struct ChartSeries {
    pub name: Message,
    pub colour: Colour,
    /// One for each column.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Colour {
    OfStage(StageId),
    First,
    Second,
    /// For a line that often lies on the first.
    SecondDashed,
    Third,
}
