//! Shares the files out among the threads.
//!
//! A large plain file is cut into ranges that are read independently. Anything else is a stream: one thread starts on
//! it, and threads with nothing left to start take turns at its next block. Chunks never depend on the thread count.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::InputFile;
use super::blocks::{Block, Blocks, lines_starting_in};
use super::open::{GZIP_MAGIC, Reader, head_of, open_watched};
use super::progress::Progress;
use crate::model::{Origin, Source};

const RANGE_BYTES: u64 = 8 << 20;

/// One thread's end of the scan.
pub trait BlockConsumer: Send {
    /// `origin` is the line before the block. The consumer advances it by one for each line.
    fn lines(&mut self, file: &InputFile, block: &[u8], origin: &mut Origin);
    fn unreadable(&mut self, origin: &Origin, cause: &str);
    fn is_finished(&self) -> bool;
}

/// Reads every file on the current rayon pool, and returns each thread's consumer.
pub fn scan<C: BlockConsumer>(files: &[InputFile], new_consumer: impl Fn() -> C + Sync) -> Vec<C> {
    let progress = Progress::new(files.iter().map(|file| file.size).sum());
    let units: Vec<Unit<'_>> = files.iter().flat_map(units_of).collect();
    // Each thread starts on a stripe of its own and then helps with the others'. Neighbouring files are mostly of one
    // job, so this keeps the threads from each building every job's summary.
    let stripes = units.chunks(units.len().div_ceil(rayon::current_num_threads()).max(1));
    let stripes: Vec<_> = stripes.map(|stripe| (stripe, AtomicUsize::new(0))).collect();
    rayon::broadcast(|thread| {
        let mut worker = Worker { consumer: new_consumer(), buffer: Vec::new(), progress: &progress };
        let own_first = stripes.iter().cycle().skip(thread.index()).take(stripes.len());
        let mut claimed = own_first
            .flat_map(|(stripe, next)| std::iter::from_fn(|| stripe.get(next.fetch_add(1, Ordering::Relaxed))));
        while !worker.consumer.is_finished()
            && let Some(unit) = claimed.next()
        {
            match &unit.part {
                Part::Range(chunk, range) => worker.read_range(unit, *chunk, range.clone()),
                Part::Stream(stream) => worker.read_stream(unit, stream),
            }
        }
        for unit in &units {
            if let Part::Stream(stream) = &unit.part {
                worker.read_stream(unit, stream);
            }
        }
        worker.consumer
    })
}

struct Unit<'a> {
    file: &'a InputFile,
    source: Arc<Source>,
    part: Part<'a>,
}

enum Part<'a> {
    Range(u32, Range<u64>),
    Stream(Mutex<Stream<'a>>),
}

enum Stream<'a> {
    Unopened,
    Open { blocks: Box<Blocks<Reader<'a>>>, next_chunk: u32 },
    Finished,
}

fn units_of(file: &InputFile) -> Vec<Unit<'_>> {
    let source = Source::new(file.path.to_string_lossy().into_owned());
    let unit = |part| Unit { file, source: source.clone(), part };
    let is_plain = || File::open(&file.path).is_ok_and(|file| head_of(file, 2) != GZIP_MAGIC);
    match file.size.filter(|&size| size > 2 * RANGE_BYTES && is_plain()) {
        Some(size) => (0..size.div_ceil(RANGE_BYTES))
            .map(|chunk| unit(Part::Range(chunk as u32, chunk * RANGE_BYTES..size.min((chunk + 1) * RANGE_BYTES))))
            .collect(),
        None => vec![unit(Part::Stream(Mutex::new(Stream::Unopened)))],
    }
}

struct Worker<'a, C> {
    consumer: C,
    buffer: Vec<u8>,
    progress: &'a Progress,
}

impl<'a, C: BlockConsumer> Worker<'a, C> {
    fn read_range(&mut self, unit: &Unit<'_>, chunk: u32, range: Range<u64>) {
        let mut origin = Origin { source: unit.source.clone(), chunk, line_in_chunk: 0 };
        match File::open(&unit.file.path).and_then(|file| lines_starting_in(file, range)) {
            Ok(lines) => {
                let mut blocks = Blocks::new(self.progress.watch(lines));
                while let Some(block) = blocks.next(&mut self.buffer) {
                    hand_over(&mut self.consumer, unit, block, &mut origin);
                }
            }
            Err(error) => self.cannot_open(unit, &error),
        }
    }

    fn read_stream(&mut self, unit: &Unit<'_>, stream: &Mutex<Stream<'a>>) {
        while !self.consumer.is_finished() {
            let mut state = stream.lock().unwrap_or_else(PoisonError::into_inner);
            if matches!(*state, Stream::Unopened) {
                *state = match open_watched(unit.file, self.progress) {
                    Ok(reader) => Stream::Open { blocks: Box::new(Blocks::new(reader)), next_chunk: 0 },
                    Err(error) => {
                        self.cannot_open(unit, &error);
                        Stream::Finished
                    }
                };
            }
            let Stream::Open { blocks, next_chunk } = &mut *state else { return };
            let Some(block) = blocks.next(&mut self.buffer) else {
                *state = Stream::Finished;
                return;
            };
            let mut origin = Origin { source: unit.source.clone(), chunk: *next_chunk, line_in_chunk: 0 };
            *next_chunk += 1;
            drop(state);
            hand_over(&mut self.consumer, unit, block, &mut origin);
        }
    }

    fn cannot_open(&mut self, unit: &Unit<'_>, error: &io::Error) {
        self.consumer.unreadable(&Origin::whole_file(unit.source.clone()), &format!("cannot be read: {error}"));
    }
}

fn hand_over(consumer: &mut impl BlockConsumer, unit: &Unit<'_>, block: Block<'_>, origin: &mut Origin) {
    match block {
        Block::Lines(lines) => consumer.lines(unit.file, lines, origin),
        Block::Lost(cause) => {
            origin.line_in_chunk += 1;
            consumer.unreadable(origin, &cause);
        }
    }
    unit.source.set_line_count(origin.chunk, origin.line_in_chunk);
}
