//! Waiting for a write. Waking a sleeping thread takes longer than the write does, so a lone client's is polled for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::oneshot::error::TryRecvError;

use crate::batch::Receipt;
use crate::refusal::NotStored;

/// These two were chosen with `cargo bench --bench analyzer -- collect`. Among several clients, polling only costs.
const LONGEST_POLLING: Duration = Duration::from_micros(150);
const LONE_REQUESTS_BEFORE_POLLING: u64 = 64;

#[derive(Default)]
pub struct Waiting {
    /// Each request that waits holds a clone.
    presence: Arc<()>,
    lone_in_a_row: AtomicU64,
}

impl Waiting {
    /// `is_quick` is whether the write stops short of the disk.
    pub async fn until_written(
        &self,
        mut receipt: Receipt,
        is_quick: bool,
    ) -> Result<(), NotStored> {
        let _present = self.presence.clone();
        if self.count_lone_request() > LONE_REQUESTS_BEFORE_POLLING && is_quick {
            let start = Instant::now();
            while self.lone_in_a_row.load(Relaxed) > 0 && start.elapsed() < LONGEST_POLLING {
                match receipt.try_recv() {
                    Ok(result) => return result,
                    Err(TryRecvError::Closed) => return Err(NotStored::Stopping),
                    Err(TryRecvError::Empty) => std::thread::yield_now(),
                }
                tokio::task::yield_now().await;
            }
        }
        receipt.await.unwrap_or(Err(NotStored::Stopping))
    }

    /// How many requests in a row have waited alone, this one among them.
    fn count_lone_request(&self) -> u64 {
        // One reference is the field itself, and one this request's.
        if Arc::strong_count(&self.presence) > 2 {
            self.lone_in_a_row.store(0, Relaxed);
            return 0;
        }
        self.lone_in_a_row.fetch_add(1, Relaxed) + 1
    }
}
