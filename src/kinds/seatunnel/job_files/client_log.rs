//! The log of SeaTunnel's client, whole or as people paste it.
//!
//! Its counts stand in tables of `Label : value` lines. A label is looked for at the end of whatever precedes the colon,
//! so that a scheduler's prefix or a quotation mark does no harm.

use std::io::{self, BufRead, Read};
use std::ops::RangeInclusive;

use memchr::memmem;

use super::config::JobConfig;
use super::logged_config::LoggedConfig;
use crate::formats::looks_like_traces;
use crate::model::{Map, SECOND_NS, parse_time_ns};

/// The rest of a longer line is read as further lines. None that matters is a tenth of this.
const LONGEST_LINE_BYTES: u64 = 1 << 20;
const MOST_FAULTS: usize = 10;
/// Far above anything real, so that no sum of counts overflows.
const MOST_ROWS: u64 = 1 << 50;

const CONFIG_FOLLOWS: &str = "Parsed config file:";
const CHECKPOINT_EXPIRED: &str = "Checkpoint expired before completing";
/// For a fragment that does not name its job.
pub const UNNAMED_JOB: &str = "unknown";

#[derive(Debug, Default)]
pub struct ClientLog {
    /// By id. A scheduler's log can hold several jobs, one after another.
    pub jobs: Map<String, JobLog>,
    /// What could not be read, each with its line.
    pub faults: Vec<(u64, String)>,
    /// It is a log with traces in it, such as a Spark driver's.
    pub has_traces: bool,
    pub lines: u64,
    pub bytes: u64,
}

/// Times are the client's local ones, taken as if they were UTC.
#[derive(Clone, Debug, Default)]
pub struct JobLog {
    pub config: Option<JobConfig>,
    /// In the order of time.
    pub progress: Vec<Progress>,
    pub totals: Option<Totals>,
    pub has_expired_checkpoint: bool,
    pub has_failed: bool,
}

/// A `Job Progress Information` table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub time_ns: u64,
    pub read: u64,
    pub written: u64,
    /// When the table before it was made, and the engine's own rate since then.
    pub previous_ns: Option<u64>,
    pub read_per_s: Option<u64>,
}

impl Progress {
    pub fn unwritten(&self) -> f64 {
        self.read as f64 - self.written as f64
    }
}

/// The `Job Statistic Information` table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    pub start_ns: u64,
    pub end_ns: u64,
    pub read: u64,
    pub written: u64,
}

/// Whether a file that starts like this is worth reading as a client's log.
pub fn may_be_client_log(start: &[u8]) -> bool {
    let signs = [
        "Count So Far",
        "Total Read Count",
        "Job Progress Information",
        "seatunnel",
        "SeaTunnel",
    ];
    let is_data = start.trim_ascii_start().starts_with(b"{") || looks_like_traces(start);
    !is_data
        && signs
            .iter()
            .any(|sign| memmem::find(start, sign.as_bytes()).is_some())
}

impl ClientLog {
    pub fn read(mut text: impl BufRead) -> io::Result<Self> {
        let mut reader = Reader::default();
        let mut line = Vec::new();
        while text
            .by_ref()
            .take(LONGEST_LINE_BYTES)
            .read_until(b'\n', &mut line)?
            > 0
        {
            reader.log.has_traces |= line.contains(&b'{') && looks_like_traces(&line);
            reader.read_line(&String::from_utf8_lossy(&line));
            reader.log.bytes += line.len() as u64;
            reader.log.lines += u64::from(line.ends_with(b"\n"));
            line.clear();
        }
        Ok(reader.finish())
    }

    pub fn has_counts(&self) -> bool {
        self.jobs.values().any(JobLog::has_counts)
    }
}

impl JobLog {
    pub fn has_counts(&self) -> bool {
        !self.progress.is_empty() || self.totals.is_some()
    }

    /// Adds another part of the same job's log. The parts may overlap.
    pub fn absorb(&mut self, other: Self) {
        self.config = other.config.or(self.config.take());
        self.totals = other.totals.or(self.totals);
        self.has_failed |= other.has_failed;
        self.has_expired_checkpoint |= other.has_expired_checkpoint;
        for table in other.progress {
            if let Err(index) = self
                .progress
                .binary_search_by_key(&table.time_ns, |known| known.time_ns)
            {
                self.progress.insert(index, table);
            }
        }
    }

