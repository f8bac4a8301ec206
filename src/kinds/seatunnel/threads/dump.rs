//! Thread dumps, as `jstack`, `jcmd Thread.print` and `kill -3` print them from JDK 8 on: one or many, whole or pasted in part.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use memchr::memmem;

use super::moment::CpuTime;
use super::stack::{Stacks, ThreadState};
use super::{Doing, Moment, Role, Samples, Thread};
use crate::model::{MILLISECOND_NS, SECOND_NS, parse_time_ns};

const OPENING: &str = "Full thread dump ";
const STATE: &str = "java.lang.Thread.State: ";
/// Every whole dump has it, after all of Java's threads. Its address tells one JVM from another.
const VM_THREAD: &str = "VM Thread";
/// Of G1 and the parallel collector, and of both in JDK 8. The serial collector runs in the VM's thread.
const PAUSING_THREADS: [&str; 4] = ["GC Thread#", "GC task thread#", "Gang worker#", VM_THREAD];
/// Hazelcast starts one for each core, and at least two.
const ONE_FOR_EACH_CORE: &str = ".partition-operation.thread-";
const LONGEST_LINE_BYTES: u64 = 64 << 10;
const LONGEST_STACK_BYTES: usize = 256 << 10;
const MOST_THREADS: usize = 100_000;

pub fn starts_as_dump(start: &[u8]) -> bool {
    let has = |sign: &str| memmem::find(start, sign.as_bytes()).is_some();
    !start.trim_ascii_start().starts_with(b"{") && (has(OPENING) || has(STATE) && has(" tid=0x"))
}

pub fn read(mut text: impl BufRead, samples: &mut Samples) -> io::Result<()> {
    let mut reader = Reader::default();
    let mut line = Vec::new();
    let read = loop {
        line.clear();
        match text
            .by_ref()
            .take(LONGEST_LINE_BYTES)
            .read_until(b'\n', &mut line)
        {
            Ok(0) => break Ok(()),
            Ok(_) => samples.lines += 1,
            Err(error) => break Err(error),
        }
        samples.bytes += line.len() as u64;
        reader.read_line(line.trim_ascii(), samples);
    };
    reader.end_dump(samples);
    read
}

#[derive(Default)]
struct Reader {
    stacks: Stacks,
    /// The line before a dump.
    latest_time_ns: u64,
    has_whole_dump: bool,
    /// By JVM and job: whether its latest dump had the job.
    was_running: BTreeMap<(String, u64), bool>,
    dump: Dump,
    thread: Option<Heading>,
    frames: String,
}

#[derive(Default)]
struct Dump {
    line: u64,
    time_ns: u64,
    uptime_ns: Option<u64>,
    jvm: Option<String>,
    cores: usize,
    threads: Vec<Thread>,
    cpu_times: Vec<CpuTime>,
}

struct Heading {
    name: String,
    id: u64,
    cpu_ns: Option<u64>,
    state: ThreadState,
}

impl Reader {
    fn read_line(&mut self, line: &[u8], samples: &mut Samples) {
        if let Some(frame) = line.strip_prefix(b"at ") {
            if self.thread.is_some() && self.frames.len() < LONGEST_STACK_BYTES {
                let name = &frame[..memchr::memchr(b'(', frame).unwrap_or(frame.len())];
                self.frames += &String::from_utf8_lossy(name);
                self.frames.push('\n');
            }
        } else if let Some(state) = line.strip_prefix(STATE.as_bytes()) {
            if let Some(thread) = &mut self.thread {
                let name = String::from_utf8_lossy(state);
                thread.state = ThreadState::named(name.split(' ').next().unwrap_or_default());
            }
        } else if line.starts_with(b"\"") {
            self.end_thread();
            self.read_heading(&String::from_utf8_lossy(line));
        } else if line.starts_with(OPENING.as_bytes()) {
            self.end_dump(samples);
            self.dump.line = samples.lines;
            self.dump.time_ns = self.latest_time_ns;
        } else if line.len() == "2027-01-02 13:06:00".len() && line[0].is_ascii_digit() {
            let time_ns = str::from_utf8(line).ok().and_then(parse_time_ns);
            self.latest_time_ns = time_ns
                .filter(|&time_ns| time_ns < 1 << 62)
                .unwrap_or(self.latest_time_ns);
        }
    }

