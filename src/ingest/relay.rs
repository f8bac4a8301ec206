//! Hands the records, in their order, from the thread that reads them to one that visits them.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};

use crate::model::{KeptRecord, Record};
use crate::summary::Fold;

/// Waking a thread costs as much as reading a hundred records.
const RECORDS_IN_A_BATCH: usize = 1_024;
/// A record that is no row may hold hundreds of spans.
const OTHERS_IN_A_BATCH: usize = 64;
const BATCHES_WAITING: usize = 4;

type Batch = Vec<KeptRecord>;

pub struct Relay<'a> {
    full: &'a SyncSender<Batch>,
    /// They come back so that their allocations are used again.
    visited: &'a Mutex<Receiver<Batch>>,
    batch: Batch,
    filled: usize,
    is_finished: bool,
}

/// `read` folds the input on one thread, with the relays that it is given.
pub fn visit_elsewhere<T>(
    mut visit: impl FnMut(&Record<'_>) -> bool + Send,
    read: impl for<'a> FnOnce(&'a (dyn Fn() -> Relay<'a> + Sync)) -> T,
) -> T {
    std::thread::scope(|scope| {
        let (full, to_visit) = sync_channel::<Batch>(BATCHES_WAITING);
        let (give_back, visited) = channel();
        scope.spawn(move || {
            for batch in to_visit {
                if !batch.iter().all(|kept| visit(&kept.as_record())) {
                    return;
                }
                _ = give_back.send(batch);
            }
        });
        let visited = Mutex::new(visited);
        read(&|| Relay {
            full: &full,
            visited: &visited,
            batch: Vec::new(),
            filled: 0,
            is_finished: false,
        })
    })
}

impl Relay<'_> {
    fn send(&mut self) {
        let spare = self
            .visited
            .lock()
            .ok()
            .and_then(|visited| visited.try_recv().ok());
        let mut batch = std::mem::replace(&mut self.batch, spare.unwrap_or_default());
        batch.truncate(std::mem::take(&mut self.filled));
        self.is_finished |= self.full.send(batch).is_err();
    }
}

impl Fold for Relay<'_> {
    fn add(&mut self, record: &Record<'_>) {
        match self.batch.get_mut(self.filled) {
            Some(kept) => kept.overwrite(record),
            None => self.batch.push(record.keep()),
        }
        self.filled += 1;
        if self.filled
            >= if record.timeline.has_stamps() {
                RECORDS_IN_A_BATCH
            } else {
                OTHERS_IN_A_BATCH
            }
        {
            self.send();
        }
    }

    fn absorb(&mut self, mut other: Self) {
        other.send();
    }

    fn needs_order(&self) -> bool {
        true
    }

    fn is_finished(&self) -> bool {
        self.is_finished
    }
}
