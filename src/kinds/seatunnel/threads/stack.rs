//! What a stack shows: what its thread is doing, in which call, and what that waits on.
//!
//! A transform is named by its class, so two of one class in a chain are not told apart.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnosis::{Call, WaitsOn};
use crate::language::text;

/// In the order of how much it tells: of several threads in one role, the last speaks for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doing {
    /// It has nothing to do, or is done.
    Idle,
    Closing,
    /// A fetcher that has been given nothing to read.
    NoSplit,
    Unseen,
    /// It asks for rows. Whether none come, or they come slowly, looks the same.
    Poll,
    /// The same, for a database's changes.
    PollChanges,
    /// The queue after it is full.
    Blocked,
    /// A sink's task that waits for the threads which do its writes.
    AwaitsWriter,
    Opening,
    Read,
    Snapshot,
    Limiter,
    Transform,
    Shuffle,
    Write,
    /// A file sink does so for each partition, and again after each checkpoint.
    OpensFile,
    /// A write that a checkpoint forces. Its rows had to be written anyway.
    ForcedFlush,
    Checkpoint,
}

#[derive(Clone, Copy)]
enum When {
    Always,
    /// The thread waits, with only the JDK's frames inside this one.
    Waiting,
    /// Only the JDK's frames are inside this one.
    Innermost,
    OnNetwork,
    Asleep,
    /// It waits for a monitor, here the lock that a barrier holds until it is in the queue.
    OnMonitor,
    /// One of SeaTunnel's frames inside this one has this in its name.
    Around(&'static str),
}

/// The innermost of SeaTunnel's frames that has a rule decides. A rule is a part of `Class.method`, and the first that fits counts.
#[rustfmt::skip]
const RULES: &[(&str, When, Doing)] = &[
    ("SeaTunnelTask.stateProcess",               When::Innermost,         Doing::Idle),
    ("SourceSplitEnumeratorTask.stateProcess",   When::Innermost,         Doing::Idle),
    ("SourceSplitEnumeratorTask.stateProcess",   When::Always,            Doing::Read),
    ("SinkAggregatedCommitterTask.stateProcess", When::Innermost,         Doing::Idle),
    ("FlowLifeCycle.open",                       When::Always,            Doing::Opening),
    ("FlowLifeCycle.restoreState",               When::Always,            Doing::Opening),

    ("ShuffleSinkFlowLifeCycle.received",        When::Always,            Doing::Shuffle),
    ("ShuffleSourceFlowLifeCycle.collect",       When::Always,            Doing::Idle),

    ("SourceFlowLifeCycle.close",                When::Always,            Doing::Closing),
    ("SourceFlowLifeCycle.collect",              When::Waiting,           Doing::Poll),
    ("SourceFlowLifeCycle.collect",              When::Always,            Doing::Read),
    ("SourceReaderBase.getNextFetch",            When::Innermost,         Doing::Poll),
    (".pollNext",                                When::OnMonitor,         Doing::Blocked),
    (".pollNext",                                When::Waiting,           Doing::Poll),
    ("FlowControlGate.audit",                    When::Always,            Doing::Limiter),
    ("TransformFlowLifeCycle.received",          When::Always,            Doing::Transform),

    ("SplitFetcher.getNextTask",                 When::Always,            Doing::NoSplit),
    ("FetchTask.run",                            When::Waiting,           Doing::Idle),
    ("SplitReader.close",                        When::Always,            Doing::Closing),
    ("KafkaPartitionSplitReader.fetch",          When::OnNetwork,         Doing::Poll),
    ("KafkaSourceReader.lambda$",                When::Waiting,           Doing::Poll),
    ("KafkaSourceReader.lambda$",                When::OnNetwork,         Doing::Poll),
    ("KafkaSourceReader.lambda$",                When::Always,            Doing::Read),
    ("IncrementalSourceStreamFetcher.poll",      When::Asleep,            Doing::PollChanges),
    ("IncrementalSourceScanFetcher.",            When::Always,            Doing::Snapshot),
    ("SnapshotFetchTask.execute",                When::Always,            Doing::Snapshot),
    ("SplitFetcher.run",                         When::Always,            Doing::Read),

    ("IntermediateBlockingQueue.handleRecord",   When::Waiting,           Doing::Blocked),
    ("RecordEventProducer.onData",               When::Innermost,         Doing::Blocked),
    ("IntermediateQueueFlowLifeCycle.collect",   When::Always,            Doing::Idle),

    ("MultiTableSinkWriter.lambda$",             When::Waiting,           Doing::Idle),
    ("MultiTableSinkWriter.",                    When::Waiting,           Doing::AwaitsWriter),
    ("MultiTableWriterRunnable.run",             When::Innermost,         Doing::Idle),
    ("MultiTableWriterRunnable.run",             When::Always,            Doing::Write),
    ("WriteStrategy.getOrCreate",                When::Around("Proxy."),  Doing::OpensFile),
    ("SinkFlowLifeCycle.received",               When::Always,            Doing::Write),
    ("SinkFlowLifeCycle.close",                  When::Always,            Doing::Write),

    (".prepareCommit",                           When::Around(".flush"),  Doing::ForcedFlush),
    ("KafkaNoTransactionSender.snapshotState",   When::Always,            Doing::ForcedFlush),
    (".prepareCommit",                           When::Always,            Doing::Checkpoint),
    (".snapshotState",                           When::Always,            Doing::Checkpoint),
    ("ExactlyOnceSinkWriter.beginTx",            When::Always,            Doing::Checkpoint),
];

/// A part of a frame of a system's client, and that system.
const PEERS: &[(&str, &str)] = &[
    ("org.postgresql.", "PostgreSQL"),
    ("com.mysql.", "MySQL"),
    ("org.mariadb.", "MariaDB"),
    ("oracle.jdbc.", "Oracle"),
    ("com.microsoft.sqlserver.", "SQL Server"),
    ("com.clickhouse.", "ClickHouse"),
    ("org.apache.kafka.", "Kafka"),
    ("org.elasticsearch.", "Elasticsearch"),
    ("com.mongodb.", "MongoDB"),
    ("redis.clients.", "Redis"),
    ("org.apache.hadoop.hdfs.", "HDFS"),
    ("com.amazonaws.services.s3.", "S3"),
];
const NETWORK: &[&str] = &[
    "sun.nio.ch.Net.",
    "sun.nio.ch.Socket",
    "sun.nio.ch.EPoll",
    "sun.nio.ch.KQueue",
    "sun.nio.ch.WEPoll",
    "sun.nio.ch.WindowsSelector",
    "java.net.SocketInputStream.socketRead",
    "java.net.SocketOutputStream.socketWrite",
    "java.net.PlainSocketImpl.",
    "java.net.Inet",
];
const JDK: &[&str] = &["java.", "javax.", "jdk.", "sun.", "com.sun."];
const SEATUNNEL: &str = "org.apache.seatunnel.";
/// Below [`SEATUNNEL`]. All else there is a plugin's, or a library that it carries.
const ENGINE: &[&str] = &["engine.", "api.", "core.", "common."];
/// The engine's own, which are no plugin's entry.
const LIBRARIES: &[&str] = &[
    "com.hazelcast.",
    "com.lmax.",
    "com.google.",
    "org.apache.seatunnel.shade.",
    "staintrace.agent.",
];
const LONGEST_FRAME_CHARS: usize = 300;
/// A file's stacks are shared up to this many, which bounds what reading it takes.
const MOST_SHARED: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThreadState {
    Runnable,
    OnMonitor,
    Waiting,
}

impl ThreadState {
    /// By a name of `Thread.State`.
    pub fn named(name: &str) -> Self {
        match name {
            "BLOCKED" => Self::OnMonitor,
            "WAITING" | "TIMED_WAITING" => Self::Waiting,
            _ => Self::Runnable,
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Stack {
    /// Each is `package.Class.method`, the innermost first.
    frames: Box<[Arc<str>]>,
    pub doing: Doing,
    /// `None` on the CPU.
    pub waits_on: Option<WaitsOn>,
    call: usize,
    /// The system whose client it is in, and the depth of the frame by which it entered that.
    peer: Option<(&'static str, usize)>,
}

impl Stack {
    fn new(frames: Box<[Arc<str>]>, state: ThreadState) -> Self {
        let waits_on = waits_on(&frames, state);
        let applies = |depth: usize, when: When| {
            let inside = &frames[..depth];
            let is_innermost = || {
                inside
                    .iter()
                    .all(|frame| is_in(JDK, frame) || frame.starts_with("com.lmax."))
            };
            match when {
                When::Always => true,
                When::Waiting => {
                    is_innermost() && waits_on.is_some_and(|on| on != WaitsOn::Network)
                }
                When::Innermost => is_innermost(),
                When::OnNetwork => waits_on == Some(WaitsOn::Network),
                When::Asleep => state == ThreadState::Waiting,
                When::OnMonitor => depth == 0 && state == ThreadState::OnMonitor,
                When::Around(part) => inside
                    .iter()
                    .any(|frame| is_seatunnels(frame) && frame.contains(part)),
            }
        };
        let mut own = frames
            .iter()
            .enumerate()
            .filter(|(_, frame)| is_seatunnels(frame));
        let doing = own.find_map(|(depth, frame)| {
            let name = Call::short_name(frame);
            let rule = RULES
                .iter()
                .find(|&&(part, when, _)| name.contains(part) && applies(depth, when));
            rule.map(|&(_, _, doing)| doing)
        });
        let call = call_in(&frames);
        let peer = (0..call).rev().find_map(|depth| {
            let &(_, peer) = PEERS
                .iter()
                .find(|(package, _)| frames[depth].contains(package))?;
            Some((peer, depth))
        });
        Self {
            doing: doing.unwrap_or(Doing::Unseen),
            waits_on,
            call,
            peer,
            frames,
        }
    }

    /// The frame that names what it does.
    pub fn call(&self) -> &str {
        self.frames.get(self.call).map_or("", |frame| frame)
    }

    /// `Class.method`
    pub fn short_call(&self) -> &str {
        Call::short_name(self.call())
    }

    pub fn has(&self, part: &str) -> bool {
        self.frames.iter().any(|frame| frame.contains(part))
    }

    /// The system whose client it is in, and the method by which it entered that.
    pub fn request(&self) -> Option<(&'static str, &str)> {
        let (peer, depth) = self.peer?;
        Some((peer, self.frames[depth].rsplit('.').next()?))
    }

    /// Kafka's producer sends on a thread of its own, so the sink's wait for the broker looks like one for a lock.
    pub fn awaits_kafkas_producer(&self) -> bool {
        self.waits_on == Some(WaitsOn::Lock) && self.has(".kafka.clients.producer.internals.")
    }

    /// Of a chain's transforms, the one that it is in: `JsonPath`.
    pub fn transform(&self) -> Option<&str> {
        let flow = self
            .frames
            .iter()
            .position(|frame| frame.ends_with("TransformFlowLifeCycle.received"))?;
        let inside = self.frames[..flow].iter().rev();
        let mut own = inside
            .take_while(|frame| !frame.contains("Collector."))
            .filter(|frame| {
                !is_engines(frame) && !is_in(JDK, frame) && !frame.contains(".transform.common.")
            });
        let class = Call::short_name(own.next()?).split(['.', '$']).next()?;
        let name = ["MultiCatalog", "Transform"]
            .iter()
            .filter_map(|ending| class.find(ending))
            .min();
        Some(&class[..name.filter(|&end| end > 0).unwrap_or(class.len())])
    }

    /// The outermost first, without those that every thread of a pool has.
    pub fn telling_frames(&self) -> impl Iterator<Item = &Arc<str>> {
        let is_plumbing = |frame: &&Arc<str>| {
            is_in(JDK, frame)
                || frame.contains(".api.tracing.")
                || frame.contains("TaskExecutionService")
        };
        self.frames.iter().rev().skip_while(is_plumbing)
    }
}

fn is_in(packages: &[&str], frame: &str) -> bool {
    packages.iter().any(|package| frame.starts_with(package))
}

fn is_seatunnels(frame: &str) -> bool {
    frame.starts_with(SEATUNNEL) && !is_in(LIBRARIES, frame)
}

fn is_engines(frame: &str) -> bool {
    frame
        .strip_prefix(SEATUNNEL)
        .is_some_and(|rest| is_in(ENGINE, rest))
}

/// The innermost frame of a plugin, above the flow that called it; else that flow's.
fn call_in(frames: &[Arc<str>]) -> usize {
    let is_flow = |frame: &Arc<str>| {
        is_seatunnels(frame) && (frame.contains(".engine.") || frame.contains(".multitablesink."))
    };
    let flow = frames.iter().position(is_flow).unwrap_or(frames.len());
    let inside = &frames[..flow];
    let plugin = inside
        .iter()
        .position(|frame| is_seatunnels(frame) && !is_engines(frame));
    // A plugin from elsewhere cannot be told from its libraries, so it is named by its entry.
    let foreign = || {
        inside
            .iter()
            .rposition(|frame| !is_in(JDK, frame) && !is_in(LIBRARIES, frame))
    };
    plugin
        .or_else(foreign)
        .unwrap_or(flow.min(frames.len().saturating_sub(1)))
}

/// A thread in a socket's read is runnable to the JVM, and so is one that is just waking up.
fn waits_on(frames: &[Arc<str>], state: ThreadState) -> Option<WaitsOn> {
    let innermost = frames.first().map_or("", |frame| frame);
    let is_bare_pause = matches!(frames, [_, park, caller, ..] if park.ends_with("LockSupport.parkNanos") && !is_in(JDK, caller) && !is_in(LIBRARIES, caller));
    if state == ThreadState::Runnable && frames.iter().take(2).any(|frame| is_in(NETWORK, frame)) {
        Some(WaitsOn::Network)
    } else if innermost.starts_with("java.lang.Thread.sleep") || is_bare_pause {
        Some(WaitsOn::Sleep)
    } else {
        (state != ThreadState::Runnable || innermost.ends_with("Unsafe.park"))
            .then_some(WaitsOn::Lock)
    }
}

/// Reads each distinct stack once.
#[derive(Default)]
pub struct Stacks {
    frames: HashMap<Box<str>, Arc<str>, foldhash::fast::RandomState>,
    known: HashMap<(ThreadState, Box<str>), Arc<Stack>, foldhash::fast::RandomState>,
}

impl Stacks {
    /// `lines` has a frame on each.
    pub fn of(&mut self, state: ThreadState, lines: &str) -> Arc<Stack> {
        if self.known.len() >= MOST_SHARED {
            *self = Self::default();
        }
        let Self { frames, known } = self;
        let stack = known.entry((state, lines.into())).or_insert_with(|| {
            // A lambda's class has an address in its name, and the frame after it says the same.
            let named = lines.lines().filter(|line| !line.contains("$$Lambda"));
            let shared = named.map(|line| {
                // `java.base@17/` or `app//`
                let name = line.rsplit('/').next().unwrap_or(line);
                let shown = || text::printable(&text::clipped(name, LONGEST_FRAME_CHARS)).into();
                frames.entry(name.into()).or_insert_with(shown).clone()
            });
            Arc::new(Stack::new(shared.collect(), state))
        });
        stack.clone()
    }
}
