//! The agent's counts of rows and the job's states, as the log that they stand in for.

use super::job_log::{Ended, Ending, JobLog, ProgressTable, Totals};
use crate::kinds::seatunnel::threads::{JobSamples, Moment};
use crate::model::{SECOND_NS, zone};

/// Rows move in batches, so closer readings would show every batch as a stall.
const BETWEEN_READINGS_NS: u64 = 5 * SECOND_NS;
/// The agent's own states, for a job whose master runs elsewhere.
const THREADS_SEEN: &str = "STARTED";
const THREADS_GONE: &str = "ENDED";

impl JobLog {
    /// `None` for dumps.
    pub fn of_agent(samples: &JobSamples) -> Option<Self> {
        let time_ns = samples.time_ns().filter(|_| samples.is_agents)?;
        let jvms = Vec::from_iter(samples.jvms.values().filter(|jvm| jvm.is_agents));
        let counts_in = |moment: &Moment| moment.counters.read.zip(moment.counters.written);
        // A worker that has ended keeps its last count. One that has stopped counting leaves no total.
        let table_at = |time_ns: u64| {
            let latest = jvms.iter().filter_map(|jvm| {
                let before = &jvm.moments[..jvm
                    .moments
                    .partition_point(|moment| moment.time_ns <= time_ns)];
                before
                    .iter()
                    .find_map(counts_in)
                    .and(before.last())
                    .map(counts_in)
            });
            let (read, written) = latest.reduce(|one, other| {
                one.zip(other)
                    .map(|(one, other)| (one.0 + other.0, one.1 + other.1))
            })??;
            Some(ProgressTable {
                time_ns,
                read,
                written,
                previous_ns: None,
                read_per_s: None,
            })
        };
        let mut times_ns = Vec::from_iter(
            jvms.iter()
                .flat_map(|jvm| &jvm.moments)
                .map(|moment| moment.time_ns),
        );
        times_ns.sort_unstable_by(|one, other| other.cmp(one));
        times_ns.dedup_by(|earlier, later| *later - *earlier < BETWEEN_READINGS_NS);
        let mut log = Self {
            progress: times_ns.into_iter().rev().filter_map(table_at).collect(),
            is_agents: true,
            ..Self::default()
        };

        let mut is_running = false;
        for (time_ns, state) in &samples.states {
            match Ended::in_state(state).or((state == THREADS_GONE).then_some(Ended::Somehow)) {
                Some(Ended::Somehow)
                    if log
                        .ending
                        .is_some_and(|ending| ending.how != Ended::Somehow) => {}
                Some(how) => {
                    log.ending = Some(Ending {
                        time_ns: *time_ns,
                        how,
                    });
                    is_running &= how == Ended::Somehow;
                }
                // After its master has ended it, only the master starts it again.
                None if state == THREADS_SEEN && log.ending.is_some() => {}
                None if !is_running && state != "CANCELING" => {
                    log.submits_ns.push(*time_ns);
                    (log.ending, is_running) = (None, true);
                }
                None => {}
            }
        }
        // The older files of a long job make way, and its start with them.
        if log.submits_ns.is_empty()
            && let Some(first) = table_at(*time_ns.start())
        {
            if first.read == 0 {
                log.submits_ns.push(first.time_ns);
            } else if log.progress.first() != Some(&first) {
                log.progress.insert(0, first);
            }
        }
        let is_over = log
            .ending
            .is_some_and(|ending| ending.time_ns + BETWEEN_READINGS_NS >= *time_ns.end());
        if let Some((ending, &start_ns)) = log
            .ending
            .as_mut()
            .zip(log.submits_ns.last())
            .filter(|_| is_over)
            && let Some(ProgressTable {
                time_ns,
                read,
                written,
                ..
            }) = log.progress.pop()
        {
            ending.time_ns = ending.time_ns.max(time_ns);
            log.totals.push(Totals {
                start_ns,
                end_ns: ending.time_ns.max(start_ns + 1),
                read,
                written,
            });
        }
        Some(log)
    }

    /// The agent counts far more often than a client prints. But its files may be those of only some workers.
    pub fn or_agents(mut self, mut agents: Self) -> Self {
        let most_read = |log: &Self| {
            log.progress
                .iter()
                .map(|table| table.read)
                .chain(log.totals.iter().map(|totals| totals.read))
                .max()
        };
        if !agents.has_counts() && self.time_ns().is_some()
            || most_read(&agents) < most_read(&self).map(|rows| rows - rows / 100)
        {
            return self;
        }
        if let Some((own_ns, agents_ns)) = self.submits_ns.last().zip(agents.submits_ns.last()) {
            self.shift(zone::offset_between(*own_ns, *agents_ns));
        }
        // The agent's files lag by a flush. With several sinks, a client's count of written rows is another.
        if let Some(&last) = agents.progress.last().filter(|_| agents.totals.is_empty()) {
            let goes_on = |table: &ProgressTable| {
                table.time_ns > last.time_ns && table.written >= last.written - last.written / 10
            };
            agents
                .progress
                .extend(self.progress.iter().copied().filter(goes_on));
        }
        // The agent cannot tell of its own server's death, nor how a job ended whose master runs elsewhere.
        if agents
            .last_ending()
            .is_none_or(|ending| ending.how == Ended::Somehow)
            && let Some(ending) = self.last_ending()
        {
            let last_ns = agents.time_ns().map_or(0, |time_ns| *time_ns.end());
            agents.ending = Some(Ending {
                time_ns: ending.time_ns.max(last_ns),
                ..ending
            });
        }
        Self {
            config: self.config,
            has_expired_checkpoint: self.has_expired_checkpoint,
            ..agents
        }
    }
}
