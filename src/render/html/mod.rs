//! The report: one HTML file that needs nothing else.

mod advice;
mod assets;
mod comparison;
mod explorer;
mod figures;
mod findings;
mod flames;
pub mod history;
mod lineage;
mod listing;
mod page;
mod pipeline;
mod sections;
mod story;
mod view;

use std::ops::Range;
use std::{fmt, io};

use askama::Template;
use rayon::prelude::*;

use crate::language::Voice;
use crate::report::{Allowance, MOST_CHARTED_JOBS, Report};
use page::Page;
use view::Views;

const MOST_BYTES: usize = 2_000_000;
/// These nearly always have room, so their charts are drawn while the explorer's records are packed.
const EARLY_CHARTED_JOBS: usize = 4;
const FEWEST_CHART_BYTES: usize = 20_000;

/// What the page tells its reader to run, quoted for a shell.
#[derive(Default)]
pub struct Commands {
    /// The command that makes the page again.
    pub report: String,
    /// The paths, as `staintrace show ID` takes them.
    pub paths: String,
}

/// The page is at most 2 MB. Jobs get their charts in order of rank while there is room, and where even the first has
/// none, every list is cut.
pub fn write(
    report: &Report,
    commands: &Commands,
    voice: Voice,
    out: &mut dyn io::Write,
) -> io::Result<()> {
    render(report, commands, voice, out).map_err(askama::Error::into_io_error)
}

fn render(
    report: &Report,
    commands: &Commands,
    voice: Voice,
    out: &mut dyn io::Write,
) -> askama::Result<()> {
    let ranked = report.ranked_jobs();
    let comparison = match &report.comparison {
        Some(comparison) => comparison::section(comparison, voice)?,
        None => String::new(),
    };
    let mut allowance = Allowance::FULL;
    let mut lineage: Option<lineage::Section> = None;
    loop {
        let viewed = &ranked[..ranked.len().min(allowance.job_views)];
        let views = Views {
            report,
            ranked: &ranked,
            comparison: &comparison,
            allowance,
            group_rows: allowance.rows_for_each(
                viewed
                    .iter()
                    .flat_map(|job| [job.tables.len(), job.tasks.len()]),
            ),
            voice,
        };
        let early = viewed.len().min(EARLY_CHARTED_JOBS);
        let (explorer, (plain, early_charted)) = rayon::join(
            || {
                if lineage
                    .as_ref()
                    .is_none_or(|section| !section.fits(allowance.graph_bytes))
                {
                    let section =
                        |diagram| lineage::Section::of(diagram, allowance.graph_bytes, voice.lang);
                    lineage = report.diagram.as_ref().map(section);
                }
                explorer::Explorer::of(&report.selection, allowance.record_bytes, voice)
            },
            || {
                rayon::join(
                    || plain_views(&views, viewed.len()),
                    || charted_views(&views, 1..early),
                )
            },
        );
        let mut shown = plain?;
        let frame = Page {
            voice,
            report,
            views: &[],
            explorer: &explorer,
            lineage: lineage.as_ref(),
            most_damage: allowance.damage,
            commands,
        };
        let length = length_of(&frame)? + shown.iter().map(|view| view.len() + 1).sum::<usize>();
        if let Some(reduced) = allowance.reduced().filter(|_| length > MOST_BYTES) {
            allowance = reduced;
            continue;
        }

        let room = MOST_BYTES.saturating_sub(length);
        let most_charted = viewed
            .len()
            .min(MOST_CHARTED_JOBS)
            .min(1 + room / FEWEST_CHART_BYTES);
        let mut charted = early_charted?;
        charted.extend(charted_views(&views, early..most_charted)?);
        charted.truncate(most_charted.saturating_sub(1));
        // The overview and the first job have their charts already.
        replace_while_there_is_room(shown.iter_mut().skip(2), charted, room);
        let page = Page {
            views: &shown,
            ..frame
        };
        return page.write_into(out).map_err(askama::Error::custom);
    }
}

/// In bytes, without the cost of keeping them.
fn length_of(page: &Page<'_>) -> askama::Result<usize> {
    struct Counter(usize);

    impl fmt::Write for Counter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }

    let mut counter = Counter(0);
    page.render_into(&mut counter)?;
    Ok(counter.0)
}

/// The overview, if there are several jobs, and then the jobs. Only the first job has charts.
fn plain_views(views: &Views<'_>, jobs: usize) -> askama::Result<Vec<String>> {
    let overview = (views.ranked.len() > 1).then(|| views.overview());
    let of_jobs = (0..jobs)
        .into_par_iter()
        .map(|rank| views.of_job(rank, rank == 0));
    overview.into_par_iter().chain(of_jobs).collect()
}

fn charted_views(views: &Views<'_>, ranks: Range<usize>) -> askama::Result<Vec<String>> {
    ranks
        .into_par_iter()
        .map(|rank| views.of_job(rank, true))
        .collect()
}

fn replace_while_there_is_room<'a>(
    views: impl Iterator<Item = &'a mut String>,
    larger: Vec<String>,
    mut room: usize,
) {
    for (view, larger) in views.zip(larger) {
        let Some(left) = (room + view.len()).checked_sub(larger.len()) else {
            return;
        };
        room = left;
        *view = larger;
    }
}
