//! The lineage graph, and answers about it.

use std::fmt::Write;

use super::table;
use crate::language::{Lang, Message, message, text, units};
use crate::render::lineage_words::{self as words, UsageNotes};
use crate::report::lineage::{
    Answer, AnswerRow, ColumnSource, Direction, Excerpt, Extent, Label, Outline, OutlineDataset,
    OutlineEntry, OutlineJob, Unresolved, UntimedRun,
};

pub fn outline(outline: &Outline, lang: Lang) -> String {
    let counts = message!(
        "lineage-counts",
        jobs = units::count(outline.jobs as u64),
        job_count = outline.jobs,
        datasets = units::count(outline.datasets as u64),
        dataset_count = outline.datasets,
    );
    let mut writer = OutlineWriter {
        out: counts.text(lang) + "\n",
        lang,
        usage_notes: UsageNotes::new(lang),
        rows_name: message!("lineage-its-rows").text(lang),
    };
    for entry in &outline.entries {
        writer.out.push('\n');
        match entry {
            OutlineEntry::Job(job) => writer.job(job),
            OutlineEntry::UnusedDataset(label) => {
                let remark = message!("lineage-unused").text(lang);
                writer.line(&name(label, None), &remark);
            }
        }
    }
    writer.out + &untimed_runs(&outline.untimed_runs, lang)
}

struct OutlineWriter {
    out: String,
    lang: Lang,
    usage_notes: UsageNotes,
    /// Stands for the column where a source decides the rows.
    rows_name: String,
}

impl OutlineWriter {
    fn line(&mut self, subject: &str, remark: &str) {
        let line = format!("{subject}  {remark}");
        _ = writeln!(self.out, "{}", line.trim_end());
    }

    fn job(&mut self, job: &OutlineJob) {
        let heading = message!("lineage-job", job = name(&job.label, None));
        let figures = words::figures(&job.node, self.lang);
        self.line(&heading.text(self.lang), &figures);
        for input in &job.inputs {
            let reads = message!("lineage-reads", dataset = self.dataset_name(input));
            self.dataset(&reads, input);
        }
        for output in &job.outputs {
            let writes = message!("lineage-writes", dataset = self.dataset_name(output));
            self.dataset(&writes, output);
        }
    }

    fn dataset_name(&self, dataset: &OutlineDataset) -> String {
        marked(name(&dataset.label, None), dataset.is_derived, self.lang)
    }

    fn dataset(&mut self, access: &Message, dataset: &OutlineDataset) {
        self.out += "  ";
        let status = words::status(dataset.status, self.lang);
        self.line(&access.text(self.lang), &status);
        let columns = dataset
            .sources
            .chunk_by(|one, next| one.to_column == next.to_column);
        for sources in columns {
            self.column(sources);
        }
    }

    /// The sources all feed one column.
    fn column(&mut self, sources: &[ColumnSource]) {
        self.out += "    ";
        match &sources[0].to_column {
            Some(column) => self.out += &text::name(column),
            None => self.out += &self.rows_name,
        }
        for (index, source) in sources.iter().enumerate() {
            self.out += if index == 0 { " <- " } else { ", " };
            self.out += &name(&source.from, Some(&source.from_column));
            self.out += self.usage_notes.note(source.usage, source.is_derived);
        }
        self.out.push('\n');
    }
}

fn untimed_runs(runs: &Excerpt<UntimedRun>, lang: Lang) -> String {
    if runs.total == 0 {
        return String::new();
    }
    let title = message!("lineage-untimed-count", count = units::count(runs.total));
    let headings = [
        message!("lineage-heading-job"),
        message!("lineage-heading-run"),
        message!("lineage-heading-seen"),
        message!("lineage-heading-why"),
        message!("lineage-heading-file"),
    ]
    .map(|heading| left_aligned(&heading, lang));
    let rows = runs.listed.iter().map(|run| {
        [
            text::name(&run.job.name),
            run.run.clone(),
            units::time(run.time_ns),
            text::printable(&run.reason),
            place(&run.file, run.line),
        ]
    });
    let table = table(&headings.each_ref().map(String::as_str), rows);
    format!("\n{}\n{table}", title.text(lang))
}

