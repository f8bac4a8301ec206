//! The report: one HTML file that needs nothing else.

mod assets;
mod comparison;
mod explorer;
mod figures;
mod lineage;
mod listing;
mod pipeline;
mod rates;
mod streaming;
mod view;

use std::ops::Range;

use askama::Template;
use rayon::prelude::*;

use super::words::{Lang, Terms, say};
use super::{text, units};
use crate::analysis::Analysis;
use crate::ingest::Reading;
use crate::language::Voice;
use crate::model::Component;
use crate::report::selection::RecordSelection;

const MOST_BYTES: usize = 2_000_000;
const MOST_CHARTED_JOBS: usize = 32;
/// These nearly always have room, so their charts are drawn while the explorer's records are packed.
const EARLY_CHARTED_JOBS: usize = 4;
const FEWEST_CHART_BYTES: usize = 20_000;
const MOST_STAMPS: usize = 100;

/// How much of each open-ended part the page holds.
#[derive(Clone, Copy)]
struct Allowance {
    listed_jobs: usize,
    /// Of the listed jobs, how many get a view of their own.
    job_views: usize,
    /// Tables and tasks, over all jobs.
    group_rows: usize,
    record_bytes: usize,
    graph_bytes: usize,
    damage: usize,
}

impl Allowance {
    const FULL: Self = Self {
        listed_jobs: 1_000,
        job_views: 120,
        group_rows: 2_600,
        record_bytes: 600_000,
        graph_bytes: 700_000,
        damage: 50,
    };

    fn reduced(self) -> Self {
        let less = |count: usize| (count * 2).div_ceil(3).min(count.saturating_sub(1)).max(1);
        Self {
            listed_jobs: less(self.listed_jobs),
            job_views: less(self.job_views),
            group_rows: less(self.group_rows),
            record_bytes: less(self.record_bytes),
            graph_bytes: less(self.graph_bytes),
            damage: less(self.damage),
        }
    }
}

/// What the page says about its own making, and what it is compared with.
pub struct Provenance<'a> {
    pub reading: &'a Reading,
    /// The command that makes it again.
    pub command: String,
    pub comparison: Option<&'a crate::report::Comparison>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    lang: Lang,
    terms: Terms,
    /// CSS that holds nothing from the input.
    colours: String,
    title: String,
    is_one_job: bool,
    has_records: bool,
    urgent_notes: Vec<String>,
    /// Already markup.
    views: &'a [String],
    explorer: &'a explorer::Explorer,
    lineage: Option<&'a lineage::Section>,
    stamps: Vec<[String; 5]>,
    facts: Vec<(String, String)>,
    damage: Vec<(String, String)>,
    unlisted_damage: u64,
    command: &'a str,
}

/// The page is at most 2 MB. Jobs get their charts in order of rank while there is room, and where even the first has
/// none, every list is cut.
pub fn report(
    analysis: &Analysis<'_>,
    provenance: &Provenance<'_>,
    lang: Lang,
) -> askama::Result<String> {
    let ranked = analysis.jobs_by_p99();
    let mut allowance = Allowance::FULL;
    let voice = crate::language::Voice {
        lang,
        kind: analysis.kind.name(),
    };
    let comparison = provenance
        .comparison
        .map(|comparison| comparison::section(comparison, voice));
    let comparison = comparison.transpose()?.unwrap_or_default();
    let mut lineage = None::<lineage::Section>;
    loop {
        let jobs = &ranked[..ranked.len().min(allowance.job_views)];
        let rows = listing::rows_for_each(jobs, allowance.group_rows);
        let job_view = |index: usize, has_charts| {
            view::of_job(
                jobs[index],
                index,
                (ranked.len() == 1).then_some(&*comparison),
                has_charts,
                rows,
                lang,
            )
        };
        let charted_views = |indexes: Range<usize>| {
            indexes
                .into_par_iter()
                .map(|index| job_view(index, true))
                .collect::<askama::Result<Vec<_>>>()
        };
        let early = jobs.len().min(EARLY_CHARTED_JOBS);
        let (explorer, (views, early_charted)) = rayon::join(
            || {
                lineage = lineage
                    .take()
                    .filter(|section| section.fits(allowance.graph_bytes))
                    .or_else(|| {
                        let diagram = crate::report::lineage::Diagram::of(analysis)?;
                        Some(lineage::Section::of(&diagram, allowance.graph_bytes, lang))
                    });
                let selection = RecordSelection::of(analysis, jobs, rows, allowance.record_bytes);
                let voice = Voice {
                    lang,
                    kind: analysis.kind.name(),
                };
                explorer::Explorer::of(&selection, allowance.record_bytes, voice)
            },
            || {
                let overview = (ranked.len() > 1)
                    .then(|| view::overview(analysis, &ranked, &comparison, allowance, lang));
                let plain = (0..jobs.len())
                    .into_par_iter()
                    .map(|index| job_view(index, index == 0));
                (
                    overview
                        .into_par_iter()
                        .chain(plain)
                        .collect::<askama::Result<Vec<String>>>(),
                    charted_views(1..early),
                )
            },
        );
        let mut views = views?;
        let mut html = String::with_capacity(MOST_BYTES);
        let mut render = |views: &[String]| {
            html.clear();
            Page {
                lineage: lineage.as_ref(),
                ..Page::new(analysis, provenance, views, &explorer, allowance, lang)
            }
            .render_into(&mut html)
            .map(|()| html.len())
        };
        let length = render(&[])? + views.iter().map(|view| view.len() + 1).sum::<usize>();
        if length > MOST_BYTES && allowance.record_bytes > 1 {
            allowance = allowance.reduced();
            continue;
        }
        let mut room = MOST_BYTES.saturating_sub(length);
        let most_charted = jobs
            .len()
            .min(MOST_CHARTED_JOBS)
            .min(1 + room / FEWEST_CHART_BYTES);
        let charted = early_charted?
            .into_iter()
            .chain(charted_views(early..most_charted)?);
        for (view, charted) in views
            .iter_mut()
            .skip(2)
            .zip(charted.take(most_charted.saturating_sub(1)))
        {
            let Some(left) = (room + view.len()).checked_sub(charted.len()) else {
                break;
            };
            (room, *view) = (left, charted);
        }
        render(&views)?;
        return Ok(html);
    }
}

