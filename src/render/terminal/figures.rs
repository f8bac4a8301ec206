//! The tables of stages, jobs, slowest records and longest gaps.

use std::fmt::Write;

use super::table;
use crate::language::{Voice, message, text, units};
use crate::model::{Clock, MILLISECOND_NS};
use crate::report::{Gap, Job, Latency, Report};

const LISTED_RECORDS: usize = 3;
const SMALLEST_LISTED_GAP_NS: u64 = 10 * MILLISECOND_NS;

/// Of a column of figures. The page's headings serve, in lower case.
pub fn heading(text: String) -> String {
    text.to_lowercase()
}

/// Of a column of words.
pub fn text_heading(text: String) -> String {
    format!("<{}", heading(text))
}

fn percentile_headings(voice: Voice) -> [String; 4] {
    [
        "p50".to_owned(),
        "p95".to_owned(),
        "p99".to_owned(),
        voice.say("label-max"),
    ]
}

fn percentiles(latency: Option<Latency>, clock: Clock) -> [String; 4] {
    latency
        .map(|latency| latency.headline().map(|(_, ns)| units::measured(ns, clock)))
        .unwrap_or_default()
}

pub fn stages(report: &Report, most: usize, voice: Voice) -> String {
    let run = &report.run;
    let Some(end_to_end) = run.end_to_end else {
        return String::new();
    };
    let has_waits = report.kind.is_rows();
    let mut headings = vec![
        text_heading(voice.say("heading-stage")),
        voice.say("label-mean"),
    ];
    headings.extend(percentile_headings(voice));
    headings.push(voice.say("label-spent"));
    headings.extend(has_waits.then(|| voice.say("label-caused")));
    headings.push(voice.say("label-of-tail"));

    let times = |name: String, latency: Latency| {
        let mut cells = vec![name, units::mean(latency.mean_ns, run.clock)];
        cells.extend(percentiles(Some(latency), run.clock));
        cells
    };
    let mut rows = vec![times(voice.say("label-end-to-end"), end_to_end)];
    let unfolded = run
        .stages_by_cause()
        .into_iter()
        .filter(|stage| !stage.is_folded);
    let unfolded = Vec::from_iter(unfolded);
    for stage in unfolded.iter().take(most) {
        let mut cells = times(voice.stage_name(stage.figures.id), stage.figures.latency);
        cells.push(units::percent(stage.figures.share));
        cells.extend(has_waits.then(|| units::percent(stage.caused_share)));
        cells.push(units::difference(stage.figures.tail_ns(), run.clock));
        rows.push(cells);
    }
    let mut out = format!("\n{}", table(&headings, rows));
    let more = match unfolded.len() > most {
        true => Some(message!("more-stages", count = run.stages.len() - most)),
        false => run.folded_stages(),
    };
    out.extend(more.map(|more| format!("  {}\n", more.text(voice))));
    out
}

pub fn jobs(report: &Report, most: usize, voice: Voice) -> String {
    let mut jobs = report.ranked_jobs();
    // Those with a finding or a limiting stage come first.
    jobs.sort_by_key(|job| {
        job.diagnosis.findings.is_empty() && job.diagnosis.verdict.stage.is_none()
    });
    let has_rates = jobs.iter().any(|job| job.diagnosis.throughput.is_some());
    let mut headings = vec![
        text_heading(voice.say("heading-job")),
        heading(voice.say("heading-record-count")),
    ];
    headings.extend(has_rates.then(|| heading(voice.say("heading-rate"))));
    headings.extend(percentile_headings(voice));
    headings.extend([
        text_heading(voice.say("heading-limit")),
        text_heading(voice.say("heading-findings")),
    ]);

    let row = |job: &&Job| {
        let diagnosis = &job.diagnosis;
        let rate = diagnosis
            .throughput
            .as_ref()
            .map(|throughput| units::rough_count(throughput.rows_per_s));
        let mut kinds: Vec<&str> = diagnosis
            .findings
            .iter()
            .map(|finding| finding.kind())
            .collect();
        kinds.dedup();
        let mut cells = vec![
            text::name(&job.name),
            units::count(job.figures.outcomes.records),
        ];
        cells.extend(has_rates.then(|| rate.unwrap_or_default()));
        cells.extend(percentiles(job.figures.end_to_end, job.figures.clock));
        let component = diagnosis.verdict.component.as_deref();
        cells.push(component.map(text::name).unwrap_or_default());
        cells.push(kinds.join(", "));
        cells
    };
    let rows = jobs.iter().take(most).map(row);
    let mut out = format!("\n{}", table(&headings, rows));
    if jobs.len() > most {
        let more = message!("more-jobs", count = jobs.len() - most);
        _ = writeln!(out, "  {}", more.text(voice));
    }
    out
}

pub fn slowest(report: &Report, voice: Voice) -> String {
    if report.slowest.is_empty() {
        return String::new();
    }
    let headings = [
        heading(voice.say("caption-slowest")),
        text_heading(voice.say("label-trace")),
        text_heading(voice.say("label-file")),
    ];
    let rows = report.slowest.iter().take(LISTED_RECORDS).map(|record| {
        [
            units::measured(record.latency_ns(), report.run.clock),
            record.trace_id.to_string(),
            text::place(&record.origin),
        ]
    });
    format!("\n{}", table(&headings, rows))
}

/// What `--bottleneck` lists.
pub fn longest_gaps(report: &Report, voice: Voice) -> String {
    let gaps: Vec<&Gap> = report
        .longest_gaps
        .iter()
        .filter(|gap| gap.duration_ns > SMALLEST_LISTED_GAP_NS)
        .collect();
    let threshold = units::duration(SMALLEST_LISTED_GAP_NS);
    if gaps.is_empty() {
        return format!(
            "\n{}\n",
            message!("no-long-gap", threshold = threshold).text(voice)
        );
    }
    let headings = [
        voice.say("label-gap"),
        text_heading(voice.say("heading-stage")),
        text_heading(voice.say("label-between")),
        text_heading(voice.say("label-trace")),
        text_heading(voice.say("label-file")),
    ];
    let rows = gaps.iter().map(|gap| {
        let between = gap
            .stamps
            .map(|[from, to]| format!("{} -> {}", text::name(from.name()), text::name(to.name())));
        [
            units::measured(gap.duration_ns, gap.record.timeline.clock),
            voice.stage_name(gap.stage),
            between.unwrap_or_default(),
            gap.record.trace_id.to_string(),
            text::place(&gap.record.origin),
        ]
    });
    format!(
        "\n{}\n{}",
        message!("longest-gaps", threshold = threshold).text(voice),
        table(&headings, rows)
    )
}
