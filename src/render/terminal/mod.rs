//! The summary on the terminal.

pub mod lineage;
mod rates;
mod records;

use std::fmt::Write;

use comfy_table::{CellAlignment, Table, presets};

pub use records::{slowest, waterfall};

use super::words::{self, Lang, Terms};
use super::{text, units};
use crate::analysis::{Analysis, Job, Latency, Note};
use crate::ingest::Reading;
use crate::model::{Clock, Kind, MILLISECOND_NS};

const LISTED_ROWS: usize = 10;
const LISTED_JOBS: usize = 15;
const SLOWEST_RECORDS: usize = 3;
const DIAGNOSED_JOBS: usize = 3;
const DIAGNOSED_QUERIES: usize = 8;
const LISTED_GAPS: usize = 20;
const SMALLEST_LISTED_GAP_NS: u64 = 10 * MILLISECOND_NS;
const DAMAGE_EXAMPLES: usize = 10;

/// Aligned columns. A heading that starts with `<` is for text, and its column is aligned to the left.
pub fn table<R: IntoIterator<Item = String>>(
    headings: &[&str],
    rows: impl IntoIterator<Item = R>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(
        headings
            .iter()
            .map(|heading| heading.trim_start_matches('<')),
    );
    table.add_rows(
        rows.into_iter()
            .map(|row| row.into_iter().collect::<Vec<_>>()),
    );
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((2, 0));
        column.set_cell_alignment(if heading.starts_with('<') {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt() + "\n"
}

fn table_in<R: IntoIterator<Item = String>>(
    terms: Terms,
    headings: &[&str],
    rows: impl IntoIterator<Item = R>,
) -> String {
    let headings: Vec<String> = headings
        .iter()
        .map(|heading| terms.apply(heading))
        .collect();
    table(&Vec::from_iter(headings.iter().map(String::as_str)), rows)
}

fn english(kind: Kind) -> Terms {
    Terms {
        lang: Lang::English,
        kind,
    }
}

fn percentiles(latency: Option<Latency>, clock: Clock) -> [String; 4] {
    latency
        .map(|latency| latency.headline().map(|(_, ns)| units::measured(ns, clock)))
        .unwrap_or_default()
}

fn note_the_rest(out: &mut String, total: usize, listed: usize, noun: &str, kind: Kind) {
    if total > listed {
        _ = writeln!(
            out,
            "  and {}",
            english(kind).apply(&units::counted(
                (total - listed) as u64,
                &format!("more {noun}")
            ))
        );
    }
}

/// The verdict comes first. With several jobs it is that of the job with the highest p99.
pub fn summary(analysis: &Analysis<'_>, reading: &Reading, lang: Lang) -> String {
    let (run, is_one_job) = (&analysis.run, analysis.jobs.len() == 1);
    let ranked = analysis.jobs_by_p99().into_iter().enumerate();
    let diagnosed = ranked.filter(|(rank, job)| {
        *rank == 0
            || run.outcomes.records == 0
            || job.verdict.limit.is_some() && job.query.is_none()
            || !job.findings.is_empty()
    });
    let (terms, most) = (
        english(analysis.kind),
        if analysis.kind == Kind::Spark {
            DIAGNOSED_QUERIES
        } else {
            DIAGNOSED_JOBS
        },
    );
    let failures = analysis
        .notes()
        .into_iter()
        .filter(Note::is_urgent)
        .map(|note| words::note(&note, lang) + "\n\n");
    let mut out: String = failures
        .chain(
            diagnosed
                .take(most)
                .map(|(_, job)| diagnosis(job, is_one_job, lang)),
        )
        .collect();
    if run.outcomes.records == 0 {
        let sources = analysis.jobs.iter().map(|job| {
            let noun = Terms {
                lang,
                kind: job.kind,
            }
            .pick("Job", "作业");
            format!(
                "{noun} {} · {}\n",
                text::name(&job.name),
                words::log_only(&job.scope, lang)
            )
        });
        return out + &sources.collect::<String>();
    }

    let jobs = if is_one_job {
        format!(
            "{} {}",
            terms.apply("job"),
            text::name(&analysis.jobs[0].name)
        )
    } else {
        terms.apply(&format!("{} jobs", analysis.jobs.len()))
    };
    let filtered = if reading.filtered > 0 {
        format!(" ({} filtered out)", units::count(reading.filtered))
    } else {
        String::new()
    };
    _ = writeln!(
        out,
        "{}{filtered} from {jobs} in {}, {}",
        terms.records(run.outcomes.records),
        units::counted(reading.files, "file"),
        units::time_range(run.first_start_ns, run.last_start_ns),
    );
    out += &stages(analysis);
    if !is_one_job {
        out += &job_table(analysis);
    }
    if !run.slowest.is_empty() {
        let rows = run.slowest.iter().take(SLOWEST_RECORDS).map(|record| {
            [
                units::measured(record.latency_ns(), run.clock),
                record.trace_id.to_string(),
                text::place(&record.origin),
            ]
        });
        _ = write!(out, "\n{}", table(&["slowest", "<trace", "<file"], rows));
    }
    let remarks: Vec<String> = match &analysis.jobs[..] {
        [job] => {
            let what_if = job
                .what_ifs
                .first()
                .map(|what_if| words::what_if(what_if, &job.scope, lang));
            what_if
                .into_iter()
                .chain(
                    job.notes
                        .iter()
                        .filter(|it| !it.is_urgent())
                        .map(|note| words::note(note, lang)),
                )
                .collect()
        }
        jobs => {
            let of_queries = jobs
                .iter()
                .flat_map(|job| job.notes.iter().map(move |note| (job, note)));
            let of_queries = of_queries.filter(|(_, note)| {
                matches!(
                    note,
                    Note::CountedTwice { .. }
                        | Note::Restarted { .. }
                        | Note::WarmUp { .. }
                        | Note::Irregular(_)
                )
            });
            let of_queries = of_queries.take(LISTED_ROWS).map(|(job, note)| {
                format!("{}: {}", text::name(&job.name), words::note(note, lang))
            });
            of_queries
                .chain(
                    analysis
                        .notes()
                        .iter()
                        .filter(|it| !it.is_urgent())
                        .map(|note| words::note(note, lang)),
                )
                .collect()
        }
    };
    if remarks.is_empty() {
        out
    } else {
        format!("{out}\n{}\n", remarks.join("\n"))
    }
}

fn diagnosis(job: &Job<'_>, is_one_job: bool, lang: Lang) -> String {
    let verdict = words::verdict(job, lang);
    let name = if is_one_job {
        String::new()
    } else {
        format!(
            "{} {}: ",
            Terms {
                lang,
                kind: job.kind
            }
            .pick("Job", "作业"),
            text::name(&job.name)
        )
    };
    let mut out = format!(
        "{name}{}\n{}\n{}",
        verdict.headline, verdict.evidence, verdict.advice
    )
    .trim_end()
    .to_owned()
        + "\n\n";
    let throughput = job
        .rates
        .throughput
        .as_ref()
        .filter(|_| job.rates.verdict.is_some());
    out.extend(throughput.map(|throughput| rates::pictures(job, throughput, lang)));
    for finding in &job.findings {
        let said = words::finding(finding, job, lang);
        let advice = if said.advice == verdict.advice {
            ""
        } else {
            &said.advice
        };
        _ = writeln!(out, "- {}", lang.paragraph(&[&said.text, advice]));
        if let Some(record) = finding.examples.first() {
            _ = writeln!(
                out,
                "  {} {}  {}",
                lang.pick("Example:", "示例："),
                record.trace_id,
                text::place(&record.origin)
            );
        }
    }
    if !job.findings.is_empty() {
        out.push('\n');
    }
    out + &rates::next_steps(job, lang)
}

fn stages(analysis: &Analysis<'_>) -> String {
    let run = &analysis.run;
    let Some(end_to_end) = run.end_to_end else {
        return String::new();
    };
    let has_waits = analysis.kind == Kind::Staintrace;
    let row = |name, latency: Latency, [spent, caused, tail]: [String; 3]| {
        [name, units::mean(latency.mean_ns, run.clock)]
            .into_iter()
            .chain(percentiles(Some(latency), run.clock))
            .chain([spent])
            .chain(has_waits.then_some(caused))
            .chain([tail])
    };
    let stages = analysis
        .stages_by_cause()
        .into_iter()
        .take(LISTED_ROWS)
        .map(|(stage, caused)| {
            row(
                text::name(&stage.name),
                stage.latency,
                [stage.share, caused, stage.tail_share].map(units::percent),
            )
        });
    let rows = [row("end to end".to_owned(), end_to_end, Default::default())]
        .into_iter()
        .chain(stages);
    let mut headings = vec![
        "<stage", "mean", "p50", "p95", "p99", "max", "spent", "caused", "of tail",
    ];
    headings.retain(|&heading| has_waits || heading != "caused");
    let mut out = format!("\n{}", table_in(english(analysis.kind), &headings, rows));
    note_the_rest(
        &mut out,
        run.ranking.stages.len(),
        LISTED_ROWS,
        "stage",
        analysis.kind,
    );
    out
}

fn job_table(analysis: &Analysis<'_>) -> String {
    let mut jobs = analysis.jobs_by_p99();
    jobs.sort_by_key(|job| job.findings.is_empty() && job.verdict.limit.is_none());
    let has_rates = jobs.iter().any(|job| job.rates.throughput.is_some());
    let mut headings = vec![
        "<job",
        "records",
        "rows/s",
        "p50",
        "p95",
        "p99",
        "max",
        "<limit",
        "<findings",
    ];
    headings.retain(|&heading| has_rates || heading != "rows/s");
    let rows = jobs.into_iter().take(LISTED_JOBS).map(|job| {
        let head = [
            text::name(&job.name),
            units::count(job.scope.outcomes.records),
        ];
        let mut kinds: Vec<_> = job
            .findings
            .iter()
            .map(|finding| finding.cause.kind())
            .collect();
        kinds.dedup();
        let tail = [
            job.limit_name()
                .map(|name| text::name(&name))
                .unwrap_or_default(),
            kinds.join(", "),
        ];
        let rate = job
            .rates
            .throughput
            .as_ref()
            .map(|throughput| units::rough_count(throughput.rows_per_s));
        head.into_iter()
            .chain(has_rates.then(|| rate.unwrap_or_default()))
            .chain(percentiles(job.scope.end_to_end, job.scope.clock))
            .chain(tail)
    });
    let mut out = format!("\n{}", table_in(english(analysis.kind), &headings, rows));
    note_the_rest(
        &mut out,
        analysis.jobs.len(),
        LISTED_JOBS,
        "job",
        analysis.kind,
    );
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
        let pair = stamps
            .windows(2)
            .find(|pair| pair[1].stage() == gap.stage && record.timeline.anatomy.is_none());
        let between = pair.map(|pair| {
            format!(
                "{} -> {}",
                text::name(pair[0].kind.name()),
                text::name(pair[1].kind.name())
            )
        });
        [
            units::exact(gap.duration_ns, record.timeline.clock),
            text::name(&gap.stage.to_string()),
            between.unwrap_or_default(),
            record.trace_id.to_string(),
            text::place(&record.origin),
        ]
    });
    format!(
        "\nThe largest gaps over {threshold}:\n{}",
        table(&["gap", "<stage", "<between", "<trace", "<file"], rows)
    )
}

