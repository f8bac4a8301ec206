//! One job's threads at one instant, and a bounded series of such moments from one JVM.

use std::sync::Arc;

use super::{Doing, Stack};

/// Beyond so many, a JVM's moments are thinned out evenly.
const MOST_MOMENTS: usize = 2_048;
/// The latest are all kept, because they give the state.
const LATEST_MOMENTS: usize = 256;
/// Less is a thread that woke up and found nothing to do.
const LEAST_CPU_NS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A task that reads and transforms, or that makes the splits.
    Source,
    /// It reads Kafka or a CDC source for its lane's task.
    Fetcher,
    /// Debezium's, behind a fetcher; or before 2.3.8, Kafka's, which also hands its rows on.
    Reader,
    /// A task behind the queue.
    Sink,
    /// It does the writes of a sink's task.
    Writer,
}

/// A pipeline, and a group of tasks in it.
pub type LaneId = (u64, u64);

#[derive(Clone, Debug)]
pub struct Thread {
    pub role: Role,
    /// Only the names of tasks and fetchers tell these two.
    pub job: Option<u64>,
    pub lane: Option<LaneId>,
    pub id: u64,
    pub stack: Arc<Stack>,
    /// Since it started. JDK 8 does not print it.
    pub cpu_ns: Option<u64>,
    /// It may be working for another job.
    pub is_shared: bool,
    /// It has not run since the moment before.
    pub has_rested: bool,
}

const TASK: &str = "TaskGroupLocation{";
const FETCHER: &str = "Source Data Fetcher";
const READERS: [&str; 2] = ["debezium-snapshot", "Kafka Source Data Consumer"];
/// A Disruptor's thread has only the name that Java gives any.
const WRITERS: [&str; 2] = ["st-multi-table-sink-writer", "Thread-"];

impl Thread {
    pub fn may_be_a_jobs(name: &str) -> bool {
        name.contains(TASK)
            || READERS
                .iter()
                .chain(&WRITERS)
                .any(|start| name.starts_with(start))
    }

    /// `None` for a helper that does nothing of a job's.
    pub fn new(name: &str, id: u64, stack: Arc<Stack>, cpu_ns: Option<u64>) -> Option<Self> {
        let number = |key: &str| {
            let digits = name
                .split_once(key)?
                .1
                .split(|letter: char| !letter.is_ascii_digit());
            digits.into_iter().next()?.parse().ok()
        };
        let job = number("jobId=");
        let role = match job {
            Some(_) if name.starts_with(FETCHER) => Role::Fetcher,
            Some(_) if stack.has("TransformSeaTunnelTask.") || stack.has("CommitterTask.") => {
                Role::Sink
            }
            Some(_) => Role::Source,
            None if READERS.iter().any(|start| name.starts_with(start)) => {
                (stack.doing >= Doing::Poll).then_some(Role::Reader)?
            }
            None => (stack.doing >= Doing::AwaitsWriter).then_some(Role::Writer)?,
        };
        let lane = number("pipelineId=").zip(number("taskGroupId="));
        Some(Self {
            role,
            job,
            lane: job.and(lane.or(Some((0, id)))),
            id,
            stack,
            cpu_ns,
            is_shared: false,
            has_rested: false,
        })
    }

    /// Whether it waits for a [`Role::Reader`].
    pub fn has_a_reader(&self) -> bool {
        match self.role {
            Role::Fetcher => self.stack.doing == Doing::Snapshot,
            Role::Source => {
                self.stack.doing == Doing::Poll && self.stack.call().contains(".KafkaSourceReader.")
            }
            _ => false,
        }
    }

    /// Without CPU times it may have: one long call then looks like many short ones.
    pub fn has_rested_since(&self, earlier: &Moment) -> bool {
        let before = earlier.threads.iter().find(|other| other.id == self.id);
        before.is_some_and(|before| {
            let cpu_ns = self
                .cpu_ns
                .zip(before.cpu_ns)
                .map(|(now_ns, then_ns)| now_ns.abs_diff(then_ns));
            // A fetcher with no split still wakes up to commit its offsets, and before a full Disruptor a thread spins.
            let runs_in_vain = self.stack.doing == Doing::NoSplit
                || self.stack.doing == Doing::Blocked && self.stack.has("com.lmax.");
            runs_in_vain && self.stack.doing == before.stack.doing
                || cpu_ns.is_some_and(|cpu_ns| cpu_ns < LEAST_CPU_NS) && self.stack == before.stack
        })
    }
}

