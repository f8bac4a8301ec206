//! The agent's `threads-*.samples`: JSON lines, each a few seconds of one job. `agent/README.md` has the format.

use std::io::{self, BufRead, Read};

use serde::Deserialize;

use super::moment::{Counters, CpuTime};
use super::stack::{Stacks, ThreadState};
use super::{Moment, Samples, Thread};
use crate::language::text;
use crate::model::{MILLISECOND_NS, TaskId, secrets};

const SIGN: &[u8] = b"\"staintrace_samples\":";
const VERSION: u64 = 1;
const LONGEST_LINE_BYTES: u64 = 64 << 20;
const LONGEST_TEXT_CHARS: usize = 400;
/// Far above anything real, so that no sum overflows.
const LARGEST_NUMBER: u64 = 1 << 50;

#[derive(Deserialize)]
struct Line {
    staintrace_samples: u64,
    job: String,
    jvm: String,
    worker: Option<String>,
    cores: usize,
    most_heap_bytes: u64,
    streaming: Option<bool>,
    queue_rows: Option<u64>,
    restarts: usize,
    tasks: Vec<i64>,
    problems: Vec<String>,
    /// When the job entered each.
    states: Vec<(u64, String)>,
    /// The checkpoint, the stamp's code, and its time.
    checkpoints: Vec<(u64, u16, u64)>,
    /// Frames and the names of threads, which all else refers to by position.
    texts: Vec<String>,
    stacks: Vec<Vec<usize>>,
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    time_ms: u64,
    cpu_ns: Option<u64>,
    other_jobs: usize,
    #[serde(flatten)]
    counters: Counters,
    threads: Vec<SampledThread>,
}

/// Its name, id, state, stack and CPU time, and whether it may be another job's.
#[derive(Deserialize)]
struct SampledThread(usize, u64, String, usize, Option<u64>, bool);

pub fn starts_as_samples(start: &[u8]) -> bool {
    start.starts_with(b"{") && memchr::memmem::find(start, SIGN).is_some()
}

pub fn read(mut text: impl BufRead, samples: &mut Samples) -> io::Result<()> {
    let mut stacks = Stacks::default();
    let mut bytes = Vec::new();
    while text
        .by_ref()
        .take(LONGEST_LINE_BYTES)
        .read_until(b'\n', &mut bytes)?
        > 0
    {
        samples.lines += 1;
        samples.bytes += bytes.len() as u64;
        let fault = match serde_json::from_slice::<Line>(&bytes) {
            Ok(line) if line.staintrace_samples != VERSION => {
                Some("these samples are of a later release of the agent")
            }
            Ok(line) => line
                .add_to(samples, &mut stacks)
                .is_none()
                .then_some("these samples are damaged"),
            // The agent may be writing it.
            Err(error)
                if error.is_eof() && (!bytes.ends_with(b"\n") || bytes.trim_ascii().is_empty()) =>
            {
                None
            }
            Err(_) => Some("this is not a line of the agent's samples"),
        };
        if let Some(cause) = fault {
            samples.note_fault(samples.lines, cause);
        }
        bytes.clear();
    }
    Ok(())
}

fn time_ns(time_ms: u64) -> Option<u64> {
    time_ms
        .checked_mul(MILLISECOND_NS)
        .filter(|&time_ns| time_ns < 1 << 62)
}

fn shown(text: &str) -> String {
    text::clipped(&secrets::mask(text), LONGEST_TEXT_CHARS)
}

impl Line {
    /// `None` where a position or a number is out of range.
    fn add_to(self, samples: &mut Samples, stacks: &mut Stacks) -> Option<()> {
        let frames_of = |stack: &Vec<usize>| {
            let frames = stack
                .iter()
                .map(|&frame| self.texts.get(frame).map(String::as_str));
            Some(frames.collect::<Option<Vec<_>>>()?.join("\n"))
        };
        let frames: Vec<String> = self.stacks.iter().map(frames_of).collect::<Option<_>>()?;
        let mut moments = Vec::new();
        for sample in &self.samples {
            let Counters {
                gc_ms,
                read,
                written,
                ..
            } = sample.counters;
            (gc_ms.max(read).max(written) < Some(LARGEST_NUMBER)).then_some(())?;
            let mut threads = Vec::new();
            for &SampledThread(name, id, ref state, stack, cpu_ns, is_shared) in &sample.threads {
                let stack = stacks.of(ThreadState::named(state), frames.get(stack)?);
                let thread = Thread::new(self.texts.get(name)?, id, stack, cpu_ns);
                threads.extend(thread.map(|thread| Thread {
                    is_shared,
                    ..thread
                }));
            }
            let time = sample.cpu_ns.map(|cpu_ns| CpuTime {
                id: 0,
                cpu_ns,
                is_pausing: false,
            });
            moments.push(Moment {
                time_ns: time_ns(sample.time_ms)?,
                uptime_ns: None,
                weight: 1,
                threads,
                cpu_times: time.into_iter().collect(),
                other_jobs: sample.other_jobs,
                counters: sample.counters,
            });
        }
        let job = samples.job(&shown(&self.job));
        let worker = self.worker.as_deref().map(shown);
        job.is_agents = true;
        job.is_streaming = job.is_streaming.max(self.streaming);
        job.queue_rows = job.queue_rows.max(self.queue_rows);
        job.restarts = job.restarts.max(self.restarts);
        job.problems
            .extend(self.problems.iter().map(|problem| shown(problem)));
        job.workers.extend(
            self.tasks
                .iter()
                .filter_map(|&task| Some((TaskId(task), worker.clone()?))),
        );
        for (time_ms, state) in self.states {
            job.states.insert((time_ns(time_ms)?, shown(&state)));
        }
        for (checkpoint, code, time_ms) in self.checkpoints {
            job.checkpoints.add(checkpoint, code, time_ns(time_ms)?);
        }
        if !moments.is_empty() {
            let jvm = job.jvms.entry(self.jvm).or_default();
            jvm.absorb(super::Jvm {
                worker,
                cores: Some(self.cores).filter(|&cores| cores > 0),
                most_heap_bytes: Some(self.most_heap_bytes),
                is_agents: true,
                outlived_the_job: false,
                moments,
            });
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gauge_below_zero_is_unknown_and_the_rest_of_its_line_counts() {
        let line = r#"{"staintrace_samples":1,"job":"7","jvm":"a","cores":2,"most_heap_bytes":9,"restarts":0,
            "tasks":[],"problems":[],"states":[],"checkpoints":[],"texts":[],"stacks":[],"samples":[
            {"time_ms":1,"heap_bytes":-4,"lag":-1,"behind_ms":-20,"read":5,"other_jobs":0,"threads":[]},
            {"time_ms":2,"heap_bytes":4,"lag":0,"behind_ms":20,"read":6,"other_jobs":0,"threads":[]},
            {"time_ms":3,"read":7,"other_jobs":0,"threads":[]}]}"#;
        let mut samples = Samples::default();
        read(line.replace('\n', "").as_bytes(), &mut samples).unwrap();
        assert_eq!(samples.faults, []);
        let moments = samples.job("7").jvms["a"].moments.iter();
        let counters = moments.map(|moment| moment.counters);
        assert_eq!(
            Vec::from_iter(counters.map(|of| (of.heap_bytes, of.lag, of.behind_ms, of.read))),
            [
                (None, None, None, Some(5)),
                (Some(4), Some(0), Some(20), Some(6)),
                (None, None, None, Some(7)),
            ]
        );
    }
}