/// For standard error: what was skipped or left out.
pub fn warnings(reading: &Reading) -> String {
    let mut out = String::new();
    let examples = reading.damage.examples(DAMAGE_EXAMPLES);
    for (origin, cause) in &examples {
        _ = writeln!(
            out,
            "warning: {}: {}",
            text::place(origin),
            text::printable(cause)
        );
    }
    match reading.damage.count() {
        0 => {}
        1 => out += "warning: skipped 1 damaged line or file\n",
        count => {
            let unnamed = count - examples.len() as u64;
            let unnamed = if unnamed > 0 {
                format!(", {} of them not listed", units::count(unnamed))
            } else {
                String::new()
            };
            _ = writeln!(
                out,
                "warning: skipped {} damaged lines or files{unnamed}",
                units::count(count)
            );
        }
    }
    // A driver's log is mostly other text.
    if reading.other_lines > 0 && !crate::kinds::of(reading.kind).is_mostly_other_text() {
        _ = writeln!(
            out,
            "note: passed over {} of other text",
            units::counted(reading.other_lines, "line")
        );
    }
    if reading.vanished > 0 {
        _ = writeln!(
            out,
            "note: {} vanished before being read",
            units::counted(reading.vanished, "file")
        );
    }
    for (kind, &count) in &reading.left_out {
        _ = writeln!(
            out,
            "note: left out {} of kind {1}; --kind {1} times those",
            units::counted(count, "value"),
            kind.name()
        );
    }
    out
}