/// The CPU time of one thread of the JVM. The agent has one for the whole process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CpuTime {
    pub id: u64,
    pub cpu_ns: u64,
    /// It collects garbage while all of Java's threads stand still.
    pub is_pausing: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub time_ns: u64,
    /// A dump's own time has whole seconds, and this has hundredths.
    pub uptime_ns: Option<u64>,
    /// How many samples it stands for.
    pub weight: u64,
    /// By lane, with the helpers first.
    pub threads: Vec<Thread>,
    /// By id.
    pub cpu_times: Arc<[CpuTime]>,
    pub other_jobs: usize,
    pub counters: Counters,
}

/// What only the agent knows. Rows and pauses count on from the start.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
pub struct Counters {
    pub gc_ms: Option<u64>,
    #[serde(default, deserialize_with = "gauge")]
    pub heap_bytes: Option<u64>,
    pub read: Option<u64>,
    pub written: Option<u64>,
    /// Kafka's messages that have not been fetched yet.
    #[serde(default, deserialize_with = "gauge")]
    pub lag: Option<u64>,
    /// How old the latest of a database's changes was when it was read.
    #[serde(default, deserialize_with = "gauge")]
    pub behind_ms: Option<u64>,
}

/// Each is a difference of two readings, or of two clocks. One below zero tells nothing, and spoils nothing else.
fn gauge<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<u64>, D::Error> {
    let reading: Option<i64> = serde::Deserialize::deserialize(json)?;
    Ok(reading.and_then(|reading| reading.try_into().ok()))
}

/// One job's samples from one JVM.
#[derive(Clone, Debug, Default)]
pub struct Jvm {
    pub worker: Option<String>,
    pub cores: Option<usize>,
    pub most_heap_bytes: Option<u64>,
    /// Its times are true ones. A dump has those of the server's zone.
    pub is_agents: bool,
    /// A later dump of it no longer has the job's threads.
    pub outlived_the_job: bool,
    /// In the order of time, once it has settled.
    pub moments: Vec<Moment>,
}

impl Jvm {
    pub fn add(&mut self, mut moment: Moment) {
        moment
            .threads
            .sort_by_key(|thread| (thread.lane, thread.id));
        self.moments.push(moment);
        if self.moments.len() > 2 * (MOST_MOMENTS + LATEST_MOMENTS) {
            self.thin_out();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.worker = self.worker.take().or(other.worker);
        self.cores = self.cores.max(other.cores);
        self.most_heap_bytes = self.most_heap_bytes.max(other.most_heap_bytes);
        self.is_agents |= other.is_agents;
        other
            .moments
            .into_iter()
            .for_each(|moment| self.add(moment));
    }

    pub fn settle(&mut self) {
        self.thin_out();
        for index in 1..self.moments.len() {
            let (before, later) = self.moments.split_at_mut(index);
            for thread in &mut later[0].threads {
                thread.has_rested = thread.has_rested_since(&before[index - 1]);
            }
        }
    }

    /// Keeps the first moment of each slot of time, so the result is the same in whatever order the files are read.
    fn thin_out(&mut self) {
        let moments = &mut self.moments;
        let boots_ns = moments
            .iter()
            .filter_map(|moment| moment.time_ns.checked_sub(moment.uptime_ns?));
        let boot_ns = boots_ns.max().unwrap_or(0);
        for moment in moments.iter_mut() {
            moment.time_ns = moment
                .uptime_ns
                .map_or(moment.time_ns, |uptime_ns| boot_ns + uptime_ns);
        }
        moments.sort_by_key(|moment| moment.time_ns);
        // A file that is given twice.
        moments.dedup_by(|later, earlier| {
            (later.time_ns, &later.cpu_times) == (earlier.time_ns, &earlier.cpu_times)
                && !later.cpu_times.is_empty()
        });
        if moments.len() <= MOST_MOMENTS + LATEST_MOMENTS {
            return;
        }
        let latest = moments.split_off(moments.len() - LATEST_MOMENTS);
        let slots = |bits: &u32| {
            moments
                .chunk_by(|one, next| one.time_ns >> bits == next.time_ns >> bits)
                .count()
        };
        let bits = (0..u64::BITS)
            .find(|bits| slots(bits) <= MOST_MOMENTS)
            .unwrap_or(0);
        moments.dedup_by(|later, first| {
            let is_in_slot = later.time_ns >> bits == first.time_ns >> bits;
            first.weight += later.weight * u64::from(is_in_slot);
            is_in_slot
        });
        moments.extend(latest);
    }
}
