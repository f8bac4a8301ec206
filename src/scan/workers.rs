//! Shares the files out among the threads.
//!
//! A large plain file is cut into ranges that are read independently. Anything else is a stream: one thread starts on
//! it, and threads with nothing left to start take turns at its next blocks. Chunks never depend on the thread count.
//! An archive is read by the thread that opens it.

use std::fs::File;
use std::hash::BuildHasher;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::blocks::{Block, Blocks, values_starting_in};
use super::container_log::is_container_log;
use super::expansion::Expansion;
use super::feeder::{BlockConsumer, Document, Feeder, hand_over};
use super::open::{Content, Reader, SharedReader, Unpacked, head_of, open_raw, unpack_file};
use super::progress::Progress;
use super::{Corruption, InputFile, NotText, ReadFault};
use crate::model::{Origin, Source};

const RANGE_BYTES: u64 = 8 << 20;
/// Waking the next thread takes longer than unpacking one block.
const BLOCKS_IN_A_TURN: usize = 16;

/// Reads every file on the current rayon pool, and returns each thread's consumer.
pub fn scan<C: BlockConsumer>(
    files: &[&InputFile],
    corruption: &Corruption,
    new_consumer: impl Fn() -> C + Sync,
) -> Vec<C> {
    let progress = Progress::new(files.iter().map(|file| file.size).sum());
    let units: Vec<Unit<'_>> = files
        .iter()
        .enumerate()
        .flat_map(|(index, file)| units_of(index, file))
        .collect();
    let stripes = Stripe::split(&units, rayon::current_num_threads());
    rayon::broadcast(|thread| {
        let mut worker = Worker {
            feeder: Feeder::new(new_consumer(), corruption),
            progress: &progress,
        };
        let own_first = stripes.iter().cycle().skip(thread.index());
        for stripe in own_first.take(stripes.len()) {
            while !worker.feeder.consumer.is_finished()
                && let Some(unit) = stripe.claim()
            {
                worker.read(unit);
            }
        }
        // With nothing left to start, it takes turns at the streams that others are still reading.
        for unit in &units {
            if let Part::Stream(stream) = &unit.part {
                worker.read_stream(unit, stream);
            }
        }
        worker.feeder.consumer
    })
}

/// For a pass that cannot be made twice. It unpacks the files, pipes apart, and parses nothing.
pub fn find_corruption(files: &[InputFile], corruption: &Corruption) {
    struct Unpacker;
    impl BlockConsumer for Unpacker {
        fn opened(&mut self, _: &Document) {}
        fn text(&mut self, _: &Document, _: &[u8], origin: &mut Origin) {
            origin.line_in_chunk += 1;
        }
        fn not_text(&mut self, _: &Document, _: NotText) {}
        fn unreadable(&mut self, _: &Document, _: &Origin, _: ReadFault<'_>) {}
        fn is_finished(&self) -> bool {
            false
        }
    }
    let packed = files
        .iter()
        .filter(|file| file.size.is_some() && !is_plain_json(file));
    scan(&Vec::from_iter(packed), corruption, || Unpacker);
}

/// Each thread starts on a stripe of its own and then helps with the others'. Neighbouring files are mostly of one
/// job, so this keeps the threads from each building every job's summary.
struct Stripe<'a, 'b> {
    units: &'a [Unit<'b>],
    next: AtomicUsize,
}

impl<'a, 'b> Stripe<'a, 'b> {
    fn split(units: &'a [Unit<'b>], threads: usize) -> Vec<Self> {
        let length = units.len().div_ceil(threads).max(1);
        let stripes = units.chunks(length).map(|units| Self {
            units,
            next: AtomicUsize::new(0),
        });
        stripes.collect()
    }

    fn claim(&self) -> Option<&'a Unit<'b>> {
        self.units.get(self.next.fetch_add(1, Ordering::Relaxed))
    }
}

/// What one thread can start on.
struct Unit<'a> {
    file: &'a InputFile,
    document: Document,
    part: Part<'a>,
}

enum Part<'a> {
    Range { chunk: u32, bytes: Range<u64> },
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

