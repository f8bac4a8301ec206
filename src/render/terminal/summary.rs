//! What `report` prints, in the order of the page: the verdict, the one change, the timeline, and then the figures.

use std::fmt::Write;

use super::{advice, figures, screen, story};
use crate::language::{Message, Voice, message, text, units};
use crate::report::{Diagnosis, Job, Note, Prominence, Report, Tone};

const MOST_DIAGNOSED_JOBS: usize = 3;
const MOST_DIAGNOSED_QUERIES: usize = 8;
const LISTED_STAGES: usize = 10;
const LISTED_JOBS: usize = 15;
const MOST_NOTES_ON_JOBS: usize = 10;

/// The job to look at first, and in short what else there is.
pub fn one_screen(report: &Report, voice: Voice) -> String {
    const FEW: usize = 3;
    let job = report.ranked_jobs()[0];
    let diagnosis = &job.diagnosis;
    let mut out = job_label(report, job, voice) + &verdict(diagnosis, FEW + 1, voice);
    out += &urgent_notes(report, voice);
    // The first is in the headline already.
    for finding in diagnosis.findings.iter().skip(1).take(FEW) {
        _ = writeln!(out, "- {}", finding.sentences()[0].text(voice));
    }
    let prominent = diagnosis
        .notes
        .iter()
        .filter(|note| note.prominence == Prominence::High);
    out.extend(prominent.map(|note| note.text.text(voice) + "\n"));
    if report.jobs.len() > 1 {
        out += &figures::jobs(report, FEW + 1, voice);
    } else if diagnosis.story.is_none() {
        out += &figures::stages(report, FEW, voice);
    }
    let read = match report.run.has_records() {
        true => what_was_read(report),
        false => without_records(job),
    };
    let has_more = report.run.has_records() || diagnosis.advice.len() > 1 || report.jobs.len() > 1;
    let last = if has_more {
        message!("verbose-has-more", read = read)
    } else {
        read
    };
    format!("{}\n{}\n", out.trim_end(), screen::quiet(&last.text(voice)))
}

/// Empty for the only job.
fn job_label(report: &Report, job: &Job, voice: Voice) -> String {
    match report.jobs.len() {
        1 => String::new(),
        _ => format!("{} {}: ", voice.say("heading-job"), text::name(&job.name)),
    }
}

pub fn summary(report: &Report, voice: Voice) -> String {
    let mut out = String::new();
    for (position, job) in diagnosed_jobs(report).enumerate() {
        out += &job_label(report, job, voice);
        out += &verdict(&job.diagnosis, usize::MAX, voice);
        if position == 0 {
            out += &urgent_notes(report, voice);
        }
        out += &findings(&job.diagnosis, voice);
        out += &story::pipeline(&job.diagnosis, voice);
        out += &advice::next_steps(&job.diagnosis, voice);
    }
    if !report.run.has_records() {
        for job in &report.jobs {
            _ = writeln!(out, "{}", without_records(job).text(voice));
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
    out += &figures::stages(report, LISTED_STAGES, voice);
    if report.jobs.len() > 1 {
        out += &figures::jobs(report, LISTED_JOBS, voice);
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

/// As on the page's first screen.
fn verdict(diagnosis: &Diagnosis, most_lanes: usize, voice: Voice) -> String {
    let verdict = &diagnosis.verdict;
    let mut out = screen::in_tone(&verdict.headline.text(voice), verdict.tone) + "\n";
    out += &advice::first(diagnosis, voice);
    out += &story::lanes(diagnosis, most_lanes, voice);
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

fn without_records(job: &Job) -> Message {
    let name = message!("job-by-name", name = text::name(&job.name));
    message!(
        "job-without-records",
        job = name,
        files = job.figures.log_only()
    )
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
    // The only job's own time is in its verdict, and is longer than that of its records.
    let has_story = matches!(&report.jobs[..], [job] if job.diagnosis.story.is_some());
    let read = message!(
        "records-from-jobs",
        records = records,
        jobs = jobs,
        count = input.files as usize,
        files = units::count(input.files),
        others = input.passed_over as usize,
    );
    match has_story {
        true => read,
        false => message!(
            "list-and-item",
            list = read,
            item = units::time_range(run.first_start_ns, run.last_start_ns)
        ),
    }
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
