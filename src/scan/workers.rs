//! Shares the files out among the threads.
//!
//! A large plain file is cut into ranges that are read independently. Anything else is a stream: one thread starts on
//! it, and threads with nothing left to start take turns at its next blocks. Chunks never depend on the thread count.
//! An archive is read by the thread that opens it.

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::blocks::{Blocks, values_starting_in};
use super::container_log::is_container_log;
use super::expansion::Expansion;
use super::feeder::{BlockConsumer, Document, Feeder, hand_over};
use super::open::{Content, Reader, SharedReader, Unpacked, head_of, open_raw, unpack_file};
use super::progress::Progress;
use super::{Discovery, InputFile};
use crate::model::{Origin, Source};

const RANGE_BYTES: u64 = 8 << 20;
/// Waking the next thread takes longer than unpacking one block.
const BLOCKS_IN_A_TURN: usize = 16;

/// Reads every file on the current rayon pool, and returns each thread's consumer.
pub fn scan<C: BlockConsumer>(
    discovery: &Discovery,
    new_consumer: impl Fn() -> C + Sync,
) -> Vec<C> {
    let files = &discovery.files;
    let progress = Progress::new(files.iter().map(|file| file.size).sum());
    let units: Vec<Unit<'_>> = files.iter().enumerate().flat_map(units_of).collect();
    // Each thread starts on a stripe of its own and then helps with the others'. Neighbouring files are mostly of one
    // job, so this keeps the threads from each building every job's summary.
    let stripes = units.chunks(units.len().div_ceil(rayon::current_num_threads()).max(1));
    let stripes: Vec<_> = stripes
        .map(|stripe| (stripe, AtomicUsize::new(0)))
        .collect();
    rayon::broadcast(|thread| {
        let mut worker = Worker {
            feeder: Feeder::new(new_consumer(), &discovery.identities),
            progress: &progress,
        };
        let own_first = stripes
            .iter()
            .cycle()
            .skip(thread.index())
            .take(stripes.len());
        let mut claimed = own_first.flat_map(|(stripe, next)| {
            std::iter::from_fn(|| stripe.get(next.fetch_add(1, Ordering::Relaxed)))
        });
        while !worker.feeder.consumer.is_finished()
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
        worker.feeder.consumer
    })
}

struct Unit<'a> {
    file: &'a InputFile,
    document: Document,
    part: Part<'a>,
}

enum Part<'a> {
    Range(u32, Range<u64>),
    Stream(Mutex<Stream<'a>>),
}

enum Stream<'a> {
    Unopened,
    Open {
        blocks: Box<Blocks<SharedReader<'a>>>,
        next_chunk: u32,
    },
    Finished,
}

fn units_of((index, file): (usize, &InputFile)) -> Vec<Unit<'_>> {
    let source = Source::new(file.path.to_string_lossy().into_owned());
    let document = Document {
        source,
        date: file.date,
        expectation: file.expectation,
        file: index,
        is_member: false,
    };
    let unit = |part| Unit {
        file,
        document: document.clone(),
        part,
    };
    let has_lines = || {
        File::open(&file.path)
            .is_ok_and(|file| matches!(&head_of(file, 8)[..], head @ [b'{', b'"', ..] if !is_container_log(head)))
    };
    match file
        .size
        .filter(|&size| size > 2 * RANGE_BYTES && has_lines())
    {
        Some(size) => (0..size.div_ceil(RANGE_BYTES))
            .map(|chunk| {
                unit(Part::Range(
                    chunk as u32,
                    chunk * RANGE_BYTES..size.min((chunk + 1) * RANGE_BYTES),
                ))
            })
            .collect(),
        None => vec![unit(Part::Stream(Mutex::new(Stream::Unopened)))],
    }
}

struct Worker<'a, C> {
    feeder: Feeder<'a, C>,
    progress: &'a Progress,
}

impl<'a, C: BlockConsumer> Worker<'a, C> {
    fn read_range(&mut self, unit: &Unit<'_>, chunk: u32, range: Range<u64>) {
        match File::open(&unit.file.path).and_then(|file| values_starting_in(file, range)) {
            Ok(values) => {
                _ = self
                    .feeder
                    .read_text(&unit.document, chunk, self.progress.watch(values))
            }
            Err(error) => self.feeder.cannot_open(&unit.document, &error),
        }
    }

    fn read_stream(&mut self, unit: &Unit<'_>, stream: &Mutex<Stream<'a>>) {
        let Unit { file, document, .. } = unit;
        let (mut spare_buffers, mut own_next_chunk) =
            (<[Vec<u8>; BLOCKS_IN_A_TURN - 1]>::default(), 0);
        while !self.feeder.consumer.is_finished() {
            let mut state = stream.lock().unwrap_or_else(PoisonError::into_inner);
            if matches!(*state, Stream::Unopened) {
                *state = Stream::Finished;
                let expansion = Expansion::default();
                let raw =
                    open_raw(file).map(|raw| Box::new(expansion.packed(self.progress.watch(raw))));
                match raw.and_then(|raw| unpack_file(raw, 0, &expansion, file.expectation)) {
                    Ok(Unpacked {
                        content: Content::Text,
                        reader,
                        layers,
                    }) => {
                        self.feeder.consumer.opened(document);
                        *state = Stream::Open {
                            blocks: Box::new(Blocks::through_layers(reader, layers)),
                            next_chunk: 0,
                        };
                    }
                    Ok(Unpacked {
                        content,
                        reader,
                        layers,
                    }) => {
                        drop(state);
                        let unpacked = Unpacked {
                            content,
                            reader: reader as Reader<'_>,
                            layers,
                        };
                        self.feeder
                            .read_unpacked(document, Some(file), unpacked, &expansion);
                        return;
                    }
                    Err(error) => self.feeder.cannot_open(document, &error),
                }
            }
            let Stream::Open { blocks, next_chunk } = &mut *state else {
                return;
            };
            // A thread that has the stream to itself parses each block while it is in the cache.
            let spares = if *next_chunk == own_next_chunk {
                &mut [][..]
            } else {
                &mut spare_buffers[..]
            };
            let turn = blocks.several(&mut self.feeder.buffer, spares);
            if turn.is_empty() {
                *state = Stream::Finished;
                return;
            }
            let first_chunk = *next_chunk;
            *next_chunk += turn.len() as u32;
            own_next_chunk = *next_chunk;
            drop(state);
            for (chunk, block) in (first_chunk..).zip(turn) {
                let mut origin = Origin {
                    source: document.source.clone(),
                    chunk,
                    line_in_chunk: 0,
                };
                hand_over(&mut self.feeder.consumer, document, block, &mut origin);
            }
        }
    }
}