fn units_of(index: usize, file: &InputFile) -> Vec<Unit<'_>> {
    let source = Source::new(file.path.to_string_lossy().into_owned());
    let document = Document {
        id: foldhash::fast::FixedState::default().hash_one(&file.path),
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
    let size = file.size.unwrap_or(0);
    if size <= 2 * RANGE_BYTES || !is_plain_json(file) {
        return vec![unit(Part::Stream(Mutex::new(Stream::Unopened)))];
    }
    let ranges = (0..size.div_ceil(RANGE_BYTES)).map(|chunk| Part::Range {
        chunk: chunk as u32,
        bytes: chunk * RANGE_BYTES..size.min((chunk + 1) * RANGE_BYTES),
    });
    ranges.map(unit).collect()
}

fn is_plain_json(file: &InputFile) -> bool {
    let Ok(file) = File::open(&file.path) else {
        return false;
    };
    let head = head_of(file, 512);
    head.starts_with(b"{\"") && !is_container_log(&head)
}

struct Worker<'a, C> {
    feeder: Feeder<'a, C>,
    progress: &'a Progress,
}

impl<'a, C: BlockConsumer> Worker<'a, C> {
    fn read(&mut self, unit: &Unit<'a>) {
        match &unit.part {
            Part::Range { chunk, bytes } => self.read_range(unit, *chunk, bytes.clone()),
            Part::Stream(stream) => self.read_stream(unit, stream),
        }
    }

    fn read_range(&mut self, unit: &Unit<'_>, chunk: u32, range: Range<u64>) {
        match File::open(&unit.file.path).and_then(|file| values_starting_in(file, range)) {
            Ok(values) => {
                let watched = self.progress.watch(values);
                self.feeder.read_text(&unit.document, chunk, watched);
            }
            Err(error) => self.feeder.cannot_open(&unit.document, &error),
        }
    }

    fn open(
        &self,
        Unit { file, document, .. }: &Unit<'_>,
        expansion: &Expansion,
    ) -> io::Result<Unpacked<SharedReader<'a>>> {
        let raw = expansion.packed(self.progress.watch(open_raw(file)?));
        unpack_file(
            Box::new(raw),
            0,
            expansion,
            file.expectation,
            (document.id, self.feeder.corruption),
        )
    }

    fn read_stream(&mut self, unit: &Unit<'_>, stream: &Mutex<Stream<'a>>) {
        let Unit { file, document, .. } = unit;
        let mut spare_buffers = <[Vec<u8>; BLOCKS_IN_A_TURN - 1]>::default();
        let mut own_next_chunk = 0;
        while !self.feeder.consumer.is_finished() {
            let mut state = stream.lock().unwrap_or_else(PoisonError::into_inner);
            if matches!(*state, Stream::Unopened) {
                *state = Stream::Finished;
                let expansion = Expansion::default();
                match self.open(unit, &expansion) {
                    Ok(text) if text.content == Content::Text => {
                        self.feeder
                            .consumer
                            .opened(&document.found_packed(text.layers > 0));
                        *state = Stream::Open {
                            blocks: Box::new(Blocks::through_layers(text.reader, text.layers)),
                            next_chunk: 0,
                        };
                    }
                    Ok(other) => {
                        drop(state);
                        let document = &document.found_packed(other.layers > 0);
                        let unpacked = Unpacked {
                            content: other.content,
                            reader: other.reader as Reader<'_>,
                            layers: other.layers,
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
            hand_over_turn(&mut self.feeder.consumer, document, first_chunk, turn);
        }
    }
}

/// Each block of a stream is a chunk of its own, since the thread cannot know how many lines came before it.
fn hand_over_turn(
    consumer: &mut impl BlockConsumer,
    document: &Document,
    first_chunk: u32,
    turn: Vec<Block<'_>>,
) {
    for (chunk, block) in (first_chunk..).zip(turn) {
        let mut origin = Origin {
            source: document.source.clone(),
            chunk,
            line_in_chunk: 0,
        };
        hand_over(consumer, document, block, &mut origin);
    }
}