    /// The report of a deadlock names threads again, but without their ids.
    fn read_heading(&mut self, line: &str) -> Option<()> {
        let (name, fields) = line[1..].rsplit_once('"')?;
        let field = |key: &str| fields.split(' ').find_map(|word| word.strip_prefix(key));
        // Some locales print a decimal comma.
        let time_ns = |key: &str, unit: &str, unit_ns: u64| {
            let amount: f64 = field(key)?
                .strip_suffix(unit)?
                .replace(',', ".")
                .parse()
                .ok()?;
            Some(((amount * unit_ns as f64) as u64).min(1 << 60))
        };
        let (address, native_id) = (field("tid=")?, field("nid=").unwrap_or_default());
        let id = xxhash_rust::xxh3::xxh3_64([address, native_id].concat().as_bytes());
        let cpu_ns = time_ns("cpu=", "ms", MILLISECOND_NS);
        let dump = &mut self.dump;
        if dump.threads.len().max(dump.cpu_times.len()) >= MOST_THREADS {
            return None;
        }
        let is_pausing = PAUSING_THREADS.iter().any(|start| name.starts_with(start))
            && !name.contains("Concurrent")
            && !name.contains("CMS");
        dump.cpu_times.extend(cpu_ns.map(|cpu_ns| CpuTime {
            id,
            cpu_ns,
            is_pausing,
        }));
        dump.cores += usize::from(name.contains(ONE_FOR_EACH_CORE));
        if name == VM_THREAD {
            dump.jvm = Some(format!("{id:x}"));
            dump.uptime_ns = time_ns("elapsed=", "s", SECOND_NS);
        }
        self.thread = Thread::may_be_a_jobs(name).then(|| Heading {
            name: name.to_owned(),
            id,
            cpu_ns,
            state: ThreadState::Runnable,
        });
        Some(())
    }

    fn end_thread(&mut self) {
        if let Some(Heading {
            name,
            id,
            cpu_ns,
            state,
        }) = self.thread.take()
        {
            let stack = self.stacks.of(state, &self.frames);
            self.dump
                .threads
                .extend(Thread::new(&name, id, stack, cpu_ns));
        }
        self.frames.clear();
    }

    fn end_dump(&mut self, samples: &mut Samples) {
        self.end_thread();
        let mut dump = std::mem::take(&mut self.dump);
        if dump.jvm.is_none() && self.has_whole_dump {
            return samples.note_fault(
                dump.line,
                "the dump that starts here is cut off, and is left out",
            );
        } else if dump.line == 0 && dump.threads.is_empty() {
            return;
        }
        self.has_whole_dump |= dump.jvm.is_some();
        let key = dump.jvm.unwrap_or_default();
        samples.note_dump(&key, dump.time_ns);
        dump.cpu_times.sort_unstable_by_key(|time| time.id);
        let cpu_times: Arc<[CpuTime]> = dump.cpu_times.into();
        let jobs_with = |is_wanted: &dyn Fn(&Thread) -> bool| {
            BTreeSet::from_iter(
                dump.threads
                    .iter()
                    .filter(|thread| is_wanted(thread))
                    .filter_map(|thread| thread.job),
            )
        };
        let running = jobs_with(&|thread| thread.stack.doing != Doing::Closing);
        let reading = jobs_with(&Thread::has_a_reader);
        for ((_, job), was_running) in self
            .was_running
            .iter_mut()
            .filter(|((jvm, _), _)| *jvm == key)
        {
            let is_running = running.contains(job);
            samples.job(&job.to_string()).restarts += usize::from(is_running && !*was_running);
            *was_running = is_running;
        }
        self.was_running
            .extend(running.iter().map(|&job| ((key.clone(), job), true)));
        for job in jobs_with(&|_| true) {
            let own = dump.threads.iter().filter_map(|thread| {
                let owners = if thread.role == Role::Reader {
                    &reading
                } else {
                    &running
                };
                let is_shared = thread.job.is_none() && owners.len() > 1;
                thread
                    .job
                    .map_or(owners.contains(&job), |owner| owner == job)
                    .then(|| Thread {
                        is_shared,
                        ..thread.clone()
                    })
            });
            let jvm = samples
                .job(&job.to_string())
                .jvms
                .entry(key.clone())
                .or_default();
            jvm.cores = jvm.cores.max(Some(dump.cores).filter(|&cores| cores > 0));
            jvm.add(Moment {
                time_ns: dump.time_ns,
                uptime_ns: dump.uptime_ns,
                weight: 1,
                threads: own.collect(),
                cpu_times: cpu_times.clone(),
                other_jobs: running.len() - usize::from(running.contains(&job)),
                ..Moment::default()
            });
        }
    }
}
