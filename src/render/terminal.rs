//! The summary on the terminal.

use std::fmt::Write;

use comfy_table::{CellAlignment, Table, presets};

use super::{text, units};
use crate::analysis::{Analysis, Latency, Scope};
use crate::ingest::Reading;
use crate::model::{Clock, MILLISECOND_NS};

const LISTED_ROWS: usize = 10;
const SLOWEST_RECORDS: usize = 3;
const LISTED_GAPS: usize = 20;
const SMALLEST_LISTED_GAP_NS: u64 = 10 * MILLISECOND_NS;
const DAMAGE_EXAMPLES: usize = 10;

/// Aligned columns. A heading that starts with `<` is for text, and its column is aligned to the left.
pub fn table<R: IntoIterator<Item = String>>(headings: &[&str], rows: impl IntoIterator<Item = R>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(headings.iter().map(|heading| heading.trim_start_matches('<')));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().collect::<Vec<_>>()));
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((2, 0));
        column.set_cell_alignment(if heading.starts_with('<') { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt() + "\n"
}

fn percentiles(latency: Option<Latency>, clock: Clock) -> [String; 4] {
    latency.map(|latency| latency.headline().map(|(_, ns)| units::measured(ns, clock))).unwrap_or_default()
}

fn note_the_rest(out: &mut String, total: usize, noun: &str) {
    if total > LISTED_ROWS {
        _ = writeln!(out, "  and {}", units::counted((total - LISTED_ROWS) as u64, &format!("more {noun}")));
    }
}

pub fn summary(analysis: &Analysis<'_>, reading: &Reading) -> String {
    let run = &analysis.run;
    let jobs = match &analysis.jobs[..] {
        [job] => format!("job {}", text::name(job.id)),
        jobs => units::counted(jobs.len() as u64, "job"),
    };
    let mut out = format!(
        "{} from {jobs} in {}, {}\n",
        units::counted(run.outcomes.records, "record"),
        units::counted(reading.files, "file"),
        units::time_range(run.first_start_ns, run.last_start_ns),
    );
    out += &stages(run);
    if analysis.jobs.len() > 1 {
        out += &job_table(analysis);
    }
    if !run.slowest.is_empty() {
        let rows = run.slowest.iter().take(SLOWEST_RECORDS).map(|record| {
            [units::measured(record.latency_ns(), run.clock), record.trace_id.to_string(), text::place(&record.origin)]
        });
        _ = write!(out, "\n{}", table(&["slowest", "<trace", "<file"], rows));
    }
    let remarks = [
        (run.outcomes.errors(), "ended in a sink error"),
        (run.outcomes.truncated, "ended before the sink (truncated)"),
        (run.outcomes.stepped_back, "had a clock that stepped back"),
        (reading.filtered, "did not pass the filters"),
    ];
    let remarks: Vec<_> = remarks.iter().filter(|(count, _)| *count > 0).collect();
    out += if remarks.is_empty() { "" } else { "\n" };
    for (count, what) in remarks {
        _ = writeln!(out, "{} {what}.", units::counted(*count, "record"));
    }
    out
}

fn stages(scope: &Scope<'_>) -> String {
    let Some(end_to_end) = scope.end_to_end else { return "No record has two stamps, so none has a latency.\n".into() };
    let row = |name, latency: Latency, shares: [String; 2]| {
        [name, units::mean(latency.mean_ns, scope.clock)]
            .into_iter()
            .chain(percentiles(Some(latency), scope.clock))
            .chain(shares)
    };
    let stages = scope.ranking.stages.iter().take(LISTED_ROWS);
    let stages = stages.map(|it| row(text::name(&it.name), it.latency, [it.share, it.tail_share].map(units::percent)));
    let rows = [row("end to end".to_owned(), end_to_end, Default::default())].into_iter().chain(stages);
    let mut out = format!("\n{}", table(&["<stage", "mean", "p50", "p95", "p99", "max", "of time", "of tail"], rows));
    note_the_rest(&mut out, scope.ranking.stages.len(), "stage");
    out
}

fn job_table(analysis: &Analysis<'_>) -> String {
    let rows = analysis.jobs_by_p99().into_iter().take(LISTED_ROWS).map(|job| {
        let head = [text::name(job.id), units::count(job.scope.outcomes.records)];
        head.into_iter().chain(percentiles(job.scope.end_to_end, job.scope.clock))
    });
    let mut out = format!("\n{}", table(&["<job", "records", "p50", "p95", "p99", "max"], rows));
    note_the_rest(&mut out, analysis.jobs.len(), "job");
    out
}

/// What `--bottleneck` lists.
pub fn longest_gaps(analysis: &Analysis<'_>) -> String {
    let mut gaps = analysis.longest_gaps();
    gaps.retain(|gap| gap.duration_ns > SMALLEST_LISTED_GAP_NS);
    gaps.truncate(LISTED_GAPS);
    let threshold = units::duration(SMALLEST_LISTED_GAP_NS);
    if gaps.is_empty() {
        return format!("\nNo gap between two stamps is over {threshold}.\n");
    }
    let rows = gaps.iter().map(|gap| {
        let (stamps, record) = (gap.record.timeline.stamps(), gap.record);
        let pair = stamps.windows(2).find(|pair| pair[1].stage() == gap.stage);
        let between =
            pair.map(|pair| format!("{} -> {}", text::name(pair[0].kind.name()), text::name(pair[1].kind.name())));
        [
            units::exact(gap.duration_ns, record.timeline.clock),
            text::name(&gap.stage.to_string()),
            between.unwrap_or_default(),
            record.trace_id.to_string(),
            text::place(&record.origin),
        ]
    });
    format!("\nThe largest gaps over {threshold}:\n{}", table(&["gap", "<stage", "<between", "<trace", "<file"], rows))
}

/// For standard error: what was skipped or left out.
pub fn warnings(reading: &Reading) -> String {
    let mut out = String::new();
    let examples = reading.damage.examples(DAMAGE_EXAMPLES);
    for (origin, cause) in &examples {
        _ = writeln!(out, "warning: {}: {}", text::place(origin), text::printable(cause));
    }
    match reading.damage.count() {
        0 => {}
        1 => out += "warning: skipped 1 damaged line or file\n",
        count => {
            let unnamed = count - examples.len() as u64;
            let unnamed =
                if unnamed > 0 { format!(", {} of them not listed", units::count(unnamed)) } else { String::new() };
            _ = writeln!(out, "warning: skipped {} damaged lines or files{unnamed}", units::count(count));
        }
    }
    for (kind, &count) in &reading.left_out {
        _ = writeln!(out, "note: left out {} of kind {}", units::counted(count, "value"), kind.name());
    }
    out
}
