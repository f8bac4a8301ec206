//! Hands items to sinks without ever waiting for one. It knows nothing about what it carries.

mod queue;
mod worker;

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use queue::Queue;

/// A destination. It has a thread of its own, so it may block. An error or a panic fails the item, and the sink is
/// tried again with the next.
///
/// ```
/// use staintrace_writer::{FinishedTrace, Sink};
///
/// struct Log;
///
/// impl Sink<FinishedTrace> for Log {
///     fn write(&mut self, trace: &FinishedTrace) -> std::io::Result<()> {
///         println!("{:x} reached {} with {} stamps", trace.id(), trace.table, trace.entries.len());
///         Ok(())
///     }
/// }
/// ```
pub trait Sink<T>: Send + 'static {
    /// Writes one item.
    fn write(&mut self, item: &T) -> io::Result<()>;

    /// Writes the first of `items` and as many more as is efficient, and returns how many. An error fails the first
    /// alone. `items` is never empty.
    fn write_many(&mut self, items: &[Arc<T>]) -> io::Result<usize> {
        self.write(&items[0]).map(|()| 1)
    }

    /// Called after each successful write. The items of that write count as written only if this succeeds too.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Called once, at shutdown, after the last write.
    fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What became of the items sent to one sink. Each is in exactly one of the first four counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SinkCounters {
    /// The sink took them.
    pub written: u64,
    /// The queue was full, the processor filtered them out, or shutdown had begun or run out of time.
    pub dropped: u64,
    /// The sink or the processor returned an error or panicked.
    pub failed: u64,
    /// Waiting, or being written. 0 after shutdown.
    pub queued: u64,
    /// How many can be queued.
    pub capacity: u64,
    /// Whether the queue is at least 90% full.
    pub high_watermark: bool,
    /// The name that the sink was added with.
    pub name: String,
}

pub(crate) type Processor<T> = Box<dyn Fn(T) -> Option<T> + Send + Sync>;
pub(crate) type NamedSink<T> = (String, Box<dyn Sink<T>>);

pub(crate) struct Delivery<T> {
    processor: Option<Processor<T>>,
    queues: Vec<Arc<Queue<T>>>,
}

impl<T: Send + Sync + 'static> Delivery<T> {
    /// `slots` is divided among the sinks. An item waits up to `longest_wait` for others to be written with.
    pub(crate) fn start(
        processor: Option<Processor<T>>,
        sinks: Vec<NamedSink<T>>,
        slots: usize,
        longest_wait: Duration,
    ) -> io::Result<Self> {
        let capacity = (slots / sinks.len().max(1)).max(1);
        let mut delivery = Self { processor, queues: Vec::new() };
        for (name, sink) in sinks {
            let queue = Arc::new(Queue::new(name, capacity, longest_wait));
            delivery.queues.push(queue.clone());
            let worker = thread::Builder::new().name("staintrace-sink".to_owned());
            worker.spawn(move || worker::run(&queue, sink)).inspect_err(|_| _ = delivery.shutdown(Duration::ZERO))?;
        }
        Ok(delivery)
    }

    pub(crate) fn send(&self, item: T) {
        let processed = match &self.processor {
            Some(process) => worker::without_panic("the processor before it", || Ok(process(item))),
            None => Ok(Some(item)),
        };
        match processed.map(|item| item.map(Arc::new)) {
            Ok(Some(item)) => self.queues.iter().for_each(|queue| queue.push(&item)),
            Ok(None) => self.queues.iter().for_each(|queue| queue.count_filtered()),
            Err(error) => self.queues.iter().for_each(|queue| queue.count_failed(io::Error::other(error.to_string()))),
        }
    }

    pub(crate) fn counters(&self) -> Vec<SinkCounters> {
        self.queues.iter().map(|queue| queue.counters()).collect()
    }

    /// The sinks drain side by side, within one time limit. Returns each one's errors; a second call returns none.
    pub(crate) fn shutdown(&self, time_limit: Duration) -> Vec<(String, io::Error)> {
        let start = Instant::now();
        self.queues.iter().for_each(|queue| queue.close());
        self.queues
            .iter()
            .flat_map(|queue| queue.wait_until_ended(time_limit.saturating_sub(start.elapsed())))
            .collect()
    }
}
