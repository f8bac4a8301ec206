//! The charts and tables that a kind adds to a job's view.

use askama::Template;

use crate::language::{Message, Voice};
use crate::render::charts::{self, FULL_WIDTH, Svg, THIRD_WIDTH};
use crate::report::{ChartGroup, ColumnChart, Section, SectionTable};

#[derive(Template)]
#[template(path = "section.html")]
pub struct SectionCard {
    id: String,
    title: String,
    subtitle: Option<String>,
    caption: Option<String>,
    warning: Option<String>,
    chart: Option<Figure>,
    table: Option<Table>,
    /// Each group with its name.
    small_charts: Vec<(String, Vec<Figure>)>,
}

impl askama::filters::HtmlSafe for SectionCard {}

struct Figure {
    title: String,
    /// Names with their colours' classes.
    legend: Vec<(String, String)>,
    svg: Svg,
}

struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
    ends_in_text: bool,
}

impl SectionCard {
    /// `None` for a section that is only a chart, in a view with no room for charts.
    pub fn of(section: &Section, view_id: &str, has_charts: bool, voice: Voice) -> Option<Self> {
        if !has_charts && section.table.is_none() {
            return None;
        }
        let say = |message: &Option<Message>| message.as_ref().map(|message| message.text(voice));
        let wide = |chart: &ColumnChart| {
            Figure::of(
                chart,
                (FULL_WIDTH, if chart.is_stacked { 280 } else { 190 }),
                voice,
            )
        };
        let small = |group: &ChartGroup| {
            let figures = group
                .charts
                .iter()
                .map(|chart| Figure::of(chart, (THIRD_WIDTH, 150), voice));
            (group.name.clone(), figures.collect())
        };
        Some(Self {
            id: format!("{view_id}-{}", section.id),
            title: section.title.text(voice),
            subtitle: say(&section.subtitle),
            caption: say(&section.caption),
            warning: say(&section.warning),
            chart: section.chart.as_ref().filter(|_| has_charts).map(wide),
            table: section.table.as_ref().map(|table| Table::of(table, voice)),
            small_charts: section
                .small_charts
                .iter()
                .filter(|_| has_charts)
                .map(small)
                .collect(),
        })
    }
}

impl Figure {
    fn of(chart: &ColumnChart, size: (u32, u32), voice: Voice) -> Self {
        let named = chart
            .series
            .iter()
            .filter(|_| chart.is_stacked || chart.series.len() > 1);
        Self {
            title: chart.title.text(voice),
            legend: named
                .map(|series| (series.name.text(voice), charts::colour_class(series.colour)))
                .collect(),
            svg: charts::columns(chart, size, voice),
        }
    }
}

impl Table {
    fn of(table: &SectionTable, voice: Voice) -> Self {
        let say = |cells: &Vec<Message>| cells.iter().map(|cell| cell.text(voice)).collect();
        Self {
            headings: say(&table.headings),
            rows: table.rows.iter().map(say).collect(),
            ends_in_text: table.ends_in_text,
        }
    }
}
