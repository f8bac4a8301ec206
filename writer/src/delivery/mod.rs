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

/// What an item counts for in a queue.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// Of the things that the counters count.
    pub count: u64,
    /// In memory.
    pub bytes: u64,
}

/// What a delivery carries.
pub trait Item: Send + Sync + 'static {
    /// How long a sink's thread stays awake for a next item. Where senders wait for the result, waking it is the
    /// larger part of their wait.
    const LINGER: Duration = Duration::ZERO;

    /// It must not change while the item is queued.
    fn load(&self) -> Load {
        Load { count: 1, bytes: 0 }
    }

    /// Whether the sink at this position gets it.
    #[cfg(feature = "relay")]
    fn goes_to(&self, _sink: usize) -> bool {
        true
    }

    /// Called on a sink's thread, once the counters have the result.
    fn settled(&self, _sink: usize, _result: &io::Result<()>) {}
}

/// Why [`Delivery::offer`] queued nothing.
#[cfg(feature = "relay")]
#[derive(Debug)]
pub enum Refusal {
    /// The queue of this sink is 90% full, or the item does not fit in it.
    Full(String),
    /// Shutdown has begun, or the processor panicked.
    Closed,
}

/// Returns `None` to filter an item out.
pub type Processor<T> = Box<dyn Fn(T) -> Option<T> + Send + Sync>;
/// The name is for counters and errors.
pub type NamedSink<T> = (String, Box<dyn Sink<T>>);

/// A processor, and then a queue and a thread for each sink.
pub struct Delivery<T> {
    processor: Option<Processor<T>>,
    queues: Vec<Arc<Queue<T>>>,
    /// Held from the check for room until every queue has the item.
    #[cfg(feature = "relay")]
    offering: std::sync::Mutex<()>,
}

impl<T: Item> Delivery<T> {
    /// `capacity` is divided among the sinks. An item waits up to `longest_wait` for others to be written with.
    pub fn start(
        processor: Option<Processor<T>>,
        sinks: Vec<NamedSink<T>>,
        capacity: Load,
        longest_wait: Duration,
    ) -> io::Result<Self> {
        let share = |total: u64| (total / sinks.len().max(1) as u64).max(1);
        let capacity = Load {
            count: share(capacity.count),
            bytes: share(capacity.bytes),
        };
        let mut delivery = Self {
            processor,
            queues: Vec::new(),
            #[cfg(feature = "relay")]
            offering: std::sync::Mutex::default(),
        };
        for (position, (name, sink)) in sinks.into_iter().enumerate() {
            let queue = Arc::new(Queue::new(name, capacity, longest_wait));
            delivery.queues.push(queue.clone());
            let worker = thread::Builder::new().name("staintrace-sink".to_owned());
            worker
                .spawn(move || worker::run(&queue, position, sink))
                .inspect_err(|_| _ = delivery.shutdown(Duration::ZERO))?;
        }
        Ok(delivery)
    }

    fn process(&self, item: T) -> io::Result<Option<Arc<T>>> {
        let Some(process) = &self.processor else {
            return Ok(Some(Arc::new(item)));
        };
        worker::without_panic(
            "the processor before it",
            || Ok(process(item).map(Arc::new)),
        )
    }

    /// A sink whose queue is full goes without.
    pub(crate) fn send(&self, item: T) {
        match self.process(item) {
            Ok(Some(item)) => self.queues.iter().for_each(|queue| queue.push(&item)),
            Ok(None) => self.queues.iter().for_each(|queue| queue.count_filtered(1)),
            Err(error) => self
                .queues
                .iter()
                .for_each(|queue| queue.count_failed(io::Error::other(error.to_string()))),
        }
    }

    /// Whether an item of this size would be taken now.
    #[cfg(feature = "relay")]
    pub fn has_room_for(&self, load: Load) -> Result<(), Refusal> {
        self.queues
            .iter()
            .try_for_each(|queue| queue.has_room_for(load))
    }

    /// Every sink gets it or none does. Returns whether the processor left anything of it.
    #[cfg(feature = "relay")]
    pub fn offer(&self, item: T) -> Result<bool, Refusal> {
        let offered = item.load().count;
        let item = self.process(item).map_err(|_| Refusal::Closed)?;
        let load = item.as_deref().map(T::load).unwrap_or_default();
        let _alone = self
            .offering
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        self.has_room_for(load)?;
        for (position, queue) in self.queues.iter().enumerate() {
            if offered > load.count {
                queue.count_filtered(offered - load.count);
            }
            if let Some(item) = &item
                && item.goes_to(position)
            {
                queue.push(item);
            }
        }
        Ok(item.is_some())
    }

    /// In the order of the sinks.
    pub fn counters(&self) -> Vec<SinkCounters> {
        self.queues.iter().map(|queue| queue.counters()).collect()
    }

    /// The sinks drain side by side, within one time limit. Returns each one's errors; a second call returns none.
    pub fn shutdown(&self, time_limit: Duration) -> Vec<(String, io::Error)> {
        let start = Instant::now();
        self.queues.iter().for_each(|queue| queue.close());
        self.queues
            .iter()
            .flat_map(|queue| queue.wait_until_ended(time_limit.saturating_sub(start.elapsed())))
            .collect()
    }
}
