//! The log of SeaTunnel's client, whole or as people paste it.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use super::job_log::{Ended, Ending, JobLog, ProgressTable, Totals};
use super::log_lines::{
    self, Block, CHECKPOINT_EXPIRED, CONFIG_FOLLOWS, ENDED, Label, Line, OUT_OF_REACH, SUBMITTED,
    Value, time_at,
};
use super::logged_config::LoggedConfig;
use crate::formats::looks_like_traces;
use crate::model::{MINUTE_NS, Map, SECOND_NS};

const MOST_FAULTS: usize = 10;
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

/// Whether this start of a file shows it to be a client's log.
pub fn starts_as_client_log(start: &[u8]) -> bool {
    let signs = [
        "Count So Far",
        "Total Read Count",
        CONFIG_FOLLOWS,
        CHECKPOINT_EXPIRED,
        "ClientJobProxy",
        "SeaTunnelClient",
        "[seatunnel]",
    ];
    is_prose(start)
        && signs
            .iter()
            .any(|sign| memmem::find(start, sign.as_bytes()).is_some())
}

/// A scheduler may write any number of its own lines before the client's, so any such file can be a log.
pub fn is_prose(start: &[u8]) -> bool {
    // Rotation leaves zeros before a log, and a crash a few within it. An archive or a binary format has many.
    let text = &start[start.iter().take_while(|&&byte| byte == 0).count()..];
    let is_binary = 500 * memchr::memchr_iter(0, text).count() > text.len();
    !(is_binary || text.trim_ascii_start().starts_with(b"{") || looks_like_traces(text))
}

