//! Spans in piles, which move to a temporary file once there are many.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use super::store::TraceSpan;
use crate::model::Span;

/// Few enough spans are in each to be joined within a core's own cache. Chosen with `cargo bench --bench analyzer -- spans`.
pub const PILES: usize = 256;
/// Of all threads together: about 100 MB.
const MOST_HELD: usize = 1_200_000;

/// Once a thread has moved its spans, it moves them again at so many: enough for large writes, and with many threads fewer.
fn spans_in_a_move() -> usize {
    (MOST_HELD / 4 / rayon::current_num_threads()).clamp(1 << 12, 1 << 16)
}

#[derive(Clone, Debug)]
pub struct StoredSpan {
    pub span: TraceSpan,
    /// Its position among the store's places, and its line there.
    pub place: u32,
    pub line: u32,
}

/// Of the file: the trace, the place and the line, and the span.
type Words = [u64; 9];

impl StoredSpan {
    fn to_words(&self) -> Words {
        let ([high, low], mut words) = (self.span.trace, Words::default());
        words[..3].copy_from_slice(&[
            high,
            low,
            u64::from(self.place) << 32 | u64::from(self.line),
        ]);
        words[3..].copy_from_slice(&self.span.span.to_words());
        words
    }

    fn from_words([high, low, at, span @ ..]: Words) -> Self {
        Self {
            span: TraceSpan {
                trace: [high, low],
                span: Span::from_words(span),
            },
            place: (at >> 32) as u32,
            line: at as u32,
        }
    }
}

#[derive(Debug, Default)]
pub struct Pile {
    held: Vec<StoredSpan>,
    /// Those with errors or events, which stay in memory.
    with_remarks: Vec<StoredSpan>,
    moved: Vec<Extent>,
}

#[derive(Debug)]
struct Extent {
    file: Arc<Mutex<File>>,
    offset: u64,
    spans: usize,
}

impl Pile {
    pub fn load(mut self) -> io::Result<Vec<StoredSpan>> {
        self.held.append(&mut self.with_remarks);
        self.held
            .reserve_exact(self.moved.iter().map(|extent| extent.spans).sum());
        for extent in self.moved {
            let mut words = vec![Words::default(); extent.spans];
            let mut file = extent.file.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(extent.offset))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
            drop(file);
            self.held
                .extend(words.into_iter().map(StoredSpan::from_words));
        }
        Ok(self.held)
    }

    fn move_to(&mut self, shared: &Arc<Mutex<File>>) -> io::Result<()> {
        let words = Vec::from_iter(self.held.iter().map(StoredSpan::to_words));
        let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytemuck::cast_slice(&words))?;
        self.moved.push(Extent {
            file: shared.clone(),
            offset,
            spans: words.len(),
        });
        self.held.clear();
        self.held.shrink_to(2 * spans_in_a_move() / PILES);
        Ok(())
    }
}

#[derive(Debug)]
pub struct Piles {
    pub piles: Vec<Pile>,
    /// How many more spans may be held.
    room: usize,
    file: Option<Arc<Mutex<File>>>,
}

impl Default for Piles {
    fn default() -> Self {
        Self::with_room((MOST_HELD / rayon::current_num_threads()).max(spans_in_a_move()))
    }
}

impl Piles {
    pub fn with_room(room: usize) -> Self {
        Self {
            piles: Vec::new(),
            room,
            file: None,
        }
    }

    /// For spans that come from a file already.
    pub fn for_many() -> Self {
        Self::with_room(spans_in_a_move())
    }

    #[inline]
    pub fn add(&mut self, pile: usize, stored: StoredSpan) {
        self.piles.resize_with(PILES, Pile::default);
        let pile = &mut self.piles[pile];
        if stored.span.span.remarks.is_some() {
            return pile.with_remarks.push(stored);
        }
        pile.held.push(stored);
        self.room -= 1;
        if self.room == 0 {
            // With no disk to take them, they stay in memory.
            self.room = self.move_all().map_or(usize::MAX, |()| spans_in_a_move());
        }
    }

    #[cold]
    fn move_all(&mut self) -> io::Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(tempfile::tempfile()?.into())),
        };
        let mut used = self.piles.iter_mut().filter(|pile| !pile.held.is_empty());
        used.try_for_each(|pile| pile.move_to(file))
    }

    pub fn are_many(&self) -> bool {
        self.file.is_some()
    }
}