impl<'a> Page<'a> {
    fn new(
        analysis: &Analysis<'_>,
        provenance: &'a Provenance<'_>,
        views: &'a [String],
        explorer: &'a explorer::Explorer,
        allowance: Allowance,
        lang: Lang,
    ) -> Self {
        let counts = analysis.stamps().sorted();
        let stamps = counts.into_iter().take(MOST_STAMPS).map(|(kind, count)| {
            let (component, code) = (
                Component::of_name(kind.name()),
                kind.code().map(|code| code.to_string()),
            );
            let stage = kind.stage_ended().map(text::name).unwrap_or_default();
            [
                text::name(kind.name()),
                lang.component(component).to_owned(),
                stage,
                code.unwrap_or_default(),
                units::count(count),
            ]
        });
        let damage = provenance.reading.damage.examples(allowance.damage);
        let (jobs, terms) = (
            analysis.jobs.len(),
            Terms {
                lang,
                kind: analysis.kind,
            },
        );
        Self {
            lang,
            terms,
            colours: super::charts::distinct_colours(
                analysis
                    .run
                    .ranking
                    .stages
                    .iter()
                    .map(|it| it.id)
                    .filter(|_| !terms.has_rows()),
            ),
            title: if jobs == 1 {
                text::name(&analysis.jobs[0].name)
            } else {
                terms.apply(&say!(lang, "{jobs} jobs", "{jobs} 个作业"))
            },
            is_one_job: jobs == 1,
            has_records: analysis.run.outcomes.records > 0,
            urgent_notes: analysis
                .notes()
                .iter()
                .filter(|it| it.is_urgent())
                .map(|it| super::words::note(it, lang))
                .collect(),
            views,
            explorer,
            lineage: None,
            stamps: stamps.collect(),
            facts: input_facts(provenance.reading, lang),
            unlisted_damage: provenance.reading.damage.count() - damage.len() as u64,
            damage: damage
                .into_iter()
                .map(|(origin, cause)| (text::place(origin), text::clipped(cause, 300)))
                .collect(),
            command: &provenance.command,
        }
    }
}

fn input_facts(reading: &Reading, lang: Lang) -> Vec<(String, String)> {
    let left_out: Vec<_> = reading
        .left_out
        .iter()
        .map(|(kind, &count)| format!("{} {}", units::count(count), kind.name()))
        .collect();
    let facts = [
        (
            lang.pick("Files read", "读取的文件"),
            units::count(reading.files),
        ),
        (
            lang.pick("Of which summaries", "其中的摘要"),
            if reading.summaries > 0 {
                units::count(reading.summaries)
            } else {
                String::new()
            },
        ),
        (lang.pick("Size", "数据量"), units::bytes(reading.bytes)),
        (lang.pick("Lines", "行数"), units::count(reading.lines)),
        (
            lang.pick("Records", "记录数"),
            units::count(reading.records),
        ),
        (
            lang.pick("Filtered out", "被过滤的记录"),
            units::count(reading.filtered),
        ),
        (
            lang.pick("Directories pruned", "跳过的目录"),
            units::count(reading.pruned_directories),
        ),
        (
            lang.pick("Damaged and skipped", "损坏并跳过"),
            units::count(reading.damage.count()),
        ),
        (lang.pick("Of other kinds", "其他类型"), left_out.join(", ")),
    ];
    facts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| {
            (
                Terms {
                    lang,
                    kind: reading.kind,
                }
                .apply(name),
                value,
            )
        })
        .collect()
}