impl ClientLog {
    /// With `leaves_traces`, it stops at the first line of traces.
    pub fn read(text: impl Read + Send, leaves_traces: bool) -> io::Result<Self> {
        let mut reader = Reader::default();
        log_lines::for_each_block(text, |block| {
            reader.read_block(block);
            if leaves_traces && reader.log.has_traces {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        Ok(reader.finish())
    }
}

#[derive(Default)]
struct Reader {
    log: ClientLog,
    job_id: Option<String>,
    /// What has been read since the job was last named, or since a config began the next.
    job: JobLog,
    /// The values of the table being read, by label.
    table: [Option<u64>; Label::COUNT],
    config: Option<LoggedConfig>,
    /// How far the client's clock has been set back since the job began, as it is when summer time ends.
    set_back_ns: u64,
}

impl Reader {
    fn read_block(&mut self, block: &Block) {
        self.log.bytes += block.bytes;
        for (text, line) in block.lines() {
            self.read_line(text, line);
            self.log.lines += 1;
        }
    }

    fn read_line(
        &mut self,
        line: &str,
        &Line {
            has_sign, labelled, ..
        }: &Line,
    ) {
        self.log.has_traces |= has_sign && line.contains('{') && looks_like_traces(line.as_bytes());
        if has_sign && let Some((_, rest)) = line.split_once(CONFIG_FOLLOWS) {
            self.end_config();
            self.end_job();
            self.config = Some(LoggedConfig::starting_at(self.log.lines + 1));
            self.read_config_line(rest);
        } else if let Some(value) = labelled {
            self.end_config();
            self.read_value(value, line);
        } else if self.config.is_some() {
            self.read_config_line(line);
        } else if has_sign {
            self.read_event(line);
        }
    }

    fn read_event(&mut self, line: &str) {
        if line.contains(CHECKPOINT_EXPIRED) {
            self.job.has_expired_checkpoint = true;
        } else if let Some((before, rest)) = SUBMITTED.iter().find_map(|sign| line.split_once(sign))
        {
            self.name_job(rest.split(',').next().unwrap_or(rest).trim());
            self.job.submits_ns.extend(last_time_in(before));
            if let Some((_, name)) = rest.split_once(", job name: ") {
                self.job.name = super::job_log::own_name(name);
            }
        } else if let Some((before, rest)) = line.split_once(ENDED) {
            self.name_job(before.rsplit('(').next().unwrap_or(before));
            let mut words =
                rest.split(|letter: char| !letter.is_ascii_uppercase() && letter != '_');
            if let Some(how) = words.find_map(Ended::in_state) {
                self.note_ending(how, before);
            }
        } else if self.job_id.is_some()
            && line.contains(OUT_OF_REACH)
            && self.job.last_ending().is_none()
        {
            self.note_ending(Ended::OutOfReach, line);
        }
    }

    /// A line that was pasted without its time comes after all that has been read.
    fn note_ending(&mut self, how: Ended, line: &str) {
        let last_table_ns = self.job.progress.last().map(|table| table.time_ns);
        let last_ns = last_table_ns.max(self.job.submits_ns.last().copied());
        let own_ns = last_time_in(line).map(|time_ns| time_ns + self.set_back_ns);
        let time_ns = own_ns.max(last_ns).unwrap_or(0);
        self.job.ending = Some(Ending { time_ns, how });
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

    fn read_value(&mut self, value: Value, line: &str) {
        let label = value.label;
        match (label, value.number) {
            (_, Some(_)) => self.table[label as usize] = value.number,
            (Label::JobId, _) => {
                self.table = Default::default();
                self.name_job(value.text_in(line));
            }
            // A rate is negative after a restart.
            (Label::ReadRate, _) if value.text_in(line).starts_with('-') => {}
            // Other programs' lines in the same log may have such common labels.
            (Label::Start | Label::End, _) => {}
            _ => {
                self.table[label as usize] = None;
                let cause = format!("the value of \"{}\" cannot be read", label.name());
                self.note_fault(self.log.lines + 1, cause);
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
        let value = |label: Label| table[label as usize];
        if let (Some(time_ns), Some(read), Some(written)) = (
            value(Label::Time),
            value(Label::Read),
            value(Label::Written),
        ) {
            let previous_ns =
                value(Label::PreviousTime).filter(|&previous_ns| previous_ns < time_ns);
            let is_set_back = |last: &ProgressTable| {
                time_ns + self.set_back_ns <= last.time_ns && read > last.read
            };
            if self.job.progress.last().is_some_and(is_set_back) {
                self.set_back_ns += 60 * MINUTE_NS;
            }
            let time_ns = time_ns + self.set_back_ns;
            self.job.progress.push(ProgressTable {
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
        .map(|label| table[label as usize]);
        if let [Some(start_ns), Some(end_ns), Some(read), Some(written)] = values {
            // The times are whole seconds, so a short job can seem to take none.
            self.job.totals.push(Totals {
                start_ns,
                end_ns: (end_ns + self.set_back_ns).max(start_ns + SECOND_NS),
                read,
                written,
            });
        }
    }

    fn name_job(&mut self, id: &str) {
        let is_an_id =
            || (1..=20).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_digit());
        if self.job_id.as_deref() == Some(id) || !is_an_id() {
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
        self.set_back_ns = 0;
        if job.time_ns().is_some() || job.config.is_some() || job.has_expired_checkpoint {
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

/// The client's own, since a scheduler puts its time before that.
fn last_time_in(text: &str) -> Option<u64> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d").expect("the pattern is valid")
    });
    time_at(&text[TIME.find_iter(text.as_bytes()).last()?.start()..])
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
        ClientLog::read(text.as_bytes(), false).unwrap()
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
            TABLE.replace('\n', "\r"),
            ("x".repeat(99) + "\r").repeat(10_485) + &TABLE.replace('\n', "\r"),
            TABLE.replace('\n', "\x1b[0m\n\x1b[32m"),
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
    fn a_log_of_many_blocks_is_read_in_order() {
        let table = |minute: u64| {
            let time = jiff::civil::date(2026, 1, 1).at(0, 0, 5, 0)
                + jiff::SignedDuration::from_mins(minute as i64);
            TABLE
                .replace("2026-03-02 08:00:05", &time.to_string())
                .replace("7074", &minute.to_string())
        };
        let tables = String::from_iter((0..60_000).map(table));
        let log = read(&format!("{tables}Read Count So Far : x\n"));
        let counts = log.jobs[0].progress.iter().map(|table| table.read);
        assert!(counts.eq(0..60_000));
        assert_eq!((log.faults[0].0, log.lines), (360_001, 360_001));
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
                .map(|line| format!("[08:00:05 UTC] {{subprocess.py:93}} INFO - {line}\n"))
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