    /// From its first table to its last.
    pub fn time_ns(&self) -> Option<RangeInclusive<u64>> {
        let of_progress = self
            .progress
            .iter()
            .flat_map(|table| table.previous_ns.into_iter().chain([table.time_ns]));
        let times_ns = of_progress.chain(
            self.totals
                .into_iter()
                .flat_map(|totals| [totals.start_ns, totals.end_ns]),
        );
        Some(times_ns.clone().min()?..=times_ns.max()?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Label {
    JobId,
    Read,
    Written,
    ReadRate,
    PreviousTime,
    Time,
    Start,
    End,
    TotalRead,
    TotalWritten,
}

const LABELS: [(&str, Label); 11] = [
    ("Job Id", Label::JobId),
    ("Read Count So Far", Label::Read),
    ("Write Count So Far", Label::Written),
    // Later releases also count committed rows, which lag by a checkpoint and so say nothing about the queue.
    ("Write Attempt Count So Far", Label::Written),
    ("Average Read Count", Label::ReadRate),
    ("Last Statistic Time", Label::PreviousTime),
    ("Current Statistic Time", Label::Time),
    ("Start Time", Label::Start),
    ("End Time", Label::End),
    ("Total Read Count", Label::TotalRead),
    ("Total Write Count", Label::TotalWritten),
];

#[derive(Default)]
struct Reader {
    log: ClientLog,
    job_id: Option<String>,
    /// What has been read since the job was last named, or since a config began the next.
    job: JobLog,
    /// The values of the table being read.
    table: Map<Label, u64>,
    config: Option<LoggedConfig>,
}

impl Reader {
    fn read_line(&mut self, line: &str) {
        if let Some((_, rest)) = line.split_once(CONFIG_FOLLOWS) {
            self.end_config();
            self.end_job();
            self.config = Some(LoggedConfig::starting_at(self.log.lines + 1));
            self.read_config_line(rest);
        } else if let Some((label, value)) = labelled_value(line) {
            self.end_config();
            self.read_value(label, value);
        } else if self.config.is_some() {
            self.read_config_line(line);
        } else if line.contains(CHECKPOINT_EXPIRED) {
            self.job.has_expired_checkpoint = true;
        } else if let Some((_, rest)) = line.split_once("submit job, job id: ") {
            self.name_job(rest.split(',').next().unwrap_or(rest).trim());
        } else if let Some((before, state)) = line.split_once(") end with ") {
            self.name_job(before.rsplit('(').next().unwrap_or(before));
            self.job.has_failed |= state.starts_with("state FAILED");
        }
    }

    fn read_config_line(&mut self, line: &str) {
        if self
            .config
            .as_mut()
            .is_some_and(|config| config.add_line(line).is_break())
        {
            self.end_config();
        }
    }

    fn end_config(&mut self) {
        let Some(logged) = self.config.take() else {
            return;
        };
        match logged.parse() {
            Some(config) => self.job.config = Some(config),
            None => self.note_fault(
                logged.first_line,
                "the config that starts here is cut off or damaged".to_owned(),
            ),
        }
    }

    fn read_value(&mut self, label: Label, text: &str) {
        let value = match label {
            Label::JobId => {
                self.table.clear();
                return self.name_job(text);
            }
            Label::PreviousTime | Label::Time | Label::Start | Label::End => text
                .get(..19)
                .and_then(parse_time_ns)
                .filter(|&time_ns| time_ns < 1 << 62),
            // A rate is negative after a restart.
            Label::ReadRate if text.starts_with('-') => return,
            _ => text
                .trim_end_matches("/s")
                .parse()
                .ok()
                .filter(|&count| count <= MOST_ROWS),
        };
        // Other programs' lines in the same log may have such common labels.
        let is_common = matches!(label, Label::Start | Label::End);
        match value {
            Some(value) => _ = self.table.insert(label, value),
            None if is_common => {}
            None => {
                let name = LABELS
                    .iter()
                    .find(|(_, known)| *known == label)
                    .map_or("", |(name, _)| name);
                self.table.swap_remove(&label);
                self.note_fault(
                    self.log.lines + 1,
                    format!("the value of \"{name}\" cannot be read"),
                );
            }
        }
        match label {
            Label::Time => self.end_progress_table(),
            Label::TotalWritten => self.end_totals_table(),
            _ => {}
        }
    }

    fn end_progress_table(&mut self) {
        let table = std::mem::take(&mut self.table);
        let value = |label| table.get(&label).copied();
        if let (Some(time_ns), Some(read), Some(written)) = (
            value(Label::Time),
            value(Label::Read),
            value(Label::Written),
        ) {
            let previous_ns =
                value(Label::PreviousTime).filter(|&previous_ns| previous_ns < time_ns);
            self.job.progress.push(Progress {
                time_ns,
                read,
                written,
                previous_ns,
                read_per_s: value(Label::ReadRate),
            });
        }
    }

    fn end_totals_table(&mut self) {
        let table = std::mem::take(&mut self.table);
        let values = [
            Label::Start,
            Label::End,
            Label::TotalRead,
            Label::TotalWritten,
        ]
        .map(|label| table.get(&label));
        if let [Some(&start_ns), Some(&end_ns), Some(&read), Some(&written)] = values {
            // The times are whole seconds, so a short job can seem to take none.
            self.job.totals = Some(Totals {
                start_ns,
                end_ns: end_ns.max(start_ns + SECOND_NS),
                read,
                written,
            });
        }
    }

    fn name_job(&mut self, id: &str) {
        let is_an_id = (1..=20).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_digit());
        if !is_an_id || self.job_id.as_deref() == Some(id) {
            return;
        }
        if self.job_id.is_some() {
            self.end_job();
        }
        self.job_id = Some(id.to_owned());
    }

    fn end_job(&mut self) {
        let job = std::mem::take(&mut self.job);
        let id = self.job_id.take();
        if job.has_counts() || job.config.is_some() || job.has_expired_checkpoint {
            self.log
                .jobs
                .entry(id.unwrap_or_else(|| UNNAMED_JOB.to_owned()))
                .or_default()
                .absorb(job);
        }
    }

    fn note_fault(&mut self, line: u64, cause: String) {
        if self.log.faults.len() < MOST_FAULTS {
            self.log.faults.push((line, cause));
        }
    }

    fn finish(mut self) -> ClientLog {
        self.end_config();
        self.end_job();
        self.log
    }
}

fn labelled_value(line: &str) -> Option<(Label, &str)> {
    line.match_indices(':').find_map(|(colon, _)| {
        let before = line[..colon].trim_end();
        let (_, label) = LABELS.iter().find(|(name, _)| before.ends_with(name))?;
        Some((*label, line[colon + 1..].trim()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = "\
Job Id                    :  731244578011234305
Read Count So Far         :                7074
Write Count So Far        :                5024
Average Read Count        :              1414/s
Last Statistic Time       : 2026-03-02 08:00:00
Current Statistic Time    : 2026-03-02 08:00:05
";

    fn read(text: &str) -> ClientLog {
        ClientLog::read(text.as_bytes()).unwrap()
    }

    #[test]
    fn a_table_is_read_however_it_was_pasted() {
        let expected = read(TABLE).jobs["731244578011234305"].progress.clone();
        assert_eq!(
            (
                expected[0].read,
                expected[0].written,
                expected[0].read_per_s
            ),
            (7_074, 5_024, Some(1_414))
        );
        let prefixed = |prefix: &str| {
            TABLE
                .lines()
                .map(|line| format!("{prefix}{line}\n"))
                .collect::<String>()
        };
        let forms = [
            TABLE.replace('\n', "\r\n"),
            TABLE.trim_end().to_owned(),
            TABLE.replace("  ", "\u{a0}"),
            TABLE.replace(
                "Write Count So Far        ",
                "Write Committed Count So Far: 0\nWrite Attempt Count So Far",
            ),
            TABLE.repeat(2),
            prefixed("> "),
            prefixed("[INFO] 2026-03-02 08:00:05.717 +0800 - \t"),
        ];
        for form in forms {
            let log = read(&form);
            assert_eq!(
                (&log.jobs["731244578011234305"].progress, log.faults),
                (&expected, vec![]),
                "{form}"
            );
        }
    }

    #[test]
    fn each_job_of_a_log_keeps_its_own_config() {
        let first = "INFO Parsed config file: {\n  \"env\" : {\n    \"parallelism\" : 3\n  }\n}\nINFO other\n";
        let second = "INFO Parsed config file: \n\t{\n\t  \"env\" : { \"parallelism\" : 5 }\n\t}\n";
        let log = read(&format!(
            "{first}{TABLE}{second}{}",
            TABLE.replace("7312", "9")
        ));
        let lanes: Vec<_> = log
            .jobs
            .values()
            .map(|job| job.config.as_ref().unwrap().lanes())
            .collect();
        assert_eq!(lanes, [Some(3), Some(5)]);
    }

    #[test]
    fn a_config_is_read_behind_a_prefix_on_every_line() {
        let lines = [
            "Parsed config file: ",
            "{",
            "  \"env\" : { \"a\" : \"\\\"}\",",
            "  \"parallelism\" : 3 }",
            "}",
        ];
        let log = read(
            &lines
                .map(|line| format!("[INFO] 08:00:05 - {line}\n"))
                .concat(),
        );
        assert_eq!(
            (log.jobs[0].config.as_ref().unwrap().lanes(), log.faults),
            (Some(3), vec![])
        );
    }

    #[test]
    fn damage_costs_only_its_table_or_its_config() {
        let damaged = TABLE.replace("7074", "70x4").replace(":05", ":04");
        let log = read(&format!(
            "Parsed config file: {{\n \"env\" : {{\n{damaged}{TABLE}"
        ));
        assert_eq!(
            log.faults.iter().map(|(line, _)| *line).collect::<Vec<_>>(),
            [1, 4]
        );
        assert_eq!(log.jobs[0].progress.len(), 1);
    }
}
