//! What `report` prints: the verdicts first, and then the figures.

use std::fmt::Write;

use super::{advice, figures, rates, screen};
use crate::language::{Message, Voice, message, text, units};
use crate::report::{Diagnosis, Job, Note, Prominence, Report, Tone};

const MOST_DIAGNOSED_JOBS: usize = 3;
const MOST_DIAGNOSED_QUERIES: usize = 8;
const MOST_NOTES_ON_JOBS: usize = 10;

pub fn summary(report: &Report, voice: Voice) -> String {
    let mut out = String::new();
    for (position, job) in diagnosed_jobs(report).enumerate() {
        if report.jobs.len() > 1 {
            _ = write!(
                out,
                "{} {}: ",
                voice.say("heading-job"),
                text::name(&job.name)
            );
        }
        out += &verdict(&job.diagnosis, voice);
        if position == 0 {
            out += &urgent_notes(report, voice);
        }
        out += &findings(&job.diagnosis, voice);
        out += &rates::lanes(&job.diagnosis, voice);
        out += &advice::next_steps(&job.diagnosis, voice);
    }
    if !report.run.has_records() {
        for job in &report.jobs {
            _ = writeln!(
                out,
                "{} {} · {}",
                voice.say("heading-job"),
                text::name(&job.name),
                job.figures.log_only().text(voice)
            );
            let notes = job
                .diagnosis
                .notes
                .iter()
                .filter(|note| note.prominence == Prominence::High);
            out.extend(notes.map(|note| note.text.text(voice) + "\n"));
        }
        return out;
    }

    _ = writeln!(out, "{}", what_was_read(report).text(voice));
    out += &figures::stages(report, voice);
    if report.jobs.len() > 1 {
        out += &figures::jobs(report, voice);
    }
    out += &figures::slowest(report, voice);
    let remarks = remarks(report, voice);
    if !remarks.is_empty() {
        _ = writeln!(out, "\n{}", remarks.join("\n"));
    }
    out
}

/// The first in rank, and those with something to say.
fn diagnosed_jobs(report: &Report) -> impl Iterator<Item = &Job> {
    let is_diagnosed = |&(rank, job): &(usize, &Job)| {
        rank == 0 || !report.run.has_records() || job.diagnosis.is_notable()
    };
    let diagnosed = report
        .ranked_jobs()
        .into_iter()
        .enumerate()
        .filter(is_diagnosed);
    diagnosed
        .map(|(_, job)| job)
        .take(if report.kind.has_queries() {
            MOST_DIAGNOSED_QUERIES
        } else {
            MOST_DIAGNOSED_JOBS
        })
}

/// As on the page's first screen: the verdict, the pipeline, the one thing to do next, and the evidence.
fn verdict(diagnosis: &Diagnosis, voice: Voice) -> String {
    let verdict = &diagnosis.verdict;
    let mut out = screen::in_tone(&verdict.headline.text(voice), verdict.tone) + "\n";
    out += &rates::pipeline(diagnosis, voice);
    out += &advice::first(diagnosis, voice);
    let evidence = Message::paragraph(verdict.evidence.clone());
    _ = writeln!(out, "{}\n", evidence.text(voice));
    out
}

fn urgent_notes(report: &Report, voice: Voice) -> String {
    let urgent = report.notes.iter().filter(|note| note.is_urgent());
    urgent
        .map(|note| screen::in_tone(&note.text.text(voice), Tone::Mixed) + "\n\n")
        .collect()
}

fn findings(diagnosis: &Diagnosis, voice: Voice) -> String {
    let mut out = String::new();
    for finding in &diagnosis.findings {
        let mut sentences = finding.sentences();
        if !diagnosis.covers(finding) {
            sentences.push(finding.advice.text.clone());
        }
        _ = writeln!(out, "- {}", Message::paragraph(sentences).text(voice));
        if let Some(record) = finding.examples.first() {
            _ = writeln!(
                out,
                "  {} {}  {}",
                voice.say("label-example"),
                record.trace_id,
                text::place(&record.origin)
            );
        }
    }
    if !diagnosis.findings.is_empty() {
        out.push('\n');
    }
    out
}

fn what_was_read(report: &Report) -> Message {
    let Report { run, input, .. } = report;
    let mut records = Message::records(run.outcomes.records);
    if input.filtered > 0 {
        records = message!(
            "records-and-filtered",
            records = records,
            filtered = units::count(input.filtered)
        );
    }
    let jobs = match &report.jobs[..] {
        [job] => message!("job-by-name", name = text::name(&job.name)),
        jobs => message!("counted-jobs", count = jobs.len()),
    };
    message!(
        "records-from-jobs",
        records = records,
        jobs = jobs,
        count = input.files as usize,
        files = units::count(input.files),
        others = input.passed_over as usize,
        time = units::time_range(run.first_start_ns, run.last_start_ns),
    )
}

fn remarks(report: &Report, voice: Voice) -> Vec<String> {
    let lines = |notes: &[Note]| {
        Vec::from_iter(
            notes
                .iter()
                .filter(|note| !note.is_urgent())
                .map(|note| note.text.text(voice)),
        )
    };
    if let [job] = &report.jobs[..] {
        let what_if = job
            .diagnosis
            .latency_what_ifs()
            .take(1)
            .map(|text| text.text(voice));
        return what_if.chain(lines(&job.diagnosis.notes)).collect();
    }
    let on_jobs = report.jobs.iter().flat_map(|job| {
        let prominent = job
            .diagnosis
            .notes
            .iter()
            .filter(|note| note.prominence == Prominence::High);
        prominent.map(|note| format!("{}: {}", text::name(&job.name), note.text.text(voice)))
    });
    on_jobs
        .take(MOST_NOTES_ON_JOBS)
        .chain(lines(&report.notes))
        .collect()
}
