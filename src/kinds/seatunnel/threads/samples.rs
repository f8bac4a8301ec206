//! All the samples that were read, by job.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use super::checkpoints::Checkpoints;
use super::{Doing, Jvm, Moment, agent_file, dump};
use crate::model::{SECOND_NS, TaskId};

const MOST_FAULTS: usize = 10;
/// One that takes longer hangs itself, and its samples show where.
const LONGEST_CANCEL_NS: u64 = 10 * SECOND_NS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Dumps,
    Agents,
}

impl Form {
    /// By the start of a file.
    pub fn of(start: &[u8]) -> Option<Self> {
        if agent_file::starts_as_samples(start) {
            Some(Self::Agents)
        } else {
            dump::starts_as_dump(start).then_some(Self::Dumps)
        }
    }
}

#[derive(Debug, Default)]
pub struct Samples {
    pub jobs: BTreeMap<String, JobSamples>,
    /// By JVM, whether or not a job ran then.
    last_dumps_ns: BTreeMap<String, u64>,
    /// What could not be read of one file, each with its line.
    pub faults: Vec<(u64, &'static str)>,
    pub lines: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, Default)]
pub struct JobSamples {
    pub jvms: BTreeMap<String, Jvm>,
    pub restarts: usize,
    /// Only the agent knows the rest.
    pub is_agents: bool,
    pub is_streaming: Option<bool>,
    pub queue_rows: Option<u64>,
    pub workers: BTreeMap<TaskId, String>,
    /// What it could not do.
    pub problems: BTreeSet<String>,
    /// When the job entered each, by the engine's name.
    pub states: BTreeSet<(u64, String)>,
    pub checkpoints: Checkpoints,
}

impl Samples {
    /// What was read before an error still counts.
    pub fn read(form: Form, text: impl BufRead) -> (Self, io::Result<()>) {
        let mut samples = Self::default();
        let read = match form {
            Form::Dumps => dump::read(text, &mut samples),
            Form::Agents => agent_file::read(text, &mut samples),
        };
        (samples, read)
    }

    pub(super) fn job(&mut self, id: &str) -> &mut JobSamples {
        self.jobs.entry(id.to_owned()).or_default()
    }

    pub(super) fn note_dump(&mut self, jvm: &str, time_ns: u64) {
        let last_ns = self.last_dumps_ns.entry(jvm.to_owned()).or_default();
        *last_ns = time_ns.max(*last_ns);
    }

    pub(super) fn note_fault(&mut self, line: u64, cause: &'static str) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push((line, cause));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.lines += other.lines;
        self.bytes += other.bytes;
        for (jvm, time_ns) in other.last_dumps_ns {
            self.note_dump(&jvm, time_ns);
        }
        for (id, job) in other.jobs {
            self.job(&id).absorb(job);
        }
    }

    /// Call it once all files have been read.
    pub fn settle(&mut self) {
        self.jobs
            .values_mut()
            .for_each(JobSamples::leave_out_the_cancel);
        for (key, jvm) in self.jobs.values_mut().flat_map(|job| &mut job.jvms) {
            jvm.settle();
            let last_ns = jvm
                .moments
                .last()
                .map(|moment| moment.time_ns + SECOND_NS / 4);
            jvm.outlived_the_job = self.last_dumps_ns.get(key).copied() > last_ns;
        }
        // A reader that never closes outlives its job by far, and is in every later job's dumps.
        let is_leftover = |job: &JobSamples| {
            let mut threads = job.moments().flat_map(|moment| &moment.threads);
            !job.is_agents && threads.all(|thread| thread.stack.doing == Doing::Closing)
        };
        if !self.jobs.values().all(is_leftover) {
            self.jobs.retain(|_, job| !is_leftover(job));
        }
    }
}

impl JobSamples {
    fn absorb(&mut self, other: Self) {
        self.is_agents |= other.is_agents;
        self.is_streaming = self.is_streaming.max(other.is_streaming);
        self.queue_rows = self.queue_rows.max(other.queue_rows);
        self.restarts = self.restarts.max(other.restarts);
        self.workers.extend(other.workers);
        self.problems.extend(other.problems);
        self.states.extend(other.states);
        self.checkpoints.absorb(other.checkpoints);
        for (key, jvm) in other.jvms {
            self.jvms.entry(key).or_default().absorb(jvm);
        }
    }

    /// It wakes the threads, and may let a row through, which would hide that the job stood still until then.
    fn leave_out_the_cancel(&mut self) {
        let latest = Vec::from_iter(self.states.iter().rev().take(2));
        if let [(end_ns, last), (start_ns, before)] = latest[..]
            && (&**before, &**last) == ("CANCELING", "CANCELED")
            && end_ns - start_ns < LONGEST_CANCEL_NS
        {
            self.jvms.retain(|_, jvm| {
                jvm.moments
                    .retain(|moment| !jvm.is_agents || moment.time_ns < *start_ns);
                !jvm.moments.is_empty()
            });
        }
    }

    pub fn moments(&self) -> impl Iterator<Item = &Moment> + Clone {
        self.jvms.values().flat_map(|jvm| &jvm.moments)
    }

    /// For a filter on time.
    pub fn retain(&mut self, is_wanted: impl Fn(u64) -> bool) {
        self.states.retain(|&(time_ns, _)| is_wanted(time_ns));
        self.jvms.retain(|_, jvm| {
            jvm.moments.retain(|moment| is_wanted(moment.time_ns));
            !jvm.moments.is_empty()
        });
    }

    /// `None` where nothing is left of it.
    pub fn time_ns(&self) -> Option<RangeInclusive<u64>> {
        let of_states = self.states.iter().map(|&(time_ns, _)| time_ns);
        let times_ns = self.moments().map(|moment| moment.time_ns).chain(of_states);
        Some(times_ns.clone().min()?..=times_ns.max()?)
    }
}