pub fn answer(answer: &Answer, lang: Lang) -> String {
    let subject = name(&answer.table, answer.column.as_deref());
    if answer.rows.is_empty() {
        return nothing_found(answer, subject, lang) + "\n";
    }
    let count = units::count(answer.rows.len() as u64);
    let title = match answer.direction {
        Direction::Upstream => message!("lineage-upstream-of", count = count, subject = subject),
        Direction::Downstream => {
            message!("lineage-downstream-of", count = count, subject = subject)
        }
    };
    let headings = answer_headings(answer.column.is_some(), lang);
    let rows = answer.rows.iter().map(|row| answer_row(row, lang));
    let table = table(&headings.each_ref().map(String::as_str), rows);
    format!("{}\n{table}", title.text(lang))
}

fn nothing_found(answer: &Answer, subject: String, lang: Lang) -> String {
    let nothing = match (answer.direction, &answer.column) {
        (Direction::Upstream, None) => message!("lineage-no-table-upstream", subject = subject),
        (Direction::Upstream, Some(_)) => message!("lineage-no-column-upstream", subject = subject),
        (Direction::Downstream, None) => message!("lineage-no-table-downstream", subject = subject),
        (Direction::Downstream, Some(_)) => {
            message!("lineage-no-column-downstream", subject = subject)
        }
    };
    let mut sentences = vec![nothing];
    for job in &answer.writers {
        sentences.push(message!("lineage-writer", job = text::name(&job.name)));
    }
    Message::paragraph(sentences).text(lang)
}

fn answer_headings(is_about_a_column: bool, lang: Lang) -> [String; 5] {
    let blank = Message::verbatim("");
    let subject;
    let usage;
    if is_about_a_column {
        subject = message!("lineage-heading-column");
        usage = message!("lineage-heading-use");
    } else {
        subject = message!("lineage-heading-table");
        usage = blank.clone();
    }
    [
        message!("lineage-heading-steps").text(lang),
        left_aligned(&subject, lang),
        left_aligned(&usage, lang),
        left_aligned(&message!("lineage-heading-through-job"), lang),
        left_aligned(&blank, lang),
    ]
}

fn answer_row(row: &AnswerRow, lang: Lang) -> [String; 5] {
    let table = name(&row.table, None);
    let reached = match &row.extent {
        Extent::Table => table,
        Extent::Column(column) => name(&row.table, Some(column)),
        Extent::Rows => message!("lineage-rows-of", table = table).text(lang),
        Extent::AnyColumn => message!("lineage-any-column-of", table = table).text(lang),
    };
    let usage = row
        .usage
        .map(|usage| marked(words::usage(usage).text(lang), row.is_derived, lang));
    [
        row.distance.to_string(),
        reached,
        usage.unwrap_or_default(),
        name(&row.job, None),
        words::status(row.job_status, lang),
    ]
}

/// Empty where all was resolved.
pub fn unresolved(parts: &Excerpt<Unresolved>, lang: Lang) -> String {
    if parts.total == 0 {
        return String::new();
    }
    let title = message!(
        "lineage-unresolved-count",
        count = units::count(parts.total)
    );
    let mut out = format!("\n{}\n", title.text(lang));
    for part in &parts.listed {
        let place = place(&part.file, part.line);
        let job = text::name(&part.job.name);
        let cause = text::clipped(&part.cause, 400);
        _ = writeln!(out, "  {place}: {job}: {cause}");
    }
    out
}

/// `table.column [namespace]`
fn name(label: &Label, column: Option<&str>) -> String {
    let mut name = text::path(&label.name);
    if let Some(column) = column {
        _ = write!(name, ".{}", text::name(column));
    }
    if let Some(namespace) = &label.namespace {
        _ = write!(name, " [{}]", text::name(namespace));
    }
    name
}

fn marked(text: String, is_derived: bool, lang: Lang) -> String {
    if is_derived {
        message!("lineage-derived", text = text).text(lang)
    } else {
        text
    }
}

fn left_aligned(heading: &Message, lang: Lang) -> String {
    format!("<{}", heading.text(lang))
}

fn place(file: &str, line: Option<u64>) -> String {
    let file = text::path(file);
    match line {
        Some(line) => format!("{file}:{line}"),
        None => file,
    }
}
